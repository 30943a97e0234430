/* When the front end can start on each block. How long a block takes by each path is in its plan; an
 * execution only picks the path, and pays for the branch at its end. Times are in slots. */
#pragma once

#include "outcome/outcome.h"
#include "timing/clock.h"

struct frontend {
    const struct parameters *parameters;
    struct clock clock;
    uint64_t now;       /* when the next block's fetch can start */
    uint64_t predicted; /* when the predictor, and so the request for its code, got to that block */
    uint64_t lead;      /* the most by which the predictor runs ahead */
    uint64_t last_taken, far_gap;
    enum fetch_path path;
};

static inline void frontend_init(struct frontend *frontend, const struct parameters *parameters)
{
    *frontend = (struct frontend){
        .parameters = parameters,
        .clock = clock_for(parameters->core.width),
        .far_gap = hundredths_to_slots(parameters->branch.far_target, parameters->core.width),
        .lead = (uint64_t)parameters->frontend.fetch_ahead * parameters->core.width,
        .path = PATH_DECODERS,
    };
}

/* Starts again at `slot`, as after a mispredict. */
static inline void frontend_restart(struct frontend *frontend, uint64_t slot)
{
    frontend->now = frontend->predicted = frontend->last_taken = slot;
    frontend->path = PATH_OP_CACHE;
}

/* Sets `path` and `now` for the block, given when the renamer can take its first instruction. */
static inline void frontend_begin(struct frontend *frontend, const struct block_outcome *block,
                                  uint64_t renamer)
{
    const struct frontend_parameters *parameters = &frontend->parameters->frontend;
    frontend->now = MAX(frontend->now, time_beyond(renamer, parameters->queue));
    if (block->in_op_cache) {
        frontend->path = PATH_OP_CACHE;
    } else if (frontend->path == PATH_OP_CACHE) {
        frontend->path = PATH_DECODERS;
        frontend->now += clock_slot(&frontend->clock, parameters->op_cache_switch);
    }
}

/* The predictor takes `slots` more to say where to go. It runs ahead, so that may never show. */
static inline void frontend_predict(struct frontend *frontend, uint64_t slots)
{
    frontend->predicted = MAX(frontend->predicted + slots, time_beyond(frontend->now, frontend->lead));
    frontend->now = MAX(frontend->now, frontend->predicted);
}

static inline void frontend_follow_branch(struct frontend *frontend, const struct block_outcome *block)
{
    const struct clock *clock = &frontend->clock;
    uint64_t gap = block->plan->fetch.taken_gap;
    if (block->in_loop_buffer)
        frontend->now = frontend->last_taken + gap;
    else if (gap >= clock->width) /* The rest of the cycle's fetch is wasted. */
        frontend->now = clock_slot(clock, clock_cycle(clock, frontend->now + clock->width - 1));

    if (block->target == TARGET_FAR)
        gap = MAX(gap, frontend->far_gap);
    else if (block->target == TARGET_UNKNOWN) /* The predictor waits for the decoders to find the branch. */
        gap = time_beyond(frontend->now, frontend->predicted) +
              clock_slot(clock, frontend->parameters->branch.unknown_target);
    frontend_predict(frontend, gap);
    frontend->last_taken = frontend->now;
}

static inline void frontend_end(struct frontend *frontend, const struct block_outcome *block)
{
    frontend->now += block->plan->fetch.duration[frontend->path];
    if (block->target != NOT_TAKEN)
        frontend_follow_branch(frontend, block);
}
