/* A comparison for people. */
#include "base/text.h"
#include "report/event_list.h"
#include "report/gate/amount.h"
#include "report/gate/comparison.h"

/* Beside the largest change, one of less than this part of it is not worth a row. */
enum { NEGLIGIBLE_PART = 100 };

static int64_t change_in_order(const struct changes *changes, const struct change *change)
{
    return figures_change(&change->old, &change->new, changes->order);
}

static enum style style_of_change(int64_t change)
{
    return change > 0 ? STYLE_WARM : change < 0 ? STYLE_GOOD : STYLE_FAINT;
}

static void add_figure_columns(struct table *table, const char *old, unsigned flags)
{
    table_column(table, old, COLUMN_NUMBER | flags);
    table_column(table, "new", COLUMN_NUMBER | flags);
    table_column(table, "change", COLUMN_NUMBER);
    table_column(table, "%", COLUMN_NUMBER);
}

static void add_figure_cells(struct table *table, const struct change *change, enum event event)
{
    enum style style = style_of_change(figures_change(&change->old, &change->new, event));
    bool has_old = change->presence == IN_BOTH || change->presence == ONLY_IN_OLD;
    table_cell(table, STYLE_PLAIN, "%s", has_old ? amount_of(&change->old, event).text : "-");
    table_cell(table, STYLE_PLAIN, "%s",
               change->presence == ONLY_IN_OLD ? "-" : amount_of(&change->new, event).text);
    table_cell(table, style, "%s%s", change->presence == NOT_KEPT_IN_OLD ? "up to " : "",
               amount_of_change(&change->old, &change->new, event).text);
    table_cell(table, style, "%s", has_old ? amount_in_percent(&change->old, &change->new, event).text : "");
}

/* An exceeded limit hides the event's other one. */
static const struct limit *limit_on(const struct comparison *comparison, enum event event)
{
    const struct limit *found = NULL;
    array_each(limit, comparison->limits)
        if (limit->event == event &&
            (!found || limit_is_exceeded(limit, &comparison->old->total, &comparison->new->total)))
            found = limit;
    return found;
}

static void print_totals(const struct comparison *comparison, struct document *document)
{
    struct table table = {0};
    table_column(&table, "event", COLUMN_TEXT);
    add_figure_columns(&table, "old", 0);
    if (comparison->limits->count)
        table_column(&table, "limit", COLUMN_TEXT);

    struct change total = {.old = comparison->old->total, .new = comparison->new->total};
    struct event_list events = event_list_of(comparison->events);
    array_each(event, &events) {
        const struct limit *limit = limit_on(comparison, *event);
        if (*event > EVENT_INSTRUCTIONS && !limit && !figures_change(&total.old, &total.new, *event))
            continue;
        table_cell(&table, STYLE_PLAIN, "%s", event_name(*event));
        add_figure_cells(&table, &total, *event);
        if (limit && limit_is_exceeded(limit, &total.old, &total.new))
            table_cell(&table, STYLE_HOT, "%s exceeded", limit_text(limit).text);
        else if (limit)
            table_cell(&table, STYLE_PLAIN, "%s", limit_text(limit).text);
        table_end_row(&table);
    }
    document_table(document, &table);
}

static bool adds_cycles(const struct changes *changes)
{
    return changes->order != EVENT_CYCLES && changes->events & EVENT_BIT(EVENT_CYCLES);
}

static void add_change_row(struct table *table, enum breakdown_kind kind, const struct changes *changes,
                           const struct change *change)
{
    table_cell(table, STYLE_PLAIN, "%s", change->name);
    if (kind == BREAKDOWN_LINES)
        table_cell(table, STYLE_FAINT, "%s", change->function ? change->function : "");
    add_figure_cells(table, change, changes->order);
    if (adds_cycles(changes))
        table_cell(table, style_of_change(figures_change(&change->old, &change->new, EVENT_CYCLES)), "%s",
                   amount_of_change(&change->old, &change->new, EVENT_CYCLES).text);
    table_cell(table, STYLE_PLAIN, "%s", change_cause(changes, change).text);
}

