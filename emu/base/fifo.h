/* A buffer that forgets in the order of arrival needs no search: each item keeps the count of arrivals
 * as it was after its own, and is gone once the count has grown by the capacity. */
#pragma once

#include "base/common.h"

struct fifo {
    uint64_t arrivals, capacity;
};

/* Whether the item was there. It is afterwards. */
static inline bool fifo_use(struct fifo *fifo, uint64_t *stamp, uint32_t size)
{
    if (likely(fifo->arrivals - *stamp + size <= fifo->capacity))
        return true;
    *stamp = fifo->arrivals += size;
    return false;
}

static inline void fifo_empty(struct fifo *fifo)
{
    fifo->arrivals += fifo->capacity;
}
