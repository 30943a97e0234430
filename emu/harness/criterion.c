/* Criterion.rs, which leaves a folder for each benchmark. */
#include <glob.h>
#include <math.h>

#include "harness/adapter.h"

#define HOME "criterion"

static json_t *load_beside(const char *path, const char *name)
{
    char *other = text_format("%.*s%s", (int)(basename(path) - path), path, name);
    json_t *json = json_load_file(other, 0, NULL);
    free(other);
    return json;
}

static bool read_benchmark(const char *path, const char *output, claim_list *claims)
{
    json_t *names = load_beside(path, "benchmark.json"), *sample = load_beside(path, "sample.json"), *counts,
           *times;
    const char *name, *title;
    bool is_read = json_unpack(names, "{ss ss}", "full_id", &name, "title", &title) == 0 &&
                   json_unpack(sample, "{so so}", "iters", &counts, "times", &times) == 0;
    if (is_read) {
        char *afterwards = text_format("Benchmarking %s: Analyzing", title);
        struct claim *claim = claims_add(claims, name, offset_of_text(output, 0, afterwards));
        for (size_t i = 0; i < json_array_size(times); i++) {
            claim->iterations += llround(json_number_value(json_array_get(counts, i)));
            *array_push(&claim->samples) = json_number_value(json_array_get(times, i));
        }
        is_read = claim->offset != SIZE_MAX;
        free(afterwards);
    }
    json_decref(names);
    json_decref(sample);
    return is_read;
}

static int compare_offsets(const void *a, const void *b)
{
    const struct claim *first = a, *second = b;
    return (first->offset > second->offset) - (first->offset < second->offset);
}

/* A folder is for a group, a function and a parameter, of which the last two may be missing. */
static bool read_report(const char *folder, const char *output, claim_list *claims, struct error *error)
{
    static const char *const levels[] = {"*", "*/*", "*/*/*"};
    bool is_read = true;
    for (size_t level = 0; level < COUNT_OF(levels); level++) {
        char *pattern = text_format("%s/" HOME "/%s/new/sample.json", folder, levels[level]);
        glob_t found = {0};
        glob(pattern, 0, NULL, &found);
        for (size_t i = 0; is_read && i < found.gl_pathc; i++)
            is_read = read_benchmark(found.gl_pathv[i], output, claims) ||
                      error_set(error, "%s is not as expected", found.gl_pathv[i] + strlen(folder) + 1);
        globfree(&found);
        free(pattern);
    }
    array_sort(claims, compare_offsets);
    return is_read;
}

const struct harness criterion_harness = {
    "criterion",
    "Criterion",
    .marks = {"CRITERION_HOME"},
    .trigger = "--bench",
    .runner_flag = "--bench",
    .defaults = {"--bench", "--sample-size=10", "--nresamples=10", "--noplot"},
    .variables = {"CRITERION_HOME=" SCRATCH_ALIAS "/" HOME},
    .nanoseconds = 3000,
    .progress_file = OUTPUT_FILE,
    .read = read_report,
    .find_laps = laps_find,
};
