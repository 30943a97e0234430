#include "profile/reading/sharing.h"

#include <inttypes.h>

#include "base/text.h"
#include "profile/format.h"
#include "profile/reading/cursor.h"
#include "profile/reading/load.h"

enum {
    NOTABLE_ONE_IN = 50, /* of the accesses of a line's busiest use */
    MIXED_ONE_IN = 5,    /* of its misses, for the lesser kind to count */
    MOST_NAMED = 8,
    MASK_BITS = 64,
};

const char *sharing_kind_name(enum sharing_kind kind)
{
    return (const char *const[]){"false", "true", "mixed", "migration", "passed on"}[kind];
}

static bool read_lines(struct sharing_report *report, struct profile *profile, struct error *error)
{
    struct cursor cursor = cursor_open(profile, "SELECT address, size FROM shared_line ORDER BY id");
    while (cursor_next(&cursor)) {
        struct sharing_line *line = array_push(&report->lines);
        line->address = cursor_number(&cursor);
        line->size = cursor_number(&cursor);
    }
    return cursor_close(&cursor, error);
}

static bool read_uses(struct sharing_report *report, const struct selection *selection, struct error *error)
{
    struct profile *profile = selection->profile;
    struct cursor cursor =
        cursor_open(profile, "SELECT line, instruction, context, object, offset, read, written, accesses, "
                             "coherence_misses FROM line_use ORDER BY accesses DESC, rowid");
    while (cursor_next(&cursor)) {
        struct sharing_line *line = cursor_link(&cursor, &report->lines);
        struct sharing_use use = {.instruction = cursor_link(&cursor, &profile->instructions)};
        const struct profile_context *context = cursor_link(&cursor, &profile->contexts);
        use.object = cursor_link(&cursor, &report->data.objects);
        if (!line || !use.instruction || !context || !use.object)
            continue;
        use.thread = context->thread;
        use.offset = (int64_t)cursor_number(&cursor);
        use.read = cursor_number(&cursor);
        use.written = cursor_number(&cursor);
        use.accesses = cursor_number(&cursor);
        if (selection->contexts[context->id] && selection_has_scope(selection, use.instruction->scope))
            line->misses += use.misses = cursor_number(&cursor);
        *array_push(&line->uses) = use;
    }
    return cursor_close(&cursor, error);
}

/* The bytes that exactly one thread, or more than one, has used in some way. */
struct byte_users {
    uint64_t by_one, by_many;
    unsigned thread[MASK_BITS];
};

static void add_user(struct byte_users *users, unsigned thread, uint64_t bytes)
{
    for (; bytes; bytes &= bytes - 1) {
        unsigned byte = __builtin_ctzll(bytes);
        users->by_many |= users->thread[byte] != thread ? users->by_one & bytes & -bytes : 0;
        users->by_one |= bytes & -bytes;
        users->thread[byte] = thread;
    }
}

static bool has_other_user(const struct byte_users *users, unsigned thread, uint64_t bytes)
{
    for (uint64_t left = bytes & users->by_one; left; left &= left - 1)
        if (users->thread[__builtin_ctzll(left)] != thread)
            return true;
    return bytes & users->by_many;
}

/* A thread that spins makes far more accesses than the one that it waits for, so misses count too. */
static void find_notable_uses(struct sharing_line *line)
{
    uint64_t most_misses = 0;
    array_each(use, &line->uses)
        most_misses = MAX(most_misses, use->misses);
    array_each(use, &line->uses)
        use->is_notable = use->accesses * NOTABLE_ONE_IN >= MIN(line->uses.items->accesses, most_misses);
}

static enum sharing_kind classify(struct sharing_line *line)
{
    struct byte_users readers = {0}, writers = {0};
    bool has_threads = false;
    find_notable_uses(line);
    array_each(use, &line->uses) {
        add_user(&readers, use->thread, use->is_notable ? use->read : 0);
        add_user(&writers, use->thread, use->is_notable ? use->written : 0);
        has_threads |= use->is_notable && use->thread != line->uses.items->thread;
    }
    uint64_t true_misses = 0;
    array_each(use, &line->uses) {
        use->is_true = has_other_user(&writers, use->thread, use->read | use->written) ||
                       has_other_user(&readers, use->thread, use->written);
        true_misses += use->is_true ? use->misses : 0;
    }
    if (!line->address || !has_threads)
        return line->address ? SHARING_MIGRATION : SHARING_PASSED_ON;
    if (MIN(true_misses, line->misses - true_misses) * MIXED_ONE_IN >= line->misses)
        return SHARING_MIXED;
    return 2 * true_misses > line->misses ? SHARING_TRUE : SHARING_FALSE;
}

