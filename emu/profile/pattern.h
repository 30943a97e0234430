/* The shape of a sequence of addresses: its commonest step, and how it spreads over a cache's sets. */
#pragma once

#include "cache/cache_event.h"

enum { STRIDE_CANDIDATES = 4, SET_WINDOW = 64 };

/* What is needed of the classified caches. */
struct cache_geometry {
    uint32_t line_bits;
    uint32_t sets[CLASSIFIED_COUNT];
};

struct stride {
    int64_t bytes;
    uint64_t steps;
};

/* Empty when zeroed. */
struct pattern {
    uint64_t accesses, address;
    struct stride candidates[STRIDE_CANDIDATES];
    /* A loop can use every set over a run and still crowd one at a time. So sets are counted afresh in
     * each window of SET_WINDOW changes of line. `lines` counts the different lines in each window. */
    ARRAY(uint64_t) window;
    uint64_t windows, lines, sets[CLASSIFIED_COUNT];
};

void pattern_clear(struct pattern *pattern);

void pattern_add(struct pattern *pattern, uint64_t address, const struct cache_geometry *geometry);

/* The commonest step. Its count is never too high, and is exact if there were few different steps. */
struct stride pattern_stride(const struct pattern *pattern);
