/* The reports of benchmark harnesses. Each adapter in turn matches one against made-up readings of the clock.
 */
#include "fuzz.h"

#include <sys/stat.h>
#include <unistd.h>

#include "harness/plan.h"

/* Criterion reads all three of its files from the input. */
static void link_files(void)
{
    static const char *const folders[] = {"criterion", "criterion/a", "criterion/a/new"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        mkdir(folders[i], 0700);
    if (symlink("input", OUTPUT_FILE) || symlink("input", REPORT_FILE) ||
        symlink("../../../input", "criterion/a/new/sample.json") ||
        symlink("../../../input", "criterion/a/new/benchmark.json"))
        fatal("cannot link to the input");
}

/* Every clock is read each microsecond. */
static void read_clocks(reading_list *readings)
{
    static const clockid_t clocks[] = {CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_MONOTONIC,
                                       CLOCK_THREAD_CPUTIME_ID};
    for (uint64_t i = 0; i < 110 * COUNT_OF(clocks); i++)
        *array_push(readings) =
            (struct clock_reading){i / COUNT_OF(clocks) * 1000, clocks[i % COUNT_OF(clocks)]};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct harness *harnesses[] = {&google_harness,  &catch2_harness, &criterion_harness,
                                         &libtest_harness, &go_harness,     &pytest_harness};
    fuzz_file(data, size);
    if (access(REPORT_FILE, F_OK) != 0)
        link_files();
    for (size_t i = 0; i < COUNT_OF(harnesses); i++) {
        struct lap_plan plan = {0};
        warning_list warnings = {0};
        read_clocks(&plan.readings);
        if (plan_laps(&plan, harnesses[i], ".", 1, &warnings, &(struct error){0}))
            array_each(lap, &plan.laps)
                assert(lap->start < lap->stop && plan.benchmarks.items[lap->benchmark].iterations);
        warnings_clear(&warnings);
        lap_plan_clear(&plan);
    }
    return 0;
}
