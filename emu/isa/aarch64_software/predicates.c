/* Instructions that make predicates, or count lanes. */
#include "isa/aarch64_software/computation.h"

static uint64_t every_lane(const struct computation *in)
{
    return all_lanes(in->size, in->registers->vector_bytes);
}

static uint64_t first_lanes(const struct computation *in, wide count)
{
    return every_lane(in) & low_bits((unsigned)MAX(MIN(count, in->lanes), 0) << in->size);
}

/* A predicate, a general register or a constant. */
static uint64_t source(const struct computation *in, unsigned index)
{
    const struct operand *operand = &in->operands->sources[index];
    return operand->kind == OPERAND_CONSTANT ? operand->value : in->registers->values[operand->number];
}

static wide number(const struct computation *in, unsigned index)
{
    return extended(in, source(in, index), 8 << in->operands->sources[index].size);
}

static unsigned pattern_count(const struct computation *in, uint64_t pattern)
{
    enum { POWER_OF_TWO, EIGHT = 8, LAST_FIXED = 13, MULTIPLE_OF_4 = 29, MULTIPLE_OF_3 };
    if (pattern == POWER_OF_TWO || pattern == PATTERN_ALL)
        return in->lanes;
    if (pattern >= MULTIPLE_OF_4)
        return in->lanes - in->lanes % (pattern == MULTIPLE_OF_3 ? 3 : 4);
    unsigned fixed = pattern <= EIGHT ? pattern : 8U << (pattern - EIGHT);
    return pattern <= LAST_FIXED && fixed <= in->lanes ? fixed : 0;
}

/* The counter wraps, so it never passes a limit at the end of its range. */
static wide steps_to_limit(const struct computation *in, int direction, bool includes_limit)
{
    wide limit = number(in, 1), beyond = limit + direction;
    if (includes_limit && extended(in, beyond, 8 << in->operands->sources[1].size) != beyond)
        return in->lanes;
    return direction * (limit - number(in, 0)) + includes_limit;
}

static uint64_t last_lanes(const struct computation *in, wide count)
{
    return every_lane(in) & ~first_lanes(in, in->lanes - count);
}

/* The lanes that can go at once when two pointers are so many bytes apart. */
static uint64_t without_conflict(const struct computation *in, wide bytes)
{
    return bytes >> in->size > 0 ? first_lanes(in, bytes >> in->size) : every_lane(in);
}

/* The lanes before the first that is active and true, and perhaps that one. */
static uint64_t until_true(const struct computation *in, unsigned index, bool includes_it)
{
    uint64_t found = source(in, index) & in->active, before = (found - 1) & ~found;
    return includes_it ? before << 1 | 1 : before;
}

static bool ends_true(const struct computation *in)
{
    return in->active && bit_length(source(in, 0) & in->active) == bit_length(in->active);
}

static uint64_t lowest(uint64_t predicate)
{
    return predicate & -predicate;
}

/* clang-format off */
#define PREDICATE_ROUTINES(X) \
    X(copy, "ptest rdffr* wrffr", source(in, 0)) \
    X(clear, "pfalse", 0) \
    X(set_all, "setffr", every_lane(in)) \
    X(set_pattern, "ptrue*", in->active = first_lanes(in, pattern_count(in, source(in, 0)))) \
    X(set_first, "pfirst", source(in, 0) | lowest(in->active)) \
    X(find_next, "pnext", lowest(in->active & ~low_bits(bit_length(source(in, 0) & every_lane(in))))) \
    X(while_below, "whilel[ot]", first_lanes(in, steps_to_limit(in, 1, false))) \
    X(while_up_to, "whilel[es]", first_lanes(in, steps_to_limit(in, 1, true))) \
    X(while_above, "whilegt whilehi", last_lanes(in, steps_to_limit(in, -1, false))) \
    X(while_down_to, "whilege whilehs", last_lanes(in, steps_to_limit(in, -1, true))) \
    X(while_write_after_read, "whilewr", without_conflict(in, number(in, 1) - number(in, 0))) \
    X(while_read_after_write, "whilerw", \
      without_conflict(in, MAX(number(in, 1) - number(in, 0), number(in, 0) - number(in, 1)))) \
    X(break_after, "brka brkas", until_true(in, 0, true)) \
    X(break_before, "brkb brkbs", until_true(in, 0, false)) \
    X(go_on_to_break_after, "brkpa*", ends_true(in) ? until_true(in, 1, true) : 0) \
    X(go_on_to_break_before, "brkpb*", ends_true(in) ? until_true(in, 1, false) : 0)
