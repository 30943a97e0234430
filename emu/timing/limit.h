/* What makes a transfer wait for others: buffers, bandwidth and turns.
 *
 * Requests come in program order, so their cycles go backwards as well as forwards: a load that waits
 * for its address is followed by one that need not. No limit lets the first hold up the second
 * while there is room. */
#pragma once

#include "base/common.h"

/* Miss status holding registers, or page walkers: buffers that are each held from the start of a miss to its
 * end. */
struct mshrs {
    uint64_t *free_at; /* `count` of them, rising, in a window that slides along `times` */
    uint64_t *times;   /* with room for twice as many */
    uint32_t count;
};

/* A count of 0 makes them never run out. */
void mshrs_init(struct mshrs *mshrs, uint32_t count);
void mshrs_release(struct mshrs *mshrs);

/* The first cycle from `cycle` on at which a buffer is free. */
static inline uint64_t mshrs_wait(const struct mshrs *mshrs, uint64_t cycle)
{
    return MAX(cycle, *mshrs->free_at);
}

/* Takes the buffer that is free soonest, until `cycle`. */
void mshrs_hold(struct mshrs *mshrs, uint64_t cycle);

/* A path that carries one line at a time. It notes how much of each short period is
 * booked, in ticks, which are fractions of a cycle. */
struct channel {
    uint32_t ticks_per_line;
    uint32_t period_count;
    struct channel_period {
        uint64_t number;
        uint32_t booked;
    } * periods;
};

/* `bandwidth` is in bytes per 100 cycles, or 0 for no limit. Bookings that are `horizon` cycles apart, a
 * power of two, are unaware of each other. */
void channel_init(struct channel *channel, uint32_t bandwidth, uint32_t line_size, uint32_t horizon);
void channel_release(struct channel *channel);

/* Books one line's passage, and returns the cycle from `cycle` on at which it starts. */
uint64_t channel_book(struct channel *channel, uint64_t cycle);

/* For what serves one request at a time, as a set of L1D does fills: its latest busy stretch, in cycles. */
struct turns {
    uint64_t start, end;
};

/* Returns when a request made at `cycle` is served. One that comes before the stretch is not held up. */
static inline uint64_t turns_take(struct turns *turns, uint64_t cycle, uint64_t gap)
{
    if (cycle < turns->start || !gap)
        return cycle;
    turns->start = cycle > turns->end ? cycle : turns->start;
    cycle = MAX(cycle, turns->end);
    turns->end = cycle + gap;
    return cycle;
}
