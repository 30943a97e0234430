#include "profile/recording/series.h"

static void merge_neighbours(struct series *series)
{
    struct counts *bins = series->bins.items;
    series->bins.count /= 2;
    series->merges++;
    for (size_t i = 0; i < series->bins.count; i++) {
        counts_add(&bins[2 * i], &bins[2 * i + 1]);
        bins[i] = bins[2 * i];
    }
}

void series_add(struct series *series, const struct counts *counts, uint64_t items, size_t most_bins)
{
    if (series->items >> series->merges == most_bins)
        merge_neighbours(series);
    if (series->items >> series->merges == series->bins.count)
        *array_append(&series->bins) = (struct counts){0};
    counts_add(&series->bins.items[series->bins.count - 1], counts);
    series->items += items;
}

unsigned pace_class(uint64_t slots, uint64_t instructions)
{
    enum { PRECISION = 64 };
    uint64_t pace = slots * PRECISION / MAX(instructions, 1) + PACES_IN_AN_OCTAVE;
    unsigned octave = 63 - __builtin_clzll(pace / PACES_IN_AN_OCTAVE);
    return octave * PACES_IN_AN_OCTAVE + (pace >> octave) % PACES_IN_AN_OCTAVE;
}

void paces_add(pace_list *paces, uint64_t visit, const struct counts *counts)
{
    unsigned class = pace_class(counts->of[EVENT_CYCLES], counts->of[EVENT_INSTRUCTIONS]);
    size_t at = 0;
    while (at < paces->count && paces->items[at].class != class)
        at++;
    if (at == paces->count)
        *array_push(paces) = (struct pace){class, .first = visit};
    paces->items[at].visits++;
    paces->items[at].last = visit;
    counts_add(&paces->items[at].counts, counts);
}