static void print_changes(const struct changes *changes, enum breakdown_kind kind, struct document *document,
                          size_t rows)
{
    if (!changes->moved.count || !change_in_order(changes, changes->moved.items))
        return;
    struct table table = {0};
    char *old_title = text_format("old %s", event_name(changes->order));
    table_column(&table, breakdown_name(kind), kind == BREAKDOWN_LINES ? COLUMN_KEEP_END : COLUMN_TEXT);
    if (kind == BREAKDOWN_LINES)
        table_column(&table, "function", COLUMN_OPTIONAL);
    add_figure_columns(&table, old_title, COLUMN_OPTIONAL);
    if (adds_cycles(changes))
        table_column(&table, "cycles", COLUMN_NUMBER);
    table_column(&table, "cause", COLUMN_TEXT);
    free(old_title);

    int64_t least = llabs(change_in_order(changes, changes->moved.items)) / NEGLIGIBLE_PART;
    size_t shown = 0, hidden = 0;
    array_each(change, &changes->moved) {
        int64_t size = llabs(change_in_order(changes, change));
        if (size > least && shown < rows) {
            add_change_row(&table, kind, changes, change);
            shown++;
        } else if (size) {
            hidden++;
        }
    }
    if (hidden) {
        table_cell(&table, STYLE_FAINT, "(%s smaller)", text_grouped(hidden).text);
        table_end_row(&table);
    }
    document_table(document, &table);
}

void comparison_print(const struct comparison *comparison, struct document *document, size_t rows)
{
    if (comparison->is_identical)
        document_paragraph(document, STYLE_GOOD, "No change: every count is equal.");
    else
        print_totals(comparison, document);
    array_each(remark, &comparison->remarks)
        document_paragraph(document, STYLE_ACCENT, "%s", *remark);
    for (enum breakdown_kind kind = 0; kind < BREAKDOWN_COUNT; kind++)
        print_changes(&comparison->changes[kind], kind, document, rows);
}

/* What grew most in `event`; if `function` is given, among its lines. NULL if nothing did. */
static const struct change *worst_change(const struct changes *changes, enum event event,
                                         const char *function)
{
    const struct change *worst = NULL;
    int64_t most = 0;
    array_each(change, &changes->moved) {
        int64_t growth =
            changes->events & EVENT_BIT(event) ? figures_change(&change->old, &change->new, event) : 0;
        if (growth > most && (!function || (change->function && text_equal(change->function, function)))) {
            worst = change;
            most = growth;
        }
    }
    return worst;
}

char *comparison_describe_failure(const struct comparison *comparison)
{
    const struct figures *old = &comparison->old->total, *new = &comparison->new->total;
    const struct changes *functions = &comparison->changes[BREAKDOWN_FUNCTIONS];
    enum event event = comparison->exceeded->event;
    struct text_stream stream;
    FILE *out = text_stream_open(&stream);
    fprintf(out, "%s grew by %s (%s), over the limit of %s.", event_name(event),
            amount_of_change(old, new, event).text + strlen("+"), amount_in_percent(old, new, event).text,
            limit_text(comparison->exceeded).text);

    const struct change *function = worst_change(functions, event, NULL);
    if (function && text_equal(function->name, ENTRY_REST)) {
        fputs(" It grew most in functions too small for the baseline.", out);
    } else if (function) {
        const struct change *line =
            worst_change(&comparison->changes[BREAKDOWN_LINES], event, function->name);
        struct cause cause = change_cause(functions, function);
        fprintf(out, " It grew most in %s", function->name);
        if (line)
            fprintf(out, ", at %s", line->name);
        if (*cause.text && event == EVENT_CYCLES)
            fprintf(out, ": %s", cause.text);
        fputc('.', out);
    }
    return text_stream_close(&stream);
}
