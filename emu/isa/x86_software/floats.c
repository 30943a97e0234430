/* The floating-point instructions that AVX2 has nothing like. */
#include <math.h>

#include "isa/x86_software/elements.h"
#include "isa/x86_software/number.h"

/* Defines a vector_function by what each active `lane` of its result is. The others must raise nothing. */
#define ACTIVE_LANES(name, expression)                                   \
    void name(union x86_vector *restrict result, struct computation *in) \
    {                                                                    \
        for (uint64_t rest = in->active; rest; rest &= rest - 1) {       \
            unsigned lane = __builtin_ctzll(rest);                       \
            element_set(result, in->size, lane, expression);             \
        }                                                                \
    }

static struct number number_at(const struct computation *in, const union x86_vector *source, unsigned lane)
{
    return number_unpack(element_get(source, in->source_size, lane), in->source_size, in->mxcsr);
}

/* The operand of an instruction that takes one. A scalar form has another before it, for the upper lanes. */
static const union x86_vector *last_source(const struct computation *in)
{
    return in->source_count == 2 ? in->b : in->a;
}

static struct number operand_at(const struct computation *in, unsigned lane)
{
    return number_at(in, last_source(in), lane);
}

static void raise_if(struct computation *in, bool condition, unsigned flag)
{
    in->mxcsr |= condition ? flag : 0;
}

static uint64_t propagated(struct computation *in, struct number nan)
{
    raise_if(in, nan.kind == NUMBER_SIGNALLING_NAN, MXCSR_INVALID);
    return number_quieted(nan.bits, in->size);
}

static uint64_t invalid(struct computation *in)
{
    in->mxcsr |= MXCSR_INVALID;
    return number_indefinite(in->size);
}

static uint64_t to_integer(struct computation *in, unsigned lane, bool is_signed, enum x86_rounding rounding)
{
    struct number x = operand_at(in, lane);
    uint64_t largest = low_bits(8 * in->size - is_signed);
    if (x.kind <= NUMBER_FINITE && x.exponent <= 63) {
        uint32_t own = mxcsr_with_rounding(in->mxcsr, rounding);
        uint64_t magnitude = number_round(x.negative, x.significand, 63 - x.exponent, &own);
        if (magnitude <= (!x.negative ? largest : is_signed ? largest + 1 : 0)) {
            in->mxcsr |= own & MXCSR_FLAGS;
            return x.negative ? -magnitude : magnitude;
        }
    }
    in->mxcsr |= MXCSR_INVALID;
    return largest + is_signed;
}

ACTIVE_LANES(soft_to_signed, to_integer(in, lane, true, mxcsr_rounding(in->mxcsr)))
ACTIVE_LANES(soft_to_unsigned, to_integer(in, lane, false, mxcsr_rounding(in->mxcsr)))
ACTIVE_LANES(soft_chop_to_signed, to_integer(in, lane, true, ROUND_TO_ZERO))
ACTIVE_LANES(soft_chop_to_unsigned, to_integer(in, lane, false, ROUND_TO_ZERO))

static uint64_t from_signed(struct computation *in, int64_t value)
{
    return number_pack(value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value, 0, in->size, &in->mxcsr);
}

static uint64_t integer_at(const struct computation *in, unsigned lane)
{
    return element_get(last_source(in), in->source_size, lane);
}

ACTIVE_LANES(soft_from_signed, from_signed(in, element_signed(integer_at(in, lane), in->source_size)))
ACTIVE_LANES(soft_from_unsigned, number_pack(false, integer_at(in, lane), 0, in->size, &in->mxcsr))

static uint64_t exponent_of(struct computation *in, struct number x)
{
    if (number_is_nan(x))
        return propagated(in, x);
    if (x.kind != NUMBER_FINITE)
        return number_infinity(x.kind == NUMBER_ZERO, in->size);
    raise_if(in, x.denormal, MXCSR_DENORMAL);
    return from_signed(in, x.exponent);
}

