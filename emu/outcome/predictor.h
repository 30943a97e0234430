/* Branch prediction in the manner of TAGE: tagged tables keyed by ever longer histories of taken
 * branches, of which the longest that matches has its say. A direction and an indirect target are both
 * just an outcome, so one set of tables serves both. Returns have a stack. */
#pragma once

#include "outcome/outcome.h"

enum { HISTORY_TABLES = 4, BASE_BITS = 14, HISTORY_RING = MAX_HISTORY + 1 };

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
    uint8_t newest;
    uint64_t random;
    struct history_table {
        struct predictor_entry *entries;
        uint32_t length;
        uint64_t shift; /* what `length` more branches multiply a hash by */
    } tables[HISTORY_TABLES];
    uint32_t entry_count;
    int trust_in_new; /* whether unproven guesses have lately beaten the ones that they hide */
    uint64_t returns[MAX_RETURN_STACK];
    uint32_t return_count, return_capacity;
    uint8_t return_top;
    struct predictor_entry base[1 << BASE_BITS];
};

void predictor_init(struct predictor *predictor, const struct branch_parameters *parameters);
void predictor_release(struct predictor *predictor);
void predictor_forget(struct predictor *predictor);

/* Shows it the outcome of the branch at `address`: whether it was taken, or a target_outcome. */
enum prediction predictor_judge_outcome(struct predictor *predictor, uint64_t address, uint8_t outcome);

/* Eight bits stand for the target, so one wrong guess in 254 passes for right. None is a direction's. */
static inline uint8_t target_outcome(uint64_t target)
{
    return 2 + ((target * PATH_SCATTER >> 32) * 254 >> 32);
}

static inline enum prediction predictor_judge_return(struct predictor *predictor, uint64_t address,
                                                     uint64_t next)
{
    if (predictor->return_count == 0)
        return predictor_judge_outcome(predictor, address, target_outcome(next));
    predictor->return_count--;
    return predictor->returns[predictor->return_top--] == next ? PREDICTED : MISPREDICTED;
}

static inline void predictor_push_return(struct predictor *predictor, uint64_t address)
{
    predictor->returns[++predictor->return_top] = address;
    predictor->return_count += predictor->return_count < predictor->return_capacity;
}

static inline void predictor_extend_path(struct predictor *predictor, uint64_t from, uint64_t to)
{
    uint64_t footprint = (from ^ to << 24) * PATH_SCATTER;
    uint64_t path = predictor->paths[predictor->newest] * PATH_MULTIPLIER + (footprint ^ footprint >> 32);
    predictor->paths[++predictor->newest] = path;
}

/* Shows it where an instruction sent execution. */
ALWAYS_INLINE enum prediction predictor_judge(struct predictor *predictor, struct branch branch,
                                              uint64_t next)
{
    bool taken = branch_is_taken(&branch, next);
    enum prediction prediction = PREDICTED;
    if (branch.flow == FLOW_BRANCH)
        prediction = predictor_judge_outcome(predictor, branch.address, taken);
    else if (branch.flow == FLOW_RETURN)
        prediction = predictor_judge_return(predictor, branch.address, next);
    else if (branch.flow == FLOW_INDIRECT_JUMP || branch.flow == FLOW_INDIRECT_CALL)
        prediction = predictor_judge_outcome(predictor, branch.address, target_outcome(next));

    if (branch.flow == FLOW_CALL || branch.flow == FLOW_INDIRECT_CALL)
        predictor_push_return(predictor, branch.end);
    if (taken)
        predictor_extend_path(predictor, branch.address, next);
    return prediction;
}
