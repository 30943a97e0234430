/* Go's package testing. The runtime reads the same clock, so readings are told apart by their callers. */
#include <math.h>
#include <regex.h>

#include "harness/adapter.h"

/* The name comes before the benchmark runs, and whatever that prints comes before the figures. */
static bool read_report(UNUSED const char *folder, const char *output, claim_list *claims,
                        struct error *error)
{
    enum { WHOLE, NAME, COUNT, TIME, DECIMALS, PARTS };
    regex_t pattern;
    regmatch_t parts[PARTS];
    regcomp(&pattern, "^(Benchmark[^ \t\n]*) *\t|([0-9]+)\t *([0-9]+(\\.[0-9]+)?) ns/op",
            REG_EXTENDED | REG_NEWLINE);
    struct claim *claim = NULL;
    for (const char *at = output; regexec(&pattern, at, PARTS, parts, at > output ? REG_NOTBOL : 0) == 0;
         at += parts[WHOLE].rm_eo) {
        if (parts[NAME].rm_so >= 0) {
            char *name = text_format("%.*s", parts[NAME].rm_eo - parts[NAME].rm_so, at + parts[NAME].rm_so);
            bool repeats = claim && text_equal(claim->name, name);
            claim = claims_add(claims, name, at + parts[WHOLE].rm_eo - output);
            claim->repeats = repeats;
            free(name);
        } else if (claim && !claim->iterations) {
            int decimals = MAX(parts[DECIMALS].rm_eo - parts[DECIMALS].rm_so - 1, 0);
            claim->offset = at + parts[WHOLE].rm_so - output;
            claim->iterations = strtoull(at + parts[COUNT].rm_so, NULL, 10);
            claim->tolerance = (double)claim->iterations * pow(10, -decimals) / 2 + 1;
            *array_push(&claim->samples) = strtod(at + parts[TIME].rm_so, NULL) * (double)claim->iterations;
        }
    }
    regfree(&pattern);
    return claims->count || strstr(output, "PASS") || error_set(error, "it has neither figures nor PASS");
}

static bool is_time_of_day_or_monotonic(const struct clock_reading *reading)
{
    return reading->clock == CLOCK_REALTIME || reading->clock == CLOCK_MONOTONIC;
}

/* A timer is started by time.Now, which reads both clocks, and stopped by time.Since, which reads one. */
static bool is_now(const struct stretch *stretch, size_t index)
{
    for (size_t before = index; before-- > 0;)
        if (stretch_at(stretch, before)->thread == stretch_at(stretch, index)->thread)
            return stretch_at(stretch, before)->clock == CLOCK_REALTIME &&
                   stretch_at(stretch, index)->clock == CLOCK_MONOTONIC;
    return false;
}

/* Takes `last` to start and stop the timer, and readings with the same callers to do so too. The first lap
 * may begin at any start, as ResetTimer is another caller. */
static bool find_before(const struct claim *claim, const struct stretch *stretch, struct lap last,
                        lap_list *laps)
{
    double left = claim->samples.items[0];
    size_t stop = last.stop, start = 0;
    laps->count = 0;
    for (size_t i = last.stop; i-- > 0 && left > 0;) {
        uint64_t callers = stretch_at(stretch, i)->callers;
        if (is_now(stretch, i)) {
            start = callers == stretch_at(stretch, last.start)->callers ? i : start;
            if (fabs(laps_add(laps, stretch, i, stop) - left) <= claim->tolerance)
                return true;
            laps->count--;
        } else if (callers == stretch_at(stretch, last.stop)->callers) {
            if (!start)
                return false;
            left -= laps_add(laps, stretch, start, stop);
            stop = i;
            start = 0;
        }
    }
    return false;
}

static bool has_called_now(const struct stretch *stretch, uint32_t thread)
{
    for (size_t i = stretch->picked.count; i-- > 0;)
        if (stretch_at(stretch, i)->thread == thread && stretch_at(stretch, i)->clock == CLOCK_REALTIME)
            return true;
    return false;
}

static bool find_laps(struct claim *claim, const struct stretch *stretch, lap_list *laps)
{
    enum { MOST_STARTS = 64 }; /* The collector and the benchmark may call time.Now after the timer has. */
    size_t count = stretch->picked.count, starts = 0;
    for (size_t start = count; start-- > 0 && starts < MOST_STARTS;) {
        if (!is_now(stretch, start))
            continue;
        starts++;
        for (size_t stop = start + 1; stop < count; stop++)
            if (!is_now(stretch, stop) && stretch_at(stretch, stop)->clock == CLOCK_MONOTONIC &&
                has_called_now(stretch, stretch_at(stretch, stop)->thread) &&
                find_before(claim, stretch, (struct lap){start, stop, 0}, laps))
                return true;
    }
    return false;
}

/* Its runtime would pre-empt a benchmark all the time on a faster clock. The first count warms up the second.
 */
const struct harness go_harness = {
    "go",
    "Go's testing",
    .marks = {"test.benchtime"},
    .trigger = "-test.bench",
    .runner_flag = "-test.paniconexit0",
    .defaults = {"-test.run=^$", "-test.bench=.", "-test.benchtime=1ms", "-test.count=2"},
    .nanoseconds = 1,
    .progress_file = OUTPUT_FILE,
    .read = read_report,
    .times_with = is_time_of_day_or_monotonic,
    .find_laps = find_laps,
};
