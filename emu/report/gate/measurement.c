#include "report/gate/measurement.h"

#include "base/text.h"
#include "report/printable.h"

static const struct {
    const char *name, *plural;
} kinds[] = {
    [BREAKDOWN_FUNCTIONS] = {"function", "functions"},
    [BREAKDOWN_LINES] = {"line", "lines"},
    [BREAKDOWN_REGIONS] = {"region", "regions"},
};

const char *const per_names[] = {
    [PER_RUN] = "run", [PER_CALL] = "call", [PER_VISIT] = "visit", [PER_ITERATION] = "iteration", NULL};

bool measuring_check(const struct measuring *how, struct error *error)
{
    const struct query *query = &how->query;
    if (how->per == PER_CALL && !query->function)
        return error_set(error, "a figure per call needs a function");
    if (how->per >= PER_VISIT && !query->region)
        return error_set(error, "a figure per %s needs a region", per_names[how->per]);
    if (how->limited & EVENT_BIT(EVENT_CALLS) && !query->function && !query->region)
        return error_set(error, "a limit on calls needs a function, such as malloc, or a region");
    if (how->limited & EVENT_BIT(EVENT_ELAPSED_CYCLES) && query->function)
        return error_set(
            error, "a limit on elapsed_cycles needs a region, or the whole run, in place of a function");
    return true;
}

void measurement_add_layout(struct measurement *measurement, const struct measurement *other)
{
    figures_widen(&measurement->least.own, &measurement->most.own, &other->total);
    figures_widen(&measurement->least.others, &measurement->most.others, &other->others);
    measurement->layouts++;
    array_each(warning, &other->warnings)
        if (warning->spoils)
            warnings_merge(&measurement->warnings, &(warning_list){warning, .count = 1});
}

const char *breakdown_name(enum breakdown_kind kind)
{
    return kinds[kind].name;
}

const char *breakdown_plural(enum breakdown_kind kind)
{
    return kinds[kind].plural;
}

const char *measurement_keep(struct measurement *measurement, const char *text)
{
    char *valid = printable_utf8(text);
    const char *kept = names_intern(&measurement->strings, valid)->text;
    free(valid);
    return kept;
}

static int compare_entries(const void *a, const void *b)
{
    const struct entry *first = a, *second = b;
    int order = strcmp(first->key, second->key);
    return order ? order : (first->offset > second->offset) - (first->offset < second->offset);
}

static int compare_libraries(const void *a, const void *b)
{
    const struct library *first = a, *second = b;
    int order = strcmp(first->name, second->name);
    return order ? order : strcmp(first->build_id, second->build_id);
}

void measurement_sort(struct measurement *measurement)
{
    for (enum breakdown_kind kind = 0; kind < BREAKDOWN_COUNT; kind++)
        array_sort(&measurement->breakdowns[kind].entries, compare_entries);
    array_sort(&measurement->libraries, compare_libraries);
}

bool measurement_is_large(const struct measurement *measurement, const struct entry *entry, event_set events,
                          double share)
{
    for (enum event event = 0; event < EVENT_COUNT; event++) {
        uint64_t figure = entry->figures.of[event];
        if (events & EVENT_BIT(event) && figure &&
            (double)figure >= share * (double)measurement->total.of[event])
            return true;
    }
    return false;
}

void measurement_clear(struct measurement *measurement)
{
    for (enum breakdown_kind kind = 0; kind < BREAKDOWN_COUNT; kind++)
        free(measurement->breakdowns[kind].entries.items);
    free(measurement->libraries.items);
    warnings_clear(&measurement->warnings);
    names_clear(&measurement->strings);
    *measurement = (struct measurement){0};
}
