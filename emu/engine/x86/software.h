/* Carries out on the frame the instructions that the host lacks, with the results, faults and trace that a
 * stub would give. isa/x86_software/form.h says what each computes. */
#pragma once

#include "engine/x86/cpu.h"

struct software;

/* Whether it would go in a stub, if only the host had it. */
static inline bool software_is_needed(const struct x86 *cpu, const struct x86_instruction *insn)
{
    return x86_fits_stub(insn) && insn->features & X86_IN_SOFTWARE & ~cpu->host_features;
}

/* The processor owns the result. NULL if there is no way to do it. */
struct software *software_make(struct x86 *cpu, const struct instruction *instruction,
                               const struct x86_instruction *insn);

/* As an x86_routine. */
bool software_run(struct x86 *cpu, const struct instruction *instruction, struct software *software);
