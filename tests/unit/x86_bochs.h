/* Where Bochs, which made x86_software.digests, departs from Intel's manual. The digests leave those runs
 * out, and x86_manual_test.c has a case of each kind. */
#pragma once

#include "x86_random.h"

/* Judges by the state before the instruction. `address` is that of its memory operand, if it has one. */
bool x86_bochs_errs(const struct x86_decoded *decoded, const struct x86_instruction *insn,
                    const struct x86_snapshot *state, uint64_t address);
