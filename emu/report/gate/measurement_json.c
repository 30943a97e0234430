/* A measurement as baselines and saved results hold it. Readers pass over members and events that
 * they do not know, so adding one needs no new format. */
#include <math.h>

#include "base/text.h"
#include "report/gate/cause.h"
#include "report/gate/measurement.h"
#include "report/json.h"

enum { LARGEST_OFFSET = 1 << 29 };

/* Writing */

static json_t *add_nonzero_figures(json_t *object, const struct figures *figures, event_set events)
{
    for (enum event event = 0; event < EVENT_COUNT; event++)
        if (events & EVENT_BIT(event) && figures->of[event])
            json_object_set_new(object, event_name(event), json_figure(figures, event));
    return object;
}

static json_t *entry_to_json(const struct entry *entry, enum breakdown_kind kind, event_set events)
{
    json_t *row = kind == BREAKDOWN_LINES
                      ? json_pack("{ss ss si si}", "name", entry->name, "function", entry->key, "offset",
                                  entry->offset, "extent", entry->extent)
                      : json_pack("{ss}", "name", entry->name);
    return add_nonzero_figures(row, &entry->figures, events);
}

/* What to write of one breakdown: `events`, for the entries that have `share` of one of `chosen_by`. */
struct extract {
    event_set events, chosen_by;
    double share;
};

static json_t *breakdown_to_json(const struct measurement *measurement, enum breakdown_kind kind,
                                 struct extract extract)
{
    const struct breakdown *breakdown = &measurement->breakdowns[kind];
    event_set events = extract.events & breakdown->events;
    json_t *names = json_array(), *rows = json_array();
    for (enum event event = 0; event < EVENT_COUNT; event++)
        if (events & EVENT_BIT(event))
            json_array_append_new(names, json_string(event_name(event)));

    struct figures rest = {0};
    array_each(entry, &breakdown->entries) {
        if (extract.share == 0 || measurement_is_large(measurement, entry, extract.chosen_by, extract.share))
            json_array_append_new(rows, entry_to_json(entry, kind, events));
        else
            figures_add(&rest, &entry->figures);
    }
    bool whole = json_array_size(rows) == breakdown->entries.count;
    return json_pack("{so so so*}", "events", names, "rows", rows, "rest",
                     whole ? NULL : add_nonzero_figures(json_object(), &rest, events));
}

static json_t *add_others(json_t *object, const struct figures *others, event_set events)
{
    json_t *figures = add_nonzero_figures(json_object(), others, events);
    if (json_object_size(figures))
        json_object_set(object, "other_threads", figures);
    json_decref(figures);
    return object;
}

static json_t *work_to_json(const struct work *work, event_set events)
{
    return add_others(json_pack("{so}", "total", add_nonzero_figures(json_object(), &work->own, events)),
                      &work->others, events);
}

json_t *measurement_add_spread(json_t *object, const struct measurement *measurement)
{
    add_others(object, &measurement->others, measurement->events);
    if (measurement->layouts > 1)
        json_object_update_new(object,
                               json_pack("{si so so}", "layouts", measurement->layouts, "least",
                                         work_to_json(&measurement->least, measurement->events), "most",
                                         work_to_json(&measurement->most, measurement->events)));
    return object;
}

