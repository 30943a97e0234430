/* Estimates of reciprocals, which the architecture defines to the bit, and what else goes by exponents. */
#include "isa/aarch64_software/real.h"

enum { ESTIMATE_BITS = 9 };

unsigned reciprocal_estimate(unsigned leading)
{
    return ((1U << 19) / (2 * leading + 1) + 1) / 2;
}

unsigned reciprocal_root_estimate(unsigned leading)
{
    unsigned middle = leading < 256 ? 2 * leading + 1 : 2 * (leading | 1), root = 0;
    for (unsigned bit = 512; bit; bit /= 2)
        root |= middle * (root | bit) * (root | bit) < 1U << 28 ? bit : 0;
    return (root + 1) / 2;
}

/* The top bits of a finite number, of which the first is set. */
static unsigned leading_bits(struct real x, int count)
{
    return real_aligned(x, 64).magnitude >> (64 - count);
}

/* For zero and infinity. */
static struct real inverted(struct fpu *fpu, struct real x)
{
    fpu->raised |= x.kind == REAL_ZERO ? FPSR_DIVISION : 0;
    return (struct real){x.kind == REAL_ZERO ? REAL_INFINITE : REAL_ZERO, .negative = x.negative};
}

uint64_t float_reciprocal_estimate(struct fpu *fpu, unsigned format, uint64_t a)
{
    struct real x = real_unpack(fpu, format, a);
    if (real_pick_nan(fpu, format, &a, 1, &a))
        return a;
    if (x.kind != REAL_FINITE)
        return real_pack(fpu, format, inverted(fpu, x));
    return real_pack(fpu, format,
                     (struct real){REAL_FINITE, x.negative, -ESTIMATE_BITS - real_exponent(x),
                                   reciprocal_estimate(leading_bits(x, ESTIMATE_BITS))});
}

uint64_t float_reciprocal_root_estimate(struct fpu *fpu, unsigned format, uint64_t a)
{
    struct real x = real_unpack(fpu, format, a);
    if (real_pick_nan(fpu, format, &a, 1, &a))
        return a;
    if (x.negative && x.kind != REAL_ZERO)
        return real_pack(fpu, format, (struct real){.kind = REAL_NAN});
    if (x.kind != REAL_FINITE)
        return real_pack(fpu, format, inverted(fpu, x));
    int exponent = real_exponent(x), is_odd = exponent & 1;
    return real_pack(fpu, format,
                     (struct real){REAL_FINITE, false, -ESTIMATE_BITS - (exponent - is_odd) / 2,
                                   reciprocal_root_estimate(leading_bits(x, ESTIMATE_BITS - !is_odd))});
}

uint64_t float_reciprocal_exponent(struct fpu *fpu, unsigned format, uint64_t a)
{
    uint64_t field = float_infinity(format);
    real_unpack(fpu, format, a); /* for its flag */
    if (real_pick_nan(fpu, format, &a, 1, &a))
        return a;
    return (a & float_sign(format)) | (a & field ? ~a & field : field & (field - 1));
}

/* As an integer of the format's size. */
uint64_t float_exponent(struct fpu *fpu, unsigned format, uint64_t a)
{
    struct real x = real_unpack(fpu, format, a);
    if (x.kind == REAL_FINITE)
        return real_exponent(x);
    fpu->raised |= x.kind == REAL_INFINITE ? 0 : FPSR_INVALID;
    return float_sign(format) - (x.kind == REAL_INFINITE);
}
