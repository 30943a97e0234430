/* Conversions between floating-point formats and integers. */
#include "isa/aarch64_software/real.h"

/* A NaN keeps its sign and the top of its fraction. */
static uint64_t convert_nan(unsigned to, unsigned from, uint64_t nan)
{
    uint64_t fraction = nan << (64 - float_fraction_bits(from)) >> (64 - float_fraction_bits(to));
    return (nan & float_sign(from) ? float_sign(to) : 0) | float_infinity(to) | fraction;
}

uint64_t float_convert(struct fpu *fpu, unsigned to, unsigned from, uint64_t a, enum rounding rounding)
{
    struct fpu own = *fpu;
    own.rounding = rounding;
    own.flushes_halves = false;
    struct real x = real_unpack(&own, from, a);
    uint64_t result =
        real_pick_nan(&own, from, &a, 1, &a) ? convert_nan(to, from, a) : real_pack(&own, to, x);
    fpu->raised = own.raised;
    return result;
}

uint64_t float_widen(const struct fpu *fpu, uint64_t half)
{
    struct fpu own = *fpu;
    if (float_is_nan(FORMAT_HALF, half))
        return convert_nan(FORMAT_SINGLE, FORMAT_HALF, half);
    return real_pack(&own, FORMAT_SINGLE, real_unpack(&own, FORMAT_HALF, half));
}

uint64_t float_from_integer(struct fpu *fpu, unsigned format, __int128 value)
{
    return real_pack(fpu, format, (struct real){REAL_FINITE, value < 0, 0, value < 0 ? -value : value});
}

/* It rounds toward zero, and saturates. */
__int128 float_to_integer(struct fpu *fpu, unsigned format, uint64_t a, unsigned bits, bool is_signed)
{
    struct real x = real_unpack(fpu, format, a);
    __int128 most = low_bits(bits - is_signed), least = is_signed ? -most - 1 : 0,
             magnitude = (__int128)1 << 64;
    bool is_inexact = false;
    if (x.kind == REAL_ZERO)
        return 0;
    if (x.kind == REAL_FINITE && real_exponent(x) < 64)
        magnitude = (__int128)real_round(x, 0, ROUND_TO_ZERO, &is_inexact);
    __int128 value = x.negative ? -magnitude : magnitude, saturated = MAX(MIN(value, most), least);
    fpu->raised |= saturated != value ? FPSR_INVALID : is_inexact ? FPSR_INEXACT : 0;
    return x.kind == REAL_NAN ? 0 : saturated;
}

uint64_t float_round_to_integral(struct fpu *fpu, unsigned format, uint64_t a, enum rounding rounding,
                                 bool signals)
{
    struct real x = real_unpack(fpu, format, a);
    if (real_pick_nan(fpu, format, &a, 1, &a))
        return a;
    if (x.kind == REAL_FINITE && x.scale < 0) {
        bool is_inexact;
        x.magnitude = real_round(x, 0, rounding, &is_inexact);
        x.scale = 0;
        fpu->raised |= signals && is_inexact ? FPSR_INEXACT : 0;
    }
    return real_pack(fpu, format, x);
}
