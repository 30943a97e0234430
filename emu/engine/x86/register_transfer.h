/* Moves general registers and flags from Unicorn to the frame, and back. Each one that moves takes time, so
 * the transfer for one host block moves only those that it uses. */
#pragma once

#include "engine/x86/host_block.h"

/* Unicorn's names for the general registers. */
extern const int unicorn_registers[X86_GENERAL_COUNT];

struct register_transfer;

/* The processor owns the result. `in_trap` is false for instructions that execute while Unicorn is stopped.
 */
struct register_transfer *register_transfer_make(struct x86 *cpu, const struct host_source *source,
                                                 bool in_trap);

/* Unicorn's translator remembers how the flags were last set, and would overlook new ones. So a trap that
 * returns flags starts with cmc, which makes Unicorn store them plainly. The transfer undoes that. */
bool register_transfer_returns_flags(const struct register_transfer *transfer);

/* Borrows, executes the host block, and hands back. Returns the instruction that did not complete, or NULL.
 */
const struct instruction *register_transfer_execute(struct x86 *cpu,
                                                    const struct register_transfer *transfer);

/* These move everything. */
void register_transfer_borrow_all(struct x86 *cpu);
void register_transfer_return_all(struct x86 *cpu);
