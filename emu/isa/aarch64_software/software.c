/* Takes an instruction's operands to its routine, and the result to its destination. */
#include <string.h>

#include "isa/aarch64_software/computation.h"
#include "isa/galois.h"

void predicate_to_bytes(union vector *bytes, uint64_t predicate, unsigned length)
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

static const union vector *as_vector(const struct operand *operand, const struct registers *registers,
                                     union vector *room)
{
    if (operand->kind == OPERAND_VECTOR || operand->kind == OPERAND_SCALAR)
        return &registers->vectors[operand->number - AARCH64_V0];
    if (operand->kind == OPERAND_PREDICATE)
        predicate_to_bytes(room, registers->values[operand->number], registers->vector_bytes);
    else
        room->doubles[0] =
            operand->kind == OPERAND_CONSTANT ? operand->value : registers->values[operand->number];
    return room;
}

static bool has_lanes(const struct operand *operand)
{
    return operand->kind == OPERAND_VECTOR || operand->kind == OPERAND_PREDICATE;
}

static unsigned lane_size(const struct operands *operands)
{
    if (!has_lanes(&operands->destination))
        return operands->size;
    return MAX(operands->destination.size, has_lanes(operands->sources) ? operands->sources[0].size : 0);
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

static void write_result(const struct computation *in)
{
    const struct operand *destination = &in->operands->destination;
    struct registers *registers = in->registers;
    if (destination->kind == OPERAND_VECTOR || destination->kind == OPERAND_SCALAR) {
        union vector *vector = &registers->vectors[destination->number - AARCH64_V0];
        unsigned length = destination->kind == OPERAND_SCALAR ? 1U << destination->size : destination->bytes;
        *vector = in->result;
        if (length)
            memset(vector->bytes + length, 0, sizeof *vector - length);
    } else if (destination->kind == OPERAND_GENERAL && destination->number) {
        registers->values[destination->number] = in->result.doubles[0] & low_bits(8 << destination->size);
    } else if (destination->kind == OPERAND_PREDICATE) {
        registers->values[destination->number] = predicate_of_bytes(&in->result, registers->vector_bytes);
    }
    if (in->operands->tests_result)
        registers->values[AARCH64_FLAGS] =
            flags_of(predicate_of_bytes(&in->result, registers->vector_bytes), in->active);
}

void aarch64_run_method(struct method method, const struct operands *operands, struct registers *registers)
{
    unsigned size = lane_size(operands), length = operands->destination.bytes ?: registers->vector_bytes;
    uint64_t all = all_lanes(size, length);
    struct computation in = {operands, registers, method.style, size, length >> size, .active = all};
    if (operands->governing.kind)
        in.active &= registers->values[operands->governing.number];

    union vector rooms[MAX_OPERAND_SOURCES + 1];
    for (unsigned i = 0; i < operands->source_count; i++)
        in.sources[i] = as_vector(&operands->sources[i], registers, &rooms[i]);
    in.old = as_vector(&operands->destination, registers, &rooms[MAX_OPERAND_SOURCES]);

    method.run(&in);
    if (operands->predication && in.active != all)
        keep_active_lanes(&in);
    write_result(&in);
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
