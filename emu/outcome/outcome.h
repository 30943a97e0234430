/* The annotated trace: how each branch was predicted, and what each access found. All of it follows from the
 * order of the records, and none from time. It is all that the pipeline reads. */
#pragma once

#include "cache/cache_event.h"
#include "cache/transfer.h"
#include "model/events.h"
#include "plan/plan.h"

enum __attribute__((packed)) prediction {
    PREDICTED,
    PREDICTED_LATE, /* by its history, after a first guess that went by its address alone */
    MISPREDICTED,
};

/* Which branch target buffer knew the branch. */
enum __attribute__((packed)) branch_target { NOT_TAKEN, TARGET_NEAR, TARGET_FAR, TARGET_UNKNOWN };

/* One execution of a block. */
struct block_outcome {
    const struct plan *plan;
    uint32_t block_id;
    uint32_t charge_count;
    uint16_t execution;    /* how often the block has run, modulo 65,536 */
    uint16_t fetch_misses; /* lines of its code, whose transfers come before those of its accesses */
    uint8_t random;        /* from a sequence of the block's own, which other code cannot disturb */
    enum prediction prediction;
    enum branch_target target;
    bool in_op_cache : 1;
    bool in_loop_buffer : 1; /* it closes a round that is replayed, not fetched */
    bool follows_emptying : 1;
};

enum access_flag {
    OUTCOME_TRANSFERS = 1 << 0, /* it has some, in place of a `hit` */
    OUTCOME_SPLIT = 1 << 1,
    OUTCOME_ABSENT = 1 << 2, /* it did not happen; or, after the pieces of an access, there are no more */

    /* For a store. */
    OUTCOME_NEW_LINE = 1 << 3, /* it is to another line than the store before */
    OUTCOME_CROWDED = 1 << 4,  /* it misses, as have enough stores just before it to fill its set of L1D */

    /* For a piece. An access with spans, or a streaming store, is a list of pieces. */
    OUTCOME_IN_STRING = 1 << 5, /* its span goes a line at a time */
    OUTCOME_ENDS_SPAN = 1 << 6,
};

/* How a load lies with respect to the newest store that it could be confused with. */
enum __attribute__((packed)) store_overlap {
    OVERLAP_NONE,
    OVERLAP_ALIAS,   /* they are at the same place in different pages */
    OVERLAP_PARTIAL, /* the store has only some of the load's bytes */
    OVERLAP_INSIDE,  /* it has all of them */
    OVERLAP_SAME,    /* and they start together */
};

struct earlier_store {
    enum store_overlap overlap;
    uint8_t stores_since;
};

struct access_outcome {
    struct hit hit;
    uint16_t flags;
    union {
        struct earlier_store store; /* for a load */
        uint16_t size;              /* for a piece */
    };
};

/* Those of a batch of records, each list in the order of the records. Empty when zeroed. */
struct outcomes {
    ARRAY(struct block_outcome) blocks; /* Reading OUTCOME_LOOKAHEAD past the end does no harm. */
    ARRAY(struct access_outcome) accesses;
    ARRAY(struct charge) charges; /* misses and mispredicts */
    struct cache_log caches;
};

/* In a large program, what a reader knows of a block is seldom in the host's cache. It arrives in time if the
 * reader asks for it so many blocks early. */
enum { OUTCOME_LOOKAHEAD = 4 };

static inline void outcomes_clear(struct outcomes *outcomes)
{
    free(outcomes->blocks.items);
    free(outcomes->accesses.items);
    free(outcomes->charges.items);
    free(outcomes->caches.transfers.items);
    free(outcomes->caches.events.items);
    *outcomes = (struct outcomes){0};
}
