#include "timing/limit.h"

#include <string.h>

#include "base/memory.h"

enum { TICKS_PER_CYCLE = 64, TICKS_PER_PERIOD = 32 * TICKS_PER_CYCLE };

void mshrs_init(struct mshrs *mshrs, uint32_t count)
{
    uint64_t *times = allocate(2 * (size_t)count + 1, sizeof *times);
    *mshrs = (struct mshrs){times, times, count};
}

void mshrs_release(struct mshrs *mshrs)
{
    free(mshrs->times);
}

/* The buffer goes to the back, then moves up past any that are free later. */
void mshrs_hold(struct mshrs *mshrs, uint64_t cycle)
{
    if (mshrs->count == 0)
        return;
    if (mshrs->free_at == mshrs->times + mshrs->count)
        mshrs->free_at = memcpy(mshrs->times, mshrs->free_at, mshrs->count * sizeof *mshrs->times);
    uint64_t *at = mshrs->free_at + mshrs->count;
    *mshrs->free_at++ = 0; /* to end the search */
    for (; at[-1] > cycle; at--)
        *at = at[-1];
    *at = cycle;
}

void channel_init(struct channel *channel, uint32_t bandwidth, uint32_t line_size, uint32_t horizon)
{
    channel->ticks_per_line = bandwidth ? line_size * 100 * TICKS_PER_CYCLE / bandwidth : 0;
    channel->period_count = horizon / (TICKS_PER_PERIOD / TICKS_PER_CYCLE);
    channel->periods = allocate(channel->period_count, sizeof *channel->periods);
}

void channel_release(struct channel *channel)
{
    free(channel->periods);
}

static struct channel_period *period_at(struct channel *channel, uint64_t number)
{
    struct channel_period *period = &channel->periods[number & (channel->period_count - 1)];
    if (period->number != number)
        *period = (struct channel_period){.number = number};
    return period;
}

uint64_t channel_book(struct channel *channel, uint64_t cycle)
{
    uint64_t number = cycle * TICKS_PER_CYCLE / TICKS_PER_PERIOD;
    while (period_at(channel, number)->booked == TICKS_PER_PERIOD)
        number++;
    uint64_t start = number * TICKS_PER_PERIOD + period_at(channel, number)->booked;

    for (uint32_t ticks = channel->ticks_per_line; ticks > 0; number++) {
        struct channel_period *period = period_at(channel, number);
        uint32_t taken = MIN(ticks, TICKS_PER_PERIOD - period->booked);
        period->booked += taken;
        ticks -= taken;
    }
    return MAX(cycle, start / TICKS_PER_CYCLE);
}
