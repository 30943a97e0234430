#include "report/sweep.h"

#include "base/text.h"
#include "report/json.h"
#include "report/share.h"

static const struct event_list usual_events =
    EVENT_LIST(EVENT_NS, EVENT_CYCLES, EVENT_L1D_READ_MISSES, EVENT_L2_MISSES, EVENT_L3_MISSES,
               EVENT_MISPREDICTS, EVENT_INSTRUCTIONS);

static const struct event_list usual_core_events =
    EVENT_LIST(EVENT_ELAPSED_CYCLES, EVENT_CYCLES, EVENT_NS, EVENT_COHERENCE_MISSES, EVENT_L3_MISSES,
               EVENT_INSTRUCTIONS);

static bool compares_cpus(const struct sweep *sweep)
{
    const struct profile *first = sweep->rows.items->profile;
    array_each(row, &sweep->rows)
        if (!text_equal(row->profile->cpu, first->cpu) || row->profile->frequency != first->frequency)
            return first->events & TIME_EVENTS;
    return false;
}

/* Between CPUs it is the time that counts, so that leads a table. */
static struct event_list choose_events(const struct sweep *sweep, enum report_format format)
{
    event_set counted = sweep->rows.items->answer.events,
              ns = compares_cpus(sweep) ? events_with_ns(counted) & EVENT_BIT(EVENT_NS) : 0;
    if (sweep->events.count)
        return sweep->events;
    bool has_cores = sweep->rows.items->profile->cores.count;
    if (format == REPORT_TABLE)
        return event_list_usual(has_cores ? &usual_core_events : &usual_events, counted | ns);
    return event_list_of((has_cores ? counted : counted & PROFILE_EVENTS) | ns);
}

/* "l2.size=256K l2.ways=4", leaving out the key `omitted` unless that is NULL. The caller frees it. */
static char *name_of(const struct sweep *sweep, const struct sweep_row *row, const char *omitted)
{
    char *name = text_copy("");
    for (size_t i = 0; i < sweep->key_count; i++)
        if (!omitted || !text_equal(sweep->keys[i], omitted))
            text_append(&name, "%s%s=%s", *name ? " " : "", sweep->keys[i], row->values[i]);
    return name;
}

static bool varies(const struct sweep *sweep, const char *key)
{
    for (size_t i = 0; i < sweep->key_count; i++)
        if (text_equal(sweep->keys[i], key))
            return true;
    return false;
}

static bool has_scaling(const struct sweep *sweep)
{
    return varies(sweep, CORES_KEY) && sweep->rows.items->answer.has_elapsed;
}

struct scaling {
    double speed_up, efficiency;
};

/* Against the first row that differs only in its cores. */
static struct scaling scaling_of(const struct sweep *sweep, const struct sweep_row *row)
{
    const struct sweep_row *first = sweep->rows.items;
    for (size_t i = 0; i < sweep->key_count;)
        if (text_equal(sweep->keys[i], CORES_KEY) || text_equal(first->values[i], row->values[i]))
            i++;
        else
            first++, i = 0;
    double speed_up =
        share_of(first->answer.total.of[EVENT_ELAPSED_CYCLES], row->answer.total.of[EVENT_ELAPSED_CYCLES]);
    return (struct scaling){speed_up,
                            speed_up * share_of(first->profile->cores.count, row->profile->cores.count)};
}

/* The least and the most of each event over the rows that differ only in layout. */
struct range {
    char *name;
    size_t layouts;
    struct figures least, most;
};

typedef ARRAY(struct range) range_list;

static void widen_range(range_list *ranges, const char *name, const struct figures *figures)
{
    array_each(range, ranges) {
        if (!text_equal(range->name, name))
            continue;
        range->layouts++;
        figures_widen(&range->least, &range->most, figures);
        return;
    }
    *array_push(ranges) = (struct range){text_copy(name), 1, *figures, *figures};
}

static range_list find_ranges(const struct sweep *sweep)
{
    range_list ranges = {0};
    for (size_t i = 0; varies(sweep, LAYOUT_KEY) && i < sweep->rows.count; i++) {
        char *name = name_of(sweep, &sweep->rows.items[i], LAYOUT_KEY);
        widen_range(&ranges, name, &sweep->rows.items[i].answer.total_figures);
        free(name);
    }
    return ranges;
}

