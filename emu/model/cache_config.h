/* The shape and speed of a memory hierarchy, as plain numbers that a model file fills in.
 *
 * A latency is the whole time from the start of a load to its result, when that level has the line.
 * A bandwidth is in bytes per 100 cycles. A limit of 0 means no limit. */
#pragma once

#include "base/error.h"

enum { CACHE_MAX_WAYS = 1 << 16 };

enum __attribute__((packed)) cache_level {
    LEVEL_L1I,
    LEVEL_L1D,
    LEVEL_L2,
    LEVEL_L3,
    LEVEL_COUNT,
    LEVEL_MEMORY = LEVEL_COUNT,
};

enum cache_policy { POLICY_LRU, POLICY_PLRU, POLICY_FIFO, POLICY_RANDOM, POLICY_COUNT };

/* How a level's contents relate to those of the levels nearer the core. */
enum cache_inclusion {
    INCLUSION_NON_INCLUSIVE, /* keeps what passes through it, and evicts on its own */
    INCLUSION_INCLUSIVE,     /* likewise, but what it evicts leaves the nearer levels too */
    INCLUSION_VICTIM,        /* holds only what the next nearer level evicted */
    INCLUSION_COUNT,
};

/* As model files spell them: "l1d", "plru", "non-inclusive". */
extern const char *const cache_level_names[LEVEL_COUNT];
extern const char *const cache_policy_names[POLICY_COUNT];
extern const char *const cache_inclusion_names[INCLUSION_COUNT];

struct cache_config {
    uint64_t size; /* bytes; 0 for an L3 that is absent */
    uint32_t ways;
    uint32_t latency;
    uint32_t misses;    /* how many of its misses can be outstanding */
    uint32_t bandwidth; /* of lines to and from the nearer level; an L1 has none */
    bool duplex;        /* Lines that are written back to it take none of that. */
    enum cache_policy policy;
    enum cache_inclusion inclusion;
};

enum page_size { PAGES_OF_4K, PAGES_OF_2M };

struct memory_config {
    uint32_t latency;
    uint32_t bandwidth;
    bool duplex;
    uint32_t page_size;  /* an enum page_size */
    uint32_t saturation; /* in hundredths: how many cores, each with `bandwidth`, take all that there is */
};

/* For a run with several cores. */
struct coherence_config {
    uint32_t latency; /* when another core has the line */
    uint32_t hold;    /* how long a core keeps one that is wanted elsewhere */
};

struct tlb_shape {
    uint32_t l1_entries, l1_ways;
    uint32_t l2_entries, l2_ways;
};

/* Small and huge pages share a TLB's entries. Its latencies add to the access's own. */
struct tlb_config {
    struct tlb_shape data, code;
    uint32_t l2_latency;
    uint32_t walk_latency;
    uint32_t walkers; /* how many walks can be under way */
    uint32_t l2_gap;
};

/* A distance of 0 turns that prefetcher off. */
struct prefetch_config {
    bool enabled;
    bool cross_pages;         /* whether they run on past the end of a small page */
    uint32_t stride_distance; /* strides ahead of an instruction that lines are brought to L1D */
    uint32_t stride_limit;    /* the longest stride that is followed, in bytes */
    uint32_t stream_distance; /* lines ahead of a run of L1D misses that lines are brought to L2 */
    uint32_t code_lines;      /* after one of code that misses L2, that are brought there with it */
};

struct hierarchy_config {
    uint32_t line_size; /* the same at every level */
    struct cache_config levels[LEVEL_COUNT];
    uint32_t same_set; /* cycles between fills of one set of L1D that write a line back; half that if they do
                          not */
    struct memory_config memory;
    struct coherence_config coherence;
    struct tlb_config tlb;
    struct prefetch_config prefetch;
    uint64_t seed; /* for POLICY_RANDOM */
};

/* Refuses a hierarchy that cannot be built, naming the value at fault as in "l2.size". */
bool hierarchy_config_check(const struct hierarchy_config *config, struct error *error);

static inline uint64_t hierarchy_config_sets(const struct hierarchy_config *config, enum cache_level level)
{
    return config->levels[level].size / config->line_size / config->levels[level].ways;
}

/* Where a level's misses go. */
static inline enum cache_level hierarchy_config_below(const struct hierarchy_config *config,
                                                      enum cache_level level)
{
    if (level < LEVEL_L2)
        return LEVEL_L2;
    return level == LEVEL_L2 && config->levels[LEVEL_L3].size ? LEVEL_L3 : LEVEL_MEMORY;
}

static inline uint32_t set_of_line(uint64_t line, uint32_t sets)
{
    return powerof2(sets) ? line & (sets - 1) : line % sets;
}
