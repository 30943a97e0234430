/* Reports for people to read. */
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "image/function_name.h"
#include "report/report.h"
#include "report/share.h"

static const struct event_list usual_events =
    EVENT_LIST(EVENT_CYCLES, EVENT_INSTRUCTIONS, EVENT_L2_MISSES, EVENT_MISPREDICTS, EVENT_L1D_READ_MISSES);

static const struct event_list usual_core_events =
    EVENT_LIST(EVENT_CYCLES, EVENT_ELAPSED_CYCLES, EVENT_COHERENCE_MISSES, EVENT_INSTRUCTIONS,
               EVENT_L2_MISSES, EVENT_MISPREDICTS);

/* For rows that have no time, such as data objects. */
static const struct event_list usual_data_events =
    EVENT_LIST(EVENT_L1D_READ_MISSES, EVENT_L1D_WRITE_MISSES, EVENT_L2_READ_MISSES, EVENT_L2_WRITE_MISSES,
               EVENT_COHERENCE_MISSES, EVENT_LOADS, EVENT_STORES, EVENT_STALL_MEMORY);

static const struct event_list usual_field_events =
    EVENT_LIST(EVENT_LOADS, EVENT_STORES, EVENT_L1D_READ_MISSES, EVENT_STALL_MEMORY, EVENT_L2_MISSES,
               EVENT_L1D_WRITE_MISSES);

enum { BAR_WIDTH = 20 };

static const char *inline_mark(const struct row *row)
{
    if (!row->inlined)
        return "";
    return row->out_of_line ? " (partly inlined)" : " (inlined)";
}

void report_add_name(struct table *table, enum style style, const char *before, const char *name,
                     const struct row *row)
{
    table_cell(table, style, "%s%s%s", before, name, inline_mark(row));
    if (row->function) {
        char *short_name = function_name_short(row->function->name),
             *brief = text_format("%s%s", before, short_name);
        table_abridge(table, brief, inline_mark(row));
        free(short_name);
        free(brief);
    }
}

bool report_has_visits(const struct report *report, const struct row *row)
{
    const struct query *query = report->query;
    return query->by != BY_VISIT && row->region && row->calls && !query->function &&
           !(query->all_threads && query->region) &&
           (!query->region || text_equal(query->region, row->region->name));
}

struct visit_figures report_visit_figures(const struct report *report, const struct row *row)
{
    const struct profile *profile = report->profile;
    return (struct visit_figures){
        figures_with_ns(figures_apart(&row->region->least, profile->width), profile->frequency),
        figures_with_ns(figures_apart(&row->region->most, profile->width), profile->frequency)};
}

double report_visit_mean(const struct row *row, enum event event)
{
    return (event == EVENT_ELAPSED_CYCLES ? (double)row->region->sum_elapsed
                                          : figure_value(&row->figures, event)) /
           (double)row->calls;
}

/* The table being made, and which columns it has. */
struct layout {
    const struct report *report;
    struct table table;
    struct event_list events;
    bool has_share, has_own, has_visits, has_calls, has_text, has_function, has_module, has_sharing, has_late,
        has_object;
    uint64_t longest_bar;         /* of the first event; 0 for no bars */
    ARRAY(bool) branch_continues; /* in a tree, by depth */
};

static struct event_list choose_events(const struct report *report)
{
    if (report->events.count)
        return report->events;
    event_set counted = report->answer->events;
    if (!(counted & EVENT_BIT(EVENT_INSTRUCTIONS)))
        return event_list_among(report->query->by == BY_FIELD ? &usual_field_events : &usual_data_events,
                                counted);
    return event_list_usual(report->profile->cores.count > 1 ? &usual_core_events : &usual_events, counted);
}

