/* For --explain: what happened to lines in L1D and L2, for the recorder to give to instructions and data
 * objects. It says nothing of owners. */
#pragma once

#include "base/memory.h"
#include "model/cache_config.h"
#include "model/events.h"

enum __attribute__((packed)) miss_kind {
    MISS_L1, /* L1I for a fetch, otherwise L1D */
    MISS_L2,
    MISS_L3,        /* went to memory, whether or not there is an L3 */
    MISS_TLB,       /* the first level */
    MISS_SPLIT,     /* a data access that spans lines */
    MISS_COHERENCE, /* It has no class besides. */
    /* Only --explain counts the rest. They are in the order of their events. */
    MISS_L1D_COLD,
    MISS_L1D_CAPACITY,
    MISS_L1D_CONFLICT,
    MISS_L2_COLD,
    MISS_L2_CAPACITY,
    MISS_L2_CONFLICT,
    MISS_KIND_COUNT,
};

/* For any but MISS_L1, whose event depends on the kind of access. */
static inline enum event miss_event(enum miss_kind kind)
{
    static const enum event unclassified[] = {[MISS_L2] = EVENT_L2_MISSES,
                                              [MISS_L3] = EVENT_L3_MISSES,
                                              [MISS_TLB] = EVENT_DTLB_MISSES,
                                              [MISS_SPLIT] = EVENT_SPLIT_ACCESSES,
                                              [MISS_COHERENCE] = EVENT_COHERENCE_MISSES};
    return kind < MISS_L1D_COLD ? unclassified[kind] : EVENT_L1D_COLD + (enum event)(kind - MISS_L1D_COLD);
}

enum miss_class { CLASS_COLD, CLASS_CAPACITY, CLASS_CONFLICT, CLASS_COUNT };

/* The caches whose misses are classified. */
enum __attribute__((packed)) classified_level { CLASSIFIED_L1D, CLASSIFIED_L2, CLASSIFIED_COUNT };

enum __attribute__((packed)) usage_kind { USAGE_READ, USAGE_WRITE, USAGE_PREFETCH, USAGE_KIND_COUNT };

/* The reuse distance of a line's first use. */
#define NEVER_USED UINT32_MAX

/* Those after an access's beginning belong to that access, as do the prefetches that it prompts. */
enum __attribute__((packed)) cache_event_kind {
    CACHE_ACCESS,     /* the instruction at `pc` begins a `usage` of `address` */
    CACHE_HIT,        /* it uses `size` bytes at `address` in `slot` of L1D, at a reuse `distance` */
    CACHE_ACCESS_HIT, /* both of those: the whole of a usual access */
    CACHE_REUSE,      /* a line that is not in L1D is used, at a reuse `distance` */
    CACHE_MISS,       /* one `miss`, of the line at `address` */

    /* These concern `slot` of `level`. */
    CACHE_PREFETCH_USED, /* one for each transfer with TRANSFER_USES_PREFETCH */
    CACHE_ENTERED_DATA,  /* in L1D, with `size` bytes at `address` used */
    CACHE_ENTERED_CODE,
    CACHE_ENTERED_PREFETCH,
    CACHE_ENTERED_VICTIM, /* the line that last left L1D */
    CACHE_EVICTED,        /* to make room for data */
    CACHE_LEFT,           /* for any other reason */

    CACHE_EMPTIED,
    CACHE_END_OF_BLOCK,
};

/* Only the members that its kind names are set, and `level`. */
struct cache_event {
    enum cache_event_kind kind;
    enum classified_level level;
    enum usage_kind usage;
    enum miss_kind miss;
    uint32_t size, slot, distance;
    uint64_t pc, address;
};

typedef ARRAY(struct cache_event) cache_event_list;
