/* A floating-point number taken apart, for the functions of fpu.h. */
#pragma once

#include "isa/aarch64_software/fpu.h"

struct real {
    enum { REAL_ZERO, REAL_FINITE, REAL_INFINITE, REAL_NAN } kind;
    bool negative;
    int scale; /* A finite one is magnitude * 2^scale. */
    unsigned __int128 magnitude;
};

static inline int wide_bit_length(unsigned __int128 value)
{
    return (int)(value >> 64 ? 64 + bit_length(value >> 64) : bit_length(value));
}

/* Of its leading bit. */
static inline int real_exponent(struct real number)
{
    return number.scale + wide_bit_length(number.magnitude) - 1;
}

/* The same finite number, with a magnitude of so many bits. Any that it loses set the lowest. */
struct real real_aligned(struct real number, int bits);

struct real real_unpack(struct fpu *fpu, unsigned format, uint64_t bits);

/* A NaN here is the result of an invalid operation. */
uint64_t real_pack(struct fpu *fpu, unsigned format, struct real number);

/* The magnitude of a finite number as a multiple of 2^scale, which must fit. */
unsigned __int128 real_round(struct real number, int scale, enum rounding rounding, bool *is_inexact);

/* If any of the operands is a NaN, sets `result` to the one that comes out, and returns true. */
bool real_pick_nan(struct fpu *fpu, unsigned format, const uint64_t *operands, size_t count,
                   uint64_t *result);

static inline bool real_is_signalling(unsigned format, uint64_t bits)
{
    return float_is_nan(format, bits) && float_magnitude(format, bits) < float_default_nan(format);
}
