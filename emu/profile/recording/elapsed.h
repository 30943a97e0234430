/* Time on the clock, as against the cycles spent: that of the run, of each core's work, and of regions. All
 * is in retire slots. */
#pragma once

#include "base/memory.h"
#include "isa/identity.h"

/* For how long one or more things were under way, whose beginnings and ends come somewhat out of order. Empty
 * when zeroed. */
struct occupancy {
    ARRAY(struct occupancy_edge {
        uint64_t slot;
        int change;
    }) edges;         /* those that are not yet settled */
    size_t unsettled; /* how many the last attempt left */
    int64_t depth;
    uint64_t since, slots;
};

/* `change` is 1 or -1. No later edge will come before `settled`. */
void occupancy_add(struct occupancy *occupancy, uint64_t slot, int change, uint64_t settled);

/* Returns the slots, and frees the rest. It may be repeated. */
uint64_t occupancy_finish(struct occupancy *occupancy);

struct core_work {
    uint64_t slots, instructions;
};

/* Empty when zeroed. */
struct run_clock {
    unsigned core;
    uint64_t lead;       /* as in RECORD_CORE */
    uint64_t turn_start; /* No core's clock is before it. */
    uint64_t counting_from, latest;
    uint64_t elapsed;                           /* in the stretches that were counted before this one */
    struct core_work counted, cores[MAX_CORES]; /* by the start of this turn */
    uint64_t whole_cycles;                      /* likewise */
};
