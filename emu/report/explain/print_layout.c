/* A struct across its lines, for a terminal. */
#include <inttypes.h>

#include "base/text.h"
#include "report/explain/printing.h"
#include "report/printable.h"

enum { MAX_DRAWN_LINES = 6, DRAWN_COLUMNS = 64 };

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
    each_item(member, json_object_get(layout, "members")) {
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

void print_layout(const json_t *layout, const struct screen *screen)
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
        each_item(member, json_object_get(layout, "members"))
            if (use_of(member) == use)
                text_append(&legend, "%s%s",
                            strlen(legend) > length ? ", "
                                                    : phrase_of(" %s %s: ", use->mark, use->title).text,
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
