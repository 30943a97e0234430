/* The end of a chained stub: it writes its block's record, and jumps to the stub of the next block. */
#pragma once

#include "isa/x86/emitter.h"
#include "isa/x86/stub.h"

/* The frame's register points into it, so that a displacement of one byte reaches the busiest members. */
enum { FRAME_BIAS = 128 };
#define FRAME_PLACE(reg, member) place_at(reg, offsetof(struct stub_frame, member) - FRAME_BIAS)

/* All the guest's registers are in the frame by then, so every host register but these two is free. */
struct chain_registers {
    uint8_t frame;
    uint8_t next; /* holds where the block went, unless that is always the same place */
};

void chain_compile(struct emitter *out, const struct block *block, size_t word_count,
                   struct chain_registers own);
