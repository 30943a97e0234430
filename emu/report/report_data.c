/* Reports for programs to read: JSON and CSV. Both have the same fields. */
#include <inttypes.h>

#include "report/json.h"
#include "report/report.h"

enum field {
    FIELD_CALLS,
    FIELD_INLINED,
    FIELD_ADDRESS,
    FIELD_TEXT,
    FIELD_FUNCTION,
    FIELD_MODULE,
    FIELD_FILE,
    FIELD_LINE,
    FIELD_BASE,
    FIELD_BUILD_ID,
    FIELD_PATH,
    FIELD_THREAD,
    FIELD_PROCESS,
    FIELD_PARENT,
    FIELD_COMMAND,
    FIELD_KIND,
    FIELD_THREADS,
    FIELD_FIELDS,
    FIELD_DEPTH,
    FIELD_REGION,
    FIELD_FIRST,
    FIELD_VISITS,
    FIELD_DATA,
    FIELD_FIELD,
    FIELD_OFFSET,
    FIELD_SIZE,
    FIELD_LATE,
    FIELD_COUNT,
};

#define FOR(grouping) (1U << BY_##grouping)
#define FOR_FUNCTIONS (FOR(FUNCTION) | FOR(CALLER) | FOR(CALLEE))
#define FOR_CODE (FOR(LINE) | FOR(INSTRUCTION))

static const struct {
    const char *name;
    unsigned groupings;
} fields[] = {
    [FIELD_CALLS] = {"calls", FOR_FUNCTIONS | FOR(REGION) | FOR(PATH) | FOR(TREE)},
    [FIELD_INLINED] = {"inlined", FOR_FUNCTIONS | FOR(PATH) | FOR(TREE)},
    [FIELD_ADDRESS] = {"address", FOR(INSTRUCTION) | FOR(SHARING)},
    [FIELD_TEXT] = {"text", FOR(INSTRUCTION)},
    [FIELD_FUNCTION] = {"function", FOR_CODE},
    [FIELD_MODULE] = {"module", FOR_FUNCTIONS | FOR_CODE},
    [FIELD_FILE] = {"file", FOR_FUNCTIONS | FOR_CODE | FOR(REGION)},
    [FIELD_LINE] = {"line", FOR_FUNCTIONS | FOR_CODE | FOR(REGION)},
    [FIELD_BASE] = {"base", FOR(MODULE)},
    [FIELD_BUILD_ID] = {"build_id", FOR(MODULE)},
    [FIELD_PATH] = {"path", FOR(MODULE)},
    [FIELD_THREAD] = {"thread", FOR(THREAD)},
    [FIELD_PROCESS] = {"process", FOR(PROCESS)},
    [FIELD_PARENT] = {"parent", FOR(PROCESS)},
    [FIELD_COMMAND] = {"command", FOR(PROCESS)},
    [FIELD_KIND] = {"kind", FOR(SHARING)},
    [FIELD_THREADS] = {"threads", FOR(SHARING)},
    [FIELD_FIELDS] = {"fields", FOR(SHARING)},
    [FIELD_DEPTH] = {"depth", FOR(TREE)},
    [FIELD_REGION] = {"region", FOR(VISIT)},
    [FIELD_FIRST] = {"first", FOR(VISIT) | FOR(TIME)},
    [FIELD_VISITS] = {"visits", FOR(VISIT)},
    [FIELD_DATA] = {"data", FOR(FIELD)},
    [FIELD_FIELD] = {"field", FOR(FIELD)},
    [FIELD_OFFSET] = {"offset", FOR(FIELD)},
    [FIELD_SIZE] = {"size", FOR(FIELD)},
    [FIELD_LATE] = {"late_prefetches", FOR(DATA) | FOR(FIELD)},
};

static bool has_field(const struct report *report, enum field field)
{
    const struct query *query = report->query;
    if (field == FIELD_LATE && (report->events.count || !(report->profile->events & TIME_EVENTS)))
        return false;
    enum grouping by = query->by;
    if (by == BY_NOTHING)
        by = query->function ? BY_FUNCTION : BY_REGION;
    return fields[field].groupings >> by & 1;
}

static json_t *field_value(const struct row *row, enum field field)
{
    const struct profile_instruction *instruction = row->instruction;
    const struct profile_module *module = row->module;
    switch (field) {
    case FIELD_CALLS:
    case FIELD_VISITS:
        return json_count(row->calls);
    case FIELD_INLINED:
        return json_boolean(row->inlined);
    case FIELD_ADDRESS:
        return instruction            ? json_count(instruction->address)
               : row->sharing.address ? json_count(row->sharing.address)
                                      : json_null();
    case FIELD_TEXT:
        return json_text(instruction ? instruction->text : NULL);
    case FIELD_FUNCTION:
        return json_text(row->function ? row->function->name : NULL);
    case FIELD_MODULE:
        return json_text(module ? module->name : NULL);
    case FIELD_FILE:
        return json_text(row->line.file ? row->line.file->path : NULL);
    case FIELD_LINE:
        return row->line.file ? json_integer(row->line.number) : json_null();
    case FIELD_BASE:
        return module ? json_count(module->base) : json_null();
    case FIELD_BUILD_ID:
        return json_text(module ? module->build_id : NULL);
    case FIELD_PATH:
        return json_text(module ? module->path : NULL);
    case FIELD_THREAD:
        return row->thread ? json_integer(row->thread) : json_null();
    case FIELD_PROCESS:
        return row->process ? json_count(row->process->id + 1) : json_null();
    case FIELD_PARENT:
        return row->process && row->process->parent ? json_count(row->process->parent->id + 1) : json_null();
    case FIELD_COMMAND:
        return json_text(row->process ? row->process->command : NULL);
    case FIELD_KIND:
        return json_text(row->sharing.kind);
    case FIELD_THREADS:
        return json_text(row->sharing.threads);
    case FIELD_FIELDS:
        return json_text(row->sharing.fields);
    case FIELD_REGION:
        return json_text(row->region ? row->region->name : NULL);
    case FIELD_FIRST:
        return row->is_rest ? json_null() : json_count(row->first);
    case FIELD_DATA:
        return json_text(row->data.object);
    case FIELD_FIELD:
        return json_text(row->data.field);
    case FIELD_OFFSET:
    case FIELD_SIZE:
        return row->data.size ? json_count(field == FIELD_SIZE ? row->data.size : row->data.offset)
                              : json_null();
    case FIELD_LATE:
        return json_count(row->data.late_prefetches);
    default:
        return json_integer(row->depth);
    }
}

