/* A check for people: a row for each benchmark, then the reasons for those that stand out. */
#include "base/text.h"
#include "report/event_list.h"
#include "report/gate/amount.h"
#include "report/gate/check.h"

enum { ROWS_FOR_A_BENCHMARK = 5 };

static void add_figure(struct table *table, const struct verdict *verdict, enum event event)
{
    const struct comparison *comparison = &verdict->comparison;
    const struct figures *new = &verdict->result->measurement.total;
    bool is_counted = verdict_has_figures(verdict) && verdict->result->measurement.events & EVENT_BIT(event);
    table_cell(table, STYLE_PLAIN, "%s", is_counted ? amount_of(new, event).text : "-");
    table_cell(table, comparison->is_identical ? STYLE_FAINT : STYLE_PLAIN, "%s",
               comparison->events & EVENT_BIT(event)
                   ? amount_in_percent(&comparison->old->total, new, event).text
                   : "-");
}

static void print_overview(const struct check *check, struct document *document)
{
    event_set shown = EVENT_BIT(EVENT_CYCLES) | EVENT_BIT(EVENT_INSTRUCTIONS);
    array_each(verdict, &check->verdicts)
        if (verdict->kind == VERDICT_REGRESSED)
            shown |= EVENT_BIT(verdict->comparison.breach.event);
    struct event_list events = event_list_of(shown);

    struct table table = {0};
    table_column(&table, "benchmark", COLUMN_TEXT);
    table_column(&table, "cpu", COLUMN_TEXT);
    array_each(event, &events) {
        unsigned flags = COLUMN_NUMBER | (*event == EVENT_CYCLES ? 0 : COLUMN_OPTIONAL);
        table_column(&table, event_name(*event), flags);
        table_column(&table, "change", flags);
    }
    table_column(&table, "result", COLUMN_TEXT);

    array_each(verdict, &check->verdicts) {
        table_cell(&table, STYLE_PLAIN, "%s", result_name(verdict->result));
        table_cell(&table, STYLE_PLAIN, "%s", verdict->cpu);
        array_each(event, &events)
            add_figure(&table, verdict, *event);
        table_cell(&table, verdict->failure ? STYLE_HOT : STYLE_GOOD, "%s", verdict_name(verdict->kind));
    }
    document_table(document, &table);
}

/* `alike` is how many of those that follow failed for the same reason. */
static void print_reasons(const struct verdict *verdict, size_t alike, bool always_warns,
                          struct document *document)
{
    const struct measurement *measurement = &verdict->result->measurement;
    bool has_comparison = verdict->kind == VERDICT_REGRESSED || verdict->kind == VERDICT_IMPROVED;
    bool warns =
        measurement->warnings.count && !has_comparison && (always_warns || verdict_is_explained(verdict));
    if (!has_comparison && !verdict->failure && !warns)
        return;

    char *others = alike ? text_format(", and %zu more", alike) : text_copy("");
    document_heading(document, STYLE_STRONG, "%s on %s%s: %s", result_name(verdict->result), verdict->cpu,
                     others, verdict_name(verdict->kind));
    free(others);
    if (verdict->failure)
        document_paragraph(document, has_comparison ? STYLE_HOT : STYLE_PLAIN, "%s", verdict->failure);
    if (has_comparison)
        comparison_print(&verdict->comparison, document, ROWS_FOR_A_BENCHMARK);
    for (size_t i = 0; warns && i < measurement->warnings.count; i++) {
        char *text = warning_describe(&measurement->warnings.items[i]);
        document_paragraph(document, STYLE_ACCENT, "%s", text);
        free(text);
    }
}

static bool failed_alike(const struct verdict *first, const struct verdict *second)
{
    return first->kind > VERDICT_REGRESSED && first->kind == second->kind &&
           text_equal(first->failure, second->failure) && !second->result->measurement.warnings.count;
}

static size_t count_verdicts(const struct check *check, enum verdict_kind kind)
{
    size_t count = 0;
    array_each(verdict, &check->verdicts)
        count += verdict->kind == kind;
    return count;
}

static void print_conclusion(const struct check *check, struct document *document)
{
    size_t count = check->verdicts.count;
    if (check->updates && check->failures)
        document_paragraph(document, STYLE_HOT, "%s was not updated, since %zu of %zu did not run properly.",
                           check->baseline_name, count_verdicts(check, VERDICT_BROKEN), count);
    else if (check->updates)
        document_paragraph(document, STYLE_GOOD, "Updated %zu in %s.", count_verdicts(check, VERDICT_UPDATED),
                           check->baseline_name);
    else if (check->failures)
        document_paragraph(document, STYLE_HOT, "Failed: %zu of %zu.%s", check->failures, count,
                           count_verdicts(check, VERDICT_REGRESSED)
                               ? " To accept a change, run: cyclometer check --update"
                               : "");
    else
        document_paragraph(document, STYLE_GOOD, "Passed: %zu of %zu.%s", count, count,
                           count_verdicts(check, VERDICT_IMPROVED)
                               ? " To hold on to a gain, run: cyclometer check --update"
                               : "");
}

static void print_check(const struct check *check, struct document document)
{
    /* Beside a table on standard output, the other warnings go to standard error. */
    bool always_warns = document.is_markdown || document.screen.out != stdout;
    print_overview(check, &document);
    const struct verdict *verdicts = check->verdicts.items;
    for (size_t first = 0, next = 0; first < check->verdicts.count; first = next) {
        for (next = first + 1;
             next < check->verdicts.count && failed_alike(&verdicts[first], &verdicts[next]);)
            next++;
        /* In an update that failed, a lack of a baseline is not the news. */
        if (verdicts[first].kind != VERDICT_NO_BASELINE || !check->updates)
            print_reasons(&verdicts[first], next - first - 1, always_warns, &document);
    }
    print_conclusion(check, &document);
}

void check_print_table(const struct check *check, FILE *out)
{
    print_check(check, (struct document){.screen = screen_of(out)});
}

void check_print_markdown(const struct check *check, FILE *out)
{
    print_check(check, (struct document){.screen.out = out, .is_markdown = true});
}
