#include "profile/recording/small_counts.h"

void overflows_clear(struct overflows *overflows)
{
    map_free_values(&overflows->by_owner);
}

void overflows_add(struct overflows *overflows, const struct small_counts *owner, enum event event,
                   uint64_t amount)
{
    struct counts *counts = map_get(&overflows->by_owner, (uintptr_t)owner);
    if (!counts) {
        counts = NEW(struct counts);
        map_put(&overflows->by_owner, (uintptr_t)owner, counts);
    }
    counts->of[event] += amount;
}

void overflows_add_work(struct overflows *overflows, const struct small_counts *owner, packed_work work)
{
    for (int event = FIRST_OF_WORK; event < FIRST_OF_WORK + WORK_EVENTS; event++)
        overflows_add(overflows, owner, event, work_count(work, event));
}

void counts_add_small(struct counts *sum, const struct small_counts *more, const struct overflows *overflows)
{
    for (int event = 0; event < PROFILE_EVENT_COUNT; event++)
        sum->of[event] += more->of[event];
    const struct counts *overflow = map_get(&overflows->by_owner, (uintptr_t)more);
    if (overflow)
        counts_add(sum, overflow);
}

void small_counts_move(struct small_counts *to, const struct small_counts *from, struct overflows *overflows)
{
    struct counts whole = {0};
    counts_add_small(&whole, from, overflows);
    free(map_remove(&overflows->by_owner, (uintptr_t)from));
    for (int event = 0; event < PROFILE_EVENT_COUNT; event++)
        small_counts_add(to, overflows, event, whole.of[event]);
}
