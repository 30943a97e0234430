/* Branch prediction in the manner of TAGE: tagged tables keyed by ever longer histories of taken
 * branches, of which the longest that matches has its say. A direction and an indirect target are both
 * just an outcome, so one set of tables can serve both. Some cores have one more for indirect targets alone.
 * Returns have a stack. */
#pragma once

#include "outcome/outcome.h"

enum {
    HISTORY_TABLES = 4,
    BASE_BITS = 14,
    HISTORY_RING = 2 * (MAX_HISTORY + 1),
    RETURN_RING = 2 * MAX_RETURN_STACK,
    MAX_CONFIDENCE = 3
};

#define PATH_MULTIPLIER UINT64_C(0xd1342543de82ef95)
#define PATH_SCATTER UINT64_C(0x9e3779b97f4a7c15)

struct predictor_entry {
    uint16_t tag;
    uint8_t outcome;
    uint8_t confidence : 2;
    uint8_t useful : 2; /* In the base table, how often it has been wrong. */
};

struct predictor {
    /* Running hashes of the path: that of the last N branches comes from two of them. */
    uint64_t paths[HISTORY_RING];
    uint64_t newest;
    uint64_t random;
    struct history_table {
        struct predictor_entry *entries;
        uint64_t length;
        uint64_t shift; /* what `length` more branches multiply a hash by */
    } tables[HISTORY_TABLES], indirect;
    uint64_t entry_count, indirect_count;
    int trust_in_new;              /* whether unproven guesses have lately beaten the ones that they hide */
    uint64_t returns[RETURN_RING]; /* Those that it has lost or used are 0. */
    uint64_t return_top;
    uint32_t return_capacity;
    struct predictor_entry base[1 << BASE_BITS];
};

void predictor_init(struct predictor *predictor, const struct branch_parameters *parameters);
void predictor_release(struct predictor *predictor);
void predictor_forget(struct predictor *predictor);

static inline uint64_t branch_name(uint64_t address)
{
    return address * PATH_SCATTER;
}

/* Shows it the outcome of a branch: whether it was taken. Returns
 * BLOCK_MISPREDICTED, BLOCK_PREDICTED_LATE or 0. */
unsigned predictor_judge(struct predictor *predictor, uint64_t name, uint8_t outcome);

/* The same for an indirect branch. */
unsigned predictor_judge_target(struct predictor *predictor, uint64_t name, uint64_t target);

static inline struct predictor_entry *predictor_base(struct predictor *predictor, uint64_t name)
{
    return &predictor->base[name >> (64 - BASE_BITS)];
}
