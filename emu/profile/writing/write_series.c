/* The tables of costs over time. */
#include "profile/writing/internal.h"

static void put_visits(struct inserter *row, const struct region *region)
{
    uint64_t each = series_items_in_bin(&region->series), first = 0;
    array_each(bin, &region->series.bins) {
        put_number(row, region->id);
        put_number(row, first);
        put_number(row, MIN(each, region->visits - first));
        put_counts(row, bin);
        first += each;
    }
}

static void put_paces(struct inserter *row, const struct region *region)
{
    array_each(pace, &region->paces) {
        put_number(row, region->id);
        put_number(row, pace->first);
        put_number(row, pace->last);
        put_number(row, pace->visits);
        put_counts(row, &pace->counts);
    }
}

void write_series(struct writer *writer)
{
    struct inserter *visits = database_inserter(writer->database, "visit_cost"),
                    *paces = database_inserter(writer->database, "visit_pace"),
                    *periods = database_inserter(writer->database, "period_cost");
    array_each(region, &writer->recorder->regions.all) {
        put_visits(visits, *region);
        put_paces(paces, *region);
    }
    array_each(bin, &writer->recorder->periods.bins) {
        put_null(periods);
        put_counts(periods, bin);
    }
}
