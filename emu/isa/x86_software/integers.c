/* Integer arithmetic, comparisons and narrowing. */
#include <stdlib.h>

#include "isa/x86_software/elements.h"

ALWAYS_INLINE bool is_less(uint64_t a, uint64_t b, unsigned size)
{
    return element_signed(a, size) < element_signed(b, size);
}

ALWAYS_INLINE int64_t saturated(int64_t value, unsigned size)
{
    int64_t largest = low_bits(8 * size - 1);
    return MAX(MIN(value, largest), -largest - 1);
}

LANEWISE(soft_absolute, is_less(a, 0, size) ? -a : a)
LANEWISE(soft_minimum, is_less(a, b, size) ? a : b)
LANEWISE(soft_maximum, is_less(a, b, size) ? b : a)
LANEWISE(soft_minimum_unsigned, MIN(a, b))
LANEWISE(soft_maximum_unsigned, MAX(a, b))
LANEWISE(soft_multiply, (a * b))

static void add_with(enum x86_flag flag, union x86_vector *result, struct computation *in)
{
    unsigned __int128 sum = (in->flags & flag) != 0;
    sum += element_get(in->a, in->size, 0);
    sum += element_get(in->b, in->size, 0);
    result->quadwords[0] = sum;
    in->flags = (in->flags & ~flag) | (sum >> 8 * in->size ? flag : 0);
}

void soft_add_with_carry(union x86_vector *restrict result, struct computation *in)
{
    add_with(FLAG_CARRY, result, in);
}

void soft_add_with_overflow(union x86_vector *restrict result, struct computation *in)
{
    add_with(FLAG_OVERFLOW, result, in);
}

enum { IFMA_BITS = 52 };

ALWAYS_INLINE unsigned __int128 ifma_product(uint64_t a, uint64_t b)
{
    return (unsigned __int128)(a & low_bits(IFMA_BITS)) * (b & low_bits(IFMA_BITS));
}

LANEWISE(soft_multiply_add_low, a + (ifma_product(b, c) & low_bits(IFMA_BITS)))
LANEWISE(soft_multiply_add_high, a + (ifma_product(b, c) >> IFMA_BITS))

/* The first's four bytes are unsigned, and the second's signed. */
ALWAYS_INLINE int32_t dot_bytes(uint32_t a, uint32_t b)
{
    return (uint8_t)a * (int8_t)b + (uint8_t)(a >> 8) * (int8_t)(b >> 8) +
           (uint8_t)(a >> 16) * (int8_t)(b >> 16) + (uint8_t)(a >> 24) * (int8_t)(b >> 24);
}

ALWAYS_INLINE int64_t dot_words(uint32_t a, uint32_t b)
{
    return (int64_t)((int16_t)a * (int16_t)b) + (int16_t)(a >> 16) * (int16_t)(b >> 16);
}

LANEWISE(soft_dot_bytes, a + dot_bytes(b, c))
LANEWISE(soft_dot_words, a + dot_words(b, c))
LANEWISE(soft_dot_bytes_saturating, saturated((int64_t)(int32_t)a + dot_bytes(b, c), sizeof(int32_t)))
LANEWISE(soft_dot_words_saturating, saturated((int32_t)a + dot_words(b, c), sizeof(int32_t)))

/* vdbpsadbw: each word compares four bytes of `a` with four of a shuffled `b`, which slide by one. */
void soft_block_differences(union x86_vector *restrict result, struct computation *in)
{
    union x86_vector shuffled;
    for (unsigned i = 0; i < COUNT_OF(shuffled.doublewords); i++)
        shuffled.doublewords[i] = in->b->doublewords[(i & ~3) + (in->immediate >> i % 4 * 2 & 3)];
    for (unsigned lane = 0; lane < in->lanes; lane++) {
        const uint8_t *still = in->a->bytes + lane / 2 * 4,
                      *sliding = shuffled.bytes + lane / 4 * 8 + lane % 4;
        result->words[lane] = 0;
        for (unsigned i = 0; i < 4; i++)
            result->words[lane] += abs(still[i] - sliding[i]);
    }
}

/* The predicates are eq, lt, le and false, and then their opposites. */
ALWAYS_INLINE uint64_t holds(uint8_t predicate, bool less, bool equal)
{
    enum { IF_LESS = 0x66, IF_EQUAL = 0x55, NEGATED = 0xf0 }; /* a bit for each predicate */
    predicate %= 8;
    return ((all_or_none(less) & all_or_none(IF_LESS >> predicate & 1)) |
            (all_or_none(equal) & all_or_none(IF_EQUAL >> predicate & 1))) ^
           all_or_none(NEGATED >> predicate & 1);
}

LANEWISE(soft_compare, holds(in->immediate, is_less(a, b, size), a == b))
LANEWISE(soft_compare_unsigned, holds(in->immediate, a < b, a == b))

enum overflow { WRAP, SATURATE, SATURATE_UNSIGNED };

ALWAYS_INLINE void narrow(union x86_vector *restrict result, const struct computation *in,
                          enum overflow overflow, unsigned size)
{
    for (unsigned lane = 0; lane < in->lanes; lane++) {
        uint64_t value = element_get(in->a, in->source_size, lane);
        if (overflow == SATURATE)
            value = saturated(element_signed(value, in->source_size), size);
        else if (overflow == SATURATE_UNSIGNED)
            value = MIN(value, low_bits(8 * size));
        element_set(result, size, lane, value);
    }
}

void soft_truncate(union x86_vector *restrict result, struct computation *in)
{
    WITH_CONSTANT_SIZE(in->size, narrow, result, in, WRAP);
}

void soft_saturate(union x86_vector *restrict result, struct computation *in)
{
    WITH_CONSTANT_SIZE(in->size, narrow, result, in, SATURATE);
}

void soft_saturate_unsigned(union x86_vector *restrict result, struct computation *in)
{
    WITH_CONSTANT_SIZE(in->size, narrow, result, in, SATURATE_UNSIGNED);
}
