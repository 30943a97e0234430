/* Floating-point instructions, lane by lane and across lanes. A lane that is off raises no flag. */
#include <math.h>
#include <string.h>

#include "isa/aarch64_software/computation.h"

static unsigned source_size(const struct computation *in)
{
    return in->operands->sources[0].size;
}

static unsigned result_size(const struct computation *in)
{
    return in->operands->destination.size;
}

static uint64_t signed_square(struct fpu *fpu, unsigned format, uint64_t a, bool negative)
{
    uint64_t square = float_multiply(fpu, format, a, a);
    return negative && !float_is_nan(format, square) ? square | float_sign(format) : square;
}

/* The architecture's terms of the series for sine, and then for cosine. */
static uint64_t series_term(unsigned format, unsigned index, bool of_cosine)
{
    static const uint64_t terms[][2][8] = {
        [FORMAT_HALF] = {{0x3c00, 0xb155, 0x2030}, {0x3c00, 0xb800, 0x293a}},
        [FORMAT_SINGLE] = {{0x3f800000, 0xbe2aaaab, 0x3c088886, 0xb95008b9, 0x36369d6d},
                           {0x3f800000, 0xbf000000, 0x3d2aaaa6, 0xbab60705, 0x37cd37cc}},
        [FORMAT_DOUBLE] = {{0x3ff0000000000000, 0xbfc5555555555543, 0x3f8111111110f30c, 0xbf2a01a019b92fc6,
                            0x3ec71de351f3d22b, 0xbe5ae5e2b60f7b91, 0x3de5d8408868552f},
                           {0x3ff0000000000000, 0xbfe0000000000000, 0x3fa5555555555536, 0xbf56c16c16c13a0b,
                            0x3efa01a019b1e8d8, 0xbe927e4f7282f468, 0x3e21ee96d2641b13, 0xbda8f76380fbb401}},
    };
    return terms[format][of_cosine][index];
}

/* The low bits of `a` are a fraction of which to take the power of two, and those above are an exponent
 * field. */
static uint64_t power_of_fraction(unsigned format, uint64_t a)
{
    unsigned index_bits = format == FORMAT_HALF ? 5 : 6, places = float_fraction_bits(format);
    double power = exp2(ldexp((double)(a & low_bits(index_bits)), -(int)index_bits));
    return (a >> index_bits << places & float_infinity(format)) | llround(ldexp(power - 1, (int)places));
}

/* Adds the products of two pairs of BFloat16s. It has a mode of its own, and raises nothing. */
static uint64_t add_brain_dot(uint64_t total, uint32_t a, uint32_t b)
{
    struct fpu fpu = {ROUND_TO_ODD_OR_INFINITY, .flushes = true, .default_nan = true};
    uint64_t first = float_multiply(&fpu, FORMAT_SINGLE, a << 16, b << 16),
             second = float_multiply(&fpu, FORMAT_SINGLE, a >> 16 << 16, b >> 16 << 16);
    return float_add(&fpu, FORMAT_SINGLE, total, float_add(&fpu, FORMAT_SINGLE, first, second));
}

#define NEGATED(value) ((value) ^ float_sign(size))
#define MAGNITUDE(value) float_magnitude(size, value)
#define MULTIPLY_ADD(addend, a, b) float_multiply_add(fpu, size, addend, a, b)
#define INTEGRAL(rounding, signals) float_round_to_integral(fpu, size, a, rounding, signals)
#define ORDERED(a, b, orders) !!(float_compare(fpu, size, a, b, true) & (orders))
#define QUIETLY(orders) !!(float_compare(fpu, size, a, b, false) & (orders))

