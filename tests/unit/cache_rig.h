/* For the cache tests: a hierarchy, with the timing of its transfers. */
#pragma once

#include "cache/hierarchy.h"
#include "timing/memory.h"

struct cache_rig {
    struct hierarchy_config config;
    struct hierarchy *hierarchy;
    struct page_table page_table;
    struct cache_log log; /* of the latest access */
    struct memory_timing memory;
    struct timed_batch timed;
};

struct timed_access {
    uint64_t ready;
    const struct misses *misses;
};

struct cache_rig *cache_rig_open(const struct hierarchy_config *config, bool classifies);
void cache_rig_close(struct cache_rig *rig);

/* Empties the log, and returns the hierarchy for one access. */
struct hierarchy *cache_rig_begin(struct cache_rig *rig);

/* Times that access, from `cycle`. */
struct timed_access cache_rig_time(struct cache_rig *rig, struct access_result result, uint64_t cycle);

/* All of a load or store. */
struct timed_access cache_rig_access(struct cache_rig *rig, uint64_t pc, uint64_t address, uint64_t size,
                                     uint64_t cycle, bool write);
void cache_rig_prefetch(struct cache_rig *rig, uint64_t pc, uint64_t address, uint64_t cycle);
