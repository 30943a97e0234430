#include "isa/aarch64_software/real.h"

static int least_exponent(unsigned format)
{
    return 1 - (int)(float_one(format) >> float_fraction_bits(format));
}

static bool flushes(const struct fpu *fpu, unsigned format)
{
    return format == FORMAT_HALF ? fpu->flushes_halves : fpu->flushes;
}

struct real real_aligned(struct real number, int bits)
{
    int places = wide_bit_length(number.magnitude) - bits;
    bool is_inexact;
    number.magnitude = real_round(number, number.scale + places, ROUND_TO_ODD, &is_inexact);
    number.scale += places;
    return number;
}

struct real real_unpack(struct fpu *fpu, unsigned format, uint64_t bits)
{
    unsigned places = float_fraction_bits(format);
    uint64_t magnitude = float_magnitude(format, bits), fraction = bits & low_bits(places);
    int biased = (int)(magnitude >> places);
    struct real number = {REAL_FINITE, bits & float_sign(format),
                          MAX(biased, 1) - 1 + least_exponent(format) - (int)places,
                          fraction | (uint64_t)(biased > 0) << places};
    if (magnitude >= float_infinity(format)) {
        number.kind = fraction ? REAL_NAN : REAL_INFINITE;
    } else if (!biased && (!fraction || flushes(fpu, format))) {
        fpu->raised |= fraction && format != FORMAT_HALF ? FPSR_DENORMAL : 0;
        number.kind = REAL_ZERO;
        number.magnitude = 0;
    }
    return number;
}

unsigned __int128 real_round(struct real number, int scale, enum rounding rounding, bool *is_inexact)
{
    *is_inexact = false;
    if (scale <= number.scale)
        return number.magnitude << (number.scale - scale);

    /* No magnitude has its top bit set, so any longer shift leaves less than a half too. */
    int places = MIN(scale - number.scale, 128);
    unsigned __int128 half = (unsigned __int128)1 << (places - 1),
                      kept = number.magnitude >> (places - 1) >> 1, rest = number.magnitude & (2 * half - 1);
    *is_inexact = rest != 0;
    switch (rounding) {
    case ROUND_TO_NEAREST:
        return kept + (rest + (kept & 1) > half);
    case ROUND_TIES_AWAY:
        return kept + (rest >= half);
    case ROUND_UP:
    case ROUND_DOWN:
        return kept + (rest && number.negative == (rounding == ROUND_DOWN));
    case ROUND_TO_ZERO:
        return kept;
    default:
        return kept | (rest != 0);
    }
}

/* Arm looks for underflow before it rounds. */
static uint64_t pack_magnitude(struct fpu *fpu, unsigned format, struct real number)
{
    int places = (int)float_fraction_bits(format),
        above_least = real_exponent(number) - least_exponent(format);
    if (above_least < 0 && flushes(fpu, format)) {
        fpu->raised |= FPSR_UNDERFLOW;
        return 0;
    }
    bool is_inexact;
    unsigned __int128 bits = (unsigned __int128)MAX(above_least, 0) << places; /* The leading bit adds one. */
    bits +=
        real_round(number, MAX(above_least, 0) + least_exponent(format) - places, fpu->rounding, &is_inexact);
    if (is_inexact)
        fpu->raised |= FPSR_INEXACT | (above_least < 0 ? FPSR_UNDERFLOW : 0);
    if (bits < float_infinity(format))
        return bits;
    fpu->raised |= FPSR_OVERFLOW | FPSR_INEXACT;
    bool stays_finite = fpu->rounding == ROUND_TO_ZERO || fpu->rounding == ROUND_TO_ODD ||
                        fpu->rounding == (number.negative ? ROUND_UP : ROUND_DOWN);
    return float_infinity(format) - stays_finite;
}

uint64_t real_pack(struct fpu *fpu, unsigned format, struct real number)
{
    uint64_t sign = number.negative ? float_sign(format) : 0;
    if (number.kind == REAL_NAN) {
        fpu->raised |= FPSR_INVALID;
        return float_default_nan(format);
    }
    if (number.kind == REAL_INFINITE)
        return sign | float_infinity(format);
    return number.magnitude ? sign | pack_magnitude(fpu, format, number) : sign;
}

/* The first that signals, or else the first. */
bool real_pick_nan(struct fpu *fpu, unsigned format, const uint64_t *operands, size_t count, uint64_t *result)
{
    uint64_t picked = 0;
    for (size_t i = 0; i < count; i++)
        if (picked ? real_is_signalling(format, operands[i]) && !real_is_signalling(format, picked)
                   : float_is_nan(format, operands[i]))
            picked = operands[i];
    if (!picked)
        return false;
    fpu->raised |= real_is_signalling(format, picked) ? FPSR_INVALID : 0;
    *result = float_default_nan(format) | (fpu->default_nan ? 0 : picked);
    return true;
}
