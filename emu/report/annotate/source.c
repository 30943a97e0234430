/* Source lines alone, a file at a time. */
#include "report/annotate/annotation.h"

struct costed_line {
    unsigned number;
    struct tally cost;
};

typedef ARRAY(struct costed_line) costed_lines;

static int by_number(const void *a, const void *b)
{
    unsigned first = ((const struct costed_line *)a)->number,
             second = ((const struct costed_line *)b)->number;
    return (first > second) - (first < second);
}

/* The lines of `file` that have code, in order. If it is NULL, one line 0 for the code that has none. */
static costed_lines lines_with_code(const struct annotation *annotation, const struct profile_file *file)
{
    costed_lines lines = {0};
    array_each(listed, &annotation->listing->code)
        if (listed->instruction->line.file == file)
            *array_push(&lines) =
                (struct costed_line){listed->instruction->line.number, annotation_cost(annotation, listed)};
    array_sort(&lines, by_number);

    size_t kept = 0;
    array_each(line, &lines)
        if (kept && lines.items[kept - 1].number == line->number)
            tally_add(&lines.items[kept - 1].cost, &line->cost);
        else
            lines.items[kept++] = *line;
    lines.count = kept;
    return lines;
}

static void add_numbered_line(struct annotation *annotation, const struct source_text *source,
                              unsigned number, const struct tally *cost)
{
    const char *text = source_text_line(source, number);
    enum style heat = annotation_start_row(annotation, cost);
    table_cell(&annotation->table, cost ? heat : STYLE_FAINT, "%5u%s%s", number, *text ? "  " : "", text);
}

/* The lines with no code from `first` up to `end`: all of a short stretch, otherwise a mark. */
static void add_lines_between(struct annotation *annotation, const struct source_text *source, unsigned first,
                              unsigned end)
{
    if (end - first > 2 * CONTEXT) {
        annotation_start_row(annotation, NULL);
        table_cell(&annotation->table, STYLE_FAINT, "    ⋯");
        return;
    }
    for (unsigned number = first; number < end && number <= source->lines.count; number++)
        add_numbered_line(annotation, source, number, NULL);
}

static void add_file(struct annotation *annotation, const struct profile_file *file)
{
    const struct source_text *source = sources_get(annotation->sources, file);
    costed_lines lines = lines_with_code(annotation, file);
    bool *shown = allocate(lines.count, sizeof(bool));
    for (size_t i = 0; i < lines.count; i++)
        if (lines.count <= SHORT_CODE || annotation->options->threshold == 0 ||
            annotation_is_hot(annotation, &lines.items[i].cost))
            fold_keep(shown, lines.count, i, i, CONTEXT);

    annotation_start_row(annotation, NULL);
    table_cell(&annotation->table, STYLE_ACCENT, "%s", file->name);
    const struct profile_line *heading = &annotation->listing->outer_function->line;
    unsigned next = lines.items[0].number;
    if (heading->file == file && heading->number < next &&
        !annotation->listing->code.items[0].instruction->scope->parent)
        next = heading->number;
    for (size_t i = 0; i < lines.count;) {
        size_t end = fold_end(shown, lines.count, i);
        if (end == i) {
            add_lines_between(annotation, source, next, lines.items[i].number);
            add_numbered_line(annotation, source, lines.items[i].number, &lines.items[i].cost);
            next = lines.items[i++].number + 1;
            continue;
        }
        struct tally sum = {0};
        size_t folded = end - i;
        for (; i < end; i++)
            tally_add(&sum, &lines.items[i].cost);
        annotation_start_row(annotation, &sum);
        table_cell(&annotation->table, STYLE_FAINT, "    ⋯  %s colder lines", text_grouped(folded).text);
        next = i < lines.count ? lines.items[i].number : 0;
    }
    free(shown);
    free(lines.items);
}

void annotation_add_source(struct annotation *annotation, const file_list *files)
{
    array_each(file, files)
        add_file(annotation, *file);
    costed_lines unplaced = lines_with_code(annotation, NULL);
    if (unplaced.count) {
        annotation_start_row(annotation, &unplaced.items[0].cost);
        table_cell(&annotation->table, STYLE_FAINT, "code with no source line: build it with -g");
    }
    free(unplaced.items);
}
