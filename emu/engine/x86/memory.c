#include "engine/x86/memory.h"

#include <string.h>

static_assert((int)STUB_PAGE == (int)GUEST_PAGE, "protections must not change within a stub's page");

void x86_forget_pages(struct x86 *cpu)
{
    array_each(page, &cpu->known_pages)
        **page = (struct stub_page){0};
    cpu->known_pages.count = 0;
    /* An empty entry must name a page that belongs to another. */
    cpu->frame.readable[0].address = cpu->frame.writable[0].address = STUB_PAGE;
}

void x86_forget_range(struct x86 *cpu, uint64_t start, uint64_t end)
{
    if ((end - start) / STUB_PAGE >= cpu->known_pages.count) {
        x86_forget_pages(cpu);
        return;
    }
    /* Such an entry keeps its `host`, which says that it is in `known_pages`. */
    for (uint64_t page = start; page < end; page += STUB_PAGE) {
        size_t index = page / STUB_PAGE % STUB_PAGE_COUNT;
        if (cpu->frame.readable[index].address == page)
            cpu->frame.readable[index].address = page + STUB_PAGE;
        if (cpu->frame.writable[index].address == page)
            cpu->frame.writable[index].address = page + STUB_PAGE;
    }
}

uint64_t x86_address_with(const struct x86 *cpu, const struct x86_address *address, uint64_t index)
{
    uint64_t offset = address->displacement + index * address->scale;
    if (address->base != X86_NO_REGISTER)
        offset += cpu->frame.general[address->base];
    return cpu->frame.segment_bases[address->segment] + (address->narrow ? (uint32_t)offset : offset);
}

uint64_t x86_address_of(const struct x86 *cpu, const struct x86_address *address)
{
    return x86_address_with(cpu, address,
                            address->index == X86_NO_REGISTER ? 0 : cpu->frame.general[address->index]);
}

uint8_t *x86_find(struct x86 *cpu, uint64_t address, size_t size, int access)
{
    struct stub_page *table = access == PROT_WRITE ? cpu->frame.writable : cpu->frame.readable;
    struct stub_page *page = &table[address / STUB_PAGE % STUB_PAGE_COUNT];
    uint64_t start = align_down(address, STUB_PAGE);
    if (page->address == start && size <= STUB_PAGE - (address - start))
        return page->host + (address - start);

    struct window window = space_window(cpu->space, address, access);
    if (window.start == window.end || size > window.end - address)
        return NULL;
    if (!page->host)
        *array_push(&cpu->known_pages) = page;
    *page = (struct stub_page){start, window.host + (start - window.start)};
    return page->host + (address - start);
}

bool x86_check(struct x86 *cpu, uint64_t address, size_t size, int access)
{
    if (x86_find(cpu, address, size, access) || space_reach(cpu->space, address, size, access) == size)
        return true;
    cpu->stop = engine_memory_fault(cpu->engine, address, size, access);
    return false;
}

bool x86_read(struct x86 *cpu, uint64_t address, void *buffer, size_t size)
{
    const uint8_t *host = x86_find(cpu, address, size, PROT_READ);
    if (!host)
        return x86_check(cpu, address, size, PROT_READ) && space_read(cpu->space, address, buffer, size);
    memcpy(buffer, host, size);
    return true;
}

bool x86_write(struct x86 *cpu, uint64_t address, const void *buffer, size_t size)
{
    uint8_t *host = x86_find(cpu, address, size, PROT_WRITE);
    if (!host)
        return x86_check(cpu, address, size, PROT_WRITE) && space_write(cpu->space, address, buffer, size);
    memcpy(host, buffer, size);
    return true;
}

uint8_t *x86_operand(struct x86 *cpu, const struct memory_operand *operand)
{
    uint64_t address = x86_address_of(cpu, &operand->address);
    size_t size = operand->size;
    int access = operand->stores ? PROT_WRITE : PROT_READ;
    if (operand->aligned && address % size) {
        x86_stop(cpu, STOP_PROTECTION);
        return NULL;
    }
    uint8_t *host = x86_find(cpu, address, size, access);
    if (host)
        return host;

    assert(size <= sizeof cpu->bounce);
    if (!x86_check(cpu, address, size, access) || !x86_read(cpu, address, cpu->bounce, size))
        return NULL;
    if (operand->stores) {
        cpu->bounced_address = address;
        cpu->bounced_size = size;
        x86_forget_pages(cpu); /* so that the stub returns before it next uses memory */
    }
    return cpu->bounce;
}

void x86_settle(struct x86 *cpu)
{
    if (cpu->bounced_size)
        space_write(cpu->space, cpu->bounced_address, cpu->bounce, cpu->bounced_size);
    cpu->bounced_size = 0;
}

void x86_trace(struct x86 *cpu, const struct access *access, const struct span *spans, size_t count)
{
    uint64_t *words = cpu->frame.words;
    if (access->spans) {
        *words++ = count;
        words = mempcpy(words, spans, count * sizeof *spans);
    } else {
        *words++ = count ? spans[0].address : NO_ADDRESS;
    }
    cpu->frame.words = words;
}

void x86_trace_range(struct x86 *cpu, const struct instruction *instruction, uint64_t address,
                     uint64_t length)
{
    for (size_t i = 0; i < instruction->access_count; i++)
        x86_trace(cpu, &instruction->accesses[i], &(struct span){address, length}, 1);
}