/* clang-format off */
#define FLOAT_ROUTINES(X) \
    X(negate, "fneg", NEGATED(a)) \
    X(absolute, "fabs", MAGNITUDE(a)) \
    X(add, "fadd faddp fcadd", float_add(fpu, size, a, b)) \
    X(subtract, "fsub*", float_subtract(fpu, size, a, b)) \
    X(absolute_difference, "fabd", MAGNITUDE(float_subtract(fpu, size, a, b))) \
    X(multiply, "fmul", float_multiply(fpu, size, a, b)) \
    X(multiply_extended, "fmulx", float_multiply_extended(fpu, size, a, b)) \
    X(divide, "fdiv*", float_divide(fpu, size, a, b)) \
    X(square_root, "fsqrt", float_square_root(fpu, size, a)) \
    X(scale, "fscale", float_scale(fpu, size, a, sign_extended(b, bits))) \
    X(maximum, "fmax fmaxp", float_maximum(fpu, size, a, b)) \
    X(minimum, "fmin fminp", float_minimum(fpu, size, a, b)) \
    X(maximum_number, "fmaxnm fmaxnmp", float_maximum_number(fpu, size, a, b)) \
    X(minimum_number, "fminnm fminnmp", float_minimum_number(fpu, size, a, b)) \
    \
    X(multiply_add, "fmla fcmla", MULTIPLY_ADD(d, a, b)) \
    X(multiply_subtract, "fmls", MULTIPLY_ADD(d, NEGATED(a), b)) \
    X(negate_multiply_add, "fnmla", MULTIPLY_ADD(NEGATED(d), NEGATED(a), b)) \
    X(negate_multiply_subtract, "fnmls", MULTIPLY_ADD(NEGATED(d), a, b)) \
    X(add_product, "fmad", MULTIPLY_ADD(b, d, a)) \
    X(subtract_product, "fmsb", MULTIPLY_ADD(b, NEGATED(d), a)) \
    X(negate_add_product, "fnmad", MULTIPLY_ADD(NEGATED(b), NEGATED(d), a)) \
    X(negate_subtract_product, "fnmsb", MULTIPLY_ADD(NEGATED(b), d, a)) \
    X(add_halves, "fmlal?", MULTIPLY_ADD(d, float_widen(fpu, a), float_widen(fpu, b))) \
    X(subtract_halves, "fmlsl?", MULTIPLY_ADD(d, NEGATED(float_widen(fpu, a)), float_widen(fpu, b))) \
    X(add_brains, "bfmlal?", MULTIPLY_ADD(d, a << 16, b << 16)) \
    X(brain_dot, "bfdot", add_brain_dot(d, a, b)) \
    \
    X(estimate_reciprocal, "frecpe", float_reciprocal_estimate(fpu, size, a)) \
    X(estimate_reciprocal_root, "frsqrte", float_reciprocal_root_estimate(fpu, size, a)) \
    X(step_reciprocal, "frecps", float_reciprocal_step(fpu, size, a, b)) \
    X(step_reciprocal_root, "frsqrts", float_reciprocal_root_step(fpu, size, a, b)) \
    X(reciprocal_exponent, "frecpx", float_reciprocal_exponent(fpu, size, a)) \
    X(exponent, "flogb", float_exponent(fpu, size, a)) \
    X(exponential, "fexpa", power_of_fraction(size, a)) \
    X(start_series, "ftsmul", signed_square(fpu, size, a, b & 1)) \
    X(step_series, "ftmad", MULTIPLY_ADD(series_term(size, c, b != MAGNITUDE(b)), a, MAGNITUDE(b))) \
    X(end_series, "ftssel", (b & 1 ? float_one(size) : a) ^ (b & 2 ? float_sign(size) : 0)) \
    \
    X(round_to_nearest, "frintn", INTEGRAL(ROUND_TO_NEAREST, false)) \
    X(round_up, "frintp", INTEGRAL(ROUND_UP, false)) \
    X(round_down, "frintm", INTEGRAL(ROUND_DOWN, false)) \
    X(round_to_zero, "frintz", INTEGRAL(ROUND_TO_ZERO, false)) \
    X(round_ties_away, "frinta", INTEGRAL(ROUND_TIES_AWAY, false)) \
    X(round_by_mode, "frinti", INTEGRAL(fpu->rounding, false)) \
    X(round_and_signal, "frintx", INTEGRAL(fpu->rounding, true)) \
    X(convert, "fcvt fcvt[ln]t", float_convert(fpu, result_size(in), source_size(in), a, fpu->rounding)) \
    X(convert_to_odd, "fcvtx*", float_convert(fpu, FORMAT_SINGLE, FORMAT_DOUBLE, a, ROUND_TO_ODD)) \
    X(convert_to_brain, "bfcvt bfcvtnt", float_convert(fpu, FORMAT_BRAIN, FORMAT_SINGLE, a, fpu->rounding)) \
    X(from_signed, "scvtf", float_from_integer(fpu, result_size(in), (int64_t)a)) \
    X(from_unsigned, "ucvtf", float_from_integer(fpu, result_size(in), a)) \
    X(to_signed, "fcvtzs", float_to_integer(fpu, source_size(in), a, 8 << result_size(in), true)) \
    X(to_unsigned, "fcvtzu", float_to_integer(fpu, source_size(in), a, 8 << result_size(in), false)) \
    \
    X(is_equal, "fcmeq", QUIETLY(ORDER_EQUAL)) \
    X(is_unequal, "fcmne", QUIETLY(~ORDER_EQUAL)) \
    X(is_unordered, "fcmuo", QUIETLY(ORDER_NONE)) \
    X(is_greater, "fcmgt", ORDERED(a, b, ORDER_GREATER)) \
    X(is_no_less, "fcmge", ORDERED(a, b, ORDER_GREATER | ORDER_EQUAL)) \
    X(is_less, "fcmlt", ORDERED(a, b, ORDER_LESS)) \
    X(is_no_greater, "fcmle", ORDERED(a, b, ORDER_LESS | ORDER_EQUAL)) \
    X(is_larger, "facgt", ORDERED(MAGNITUDE(a), MAGNITUDE(b), ORDER_GREATER)) \
    X(is_no_smaller, "facge", ORDERED(MAGNITUDE(a), MAGNITUDE(b), ORDER_GREATER | ORDER_EQUAL))

