/* When data arrives. The caches have said what moves from where; this gives each transfer its latency, and
 * makes it wait for miss buffers, page walkers and bandwidth.
 *
 * Each fill keeps its arrival time, so misses overlap with no further logic, and a hit on a line that is on
 * its way waits for it. */
#pragma once

#include "timing/interconnect.h"
#include "timing/timed_batch.h"

enum { MAX_FILL_DURATION = (1 << 16) - 1, TIMED_SETS = 1024, TAKEN_LINES = 64 };

struct memory_timing {
    const struct hierarchy_config *config;
    uint64_t l1d_latency;
    const struct transfer *next; /* in the running batch */
    struct timed_batch *timed;
    struct mshrs mshrs[LEVEL_COUNT], walkers;
    struct channel channels[LEVEL_MEMORY + 1]; /* each from its level towards the core */
    struct turns second_tlb, sets[TIMED_SETS]; /* of L1D */
    struct turns *far_fill;                    /* the set of its latest fill, if that missed L2 too */
    struct interconnect *interconnect;         /* NULL if there is one core */
    uint64_t lag;                              /* what to add to its cycles for the interconnect's */
    struct taken_line {
        uint16_t hash;
        uint64_t arrival;
    } taken[TAKEN_LINES]; /* the latest from other cores */
    uint64_t last_taken;  /* the arrival of the very last */
    /* For each fill, the first cycle at which a load can start and be a plain hit; and the cycles that it
     * took to come. */
    int64_t clear_at[NOT_A_HIT + 1];
    uint16_t durations[NOT_A_HIT + 1];
};

/* The config must outlive it. */
void memory_timing_init(struct memory_timing *memory, const struct hierarchy_config *config);
void memory_timing_release(struct memory_timing *memory);

/* Times the transfers of the next access that has some, whose address is known at `cycle`. Returns when a
 * load has its data, a store its line, or memory a flushed line. Each further line starts a cycle later. */
uint64_t memory_transfer(struct memory_timing *memory, uint64_t cycle);

/* When an access that starts at `cycle`, and would take `latency`, has what the fill brings. If it starts
 * before the access that asked for the fill, though later in program order, it would have asked itself. */
static inline uint64_t fill_ready(const struct memory_timing *memory, fill_id fill, uint64_t cycle,
                                  uint64_t latency)
{
    uint64_t arrival = memory->clear_at[fill] + memory->l1d_latency;
    return MAX(cycle + latency, MIN(arrival, cycle + memory->durations[fill]));
}

/* For an access with this `fill` in its outcome, whether it is a hit or has transfers. */
static inline uint64_t memory_access(struct memory_timing *memory, fill_id fill, uint64_t cycle)
{
    return fill == NOT_A_HIT ? memory_transfer(memory, cycle)
                             : fill_ready(memory, fill, cycle, memory->l1d_latency);
}

/* Whether the next access with transfers takes its first line from another core. */
static inline bool memory_asks_other_core(const struct memory_timing *memory, fill_id fill)
{
    return unlikely(memory->interconnect) && fill == NOT_A_HIT && memory->next[1].flags & TRANSFER_FROM_CORE;
}

/* The first cycle from `cycle` on at which a prefetch instruction finds a miss buffer. */
static inline uint64_t memory_accepts_prefetch(const struct memory_timing *memory, enum cache_level into,
                                               uint64_t cycle)
{
    return mshrs_wait(&memory->mshrs[into], cycle);
}
