/* Seeded inputs for the differential tests: variants of an instruction, and states to run them from. */
#pragma once

#include "isa/samples.h"
#include "isa/x86/zydis.h"
#include "x86_snapshot.h"

enum { X87_EXCEPTION_MASKS = 0x3f };

void x86_random_seed(uint64_t seed);
uint64_t x86_random_below(uint64_t limit);

struct x86_decoded x86_sample_decoded(struct sample sample);
struct x86_instruction x86_sample_described(struct sample sample);

/* The same instruction with other registers and constants, if such a one can be encoded. With `tame`,
 * it leaves rsi alone and keeps its memory operand near it. */
struct sample x86_random_variant(struct sample sample, bool tame);

/* Random and edge values in these xsave components and all else, with rsi, rdi and rsp pointing into the
 * data. */
void x86_random_state(struct x86_snapshot *state, uint64_t components);

/* Points the instruction's memory operand at the data or just over its end, and keeps repeat counts and
 * bit numbers small. */
void x86_random_aim(const struct x86_decoded *decoded, struct x86_snapshot *state);
