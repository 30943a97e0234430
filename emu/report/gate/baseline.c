#include "report/gate/baseline.h"

#include <errno.h>
#include <unistd.h>

#include "base/text.h"
#include "report/gate/stored.h"

static const struct stored_kind baseline_kind = {
    "baseline", 1, "Restore it, or make it again with: cyclometer check --update"};

static bool read_entries(struct baseline *baseline, struct error *error)
{
    if (!json_is_object(baseline->benchmarks))
        return error_set(error, "it has no benchmarks");
    const char *benchmark, *cpu;
    json_t *cpus, *measurement;
    json_object_foreach(baseline->benchmarks, benchmark, cpus) {
        json_object_foreach(cpus, cpu, measurement) {
            struct baseline_entry *entry = array_push(&baseline->entries);
            entry->benchmark = text_copy(benchmark);
            if (!measurement_from_json(&entry->measurement, measurement, error))
                return error_set(error, "in %s on %s, %s", benchmark, cpu, error->message);
        }
    }
    return true;
}

bool baseline_read(struct baseline *baseline, const char *path, struct error *error)
{
    *baseline = (struct baseline){0};
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return true;
    json_t *json = stored_read(&baseline_kind, path, error);
    if (!json)
        return false;
    baseline->benchmarks = json_incref(json_object_get(json, "benchmarks"));
    json_decref(json);
    if (read_entries(baseline, error))
        return true;
    baseline_clear(baseline);
    return stored_is_damaged(&baseline_kind, path, error);
}

void baseline_clear(struct baseline *baseline)
{
    array_each(entry, &baseline->entries) {
        free(entry->benchmark);
        measurement_clear(&entry->measurement);
    }
    free(baseline->entries.items);
    json_decref(baseline->benchmarks);
    *baseline = (struct baseline){0};
}

bool baseline_can_replace(const char *path, struct error *error)
{
    return stored_can_replace(&baseline_kind, path, error);
}

const struct measurement *baseline_find(const struct baseline *baseline, const char *benchmark,
                                        const char *cpu)
{
    array_each(entry, &baseline->entries)
        if (text_equal(entry->benchmark, benchmark) && text_equal(entry->measurement.cpu, cpu))
            return &entry->measurement;
    return NULL;
}

static void add_result(json_t *benchmarks, const struct result *result)
{
    if (!json_object_get(benchmarks, result_name(result)))
        json_object_set_new(benchmarks, result_name(result), json_object());
    json_object_set_new(
        json_object_get(benchmarks, result_name(result)), result->measurement.cpu,
        measurement_to_abridged_json(&result->measurement, limits_events(&result->job->benchmark->limits)));
}

static bool is_left_alone(const struct results *results, const char *name)
{
    const struct benchmark *owner = suite_find_owner(results->suite, name);
    array_each(result, &results->all)
        if (result->job->benchmark == owner && !result->is_wanted)
            return true;
    return false;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Releases `object`. */
static json_t *sorted(json_t *object, int depth)
{
    text_list names = {0};
    const char *name;
    json_t *value, *copy = json_object();
    json_object_foreach(object, name, value)
        *array_push(&names) = name;
    array_sort(&names, compare_names);
    array_each(each, &names) {
        value = json_incref(json_object_get(object, *each));
        json_object_set_new(copy, *each, depth > 1 ? sorted(value, depth - 1) : value);
    }
    free(names.items);
    json_decref(object);
    return copy;
}

bool baseline_write(const struct baseline *old, const struct results *results, struct error *error)
{
    json_t *json = stored_new(&baseline_kind), *benchmarks = json_object(), *cpus;
    const char *name;
    json_object_foreach(old->benchmarks, name, cpus)
        if (is_left_alone(results, name))
            json_object_set(benchmarks, name, cpus);
    result_list wanted = results_flatten(results);
    array_each(result, &wanted)
        add_result(benchmarks, *result);
    free(wanted.items);
    json_object_set_new(json, "benchmarks", sorted(benchmarks, 2));
    bool written = stored_write(json, results->suite->baseline_path, error);
    json_decref(json);
    return written;
}
