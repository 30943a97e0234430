/* The part of describing an instruction that rests on tables of instructions, for this folder only. */
#pragma once

#include "isa/x86/instruction.h"
#include "isa/x86/zydis.h"

/* Decodes again what the decoder has already accepted. */
void x86_decode_again(const struct instruction *instruction, struct x86_decoded *decoded);

/* Sets `features`, `method` and `unicorn_can`, in an instruction whose operands are described. */
void x86_choose_method(const struct x86_decoded *decoded, struct x86_instruction *insn);

bool x86_needs_alignment(const struct x86_decoded *decoded, size_t memory_size);
