/* The hardware prefetchers. They watch line numbers go by and say which to fetch; the hierarchy
 * does the fetching. */
#pragma once

#include "model/cache_config.h"

/* The lines that hold `count` addresses, `step` bytes apart. */
struct prefetch_plan {
    uint64_t address;
    int64_t step;
    uint32_t count;
};

enum { STRIDE_ENTRIES = 256, STREAM_ENTRIES = 64 };

struct prefetchers {
    struct prefetch_config config;
    uint32_t line_bits;
    struct stride_entry {
        uint64_t pc, address;
        int64_t stride;
        uint32_t lead; /* strides beyond `address` that have been fetched */
    } strides[STRIDE_ENTRIES];
    struct stream_entry {
        uint64_t line;
        uint32_t steps;    /* lines by which it last moved */
        int32_t direction; /* 1, -1, or 0 while unknown */
        uint32_t lead;     /* lines beyond `line` that have been fetched */
    } streams[STREAM_ENTRIES];
};

/* Also makes them forget all that they have seen. */
void prefetchers_init(struct prefetchers *prefetchers, const struct prefetch_config *config,
                      uint32_t line_bits);

/* Follows one instruction's steps. It is shown the accesses that miss L1D, or would have without it. */
struct prefetch_plan prefetch_by_stride(struct prefetchers *prefetchers, uint64_t pc, uint64_t address);

/* Follows runs of nearby lines, whoever wants them. It is shown all that L1D asks of L2. */
struct prefetch_plan prefetch_by_stream(struct prefetchers *prefetchers, uint64_t line);
