#include "report/export/page_view.h"

#include "report/share.h"

json_t *page_counts(const struct tally *tally)
{
    size_t count = PROFILE_EVENT_COUNT;
    while (count && !tally->of[count - 1])
        count--;
    json_t *counts = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(counts, json_count(tally->of[i]));
    return counts;
}

double view_prominence(const struct view *view, const struct tally *tally)
{
    double largest = 0;
    array_each(event, view->events)
        largest = MAX(largest, share_of(tally->of[*event], view->selection->total.of[*event]));
    return largest;
}

static int most_prominent_first(const void *a, const void *b)
{
    double first = ((const struct claim *)a)->prominence, second = ((const struct claim *)b)->prominence;
    return (first < second) - (first > second);
}

double view_cutoff(const struct view *view, claim_list *claims, size_t budget)
{
    array_sort(claims, most_prominent_first);
    size_t kept = 0;
    for (size_t used = 0; kept < claims->count && used < budget / view->part; kept++)
        used += claims->items[kept].size;
    while (kept < claims->count && claims->items[kept].prominence == claims->items[0].prominence)
        kept++;
    double cutoff = kept < claims->count ? claims->items[kept].prominence : -1;
    free(claims->items);
    return cutoff;
}
