/* Counts in a quarter of the room. Most code runs seldom and there is much of it, so each event gets 15
 * bits, and only the few counts that fill up get more. */
#pragma once

#include "profile/recording/ledger.h"

/* Zero when zeroed. It must not move. */
struct small_counts {
    uint16_t of[PROFILE_EVENT_COUNT];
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
    if (unlikely(sum > INT16_MAX)) {
        counts->of[event] = 0;
        overflows_add(overflows, counts, event, sum);
    }
}

/* Instructions, loads, stores and branches, as they lie in small counts. With a bit to spare in each, one
 * addition serves for all. */
typedef uint64_t packed_work;

enum { FIRST_OF_WORK = EVENT_INSTRUCTIONS, WORK_EVENTS = 4 };
#define WORK_SPARE_BITS UINT64_C(0x8000800080008000)

static inline packed_work work_of(enum event event, uint16_t count)
{
    return (uint64_t)count << 16 * (event - FIRST_OF_WORK);
}

static inline uint16_t work_count(packed_work work, enum event event)
{
    return work >> 16 * (event - FIRST_OF_WORK);
}

void overflows_add_work(struct overflows *overflows, const struct small_counts *owner, packed_work work);

static inline void small_counts_add_work(struct small_counts *counts, struct overflows *overflows,
                                         packed_work work)
{
    packed_work sum;
    memcpy(&sum, &counts->of[FIRST_OF_WORK], sizeof sum);
    sum += work;
    if (unlikely(sum & WORK_SPARE_BITS)) {
        overflows_add_work(overflows, counts, sum);
        sum = 0;
    }
    memcpy(&counts->of[FIRST_OF_WORK], &sum, sizeof sum);
}

/* Adds their whole value to `sum`. */
void counts_add_small(struct counts *sum, const struct small_counts *more, const struct overflows *overflows);

/* Adds `from` to `to`, and forgets it. */
void small_counts_move(struct small_counts *to, const struct small_counts *from, struct overflows *overflows);