/* clang-format on */

#define AS_ROUTINE(name, patterns, expression) \
    static void name(struct computation *in)   \
    {                                          \
        in->result.doubles[0] = expression;    \
    }
PREDICATE_ROUTINES(AS_ROUTINE)

/* Its governing predicate is that of the partition before, and so has no say in the result. */
static void pass_break_on(struct computation *in)
{
    in->result.doubles[0] = ends_true(in) ? source(in, 1) : 0;
    in->active = every_lane(in);
}

static void terminate(struct computation *in, bool if_equal)
{
    uint64_t *flags = &in->registers->values[AARCH64_FLAGS];
    bool ends = (number(in, 0) == number(in, 1)) == if_equal;
    *flags = (*flags & (FLAG_Z | FLAG_C)) | (ends ? FLAG_N : *flags & FLAG_C ? 0 : FLAG_V);
}

static void terminate_if_equal(struct computation *in)
{
    terminate(in, true);
}

static void terminate_if_unequal(struct computation *in)
{
    terminate(in, false);
}

/* Of a predicate or a pattern. */
static unsigned count_of(const struct computation *in, const struct operand *operand)
{
    if (operand->kind == OPERAND_PREDICATE)
        return __builtin_popcountll(in->registers->values[operand->number] & in->active);
    return pattern_count(in, operand->value) * operand->index;
}

static void count_lanes(struct computation *in)
{
    in->result.doubles[0] = count_of(in, in->operands->sources);
}

/* A second source is the destination's low word, which `sqincw x0, w0` saturates and then extends. */
static void step_by_count(struct computation *in)
{
    const struct operands *operands = in->operands;
    const struct operand *destination = &operands->destination;
    int count = (int)count_of(in, &operands->sources[operands->sources[0].kind == OPERAND_GENERAL]);
    bool of_word = operands->source_count > 1;
    unsigned bits = of_word ? 32 : 8 << destination->size;
    for (unsigned i = 0; i < (destination->kind == OPERAND_VECTOR ? in->lanes : 1); i++) {
        wide value = extended(in,
                              of_word ? in->registers->values[destination->number]
                                      : vector_get(in->old, destination->size, i),
                              bits);
        value += in->style & STYLE_SUBTRACTS ? -count : count;
        vector_set(&in->result, destination->size, i,
                   in->style & STYLE_SATURATES ? saturated(value, bits, in->style & STYLE_UNSIGNED) : value);
    }
}

static void read_length(struct computation *in)
{
    in->result.doubles[0] = source(in, 0) * in->registers->vector_bytes;
}

static void add_vector_lengths(struct computation *in)
{
    in->result.doubles[0] = source(in, 0) + source(in, 1) * in->registers->vector_bytes;
}

static void add_predicate_lengths(struct computation *in)
{
    in->result.doubles[0] = source(in, 0) + source(in, 1) * (in->registers->vector_bytes / 8);
}

const struct rule predicate_rules[] = {
    {"brkn*", pass_break_on},      {"ctermeq", terminate_if_equal},  {"ctermne", terminate_if_unequal},
    {"cnt[$p]", count_lanes},      {"*inc? *dec?", step_by_count},   {"rdvl", read_length},
    {"addvl", add_vector_lengths}, {"addpl", add_predicate_lengths}, PREDICATE_ROUTINES(AS_RULE){0},
};
