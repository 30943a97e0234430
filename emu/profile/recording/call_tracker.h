/* Follows one thread from function to function, from what its instructions do to the program counter
 * and the stack pointer. docs/counting.md gives the rules. */
#pragma once

#include "isa/record.h"
#include "profile/recording/stack.h"

struct call_tracker {
    struct stack *stack;
    struct departure departure;
    unsigned call_push; /* bytes by which a call moves the stack pointer */
    bool jumps_by_call;
};

/* The tracker is running, as a stack is. */
void call_tracker_start(struct call_tracker *tracker, enum isa isa);

/* It must be paused. */
void call_tracker_clear(struct call_tracker *tracker);

/* Whether the departure is plainly one within a function: the common case, which needs no arrival. */
static inline bool call_tracker_stays_in(const struct call_tracker *tracker, const struct function *function)
{
    const struct departure *departure = &tracker->departure;
    return departure->outer_function == function && departure->flow <= FLOW_INDIRECT_JUMP;
}

/* The function that the next block is in if nothing describes its code; NULL if it starts one. */
struct function *call_tracker_expected(const struct call_tracker *tracker);

/* Which of the functions that were merged into `shared` the next block, of that code, runs for. */
struct function *call_tracker_identify(const struct call_tracker *tracker, struct code *code,
                                       struct function *shared);

/* Notes a block of a stub, which ended with `flow`. */
void call_tracker_pass_plt(struct call_tracker *tracker, enum flow flow, const struct record *record);

/* Brings the stack up to date for a block of `function` that is about to run. `entry` is where that
 * function starts in the guest's memory. */
void call_tracker_arrive(struct call_tracker *tracker, struct stacks *stacks, struct function *function,
                         uint64_t entry, const struct block *block);

void call_tracker_enter_signal(struct call_tracker *tracker, uint64_t stack_pointer);
void call_tracker_leave_signal(struct call_tracker *tracker, struct stacks *stacks);
