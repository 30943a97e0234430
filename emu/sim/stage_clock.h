/* For --time-stages: the host's CPU time that each stage takes, on whichever threads. */
#pragma once

#include "base/common.h"

/* The engine is what is left of the process's time. */
enum stage { STAGE_ANNOTATOR, STAGE_PIPELINE, STAGE_RECORDER, STAGE_WRITER, STAGE_COUNT };

struct stage_clock {
    _Atomic uint64_t nanoseconds[STAGE_COUNT];
};

/* With no clock, these do nothing. */
uint64_t stage_clock_start(const struct stage_clock *clock);
void stage_clock_stop(struct stage_clock *clock, enum stage stage, uint64_t start);
void stage_clock_print(const struct stage_clock *clock);
