/* The stages after the engine, for one model: annotator, pipeline and recorder. */
#pragma once

#include "outcome/annotator.h"
#include "profile/recorder.h"
#include "sim/ring.h"
#include "sim/stage_clock.h"
#include "timing/cortex_m/charges.h"
#include "timing/interconnect.h"
#include "timing/pipeline.h"

enum { MAX_TIMERS = 6 }; /* More would only wait for the other stages. */

/* One of the pipelines that take chunks in turn. */
struct timer {
    struct lane *lane;
    struct pipeline *pipeline;
    uint64_t chunk;             /* the one that it has, or is next to have */
    struct timed_batch warming; /* what it makes of the end of the chunk before */
};

struct lane {
    struct planner planner;
    struct annotator *annotator; /* NULL for a microcontroller, whose records come timed */
    struct charge_reader charges;
    struct pipeline_code *code; /* or NULL */
    struct timer timers[MAX_TIMERS];
    size_t timer_count; /* 0 if it is untimed; with one core, 2 or more */
    /* With several cores there are no chunks. There is one timer, and it has a pipeline for each. */
    struct interconnect *interconnect;
    struct pipeline *cores[MAX_CORES];
    struct recorder *recorder;
    struct stage_clock *clock;
    /* What each stage leaves for the next, by the ring's slots. */
    struct outcomes outcomes[MAX_RING_SLOTS];
    struct timed_batch timed[MAX_RING_SLOTS];
};

struct lane_options {
    event_set events;
    unsigned cores;
    size_t timers; /* that could be at work at once */
    bool compiles;
    struct stage_clock *clock; /* or NULL */
};

/* The model must outlive the lane, which must not move. */
void lane_open(struct lane *lane, const struct model *model, struct lane_options options);
void lane_close(struct lane *lane);

/* In this order. Their context is the lane, or for the second, each of its timers. */
ring_reader lane_annotate, lane_time, lane_record;

/* The clock of a program of which so many instructions have run. Each that was not timed takes one cycle. The
 * recorder must have had all that were. */
uint64_t lane_cycles(const struct lane *lane, uint64_t instructions);
