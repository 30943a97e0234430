/* The latest stores, with the times that later loads and stores wait for. */
#pragma once

#include "model/parameters.h"

struct pending_store {
    uint64_t data;      /* the cycle at which its data is ready */
    uint64_t known;     /* and its address too */
    uint64_t committed; /* the cycle at which it leaves for the cache */
    uint64_t signature; /* equal for a load that renaming can match with it, or 0 */
};

/* Empty when zeroed. */
struct store_queue {
    struct pending_store ring[MAX_STORE_QUEUE];
    uint8_t newest;
};

static_assert(MAX_STORE_QUEUE == 256, "the ring wraps with its 8-bit index");

static inline void store_queue_add(struct store_queue *queue, struct pending_store store)
{
    queue->ring[++queue->newest] = store;
}

/* 1 gives the newest. */
static inline const struct pending_store *store_queue_recent(const struct store_queue *queue, unsigned age)
{
    return &queue->ring[(uint8_t)(queue->newest + 1 - age)];
}