static json_t *named_figures(const char *name, const struct figures *figures, const struct event_list *events)
{
    return json_add_figures(json_pack("{so}", "name", json_text(name)), figures, events);
}

static json_t *row_object(const struct sweep *sweep, const struct sweep_row *row,
                          const struct event_list *events)
{
    char *name = name_of(sweep, row, NULL);
    json_t *object = named_figures(name, &row->answer.total_figures, events), *settings = json_object();
    free(name);
    for (size_t i = 0; i < sweep->key_count; i++)
        json_object_set_new(settings, sweep->keys[i], json_text(row->values[i]));
    json_object_set_new(object, "settings", settings);
    json_object_set_new(object, "cpu", json_text(row->profile->cpu));
    json_object_set_new(object, "accuracy", json_text(row->profile->accuracy));
    json_object_set_new(object, "complete", json_boolean(row->profile->complete));
    json_object_set_new(object, "warnings", json_warnings(&row->answer.warnings));
    if (has_scaling(sweep)) {
        struct scaling scaling = scaling_of(sweep, row);
        json_object_set_new(object, "speed_up", json_rounded(scaling.speed_up));
        json_object_set_new(object, "efficiency", json_rounded(scaling.efficiency));
    }
    if (sweep->query.by != BY_NOTHING) {
        json_t *parts = json_array();
        array_each(part, &row->answer.rows)
            json_array_append_new(parts, named_figures(part->name, &part->figures, events));
        json_object_set_new(object, "rows", parts);
    }
    return object;
}

static void print_json(const struct sweep *sweep, const struct event_list *events, const range_list *ranges,
                       FILE *out)
{
    json_t *rows = json_array(), *spreads = json_array();
    array_each(row, &sweep->rows)
        json_array_append_new(rows, row_object(sweep, row, events));
    array_each(range, ranges)
        json_array_append_new(spreads,
                              json_pack("{sososo}", "name", json_text(range->name), "least",
                                        json_add_figures(json_object(), &range->least, events), "most",
                                        json_add_figures(json_object(), &range->most, events)));
    json_print(json_pack("{sisoso}", "schema", JSON_SCHEMA, "rows", rows, "ranges", spreads), out);
}

/* A table being made, for people or for CSV. */
struct grid {
    const struct sweep *sweep;
    const struct event_list *events;
    bool is_for_people;
    struct table table;
};

static void add_columns(struct grid *grid)
{
    const struct sweep *sweep = grid->sweep;
    for (size_t i = 0; i < sweep->key_count; i++)
        table_column(&grid->table, sweep->keys[i], COLUMN_TEXT);
    if (sweep->query.by != BY_NOTHING)
        table_column(&grid->table, grouping_name(sweep->query.by), COLUMN_TEXT);
    array_each(event, grid->events) {
        bool is_first = event == grid->events->items;
        table_column(&grid->table, event_name(*event),
                     COLUMN_NUMBER | (is_first || sweep->events.count ? 0 : COLUMN_OPTIONAL));
        if (is_first && has_scaling(sweep)) {
            table_column(&grid->table, grid->is_for_people ? "speed-up" : "speed_up", COLUMN_NUMBER);
            table_column(&grid->table, "efficiency", COLUMN_NUMBER);
        } else if (is_first && grid->is_for_people) {
            table_column(&grid->table, "change", COLUMN_NUMBER);
        }
    }
}

/* Against the like figures of the sweep's first row, which may have none. */
static void add_change(struct grid *grid, const struct figures *figures, const struct figures *first)
{
    enum event event = grid->events->items[0];
    if (!first || first == figures || first->of[event] == 0) {
        table_cell(&grid->table, STYLE_PLAIN, "%s", "");
        return;
    }
    double change = figure_value(figures, event) / figure_value(first, event) - 1;
    table_cell(&grid->table,
               change < 0   ? STYLE_GOOD
               : change > 0 ? STYLE_WARM
                            : STYLE_FAINT,
               "%+.1f%%", 100 * change);
}

