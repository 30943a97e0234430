/* Arm's floating point, with the same results and flags on any host. A number is
 * passed as its bits, and a format is log2 of its bytes. */
#pragma once

#include "base/bits.h"

enum { FORMAT_BRAIN, FORMAT_HALF, FORMAT_SINGLE, FORMAT_DOUBLE };

enum __attribute__((packed)) rounding {
    ROUND_TO_NEAREST, /* The first four are in FPCR's order. */
    ROUND_UP,
    ROUND_DOWN,
    ROUND_TO_ZERO,
    ROUND_TIES_AWAY,
    ROUND_TO_ODD,
    ROUND_TO_ODD_OR_INFINITY, /* for BFloat16's sums of products */
};

enum fpsr_flag {
    FPSR_INVALID = 1 << 0,
    FPSR_DIVISION = 1 << 1,
    FPSR_OVERFLOW = 1 << 2,
    FPSR_UNDERFLOW = 1 << 3,
    FPSR_INEXACT = 1 << 4,
    FPSR_DENORMAL = 1 << 7,
};

struct fpu {
    enum rounding rounding;
    bool flushes, flushes_halves; /* denormals to zero */
    bool default_nan;
    uint32_t raised; /* FPSR */
};

static inline struct fpu fpu_of(uint32_t fpcr, uint32_t fpsr)
{
    return (struct fpu){fpcr >> 22 & 3, fpcr >> 24 & 1, fpcr >> 19 & 1, fpcr >> 25 & 1, .raised = fpsr};
}

static inline unsigned float_fraction_bits(unsigned format)
{
    return (const uint8_t[]){7, 10, 23, 52}[format];
}

static inline uint64_t float_sign(unsigned format)
{
    return UINT64_C(1) << (const uint8_t[]){15, 15, 31, 63}[format];
}

static inline uint64_t float_infinity(unsigned format)
{
    return float_sign(format) - (UINT64_C(1) << float_fraction_bits(format));
}

static inline uint64_t float_default_nan(unsigned format)
{
    return float_infinity(format) | float_infinity(format) >> 1;
}

static inline uint64_t float_one(unsigned format)
{
    return float_infinity(format) & float_infinity(format) >> 1;
}

static inline uint64_t float_magnitude(unsigned format, uint64_t a)
{
    return a & (float_sign(format) - 1);
}

static inline bool float_is_nan(unsigned format, uint64_t a)
{
    return float_magnitude(format, a) > float_infinity(format);
}

typedef uint64_t float_unary(struct fpu *fpu, unsigned format, uint64_t a);
typedef uint64_t float_binary(struct fpu *fpu, unsigned format, uint64_t a, uint64_t b);

/* arithmetic.c. The _number forms prefer a number to a quiet NaN, and _extended makes 2 of 0 times infinity.
 */
float_binary float_add, float_subtract, float_multiply, float_multiply_extended, float_divide, float_maximum,
    float_minimum, float_maximum_number, float_minimum_number, float_reciprocal_step,
    float_reciprocal_root_step;
float_unary float_square_root;
uint64_t float_multiply_add(struct fpu *fpu, unsigned format, uint64_t addend, uint64_t a, uint64_t b);
uint64_t float_scale(struct fpu *fpu, unsigned format, uint64_t a, int64_t power);

enum order { ORDER_LESS = 1, ORDER_EQUAL = 2, ORDER_GREATER = 4, ORDER_NONE = 8 };

/* With `signals`, a quiet NaN is invalid too. */
enum order float_compare(struct fpu *fpu, unsigned format, uint64_t a, uint64_t b, bool signals);

/* conversions.c */
uint64_t float_convert(struct fpu *fpu, unsigned to, unsigned from, uint64_t a, enum rounding rounding);
uint64_t float_from_integer(struct fpu *fpu, unsigned format, __int128 value);
__int128 float_to_integer(struct fpu *fpu, unsigned format, uint64_t a, unsigned bits, bool is_signed);

/* With `signals`, it raises FPSR_INEXACT if that changes the value. */
uint64_t float_round_to_integral(struct fpu *fpu, unsigned format, uint64_t a, enum rounding rounding,
                                 bool signals);

/* A half as a single, with no flag raised and no NaN quieted. */
uint64_t float_widen(const struct fpu *fpu, uint64_t half);

/* estimates.c */
float_unary float_reciprocal_estimate, float_reciprocal_root_estimate, float_reciprocal_exponent,
    float_exponent;

/* From 256 to 511, for the nine bits of a number from 1/2, or 1/4, to 1. */
unsigned reciprocal_estimate(unsigned leading);
unsigned reciprocal_root_estimate(unsigned leading);
