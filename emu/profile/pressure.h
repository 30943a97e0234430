/* Where and when one cache missed: a grid of bands of neighbouring sets by periods of the run. */
#pragma once

#include "base/common.h"

enum { PRESSURE_BANDS = 64, PRESSURE_PERIODS = 128 };

/* Empty when zeroed. Time is counted in data accesses, and periods double in length as the run goes on. */
struct pressure {
    uint32_t period_bits;
    struct pressure_cell {
        uint64_t misses, conflicts;
    } cells[PRESSURE_PERIODS][PRESSURE_BANDS];
};

static inline uint32_t pressure_band_sets(uint32_t sets)
{
    return howmany(sets, PRESSURE_BANDS);
}

/* Makes the periods long enough to reach `time`. */
void pressure_reach(struct pressure *pressure, uint64_t time);

void pressure_add(struct pressure *pressure, uint64_t time, uint32_t band, bool conflict);