static int most_misses_first(const void *left, const void *right)
{
    const struct sharing_line *a = left, *b = right;
    if (a->misses != b->misses)
        return a->misses > b->misses ? -1 : 1;
    if (a->address != b->address || !a->misses)
        return (a->address > b->address) - (a->address < b->address);
    return a->uses.items->object < b->uses.items->object ? -1 : 1;
}

bool sharing_read(struct sharing_report *report, const struct selection *selection, struct error *error)
{
    struct profile *profile = selection->profile;
    *report = (struct sharing_report){0};
    if (!profile_check_events(profile, EVENT_BIT(EVENT_COHERENCE_MISSES), error) ||
        !data_check_selection(selection, error) || !load_instructions(profile, error) ||
        !data_read_objects(&report->data, profile, error) || !read_lines(report, profile, error) ||
        !read_uses(report, selection, error)) {
        sharing_clear(report);
        return false;
    }
    array_each(line, &report->lines)
        line->kind = classify(line);
    array_sort(&report->lines, most_misses_first);
    return true;
}

void sharing_clear(struct sharing_report *report)
{
    array_each(line, &report->lines)
        free(line->uses.items);
    free(report->lines.items);
    data_clear(&report->data);
    *report = (struct sharing_report){0};
}

struct field sharing_take_field(const struct sharing_line *line, const struct sharing_use *use,
                                uint64_t *bytes)
{
    uint64_t grain = sharing_grain(line->size), first = __builtin_ctzll(*bytes),
             after_run = *bytes + (*bytes & -*bytes);
    uint64_t run = (after_run ? __builtin_ctzll(after_run) : MASK_BITS) - first;
    struct field field = data_object_field(use->object, use->offset + first * grain, run * grain);
    uint64_t end = MAX(howmany(field.offset + field.size - use->offset, grain), first + 1);
    *bytes &= end < MASK_BITS ? UINT64_MAX << end : 0;
    return field;
}

char *sharing_name_line(const struct sharing_line *line)
{
    const struct sharing_use *use = line->uses.items;
    if (!line->address)
        return text_format("%s, other lines", use->object->name);
    return text_format("%s at %#" PRIx64, use->object->name, line->address);
}

/* Ends a list, and clears its names. */
static char *join(struct names *names, char *joined)
{
    if (names->all.count > MOST_NAMED)
        text_append(&joined, " and %zu more", names->all.count - MOST_NAMED);
    names_clear(names);
    return joined;
}

static void add_name(struct names *names, char **joined, const char *name)
{
    if (!names_find(names, name) && names_intern(names, name)->number < MOST_NAMED)
        text_append(joined, "%s%s", **joined ? ", " : "", name);
}

static int by_thread(const void *left, const void *right)
{
    const struct sharing_use *a = left, *b = right;
    return a->thread != b->thread ? (a->thread < b->thread ? -1 : 1)
                                  : (a->instruction > b->instruction) - (a->instruction < b->instruction);
}

static char *name_notable(const struct sharing_line *line, bool fields)
{
    ARRAY(struct sharing_use) uses = {0};
    array_each(use, &line->uses)
        if (use->is_notable)
            *array_push(&uses) = *use;
    array_sort(&uses, by_thread);
    struct names names = {0};
    char *joined = text_copy("");
    array_each(use, &uses) {
        for (uint64_t bytes = use->read | use->written; fields && line->address && bytes;)
            add_name(&names, &joined, sharing_take_field(line, use, &bytes).path);
        if (!fields)
            add_name(&names, &joined, text_grouped(use->thread).text);
    }
    free(uses.items);
    return join(&names, joined);
}

char *sharing_name_threads(const struct sharing_line *line)
{
    return name_notable(line, false);
}

char *sharing_name_fields(const struct sharing_line *line)
{
    return name_notable(line, true);
}
