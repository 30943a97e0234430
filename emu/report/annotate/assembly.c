/* Instructions by address, with their source lines between them and their loops drawn. */
#include <inttypes.h>

#include "image/function_name.h"
#include "report/annotate/annotation.h"
#include "report/loops.h"

struct gutter {
    char text[LOOP_LANES * sizeof "│" + sizeof "►"];
};

/* The loops' lines at an instruction or, unless `exactly`, just above it. */
static struct gutter draw_gutter(const loop_list *loops, size_t position, bool exactly)
{
    unsigned lanes = 0;
    array_each(loop, loops)
        lanes = MAX(lanes, loop->lane + 1);

    struct gutter gutter;
    char *end = gutter.text;
    const char *tip = NULL;
    while (lanes--) {
        const char *mark = tip ? "─" : " ";
        array_each(loop, loops) {
            if (loop->lane != lanes)
                continue;
            if (exactly && (position == loop->head || position == loop->tail)) {
                mark = position == loop->head ? "┌" : "└";
                tip = position == loop->head ? "►" : "─";
            } else if (position > loop->head && position <= loop->tail) {
                mark = tip ? "┼" : "│";
            }
        }
        end = stpcpy(end, mark);
    }
    stpcpy(end, tip ? tip : loops->count ? " " : "");
    return gutter;
}

static bool *choose_instructions(const struct annotation *annotation, const loop_list *loops)
{
    size_t count = annotation->listing->code.count;
    bool *shown = allocate(count, sizeof(bool));
    if (count <= SHORT_CODE || annotation->options->threshold == 0)
        fold_keep(shown, count, 0, count, 0);
    for (size_t i = 0; i < count; i++) {
        struct tally cost = annotation_cost(annotation, &annotation->listing->code.items[i]);
        if (!annotation_is_hot(annotation, &cost))
            continue;
        fold_keep(shown, count, i, i, CONTEXT);
        array_each(loop, loops)
            if (loop->head <= i && i <= loop->tail && loop->tail - loop->head < SHORT_CODE)
                fold_keep(shown, count, loop->head, loop->tail, 0);
    }
    return shown;
}

static void add_source_line(struct annotation *annotation, const struct profile_instruction *instruction,
                            const char *gutter)
{
    const struct profile_line *line = &instruction->line;
    const char *text = source_text_line(sources_get(annotation->sources, line->file), line->number);
    char *inlined =
        instruction->scope->parent ? function_name_short(instruction->scope->function->name) : NULL;
    text += strspn(text, " ");
    annotation_start_row(annotation, NULL);
    table_cell(&annotation->table, STYLE_ACCENT, "%s%s:%u%s%s%s%s%s", gutter, line->file->name, line->number,
               inlined ? " (" : "", inlined ? inlined : "", inlined ? ", inlined)" : "", *text ? "  " : "",
               text);
    free(inlined);
}

static void add_instruction(struct annotation *annotation, const struct listed_instruction *listed,
                            const char *gutter)
{
    struct tally cost = annotation_cost(annotation, listed);
    enum style heat = annotation_start_row(annotation, &cost);
    char *text = listing_instruction_text(annotation->listing, listed);
    table_cell(&annotation->table, heat, "%s  %" PRIx64 "  %s%s", gutter, listed->instruction->address, text,
               listed->instruction->is_guessed ? "  (default cost)" : "");
    free(text);
}

static void add_folded_instructions(struct annotation *annotation, size_t start, size_t end,
                                    const char *gutter)
{
    struct tally sum = {0};
    for (size_t i = start; i < end; i++) {
        struct tally cost = annotation_cost(annotation, &annotation->listing->code.items[i]);
        tally_add(&sum, &cost);
    }
    annotation_start_row(annotation, &sum);
    table_cell(&annotation->table, STYLE_FAINT, "%s  ⋯ %s colder instructions", gutter,
               text_grouped(end - start).text);
}

void annotation_add_assembly(struct annotation *annotation)
{
    const struct listing *listing = annotation->listing;
    loop_list loops = loops_find(listing);
    bool *shown = choose_instructions(annotation, &loops);

    const struct profile_instruction *previous = NULL;
    for (size_t i = 0; i < listing->code.count;) {
        const struct profile_instruction *instruction = listing->code.items[i].instruction;
        struct gutter above = draw_gutter(&loops, i, false);
        size_t end = fold_end(shown, listing->code.count, i);
        if (end > i) {
            add_folded_instructions(annotation, i, end, above.text);
            previous = NULL;
            i = end;
            continue;
        }
        if (previous && !previous->is_plt && instruction->address != previous->address + previous->size) {
            annotation_start_row(annotation, NULL);
            table_cell(&annotation->table, STYLE_FAINT, "%s  ⋯", above.text);
        }
        const struct profile_line *line = &instruction->line;
        if (line->file &&
            (!previous || line->file != previous->line.file || line->number != previous->line.number))
            add_source_line(annotation, instruction, above.text);
        add_instruction(annotation, &listing->code.items[i], draw_gutter(&loops, i, true).text);
        previous = instruction;
        i++;
    }
    free(shown);
    free(loops.items);
}
