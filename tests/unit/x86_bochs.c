#include "x86_bochs.h"

#include <string.h>

#include "isa/x86_software/number.h"

#define ONE(name) ZYDIS_MNEMONIC_##name

struct run {
    const struct x86_decoded *decoded;
    const struct x86_instruction *insn;
    const struct x86_snapshot *state;
    uint64_t address, mask;
};

/* One element of a vector in a register or memory. Operands count back from the last, which is 0. */
static uint64_t element_of(const struct run *run, unsigned from_last, unsigned lane)
{
    const ZydisDecodedOperand *operand =
        &run->decoded->operands[run->decoded->info.operand_count_visible - 1 - from_last];
    size_t size = operand->element_size / 8, at = lane * size % (operand->size / 8);
    uint64_t value = 0;
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        memcpy(&value, run->state->image + x86_vector_offset(ZydisRegisterGetId(operand->reg.value), at),
               size);
    else if (run->address + at - X86_DATA <= X86_DATA_SIZE - size)
        memcpy(&value, run->state->data + (run->address + at - X86_DATA), size);
    return value;
}

/* The same as a float or double. */
static struct number number_of(const struct run *run, unsigned from_last, unsigned lane)
{
    return number_unpack(element_of(run, from_last, lane), run->decoded->operands->element_size / 8,
                         run->state->legacy.mxcsr);
}

static bool in_some_lane(const struct run *run, bool (*holds)(const struct run *, unsigned lane))
{
    for (unsigned lane = 0; lane < run->decoded->operands->element_count; lane++)
        if (run->mask >> lane & 1 && holds(run, lane))
            return true;
    return false;
}

static bool has_opposites(const struct run *run, unsigned lane)
{
    return (number_of(run, 1, lane).bits ^ number_of(run, 2, lane).bits) ==
           number_sign(true, run->decoded->operands->element_size / 8);
}

static bool shifts_by_64(const struct run *run, unsigned lane)
{
    return element_of(run, 0, lane) == 64;
}

/* For a huge power it drops the operand's leading one, and for a power of zero it never underflows. */
static bool takes_a_short_cut(const struct run *run, unsigned lane)
{
    enum { HUGE_EXPONENT = 15 };
    uint32_t mxcsr = run->state->legacy.mxcsr, unmasked = mxcsr_unmasked(mxcsr);
    struct number x = number_of(run, 1, lane), power = number_of(run, 0, lane);
    if (power.kind == NUMBER_ZERO)
        return x.denormal && (mxcsr & MXCSR_FLUSH_TO_ZERO || unmasked & MXCSR_UNDERFLOW);
    return x.kind == NUMBER_FINITE && power.kind == NUMBER_FINITE && power.exponent >= HUGE_EXPONENT &&
           (unmasked & (MXCSR_OVERFLOW | MXCSR_UNDERFLOW) || (power.negative && !(x.significand << 1)));
}

static bool errs_by_mnemonic(const struct run *run)
{
    const ZydisDecodedInstruction *info = &run->decoded->info;
    const struct x86_instruction *insn = run->insn;
    unsigned length = info->avx.vector_length / 8, unmasked = mxcsr_unmasked(run->state->legacy.mxcsr);
    uint64_t immediate = info->raw.imm[0].value.u;
    bool takes_rounding_from_sae = info->avx.has_sae && immediate & 4;
    bool nears_the_end = run->address + XMM_SIZE > X86_DATA + X86_DATA_SIZE;

    switch (info->mnemonic) {
    case ONE(KSHIFTLW): /* gives zero */
    case ONE(KSHIFTRW):
        return immediate == 15;
    case ONE(VPSRAVQ): /* does not shift */
        return in_some_lane(run, shifts_by_64);
    case ONE(VPCOMPRESSB): /* These two overflow a shift by the count of lanes. */
        return insn->masking && length == ZMM_SIZE && run->mask == UINT64_MAX;
    case ONE(VPEXPANDB):
        return insn->masking && insn->loads && __builtin_popcountll(run->mask & x86_low_bits(length)) >= 32;
    case ONE(VPINSRB): /* doubles a short displacement */
        return info->raw.disp.size == 8 && info->raw.disp.value;
    case ONE(VGATHERQPS): /* leaves the top of the destination */
    case ONE(VPGATHERQD):
        return length == ZMM_SIZE;
    case ONE(VMOVDDUP): /* reads 16 bytes, not 8 */
        return insn->loads && length == XMM_SIZE && nears_the_end;
    case ONE(VCVTPH2PS): /* ignores {sae} */
    case ONE(VCVTPS2PH):
        return info->avx.has_sae;
    case ONE(VFIXUPIMMPD)... ONE(VFIXUPIMMSS): /* traps */
        return !info->avx.has_sae && unmasked & (MXCSR_INVALID | MXCSR_DIVIDE);
    case ONE(VRNDSCALEPD)... ONE(VRNDSCALESS):
        return takes_rounding_from_sae;
    case ONE(VREDUCEPD)... ONE(VREDUCESS): /* also ceases to flush, though it cannot trap on underflow */
        return takes_rounding_from_sae || unmasked & MXCSR_UNDERFLOW;
    case ONE(VFMADD132PD)... ONE(VFMSUBADD231PS): /* misses the underflow of zero plus a denormal */
    case ONE(VFNMADD132PD)... ONE(VFNMSUB231SS):
        return !info->avx.has_sae && unmasked & MXCSR_UNDERFLOW;
    case ONE(VRANGEPD)... ONE(VRANGESS): /* breaks a tie of magnitudes by order, not by sign */
        return immediate & 2 && in_some_lane(run, has_opposites);
    case ONE(VSCALEFPD)... ONE(VSCALEFSS):
        return in_some_lane(run, takes_a_short_cut);
    default:
        return false;
    }
}

bool x86_bochs_errs(const struct x86_decoded *decoded, const struct x86_instruction *insn,
                    const struct x86_snapshot *state, uint64_t address)
{
    enum { MASKS = 5 };
    struct run run = {decoded, insn, state, address, UINT64_MAX};
    if (insn->masking == MASKING_BITS || insn->masking == MASKING_PACKED)
        memcpy(&run.mask, state->image + xsave_extent(MASKS).offset + insn->mask * sizeof run.mask,
               sizeof run.mask);
    uint32_t mxcsr = state->legacy.mxcsr;

    bool refuses_index = insn->index_size && insn->address.index >= 16;
    bool does_not_flush =
        decoded->info.avx.has_sae && mxcsr & MXCSR_FLUSH_TO_ZERO && mxcsr_unmasked(mxcsr) & MXCSR_UNDERFLOW;
    bool aligns_idle_lanes = insn->aligned && insn->lanes && address % insn->memory_size &&
                             !(run.mask & x86_low_bits(insn->lanes));
    bool broadcasts_idle_lanes = decoded->info.avx.broadcast.is_static && insn->masking &&
                                 insn->memory_size > insn->element_size &&
                                 address + insn->memory_size > X86_DATA + X86_DATA_SIZE;
    return refuses_index || does_not_flush || aligns_idle_lanes || broadcasts_idle_lanes ||
           errs_by_mnemonic(&run);
}
