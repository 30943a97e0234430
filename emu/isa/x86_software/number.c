#include "isa/x86_software/number.h"

static int bias_of(unsigned size)
{
    return size == sizeof(float) ? 127 : 1023;
}

struct number number_unpack(uint64_t bits, unsigned size, uint32_t mxcsr)
{
    unsigned width = number_fraction_bits(size);
    uint64_t fraction = bits & low_bits(width);
    int bias = bias_of(size), biased = (bits & number_infinity(false, size)) >> width;
    struct number number = {bits, .negative = bits & number_sign(true, size)};

    if (biased > 2 * bias) {
        number.kind = !fraction                 ? NUMBER_INFINITE
                      : fraction >> (width - 1) ? NUMBER_QUIET_NAN
                                                : NUMBER_SIGNALLING_NAN;
    } else if (!biased && (!fraction || mxcsr & MXCSR_DENORMALS_ARE_ZERO)) {
        number.kind = NUMBER_ZERO;
        number.bits = number_sign(number.negative, size);
    } else {
        uint64_t significand = (fraction | (uint64_t)(biased != 0) << width) << (63 - width);
        int zeros = __builtin_clzll(significand);
        number.kind = NUMBER_FINITE;
        number.denormal = !biased;
        number.exponent = MAX(biased, 1) - bias - zeros;
        number.significand = significand << zeros;
    }
    return number;
}

/* Whether the mode rounds every inexact number of this sign away from zero. */
static bool rounds_outwards(bool negative, uint32_t mxcsr)
{
    return mxcsr_rounding(mxcsr) == (negative ? ROUND_DOWN : ROUND_UP);
}

uint64_t number_round(bool negative, uint64_t magnitude, unsigned places, uint32_t *mxcsr)
{
    const uint64_t half = UINT64_C(1) << 63;
    if (!places)
        return magnitude;
    uint64_t whole = places < 64 ? magnitude >> places : 0;
    uint64_t fraction = places <= 64 ? magnitude << (64 - places) : magnitude != 0;
    if (!fraction)
        return whole;
    *mxcsr |= MXCSR_INEXACT;
    if (mxcsr_rounding(*mxcsr) == ROUND_NEAREST)
        return whole + (fraction > half - (whole & 1));
    return whole + rounds_outwards(negative, *mxcsr);
}

uint64_t number_pack(bool negative, uint64_t magnitude, int scale, unsigned size, uint32_t *mxcsr)
{
    uint64_t sign = number_sign(negative, size);
    if (!magnitude)
        return sign;
    int width = number_fraction_bits(size), bias = bias_of(size), zeros = __builtin_clzll(magnitude);
    int biased = scale + 63 - zeros + bias;
    magnitude <<= zeros;

    /* It is too large or too small by what it would round to if the exponent had no bounds. */
    uint64_t rounded = number_round(negative, magnitude, 63 - width, mxcsr);
    int rounded_biased = biased + (rounded >> (width + 1));
    if (rounded_biased > 2 * bias) {
        *mxcsr |= MXCSR_OVERFLOW | (mxcsr_unmasked(*mxcsr) & MXCSR_OVERFLOW ? 0 : MXCSR_INEXACT);
        bool infinite = mxcsr_rounding(*mxcsr) == ROUND_NEAREST || rounds_outwards(negative, *mxcsr);
        return number_infinity(negative, size) - !infinite;
    }
    if (rounded_biased > 0) /* The significand's top bit adds one to the exponent. */
        return sign | (((uint64_t)(biased - 1) << width) + rounded);

    bool traps = mxcsr_unmasked(*mxcsr) & MXCSR_UNDERFLOW;
    if (traps || *mxcsr & MXCSR_FLUSH_TO_ZERO) {
        *mxcsr |= MXCSR_UNDERFLOW | (traps ? 0 : MXCSR_INEXACT);
        return sign;
    }
    uint32_t own = *mxcsr & ~MXCSR_FLAGS;
    rounded = number_round(negative, magnitude, 64 - width - biased, &own);
    if (own & MXCSR_INEXACT)
        *mxcsr |= MXCSR_UNDERFLOW | MXCSR_INEXACT;
    return sign | rounded;
}
