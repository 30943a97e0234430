/* Rust's own #[bench]. It reports only the median time of an iteration, from its last round of samples. */
#include <math.h>

#include "harness/adapter.h"

/* A round is so many samples, and then as many with more iterations each. */
enum { SAMPLES = 50, LONGER = 5, SAMPLES_TO_COUNT = 10 };

static bool read_report(UNUSED const char *folder, const char *output, claim_list *claims,
                        struct error *error)
{
    bool has_suite = false;
    for (const char *line = output; *line; line = strchrnul(line, '\n'), line += *line != '\0') {
        json_t *event = json_loadb(line, strcspn(line, "\n"), 0, NULL);
        const char *type = json_string_value(json_object_get(event, "type")) ?: "", *name;
        double median;
        has_suite |= text_equal(type, "suite");
        if (text_equal(type, "bench") &&
            json_unpack(event, "{ss sF}", "name", &name, "median", &median) == 0) {
            struct claim *claim = claims_add(claims, name, line - output);
            *array_push(&claim->samples) = median;
        }
        json_decref(event);
    }
    return has_suite || error_set(error, "it has no events in JSON");
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Of the samples whose readings start at `first`. */
static double take_median(const struct stretch *stretch, size_t first, lap_list *laps)
{
    double times[SAMPLES];
    laps->count = 0;
    for (size_t i = SAMPLES; i-- > 0;)
        times[i] = laps_add(laps, stretch, first + 2 * i, first + 2 * i + 1);
    qsort(times, SAMPLES, sizeof *times, compare_times);
    return (times[SAMPLES / 2 - 1] + times[SAMPLES / 2]) / 2;
}

/* The round is timed too, so it has one more reading at each end. */
static bool find_laps(struct claim *claim, const struct stretch *stretch, lap_list *laps)
{
    size_t count = stretch->picked.count, half = (size_t)2 * SAMPLES;
    if (count < 2 * half + 2)
        return false;
    double shorter = take_median(stretch, count - 1 - 2 * half, laps);
    double longer = take_median(stretch, count - 1 - half, laps), median = claim->samples.items[0];
    /* The time of an iteration has been rounded down. */
    double iterations = LONGER * round(longer / (median + 0.5) / LONGER);
    laps->count = SAMPLES_TO_COUNT;
    claim->iterations = median >= 1 ? llround(iterations) * SAMPLES_TO_COUNT : 0;
    return claim->iterations && fabs(longer / iterations - median) <= 1.5 && longer > 2 * shorter;
}

const struct harness libtest_harness = {
    "libtest",
    "libtest",
    .marks = {"RUST_TEST_THREADS", "_ZN4test16test_main_static"},
    .trigger = "--bench",
    .runner_flag = "--bench",
    .defaults = {"--bench", "-Zunstable-options", "--format=json"},
    .variables = {"RUSTC_BOOTSTRAP=1"}, /* JSON is an unstable option. */
    .nanoseconds = 200,
    .progress_file = OUTPUT_FILE,
    .read = read_report,
    .find_laps = find_laps,
};