static json_t *to_json(const struct measurement *measurement, const struct extract extracts[BREAKDOWN_COUNT])
{
    struct event_list events = event_list_of(measurement->events);
    json_t *libraries = json_array();
    array_each(library, &measurement->libraries)
        json_array_append_new(libraries,
                              json_pack("{ss ss}", "name", library->name, "build_id", library->build_id));

    json_t *json =
        json_pack("{ss ss ss si sb ss ss so so}", "version", measurement->version, "cpu", measurement->cpu,
                  "model", measurement->model_digest, "rules", measurement->rules, "cold", measurement->cold,
                  "selection", measurement->selection, "mix", measurement->mix, "libraries", libraries,
                  "total", json_add_figures(json_object(), &measurement->total, &events));
    measurement_add_spread(json, measurement);
    if (measurement->total.is_mean)
        json_object_set_new(json, "mean", json_true());
    if (measurement->coverage)
        json_object_set_new(json, "coverage", json_string(measurement->coverage));
    for (enum breakdown_kind kind = 0; kind < BREAKDOWN_COUNT; kind++)
        if (measurement->breakdowns[kind].entries.count)
            json_object_set_new(json, breakdown_plural(kind),
                                breakdown_to_json(measurement, kind, extracts[kind]));
    return json;
}

json_t *measurement_to_json(const struct measurement *measurement)
{
    struct extract all = {.events = measurement->events};
    json_t *json = to_json(measurement, (struct extract[]){all, all, all});
    json_object_set_new(json, "warnings", json_warnings(&measurement->warnings));
    return json;
}

json_t *measurement_to_abridged_json(const struct measurement *measurement, event_set gated)
{
    event_set key_events = EVENT_BIT(EVENT_CYCLES) | EVENT_BIT(EVENT_INSTRUCTIONS) | gated;
    const struct extract extracts[] = {
        [BREAKDOWN_FUNCTIONS] = {key_events | cause_events(), key_events, ABRIDGED_FUNCTION_SHARE},
        [BREAKDOWN_LINES] = {key_events, key_events, ABRIDGED_LINE_SHARE},
        [BREAKDOWN_REGIONS] = {key_events | cause_events()},
    };
    return to_json(measurement, extracts);
}

/* Reading */

static bool unpack(json_t *json, struct error *error, const char *format, ...)
{
    json_error_t problem;
    va_list arguments;
    va_start(arguments, format);
    int failed = json_vunpack_ex(json, &problem, 0, format, arguments);
    va_end(arguments);
    return !failed || error_set(error, "%s", problem.text);
}

static bool read_figures(struct figures *figures, const struct measurement *measurement, const json_t *object,
                         struct error *error)
{
    figures->is_mean = measurement->total.is_mean;
    if (!json_is_object(object))
        return error_set(error, "figures must be an object");
    for (enum event event = 0; event < EVENT_COUNT; event++) {
        const json_t *member = json_object_get(object, event_name(event));
        double value = json_number_value(member) * (double)figure_unit(figures, event);
        if (member && (!json_is_number(member) || value < 0 || value > (double)LARGEST_FIGURE))
            return error_set(error, "%s is not a count", event_name(event));
        figures->of[event] = llround(value);
    }
    return true;
}

static bool read_entry(struct measurement *measurement, struct entry *entry, json_t *row, struct error *error)
{
    const char *name, *function = NULL;
    if (!unpack(row, error, "{ss s?s s?i s?i}", "name", &name, "function", &function, "offset",
                &entry->offset, "extent", &entry->extent))
        return false;
    if (labs(entry->offset) > LARGEST_OFFSET || labs(entry->extent) > LARGEST_OFFSET)
        return error_set(error, "no function has as many lines as that of %s", name);
    entry->name = measurement_keep(measurement, name);
    entry->key = function ? measurement_keep(measurement, function) : entry->name;
    return read_figures(&entry->figures, measurement, row, error);
}

static bool read_breakdown(struct measurement *measurement, struct breakdown *breakdown, json_t *json,
                           struct error *error)
{
    json_t *names, *rows, *rest = NULL;
    if (!json) {
        breakdown->events = measurement->events & PROFILE_EVENTS;
        return true;
    }
    if (!unpack(json, error, "{so so s?o}", "events", &names, "rows", &rows, "rest", &rest))
        return false;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        enum event event;
        if (name && event_from_name(name, &event))
            breakdown->events |= EVENT_BIT(event);
    }
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!read_entry(measurement, array_push(&breakdown->entries), json_array_get(rows, i), error))
            return false;
    breakdown->rest.name = breakdown->rest.key = rest ? ENTRY_REST : NULL;
    return !rest || read_figures(&breakdown->rest.figures, measurement, rest, error);
}

