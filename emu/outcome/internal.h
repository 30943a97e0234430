/* The inside of an annotator. */
#pragma once

#include "cache/hierarchy.h"
#include "outcome/annotator.h"
#include "outcome/fetch_buffers.h"
#include "outcome/predictor.h"
#include "outcome/stores.h"

/* What changes as a block runs, beside a copy of what every execution needs of its plan: one place in the
 * host's cache serves for both. */
struct block_state {
    struct plan *plan;
    struct fetch_stamps stamps;
    uint32_t random;
    uint16_t executions;

    uint32_t micro_ops, access_count;
    uint64_t first_line, last_line;
    struct branch branch;
    struct plan_access accesses[];
};

struct annotator {
    struct hierarchy *hierarchy;
    struct outcomes *out;
    const struct block *block; /* the running one */
    uint64_t fetched_line;
    uint64_t l2_misses;      /* in this batch */
    uint32_t crowded_stores; /* how many in a row have missed in one set */
    bool classifies, was_emptied;
    struct planner *planner;
    ARRAY(struct block_state *) blocks; /* by id */
    struct fetch_buffers fetch_buffers;
    struct recent_stores stores;
    struct predictor predictor;
};

enum miss_source { MISSES_OF_READ, MISSES_OF_WRITE, MISSES_OF_FETCH };

void annotator_charge_misses(struct annotator *annotator, uint32_t instruction, const struct misses *misses,
                             enum miss_source source);

/* Writes the outcomes of any access, and returns the words after its own. */
const uint64_t *annotator_access_slow(struct annotator *annotator, const struct plan_access *access,
                                      const uint64_t *words);

/* These two complete the outcome of a plain load and a plain store. */

ALWAYS_INLINE void annotator_load(struct annotator *annotator, uint64_t address, uint64_t size,
                                  struct access_outcome *outcome)
{
    outcome->store = recent_stores_find(&annotator->stores, address, size);
}

ALWAYS_INLINE void annotator_store(struct annotator *annotator, uint64_t address, uint64_t size,
                                   struct access_outcome *outcome)
{
    uint64_t change = recent_stores_last_address(&annotator->stores) ^ address;
    outcome->flags |= change >> annotator->hierarchy->line_bits ? OUTCOME_NEW_LINE : 0;
    recent_stores_add(&annotator->stores, address, size);
}
