/* What running a suite's jobs gave, before any judging. Saving results and merging them again loses
 * nothing, so a suite that is run in shards gives the same output as one run whole. */
#pragma once

#include "report/gate/suite.h"

/* Empty when zeroed. */
struct result {
    const struct job *job;
    bool is_wanted, is_done;
    char *problem; /* why the measurement has at most a CPU and warnings; or NULL */
    struct measurement measurement;

    /* A harness that ran has these in place of a measurement, and each has a name. */
    ARRAY(struct result) parts;
    char *name;
};

typedef ARRAY(const struct result *) result_list;

struct results {
    const struct suite *suite;
    ARRAY(struct result) all; /* one for each of the suite's jobs */
};

struct job_choice {
    const char *pattern;         /* of benchmarks' names, as the shell's; NULL for all */
    uint64_t shard, shard_count; /* From 1. Jobs are dealt out in turn. */
};

/* Fails if the pattern matches nothing. Clear the results whatever happens. */
bool results_plan(struct results *results, const struct suite *suite, struct job_choice choice,
                  struct error *error);
void results_clear(struct results *results);

bool results_save(const struct results *results, const char *path, struct error *error);

/* Fails unless the files, which are from this suite and this Cyclometer, hold every wanted result once. */
bool results_merge(struct results *results, const text_list *paths, struct error *error);

/* Those that are wanted, with its parts in the place of each that has some. The caller frees the items. */
result_list results_flatten(const struct results *results);

/* `name` is the harness's own for it. */
struct result *result_add_part(struct result *result, const char *name);
void result_clear(struct result *result);

static inline const char *result_name(const struct result *result)
{
    return result->name ?: result->job->benchmark->name;
}

/* The model's name; "default" for a job that failed before it had one. */
const char *result_cpu(const struct result *result);

/* FOLDER/BENCHMARK.CPU.db, with a slash in either name spelled %2F so that no two are the same. The caller
 * frees it. */
char *benchmark_profile_path(const char *folder, const char *benchmark, const char *cpu);

/* A finished result's measurement, parts or problem. */
json_t *result_to_json(const struct result *result);
bool result_from_json(struct result *result, json_t *json, struct error *error);
