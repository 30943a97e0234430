/* Floating-point arithmetic. Each result is worked out exactly, or with a sticky bit, and rounded once. */
#include <math.h>

#include "isa/aarch64_software/real.h"

/* Sums line their terms up here. That leaves room for a carry, and 19 bits below a product of doubles. */
enum { SUM_BITS = 125 };

static const struct real invalid = {.kind = REAL_NAN};

static struct real negated(struct real number)
{
    number.negative = !number.negative;
    return number;
}

static struct real halves(unsigned count)
{
    return (struct real){REAL_FINITE, .scale = -1, .magnitude = count};
}

static struct real sum(const struct fpu *fpu, struct real x, struct real y)
{
    bool subtracts = x.negative != y.negative;
    if (x.kind == REAL_INFINITE && y.kind == REAL_INFINITE && subtracts)
        return invalid;
    if (x.kind != y.kind)
        return x.kind > y.kind ? x : y;
    if (x.kind == REAL_FINITE) {
        bool is_inexact, y_is_larger = real_exponent(y) > real_exponent(x);
        struct real larger = real_aligned(y_is_larger ? y : x, SUM_BITS), smaller = y_is_larger ? x : y;
        __int128 term = (__int128)real_round(smaller, larger.scale, ROUND_TO_ODD, &is_inexact);
        __int128 total = (__int128)larger.magnitude + (subtracts ? -term : term);
        x = total < 0 ? negated(larger) : larger;
        x.magnitude = total < 0 ? -total : total;
    }
    if (!x.magnitude && subtracts)
        x.negative = fpu->rounding == ROUND_DOWN;
    return x;
}

static struct real product(struct real x, struct real y)
{
    struct real result = {REAL_FINITE, x.negative != y.negative, x.scale + y.scale,
                          (unsigned __int128)(uint64_t)x.magnitude * (uint64_t)y.magnitude};
    if (x.kind == REAL_ZERO || y.kind == REAL_ZERO)
        result.kind = REAL_ZERO;
    if (x.kind == REAL_INFINITE || y.kind == REAL_INFINITE)
        result.kind = result.kind == REAL_ZERO ? REAL_NAN : REAL_INFINITE;
    return result;
}

static struct real product_or_two(struct real x, struct real y)
{
    struct real result = product(x, y);
    return result.kind != REAL_NAN ? result : result.negative ? negated(halves(4)) : halves(4);
}

static struct real quotient(struct fpu *fpu, struct real x, struct real y)
{
    struct real result = {REAL_ZERO, .negative = x.negative != y.negative};
    if (x.kind == y.kind && x.kind != REAL_FINITE)
        return invalid;
    if (x.kind > y.kind) {
        fpu->raised |= x.kind == REAL_FINITE ? FPSR_DIVISION : 0;
        result.kind = REAL_INFINITE;
    } else if (x.kind == y.kind) {
        x = real_aligned(x, SUM_BITS);
        result.kind = REAL_FINITE;
        result.scale = x.scale - y.scale;
        result.magnitude = x.magnitude / y.magnitude | (x.magnitude % y.magnitude != 0);
    }
    return result;
}

/* (constant + x * y) / 2^halvings, where zero times infinity counts as zero. */
static struct real newton_step(const struct fpu *fpu, unsigned constant, int halvings, struct real x,
                               struct real y)
{
    struct real term = product(x, y), result = halves(2 * constant);
    if (term.kind != REAL_NAN)
        result = sum(fpu, result, term);
    result.scale -= halvings;
    return result;
}

/* It orders numbers other than NaNs, with the zeros equal. */
static int64_t rank(unsigned format, struct real number, uint64_t bits)
{
    int64_t magnitude = number.kind == REAL_ZERO ? 0 : (int64_t)float_magnitude(format, bits);
    return number.negative ? -magnitude : magnitude;
}

/* The host's fused multiply-add is right when it rounds the same way, and has no new flag to raise. Nearly
 * every program has been inexact before, so that holds for any result that is well within the range. */
static bool host_can(const struct fpu *fpu, unsigned format, uint64_t addend, uint64_t a, uint64_t b,
                     uint64_t *result)
{
    if (format < FORMAT_SINGLE || fpu->rounding != ROUND_TO_NEAREST || fpu->flushes ||
        !(fpu->raised & FPSR_INEXACT))
        return false;
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } x = {a}, y = {b}, z = {addend}, outcome = {0};
    if (format == FORMAT_DOUBLE)
        outcome.wide = fma(x.wide, y.wide, z.wide);
    else
        outcome.narrow = fmaf(x.narrow, y.narrow, z.narrow);
    *result = outcome.bits;
    uint64_t magnitude = float_magnitude(format, outcome.bits);
    return magnitude > UINT64_C(1) << float_fraction_bits(format) && magnitude < float_infinity(format);
}