static void add_scaling(struct grid *grid, const struct sweep_row *row, bool is_whole)
{
    struct scaling scaling = scaling_of(grid->sweep, row);
    table_cell(&grid->table, STYLE_STRONG, is_whole ? "%.2f" : "", scaling.speed_up);
    if (grid->is_for_people)
        table_cell(&grid->table, STYLE_PLAIN, "%s", is_whole ? share_percent(scaling.efficiency).text : "");
    else
        table_cell(&grid->table, STYLE_PLAIN, is_whole ? "%.3f" : "", scaling.efficiency);
}

/* `part` is NULL for the row's total. */
static void add_line(struct grid *grid, const struct sweep_row *row, const struct row *part)
{
    const struct sweep *sweep = grid->sweep;
    const struct answer *baseline = &sweep->rows.items->answer;
    const struct figures *figures = part ? &part->figures : &row->answer.total_figures;
    const struct figures *first = part ? NULL : &baseline->total_figures;
    for (size_t i = 0; part && grid->is_for_people && !first && i < baseline->rows.count; i++)
        if (!part->is_rest && text_equal(baseline->rows.items[i].name, part->name))
            first = &baseline->rows.items[i].figures;

    enum style style = !part && sweep->query.by != BY_NOTHING ? STYLE_STRONG : STYLE_PLAIN;
    for (size_t i = 0; i < sweep->key_count; i++)
        table_cell(&grid->table, style, "%s", row->values[i]);
    if (sweep->query.by != BY_NOTHING)
        table_cell(&grid->table, style, "%s", part ? part->name : "total");
    array_each(event, grid->events) {
        table_cell(&grid->table, style, "%s",
                   grid->is_for_people ? text_grouped(figure_whole(figures, *event)).text
                                       : figure_text(figures, *event).text);
        if (event == grid->events->items && has_scaling(sweep))
            add_scaling(grid, row, !part);
        else if (event == grid->events->items && grid->is_for_people)
            add_change(grid, figures, first);
    }
}

static void print_range(const struct screen *screen, const struct range *range, enum event event)
{
    double least = figure_value(&range->least, event), most = figure_value(&range->most, event);
    char *spread = least > 0 ? text_format(" (%.1f%% apart)", 100 * (most / least - 1)) : text_copy("");
    screen_paragraph(screen, STYLE_PLAIN, "Over %zu layouts%s%s, %s range from %s to %s%s.", range->layouts,
                     *range->name ? " with " : "", range->name, event_name(event),
                     text_grouped(figure_whole(&range->least, event)).text,
                     text_grouped(figure_whole(&range->most, event)).text, spread);
    free(spread);
}

static void print_models(const struct sweep *sweep, const struct screen *screen)
{
    screen_newline(screen);
    array_each(row, &sweep->rows) {
        const struct profile *profile = row->profile;
        const struct sweep_row *first = sweep->rows.items;
        while (!text_equal(first->profile->cpu, profile->cpu) ||
               first->profile->frequency != profile->frequency)
            first++;
        if (first == row)
            screen_paragraph(screen, STYLE_FAINT, "%s at %.3g GHz: %s", profile->cpu,
                             (double)profile->frequency / 1e9, profile->accuracy);
    }
}

static void print_grid(struct grid *grid, const range_list *ranges, FILE *out)
{
    bool has_parts = grid->sweep->query.by != BY_NOTHING;
    add_columns(grid);
    array_each(row, &grid->sweep->rows) {
        for (size_t i = 0; has_parts && i < row->answer.rows.count; i++)
            add_line(grid, row, &row->answer.rows.items[i]);
        if (!has_parts || grid->is_for_people)
            add_line(grid, row, NULL);
    }
    if (grid->is_for_people) {
        struct screen screen = screen_of(out);
        table_print(&grid->table, &screen);
        array_each(range, ranges)
            print_range(&screen, range, grid->events->items[0]);
        if (compares_cpus(grid->sweep))
            print_models(grid->sweep, &screen);
    } else {
        table_print_csv(&grid->table, out);
    }
    table_clear(&grid->table);
}

void sweep_print(const struct sweep *sweep, enum report_format format, FILE *out)
{
    struct event_list events = choose_events(sweep, format);
    range_list ranges = find_ranges(sweep);
    if (format == REPORT_JSON)
        print_json(sweep, &events, &ranges, out);
    else
        print_grid(&(struct grid){sweep, &events, .is_for_people = format == REPORT_TABLE}, &ranges, out);
    array_each(range, &ranges)
        free(range->name);
    free(ranges.items);
}
