/* Masked loads and stores, gathers and scatters. A lane that is off touches nothing and cannot fault.
 * One that faults leaves the whole instruction undone. */
#include <string.h>

#include "base/bits.h"
#include "engine/x86/routines.h"
#include "isa/x86_software/elements.h"

enum { MAX_SPANS = 32 }; /* every other byte of 64 */

uint64_t x86_active_lanes(const struct x86 *cpu, const struct x86_instruction *insn)
{
    uint64_t all = low_bits(insn->lanes), signs = 0;
    switch (insn->masking) {
    case MASKING_BITS:
        return cpu->frame.masks[insn->mask] & all;
    case MASKING_PACKED:
        return low_bits(__builtin_popcountll(cpu->frame.masks[insn->mask] & all));
    case MASKING_SIGNS:
        for (unsigned lane = 0; lane < insn->lanes; lane++)
            signs |=
                (uint64_t)(cpu->frame.vectors[insn->mask].bytes[(lane + 1) * insn->element_size - 1] >> 7)
                << lane;
        return signs;
    default:
        return all;
    }
}

/* The parts of a memory operand that an instruction touches. */
struct footprint {
    uint64_t address;
    struct span spans[MAX_SPANS];
    size_t count;
};

static void find_footprint(const struct x86 *cpu, const struct x86_instruction *insn,
                           struct footprint *footprint)
{
    footprint->address = x86_address_of(cpu, &insn->address);
    if (!insn->lanes) { /* It has no mask. */
        footprint->spans[0] = (struct span){footprint->address, insn->memory_size};
        footprint->count = 1;
        return;
    }
    unsigned size = insn->element_size, elements = insn->memory_size / size;
    uint64_t lanes = x86_active_lanes(cpu, insn), used = insn->loads_always ? low_bits(elements) : 0;
    for (unsigned lane = 0; lane < insn->lanes; lane += elements)
        used |= lanes >> lane & low_bits(elements);

    footprint->count = 0;
    while (used) {
        unsigned first = __builtin_ctzll(used);
        unsigned length = used == UINT64_MAX ? 64 : __builtin_ctzll(~(used >> first));
        footprint->spans[footprint->count++] =
            (struct span){footprint->address + (uint64_t)first * size, (uint64_t)length * size};
        used &= ~low_bits(first + length);
    }
}

/* Alignment matters only if some lane is on. */
static bool check_alignment(struct x86 *cpu, const struct x86_instruction *insn,
                            const struct footprint *footprint)
{
    return !insn->aligned || !footprint->count || !(footprint->address & (insn->memory_size - 1)) ||
           x86_stop(cpu, STOP_PROTECTION);
}

static bool check_spans(struct x86 *cpu, const struct span *spans, size_t count, int access)
{
    for (size_t i = 0; i < count; i++)
        if (!x86_check(cpu, spans[i].address, spans[i].length, access))
            return false;
    return true;
}

/* These copy between the guest and an image of the whole operand. */
static bool read_footprint(struct x86 *cpu, const struct footprint *footprint, uint8_t *image)
{
    for (const struct span *span = footprint->spans; span < footprint->spans + footprint->count; span++)
        if (!x86_read(cpu, span->address, image + (span->address - footprint->address), span->length))
            return false;
    return true;
}

static bool write_footprint(struct x86 *cpu, const struct footprint *footprint, const uint8_t *image)
{
    if (!check_spans(cpu, footprint->spans, footprint->count, PROT_WRITE))
        return false;
    for (const struct span *span = footprint->spans; span < footprint->spans + footprint->count; span++)
        x86_write(cpu, span->address, image + (span->address - footprint->address), span->length);
    return true;
}

bool x86_run_masked(struct x86 *cpu, const struct instruction *instruction,
                    const struct x86_instruction *insn, const struct host_stub *stub)
{
    struct footprint footprint;
    find_footprint(cpu, insn, &footprint);
    if (!check_alignment(cpu, insn, &footprint))
        return false;

    /* The host gets the guest's own memory only if all of the operand is sound. */
    int access = insn->stores ? PROT_WRITE : PROT_READ;
    bool misaligned = insn->aligned && footprint.address % insn->memory_size;
    uint8_t *whole = misaligned ? NULL : x86_find(cpu, footprint.address, insn->memory_size, access);
    if (!whole && (!check_spans(cpu, footprint.spans, footprint.count, access) ||
                   !read_footprint(cpu, &footprint, cpu->bounce)))
        return false;
    cpu->frame.pointer = whole ? whole : cpu->bounce;
    if (!host_run(&cpu->host, stub, &cpu->frame))
        return x86_stop(cpu, STOP_FLOAT);
    if (!whole && insn->stores)
        write_footprint(cpu, &footprint, cpu->bounce);
    x86_trace(cpu, instruction->accesses, footprint.spans, footprint.count);
    return true;
}

