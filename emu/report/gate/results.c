#include "report/gate/results.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "base/text.h"
#include "report/gate/stored.h"
#include "report/json.h"
#include "report/printable.h"

static const struct stored_kind results_kind = {"results file", 1,
                                                "Make one with: cyclometer check --shard I/N --save FILE"};

bool results_plan(struct results *results, const struct suite *suite, struct job_choice choice,
                  struct error *error)
{
    *results = (struct results){.suite = suite};
    size_t matches = 0;
    array_each(job, &suite->jobs) {
        struct result *result = array_push(&results->all);
        result->job = job;
        if (!choice.pattern || fnmatch(choice.pattern, job->benchmark->name, FNM_CASEFOLD) == 0)
            result->is_wanted = matches++ % choice.shard_count == choice.shard - 1;
    }
    return matches || error_set(error, "no benchmark in %s is named '%s'", suite->path, choice.pattern);
}

result_list results_flatten(const struct results *results)
{
    result_list list = {0};
    array_each(result, &results->all) {
        if (result->is_wanted && (result->problem || !result->parts.count))
            *array_push(&list) = result;
        else if (result->is_wanted)
            array_each(part, &result->parts)
                *array_push(&list) = part;
    }
    return list;
}

static struct result *add_named_part(struct result *result, char *name)
{
    struct result *part = array_push(&result->parts);
    *part = (struct result){result->job, .is_wanted = true, .is_done = true};
    part->name = name;
    return part;
}

struct result *result_add_part(struct result *result, const char *name)
{
    char *visible = printable(name), *whole = text_format("%s/%s", result->job->benchmark->name, visible);
    free(visible);
    return add_named_part(result, whole);
}

void result_clear(struct result *result)
{
    array_each(part, &result->parts)
        result_clear(part);
    free(result->parts.items);
    free(result->name);
    free(result->problem);
    measurement_clear(&result->measurement);
}

void results_clear(struct results *results)
{
    array_each(result, &results->all)
        result_clear(result);
    free(results->all.items);
    *results = (struct results){0};
}

const char *result_cpu(const struct result *result)
{
    if (result->measurement.cpu)
        return result->measurement.cpu;
    return result->job->cpu_name ? result->job->cpu_name : "default";
}

json_t *result_to_json(const struct result *result)
{
    const struct measurement *measurement = &result->measurement;
    if (!result->problem && !result->parts.count)
        return measurement_to_json(measurement);
    if (!result->problem) {
        json_t *parts = json_object();
        array_each(part, &result->parts)
            json_object_set_new(parts, part->name, result_to_json(part));
        return json_pack("{so}", "parts", parts);
    }
    return json_pack("{so ss* so}", "problem", json_text(result->problem), "cpu", measurement->cpu,
                     "warnings", json_warnings(&measurement->warnings));
}

bool result_from_json(struct result *result, json_t *json, struct error *error)
{
    const char *name, *problem = json_string_value(json_object_get(json, "problem"));
    json_t *part;
    json_object_foreach(json_object_get(json, "parts"), name, part)
        if (!result_from_json(add_named_part(result, text_copy(name)), part, error))
            return false;
    if (result->parts.count)
        return result->is_done = true;
    const char *cpu = json_string_value(json_object_get(json, "cpu"));
    if (problem) {
        result->problem = text_copy(problem);
        result->measurement.cpu = cpu ? measurement_keep(&result->measurement, cpu) : NULL;
    }
    result->is_done = problem ? measurement_read_warnings(&result->measurement, json, error)
                              : measurement_from_json(&result->measurement, json, error);
    return result->is_done;
}

/* Every job has an item, which is null if it was left to another shard. */
bool results_save(const struct results *results, const char *path, struct error *error)
{
    json_t *json = stored_new(&results_kind), *items = json_array();
    array_each(result, &results->all)
        json_array_append_new(items, result->is_done ? result_to_json(result) : json_null());
    json_object_update_new(json, json_pack("{ss ss so}", "version", CYCLOMETER_VERSION, "suite",
                                           results->suite->digest, "jobs", items));
    bool saved = stored_write(json, path, error);
    json_decref(json);
    return saved;
}

static bool merge_file(struct results *results, json_t *json, const char *path, struct error *error)
{
    const char *version, *digest;
    json_t *items;
    json_error_t problem;
    if (json_unpack_ex(json, &problem, 0, "{ss ss so}", "version", &version, "suite", &digest, "jobs",
                       &items)) {
        error_set(error, "%s", problem.text);
        return stored_is_damaged(&results_kind, path, error);
    }
    if (!text_equal(version, CYCLOMETER_VERSION))
        return error_set(
            error, "%s is from Cyclometer %s, but this is " CYCLOMETER_VERSION ". Run that shard again.",
            path, version);
    if (!text_equal(digest, results->suite->digest))
        return error_set(error,
                         "%s is from another suite than %s, or an earlier state of it. Run that shard again.",
                         path, results->suite->path);

    array_each(result, &results->all) {
        json_t *item = json_array_get(items, result - results->all.items);
        if (!result->is_wanted || !json_is_object(item))
            continue;
        if (result->is_done)
            return error_set(error, "%s repeats %s on %s. Merge each shard of one run once.", path,
                             result->job->benchmark->name, result_cpu(result));
        if (!result_from_json(result, item, error))
            return stored_is_damaged(&results_kind, path, error);
    }
    return true;
}

bool results_merge(struct results *results, const text_list *paths, struct error *error)
{
    array_each(path, paths) {
        json_t *json = stored_read(&results_kind, *path, error);
        bool merged = json && merge_file(results, json, *path, error);
        json_decref(json);
        if (!merged)
            return false;
    }
    array_each(result, &results->all)
        if (result->is_wanted && !result->is_done)
            return error_set(error, "a shard is missing: none of the files has %s on %s",
                             result->job->benchmark->name, result_cpu(result));
    return true;
}

char *benchmark_profile_path(const char *folder, const char *benchmark, const char *cpu)
{
    char *name = text_format("%s.%s.db", benchmark, cpu), *path = text_format("%s/", folder);
    for (const char *at = name; *at; at++)
        text_append(&path, strchr("/%", *at) ? "%%%02X" : "%c", *at);
    free(name);
    return path;
}
