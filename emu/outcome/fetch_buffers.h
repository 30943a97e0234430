/* What the front end's buffers hold: the op cache, the branch target buffers and the loop buffer. */
#pragma once

#include "base/fifo.h"
#include "outcome/outcome.h"

/* One block's stamps for the fifos. It is in none when zeroed. */
struct fetch_stamps {
    uint64_t op_cache, near_targets, targets;
};

struct fetch_buffers {
    struct fifo op_cache, near_targets, targets;
    uint32_t loop_buffer;
    const struct fetch_stamps *last_taken; /* of the block that last took a branch, or NULL */
    uint64_t micro_ops_since_taken;
};

static inline void fetch_buffers_empty(struct fetch_buffers *buffers)
{
    fifo_empty(&buffers->op_cache);
    fifo_empty(&buffers->near_targets);
    fifo_empty(&buffers->targets);
    buffers->last_taken = NULL;
}

static inline void fetch_buffers_init(struct fetch_buffers *buffers, const struct parameters *parameters)
{
    *buffers = (struct fetch_buffers){
        .op_cache.capacity = parameters->frontend.op_cache,
        .near_targets.capacity = parameters->branch.near_targets,
        .targets.capacity = parameters->branch.targets,
        .loop_buffer = parameters->frontend.loop_buffer,
    };
    fetch_buffers_empty(buffers);
}

/* Fills in what the outcome says of these buffers. Its `prediction` must be there already. */
ALWAYS_INLINE void fetch_buffers_use(struct fetch_buffers *buffers, struct fetch_stamps *stamps,
                                     uint32_t micro_ops, bool taken, struct block_outcome *outcome)
{
    outcome->in_op_cache = fifo_use(&buffers->op_cache, &stamps->op_cache, micro_ops);
    buffers->micro_ops_since_taken += micro_ops;
    if (taken) {
        outcome->in_loop_buffer =
            buffers->last_taken == stamps && buffers->micro_ops_since_taken <= buffers->loop_buffer;
        outcome->target = fifo_use(&buffers->near_targets, &stamps->near_targets, 1) ? TARGET_NEAR
                          : fifo_use(&buffers->targets, &stamps->targets, 1)         ? TARGET_FAR
                                                                                     : TARGET_UNKNOWN;
        buffers->last_taken = stamps;
        buffers->micro_ops_since_taken = 0;
    }
    if (outcome->prediction == MISPREDICTED)
        buffers->last_taken = NULL;
}
