#include "sim/stopwatch.h"

#include <sys/stat.h>

#include "base/hash.h"

struct lap_end {
    size_t reading;
    bool starts;
    const struct lap *lap;
};

static int compare_ends(const void *a, const void *b)
{
    const struct lap_end *first = a, *second = b;
    return first->reading != second->reading ? (first->reading < second->reading ? -1 : 1)
                                             : first->starts - second->starts;
}

void stopwatch_start(struct stopwatch *stopwatch, struct visits *visits)
{
    stopwatch->visits = visits;
    array_each(lap, &stopwatch->plan->laps) {
        *array_push(&stopwatch->ends) = (struct lap_end){lap->start, true, lap};
        *array_push(&stopwatch->ends) = (struct lap_end){lap->stop, false, lap};
    }
    array_sort(&stopwatch->ends, compare_ends);
    array_each(benchmark, &stopwatch->plan->benchmarks)
        trace_emit(&visits->feed->trace, RECORD_BENCHMARK,
                   (struct trace_event){.value = benchmark->iterations, .data = benchmark->name});
}

void stopwatch_clear(struct stopwatch *stopwatch)
{
    free(stopwatch->readings.items);
    free(stopwatch->ends.items);
}

static uint64_t hash_callers(struct processor *processor)
{
    enum { DEPTH = 3 };
    struct {
        uint64_t next, return_address;
    } frame = {processor->get(processor, ABI_FRAME_POINTER), 0};
    uint64_t hash = 0;
    for (int depth = 0; depth < DEPTH && processor->read(processor, frame.next, &frame, sizeof frame);
         depth++)
        hash = hash_more(hash, &frame.return_address, sizeof frame.return_address);
    return hash;
}

/* A goroutine can start a lap on one thread, and stop it on another. */
static void pass_end(struct stopwatch *stopwatch, const struct lap_end *end)
{
    const struct lap_plan *plan = stopwatch->plan;
    const struct clock_reading *readings = plan->readings.items;
    bool moves = readings[end->lap->start].thread != readings[end->lap->stop].thread;
    const char *region = visits_region(stopwatch->visits, plan->benchmarks.items[end->lap->benchmark].name);
    (end->starts ? visits_begin_counted : visits_end_counted)(stopwatch->visits, region,
                                                              moves ? VISIT_OF_PROCESS : VISIT_OF_THREAD);
}

void stopwatch_note(struct stopwatch *stopwatch, struct processor *processor, clockid_t clock, uint64_t time)
{
    size_t index = stopwatch->readings.count;
    if (index == MAX_READINGS)
        return;
    struct stat progress = {0};
    stat(stopwatch->progress_path, &progress);
    *array_push(&stopwatch->readings) = (struct clock_reading){time, clock, stopwatch->visits->thread,
                                                               progress.st_size, hash_callers(processor)};

    if (stopwatch->next_end < stopwatch->ends.count && !stopwatch->has_strayed) {
        const struct clock_reading *planned = &stopwatch->plan->readings.items[index];
        stopwatch->has_strayed = planned->time != time || planned->thread != stopwatch->visits->thread;
    }
    while (!stopwatch->has_strayed && stopwatch->next_end < stopwatch->ends.count &&
           stopwatch->ends.items[stopwatch->next_end].reading == index)
        pass_end(stopwatch, &stopwatch->ends.items[stopwatch->next_end++]);
}

bool stopwatch_kept_to_plan(const struct stopwatch *stopwatch)
{
    return stopwatch->ends.count && stopwatch->next_end == stopwatch->ends.count;
}

void lap_plan_clear(struct lap_plan *plan)
{
    array_each(benchmark, &plan->benchmarks)
        free(benchmark->name);
    free(plan->benchmarks.items);
    free(plan->laps.items);
    free(plan->readings.items);
    *plan = (struct lap_plan){0};
}
