/* The instructions that are worked out in C, by the file that holds them. */
#pragma once

#include "engine/x86/memory.h"

/* lanes.c: those whose lanes touch memory one by one. */
x86_routine x86_gather, x86_scatter, x86_store_bytes;

/* Runs the stub of a METHOD_MASKED instruction, whose `resume` is set. */
bool x86_run_masked(struct x86 *cpu, const struct instruction *instruction,
                    const struct x86_instruction *insn, const struct host_stub *stub);

/* A bit for each lane that the instruction's mask leaves on. */
uint64_t x86_active_lanes(const struct x86 *cpu, const struct x86_instruction *insn);

/* These read or write the elements of the instruction's memory operand that those lanes use, or all of it if
 * it has no lanes, and trace them. */
bool x86_read_lanes(struct x86 *cpu, const struct instruction *instruction,
                    const struct x86_instruction *insn, union x86_vector *value);
bool x86_write_lanes(struct x86 *cpu, const struct instruction *instruction,
                     const struct x86_instruction *insn, const union x86_vector *value);

/* Whether they may be written. */
bool x86_check_lanes(struct x86 *cpu, const struct x86_instruction *insn);

/* estimates.c */
x86_routine x86_estimate;

/* state.c: those that move the vector unit's state as a whole. */
x86_routine x86_load_mxcsr, x86_store_mxcsr, x86_fxsave, x86_fxrstor, x86_xsave, x86_xrstor;

/* strings.c */
x86_routine x86_repeat;

/* system.c: those that deal with the world outside. */
x86_routine x86_ask_cpuid, x86_xgetbv, x86_read_time, x86_read_processor, x86_read_random, x86_read_base,
    x86_write_base, x86_pop_flags, x86_system_call, x86_raise;
