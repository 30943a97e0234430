/* Shifts, logic and counts of bits, in vectors and in mask registers. A mask is the first element of one. */
#include "isa/x86_software/elements.h"

ALWAYS_INLINE uint64_t shifted_signed(uint64_t value, uint64_t places, unsigned size)
{
    return element_signed(value, size) >> MIN(places, 8 * size - 1);
}

LANEWISE(soft_shift_left, b < bits ? a << b : 0)
LANEWISE(soft_shift_right, b < bits ? a >> b : 0)
LANEWISE(soft_shift_signed, shifted_signed(a, b, size))
LANEWISE(soft_shift_all_signed, shifted_signed(a, in->b->quadwords[0], size))

/* These shift two elements as one number, and keep the half that both have a part in. */
ALWAYS_INLINE uint64_t pair_left(uint64_t high, uint64_t low, unsigned places, unsigned bits)
{
    return high << places | low >> 1 >> (bits - 1 - places);
}

ALWAYS_INLINE uint64_t pair_right(uint64_t high, uint64_t low, unsigned places, unsigned bits)
{
    return low >> places | high << 1 << (bits - 1 - places);
}

LANEWISE(soft_rotate_left, pair_left(a, a, b % bits, bits))
LANEWISE(soft_rotate_right, pair_right(a, a, b % bits, bits))
LANEWISE(soft_shift_pair_left, pair_left(a, b, c % bits, bits))
LANEWISE(soft_shift_pair_right, pair_right(b, a, c % bits, bits))

LANEWISE(soft_leading_zeros, a ? __builtin_clzll(a) - (64 - bits) : bits)
LANEWISE(soft_population, __builtin_popcountll(a))
LANEWISE(soft_test_any, all_or_none((a & b) != 0))
LANEWISE(soft_test_none, all_or_none((a & b) == 0))

ALWAYS_INLINE uint64_t choose(uint64_t condition, uint64_t if_set, uint64_t if_clear)
{
    return if_clear ^ (condition & (if_set ^ if_clear));
}

/* Looks up each pair of bits in a truth table of four. */
ALWAYS_INLINE uint64_t binary_logic(unsigned table, uint64_t a, uint64_t b)
{
    return choose(a, choose(b, all_or_none(table & 8), all_or_none(table & 4)),
                  choose(b, all_or_none(table & 2), all_or_none(table & 1)));
}

void soft_ternary_logic(union x86_vector *restrict result, struct computation *in)
{
    for (unsigned i = 0; i < VECTOR_QUADWORDS; i++) {
        uint64_t a = in->a->quadwords[i], b = in->b->quadwords[i], c = in->c->quadwords[i];
        result->quadwords[i] =
            choose(a, binary_logic(in->immediate >> 4, b, c), binary_logic(in->immediate, b, c));
    }
}

/* vpmultishiftqb */
void soft_select_bytes(union x86_vector *restrict result, struct computation *in)
{
    for (unsigned lane = 0; lane < in->lanes; lane++) {
        uint64_t quadword = in->b->quadwords[lane / 8];
        result->bytes[lane] = pair_right(quadword, quadword, in->a->bytes[lane] % 64, 64);
    }
}

/* vpshufbitqmb */
void soft_select_bits(union x86_vector *restrict result, struct computation *in)
{
    for (unsigned lane = 0; lane < in->lanes; lane++)
        result->bytes[lane] = all_or_none(in->a->quadwords[lane / 8] >> in->b->bytes[lane] % 64 & 1);
}

void soft_spread_mask(union x86_vector *restrict result, struct computation *in)
{
    elements_fill(result, UINT64_MAX, sizeof(uint64_t));
    elements_merge(result, &(union x86_vector){0}, in->a->quadwords[0], in->size);
}

/* kunpck */
void soft_join_masks(union x86_vector *restrict result, struct computation *in)
{
    unsigned half = 8 * in->size / 2;
    result->quadwords[0] = in->a->quadwords[0] << half | (in->b->quadwords[0] & low_bits(half));
}

void soft_test_masks(UNUSED union x86_vector *restrict result, struct computation *in)
{
    uint64_t a = element_get(in->a, in->size, 0), b = element_get(in->b, in->size, 0);
    in->flags = (a & b ? 0 : FLAG_ZERO) | (~a & b ? 0 : FLAG_CARRY);
}

void soft_or_test_masks(UNUSED union x86_vector *restrict result, struct computation *in)
{
    uint64_t either = element_get(in->a, in->size, 0) | element_get(in->b, in->size, 0);
    in->flags = (either ? 0 : FLAG_ZERO) | (either == low_bits(8 * in->size) ? FLAG_CARRY : 0);
}
