/* Checks the guest's loads and stores, and writes their addresses into the open record.
 *
 * Unicorn sees each arena as one region of ROM, so its memory map hardly ever changes, and protections
 * are enforced here. It discards stores to ROM, and the write hook performs them instead: that is
 * several times faster than its own way, which looks for translated code under every store. */
#include <string.h>
#include <sys/mman.h>

#include "engine/internal.h"

enum { MAX_REGIONS = 768 }; /* Unicorn 2.0 aborts near 1,024. */

void accesses_map_arena(struct engine *engine, uint64_t address)
{
    if (++engine->view->region_count > MAX_REGIONS)
        fatal("the program has touched more than %d separate gigabytes of address space, which is the limit",
              MAX_REGIONS);
    struct window arena = space_arena(engine->space, address);
    uint64_t size = arena.end - arena.start;
    /* Only a change of protection makes a region ROM. */
    uc_err failure =
        uc_mem_map_ptr(engine->unicorn, arena.start, size, UC_PROT_READ | UC_PROT_WRITE, arena.host);
    if (failure || (failure = uc_mem_protect(engine->unicorn, arena.start, size, UC_PROT_READ)))
        fatal("Unicorn cannot map the program's memory: %s", uc_strerror(failure));
}

/* Unicorn asks only for aligned pieces. What may not be read is a fault, which the read hook then finds. */
uint64_t accesses_read_device(UNUSED uc_engine *unicorn, uint64_t offset, unsigned size, void *context)
{
    uint64_t value = 0;
    engine_read(context, offset, &value, size);
    return value;
}

static void discard(UNUSED uc_engine *unicorn, UNUSED uint64_t offset, UNUSED unsigned size,
                    UNUSED uint64_t value, UNUSED void *context)
{
}

/* Unicorn keeps a pointer's tag. So one device lies under all tagged addresses, and shows the memory for
 * each. */
static void map_tagged_addresses(struct engine *engine)
{
    uint64_t first = UINT64_C(1) << (64 - engine->backend->tag_bits), last = -first;
    uc_err failure = uc_mmio_map(engine->unicorn, first, last + SPACE_END - first, accesses_read_device,
                                 engine, discard, NULL);
    if (failure)
        fatal("Unicorn cannot map the program's memory: %s", uc_strerror(failure));
}

void accesses_sort_for(struct engine *engine, const struct instruction *instruction)
{
    engine->sorted = instruction;
    engine->sorted_words = engine->running.words;
    engine->sorted_bytes = 0;
    engine->unreported = 1; /* keeps note_access off its fast path */
    for (size_t i = 0; i < instruction->access_count; i++)
        *engine->running.words++ = NO_ADDRESS;
}

/* An access is at the lowest address reported for its kind. Of two reads, the first takes its size. */
static void sort_access(struct engine *engine, uint64_t address, int size, bool writes)
{
    const struct instruction *instruction = engine->sorted;
    uint64_t *word = NULL;
    for (size_t i = 0; i < instruction->access_count; i++) {
        const struct access *access = &instruction->accesses[i];
        if ((access->kind != ACCESS_READ) == writes && (!word || engine->sorted_bytes >= access->size))
            word = &engine->sorted_words[i];
    }
    if (word)
        *word = MIN(*word, address);
    engine->sorted_bytes += size;
}

/* Unicorn reports a wide access in pieces, the lowest first. */
static inline void note_access(struct engine *engine, uint64_t address, int size, bool writes)
{
    if (likely(!engine->unreported)) {
        *engine->running.words++ = address;
        engine->unreported = *engine->next_size++ - size;
    } else if (engine->sorted) {
        sort_access(engine, address, size, writes);
    } else {
        engine->unreported -= size;
    }
}

/* The index of the instruction whose access Unicorn is in the middle of. */
static size_t accessing_instruction(const struct engine *engine)
{
    const struct translation *translation = engine->translation;
    if (engine->sorted)
        return engine->sorted - translation->block->instructions;
    size_t index = 0, completed = engine->next_size - translation->sizes - (engine->unreported != 0);
    for (; index + 1 < translation->count; index++) {
        size_t own = translation->handlings[index] == HANDLE_PLAIN
                         ? translation->block->instructions[index].access_count
                         : 0;
        if (completed < own)
            break;
        completed -= own;
    }
    return index;
}

