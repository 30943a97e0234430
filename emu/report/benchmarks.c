#include "report/benchmarks.h"

#include <inttypes.h>

#include "base/text.h"
#include "profile/reading/selection.h"
#include "report/json.h"

struct benchmark_row {
    const struct profile_region *region;
    struct figures figures;
};

typedef ARRAY(struct benchmark_row) row_list;

/* A runtime's own threads do less than this, and a benchmark's do more. */
enum { NOTABLE_PERCENT_MEANWHILE = 5 };

static bool add_row(struct profile *profile, const struct profile_region *region, row_list *rows,
                    warning_list *warnings, struct error *error)
{
    struct selection selection;
    bool is_made =
        selection_make(&selection, profile, &(struct query){.region = region->name}, error) == QUERY_ANSWERED;
    struct figures sum = profile_figures(profile, &selection.total);
    *array_push(rows) = (struct benchmark_row){region, figures_mean(&sum, region->iterations)};
    if (selection.meanwhile.of[EVENT_INSTRUCTIONS] * 100 >
        selection.total.of[EVENT_INSTRUCTIONS] * NOTABLE_PERCENT_MEANWHILE)
        warnings_add(
            warnings, WARNING_OTHER_THREADS, NULL,
            "Other threads ran %s instructions in each iteration of '%s', which are not counted in it.",
            text_grouped(selection.meanwhile.of[EVENT_INSTRUCTIONS] / region->iterations).text, region->name);
    selection_clear(&selection);
    return is_made;
}

static void print_json(const struct benchmark_report *report, const row_list *rows,
                       const struct event_list *events, const warning_list *warnings, FILE *out)
{
    json_t *items = json_array();
    array_each(row, rows) {
        json_t *item =
            json_add_figures(json_pack("{so}", "name", json_text(row->region->name)), &row->figures, events);
        json_object_set_new(item, "iterations", json_count(row->region->iterations));
        json_array_append_new(items, item);
    }
    json_print(json_pack("{si so ss sb so so so}", "schema", JSON_SCHEMA, "cpu",
                         json_text(report->profile->cpu), "harness", report->harness, "complete",
                         report->profile->complete, "notes", json_notes(warnings), "warnings",
                         json_warnings(warnings), "rows", items),
               out);
}

/* To three digits at least, so that a rare miss does not show as none. */
static void add_mean(struct table *table, const struct figures *figures, enum event event)
{
    double value = figure_value(figures, event);
    if (value >= 100 || value == 0)
        table_cell(table, STYLE_PLAIN, "%s", text_grouped(figure_whole(figures, event)).text);
    else
        table_cell(table, STYLE_PLAIN, "%.*f", value >= 10 ? 1 : value >= 1 ? 2 : 3, value);
}

static void print_grid(const struct benchmark_report *report, const row_list *rows,
                       const struct event_list *events, FILE *out)
{
    bool is_csv = report->format == REPORT_CSV;
    struct table table = {0};
    table_column(&table, is_csv ? "name" : "benchmark", COLUMN_TEXT);
    array_each(event, events)
        table_column(&table, event_name(*event),
                     COLUMN_NUMBER | (event > events->items && !report->events.count ? COLUMN_OPTIONAL : 0));
    table_column(&table, "iterations", COLUMN_NUMBER | COLUMN_OPTIONAL);
    array_each(row, rows) {
        table_cell(&table, STYLE_PLAIN, "%s", row->region->name);
        array_each(event, events) {
            if (is_csv)
                table_cell(&table, STYLE_PLAIN, "%s", figure_text(&row->figures, *event).text);
            else
                add_mean(&table, &row->figures, *event);
        }
        if (is_csv)
            table_cell(&table, STYLE_PLAIN, "%" PRIu64, row->region->iterations);
        else
            table_cell(&table, STYLE_FAINT, "%s", text_grouped(row->region->iterations).text);
    }
    struct screen screen = screen_of(out);
    if (is_csv)
        table_print_csv(&table, out);
    else
        table_print(&table, &screen);
    table_clear(&table);
}

bool benchmarks_print(const struct benchmark_report *report, FILE *out, warning_list *warnings,
                      struct error *error)
{
    static const struct event_list usual = EVENT_LIST(EVENT_CYCLES, EVENT_INSTRUCTIONS, EVENT_L2_MISSES,
                                                      EVENT_MISPREDICTS, EVENT_L1D_READ_MISSES);
    struct profile *profile = report->profile;
    struct event_list events = report->events.count             ? report->events
                               : report->format == REPORT_TABLE ? event_list_among(&usual, profile->events)
                                                                : event_list_of(profile->events);
    array_each(warning, &profile->warnings)
        if (warning->kind != WARNING_SKIPPED && !warning->function)
            warnings_add_copy(warnings, warning);

    row_list rows = {0};
    bool is_whole = event_list_check(&events, profile, error);
    array_each(region, &profile->regions)
        is_whole = is_whole && (!region->iterations || add_row(profile, region, &rows, warnings, error));
    if (is_whole && report->format == REPORT_JSON)
        print_json(report, &rows, &events, warnings, out);
    else if (is_whole)
        print_grid(report, &rows, &events, out);
    free(rows.items);
    return is_whole;
}
