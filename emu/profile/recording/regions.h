/* Regions and their visits, and the contexts that sets of open regions make. */
#pragma once

#include "base/names.h"
#include "image/image.h"
#include "profile/recording/elapsed.h"
#include "profile/recording/series.h"

struct region {
    uint32_t id;
    const char *name;
    struct image *image; /* of its first bookmark, or NULL */
    uint64_t address;
    bool is_placed_at_begin; /* Failing one that begins it, that bookmark is one that ends it. */
    uint64_t visits, unended, unbegun;
    uint64_t skipped;   /* visits that began outside what --measure counts */
    uint64_t cut_short; /* those that went on past it */
    bool is_benchmark;
    uint64_t iterations; /* of that, in all its visits */
    struct counts least, most;
    struct series series;
    pace_list paces;
    struct occupancy open;
    uint64_t least_elapsed, most_elapsed, sum_elapsed; /* of a visit */
    uint32_t holders;                                  /* paused threads that are in it */
    struct counts meanwhile;                           /* what ran outside it while there were some */
};

#define MUTED_EPOCH UINT32_MAX

struct context {
    uint32_t id, thread;
    uint32_t epoch;               /* see `dumps` below */
    const struct context *parent; /* the same without `region`; NULL if no region is open */
    struct region *region;
    bool is_meanwhile;   /* The region is open only on other threads. Such contexts come last in a chain. */
    struct map children; /* by these two */
    struct counts counts;
};

/* A moment on the running core's clock, and the earliest at which another core's can be. */
struct moment {
    uint64_t slot, settled;
};

struct visit {
    struct region *region;
    uint64_t began;
    struct counts counts;
};

/* A thread's visits, in the order of their beginning. Their counts run while the thread does. */
typedef ARRAY(struct visit) visit_list;

/* Empty when zeroed. */
struct regions {
    struct names names;
    ARRAY(struct region *) all;
    ARRAY(struct context *) contexts;
    struct map outermost; /* the contexts with no region, by thread and epoch */
    /* Callgrind's requests to zero and to dump its counts cut the run into epochs, from 0. A dump names
     * the one that it ends, for every thread. This has the region of each past epoch, or NULL. */
    ARRAY(struct region *) dumps;
    struct counts epoch; /* what Callgrind would have counted in this one */
    uint64_t epoch_began;
    bool is_muted;               /* It would count nothing now, so the context has MUTED_EPOCH. */
    visit_list process_visits;   /* those that every thread is in */
    ARRAY(struct region *) held; /* those that have holders, by id */
    size_t meanwhile_contexts;
    struct pool pool;
};

void regions_clear(struct regions *regions);

struct region *regions_named(struct regions *regions, const char *name);

/* The first finds a thread's context, and starts its counts running; the second stops them. `total` is the
 * run's so far. The epoch and `is_muted` may change only in between. */
struct context *regions_enter(struct regions *regions, uint32_t thread, const visit_list *visits,
                              const struct counts *total);
void regions_leave(struct regions *regions, struct context *context, const struct counts *total);

struct context *regions_context(struct regions *regions, uint32_t thread, const visit_list *visits);

/* A thread with these visits stops, and later goes on. Call them between a leave and an enter. */
void regions_hold(struct regions *regions, visit_list *visits, const struct counts *total);
void regions_release(struct regions *regions, visit_list *visits, const struct counts *total);

void regions_end_epoch(struct regions *regions, struct region *dump, uint64_t slot);
struct region *regions_dump_of(const struct regions *regions, const struct context *context); /* or NULL */

struct visit *visit_list_find(const visit_list *visits, const struct region *region); /* or NULL */
void visit_list_begin(visit_list *visits, struct region *region, const struct counts *total,
                      struct moment now);
void visit_list_end(visit_list *visits, struct visit *visit, const struct counts *total, struct moment now);
