/* The data objects, the memory instructions and the miss-ratio curve, for a terminal. */
#include <inttypes.h>

#include "base/text.h"
#include "report/explain/internal.h"
#include "report/table.h"

#define LEAST_SHARE 0.01 /* of the lines fetched, for an object to be listed */

enum { MAX_OBJECTS = 8, SMALLEST_SIZE = 1 << 10, SIZE_STEP = 4, BAR_WIDTH = 24 };

static void add_object(struct table *table, const struct data *data, const struct data_object *object)
{
    const struct data_counts *counts = &object->counts;
    table_cell(table, STYLE_PLAIN, "%s", object->name);
    table_cell(table, STYLE_PLAIN, "%s", text_grouped(counts->lines_fetched).text);
    table_cell(table, STYLE_PLAIN, "%s", text_grouped(tally_l1d_misses(&counts->tally)).text);
    table_cell(table, STYLE_PLAIN, "%s", text_grouped(tally_l2_data_misses(&counts->tally)).text);
    table_cell(table, STYLE_PLAIN, "%s", share_percent(data_line_use(data, counts)).text);
    if (object->evictor)
        table_cell(table, STYLE_FAINT, "%s (%s)",
                   object->evictor == object ? "itself" : object->evictor->name,
                   share_percent(share_of(object->evicted_by_evictor, object->evicted)).text);
    table_end_row(table);
}

void explain_print_objects(const struct data *data, const struct screen *screen)
{
    static const char *const numbers[] = {"lines fetched", "L1D misses", "L2 misses", "line use"};
    struct table table = {0};
    table_column(&table, "data", COLUMN_TEXT);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        table_column(&table, numbers[i], COLUMN_NUMBER);
    table_column(&table, "evicted from L1D most by", COLUMN_OPTIONAL);

    uint64_t fetched = 0;
    array_each(object, &data->objects)
        fetched += object->counts.lines_fetched;
    for (size_t i = 0; i < MIN(data->busiest.count, (size_t)MAX_OBJECTS); i++)
        if (share_of(data->busiest.items[i]->counts.lines_fetched, fetched) >= LEAST_SHARE)
            add_object(&table, data, data->busiest.items[i]);
    if (table.cells.count) {
        screen_newline(screen);
        table_print(&table, screen);
    }
    table_clear(&table);
}

static void add_access(struct table *table, const struct data *data, const struct data_use *use)
{
    const struct data_counts *counts = &use->counts;
    table_cell(table, STYLE_PLAIN, "%s", phrase_of_place(use->instruction).text);
    table_cell(table, STYLE_PLAIN, "%s", use->object->name);
    table_cell(table, STYLE_PLAIN, "%s", text_grouped(tally_l1d_misses(&counts->tally)).text);
    if (data_use_is_regular(use))
        table_cell(table, STYLE_PLAIN, "%" PRId64, use->stride.bytes);
    else
        table_cell(table, STYLE_FAINT, "none");
    for (enum classified_level level = 0; level < CLASSIFIED_COUNT; level++)
        if (counts->windows)
            table_cell(table, STYLE_PLAIN, "%.0f", share_of(counts->window_sets[level], counts->windows));
        else
            table_cell(table, STYLE_FAINT, "-");
    table_cell(table, STYLE_PLAIN, "%s", share_percent(data_line_use(data, counts)).text);
    table_cell(table, STYLE_PLAIN, "%s", text_grouped(counts->useful_prefetches).text);
    table_cell(table, STYLE_PLAIN, "%s", text_grouped(counts->late_prefetches).text);
    table_cell(table, STYLE_PLAIN, "%s", text_grouped(counts->wasted_prefetches).text);
    table_cell(table, STYLE_FAINT, "%s", use->instruction->text);
}

static int most_fetched_first(const void *left, const void *right)
{
    const struct data_use *a = left, *b = right;
    if (a->counts.lines_fetched != b->counts.lines_fetched)
        return a->counts.lines_fetched > b->counts.lines_fetched ? -1 : 1;
    if (a->instruction != b->instruction)
        return a->instruction < b->instruction ? -1 : 1;
    return (a->object > b->object) - (a->object < b->object);
}