static uint64_t mantissa_of(struct computation *in, struct number x)
{
    enum { INTERVAL = 3, DROPS_SIGN = 4, REFUSES_NEGATIVES = 8 };
    if (number_is_nan(x))
        return propagated(in, x);
    if (x.negative && x.kind != NUMBER_ZERO && in->immediate & REFUSES_NEGATIVES)
        return invalid(in);
    bool negative = x.negative && !(in->immediate & DROPS_SIGN);
    if (x.kind != NUMBER_FINITE)
        return from_signed(in, negative ? -1 : 1);
    raise_if(in, x.denormal, MXCSR_DENORMAL);
    /* The intervals are [1, 2), [1/2, 2), [1/2, 1) and [3/4, 3/2). */
    const bool halved[] = {false, x.exponent & 1, true, x.significand >> 62 & 1};
    return number_pack(negative, x.significand, -63 - halved[in->immediate & INTERVAL], in->size, &in->mxcsr);
}

ACTIVE_LANES(soft_exponent, exponent_of(in, operand_at(in, lane)))
ACTIVE_LANES(soft_mantissa, mantissa_of(in, operand_at(in, lane)))

/* The immediate of vrndscale and vreduce. Its upper half says how many bits of the fraction stay. */
enum { OWN_ROUNDING = 3, HEEDS_MXCSR = 4, HIDES_INEXACT = 8, KEPT_BITS_SHIFT = 4 };

static uint32_t immediate_mode(const struct computation *in)
{
    uint32_t mode = (in->mxcsr & ~MXCSR_FLAGS) | MXCSR_MASKS;
    return in->immediate & HEEDS_MXCSR ? mode : mxcsr_with_rounding(mode, in->immediate & OWN_ROUNDING);
}

static void report_inexact(struct computation *in, uint32_t mode)
{
    raise_if(in, mode & MXCSR_INEXACT && !(in->immediate & HIDES_INEXACT), MXCSR_INEXACT);
}

/* How many bits of its significand lie below those that stay. */
static unsigned dropped_bits(const struct computation *in, struct number x)
{
    return MAX(63 - x.exponent - (in->immediate >> KEPT_BITS_SHIFT), 0);
}

static uint64_t rounded(struct computation *in, struct number x)
{
    if (x.kind != NUMBER_FINITE)
        return number_is_nan(x) ? propagated(in, x) : x.bits;
    uint32_t mode = immediate_mode(in);
    int dropped = dropped_bits(in, x);
    uint64_t kept = number_round(x.negative, x.significand, dropped, &mode);
    report_inexact(in, mode);
    return number_pack(x.negative, kept, x.exponent - 63 + dropped, in->size, &mode);
}

/* What `rounded` takes away. Only the subtraction can be inexact. */
static uint64_t reduced(struct computation *in, struct number x)
{
    if (x.kind > NUMBER_FINITE)
        return number_is_nan(x) ? propagated(in, x) : 0;
    uint32_t mode = immediate_mode(in);
    int dropped = dropped_bits(in, x), scale = x.exponent - 63;
    uint64_t rest = x.significand & low_bits(dropped),
             truncated = dropped < 64 ? x.significand >> dropped : 0;
    if (!rest)
        return number_sign(mxcsr_rounding(mode) == ROUND_DOWN, in->size);

    bool overshoots = number_round(x.negative, x.significand, dropped, &(uint32_t){mode}) != truncated;
    if (overshoots && dropped > 64) {
        /* The difference needs more than 64 bits, so the last stands for all that do not fit. */
        unsigned excess = dropped - 64;
        rest = (excess < 64 ? rest >> excess : 0) | ((rest & low_bits(excess)) != 0);
        scale += excess;
    }
    if (overshoots)
        rest = -rest & low_bits(dropped);
    uint64_t difference = number_pack(x.negative != overshoots, rest, scale, in->size, &mode);
    report_inexact(in, mode);
    return difference;
}

