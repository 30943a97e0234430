/* Google Benchmark. Its CPU time is the one to go by, since a benchmark can set the other for itself. */
#include "harness/adapter.h"

static double nanoseconds_in(const char *unit)
{
    return text_equal(unit, "s") ? 1e9 : text_equal(unit, "ms") ? 1e6 : text_equal(unit, "us") ? 1e3 : 1;
}

static bool read_run(json_t *run, struct claim *claim)
{
    const char *unit, *problem = NULL;
    json_int_t iterations, repetition = 0;
    double time;
    if (json_unpack(run, "{sI sF ss s?I s?s s?s}", "iterations", &iterations, "cpu_time", &time, "time_unit",
                    &unit, "repetition_index", &repetition, "error_message", &problem, "skip_message",
                    &problem) != 0)
        return false;
    claim->repeats = repetition > 0;
    claim->problem = problem ? text_format("it skipped itself: %s", problem) : NULL;
    claim->iterations = iterations;
    *array_push(&claim->samples) = time * nanoseconds_in(unit) * (double)iterations;
    return true;
}

static bool read_report(UNUSED const char *folder, const char *report, claim_list *claims,
                        struct error *error)
{
    json_error_t problem;
    json_t *json = json_loads(*report ? report : "{}", 0, &problem), *run;
    bool is_read = json || error_set(error, "line %d: %s", problem.line, problem.text);
    size_t index, offset = 0;
    json_array_foreach(json_object_get(json, "benchmarks"), index, run) {
        const char *name, *kind;
        offset = offset_of_text(report, offset, "\"run_type\"");
        is_read = is_read && json_unpack(run, "{ss ss}", "name", &name, "run_type", &kind) == 0 &&
                  (!text_equal(kind, "iteration") || read_run(run, claims_add(claims, name, offset)));
        offset += offset != SIZE_MAX;
        if (!is_read)
            error_set(error, "a benchmark lacks its name, iterations or time");
    }
    json_decref(json);
    return is_read;
}

static bool is_of_cpu_time(const struct clock_reading *reading)
{
    return reading->clock == CLOCK_THREAD_CPUTIME_ID || reading->clock == CLOCK_PROCESS_CPUTIME_ID;
}

const struct harness google_harness = {
    "google",
    "Google Benchmark",
    .marks = {"--benchmark_min_time", "libbenchmark.so", "libbenchmark_main.so"},
    .flags = {"--benchmark_out=" SCRATCH_ALIAS "/" REPORT_FILE, "--benchmark_out_format=json",
              "--benchmark_report_aggregates_only=false"},
    .variables = {"BENCHMARK_MIN_WARMUP_TIME=0.000001"}, /* A release before 1.7 would refuse the flag. */
    .nanoseconds = 500,
    .progress_file = REPORT_FILE,
    .read = read_report,
    .times_with = is_of_cpu_time,
    .find_laps = laps_find,
};