/* Each has what stands in for a lane that is off. */
#define FLOAT_REDUCTIONS(X) \
    X(add_lanes, "faddv", float_add, 0) \
    X(find_maximum, "fmaxv", float_maximum, float_sign(in->size) | float_infinity(in->size)) \
    X(find_minimum, "fminv", float_minimum, float_infinity(in->size)) \
    X(find_maximum_number, "fmaxnmv", float_maximum_number, float_default_nan(in->size)) \
    X(find_minimum_number, "fminnmv", float_minimum_number, float_default_nan(in->size))
/* clang-format on */

#define AS_ROUTINE(name, patterns, expression) \
    LANEWISE(name, uint64_t, is_active(in, i) ? (uint64_t)(expression) : 0)
FLOAT_ROUTINES(AS_ROUTINE)

/* Neighbours are combined first, and then their results. */
static void reduce(struct computation *in, float_binary *combine, uint64_t identity)
{
    uint64_t values[MAX_VECTOR_BYTES / 2] = {0};
    for (unsigned i = 0; i < in->lanes; i++)
        values[i] = is_active(in, i) ? source_lane(in, 0, i) : identity;
    for (size_t count = in->lanes / 2; count > 0; count /= 2)
        for (size_t i = 0; i < count; i++)
            values[i] = combine(&in->registers->fpu, in->size, values[2 * i], values[2 * i + 1]);
    in->result.doubles[0] = values[0];
}

#define AS_REDUCTION(name, patterns, combine, identity) \
    static void name(struct computation *in)            \
    {                                                   \
        reduce(in, combine, identity);                  \
    }
FLOAT_REDUCTIONS(AS_REDUCTION)

static void add_in_order(struct computation *in)
{
    uint64_t total = source_lane(in, 0, 0);
    for (unsigned i = 0; i < in->lanes; i++)
        if (is_active(in, i))
            total = float_add(&in->registers->fpu, in->size, total, source_lane(in, 1, i));
    in->result.doubles[0] = total;
}

/* NEON packs narrow results together: bfcvtn into 64 bits, and bfcvtn2 into the 64 above those. */
static void pack_brains(struct computation *in)
{
    struct fpu *fpu = &in->registers->fpu;
    unsigned first = in->operands->accumulates ? 4 : 0;
    in->result = *in->old;
    for (unsigned i = 0; i < 4; i++)
        in->result.halves[first + i] =
            float_convert(fpu, FORMAT_BRAIN, FORMAT_SINGLE, in->sources[0]->words[i], fpu->rounding);
}

/* Each segment of a source is two rows of four, and each of the result is two of two. */
static void multiply_brain_matrices(struct computation *in)
{
    for (unsigned i = 0; i < in->lanes; i++) {
        const uint32_t *a = &in->sources[0]->words[i & ~1], *b = &in->sources[1]->words[(i & ~3) + i % 2 * 2];
        in->result.words[i] = add_brain_dot(add_brain_dot(in->old->words[i], a[0], b[0]), a[1], b[1]);
    }
}

const struct rule float_rules[] = {
    {"fadda", add_in_order},
    {"bfcvtn bfcvtn2", pack_brains},
    {"bfmmla", multiply_brain_matrices},
    FLOAT_ROUTINES(AS_RULE) FLOAT_REDUCTIONS(AS_RULE){0},
};
