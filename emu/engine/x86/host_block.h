/* A host block is a stretch of neighbouring guest instructions that execute on the frame at one go, as a
 * series of stubs, routines and instructions in software. */
#pragma once

#include "engine/x86/memory.h"

struct host_source {
    const struct instruction *instructions; /* They must outlive the host block. */
    const struct x86_instruction *insns;
    size_t count;
    uint16_t live_flags;       /* those that matter after the last */
    const struct block *block; /* if they are the whole of one and may be chained; otherwise NULL */
};

/* All that is kept of an instruction in a stub, which may return early there. */
struct checkpoint {
    struct memory_operand operand;
    uint16_t resume; /* an offset in the stub */
    bool uses_mxcsr, pushes;
};

struct host_block {
    uint16_t count, piece_count;
    bool is_chained; /* It is one stub, which writes its own record and goes on to the next. */
    const struct block *block;
    const struct instruction *instructions;
    const struct checkpoint *checkpoints; /* one for each instruction */

    /* One stub, one call of a routine, or one instruction in software. */
    struct piece {
        struct host_stub stub;
        x86_routine *routine;
        struct software *software;
        const struct x86_instruction *insn; /* of a routine or a masked stub */
        uint16_t first, count, word_count;
        bool masked, x87;
    } pieces[];
};

/* The processor owns the result. */
struct host_block *host_block_make(struct x86 *cpu, const struct host_source *source);

/* For one that is not chained. Writes trace words at `frame.words`, and advances it. Returns how many
 * instructions completed, and has set `stop` unless that is all. */
size_t host_block_execute(struct x86 *cpu, const struct host_block *host_block);

/* Helps a piece's stub that has returned early, having met a page that it does not know. Readies the frame
 * for resuming it; or, if the instruction cannot complete, sets `stop` and returns false. */
bool host_block_help(struct x86 *cpu, const struct host_block *host_block, const struct piece *piece,
                     bool faulted);
