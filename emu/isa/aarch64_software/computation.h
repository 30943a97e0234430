/* One instruction while it runs, as its routine sees it. Every operand is a vector: a predicate has a byte
 * for each of its bits, and a general register or a constant is in the first lane. The routine fills in the
 * result for the active lanes, and software.c does the rest. */
#pragma once

#include "isa/aarch64_software/software.h"

/* It holds any lane, signed or not, and the product of two signed ones. So nothing wraps before it saturates.
 */
typedef __int128 wide;

/* Arm's mnemonics spell most of these out, and methods.c reads them there. */
enum style {
    STYLE_UNSIGNED = 1 << 0,
    STYLE_FLOAT = 1 << 1,
    STYLE_SATURATES = 1 << 2,
    STYLE_UNSIGNED_RESULT = 1 << 3, /* when it saturates */
    STYLE_REVERSED = 1 << 4,        /* The two sources change places. */
    STYLE_PAIRWISE = 1 << 5, /* Even lanes get a pair from the first source, and odd ones from the second. */
    STYLE_COMPLEX_SUM = 1 << 6, /* Pairs are complex numbers, and the last source is a rotation. */
    STYLE_COMPLEX_PRODUCT = 1 << 7,
    STYLE_WHOLE_LANES =
        1 << 8,               /* It takes all the narrow elements in a lane. Otherwise it takes the bottom: */
    STYLE_FIRST_TOP = 1 << 9, /* unless this says so, of the first source and the destination, */
    STYLE_SECOND_TOP = 1 << 10, /* or this, of the second source. */
    STYLE_FILLS_LANE = 1 << 11, /* A narrow result is extended by its sign. */
    STYLE_SUBTRACTS = 1 << 12,
    STYLE_PLAIN = 1 << 13, /* Nothing moves, widens or saturates, and a constant is in every lane. */
    STYLE_IN_BITS =
        1 << 14, /* It reads its own operands, and a predicate that it makes is in the first lane. */
};

struct computation {
    const struct operands *operands;
    struct registers *registers;
    unsigned style;
    unsigned size, lanes;
    uint64_t active; /* a predicate: the lanes that are kept, and that flags are about */
    const union vector *sources[MAX_OPERAND_SOURCES], *old; /* The last is the destination before. */
    union vector result;
};

/* A list of these ends with one that has no patterns. They are shell patterns for mnemonics, between spaces.
 */
struct rule {
    const char *patterns;
    routine *run;
};

extern const struct rule integer_rules[], float_rules[], permutation_rules[], predicate_rules[],
    segment_rules[];

ALWAYS_INLINE bool is_active(const struct computation *in, unsigned lane)
{
    return in->active >> (lane << in->size) & 1;
}

ALWAYS_INLINE uint64_t source_lane(const struct computation *in, unsigned source, unsigned lane)
{
    return vector_get(in->sources[source], in->size, lane);
}

ALWAYS_INLINE void set_result(struct computation *in, unsigned lane, uint64_t value)
{
    vector_set(&in->result, in->size, lane, value);
}

/* The low bits of `value`, as a number of the instruction's kind. */
ALWAYS_INLINE wide extended(const struct computation *in, uint64_t value, unsigned bits)
{
    return in->style & STYLE_UNSIGNED ? (wide)(value & low_bits(bits)) : sign_extended(value, bits);
}

static inline wide saturated(wide value, unsigned bits, bool is_unsigned)
{
    wide most = low_bits(bits - !is_unsigned), least = is_unsigned ? 0 : -most - 1;
    return value > most ? most : value < least ? least : value;
}

/* lanes.c: for routines that make each lane from the same lane of the sources, once the style has moved
 * those. */
struct lanes {
    wide sources[3][MAX_VECTOR_BYTES], results[MAX_VECTOR_BYTES]; /* Those begin as the destination. */
};

void lanes_unpack(const struct computation *in, struct lanes *lanes);
void lanes_pack(struct computation *in, const struct lanes *lanes);

/* Defines a routine from NAME_sized. The compiler makes a loop for each size, which is several times as fast.
 */
#define FOR_EACH_SIZE(name)                  \
    static void name(struct computation *in) \
    {                                        \
        switch (in->size) {                  \
        case SIZE_BYTE:                      \
            name##_sized(in, SIZE_BYTE);     \
            break;                           \
        case SIZE_HALF:                      \
            name##_sized(in, SIZE_HALF);     \
            break;                           \
        case SIZE_WORD:                      \
            name##_sized(in, SIZE_WORD);     \
            break;                           \
        default:                             \
            name##_sized(in, SIZE_DOUBLE);   \
        }                                    \
    }

/* Defines a routine by an expression in the lane i, which finds its own elements. */
#define EACH_LANE(name, expression)                                                 \
    ALWAYS_INLINE void name##_sized(struct computation *restrict in, unsigned size) \
    {                                                                               \
        in->size = size;                                                            \
        for (unsigned i = 0; i < in->lanes; i++)                                    \
            set_result(in, i, expression);                                          \
    }                                                                               \
    FOR_EACH_SIZE(name)

ALWAYS_INLINE wide plain_lane(const struct computation *in, const union vector *vector, unsigned lane)
{
    uint64_t sign = (uint64_t) !(in->style & STYLE_UNSIGNED) << ((8 << in->size) - 1);
    uint64_t value = vector_get(vector, in->size, lane) ^ sign;
    return in->size == SIZE_DOUBLE ? (wide)value - sign : (int64_t)(value - sign);
}

/* Likewise, by an expression in i, the sources a, b and c, and the destination d. */
#define LANEWISE(name, type, expression)                                                               \
    ALWAYS_INLINE wide name##_lane(UNUSED struct computation *in, UNUSED unsigned i, UNUSED type a,    \
                                   UNUSED type b, UNUSED type c, UNUSED type d)                        \
    {                                                                                                  \
        UNUSED const unsigned size = in->size, bits = 8 << size;                                       \
        UNUSED struct fpu *fpu = &in->registers->fpu;                                                  \
        return expression;                                                                             \
    }                                                                                                  \
    EACH_LANE(name##_plainly,                                                                          \
              name##_lane(in, i, plain_lane(in, in->sources[0], i), plain_lane(in, in->sources[1], i), \
                          plain_lane(in, in->sources[2], i), plain_lane(in, in->old, i)))              \
    static void name(struct computation *in)                                                           \
    {                                                                                                  \
        if (in->style & STYLE_PLAIN) {                                                                 \
            name##_plainly(in);                                                                        \
            return;                                                                                    \
        }                                                                                              \
        struct lanes lanes;                                                                            \
        lanes_unpack(in, &lanes);                                                                      \
        for (unsigned i = 0; i < in->lanes; i++)                                                       \
            lanes.results[i] = name##_lane(in, i, lanes.sources[0][i], lanes.sources[1][i],            \
                                           lanes.sources[2][i], lanes.results[i]);                     \
        lanes_pack(in, &lanes);                                                                        \
    }

#define AS_RULE(name, patterns, ...) {patterns, name},
