/* The stages after the engine, for one model: annotator, pipeline and recorder. */
#pragma once

#include "outcome/annotator.h"
#include "profile/recorder.h"
#include "sim/ring.h"
#include "timing/pipeline.h"

struct lane {
    struct planner planner;
    struct annotator *annotator;
    struct pipeline *pipeline; /* NULL if it is untimed */
    struct recorder *recorder;
    /* What each stage leaves for the next, by the ring's slots. */
    struct outcomes outcomes[RING_SLOTS];
    struct timed_batch timed[RING_SLOTS];
};

/* The model must outlive the lane, which must not move. */
void lane_open(struct lane *lane, const struct model *model, event_set events);
void lane_close(struct lane *lane);

/* In this order. Their context is the lane. */
ring_reader lane_annotate, lane_time, lane_record;

/* The clock of a program of which so many instructions have run. Each that was not timed takes one cycle. The
 * recorder must have had all that were. */
uint64_t lane_cycles(const struct lane *lane, uint64_t instructions);
