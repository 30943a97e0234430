/* The annotated trace: how each branch was predicted, and what each access found. All of it follows from the
 * order of the records, and none from time. It is all that the pipeline reads. */
#pragma once

#include "cache/cache_event.h"
#include "cache/transfer.h"
#include "model/events.h"
#include "plan/plan.h"

enum block_flag {
    BLOCK_IS_DECODED = 1 << 0, /* It was not in the op cache. */

    /* A taken branch has one of these: which branch target buffer knew it, or that it closes a round of a
     * loop that is replayed and not fetched. */
    BLOCK_NEAR_TARGET = 1 << 1,
    BLOCK_FAR_TARGET = 1 << 2,
    BLOCK_UNKNOWN_TARGET = 1 << 3,
    BLOCK_IN_LOOP_BUFFER = 1 << 4,

    BLOCK_PREDICTED_LATE = 1 << 5, /* by its history, after a first guess that went by its address alone */
    BLOCK_MISPREDICTED = 1 << 6,
};

/* One execution of a block. */
struct block_outcome {
    const struct plan *plan;
    union {
        struct {
            uint32_t block_id;
            union {
                struct {
                    uint16_t fetch_misses : 14; /* lines of its code, whose transfers come before those of its
                                                   accesses */
                    uint16_t leaves_op_cache : 1, follows_emptying : 1;
                };
                uint16_t unusual_start; /* any of those */
            };
            uint8_t execution; /* how often the block has run, modulo 256 */
            uint8_t flags;
        };
        uint64_t word; /* all of these */
    };
};

enum access_flag {
    OUTCOME_SPLIT = 1 << 0,
    OUTCOME_ABSENT = 1 << 1, /* it did not happen; or, after the pieces of an access, there are no more */

    /* For a piece. An access with spans, or a streaming store, is a list of pieces. */
    OUTCOME_IN_STRING = 1 << 2, /* its span goes a line at a time */
    OUTCOME_ENDS_SPAN = 1 << 3,
    OUTCOME_BY_ELEMENTS = 1 << 4,  /* its string cannot be moved in bulk */
    OUTCOME_FEEDS_ITSELF = 1 << 5, /* and each element waits for the one just stored */

    OUTCOME_SPLITS_PAGES = 1 << 6,
};

enum { NO_EARLIER_STORE = UINT8_MAX, ALIAS_PERIOD = 4096 };

struct access_outcome {
    fill_id fill; /* that a hit waits for; or NOT_A_HIT */
    uint8_t flags;
    /* For a load, the newest store that it could be confused with, since it wrote part of the same
     * place in some page: how many stores have come since that, or NO_EARLIER_STORE. */
    uint8_t stores_since;
    union {
        int32_t distance;    /* for a load: from that store's address to its own */
        uint32_t commit_gap; /* for a store: the least cycles from the one before it, into the cache */
        uint32_t size;       /* for a piece */
    };
};

struct kernel_cost {
    uint64_t slots, page_faults;
};

/* Those of a batch of records, each list in the order of the records. Empty when zeroed. */
struct outcomes {
    ARRAY(struct block_outcome) blocks; /* Reading OUTCOME_LOOKAHEAD past the end does no harm. */
    ARRAY(struct access_outcome) accesses;
    ARRAY(struct charge) charges;           /* misses, mispredicts and page faults */
    ARRAY(struct kernel_cost) kernel_costs; /* one for each RECORD_KERNEL_WORK */
    struct cache_log caches;
    size_t block_ids; /* All so far are less than this. */
};

/* In a large program, what a reader knows of a block is seldom in the host's cache. It arrives in time if the
 * reader asks for it so many blocks early. */
enum { OUTCOME_LOOKAHEAD = 4 };

static inline void outcomes_clear(struct outcomes *outcomes)
{
    free(outcomes->blocks.items);
    free(outcomes->accesses.items);
    free(outcomes->charges.items);
    free(outcomes->kernel_costs.items);
    free(outcomes->caches.transfers.items);
    free(outcomes->caches.events.items);
    free(outcomes->caches.shared_uses.items);
    *outcomes = (struct outcomes){0};
}
