/* A loop laid out as blocks, and taken through an annotator and a pipeline of its own whose memory never
 * misses. */
#pragma once

#include "plan/plan.h"
#include "timing/loop/loop.h"

struct loop_simulation {
    const struct model *model;
    ARRAY(struct block *) blocks;
    struct names forms;
    enum loop_shape shape;
    size_t round_length; /* instructions */
    size_t rounds;       /* that warm it up, and as many again that are timed */
};

void loop_simulation_open(struct loop_simulation *simulation, const struct model *model,
                          const struct loop *loop, enum loop_shape shape);
void loop_simulation_close(struct loop_simulation *simulation);

/* Its instruction at `index`, counting through its blocks. */
const struct instruction *loop_simulation_instruction(const struct loop_simulation *simulation, size_t index);

/* Millicycles for each round. Unless it has ALL_LIMITS, the queues are as long as they can be. `slowed` is as
 * in struct planner. */
uint64_t loop_simulation_time(const struct loop_simulation *simulation, enum plan_limits limits,
                              const struct instruction *slowed);
