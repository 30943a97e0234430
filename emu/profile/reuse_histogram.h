/* Accesses by their reuse distance, which gives the misses of a fully associative LRU cache of any size. */
#pragma once

#include "cache/cache_event.h"

/* Distances are counted in bins: one for each up to 31, and then 16 for each doubling. So misses are
 * known exactly for every cache whose number of lines has at most five significant bits. */
struct reuse_histogram {
    uint64_t first_uses;
    ARRAY(uint64_t) bins;
};

void reuse_histogram_add(struct reuse_histogram *histogram, uint32_t distance, uint64_t accesses);

/* The misses of a fully associative LRU cache, whose number of lines is the start of a bin. With none,
 * every access misses. */
uint64_t reuse_histogram_misses(const struct reuse_histogram *histogram, uint64_t lines);

/* The working set: the fewest lines with which under one in a thousand of the accesses to lines that
 * were used before would miss. */
uint64_t reuse_histogram_working_set(const struct reuse_histogram *histogram);

/* The least distance in a bin. */
uint64_t reuse_bin_start(uint32_t bin);
uint32_t reuse_bin_of(uint32_t distance);
