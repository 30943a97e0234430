/* What the caches did for an access, for the pipeline to time: which translations and lines moved, from
 * where, and which earlier fill each hit depends on. It has no times or tags. */
#pragma once

#include "cache/cache_event.h"

/* Each line or translation that enters a level is a fill. Fills are numbered round a ring, so that the
 * pipeline can keep their arrival times in a small table. One that is thousands of fills old arrived long
 * ago, and is called OLD_FILL. */
typedef uint16_t fill_id;
enum {
    FILL_IDS = 1 << 14,
    OLD_FILL = FILL_IDS,
    NOT_A_HIT, /* stands for the fill of an access that has transfers */
};

enum __attribute__((packed)) transfer_kind {
    /* Each line of a data access begins with one of these three. */
    TRANSFER_TLB_HIT,        /* the translation that `source` brought */
    TRANSFER_SECOND_TLB_HIT, /* likewise, from the second level into the first as `fill` */
    TRANSFER_PAGE_WALK,      /* into both levels, as `fill` */

    TRANSFER_L1D_HIT, /* the line that `source` brought */
    /* A line comes into `level` from `other`, where `source` brought it. It is `fill` at `level`, and has the
     * next ids at the levels in between. */
    TRANSFER_FILL,
    TRANSFER_WRITE_BACK, /* a dirty line goes to `other`, to make room for the latest fill's copy at `level`
                          */
    TRANSFER_STREAM,     /* a streaming store starts a line */
    TRANSFER_COMBINE,    /* it joins one that was started lately */
    TRANSFER_FLUSH,      /* `other` is LEVEL_MEMORY if the line was dirty */
    TRANSFER_UPGRADE,    /* a store takes other cores' copies of the line whose hash is `source` */
};

enum transfer_flag {
    TRANSFER_IS_PREFETCH = 1 << 0,   /* so the access does not wait for it */
    TRANSFER_USES_PREFETCH = 1 << 1, /* `source` was a prefetch, and this is the first use of its line */
    TRANSFER_IS_LAST = 1 << 2,       /* of its access */
    TRANSFER_FROM_CORE = 1 << 3,     /* and not from `other`; `source` is a hash of the line */
    /* With --explain, the fill was for a conflict miss at that level. */
    TRANSFER_L1D_CONFLICT = 1 << 4,
    TRANSFER_L2_CONFLICT = 1 << 5,
};

struct transfer {
    enum transfer_kind kind;
    enum cache_level level, other;
    uint8_t flags;
    fill_id fill, source;
    uint16_t set; /* of L1D, for a fill of that */
};

typedef ARRAY(struct transfer) transfer_list;

enum { LINE_HASHES = 1 << 12 };

/* A load or store of one line that was a coherence miss, or whose line is contended. */
struct shared_use {
    uint64_t address;
    uint32_t block; /* These two are as in a charge, and for the list's owner to fill in. */
    uint16_t instruction;
    uint16_t size;
    bool writes, missed;
    bool is_contended; /* The line has changed hands more than once lately. */
};

/* The hierarchy adds to these lists, and their owner empties them. */
struct cache_log {
    transfer_list transfers;
    cache_event_list events; /* only if it classifies misses */
    ARRAY(struct shared_use) shared_uses;
};
