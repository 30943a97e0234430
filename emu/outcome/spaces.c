#include "outcome/spaces.h"

/* Space 0 comes first, and has tag 0. By the time that a tag comes round, its lines are long gone. */
static struct page_table *table_of(struct spaces *spaces, size_t number)
{
    array_extend(&spaces->exist, number + 1);
    while (spaces->tables.count <= number)
        *array_push(&spaces->tables) = NEW(struct page_table);
    if (!spaces->exist.items[number])
        spaces->tables.items[number]->tag = spaces->next_tag++;
    spaces->exist.items[number] = true;
    return spaces->tables.items[number];
}

struct page_table *spaces_running(struct spaces *spaces)
{
    return table_of(spaces, spaces->running);
}

void spaces_clear(struct spaces *spaces)
{
    array_each(table, &spaces->tables) {
        page_table_clear(*table);
        free(*table);
    }
    free(spaces->tables.items);
    free(spaces->exist.items);
    map_clear(&spaces->file_tags);
}

const struct page_table *annotator_page_table(struct annotator *annotator, size_t space)
{
    static const struct page_table empty;
    const struct spaces *spaces = &annotator->chip->spaces;
    return space < spaces->tables.count ? spaces->tables.items[space] : &empty;
}

/* Its blocks pass to later spaces, whose code has its own faults to take. */
static void end_space(struct chip *chip, size_t number)
{
    page_table_clear(table_of(&chip->spaces, number));
    chip->spaces.exist.items[number] = false;
    chip->skimming.blocks.count = 0;
}

static void map(struct annotator *annotator, const struct trace_event *event)
{
    struct page_table *table = annotator->hierarchy->page_table;
    struct map *tags = &annotator->chip->spaces.file_tags;
    bool is_file = event->value == MAP_FOR_IMAGE || event->value == MAP_FOR_FILE;
    bool is_huge = annotator->parameters->hierarchy.memory.page_size == PAGES_OF_2M && !event->other &&
                   event->value != MAP_FOR_FILE && event->value != MAP_FOR_SHARING;
    if (is_huge)
        hierarchy_set_huge_pages(annotator->hierarchy, event->address, event->length, true);
    enum backing backing = event->value == MAP_FOR_SHARING ? BACKED_BY_SHARING
                           : is_file && !is_huge           ? BACKED_BY_FILE
                                                           : BACKED_BY_ZEROS;
    if (event->other && !map_get(tags, event->other))
        map_put(tags, event->other, (void *)((uintptr_t)table->tag + 1));
    page_table_map(table, event->address, event->address + event->length, backing,
                   event->other ? (uintptr_t)map_get(tags, event->other) - 1 : table->tag);
}

void spaces_read_event(struct annotator *annotator, enum record_kind kind, const struct trace_event *event)
{
    struct hierarchy *hierarchy = annotator->hierarchy;
    struct page_table *table = hierarchy->page_table;
    uint64_t start = event->address, end = start + event->length;
    switch (kind) {
    case RECORD_SPACE:
        annotator->chip->spaces.running = event->value;
        hierarchy_use_space(hierarchy, spaces_running(&annotator->chip->spaces));
        break;
    case RECORD_SPACE_COPY:
        page_table_fork(table, table_of(&annotator->chip->spaces, event->value));
        hierarchy_invalidate_pages(hierarchy, 0, UINT64_C(1) << PAGE_TAG_SHIFT);
        break;
    case RECORD_SPACE_END:
        end_space(annotator->chip, event->value);
        break;
    case RECORD_MAP:
        map(annotator, event);
        break;
    case RECORD_UNMAP:
        page_table_map(table, start, end, NOT_MAPPED, 0);
        hierarchy_set_huge_pages(hierarchy, start, event->length, false);
        hierarchy_invalidate_pages(hierarchy, start, end);
        break;
    case RECORD_DISCARD:
        page_table_discard(table, start, end);
        hierarchy_invalidate_pages(hierarchy, start, end);
        break;
    case RECORD_MOVE:
        page_table_move(table, start, end, event->value);
        break;
    case RECORD_HUGE_PAGES:
        hierarchy_set_huge_pages(hierarchy, start, event->length, event->value);
        break;
    default:
        return;
    }
    annotator->chip->skimming.is_stale = true;
}
