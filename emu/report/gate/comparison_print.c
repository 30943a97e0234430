/* A comparison for people. */
#include "base/text.h"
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
static void add_limit_cell(struct table *table, const struct comparison *comparison, enum event event,
                           enum breach_kind kind)
{
    const struct limit *found = NULL;
    array_each(limit, comparison->limits) {
        struct breach breach = breach_of(limit, comparison->limits, comparison->old, comparison->new);
        if (breach.event == event && (breach.kind == kind || breach.kind == BREACH_WAITING)) {
            table_cell(table, STYLE_HOT, "%s exceeded", limit_text(limit).text);
            return;
        }
        if (limit->event == event && !found)
            found = limit;
    }
    if (found)
        table_cell(table, STYLE_PLAIN, "%s", limit_text(found).text);
}

/* Other threads have rows only for the events that a gate goes by. */
static void add_total_rows(struct table *table, const struct comparison *comparison, enum breach_kind kind)
{
    bool is_own = kind == BREACH_OWN;
    struct change total = {.old = is_own ? comparison->old->total : comparison->old->others,
                           .new = is_own ? comparison->new->total : comparison->new->others};
    event_set usual =
        EVENT_BIT(EVENT_CYCLES) | EVENT_BIT(EVENT_INSTRUCTIONS) | limits_events(comparison->limits);
    events_each(event, comparison->events) {
        bool is_usual = usual & EVENT_BIT(event), has_moved = figures_change(&total.old, &total.new, event);
        if (is_own ? !is_usual && !has_moved : !has_moved || !(is_usual || event == EVENT_WAIT_CYCLES))
            continue;
        table_cell(table, STYLE_PLAIN, "%s%s", event_name(event), is_own ? "" : " of other threads");
        add_figure_cells(table, &total, event);
        add_limit_cell(table, comparison, event, kind);
        table_end_row(table);
    }
}

static void print_totals(const struct comparison *comparison, struct document *document)
{
    struct table table = {0};
    table_column(&table, "event", COLUMN_TEXT);
    add_figure_columns(&table, "old", 0);
    if (comparison->limits->count)
        table_column(&table, "limit", COLUMN_TEXT);

    add_total_rows(&table, comparison, BREACH_OWN);
    if (comparison_others_moved(comparison))
        add_total_rows(&table, comparison, BREACH_OTHER_THREADS);
    document_table(document, &table);
}

static bool adds_cycles(const struct changes *changes)
{
    return changes->order != EVENT_CYCLES && changes->events & EVENT_BIT(EVENT_CYCLES);
}

static void add_change_row(struct table *table, enum breakdown_kind kind, const struct changes *changes,
                           const struct change *change)
{
    table_cell(table, STYLE_PLAIN, "%s%s", change->name, change->is_unsure ? " ?" : "");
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
    bool has_unsure = false;
    array_each(change, &changes->moved) {
        int64_t size = llabs(change_in_order(changes, change));
        if (size > least && shown < rows) {
            add_change_row(&table, kind, changes, change);
            has_unsure |= change->is_unsure;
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
    if (has_unsure)
        document_paragraph(document, STYLE_FAINT,
                           "A line with ? may be paired with the wrong old one, as its function was edited.");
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
    const struct changes *functions = &comparison->changes[BREAKDOWN_FUNCTIONS];
    enum event event = comparison->breach.event;
    char *breach = breach_describe(&comparison->breach, comparison->new);
    struct text_stream stream;
    FILE *out = text_stream_open(&stream);
    fputs(breach, out);
    free(breach);

    const struct change *function =
        comparison->breach.kind == BREACH_OTHER_THREADS ? NULL : worst_change(functions, event, NULL);
    if (function && text_equal(function->name, ENTRY_REST)) {
        fputs(" It grew most in functions too small for the baseline.", out);
    } else if (function) {
        const struct change *line =
            worst_change(&comparison->changes[BREAKDOWN_LINES], event, function->name);
        struct cause cause = change_cause(functions, function);
        fprintf(out, " It grew most in %s", function->name);
        if (line)
            fprintf(out, ", %sat %s", line->is_unsure ? "probably " : "", line->name);
        if (*cause.text && event == EVENT_CYCLES)
            fprintf(out, ": %s", cause.text);
        fputc('.', out);
    }
    return text_stream_close(&stream);
}
