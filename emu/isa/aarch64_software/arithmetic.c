/* Floating-point arithmetic. Each result is worked out exactly, or with a sticky bit, and rounded once. */
#include <math.h>

#include "isa/aarch64_software/number.h"

/* Sums line their terms up here. That leaves room for a carry, and 19 bits below a product of doubles. */
enum { SUM_BITS = 125 };

static const struct number invalid = {.kind = NUMBER_NAN};

static struct number negated(struct number number)
{
    number.negative = !number.negative;
    return number;
}

static struct number halves(unsigned count)
{
    return (struct number){NUMBER_FINITE, .scale = -1, .magnitude = count};
}

static struct number sum(const struct fpu *fpu, struct number x, struct number y)
{
    bool subtracts = x.negative != y.negative;
    if (x.kind == NUMBER_INFINITE && y.kind == NUMBER_INFINITE && subtracts)
        return invalid;
    if (x.kind != y.kind)
        return x.kind > y.kind ? x : y;
    if (x.kind == NUMBER_FINITE) {
        bool is_inexact, y_is_larger = number_exponent(y) > number_exponent(x);
        struct number larger = number_aligned(y_is_larger ? y : x, SUM_BITS), smaller = y_is_larger ? x : y;
        __int128 term = (__int128)number_round(smaller, larger.scale, ROUND_TO_ODD, &is_inexact);
        __int128 total = (__int128)larger.magnitude + (subtracts ? -term : term);
        x = total < 0 ? negated(larger) : larger;
        x.magnitude = total < 0 ? -total : total;
    }
    if (!x.magnitude && subtracts)
        x.negative = fpu->rounding == ROUND_DOWN;
    return x;
}

static struct number product(struct number x, struct number y)
{
    struct number result = {NUMBER_FINITE, x.negative != y.negative, x.scale + y.scale,
                            (unsigned __int128)(uint64_t)x.magnitude * (uint64_t)y.magnitude};
    if (x.kind == NUMBER_ZERO || y.kind == NUMBER_ZERO)
        result.kind = NUMBER_ZERO;
    if (x.kind == NUMBER_INFINITE || y.kind == NUMBER_INFINITE)
        result.kind = result.kind == NUMBER_ZERO ? NUMBER_NAN : NUMBER_INFINITE;
    return result;
}

static struct number product_or_two(struct number x, struct number y)
{
    struct number result = product(x, y);
    return result.kind != NUMBER_NAN ? result : result.negative ? negated(halves(4)) : halves(4);
}

static struct number quotient(struct fpu *fpu, struct number x, struct number y)
{
    struct number result = {NUMBER_ZERO, .negative = x.negative != y.negative};
    if (x.kind == y.kind && x.kind != NUMBER_FINITE)
        return invalid;
    if (x.kind > y.kind) {
        fpu->raised |= x.kind == NUMBER_FINITE ? FPSR_DIVISION : 0;
        result.kind = NUMBER_INFINITE;
    } else if (x.kind == y.kind) {
        x = number_aligned(x, SUM_BITS);
        result.kind = NUMBER_FINITE;
        result.scale = x.scale - y.scale;
        result.magnitude = x.magnitude / y.magnitude | (x.magnitude % y.magnitude != 0);
    }
    return result;
}

/* (constant + x * y) / 2^halvings, where zero times infinity counts as zero. */
static struct number newton_step(const struct fpu *fpu, unsigned constant, int halvings, struct number x,
                                 struct number y)
{
    struct number term = product(x, y), result = halves(2 * constant);
    if (term.kind != NUMBER_NAN)
        result = sum(fpu, result, term);
    result.scale -= halvings;
    return result;
}

/* It orders numbers other than NaNs, with the zeros equal. */
static int64_t rank(unsigned format, struct number number, uint64_t bits)
{
    int64_t magnitude = number.kind == NUMBER_ZERO ? 0 : (int64_t)float_magnitude(format, bits);
    return number.negative ? -magnitude : magnitude;
}

#define BINARY(name, first, expression)                                                                      \
    uint64_t name(struct fpu *fpu, unsigned format, uint64_t a, uint64_t b)                                  \
    {                                                                                                        \
        uint64_t nan, operands[] = {first, b};                                                               \
        struct number x = number_unpack(fpu, format, operands[0]), y = number_unpack(fpu, format, b);        \
        return number_pick_nan(fpu, format, operands, 2, &nan) ? nan : number_pack(fpu, format, expression); \
    }

