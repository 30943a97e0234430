#include "profile/reading/visit_kinds.h"

#include <math.h>

#include "profile/reading/cursor.h"

#define LEAST_RATIO 1.5 /* between the kinds' paces */
#define LEAST_GAP 1.3   /* between their nearest visits */
#define LEAST_SHARE 0.1 /* of the region's cycles, that the slow ones lose */

typedef ARRAY(struct visit_kind) kind_list;

static double pace_of(const struct visit_kind *kind)
{
    return (double)MAX(kind->tally.of[EVENT_CYCLES], 1) / (double)MAX(kind->tally.of[EVENT_INSTRUCTIONS], 1);
}

static struct visit_kind sum_of(const struct visit_kind *first, const struct visit_kind *end)
{
    struct visit_kind sum = *first;
    while (++first < end) {
        sum.visits += first->visits;
        sum.first = MIN(sum.first, first->first);
        sum.last = MAX(sum.last, first->last);
        tally_add(&sum.tally, &first->tally);
    }
    return sum;
}

/* Otsu's method, on the logarithms of the paces, which rise. */
static void divide(visit_kinds_list *list, const struct profile_region *region, const kind_list *paces)
{
    struct visit_kinds best = {0};
    double best_variance = 0;
    for (const struct visit_kind *cut = paces->items + 1, *end = paces->items + paces->count; cut < end;
         cut++) {
        struct visit_kinds kinds = {region, sum_of(paces->items, cut), sum_of(cut, end),
                                    sqrt(pace_of(cut - 1) * pace_of(cut))};
        double ratio = pace_of(&kinds.slow) / pace_of(&kinds.quick),
               slow = (double)kinds.slow.tally.of[EVENT_CYCLES];
        double variance = (double)kinds.quick.visits * (double)kinds.slow.visits * log(ratio) * log(ratio);
        if (variance > best_variance && ratio >= LEAST_RATIO &&
            pace_of(cut) >= LEAST_GAP * pace_of(cut - 1) &&
            slow - slow / ratio >= LEAST_SHARE * (slow + (double)kinds.quick.tally.of[EVENT_CYCLES])) {
            best = kinds;
            best_variance = variance;
        }
    }
    if (best.region)
        *array_push(list) = best;
}

bool visit_kinds_read(visit_kinds_list *list, struct profile *profile, struct error *error)
{
    if (profile->format == 1 || !(profile->events & TIME_EVENTS))
        return true;
    enum { MAX_PACES = 256 };
    struct cursor row =
        cursor_open(profile,
                    "SELECT region, visits, first, last, %s FROM visit_pace WHERE instructions "
                    "ORDER BY region, cycles * 1.0 / instructions",
                    profile->store->count_columns);
    kind_list paces = {0};
    for (const struct profile_region *region = NULL, *next;; region = next) {
        next = cursor_next(&row) ? cursor_link(&row, &profile->regions) : NULL;
        if (region && next != region) {
            divide(list, region, &paces);
            paces.count = 0;
        }
        if (!next || !cursor_expect(&row, paces.count < MAX_PACES, "a region has too many paces"))
            break;
        struct visit_kind *pace = array_append(&paces);
        *pace = (struct visit_kind){.visits = cursor_number(&row)};
        pace->first = cursor_number(&row);
        pace->last = cursor_number(&row);
        cursor_tally(&row, &pace->tally);
    }
    free(paces.items);
    return cursor_close(&row, error);
}