static struct layout choose_layout(const struct report *report)
{
    const struct query *query = report->query;
    enum grouping by = query->by;
    bool by_calls = by == BY_CALLER || by == BY_CALLEE;
    bool regions = by == BY_REGION || (by == BY_NOTHING && !query->function);
    struct layout layout = {
        .report = report,
        .events = choose_events(report),
        .has_share = by != BY_NOTHING && !query->adds_writes,
        .has_own = by == BY_TREE,
        .has_visits = regions,
        .has_calls = by_calls || by == BY_TREE || by == BY_FUNCTION || (by == BY_NOTHING && !regions),
        .has_text = by == BY_INSTRUCTION,
        .has_sharing = by == BY_SHARING,
        .has_function = by == BY_LINE,
        .has_module = by_calls || by == BY_FUNCTION,
        .has_late = grouping_is_of_data(by) && !report->events.count && report->profile->events & TIME_EVENTS,
        .has_object = by == BY_FIELD,
    };
    array_each(row, &report->answer->rows)
        if (grouping_is_in_order(by))
            layout.longest_bar = MAX(layout.longest_bar, row->tally.of[layout.events.items[0]]);
    return layout;
}

static void add_columns(struct layout *layout)
{
    const struct query *query = layout->report->query;
    struct table *table = &layout->table;
    enum grouping by = query->by;
    if (by == BY_NOTHING || by == BY_TREE)
        by = layout->has_visits ? BY_REGION : BY_FUNCTION;

    bool keeps_end = by == BY_PATH || by == BY_LINE || by == BY_INSTRUCTION;
    table_column(table, grouping_name(by), keeps_end ? COLUMN_KEEP_END : COLUMN_TEXT);
    if (layout->has_text)
        table_column(table, "text", COLUMN_TEXT);
    if (layout->has_object)
        table_column(table, "data", COLUMN_TEXT);
    if (layout->has_function)
        table_column(table, "function", COLUMN_TEXT);
    table_column(table, event_name(layout->events.items[0]), COLUMN_NUMBER);
    if (layout->has_share)
        table_column(table, "share", COLUMN_NUMBER);
    if (layout->longest_bar)
        table_column(table, "", COLUMN_OPTIONAL);
    if (layout->has_own)
        table_column(table, "self", COLUMN_NUMBER);
    if (layout->has_visits) {
        static const char *const titles[] = {"visits", "least", "mean", "most"};
        for (size_t i = 0; i < COUNT_OF(titles); i++)
            table_column(table, titles[i], COLUMN_NUMBER);
    }
    if (layout->has_calls)
        table_column(table, "calls", COLUMN_NUMBER);
    for (size_t i = 1; i < layout->events.count; i++)
        table_column(table, event_name(layout->events.items[i]),
                     COLUMN_NUMBER | (layout->report->events.count ? 0 : COLUMN_OPTIONAL));
    if (layout->has_late)
        table_column(table, "late_prefetches", COLUMN_NUMBER | COLUMN_OPTIONAL);
    if (layout->has_module)
        table_column(table, "module", COLUMN_OPTIONAL);
    if (layout->has_sharing) {
        table_column(table, "kind", COLUMN_TEXT);
        table_column(table, "threads", COLUMN_OPTIONAL);
        table_column(table, "fields", COLUMN_TEXT);
    }
}

static bool has_later_sibling(const struct answer *answer, const struct row *row)
{
    for (const struct row *later = row + 1; later < answer->rows.items + answer->rows.count; later++)
        if (later->depth <= row->depth)
            return later->depth == row->depth;
    return false;
}

static void add_tree_name(struct layout *layout, const struct row *row)
{
    array_extend(&layout->branch_continues, row->depth + 1);
    bool *continues = layout->branch_continues.items;
    continues[row->depth] = has_later_sibling(layout->report->answer, row);

    char *lines = allocate(row->depth + 1, sizeof "├ "), *end = lines;
    for (unsigned depth = 1; depth < row->depth; depth++)
        end = stpcpy(end, continues[depth] ? "│ " : "  ");
    if (row->depth)
        stpcpy(end, continues[row->depth] ? "├ " : "└ ");
    report_add_name(&layout->table, STYLE_PLAIN, lines, row->function->name, row);
    free(lines);
}

static void add_name(struct layout *layout, const struct row *row, enum style style)
{
    if (row->is_rest)
        table_cell(&layout->table, style, "(rest: %s more)",
                   text_grouped(layout->report->answer->hidden).text);
    else if (layout->has_own && row->function)
        add_tree_name(layout, row);
    else
        report_add_name(&layout->table, style, "", row->name, row);
}