ACTIVE_LANES(soft_round, rounded(in, operand_at(in, lane)))
ACTIVE_LANES(soft_reduce, reduced(in, operand_at(in, lane)))

/* The floor of a finite number, within bounds that take any other out of range. */
static int bounded_floor(struct number x)
{
    enum { BOUND_EXPONENT = 12 };
    uint32_t mode = mxcsr_with_rounding(0, ROUND_DOWN);
    int magnitude = number_round(x.negative, x.significand, 63 - MIN(x.exponent, BOUND_EXPONENT), &mode);
    return x.negative ? -magnitude : magnitude;
}

static uint64_t scaled(struct computation *in, struct number x, struct number power)
{
    raise_if(in, power.kind == NUMBER_SIGNALLING_NAN, MXCSR_INVALID);
    if (x.kind == NUMBER_QUIET_NAN && power.kind == NUMBER_INFINITE)
        return power.negative ? 0 : power.bits;
    if (number_is_nan(x) || number_is_nan(power))
        return propagated(in, number_is_nan(x) ? x : power);
    if (x.kind != NUMBER_FINITE) {
        bool opposed = power.kind == NUMBER_INFINITE && power.negative == (x.kind == NUMBER_INFINITE);
        return opposed ? invalid(in) : x.bits;
    }
    raise_if(in, x.denormal, MXCSR_DENORMAL);
    if (power.kind == NUMBER_INFINITE)
        return power.negative ? number_sign(x.negative, in->size) : number_infinity(x.negative, in->size);
    return number_pack(x.negative, x.significand, x.exponent - 63 + bounded_floor(power), in->size,
                       &in->mxcsr);
}

ACTIVE_LANES(soft_scale, scaled(in, number_at(in, in->a, lane), number_at(in, in->b, lane)))

static int64_t magnitude_of(struct number x, unsigned size)
{
    return x.bits & ~number_sign(true, size);
}

/* An integer that sorts as the number does. */
static int64_t rank_of(struct number x, unsigned size)
{
    return x.negative ? -magnitude_of(x, size) : magnitude_of(x, size);
}

static uint64_t extreme_of(struct computation *in, struct number x, struct number y)
{
    enum { GREATER = 1, BY_MAGNITUDE = 2, SIGN_SHIFT = 2 };
    if (x.kind == NUMBER_SIGNALLING_NAN || y.kind == NUMBER_SIGNALLING_NAN)
        return propagated(in, x.kind == NUMBER_SIGNALLING_NAN ? x : y);
    struct number chosen = number_is_nan(y) ? x : y;
    if (!number_is_nan(x) && !number_is_nan(y)) {
        raise_if(in, x.denormal || y.denormal, MXCSR_DENORMAL);
        int64_t (*key)(struct number, unsigned) = in->immediate & BY_MAGNITUDE ? magnitude_of : rank_of;
        int64_t first = key(x, in->size), second = key(y, in->size);
        bool is_less = first == second ? x.negative : first < second;
        chosen = is_less == (in->immediate & GREATER) ? y : x;
    }
    const bool signs[] = {x.negative, chosen.negative, false, true};
    return magnitude_of(chosen, in->size) | number_sign(signs[in->immediate >> SIGN_SHIFT & 3], in->size);
}

ACTIVE_LANES(soft_range, extreme_of(in, number_at(in, in->a, lane), number_at(in, in->b, lane)))

/* The status flags of vcomiss and its like. */
static uint16_t order_of(struct computation *in, enum number_kind least_invalid)
{
    struct number x = number_at(in, in->a, 0), y = number_at(in, in->b, 0);
    raise_if(in, MAX(x.kind, y.kind) >= least_invalid, MXCSR_INVALID);
    if (number_is_nan(x) || number_is_nan(y))
        return FLAG_ZERO | FLAG_PARITY | FLAG_CARRY;
    raise_if(in, x.denormal || y.denormal, MXCSR_DENORMAL);
    int64_t first = rank_of(x, in->size), second = rank_of(y, in->size);
    return first == second ? FLAG_ZERO : first < second ? FLAG_CARRY : 0;
}