static struct event_list events_of(const struct report *report)
{
    return report->events.count ? report->events : event_list_of(report->answer->events);
}

static void add_visits(json_t *object, const struct report *report, const struct row *row)
{
    struct event_list events = events_of(report);
    struct visit_figures visit = report_visit_figures(report, row);
    json_t *mean = json_object();
    array_each(event, &events) {
        double value = report_visit_mean(row, *event);
        json_object_set_new(mean, event_name(*event), json_rounded(value));
    }
    json_object_set_new(object, "least", json_add_figures(json_object(), &visit.least, &events));
    json_object_set_new(object, "mean", mean);
    json_object_set_new(object, "most", json_add_figures(json_object(), &visit.most, &events));
}

static json_t *row_object(const struct report *report, const struct row *row)
{
    struct event_list events = events_of(report);
    json_t *object =
        json_add_figures(json_pack("{so}", "name", json_text(row->name)), &row->figures, &events);
    for (enum field field = 0; field < FIELD_COUNT; field++)
        if (has_field(report, field))
            json_object_set_new(object, fields[field].name, field_value(row, field));
    if (report_has_visits(report, row))
        add_visits(object, report, row);
    return object;
}

static void print_value(FILE *out, const char *before, json_t *value)
{
    fputs(before, out);
    json_dumpf(value, out, JSON_FIGURES | JSON_ENSURE_ASCII);
    json_decref(value);
}

/* A row at a time, on a line of its own: the whole tree of a large profile would take gigabytes. */
void report_print_json(const struct report *report, FILE *out)
{
    const struct profile *profile = report->profile;
    const struct answer *answer = report->answer;
    struct event_list events =
        report->events.count ? report->events
                             : event_list_of(answer->events | (answer->has_elapsed && profile->cores.count
                                                                   ? EVENT_BIT(EVENT_ELAPSED_CYCLES)
                                                                   : 0));

    print_value(out, "{\n  \"schema\": ", json_integer(JSON_SCHEMA));
    print_value(out, ",\n  \"cpu\": ", json_text(profile->cpu));
    print_value(out, ",\n  \"complete\": ", json_boolean(profile->complete));
    print_value(out, ",\n  \"notes\": ", json_notes(&answer->warnings));
    print_value(out, ",\n  \"warnings\": ", json_warnings(&answer->warnings));
    if (answer->meanwhile)
        print_value(out, ",\n  \"other_threads_instructions\": ", json_count(answer->meanwhile));
    if (profile->stacks.count)
        print_value(out, ",\n  \"stacks\": ", json_stacks(&profile->stacks));
    print_value(out, ",\n  \"total\": ", json_add_figures(json_object(), &answer->total_figures, &events));
    fputs(",\n  \"rows\": [", out);
    array_each(row, &answer->rows)
        print_value(out, row == answer->rows.items ? "\n    " : ",\n    ", row_object(report, row));
    fputs("\n  ]\n}\n", out);
}

static void add_csv_field(struct table *table, json_t *value)
{
    if (json_is_integer(value))
        table_cell(table, STYLE_PLAIN, "%" PRIu64, (uint64_t)json_integer_value(value));
    else if (json_is_boolean(value))
        table_cell(table, STYLE_PLAIN, "%s", json_is_true(value) ? "true" : "false");
    else
        table_cell(table, STYLE_PLAIN, "%s", json_is_string(value) ? json_string_value(value) : "");
    json_decref(value);
}

void report_print_csv(const struct report *report, FILE *out)
{
    /* Unless asked for, the newer events come last, which leaves the other columns where scripts expect
     * them. */
    event_set newer =
        NEWER_EVENTS | (grouping_is_of_data(report->query->by) ? EVENT_BIT(EVENT_STALL_MEMORY) : 0);
    struct event_list last = event_list_of(report->events.count ? 0 : report->answer->events & newer);
    struct event_list events = events_of(report);
    events = event_list_among(&events, ~event_list_set(&last));
    struct table table = {0};
    table_column(&table, "name", COLUMN_TEXT);
    array_each(event, &events)
        table_column(&table, event_name(*event), COLUMN_NUMBER);
    for (enum field field = 0; field < FIELD_COUNT; field++)
        if (has_field(report, field))
            table_column(&table, fields[field].name, COLUMN_TEXT);
    array_each(event, &last)
        table_column(&table, event_name(*event), COLUMN_NUMBER);

    array_each(row, &report->answer->rows) {
        table_cell(&table, STYLE_PLAIN, "%s", row->name);
        array_each(event, &events)
            table_cell(&table, STYLE_PLAIN, "%s", figure_text(&row->figures, *event).text);
        for (enum field field = 0; field < FIELD_COUNT; field++)
            if (has_field(report, field))
                add_csv_field(&table, field_value(row, field));
        array_each(event, &last)
            table_cell(&table, STYLE_PLAIN, "%s", figure_text(&row->figures, *event).text);
    }
    table_print_csv(&table, out);
    table_clear(&table);
}
