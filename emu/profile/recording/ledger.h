/* Counts of events, kept by owner and context. */
#pragma once

#include "base/map.h"
#include "model/events.h"
#include "profile/recording/pool.h"

/* EVENT_CYCLES stays 0 during a run; counts_with_cycles works it out. */
struct counts {
    uint64_t of[PROFILE_EVENT_COUNT];
};

static inline void counts_add(struct counts *restrict sum, const struct counts *restrict more)
{
#pragma GCC unroll PROFILE_EVENT_COUNT
    for (int event = 0; event < PROFILE_EVENT_COUNT; event++)
        sum->of[event] += more->of[event];
}

/* To count what happens over a stretch of time, subtract the running total at its start and add the
 * running total at its end. In between, the counts have wrapped around and mean nothing. */
static inline void counts_subtract(struct counts *restrict sum, const struct counts *restrict less)
{
#pragma GCC unroll PROFILE_EVENT_COUNT
    for (int event = 0; event < PROFILE_EVENT_COUNT; event++)
        sum->of[event] -= less->of[event];
}

static inline uint64_t counts_cycles(const struct counts *counts)
{
    uint64_t cycles = 0;
    for (enum event cause = EVENT_RETIRING; event_is_cause(cause); cause++)
        cycles += counts->of[cause];
    return cycles;
}

static inline struct counts counts_with_cycles(struct counts counts)
{
    counts.of[EVENT_CYCLES] = counts_cycles(&counts);
    return counts;
}

struct account {
    uint32_t owner, context; /* their ids */
    uint64_t calls;
    struct counts counts;
};

/* The accounts of one kind of owner. Empty when zeroed. */
struct ledger {
    struct map by_key;
    ARRAY(struct account *) accounts;
    struct pool pool;
};

/* Opens the account if need be. It never moves. */
struct account *ledger_account(struct ledger *ledger, uint32_t owner, uint32_t context);

/* The same, for an owner that remembers its latest account in `*recent`. */
static inline struct account *ledger_recent(struct ledger *ledger, struct account **recent, uint32_t owner,
                                            uint32_t context)
{
    if (unlikely(!*recent || (*recent)->context != context))
        *recent = ledger_account(ledger, owner, context);
    return *recent;
}

void ledger_clear(struct ledger *ledger);

/* Frees an ARRAY of pointers, and what they point to. */
#define array_free_all(array)    \
    do {                         \
        array_each(item_, array) \
            free(*item_);        \
        free((array)->items);    \
    } while (0)