static struct recent_window *recent_for(struct recent_window *windows, uint64_t address)
{
    return &windows[address / GUEST_PAGE % RECENT_WINDOWS];
}

static inline bool fits(const struct recent_window *window, uint64_t address, int size)
{
    uint64_t offset = address - window->start;
    return offset < window->length && offset + size <= window->length;
}

uint8_t *engine_locate(struct engine *engine, uint64_t address, int size, int access)
{
    struct recent_window *recent =
        recent_for(access == PROT_READ ? engine->readable : engine->writable, address);
    if (!fits(recent, address, size)) {
        struct window window = space_window(engine->space, address, access);
        *recent = (struct recent_window){window.start, window.end - window.start, window.host};
    }
    return fits(recent, address, size) ? recent->host + (address - recent->start) : NULL;
}

/* Takes any tag off an access, and remembers the window around it; or stops the run if it is not allowed. */
static bool admit(struct engine *engine, uint64_t *pointer, int size, int access)
{
    if (engine->running.stopping)
        return false;
    uint64_t address = *pointer = engine_untagged(engine, *pointer);
    if (engine_locate(engine, address, size, access) ||
        space_reach(engine->space, address, size, access) == (uint64_t)size)
        return true;
    engine_stop_at(engine, accessing_instruction(engine), engine_memory_fault(engine, address, size, access));

    return false;
}

/* Of Unicorn's two read hooks, this is the one that fires once for a load across pages. The value has
 * not reached its register yet. */
static void after_read(UNUSED uc_engine *unicorn, UNUSED uc_mem_type type, uint64_t address, int size,
                       UNUSED int64_t value, void *context)
{
    struct engine *engine = context;
    if (likely(fits(recent_for(engine->readable, address), address, size)) ||
        admit(engine, &address, size, PROT_READ))
        note_access(engine, address, size, false);
}

static inline void store(uint8_t *host, int64_t value, int size)
{
    if (size == 8)
        memcpy(host, &value, 8);
    else if (size == 4)
        memcpy(host, &value, 4);
    else if (size == 1)
        memcpy(host, &value, 1);
    else
        memcpy(host, &value, 2);
}

static void on_write(UNUSED uc_engine *unicorn, UNUSED uc_mem_type type, uint64_t address, int size,
                     int64_t value, void *context)
{
    struct engine *engine = context;
    const struct recent_window *window = recent_for(engine->writable, address);
    if (likely(fits(window, address, size) && !engine->running.stopping))
        store(window->host + (address - window->start), value, size);
    else if (admit(engine, &address, size, PROT_WRITE))
        space_write(engine->space, address, &(int64_t){value}, size);
    else
        return;
    note_access(engine, address, size, true);
}

static bool on_write_to_rom(UNUSED uc_engine *unicorn, UNUSED uc_mem_type type, UNUSED uint64_t address,
                            UNUSED int size, UNUSED int64_t value, UNUSED void *context)
{
    return true;
}

static bool on_unknown_arena(UNUSED uc_engine *unicorn, uc_mem_type type, uint64_t address, int size,
                             UNUSED int64_t value, void *context)
{
    struct engine *engine = context;
    bool is_tagged = address >= SPACE_END;
    if (!admit(engine, &address, size, type == UC_MEM_READ_UNMAPPED ? PROT_READ : PROT_WRITE))
        return false;
    if (is_tagged)
        map_tagged_addresses(engine);
    else
        accesses_map_arena(engine, address);
    return true;
}

void accesses_add_hooks(struct engine *engine)
{
    host_hook_reads(engine, after_read);
    engine_add_hook(engine, UC_HOOK_MEM_WRITE, on_write);
    engine_add_hook(engine, UC_HOOK_MEM_WRITE_PROT, on_write_to_rom);
    engine_add_hook(engine, UC_HOOK_MEM_READ_UNMAPPED | UC_HOOK_MEM_WRITE_UNMAPPED, on_unknown_arena);
}
