#include "profile/reuse_histogram.h"

enum { BINS_PER_DOUBLING = 16, WORKING_SET_ODDS = 1000 };

uint32_t reuse_bin_of(uint32_t distance)
{
    if (distance < 2 * BINS_PER_DOUBLING)
        return distance;
    uint32_t shift = __builtin_clz(BINS_PER_DOUBLING) - __builtin_clz(distance);
    return shift * BINS_PER_DOUBLING + (distance >> shift);
}

uint64_t reuse_bin_start(uint32_t bin)
{
    if (bin < BINS_PER_DOUBLING)
        return bin;
    return (uint64_t)(BINS_PER_DOUBLING + bin % BINS_PER_DOUBLING) << (bin / BINS_PER_DOUBLING - 1);
}

void reuse_histogram_add(struct reuse_histogram *histogram, uint32_t distance, uint64_t accesses)
{
    if (distance == NEVER_USED) {
        histogram->first_uses += accesses;
        return;
    }
    uint32_t bin = reuse_bin_of(distance);
    if (unlikely(bin >= histogram->bins.count))
        array_extend(&histogram->bins, bin + 1);
    histogram->bins.items[bin] += accesses;
}

uint64_t reuse_histogram_misses(const struct reuse_histogram *histogram, uint64_t lines)
{
    uint64_t misses = histogram->first_uses;
    for (uint32_t bin = reuse_bin_of(MIN(lines, NEVER_USED)); bin < histogram->bins.count; bin++)
        misses += histogram->bins.items[bin];
    return misses;
}

uint64_t reuse_histogram_working_set(const struct reuse_histogram *histogram)
{
    uint64_t reuses = reuse_histogram_misses(histogram, 0) - histogram->first_uses, beyond = 0;
    for (uint32_t bin = histogram->bins.count; bin > 0; bin--) {
        beyond += histogram->bins.items[bin - 1];
        if (beyond > 0 && beyond * WORKING_SET_ODDS >= reuses)
            return reuse_bin_start(bin);
    }
    return 0;
}