static void add_number(struct layout *layout, enum style style, bool applies, uint64_t number)
{
    table_cell(&layout->table, style, "%s", applies ? text_grouped(number).text : "");
}

static void add_visits(struct layout *layout, const struct row *row, enum style style)
{
    enum event event = layout->events.items[0];
    bool whole = report_has_visits(layout->report, row);
    struct visit_figures visit =
        whole ? report_visit_figures(layout->report, row) : (struct visit_figures){0};
    add_number(layout, style, row->region, row->calls);
    add_number(layout, style, whole, figure_whole(&visit.least, event));
    add_number(layout, style, whole, whole ? llround(report_visit_mean(row, event)) : 0);
    add_number(layout, style, whole, figure_whole(&visit.most, event));
}

static void add_row(struct layout *layout, const struct row *row, enum style style)
{
    struct table *table = &layout->table;
    enum event first = layout->events.items[0];
    uint64_t total = layout->report->answer->total.of[first];
    double share = share_of(row->tally.of[first], total);

    add_name(layout, row, style);
    if (layout->has_text)
        table_cell(table, style, "%s", row->instruction ? row->instruction->text : "");
    if (layout->has_object)
        table_cell(table, style, "%s", row->data.object ? row->data.object : "");
    if (layout->has_function)
        table_cell(table, style, "%s", row->function ? row->function->name : "");
    add_number(layout, style, true, figure_whole(&row->figures, first));
    if (layout->has_share)
        table_cell(table, style == STYLE_PLAIN ? share_style(share) : style, "%s", share_percent(share).text);
    if (layout->longest_bar)
        table_cell(table, STYLE_ACCENT, "%s",
                   style == STYLE_PLAIN
                       ? share_bar(share_of(row->tally.of[first], layout->longest_bar), BAR_WIDTH).text
                       : "");
    if (layout->has_own)
        table_cell(table, style, "%s", row->own ? share_percent(share_of(row->own, total)).text : "");
    if (layout->has_visits)
        add_visits(layout, row, style);
    if (layout->has_calls)
        add_number(layout, style, row->calls && !row->is_rest, row->calls);
    for (size_t i = 1; i < layout->events.count; i++)
        add_number(layout, style, true, figure_whole(&row->figures, layout->events.items[i]));
    if (layout->has_late)
        add_number(layout, style, true, row->data.late_prefetches);
    if (layout->has_module)
        table_cell(table, STYLE_FAINT, "%s", row->module ? row->module->name : "");
    if (layout->has_sharing && row->sharing.kind) {
        table_cell(table, style, "%s", row->sharing.kind);
        table_cell(table, style, "%s", row->sharing.threads);
        table_cell(table, style, "%s", row->sharing.fields);
    }
    table_end_row(table);
}

/* One question and its figures, as a script wants them: "walk 65536". */
static void print_bare(const struct report *report, const struct screen *screen)
{
    const struct row *row = &report->answer->rows.items[0];
    screen_print(screen, STYLE_PLAIN, "%s", row->name);
    array_each(event, &report->events)
        screen_print(screen, STYLE_PLAIN, " %" PRIu64, figure_whole(&row->figures, *event));
    screen_newline(screen);
}

void report_print_table(const struct report *report, const struct screen *screen)
{
    const struct answer *answer = report->answer;
    if (report->query->by == BY_NOTHING && report->events.count) {
        print_bare(report, screen);
        return;
    }

    struct layout layout = choose_layout(report);
    add_columns(&layout);
    struct row total = {.name = "total", .tally = answer->total, .figures = answer->total_figures};
    array_each(row, &answer->rows) {
        add_row(&layout, row, row->is_rest ? STYLE_FAINT : STYLE_PLAIN);
        total.data.late_prefetches += row->data.late_prefetches;
    }
    if (report->query->by != BY_NOTHING)
        add_row(&layout, &total, STYLE_STRONG);
    table_print(&layout.table, screen);
    if (answer->hidden && !answer->adds_up)
        screen_paragraph(screen, STYLE_FAINT, "The rest, %s under %g%%, show with --threshold 0.",
                         text_grouped(answer->hidden).text, report->query->threshold);
    table_clear(&layout.table);
    free(layout.branch_continues.items);
}
