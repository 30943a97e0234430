/* Floats and doubles, taken apart and rounded with integers alone, as x86 does it. `size` is 4 or 8. What
 * takes a pointer to MXCSR works in its mode, and raises its flags. */
#pragma once

#include "base/bits.h"
#include "isa/x86/instruction.h"
#include "isa/x86/mxcsr.h"

enum number_kind { NUMBER_ZERO, NUMBER_FINITE, NUMBER_INFINITE, NUMBER_QUIET_NAN, NUMBER_SIGNALLING_NAN };

struct number {
    uint64_t bits; /* as it was stored, unless it is a denormal that counts as zero */
    enum number_kind kind;
    bool negative, denormal;

    /* A finite one is significand * 2^(exponent - 63), and the significand's top bit is set. */
    int exponent;
    uint64_t significand;
};

static inline unsigned number_fraction_bits(unsigned size)
{
    return size == sizeof(float) ? 23 : 52;
}

static inline uint64_t number_sign(bool negative, unsigned size)
{
    return (uint64_t)negative << (8 * size - 1);
}

static inline uint64_t number_infinity(bool negative, unsigned size)
{
    return number_sign(negative, size) | (low_bits(8 * size - 1) & ~low_bits(number_fraction_bits(size)));
}

/* The quiet NaN with this sign and payload. */
static inline uint64_t number_quieted(uint64_t bits, unsigned size)
{
    return bits | number_infinity(false, size) | UINT64_C(1) << (number_fraction_bits(size) - 1);
}

/* What an invalid operation gives. */
static inline uint64_t number_indefinite(unsigned size)
{
    return number_quieted(number_sign(true, size), size);
}

static inline bool number_is_nan(struct number number)
{
    return number.kind >= NUMBER_QUIET_NAN;
}

struct number number_unpack(uint64_t bits, unsigned size, uint32_t mxcsr);

/* Rounds magnitude * 2^scale to the format. */
uint64_t number_pack(bool negative, uint64_t magnitude, int scale, unsigned size, uint32_t *mxcsr);

/* Rounds magnitude / 2^places to an integer. */
uint64_t number_round(bool negative, uint64_t magnitude, unsigned places, uint32_t *mxcsr);