BINARY(float_add, a, sum(fpu, x, y))
BINARY(float_subtract, a, sum(fpu, x, negated(y)))
BINARY(float_multiply, a, product(x, y))
BINARY(float_multiply_extended, a, product_or_two(x, y))
BINARY(float_divide, a, quotient(fpu, x, y))
BINARY(float_reciprocal_step, a ^ float_sign(format), newton_step(fpu, 2, 0, x, y))
BINARY(float_reciprocal_root_step, a ^ float_sign(format), newton_step(fpu, 3, 1, x, y))
BINARY(float_maximum, a, rank(format, x, a) + y.negative > rank(format, y, b) + x.negative ? x : y)
BINARY(float_minimum, a, rank(format, x, a) + y.negative < rank(format, y, b) + x.negative ? x : y)

static uint64_t number_or_else(unsigned format, uint64_t a, uint64_t other)
{
    bool is_quiet = float_is_nan(format, a) && !number_is_signalling(format, a);
    return is_quiet && !float_is_nan(format, other) ? other : a;
}

uint64_t float_maximum_number(struct fpu *fpu, unsigned format, uint64_t a, uint64_t b)
{
    return float_maximum(fpu, format, number_or_else(format, a, b), number_or_else(format, b, a));
}

uint64_t float_minimum_number(struct fpu *fpu, unsigned format, uint64_t a, uint64_t b)
{
    return float_minimum(fpu, format, number_or_else(format, a, b), number_or_else(format, b, a));
}

uint64_t float_multiply_add(struct fpu *fpu, unsigned format, uint64_t addend, uint64_t a, uint64_t b)
{
    struct number base = number_unpack(fpu, format, addend),
                  term = product(number_unpack(fpu, format, a), number_unpack(fpu, format, b));
    /* Zero times infinity is invalid even beside a quiet NaN. */
    bool is_invalid = term.kind == NUMBER_NAN && !float_is_nan(format, a) && !float_is_nan(format, b) &&
                      !number_is_signalling(format, addend);
    uint64_t nan;
    if (!is_invalid && number_pick_nan(fpu, format, (const uint64_t[]){addend, a, b}, 3, &nan))
        return nan;
    return number_pack(fpu, format, is_invalid ? invalid : sum(fpu, base, term));
}

uint64_t float_scale(struct fpu *fpu, unsigned format, uint64_t a, int64_t power)
{
    enum { BEYOND_ANY_RANGE = 4096 };
    struct number x = number_unpack(fpu, format, a);
    x.scale += (int)MAX(MIN(power, BEYOND_ANY_RANGE), -BEYOND_ANY_RANGE);
    return number_pick_nan(fpu, format, &a, 1, &a) ? a : number_pack(fpu, format, x);
}

uint64_t float_square_root(struct fpu *fpu, unsigned format, uint64_t a)
{
    struct number x = number_unpack(fpu, format, a);
    if (number_pick_nan(fpu, format, &a, 1, &a))
        return a;
    if (x.negative && x.kind != NUMBER_ZERO)
        return number_pack(fpu, format, invalid);
    if (x.kind == NUMBER_FINITE) {
        /* A step of Newton's from the host's 53 bits comes out at the root's whole part, or one above it. */
        x = number_aligned(x, SUM_BITS - (number_exponent(x) & 1));
        unsigned __int128 root = (uint64_t)sqrt((double)x.magnitude);
        root = (root + x.magnitude / root) / 2;
        root -= root * root > x.magnitude;
        x.magnitude = root | (root * root != x.magnitude);
        x.scale /= 2;
    }
    return number_pack(fpu, format, x);
}

enum order float_compare(struct fpu *fpu, unsigned format, uint64_t a, uint64_t b, bool signals)
{
    struct number x = number_unpack(fpu, format, a), y = number_unpack(fpu, format, b);
    if (number_pick_nan(fpu, format, (const uint64_t[]){a, b}, 2, &a)) {
        fpu->raised |= signals ? FPSR_INVALID : 0;
        return ORDER_NONE;
    }
    int64_t first = rank(format, x, a), second = rank(format, y, b);
    return first < second ? ORDER_LESS : first > second ? ORDER_GREATER : ORDER_EQUAL;
}
