/* Takes an instruction's operands to its routine, and the result to its destination. */
#include <string.h>

#include "isa/aarch64_software/computation.h"
#include "isa/galois.h"

static void predicate_to_bytes(union vector *bytes, uint64_t predicate, unsigned length)
{
    /* Each byte gets its own bit, which then carries into the top one. */
    for (unsigned i = 0; i < length / 8; i++, predicate >>= 8)
        bytes->doubles[i] =
            (((uint8_t)predicate * EACH_BYTE & 0x8040201008040201) + 0x7f * EACH_BYTE) >> 7 & EACH_BYTE;
}

static uint64_t predicate_of_bytes(const union vector *bytes, unsigned length)
{
    uint64_t predicate = 0;
    for (unsigned i = 0; i < length / 8; i++)
        predicate |= (bytes->doubles[i] & EACH_BYTE) * 0x0102040810204080 >> 56 << 8 * i;
    return predicate;
}

ALWAYS_INLINE const union vector *as_vector(const struct computation *in, const struct operand *operand,
                                            bool repeats, union vector *room)
{
    static const uint64_t in_each_lane[] = {EACH_BYTE, 0x0001000100010001, 0x0000000100000001, 1};
    const struct registers *registers = in->registers;
    if (operand->kind == OPERAND_VECTOR || operand->kind == OPERAND_SCALAR)
        return &registers->vectors[operand->number - AARCH64_V0];
    uint64_t value = operand->kind == OPERAND_CONSTANT ? operand->value : registers->values[operand->number];
    if (operand->kind == OPERAND_PREDICATE) {
        predicate_to_bytes(room, value, registers->vector_bytes);
        return room;
    }
    if (repeats)
        value = (value & low_bits(8 << in->size)) * in_each_lane[in->size];
    for (size_t i = 0; i < COUNT_OF(room->doubles); i++)
        room->doubles[i] = value;
    return room;
}

static void keep_active_lanes(struct computation *in)
{
    union vector kept;
    unsigned length = in->registers->vector_bytes;
    predicate_to_bytes(&kept, in->active * low_bits(1 << in->size), length);
    for (unsigned i = 0; i < length / 8; i++) {
        uint64_t mask = kept.doubles[i] * 0xff,
                 others = in->operands->predication == PREDICATION_MERGING ? in->old->doubles[i] : 0;
        in->result.doubles[i] = (in->result.doubles[i] & mask) | (others & ~mask);
    }
}

/* N says that the first active lane is true, Z that none is, and C that the last is not. */
static uint64_t flags_of(uint64_t predicate, uint64_t active)
{
    predicate &= active;
    return (predicate & active & -active ? FLAG_N : 0) | (predicate ? 0 : FLAG_Z) |
           (predicate && bit_length(predicate) == bit_length(active) ? 0 : FLAG_C);
}

static void write_predicate(const struct computation *in)
{
    const struct operands *operands = in->operands;
    uint64_t *values = in->registers->values, *destination = &values[operands->destination.number];
    unsigned length = in->registers->vector_bytes;
    uint64_t predicate = in->style & STYLE_IN_BITS ? in->result.doubles[0] & low_bits(length)
                                                   : predicate_of_bytes(&in->result, length);
    if (operands->predication)
        predicate = (predicate & in->active) |
                    (operands->predication == PREDICATION_MERGING ? *destination & ~in->active : 0);
    if (operands->destination.kind)
        *destination = predicate;
    if (operands->tests_result)
        values[AARCH64_FLAGS] = flags_of(predicate, in->active);
}

static void write_vector(const struct computation *in)
{
    const struct operand *destination = &in->operands->destination;
    union vector *vector = &in->registers->vectors[destination->number - AARCH64_V0];
    unsigned length = destination->kind == OPERAND_SCALAR ? 1U << destination->size : destination->bytes;
    *vector = in->result;
    if (length)
        memset(vector->bytes + length, 0, sizeof *vector - length);
}

void aarch64_run_method(struct method method, const struct operands *operands, struct registers *registers)
{
    static const union vector zeros;
    unsigned length = operands->destination.bytes ?: registers->vector_bytes;
    uint64_t all = all_lanes(method.size, length);
    struct computation
        in; /* An initialiser would clear it with a string instruction, at a third of the whole cost. */
    in.operands = operands;
    in.registers = registers;
    in.style = method.style;
    in.size = method.size;
    in.lanes = length >> method.size;
    in.active = operands->governing.kind ? all & registers->values[operands->governing.number] : all;
    in.result = zeros;

    union vector rooms[MAX_OPERAND_SOURCES + 1];
    for (unsigned i = 0; i < MAX_OPERAND_SOURCES; i++)
        in.sources[i] = &zeros;
    for (unsigned i = 0; i < operands->source_count && !(method.style & STYLE_IN_BITS); i++)
        in.sources[i] = as_vector(&in, &operands->sources[i], method.style & STYLE_PLAIN, &rooms[i]);
    bool reads_old = operands->accumulates || operands->predication == PREDICATION_MERGING;
    in.old = reads_old ? as_vector(&in, &operands->destination, false, &rooms[MAX_OPERAND_SOURCES]) : &zeros;

    method.run(&in);
    const struct operand *destination = &operands->destination;
    if (destination->kind == OPERAND_VECTOR || destination->kind == OPERAND_SCALAR) {
        if (operands->predication && in.active != all)
            keep_active_lanes(&in);
        write_vector(&in);
    } else if (destination->kind != OPERAND_GENERAL) {
        write_predicate(&in);
    } else if (destination->number) {
        registers->values[destination->number] = in.result.doubles[0] & low_bits(8 << destination->size);
    }
}

static uint64_t address_part(const struct operand *operand, const struct registers *registers, unsigned lane)
{
    if (operand->kind != OPERAND_VECTOR)
        return registers->values[operand->number];
    return vector_get(&registers->vectors[operand->number - AARCH64_V0], operand->size, lane);
}

uint64_t aarch64_address(const struct address *address, const struct registers *registers, unsigned lane)
{
    uint64_t offset = address_part(&address->offset, registers, lane);
    if (address->extension)
        offset = address->extension == EXTEND_SIGN ? (uint64_t)(int32_t)offset : (uint32_t)offset;
    int64_t segments = address->is_scalable ? registers->vector_bytes / SEGMENT_BYTES : 1;
    return address_part(&address->base, registers, lane) + (offset << address->shift) +
           address->displacement * segments;
}
