/* Counts what a program times for itself. One run notes its readings of the clock. Since a second run takes
 * the same ones, that can count just the laps between some of them.
 *
 * In both, the clock goes by instructions, so that it does not hang on what is timed. */
#pragma once

#include <time.h>

#include "engine/processor.h"
#include "sim/visits.h"

enum { MAX_READINGS = 1 << 24 };

struct clock_reading {
    uint64_t time; /* in nanoseconds, from no matter when */
    clockid_t clock;
    uint32_t thread;
    uint64_t written; /* the size of the progress file */
    uint64_t callers; /* a hash of the nearest, if the program keeps frame pointers */
};

typedef ARRAY(struct clock_reading) reading_list;

/* A visit to a benchmark's region. */
struct lap {
    size_t start, stop; /* readings */
    size_t benchmark;
};

struct timed_benchmark {
    char *name;
    uint64_t iterations; /* in all its laps; 0 if it has none */
};

/* What to count. With no benchmarks it is a rehearsal, and no profile is saved. */
struct lap_plan {
    reading_list readings; /* that the laps refer to */
    ARRAY(struct lap) laps;
    ARRAY(struct timed_benchmark) benchmarks;
};

struct stopwatch {
    const char *progress_path; /* of a file to which the program writes as it goes */
    const struct lap_plan *plan;

    reading_list readings;
    bool has_strayed; /* from the plan */

    struct visits *visits;
    ARRAY(struct lap_end) ends; /* in the order in which they will come */
    size_t next_end;
};

/* Set the first two members, and zero the rest. */
void stopwatch_start(struct stopwatch *stopwatch, struct visits *visits);
void stopwatch_clear(struct stopwatch *stopwatch);

void stopwatch_note(struct stopwatch *stopwatch, struct processor *processor, clockid_t clock, uint64_t time);

/* After the run: whether it had laps to count, and counted them all. */
bool stopwatch_kept_to_plan(const struct stopwatch *stopwatch);

void lap_plan_clear(struct lap_plan *plan);
