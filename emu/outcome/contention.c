/* On one core, threads that write the same line cost each other nothing. This notices some that would, from
 * the last stores of each time slice. */
#include "outcome/internal.h"

enum { HOT_STORES = 8 }; /* to a line, among those last ones */

static size_t find_hot_lines(const struct annotator *annotator, uint64_t first_store,
                             uint64_t lines[MOST_HOT_LINES])
{
    const struct recent_stores *stores = &annotator->stores;
    struct map counts = {0};
    size_t found = 0;
    for (uint64_t number = MAX(first_store, stores->newest - MAX_STORE_QUEUE) + 1;
         number <= stores->newest && found < MOST_HOT_LINES; number++) {
        uint64_t line = stores->addresses[number % MAX_STORE_QUEUE] >> annotator->hierarchy->line_bits;
        uintptr_t count = (uintptr_t)map_get(&counts, line) + 1;
        map_put(&counts, line, (void *)count);
        if (count == HOT_STORES)
            lines[found++] = line;
    }
    map_clear(&counts);
    return found;
}

static void note_preemption(struct annotator *annotator, struct hot_stores *hot)
{
    uint64_t lines[MOST_HOT_LINES];
    size_t count = find_hot_lines(annotator, hot->first_store, lines),
           space = annotator->chip->spaces.running;
    for (size_t i = 0; i < count && hot->preempted != hot->running && hot->space == space; i++)
        for (size_t j = 0; j < hot->count; j++)
            if (lines[i] == hot->lines[j])
                hot->found = (struct contention){
                    lines[i] << annotator->hierarchy->line_bits,
                    {MIN(hot->preempted, hot->running), MAX(hot->preempted, hot->running)}};
    memcpy(hot->lines, lines, count * sizeof *lines);
    hot->count = count;
    hot->preempted = hot->running;
    hot->space = space;
}

void annotator_switch_thread(struct annotator *annotator, const struct trace_event *event)
{
    struct hot_stores *hot = &annotator->chip->hot_stores;
    bool was_preempted = event->other;
    if (was_preempted && !annotator->options.has_cores && !hot->found.address)
        note_preemption(annotator, hot);
    else
        hot->count = 0;
    hot->running = event->value;
    hot->first_store = annotator->stores.newest;
}

struct contention annotator_contention(const struct annotator *annotator)
{
    return annotator->chip->hot_stores.found;
}
