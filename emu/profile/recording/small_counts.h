/* Counts in a quarter of the room. Most code runs seldom and there is much of it, so each event gets 16
 * bits, and only the few counts that fill up get more. */
#pragma once

#include "profile/recording/ledger.h"

/* Zero when zeroed. It must not move. */
struct small_counts {
    uint16_t of[EVENT_COUNT];
};

/* What did not fit. Empty when zeroed. */
struct overflows {
    struct map by_owner; /* a struct counts, by the address of a struct small_counts */
};

void overflows_clear(struct overflows *overflows);
void overflows_add(struct overflows *overflows, const struct small_counts *owner, enum event event,
                   uint64_t amount);

static inline void small_counts_add(struct small_counts *counts, struct overflows *overflows,
                                    enum event event, uint64_t amount)
{
    uint64_t sum = counts->of[event] + amount;
    counts->of[event] = sum;
    if (unlikely(sum > UINT16_MAX))
        overflows_add(overflows, counts, event, sum - counts->of[event]);
}

/* Adds their whole value to `sum`. */
void counts_add_small(struct counts *sum, const struct small_counts *more, const struct overflows *overflows);

/* Adds `from` to `to`, and forgets it. */
void small_counts_move(struct small_counts *to, const struct small_counts *from, struct overflows *overflows);