static void print_accesses(struct data *data, const struct screen *screen)
{
    static const char *const numbers[] = {"L1D misses", "stride", "L1D sets", "L2 sets",
                                          "line use",   "useful", "late",     "wasted"};
    struct table table = {0};
    table_column(&table, "place", COLUMN_KEEP_END);
    table_column(&table, "data", COLUMN_TEXT);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        table_column(&table, numbers[i], COLUMN_NUMBER);
    table_column(&table, "instruction", COLUMN_OPTIONAL);

    array_sort(&data->uses, most_fetched_first);
    array_each(use, &data->uses)
        if (share_of(use->counts.lines_fetched, data->uses.items->counts.lines_fetched) >= LEAST_SHARE)
            add_access(&table, data, use);
    table_print(&table, screen);
    screen_paragraph(screen, STYLE_FAINT,
                     "Sets are those used in %d changes of line. Useful, late and wasted count prefetches.",
                     SET_WINDOW);
    table_clear(&table);
}

bool explain_print_accesses(const struct selection *selection, const struct screen *screen,
                            struct error *error)
{
    struct data data;
    bool has_read = data_read(&data, selection, error);
    if (has_read)
        print_accesses(&data, screen);
    data_clear(&data);
    return has_read;
}

/* The size after `lines` to show: the next step, or a real cache if one comes first. Each is exact. */
static uint64_t next_size(const struct data *data, uint64_t lines, const char **name)
{
    uint64_t line_size = data->caches.items->line_size, next = MAX(SMALLEST_SIZE / line_size, 1);
    while (next <= lines)
        next *= SIZE_STEP;
    *name = "";
    array_each(cache, &data->caches) {
        uint64_t size = reuse_bin_start(reuse_bin_of(cache->sets * cache->ways));
        if (size > lines && size <= next) {
            next = size;
            *name = cache->name;
        }
    }
    return next;
}

void explain_print_curve(const struct data *data, const struct screen *screen)
{
    const struct reuse_histogram *reuse = &data->reuse;
    uint64_t accesses = reuse_histogram_misses(reuse, 0), line_size = data->caches.items->line_size;
    if (accesses == 0)
        return;
    struct table table = {0};
    table_column(&table, "cache size", COLUMN_NUMBER);
    table_column(&table, "", COLUMN_TEXT);
    table_column(&table, "misses", COLUMN_NUMBER);
    table_column(&table, "ratio", COLUMN_NUMBER);
    table_column(&table, "", COLUMN_OPTIONAL);
    uint64_t lines = 0, misses, most = 0;
    do {
        const char *name;
        lines = next_size(data, lines, &name);
        misses = reuse_histogram_misses(reuse, lines);
        most = MAX(most, misses);
        enum style style = *name ? STYLE_STRONG : STYLE_PLAIN;
        table_cell(&table, style, "%s", phrase_of_size(lines * line_size).text);
        table_cell(&table, style, "%s", name);
        table_cell(&table, style, "%s", text_grouped(misses).text);
        table_cell(&table, style, "%s", share_percent(share_of(misses, accesses)).text);
        table_cell(&table, STYLE_ACCENT, "%s", share_bar(share_of(misses, most), BAR_WIDTH).text);
    } while (misses > reuse->first_uses);

    screen_newline(screen);
    screen_paragraph(screen, STYLE_STRONG,
                     "The miss-ratio curve, for a fully associative LRU cache with no prefetching");
    table_print(&table, screen);
    screen_paragraph(screen, STYLE_PLAIN,
                     "The working set is %s. First uses of a line, which miss at any size: %s.",
                     phrase_of_size(reuse_histogram_working_set(reuse) * line_size).text,
                     text_grouped(reuse->first_uses).text);
    table_clear(&table);
}
