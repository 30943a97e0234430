/* rcp, rsqrt and their 14-bit forms. Each vendor's tables give other estimates, so the host's would
 * make results depend on it. These give the true value, which is within every stated bound. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "engine/x86/routines.h"
#include "isa/x86/mxcsr.h"

static double flushed(double value, double smallest)
{
    return fabs(value) < smallest ? copysign(0, value) : value;
}

static double estimate(const struct x86_instruction *insn, double value, uint32_t mode)
{
    double smallest = insn->element_size == sizeof(float) ? FLT_MIN : DBL_MIN;
    if (mode & MXCSR_DENORMALS_ARE_ZERO)
        value = flushed(value, smallest);
    if (insn->method == METHOD_RECIPROCAL_ROOT)
        return value < 0 ? -NAN : 1 / sqrt(value);
    return mode & MXCSR_FLUSH_TO_ZERO ? flushed(1 / value, smallest) : 1 / value;
}

bool x86_estimate(struct x86 *cpu, const struct instruction *instruction, const struct x86_instruction *insn)
{
    union x86_vector *vectors = cpu->frame.vectors, *destination = &vectors[insn->operands[0]];
    union x86_vector source = vectors[insn->operands[insn->operand_count - 1]];
    if (insn->memory_size && !x86_read_lanes(cpu, instruction, insn, &source))
        return false;

    /* Beyond its lanes SSE keeps the destination, and a scalar AVX form copies its first source. */
    union x86_vector result = insn->sse ? *destination : (union x86_vector){0};
    if (insn->avx && insn->lanes == 1)
        memcpy(&result, &vectors[insn->operands[1]], 16);

    bool heeds_mxcsr = insn->features & X86_BIT(X86_AVX512F);
    uint32_t mode = heeds_mxcsr ? cpu->frame.legacy.mxcsr : MXCSR_DENORMALS_ARE_ZERO | MXCSR_FLUSH_TO_ZERO;
    size_t size = insn->element_size;
    uint64_t active = x86_active_lanes(cpu, insn);
    for (size_t lane = 0; lane < insn->lanes; lane++) {
        size_t from = insn->memory_size == size ? 0 : lane;
        if (!(active >> lane & 1) && insn->zeroing)
            memset(result.bytes + lane * size, 0, size);
        else if (!(active >> lane & 1))
            memcpy(result.bytes + lane * size, destination->bytes + lane * size, size);
        else if (size == sizeof(float))
            result.floats[lane] = (float)estimate(insn, source.floats[from], mode);
        else
            result.doubles[lane] = estimate(insn, source.doubles[from], mode);
    }
    *destination = result;
    return true;
}
