/* Turns cache events into accounts of what each kind of access did. It follows whose each line of L1D and L2
 * is. */
#pragma once

#include "base/map.h"
#include "isa/identity.h"
#include "profile/pattern.h"
#include "profile/pressure.h"
#include "profile/reuse_histogram.h"

/* Lines of the object `victim` that were pushed out. */
struct eviction {
    uint32_t victim;
    uint64_t lines[CLASSIFIED_COUNT];
};

/* The account of some accesses to one object. The owner sets the first two fields, and zeroes the rest. */
struct usage {
    uint32_t object;
    struct reuse_histogram *histogram; /* may be shared */

    uint64_t misses[MISS_KIND_COUNT];
    struct pattern pattern;
    /* The lines that it was the first to use once they were in L1D, and the bytes of those that anyone
     * used before they left. */
    uint64_t lines_fetched, bytes_used;
    /* The prefetches that it prompted: used and in time, used but waited for, and never used. */
    uint64_t useful_prefetches, late_prefetches, wasted_prefetches;
    struct map evictions; /* by victim */
};

void usage_clear(struct usage *usage);

/* The account must stay where it is for as long as the tracker does. */
typedef struct usage *usage_finder(void *context, uint64_t pc, uint64_t address, enum usage_kind kind);

/* The line in one slot. */
struct line_owners {
    struct usage *user;       /* the first, or for L2 whoever brought it in; NULL if none, or code */
    struct usage *prefetcher; /* until it is used */
    uint64_t used;            /* a bit for each byte, or for each 64th of a longer line */
    bool is_listed;           /* in `owned_slots` */
};

struct usage_tracker {
    struct cache_geometry geometry;
    uint32_t grain_bits;
    size_t line_counts[CLASSIFIED_COUNT];
    struct line_owners *of_cores[MAX_CORES][CLASSIFIED_COUNT],
        **lines; /* The second is the running core's. */
    ARRAY(struct line_owners *) owned_slots[MAX_CORES];
    unsigned core;
    struct pressure pressures[CLASSIFIED_COUNT];
    uint64_t accesses;
    struct usage *usage;     /* of the access under way; NULL if that is not counted */
    struct usage *displaced; /* the user of the line that left L1D last, which may be on its way to L2 */
};

/* A place in a batch's events, and in its list of which prefetches were late. The second is NULL if that is
 * unknown. */
struct usage_cursor {
    const struct cache_event *event, *end;
    const bool *late;
};

void usage_tracker_init(struct usage_tracker *tracker, const struct hierarchy_config *config);
void usage_tracker_release(struct usage_tracker *tracker);
void usage_tracker_switch_core(struct usage_tracker *tracker, unsigned core);

/* Reads the events up to the end of a block, or of the batch. With no `find`, their accesses are not counted.
 */
void usage_tracker_read(struct usage_tracker *tracker, struct usage_cursor *cursor, usage_finder *find,
                        void *context);

/* Settles the accounts of the lines that are still in the caches, and gives both pressures the same periods.
 */
void usage_tracker_finish(struct usage_tracker *tracker);