void soft_order(UNUSED union x86_vector *restrict result, struct computation *in)
{
    in->flags = order_of(in, NUMBER_QUIET_NAN);
}

void soft_order_quietly(UNUSED union x86_vector *restrict result, struct computation *in)
{
    in->flags = order_of(in, NUMBER_SIGNALLING_NAN);
}

/* The classes that it belongs to, as vfpclass's immediate lists them. */
static unsigned classes_of(struct number x)
{
    enum { DENORMAL = 0x20 };
    static const uint8_t by_kind_and_sign[][2] = {
        [NUMBER_QUIET_NAN] = {0x01, 0x01},      [NUMBER_ZERO] = {0x02, 0x04},
        [NUMBER_INFINITE] = {0x08, 0x10},       [NUMBER_FINITE] = {0, 0x40},
        [NUMBER_SIGNALLING_NAN] = {0x80, 0x80},
    };
    return by_kind_and_sign[x.kind][x.negative] | (x.denormal ? DENORMAL : 0);
}

ACTIVE_LANES(soft_classify, all_or_none(classes_of(operand_at(in, lane)) & in->immediate))

/* A constant in the format, which the compiler has rounded. */
#define CONSTANT(value, size)                                                       \
    ((size) == sizeof(float) ? (union x86_vector){.floats = {value}}.doublewords[0] \
                             : (union x86_vector){.doubles = {value}}.quadwords[0])

/* vfixupimm sorts its operand by these, and has a table of four bits for each. */
enum token { QUIET_NAN, SIGNALLING_NAN, ZERO, ONE, MINUS_INFINITY, PLUS_INFINITY, NEGATIVE, POSITIVE };

static enum token token_of(struct number x, unsigned size)
{
    static const enum token by_kind_and_sign[][2] = {
        [NUMBER_ZERO] = {ZERO, ZERO},
        [NUMBER_FINITE] = {POSITIVE, NEGATIVE},
        [NUMBER_INFINITE] = {PLUS_INFINITY, MINUS_INFINITY},
        [NUMBER_QUIET_NAN] = {QUIET_NAN, QUIET_NAN},
        [NUMBER_SIGNALLING_NAN] = {SIGNALLING_NAN, SIGNALLING_NAN},
    };
    return x.bits == CONSTANT(1, size) ? ONE : by_kind_and_sign[x.kind][x.negative];
}

static uint64_t fixed_up(struct computation *in, unsigned lane)
{
    /* The bits of the immediate that make each token raise a flag. */
    static const uint8_t divides[POSITIVE + 1] = {[ZERO] = 0x01, [ONE] = 0x04};
    static const uint8_t invalids[POSITIVE + 1] = {
        [ZERO] = 0x02,           [ONE] = 0x08,      [SIGNALLING_NAN] = 0x10,
        [MINUS_INFINITY] = 0x20, [NEGATIVE] = 0x40, [PLUS_INFINITY] = 0x80,
    };
    unsigned size = in->size;
    struct number x = number_at(in, in->b, lane);
    enum token token = token_of(x, size);
    raise_if(in, in->immediate & divides[token], MXCSR_DIVIDE);
    raise_if(in, in->immediate & invalids[token], MXCSR_INVALID);

    const uint64_t responses[] = {
        element_get(in->a, size, lane),
        x.bits,
        number_quieted(x.bits, size),
        number_indefinite(size),
        number_infinity(true, size),
        number_infinity(false, size),
        number_infinity(x.negative, size),
        number_sign(true, size),
        0,
        CONSTANT(-1, size),
        CONSTANT(1, size),
        CONSTANT(0.5, size),
        CONSTANT(90, size),
        CONSTANT(M_PI_2, size),
        number_infinity(false, size) - 1,
        number_infinity(true, size) - 1,
    };
    return responses[element_get(in->c, size, lane) >> 4 * token & 0xf];
}

ACTIVE_LANES(soft_fix_up, fixed_up(in, lane))