bool x86_read_lanes(struct x86 *cpu, const struct instruction *instruction,
                    const struct x86_instruction *insn, union x86_vector *value)
{
    struct footprint footprint;
    find_footprint(cpu, insn, &footprint);
    if (!check_alignment(cpu, insn, &footprint) || !read_footprint(cpu, &footprint, value->bytes))
        return false;
    x86_trace(cpu, instruction->accesses, footprint.spans, footprint.count);
    return true;
}

bool x86_write_lanes(struct x86 *cpu, const struct instruction *instruction,
                     const struct x86_instruction *insn, const union x86_vector *value)
{
    struct footprint footprint;
    find_footprint(cpu, insn, &footprint);
    union x86_vector merged;
    if (insn->loads_always) { /* Its footprint takes in the lanes that are off, which must not change. */
        if (!x86_check_lanes(cpu, insn) || !read_footprint(cpu, &footprint, merged.bytes))
            return false;
        elements_merge(&merged, value, ~x86_active_lanes(cpu, insn), insn->element_size);
        value = &merged;
    }
    if (!check_alignment(cpu, insn, &footprint) || !write_footprint(cpu, &footprint, value->bytes))
        return false;
    x86_trace(cpu, instruction->accesses, footprint.spans, footprint.count);
    return true;
}

bool x86_check_lanes(struct x86 *cpu, const struct x86_instruction *insn)
{
    struct footprint footprint;
    find_footprint(cpu, insn, &footprint);
    return check_spans(cpu, footprint.spans, footprint.count, PROT_WRITE);
}

bool x86_store_bytes(struct x86 *cpu, const struct instruction *instruction,
                     const struct x86_instruction *insn)
{
    return x86_write_lanes(cpu, instruction, insn, &cpu->frame.vectors[insn->operands[0]]);
}

/* Lists the element that each of these lanes names, and returns how many there are. */
static size_t find_elements(const struct x86 *cpu, const struct x86_instruction *insn, uint64_t lanes,
                            struct span *spans)
{
    const union x86_vector *indices = &cpu->frame.vectors[insn->address.index];
    size_t count = 0;
    for (; lanes; lanes &= lanes - 1) {
        unsigned lane = __builtin_ctzll(lanes);
        int64_t index =
            insn->index_size == 4 ? (int32_t)indices->doublewords[lane] : (int64_t)indices->quadwords[lane];
        spans[count++] = (struct span){x86_address_with(cpu, &insn->address, index), insn->element_size};
    }
    return count;
}

static void clear_mask(struct x86 *cpu, const struct x86_instruction *insn)
{
    if (insn->masking == MASKING_SIGNS)
        cpu->frame.vectors[insn->mask] = (union x86_vector){0};
    else
        cpu->frame.masks[insn->mask] = 0;
}

bool x86_gather(struct x86 *cpu, const struct instruction *instruction, const struct x86_instruction *insn)
{
    union x86_vector *destination = &cpu->frame.vectors[insn->operands[0]], result = {0};
    size_t size = insn->element_size;
    memcpy(&result, destination, insn->lanes * size);

    struct span spans[MAX_SPANS];
    uint64_t lanes = x86_active_lanes(cpu, insn);
    size_t count = find_elements(cpu, insn, lanes, spans);
    for (size_t i = 0; i < count; i++, lanes &= lanes - 1)
        if (!x86_read(cpu, spans[i].address, result.bytes + __builtin_ctzll(lanes) * size, size))
            return false;
    *destination = result;
    clear_mask(cpu, insn);
    x86_trace(cpu, instruction->accesses, spans, count);
    return true;
}

bool x86_scatter(struct x86 *cpu, const struct instruction *instruction, const struct x86_instruction *insn)
{
    const union x86_vector *source = &cpu->frame.vectors[insn->operands[0]];
    size_t size = insn->element_size;

    struct span spans[MAX_SPANS];
    uint64_t lanes = x86_active_lanes(cpu, insn);
    size_t count = find_elements(cpu, insn, lanes, spans);
    if (!check_spans(cpu, spans, count, PROT_WRITE))
        return false;
    for (size_t i = 0; i < count; i++, lanes &= lanes - 1)
        x86_write(cpu, spans[i].address, source->bytes + __builtin_ctzll(lanes) * size, size);
    clear_mask(cpu, insn);
    x86_trace(cpu, instruction->accesses, spans, count);
    return true;
}
