/* A count of each event, as read from a profile. */
#pragma once

#include <string.h>

#include "model/events.h"

/* Time is in retire slots, so that tallies add and compare exactly. */
struct tally {
    uint64_t of[EVENT_COUNT];
};

static inline void tally_add(struct tally *sum, const struct tally *more)
{
    for (enum event event = 0; event < EVENT_COUNT; event++)
        sum->of[event] += more->of[event];
}

/* It stops at zero. */
static inline void tally_subtract(struct tally *rest, const struct tally *part)
{
    for (enum event event = 0; event < EVENT_COUNT; event++)
        rest->of[event] -= MIN(rest->of[event], part->of[event]);
}

static inline bool tally_is_zero(const struct tally *tally)
{
    return memcmp(tally, &(struct tally){0}, sizeof *tally) == 0;
}

static inline uint64_t tally_accesses(const struct tally *tally)
{
    return tally->of[EVENT_LOADS] + tally->of[EVENT_STORES];
}

static inline uint64_t tally_l1d_misses(const struct tally *tally)
{
    return tally->of[EVENT_L1D_READ_MISSES] + tally->of[EVENT_L1D_WRITE_MISSES];
}

static inline uint64_t tally_l2_data_misses(const struct tally *tally)
{
    return tally->of[EVENT_L2_READ_MISSES] + tally->of[EVENT_L2_WRITE_MISSES];
}

static inline enum event tally_main_cause(const struct tally *tally)
{
    enum event largest = EVENT_RETIRING;
    for (enum event cause = largest; event_is_cause(cause); cause++)
        if (tally->of[cause] > tally->of[largest])
            largest = cause;
    return largest;
}

enum { THOUSANDTHS = 1000 };

/* In its own unit. The difference of any two fits in 63 bits. */
#define LARGEST_FIGURE (UINT64_C(1) << 62)

/* What is shown of a tally: the same, with time in thousandths of a cycle. */
struct figures {
    uint64_t of[EVENT_COUNT];
    bool is_mean; /* They are for one call or visit of many, so the other events are in thousandths too. */
};

static inline uint64_t figure_unit(const struct figures *figures, enum event event)
{
    return figures->is_mean || event_is_time(event) ? THOUSANDTHS : 1;
}

static inline void figures_add(struct figures *sum, const struct figures *more)
{
    for (enum event event = 0; event < EVENT_COUNT; event++)
        sum->of[event] += more->of[event];
    sum->is_mean |= more->is_mean;
}

static inline void figures_widen(struct figures *least, struct figures *most, const struct figures *figures)
{
    for (enum event event = 0; event < EVENT_COUNT; event++) {
        least->of[event] = MIN(least->of[event], figures->of[event]);
        most->of[event] = MAX(most->of[event], figures->of[event]);
    }
}

static inline int64_t figures_change(const struct figures *old, const struct figures *new, enum event event)
{
    return (int64_t)(new->of[event] - old->of[event]);
}

/* `width` is the slots in a cycle. Each cause is rounded, and `cycles` is their sum. */
struct figures figures_of(const struct tally *tally, unsigned width);

/* Rounds `cycles` by itself, for a tally such as the least of each event, whose causes are no parts of it. */
struct figures figures_apart(const struct tally *tally, unsigned width);

/* Works out `ns` from `cycles`. */
struct figures figures_with_ns(struct figures figures, uint64_t frequency);

/* The mean of `count`, which is not zero, that have this sum. */
struct figures figures_mean(const struct figures *sum, uint64_t count);

/* A sixth of a cycle has no three decimals, so parts rounded one by one would not add up to their
 * whole. This adds `part` to the sum `so_far`, and returns the change in the sum's figures. */
struct figures figures_of_part(struct tally *so_far, const struct tally *part, unsigned width);

/* The same in whole cycles, for formats that have no fractions. */
struct tally tally_whole_part(struct tally *so_far, const struct tally *part, unsigned width);

/* In cycles or counts; the second is rounded. */
double figure_value(const struct figures *figures, enum event event);
uint64_t figure_whole(const struct figures *figures, enum event event);

/* "12", "12.5" or "12.333", by value so that it can be a printf argument. */
struct figure_text {
    char text[24];
};
struct figure_text figure_text(const struct figures *figures, enum event event);