#define BINARY(name, first, expression)                                                                  \
    uint64_t name(struct fpu *fpu, unsigned format, uint64_t a, uint64_t b)                              \
    {                                                                                                    \
        uint64_t nan, operands[] = {first, b};                                                           \
        struct real x = real_unpack(fpu, format, operands[0]), y = real_unpack(fpu, format, b);          \
        return real_pick_nan(fpu, format, operands, 2, &nan) ? nan : real_pack(fpu, format, expression); \
    }

static float_binary add_slow, subtract_slow, multiply_slow;

BINARY(add_slow, a, sum(fpu, x, y))
BINARY(subtract_slow, a, sum(fpu, x, negated(y)))
BINARY(multiply_slow, a, product(x, y))
BINARY(float_multiply_extended, a, product_or_two(x, y))
BINARY(float_divide, a, quotient(fpu, x, y))
BINARY(float_reciprocal_step, a ^ float_sign(format), newton_step(fpu, 2, 0, x, y))
BINARY(float_reciprocal_root_step, a ^ float_sign(format), newton_step(fpu, 3, 1, x, y))
BINARY(float_maximum, a, rank(format, x, a) + y.negative > rank(format, y, b) + x.negative ? x : y)
BINARY(float_minimum, a, rank(format, x, a) + y.negative < rank(format, y, b) + x.negative ? x : y)

uint64_t float_add(struct fpu *fpu, unsigned format, uint64_t a, uint64_t b)
{
    uint64_t result;
    return host_can(fpu, format, a, b, float_one(format), &result) ? result : add_slow(fpu, format, a, b);
}

uint64_t float_subtract(struct fpu *fpu, unsigned format, uint64_t a, uint64_t b)
{
    uint64_t result, minus_one = float_one(format) | float_sign(format);
    return host_can(fpu, format, a, b, minus_one, &result) ? result : subtract_slow(fpu, format, a, b);
}

uint64_t float_multiply(struct fpu *fpu, unsigned format, uint64_t a, uint64_t b)
{
    uint64_t result;
    return host_can(fpu, format, 0, a, b, &result) ? result : multiply_slow(fpu, format, a, b);
}

static uint64_t number_or_else(unsigned format, uint64_t a, uint64_t other)
{
    bool is_quiet = float_is_nan(format, a) && !real_is_signalling(format, a);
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
    uint64_t result;
    if (host_can(fpu, format, addend, a, b, &result))
        return result;
    struct real base = real_unpack(fpu, format, addend),
                term = product(real_unpack(fpu, format, a), real_unpack(fpu, format, b));
    /* Zero times infinity is invalid even beside a quiet NaN. */
    bool is_invalid = term.kind == REAL_NAN && !float_is_nan(format, a) && !float_is_nan(format, b) &&
                      !real_is_signalling(format, addend);
    if (!is_invalid && real_pick_nan(fpu, format, (const uint64_t[]){addend, a, b}, 3, &result))
        return result;
    return real_pack(fpu, format, is_invalid ? invalid : sum(fpu, base, term));
}

uint64_t float_scale(struct fpu *fpu, unsigned format, uint64_t a, int64_t power)
{
    enum { BEYOND_ANY_RANGE = 4096 };
    struct real x = real_unpack(fpu, format, a);
    x.scale += (int)MAX(MIN(power, BEYOND_ANY_RANGE), -BEYOND_ANY_RANGE);
    return real_pick_nan(fpu, format, &a, 1, &a) ? a : real_pack(fpu, format, x);
}

uint64_t float_square_root(struct fpu *fpu, unsigned format, uint64_t a)
{
    struct real x = real_unpack(fpu, format, a);
    if (real_pick_nan(fpu, format, &a, 1, &a))
        return a;
    if (x.negative && x.kind != REAL_ZERO)
        return real_pack(fpu, format, invalid);
    if (x.kind == REAL_FINITE) {
        /* A step of Newton's from the host's 53 bits comes out at the root's whole part, or one above it. */
        x = real_aligned(x, SUM_BITS - (real_exponent(x) & 1));
        unsigned __int128 root = (uint64_t)sqrt((double)x.magnitude);
        root = (root + x.magnitude / root) / 2;
        root -= root * root > x.magnitude;
        x.magnitude = root | (root * root != x.magnitude);
        x.scale /= 2;
    }
    return real_pack(fpu, format, x);
}

enum order float_compare(struct fpu *fpu, unsigned format, uint64_t a, uint64_t b, bool signals)
{
    struct real x = real_unpack(fpu, format, a), y = real_unpack(fpu, format, b);
    if (real_pick_nan(fpu, format, (const uint64_t[]){a, b}, 2, &a)) {
        fpu->raised |= signals ? FPSR_INVALID : 0;
        return ORDER_NONE;
    }
    int64_t first = rank(format, x, a), second = rank(format, y, b);
    return first < second ? ORDER_LESS : first > second ? ORDER_GREATER : ORDER_EQUAL;
}