static bool read_work(struct work *work, const struct measurement *measurement, json_t *json,
                      struct error *error)
{
    json_t *total, *others = NULL;
    work->others.is_mean = measurement->total.is_mean;
    return unpack(json, error, "{so s?o}", "total", &total, "other_threads", &others) &&
           read_figures(&work->own, measurement, total, error) &&
           (!others || read_figures(&work->others, measurement, others, error));
}

static bool read_totals(struct measurement *measurement, json_t *json, struct error *error)
{
    json_t *least = json, *most = json;
    struct work work = {0};
    measurement->layouts = 1;
    measurement->total.is_mean = json_is_true(json_object_get(json, "mean"));
    if (!unpack(json, error, "{s?i s?o s?o}", "layouts", &measurement->layouts, "least", &least, "most",
                &most) ||
        !read_work(&work, measurement, json, error))
        return false;
    measurement->total = work.own;
    measurement->others = work.others;
    for (enum event event = 0; event < EVENT_COUNT; event++)
        if (json_object_get(json_object_get(json, "total"), event_name(event)))
            measurement->events |= EVENT_BIT(event);
    return read_work(&measurement->least, measurement, least, error) &&
           read_work(&measurement->most, measurement, most, error);
}

bool measurement_read_warnings(struct measurement *measurement, const json_t *json, struct error *error)
{
    const json_t *warnings = json_object_get(json, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const char *name, *text;
        int spoils;
        enum warning_kind kind;
        if (!unpack(json_array_get(warnings, i), error, "{ss ss sb}", "name", &name, "text", &text, "spoils",
                    &spoils))
            return false;
        warning_from_name(name, &kind);
        warnings_add(&measurement->warnings, kind, NULL, "%s", text)->spoils = spoils;
    }
    return true;
}

static bool read_libraries(struct measurement *measurement, const json_t *json, struct error *error)
{
    const json_t *libraries = json_object_get(json, "libraries");
    const char *name, *build_id;
    for (size_t i = 0; i < json_array_size(libraries); i++) {
        if (!unpack(json_array_get(libraries, i), error, "{ss ss}", "name", &name, "build_id", &build_id))
            return false;
        *array_push(&measurement->libraries) =
            (struct library){measurement_keep(measurement, name), measurement_keep(measurement, build_id)};
    }
    return true;
}

bool measurement_from_json(struct measurement *measurement, json_t *json, struct error *error)
{
    *measurement = (struct measurement){0};
    const struct {
        const char *member, **text;
    } texts[] = {
        {"version", &measurement->version},
        {"cpu", &measurement->cpu},
        {"model", &measurement->model_digest},
        {"selection", &measurement->selection},
        {"mix", &measurement->mix},
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (!unpack(json, error, "{ss}", texts[i].member, texts[i].text))
            return false;
        *texts[i].text = measurement_keep(measurement, *texts[i].text);
    }

    measurement->cold = json_is_true(json_object_get(json, "cold"));
    const char *coverage = json_string_value(json_object_get(json, "coverage"));
    measurement->coverage = coverage ? measurement_keep(measurement, coverage) : NULL;
    if (!unpack(json, error, "{si}", "rules", &measurement->rules) || !read_totals(measurement, json, error))
        return false;

    for (enum breakdown_kind kind = 0; kind < BREAKDOWN_COUNT; kind++)
        if (!read_breakdown(measurement, &measurement->breakdowns[kind],
                            json_object_get(json, breakdown_plural(kind)), error))
            return false;
    if (!read_libraries(measurement, json, error) || !measurement_read_warnings(measurement, json, error))
        return false;
    measurement_sort(measurement);
    return true;
}
