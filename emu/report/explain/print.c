/* Findings for a terminal. */
#include <inttypes.h>

#include "base/text.h"
#include "report/explain/internal.h"
#include "report/printable.h"
#include "report/table.h"

enum { INDENT = 3, MAX_DRAWN_LINES = 6, DRAWN_COLUMNS = 64, CHART_COLUMNS = 32, BAR_WIDTH = 20 };

static const char *text_of(const json_t *object, const char *member)
{
    return json_string_value(json_object_get(object, member)) ?: "";
}

static uint64_t count_of(const json_t *object, const char *member)
{
    return json_integer_value(json_object_get(object, member));
}

static double number_of(const json_t *object, const char *member)
{
    return json_number_value(json_object_get(object, member));
}

#define each_item(item, array) for (size_t index_ = 0; ((item) = json_array_get(array, index_)); index_++)

/* Layouts */

static const struct use {
    const char *name, *title, *mark;
    enum style style;
} uses[] = {{"hot", "Hot", "█", STYLE_HOT},
            {"cold", "Cold", "▒", STYLE_ACCENT},
            {"unused", "Unused", "░", STYLE_FAINT},
            {"hole", "Holes", "·", STYLE_FAINT}};

static const struct use *use_of(const json_t *member)
{
    const struct use *use = uses;
    while (!text_equal(use->name, text_of(member, "use")))
        use++;
    return use;
}

/* Its marks, or the names under them. Members that overlap, as in a union, give way to the first. */
static void draw_line(const json_t *layout, uint64_t line, bool names, const struct screen *screen)
{
    uint64_t line_size = count_of(layout, "line_size"), start = line * line_size, column = 0, named = 0;
    screen_print(screen, STYLE_FAINT, "%*s%-7s", INDENT, "", names ? "" : phrase_of("+%" PRIu64, start).text);
    const json_t *member;
    each_item(member, json_object_get(layout, "members"))
    {
        uint64_t end = count_of(member, "offset") + count_of(member, "size");
        uint64_t columns = (MIN(MAX(end, start), start + line_size) - start) * DRAWN_COLUMNS / line_size;
        if (columns <= column)
            continue;
        char *name = printable(text_of(member, "name"));
        name[printable_prefix(name, MAX(columns - column - 1, 1))] = '\0';
        if (names && *name) {
            screen_print(screen, use_of(member)->style, "%*s%s", (int)(column - named), "", name);
            named = column + printable_width(name);
        }
        for (uint64_t at = column; !names && at < columns; at++)
            screen_print(screen, use_of(member)->style, "%s", use_of(member)->mark);
        column = columns;
        free(name);
    }
    screen_newline(screen);
}

static void print_layout(const json_t *layout, const struct screen *screen)
{
    uint64_t size = count_of(layout, "size"), lines = howmany(size, count_of(layout, "line_size"));
    screen_paragraph(screen, STYLE_PLAIN, "   It uses %" PRIu64 " of the %" PRIu64 " bytes of each %s:",
                     count_of(layout, "hot_bytes"), size, text_of(layout, "type"));
    for (uint64_t line = 0; line < MIN(lines, MAX_DRAWN_LINES); line++) {
        draw_line(layout, line, false, screen);
        draw_line(layout, line, true, screen);
    }
    if (lines > MAX_DRAWN_LINES)
        screen_paragraph(screen, STYLE_FAINT, "   and %" PRIu64 " more lines", lines - MAX_DRAWN_LINES);
    char *legend = text_copy("  ");
    for (const struct use *use = uses; use < uses + COUNT_OF(uses); use++) {
        const json_t *member;
        size_t length = strlen(legend);
        each_item(member, json_object_get(layout, "members")) if (use_of(member) == use)
            text_append(&legend, "%s%s",
                        strlen(legend) > length ? ", " : phrase_of(" %s %s: ", use->mark, use->title).text,
                        json_is_string(json_object_get(member, "name"))
                            ? text_of(member, "name")
                            : phrase_of("%" PRIu64 " bytes at +%" PRIu64, count_of(member, "size"),
                                        count_of(member, "offset"))
                                  .text);
        text_append(&legend, "%s", strlen(legend) > length ? "." : "");
    }
    screen_paragraph(screen, STYLE_PLAIN, "%s", legend);
    free(legend);
}

/* Timelines */

