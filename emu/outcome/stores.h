/* Finds the earlier store that a load meets. Whether that store is still in the queue by then is a matter of
 * time, and the pipeline's business. Disambiguation is never wrong. */
#pragma once

#include "outcome/outcome.h"

/* As on hardware, the search goes by an address's place in its page. */
enum { ALIAS_PERIOD = 4096, GRANULE = 4, GRANULES = ALIAS_PERIOD / GRANULE };

/* Stores are numbered from MAX_STORE_QUEUE, so that 0 is long ago. */
struct recent_stores {
    uint64_t newest;
    uint32_t reach; /* the store queue's length: any store further back has left it */
    struct store_range {
        uint64_t start, end;
    } ranges[MAX_STORE_QUEUE];
    uint64_t last_to_write[GRANULES];
};

static inline void recent_stores_init(struct recent_stores *stores, uint32_t reach)
{
    *stores = (struct recent_stores){.newest = MAX_STORE_QUEUE, .reach = reach};
}

static inline uint64_t recent_stores_last_address(const struct recent_stores *stores)
{
    return stores->ranges[stores->newest % MAX_STORE_QUEUE].start;
}

static inline void recent_stores_add(struct recent_stores *stores, uint64_t address, uint64_t size)
{
    uint64_t number = ++stores->newest, first = address / GRANULE, last = (address + size - 1) / GRANULE;
    stores->ranges[number % MAX_STORE_QUEUE] = (struct store_range){address, address + size};
    stores->last_to_write[first % GRANULES] = stores->last_to_write[last % GRANULES] = number;
    for (uint64_t granule = first + 1; granule < last; granule++)
        stores->last_to_write[granule % GRANULES] = number;
}

/* For a store that takes a place in the queue, but that loads do not look for. */
static inline void recent_stores_add_unseen(struct recent_stores *stores)
{
    stores->ranges[++stores->newest % MAX_STORE_QUEUE] = (struct store_range){0};
}

/* The newest store to either end of the range, or to the same place in another page. */
ALWAYS_INLINE struct earlier_store recent_stores_find(const struct recent_stores *stores, uint64_t address,
                                                      uint64_t size)
{
    uint64_t end = address + size;
    uint64_t number = MAX(stores->last_to_write[address / GRANULE % GRANULES],
                          stores->last_to_write[(end - 1) / GRANULE % GRANULES]);
    uint64_t since = stores->newest - number;
    if (since >= stores->reach)
        return (struct earlier_store){0};

    const struct store_range *store = &stores->ranges[number % MAX_STORE_QUEUE];
    if (likely(address == store->start && end <= store->end))
        return (struct earlier_store){OVERLAP_SAME, since};
    if (address < store->end && end > store->start)
        return (struct earlier_store){
            address < store->start || end > store->end ? OVERLAP_PARTIAL : OVERLAP_INSIDE, since};
    bool aliases = (store->end - 1 - address) % ALIAS_PERIOD < size + (store->end - store->start) - 1;
    return (struct earlier_store){aliases ? OVERLAP_ALIAS : OVERLAP_NONE, since};
}
