/* What a trial can make ideal for an instruction. */
#pragma once

#include "outcome/slice.h"

enum ideal {
    /* Of its accesses. */
    IDEAL_IN_L1 = 1 << 0, /* with their translations */
    IDEAL_NO_CONFLICTS = 1 << 1,
    IDEAL_HUGE_PAGES = 1 << 2,
    IDEAL_UNSHARED = 1 << 3, /* No other core has had their lines. */
    IDEAL_ALIGNED = 1 << 4,
    IDEAL_FORWARDED = 1 << 5,   /* No store holds only part of a load. */
    IDEAL_UNALIASED = 1 << 6,   /* No store at the same place in another page holds it up. */
    IDEAL_INDEPENDENT = 1 << 7, /* No store does at all. */

    /* Of its block, if it is the last there; and if it is the first. */
    IDEAL_PREDICTED = 1 << 8,
    IDEAL_FETCH = 1 << 9,

    IDEAL_UNLOCKED = 1 << 10, /* It is no atomic or fence. */
    IDEAL_DIVIDE = 1 << 11,   /* It is as quick as a multiply. */
    IDEAL_PORTS = 1 << 12,
    IDEAL_NO_WORK = 1 << 13, /* It takes no slot, port or time, but for its accesses. */
};

/* Whether loads count it in `stores_since`. Pieces always end with an absent one. */
static inline bool access_is_queued_store(const struct plan_access *access, bool ends_absent)
{
    return access_kind_writes(access->kind) && !access->is_string &&
           (access_has_pieces(access) || !ends_absent);
}

/* For the store that a load's outcome names. */
static inline bool load_overlaps_store(const struct access_outcome *load, unsigned size, unsigned stored)
{
    return load->distance < (int64_t)stored && load->distance > -(int64_t)size;
}

/* Writes a slice again, a block at a time, with some outcomes made ideal. Zero it, but for `from`. */
struct rewriting {
    struct outcome_cursor from;
    struct outcomes outcomes;
    uint16_t store_sizes[MAX_STORE_QUEUE];
    size_t stores;
};

/* `ideals` has some for each of the block's instructions. */
void rewriting_add(struct rewriting *rewriting, struct block_outcome block, const uint16_t *ideals);
