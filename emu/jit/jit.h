/* Turns mechanisms into machine code for the host. staged.h says how they are written.
 *
 *     jit_begin(jit);
 *     run_block(ROUTINE_STATE, plan);
 *     go_to(next);
 *     const void *routine = jit_finish(jit);
 *
 * Routines keep nothing in registers, and jump from one to the next until one goes to jit_exit. */
#pragma once

/* Compiling a block takes about as long as interpreting it so many times. */
enum { JIT_HOT = 100 };

struct jit;

/* NULL if the host cannot run compiled code. If every routine will be entered with the same state, `state` is
 * that. */
struct jit *jit_open(const void *state);
void jit_close(struct jit *jit);

/* One thread at a time may compile. The result is NULL if the routine is too large, or if memory cannot be
 * had. */
void jit_begin(struct jit *jit);
const void *jit_finish(struct jit *jit);

/* Any thread may use these two at any time. */
void jit_run(const struct jit *jit, void *state, const void *routine);
const void *jit_exit(const struct jit *jit);
