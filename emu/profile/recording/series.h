/* Costs over time, in bounded room: a region's visits, or the periods of a run. */
#pragma once

#include "base/memory.h"
#include "profile/recording/ledger.h"

/* The sums of a sequence of items. When it is full, neighbouring bins merge. Empty when zeroed. */
struct series {
    ARRAY(struct counts) bins;
    uint64_t items;
    unsigned merges;
};

static inline uint64_t series_items_in_bin(const struct series *series)
{
    return UINT64_C(1) << series->merges;
}

/* `items` must fit in the last bin, or in a new one. `most_bins` is even. */
void series_add(struct series *series, const struct counts *counts, uint64_t items, size_t most_bins);

/* Those visits to a region whose time for each instruction is within a quarter of an octave. */
struct pace {
    unsigned class;
    uint64_t visits, first, last;
    struct counts counts;
};

typedef ARRAY(struct pace) pace_list;

enum { PACES_IN_AN_OCTAVE = 4 };

unsigned pace_class(uint64_t slots, uint64_t instructions);
void paces_add(pace_list *paces, uint64_t visit, const struct counts *counts);
