#include "sim/stage_clock.h"

#include <stdio.h>
#include <time.h>

static uint64_t nanoseconds_on(clockid_t id)
{
    struct timespec now;
    clock_gettime(id, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

uint64_t stage_clock_start(const struct stage_clock *clock)
{
    return clock ? nanoseconds_on(CLOCK_THREAD_CPUTIME_ID) : 0;
}

void stage_clock_stop(struct stage_clock *clock, enum stage stage, uint64_t start)
{
    if (clock)
        clock->nanoseconds[stage] += nanoseconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
}

void stage_clock_print(const struct stage_clock *clock)
{
    static const char *const names[STAGE_COUNT] = {"annotator", "pipeline", "recorder", "writer"};
    if (!clock)
        return;
    uint64_t engine = nanoseconds_on(CLOCK_PROCESS_CPUTIME_ID);
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
        engine -= clock->nanoseconds[stage];
    fprintf(stderr, "CPU seconds: engine %.3f", (double)engine / 1e9);
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
        fprintf(stderr, " %s %.3f", names[stage], (double)clock->nanoseconds[stage] / 1e9);
    fputc('\n', stderr);
}