static struct phrase join(const json_t *texts, const char *between)
{
    struct phrase joined = {0};
    const json_t *text;
    each_item(text, texts) joined =
        phrase_of("%s%s%s", joined.text, *joined.text ? between : "", json_string_value(text));
    return joined;
}

static struct phrase chart(const json_t *row, uint64_t scale)
{
    struct phrase bar = {0};
    char *end = bar.text;
    uint64_t started = count_of(row, "started") / scale, finished = howmany(count_of(row, "finished"), scale);
    for (uint64_t at = 0; at <= count_of(row, "retired") / scale; at++)
        end = stpcpy(end, at < count_of(row, "renamed") / scale ? " "
                          : at < started                        ? "·"
                          : at == started || at < finished      ? "█"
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
    uint64_t scale = 1;
    each_item(row, rows) scale = MAX(scale, count_of(row, "retired") / CHART_COLUMNS + 1);
    each_item(row, rows)
    {
        table_cell(&table, json_is_true(json_object_get(row, "begins_round")) ? STYLE_STRONG : STYLE_PLAIN,
                   "%s", text_of(row, "text"));
        for (size_t i = 0; i < COUNT_OF(times); i++)
            table_cell(&table, STYLE_PLAIN, "%" PRIu64, count_of(row, times[i]));
        table_cell(&table, STYLE_WARM, "%s", join(json_object_get(row, "events"), ", ").text);
        table_cell(&table, STYLE_ACCENT, "%s", chart(row, scale).text);
        table_cell(&table, STYLE_FAINT, "%s", join(json_object_get(row, "ports"), " ").text);
    }
    screen_newline(screen);
    table_print(&table, screen);
    screen_paragraph(screen, STYLE_FAINT,
                     "   Times are cycles. In the chart a column is %" PRIu64
                     ": · waits to start, █ runs, ─ waits to retire.",
                     scale);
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
    each_item(port, ports)
    {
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

static void print_finding(const json_t *finding, const struct screen *screen)
{
    const json_t *item, *timeline = json_object_get(finding, "timeline");
    screen_newline(screen);
    screen_paragraph(screen, STYLE_STRONG, "%s", text_of(finding, "heading"));
    each_item(item, json_object_get(finding, "facts"))
        screen_paragraph(screen, STYLE_PLAIN, "   %s", json_string_value(item));
    each_item(item, json_object_get(finding, "layouts")) print_layout(item, screen);
    each_item(item, json_object_get(finding, "advice"))
    {
        screen_paragraph(screen, STYLE_ACCENT, "   Try: %s", text_of(item, "text"));
        if (json_object_get(item, "saves_at_most"))
            screen_paragraph(screen, STYLE_PLAIN,
                             "        That saves at most %s cycles, %s of all: the gain %s.",
                             text_grouped(count_of(item, "saves_at_most")).text,
                             share_percent(number_of(item, "share")).text, text_of(item, "ideal"));
    }
    screen_paragraph(screen, STYLE_ACCENT, "   %s", text_of(finding, "verdict"));
    if (timeline) {
        print_passages(json_object_get(timeline, "instructions"), screen);
        print_pressure(json_object_get(timeline, "ports"), screen);
    }
}

static void print_explanation(const struct explanation *explanation, const struct screen *screen)
{
    const struct profile *profile = explanation->profile;
    struct figures figures = figures_of(&explanation->selection->total, profile->width);
    screen_paragraph(screen, STYLE_PLAIN, "%s cycles on %s",
                     text_grouped(figure_whole(&figures, EVENT_CYCLES)).text, profile->cpu);
    const json_t *finding;
    each_item(finding, explanation->findings) print_finding(finding, screen);
    if (explanation->options.timelines)
        return;
    if (profile_has_data(profile)) {
        explain_print_objects(&explanation->data, screen);
        explain_print_curve(&explanation->data, screen);
    } else {
        screen_newline(screen);
        screen_paragraph(screen, STYLE_FAINT,
                         "To learn which data misses and why, record with: cyclometer %s --explain %s",
                         profile_has_benchmarks(profile) ? "bench" : "run", profile->command);
    }
}

bool explain_print(const struct selection *selection, struct explain_options options,
                   const struct screen *screen, struct error *error)
{
    struct explanation explanation;
    bool is_made = explanation_make(&explanation, selection, options, error);
    if (is_made)
        print_explanation(&explanation, screen);
    explanation_clear(&explanation);
    return is_made;
}
