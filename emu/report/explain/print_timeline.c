/* A timeline and the pressure on each port, for a terminal. */
#include <inttypes.h>

#include "base/text.h"
#include "report/explain/printing.h"
#include "report/table.h"

enum { CHART_COLUMNS = 32, BAR_WIDTH = 20 };

static struct phrase join(const json_t *texts, const char *between)
{
    struct phrase joined = {0};
    const json_t *text;
    each_item(text, texts)
        joined = phrase_of("%s%s%s", joined.text, *joined.text ? between : "", json_string_value(text));
    return joined;
}

/* An instruction can wait far longer than all the rounds take, so the longest stretch in which nothing
 * happens may be left out. */
struct axis {
    uint64_t gap_start, gap, scale;
};

static uint64_t column_of(struct axis axis, uint64_t cycle)
{
    return (cycle - (cycle > axis.gap_start ? axis.gap : 0)) / axis.scale;
}

static struct axis choose_axis(const json_t *rows)
{
    static const char *const times[] = {"renamed", "started", "finished", "retired"};
    const size_t kinds = COUNT_OF(times);
    struct axis axis = {0};
    uint64_t last = 0;
    for (size_t i = 0; i < kinds * json_array_size(rows); i++) {
        uint64_t cycle = count_of(json_array_get(rows, i / kinds), times[i % kinds]), next = UINT64_MAX;
        for (size_t j = 0; j < kinds * json_array_size(rows); j++) {
            uint64_t other = count_of(json_array_get(rows, j / kinds), times[j % kinds]);
            next = other > cycle ? MIN(next, other) : next;
        }
        if (next != UINT64_MAX && next - cycle > axis.gap)
            axis = (struct axis){cycle, .gap = next - cycle};
        last = MAX(last, cycle);
    }
    uint64_t rest = last - axis.gap;
    axis.gap = last > CHART_COLUMNS && axis.gap > rest ? axis.gap - rest / 8 - 1 : 0;
    axis.scale = (last - axis.gap) / CHART_COLUMNS + 1;
    return axis;
}

static struct phrase chart(const json_t *row, struct axis axis)
{
    struct phrase bar = {0};
    char *end = bar.text;
    uint64_t renamed = column_of(axis, count_of(row, "renamed")),
             started = column_of(axis, count_of(row, "started")),
             finished = column_of(axis, count_of(row, "finished"));
    for (uint64_t at = 0; at <= column_of(axis, count_of(row, "retired")); at++)
        end = stpcpy(end, at < renamed                     ? " "
                          : at < started                   ? "·"
                          : at == started || at < finished ? "█"
                                                           : "─");
    return bar;
}

static void print_passages(const json_t *rows, const struct screen *screen)
{
    static const char *const times[] = {"renamed", "started", "retired"};
    struct table table = {.indent = INDENT};
    table_column(&table, "instruction", COLUMN_WIDE);
    for (size_t i = 0; i < COUNT_OF(times); i++)
        table_column(&table, (const char *[]){"rename", "start", "retire"}[i], COLUMN_NUMBER);
    table_column(&table, "misses", COLUMN_TEXT);
    table_column(&table, "", COLUMN_OPTIONAL);
    table_column(&table, "ports", COLUMN_OPTIONAL);
    const json_t *row;
    struct axis axis = choose_axis(rows);
    each_item(row, rows) {
        table_cell(&table, json_is_true(json_object_get(row, "begins_round")) ? STYLE_STRONG : STYLE_PLAIN,
                   "%s", text_of(row, "text"));
        for (size_t i = 0; i < COUNT_OF(times); i++)
            table_cell(&table, STYLE_PLAIN, "%" PRIu64, count_of(row, times[i]));
        table_cell(&table, STYLE_WARM, "%s", join(json_object_get(row, "events"), ", ").text);
        table_cell(&table, STYLE_ACCENT, "%s", chart(row, axis).text);
        table_cell(&table, STYLE_FAINT, "%s", join(json_object_get(row, "ports"), " ").text);
    }
    screen_newline(screen);
    table_print(&table, screen);
    screen_paragraph(screen, STYLE_FAINT,
                     "   Times are cycles. In the chart a column is %" PRIu64
                     "%s: · waits to start, █ runs, ─ waits to retire.",
                     axis.scale,
                     axis.gap ? phrase_of(", and %" PRIu64 " after cycle %" PRIu64 " are left out", axis.gap,
                                          axis.gap_start)
                                    .text
                              : "");
    table_clear(&table);
}

static void print_pressure(const json_t *ports, const struct screen *screen)
{
    struct table table = {.indent = INDENT};
    table_column(&table, "port", COLUMN_TEXT);
    table_column(&table, "cycles a round", COLUMN_NUMBER);
    table_column(&table, "busy", COLUMN_NUMBER);
    table_column(&table, "", COLUMN_OPTIONAL);
    const json_t *port;
    each_item(port, ports) {
        if (number_of(port, "cycles_per_round") < 0.005)
            continue;
        table_cell(&table, STYLE_PLAIN, "%s", text_of(port, "name"));
        table_cell(&table, STYLE_PLAIN, "%.2f", number_of(port, "cycles_per_round"));
        table_cell(&table, STYLE_PLAIN, "%s", share_percent(number_of(port, "busy")).text);
        table_cell(&table, STYLE_ACCENT, "%s", share_bar(number_of(port, "busy"), BAR_WIDTH).text);
    }
    screen_newline(screen);
    table_print(&table, screen);
    table_clear(&table);
}

void print_timeline(const json_t *timeline, const struct screen *screen)
{
    print_passages(json_object_get(timeline, "instructions"), screen);
    print_pressure(json_object_get(timeline, "ports"), screen);
}
