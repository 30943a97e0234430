/* A microcontroller's flash, with its line buffers, prefetcher and caches. */
#pragma once

#include "model/parameters.h"

struct flash_cache {
    uint32_t *lines; /* by set, the most recent first; 0 where there is none */
    uint32_t sets, ways;
    bool is_on;
};

/* Lines are numbered from 1. */
struct flash {
    const struct flash_parameters *parameters;
    unsigned line_shift, wait_states;
    bool prefetches;
    struct flash_cache code, data;
    uint32_t buffered[2]; /* of code and of data */
    uint32_t last_looked_up;
    uint32_t prefetched;
    uint64_t prefetch_start; /* the cycle in which that line's reading begins */
    uint64_t random;
    bool missed; /* The last read waited for the array. */
};

void flash_open(struct flash *flash, const struct flash_parameters *parameters);
void flash_close(struct flash *flash);
void flash_empty(struct flash *flash);

/* For when firmware writes the control register. */
void flash_configure(struct flash *flash, uint32_t control);

/* Returns the wait states of a read whose address phase is in `cycle`. */
unsigned flash_read(struct flash *flash, uint32_t address, bool is_data, uint64_t cycle);
