/* FPv4-SP, but for its loads and stores. Its arithmetic is that of AArch64. */
#include "engine/thumb/core.h"
#include "isa/aarch64_software/fpu.h"

#define SIGN (UINT32_C(1) << 31)
#define FPSCR_BITS UINT32_C(0xf7c0009f)

static uint32_t negated_if(bool negates, uint32_t number)
{
    return negates ? number ^ SIGN : number;
}

static unsigned flags_of(enum order order)
{
    return order == ORDER_LESS ? THUMB_N
                               : THUMB_C | (order == ORDER_EQUAL  ? THUMB_Z
                                            : order == ORDER_NONE ? THUMB_V
                                                                  : 0);
}

/* Fixed point always rounds to the nearest. */
static uint32_t to_float(struct fpu *fpu, const struct thumb_instruction *in, uint32_t bits)
{
    int64_t value =
        in->is_signed ? sign_extended(bits, 8 * in->size) : (int64_t)(bits & low_bits(8 * in->size));
    fpu->rounding = in->is_fixed_point ? ROUND_TO_NEAREST : fpu->rounding;
    return float_scale(fpu, FORMAT_SINGLE, float_from_integer(fpu, FORMAT_SINGLE, value), -in->amount);
}

/* Only the last step may raise flags, or the rounding if that step is exact. A double has room for the
 * others. */
static uint32_t to_fixed(struct fpu *fpu, const struct thumb_instruction *in, uint32_t number)
{
    uint64_t scaled =
        float_scale(fpu, FORMAT_DOUBLE,
                    float_convert(fpu, FORMAT_DOUBLE, FORMAT_SINGLE, number, fpu->rounding), in->amount);
    struct fpu rounder = {.rounding = in->variant ? ROUND_TO_ZERO : fpu->rounding}, converter = {0};
    uint64_t whole = float_round_to_integral(&rounder, FORMAT_DOUBLE, scaled, rounder.rounding, true);
    uint32_t result = float_to_integer(&converter, FORMAT_DOUBLE, whole, 8 * in->size, in->is_signed);
    fpu->raised |= converter.raised ?: rounder.raised;
    return result;
}

static uint32_t convert_half(struct fpu *fpu, unsigned variant, uint32_t d, uint32_t m)
{
    unsigned place = variant & 1 ? 16 : 0;
    if (!(variant & 2))
        return float_convert(fpu, FORMAT_SINGLE, FORMAT_HALF, (uint16_t)(m >> place), fpu->rounding);
    return (d & 0xffff0000 >> place) | float_convert(fpu, FORMAT_HALF, FORMAT_SINGLE, m, fpu->rounding)
                                           << place;
}

static uint32_t compute(struct fpu *fpu, const struct thumb_instruction *in, uint32_t d, uint32_t n,
                        uint32_t m)
{
    unsigned variant = in->variant;
    switch (in->operation) {
    case T_VMOV_IMMEDIATE:
        return in->immediate;
    case T_VMOV:
        return m;
    case T_VABS:
        return m & ~SIGN;
    case T_VNEG:
        return m ^ SIGN;
    case T_VSQRT:
        return float_square_root(fpu, FORMAT_SINGLE, m);
    case T_VADD:
        return (variant ? float_subtract : float_add)(fpu, FORMAT_SINGLE, n, m);
    case T_VMUL:
        return negated_if(variant, float_multiply(fpu, FORMAT_SINGLE, n, m));
    case T_VDIV:
        return float_divide(fpu, FORMAT_SINGLE, n, m);
    case T_VMLA:
        return float_add(fpu, FORMAT_SINGLE, negated_if(variant & 2, d),
                         negated_if(variant & 1, float_multiply(fpu, FORMAT_SINGLE, n, m)));
    case T_VFMA:
        return float_multiply_add(fpu, FORMAT_SINGLE, negated_if(variant & 2, d), negated_if(variant & 1, n),
                                  m);
    case T_VTO_FLOAT:
        return to_float(fpu, in, m);
    case T_VTO_FIXED:
        return to_fixed(fpu, in, m);
    default:
        return convert_half(fpu, variant, d, m);
    }
}

void thumb_execute_float(struct thumb_core *core, const struct thumb_instruction *in)
{
    uint32_t *r = core->r, *s = core->s;
    struct fpu fpu = fpu_of(core->fpscr, 0);
    fpu.raised = core->fpscr & FPSR_INEXACT;
    switch (in->operation) {
    case T_VMOV_TO_CORE:
        for (unsigned i = 0; i < in->variant; i++)
            r[i ? in->a : in->d] = s[in->m + i];
        break;
    case T_VMOV_FROM_CORE:
        for (unsigned i = 0; i < in->variant; i++)
            s[in->m + i] = r[i ? in->a : in->d];
        break;
    case T_VMRS:
        r[in->d] = core->fpscr;
        core->nzcv = in->d == THUMB_SINK ? core->fpscr >> 28 : core->nzcv;
        break;
    case T_VMSR:
        core->fpscr = r[in->d] & FPSCR_BITS;
        return;
    case T_VCMP:
        core->fpscr = (core->fpscr & low_bits(28)) |
                      flags_of(float_compare(&fpu, FORMAT_SINGLE, s[in->d], in->variant & 1 ? 0 : s[in->m],
                                             in->variant & 2))
                          << 28;
        break;
    default:
        s[in->d] = compute(&fpu, in, s[in->d], s[in->n], s[in->m]);
    }
    core->fpscr |= fpu.raised;
}
