/* Rows by visit, and by period of the run. They stay in the order of time. */
#include "base/text.h"
#include "profile/reading/cursor.h"
#include "profile/reading/grouping.h"

static bool check_selection(const struct gathering *gathering, struct error *error)
{
    const struct selection *selection = gathering->selection;
    if (selection->profile->format == 1)
        return error_set(
            error, "%s has no costs over time. An earlier Cyclometer made it, so run the program again.",
            selection->profile->path);
    if (gathering->by == BY_TIME && (selection->functions || selection->region))
        return error_set(error, "periods are counted for the whole run. For a region over time: --by visit");
    return (!selection->functions && !selection->all_threads) ||
           error_set(error, "visits are counted for whole regions, on their own threads. To make one of a "
                            "function: cyclometer run --measure NAME");
}

static char *name_visits(const struct selection *selection, const struct row *row)
{
    char *name = text_format("%s%s%s", selection->region ? "" : row->region->name,
                             selection->region ? "" : " ", text_grouped(row->first).text);
    if (row->calls > 1)
        text_append(&name, "-%s", text_grouped(row->first + row->calls - 1).text);
    return name;
}

bool gather_visits(struct gathering *gathering, struct error *error)
{
    const struct selection *selection = gathering->selection;
    struct profile *profile = selection->profile;
    if (!check_selection(gathering, error))
        return false;
    gathering->answer->adds_up = selection->region;
    struct cursor cursor =
        cursor_open(profile, "SELECT region, first, visits, %s FROM visit_cost ORDER BY region, first",
                    profile->store->count_columns);
    while (cursor_next(&cursor)) {
        const struct profile_region *region = cursor_link(&cursor, &profile->regions);
        if (!region || (selection->region && region != selection->region))
            continue;
        struct row *row = &gathering_row(gathering, gathering->rows.count)->row;
        row->region = region;
        row->first = cursor_number(&cursor);
        row->calls = cursor_number(&cursor);
        row->name = name_visits(selection, row);
        cursor_tally(&cursor, &row->tally);
    }
    return cursor_close(&cursor, error);
}

bool gather_periods(struct gathering *gathering, struct error *error)
{
    struct profile *profile = gathering->selection->profile;
    if (!check_selection(gathering, error))
        return false;
    struct cursor cursor =
        cursor_open(profile, "SELECT %s FROM period_cost ORDER BY id", profile->store->count_columns);
    for (uint64_t first = 0; cursor_next(&cursor);) {
        struct row *row = &gathering_row(gathering, gathering->rows.count)->row;
        row->first = first;
        row->name = text_format("from instruction %s", text_grouped(first).text);
        cursor_tally(&cursor, &row->tally);
        first += row->tally.of[EVENT_INSTRUCTIONS];
    }
    return cursor_close(&cursor, error);
}
