/* Instructions that move lanes, of vectors or of predicates. */
#include "isa/aarch64_software/computation.h"

/* Of the first two sources, laid end to end. */
ALWAYS_INLINE uint64_t joined_lane(const struct computation *in, unsigned lane)
{
    return source_lane(in, lane >= in->lanes, lane & (in->lanes - 1));
}

ALWAYS_INLINE uint64_t extract_lane(const struct computation *in, unsigned lane)
{
    uint64_t start = in->operands->sources[2].value;
    return joined_lane(in, start < in->lanes ? start + lane : lane);
}

/* The last source has the indices, and those before it are the table. */
ALWAYS_INLINE uint64_t look_up(const struct computation *in, unsigned lane, uint64_t beyond)
{
    unsigned last = in->operands->source_count - 1;
    uint64_t index = source_lane(in, last, lane);
    return index < (uint64_t)last * in->lanes ? joined_lane(in, index) : beyond;
}

ALWAYS_INLINE uint64_t widen_lane(const struct computation *in, unsigned lane)
{
    return extended(in, vector_get(in->sources[0], in->size - 1, lane), 4 << in->size);
}

/* clang-format off */
#define PERMUTATIONS(X) \
    X(zip_low, "zip1", source_lane(in, i % 2, i / 2)) \
    X(zip_high, "zip2", source_lane(in, i % 2, (in->lanes + i) / 2)) \
    X(unzip_even, "uzp1", joined_lane(in, 2 * i)) \
    X(unzip_odd, "uzp2", joined_lane(in, 2 * i + 1)) \
    X(transpose_even, "trn1", source_lane(in, i % 2, i & ~1)) \
    X(transpose_odd, "trn2", source_lane(in, i % 2, i | 1)) \
    X(reverse, "rev", source_lane(in, 0, in->lanes - 1 - i)) \
    X(extract, "ext", extract_lane(in, i)) \
    X(insert, "insr", i ? vector_get(in->old, in->size, i - 1) : source_lane(in, 0, 0)) \
    X(look_up_or_zero, "tbl", look_up(in, i, 0)) \
    X(look_up_or_keep, "tbx", look_up(in, i, vector_get(in->old, in->size, i))) \
    X(unpack_low, "?unpklo", widen_lane(in, i)) \
    X(unpack_high, "?unpkhi", widen_lane(in, in->lanes + i))
/* clang-format on */

#define AS_ROUTINE(name, patterns, expression) EACH_LANE(name, expression)
PERMUTATIONS(AS_ROUTINE)

static void compact(struct computation *in)
{
    for (unsigned i = 0, count = 0; i < in->lanes; i++)
        if (is_active(in, i))
            set_result(in, count++, source_lane(in, 0, i));
}

/* How many lanes there are up to the last active one, and with it. */
static unsigned active_end(const struct computation *in)
{
    return howmany(bit_length(in->active), 1U << in->size);
}

static void splice(struct computation *in)
{
    unsigned first = in->active ? __builtin_ctzll(in->active) >> in->size : 0, count = active_end(in) - first;
    for (unsigned i = 0; i < in->lanes; i++)
        set_result(in, i, i < count ? source_lane(in, 0, first + i) : source_lane(in, 1, i - count));
}

/* Gives all lanes the last active one, or that after it. If none is active, a first of two sources stays. */
static void take_last(struct computation *in, bool after)
{
    unsigned last = in->operands->source_count - 1, lane = (active_end(in) + in->lanes - !after) % in->lanes;
    bool fills = in->operands->destination.kind == OPERAND_VECTOR;
    for (unsigned i = 0; i < (fills ? in->lanes : 1); i++)
        set_result(in, i, in->active || !last ? source_lane(in, last, lane) : source_lane(in, 0, i));
}

static void take_after_last(struct computation *in)
{
    take_last(in, true);
}

static void take_at_last(struct computation *in)
{
    take_last(in, false);
}

const struct rule permutation_rules[] = {
    {"compact", compact},     {"splice", splice},       {"*lasta", take_after_last},
    {"*lastb", take_at_last}, PERMUTATIONS(AS_RULE){0},
};
