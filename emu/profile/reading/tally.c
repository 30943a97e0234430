#include "profile/reading/tally.h"

#include <inttypes.h>
#include <stdio.h>

struct figures figures_apart(const struct tally *tally, unsigned width)
{
    struct figures figures = {0};
    for (enum event event = 0; event < EVENT_COUNT; event++) {
        uint64_t count = tally->of[event];
        if (event_is_time(event))
            count = count / width * THOUSANDTHS + (count % width * THOUSANDTHS + width / 2) / width;
        figures.of[event] = count;
    }
    return figures;
}

struct figures figures_of(const struct tally *tally, unsigned width)
{
    struct figures figures = figures_apart(tally, width);
    figures.of[EVENT_CYCLES] = 0;
    for (enum event event = 0; event < EVENT_COUNT; event++)
        if (event_is_cause(event))
            figures.of[EVENT_CYCLES] += figures.of[event];
    return figures;
}

struct figures figures_of_part(struct tally *so_far, const struct tally *part, unsigned width)
{
    struct figures before = figures_of(so_far, width);
    tally_add(so_far, part);
    struct figures change = figures_of(so_far, width);
    for (enum event event = 0; event < EVENT_COUNT; event++)
        change.of[event] -= before.of[event];
    return change;
}

struct figures figures_with_ns(struct figures figures, uint64_t frequency)
{
    enum { NS_IN_A_SECOND = 1000000000 };
    unsigned __int128 scaled = (unsigned __int128)figures.of[EVENT_CYCLES] * NS_IN_A_SECOND + frequency / 2;
    figures.of[EVENT_NS] = MIN(scaled / MAX(frequency, 1), LARGEST_FIGURE);
    return figures;
}

struct figures figures_mean(const struct figures *sum, uint64_t count)
{
    struct figures mean = {.is_mean = true};
    for (enum event event = 0; event < EVENT_COUNT; event++) {
        unsigned __int128 thousandths =
            (unsigned __int128)sum->of[event] * THOUSANDTHS / figure_unit(sum, event);
        mean.of[event] = MIN((thousandths + count / 2) / count, LARGEST_FIGURE);
    }
    return mean;
}

double figure_value(const struct figures *figures, enum event event)
{
    return (double)figures->of[event] / (double)figure_unit(figures, event);
}

uint64_t figure_whole(const struct figures *figures, enum event event)
{
    return (figures->of[event] + figure_unit(figures, event) / 2) / figure_unit(figures, event);
}

struct tally tally_whole_part(struct tally *so_far, const struct tally *part, unsigned width)
{
    struct figures before = figures_of(so_far, width);
    tally_add(so_far, part);
    struct figures after = figures_of(so_far, width);
    struct tally change;
    for (enum event event = 0; event < EVENT_COUNT; event++)
        change.of[event] = figure_whole(&after, event) - figure_whole(&before, event);
    return change;
}

struct figure_text figure_text(const struct figures *figures, enum event event)
{
    struct figure_text result;
    uint64_t whole = figures->of[event] / figure_unit(figures, event);
    unsigned fraction = figures->of[event] % figure_unit(figures, event);
    int length = snprintf(result.text, sizeof result.text, "%" PRIu64, whole);
    if (fraction) {
        length += snprintf(result.text + length, sizeof result.text - length, ".%03u", fraction);
        while (result.text[length - 1] == '0')
            result.text[--length] = '\0';
    }
    return result;
}
