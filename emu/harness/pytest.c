/* pytest-benchmark, which writes its report only at the end. */
#include "harness/adapter.h"

static bool read_benchmark(json_t *benchmark, claim_list *claims)
{
    const char *name;
    json_int_t iterations;
    json_t *means, *mean;
    size_t index;
    if (json_unpack(benchmark, "{ss s{sI so}}", "name", &name, "stats", "iterations", &iterations, "data",
                    &means) != 0)
        return false;
    struct claim *claim = claims_add(claims, name, SIZE_MAX);
    json_array_foreach(means, index, mean) {
        claim->iterations += iterations;
        *array_push(&claim->samples) = json_number_value(mean) * (double)iterations * 1e9;
    }
    return true;
}

static bool read_report(UNUSED const char *folder, const char *report, claim_list *claims,
                        struct error *error)
{
    json_error_t problem;
    json_t *json = json_loads(*report ? report : "{}", 0, &problem), *benchmark;
    bool is_read = json || error_set(error, "line %d: %s", problem.line, problem.text);
    size_t index;
    json_array_foreach(json_object_get(json, "benchmarks"), index, benchmark)
        is_read = is_read && (read_benchmark(benchmark, claims) ||
                              error_set(error, "a benchmark lacks its name or its data"));
    json_decref(json);
    return is_read;
}

/* With no caches written, the second run is as the first. */
const struct harness pytest_harness = {
    "pytest",
    "pytest-benchmark",
    .commands = {"pytest", "pytest-3", "py.test", "-mpytest"},
    .trigger = "--benchmark",
    .flags = {"--benchmark-json=" SCRATCH_ALIAS "/" REPORT_FILE,
              "--benchmark-storage=" SCRATCH_ALIAS "/storage", "-pno:cacheprovider"},
    .defaults = {"--benchmark-only", "--benchmark-min-time=0.2"},
    .variables = {"PYTHONDONTWRITEBYTECODE=1"},
    .nanoseconds = 500,
    .progress_file = REPORT_FILE,
    .needs_own_path = true, /* to start Python again, and to find its virtual environment */
    .read = read_report,
    .find_laps = laps_find,
};
