/* From the times that a harness claims to the readings that gave them. */
#include <math.h>

#include "harness/adapter.h"

struct claim *claims_add(claim_list *claims, const char *name, size_t offset)
{
    struct claim *claim = array_push(claims);
    *claim = (struct claim){text_copy(name), offset, .tolerance = 1};
    return claim;
}

void claims_clear(claim_list *claims)
{
    array_each(claim, claims) {
        free(claim->name);
        free(claim->problem);
        free(claim->samples.items);
    }
    free(claims->items);
}

size_t offset_of_text(const char *progress, size_t from, const char *text)
{
    const char *found = from == SIZE_MAX ? NULL : strstr(progress + from, text);
    return found ? (size_t)(found - progress) : SIZE_MAX;
}

static double time_between(const struct stretch *stretch, size_t start, size_t stop)
{
    return (double)(int64_t)(stretch_at(stretch, stop)->time - stretch_at(stretch, start)->time);
}

double laps_add(lap_list *laps, const struct stretch *stretch, size_t start, size_t stop)
{
    *array_push(laps) = (struct lap){stretch->picked.items[start], stretch->picked.items[stop], 0};
    return time_between(stretch, start, stop);
}

/* Each of these adds laps that took the `claimed` time and stop at the reading before `*end`, and moves that
 * back to their start; or else changes nothing. */

struct claimed {
    double time, tolerance;
};

/* Takes each thread's readings to start and stop a timer in turn. That covers several samples, several
 * threads, and a timer that the benchmark pauses. */
static bool find_in_turn(const struct stretch *stretch, size_t *end, struct claimed claimed, lap_list *laps)
{
    struct map stops = {0}; /* by thread: one more than the reading that is waiting for its start */
    size_t known = laps->count, i = *end;
    double sum = 0;
    while (i > 0 && (laps->count == known || sum < claimed.time - claimed.tolerance)) {
        uint32_t thread = stretch_at(stretch, --i)->thread;
        size_t *stop = map_get(&stops, thread);
        if (!stop)
            map_put(&stops, thread, stop = NEW(size_t));
        if (*stop)
            sum += laps_add(laps, stretch, i, *stop - 1);
        *stop = *stop ? 0 : i + 1;
    }
    map_free_values(&stops);
    bool is_found = laps->count > known && fabs(sum - claimed.time) <= claimed.tolerance;
    laps->count = is_found ? laps->count : known;
    *end = is_found ? i : *end;
    return is_found;
}

/* Takes it for one lap, within which the benchmark reads the clock too. */
static bool find_one(const struct stretch *stretch, size_t *end, struct claimed claimed, lap_list *laps)
{
    size_t stop = *end - 1;
    for (size_t start = stop; *end > 0 && start-- > 0;) {
        double excess = time_between(stretch, start, stop) - claimed.time;
        if (stretch_at(stretch, start)->thread != stretch_at(stretch, stop)->thread ||
            excess < -claimed.tolerance)
            continue;
        if (excess > claimed.tolerance)
            break;
        laps_add(laps, stretch, start, stop);
        *end = start;
        return true;
    }
    return false;
}

/* A harness may also time each sample from outside, which leaves two readings between one and the next. */
static bool find_each(const struct stretch *stretch, size_t end, const struct claim *claim, lap_list *laps)
{
    enum { MOST_BETWEEN = 2 };
    for (size_t sample = claim->samples.count; sample-- > 0;) {
        struct claimed claimed = {claim->samples.items[sample], claim->tolerance};
        for (int between = 0;
             !find_in_turn(stretch, &end, claimed, laps) && !find_one(stretch, &end, claimed, laps); end--)
            if (!end || !laps->count || between++ == MOST_BETWEEN)
                return false;
    }
    return true;
}

bool laps_find(struct claim *claim, const struct stretch *stretch, lap_list *laps)
{
    enum { MOST_READINGS_AFTERWARDS = 2000 };
    struct claimed all = {.tolerance = claim->tolerance * (double)claim->samples.count};
    array_each(sample, &claim->samples)
        all.time += *sample;
    size_t count = stretch->picked.count;
    for (size_t end = count; end > 1 && count - end < MOST_READINGS_AFTERWARDS; end--) {
        laps->count = 0;
        if (find_in_turn(stretch, &end, all, laps) || find_each(stretch, end, claim, laps))
            return true;
    }
    return false;
}
