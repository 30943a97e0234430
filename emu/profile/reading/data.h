/* What a run with --explain found, for one selection. data.sql says what each field means. */
#pragma once

#include "profile/pattern.h"
#include "profile/pressure.h"
#include "profile/reading/selection.h"
#include "profile/reuse_histogram.h"

/* Those that a data access can have. */
#define DATA_EVENTS                                                                                      \
    (EVENT_RANGE(EVENT_LOADS, EVENT_STORES) | EVENT_RANGE(EVENT_L1D_READ_MISSES, EVENT_SPLIT_ACCESSES) | \
     OBJECT_EVENTS)

struct data_cache {
    const char *name;
    uint64_t line_size, sets, ways, latency;
};

static inline uint64_t data_cache_size(const struct data_cache *cache)
{
    return cache->sets * cache->ways * cache->line_size;
}

/* The counts that add up over instructions and objects. */
struct data_counts {
    struct tally tally; /* with its share of its instructions' stall_memory */
    uint64_t windows, window_lines, window_sets[CLASSIFIED_COUNT];
    uint64_t lines_fetched, bytes_used;
    uint64_t useful_prefetches, late_prefetches, wasted_prefetches;
};

struct data_member {
    const char *name;
    uint64_t offset, size;
    const struct data_type *type;
};

struct data_type {
    const char *name;
    uint64_t size;
    const struct data_type *element;   /* or NULL */
    ARRAY(struct data_member) members; /* by offset */
};

struct data_object {
    size_t id;
    const char *kind, *name;
    struct profile_line line;
    uint64_t blocks, bytes;
    const struct data_type *type; /* or NULL */

    /* These are of the selection. The evictor is what pushed most of its lines out of L1D, or NULL. */
    struct data_counts counts;
    const struct data_object *evictor;
    uint64_t evicted, evicted_by_evictor;
};

/* One instruction's reads, or its writes, of one object, in all selected contexts. */
struct data_use {
    const struct profile_instruction *instruction;
    const struct data_object *object;
    struct data_counts counts;
    uint64_t steps, last_address;
    struct stride stride;
    uint64_t offset, offset_step, size;
};

static inline bool data_use_is_regular(const struct data_use *use)
{
    return 2 * use->stride.steps > use->steps;
}

struct data {
    ARRAY(struct data_cache) caches; /* L1D, L2, and perhaps L3 */
    ARRAY(struct data_type) types;
    ARRAY(struct data_object) objects;
    ARRAY(const struct data_object *) busiest; /* those that the selection used, by lines fetched */
    ARRAY(struct data_use) uses;               /* by instruction */
    struct reuse_histogram reuse;
};

static inline bool profile_has_data(const struct profile *profile)
{
    return profile->events & MISS_CLASS_EVENTS;
}

/* Fails, and says how to get it, if the profile has none. Clear the data whatever the result. */
bool data_read(struct data *data, const struct selection *selection, struct error *error);
void data_clear(struct data *data);

/* Just the types and objects, into empty data. A run with --cores has them too. */
bool data_read_objects(struct data *data, struct profile *profile, struct error *error);

/* Fails for a function with its callees. */
bool data_check_selection(const struct selection *selection, struct error *error);

/* Of the whole run. */
bool data_read_pressure(struct pressure *pressure, struct profile *profile, enum classified_level level,
                        struct error *error);

void data_counts_add(struct data_counts *sum, const struct data_counts *more);

/* The share of the bytes fetched that were used. */
double data_line_use(const struct data *data, const struct data_counts *counts);
