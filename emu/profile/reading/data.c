#include "profile/reading/data.h"

#include "base/text.h"
#include "profile/reading/cursor.h"
#include "profile/reading/load.h"

static bool read_caches(struct data *data, struct profile *profile, struct error *error)
{
    struct cursor cursor =
        cursor_open(profile, "SELECT name, line_size, sets, ways, latency FROM cache ORDER BY id");
    while (cursor_next(&cursor)) {
        struct data_cache *cache = array_push(&data->caches);
        cache->name = cursor_text(&cursor);
        cache->line_size = cursor_number(&cursor);
        cache->sets = cursor_number(&cursor);
        cache->ways = cursor_number(&cursor);
        cache->latency = cursor_number(&cursor);
        cursor_expect(&cursor, data_cache_size(cache) > 0, "a cache has no size");
    }
    cursor_expect(&cursor, data->caches.count >= CLASSIFIED_COUNT, "a cache is missing");
    return cursor_close(&cursor, error);
}

static bool read_types(struct data *data, struct profile *profile, struct error *error)
{
    array_extend(&data->types, cursor_single_number(profile, "SELECT count(*) FROM data_type"));
    struct cursor cursor = cursor_open(profile, "SELECT id, name, size, element FROM data_type ORDER BY id");
    array_each(type, &data->types) {
        cursor_next_id(&cursor);
        type->name = cursor_text(&cursor);
        type->size = cursor_number(&cursor);
        type->element = cursor_optional_link(&cursor, &data->types);
        cursor_expect(&cursor, !type->element || type->element < type, "a type contains itself");
    }
    return cursor_close(&cursor, error);
}

static bool read_members(struct data *data, struct profile *profile, struct error *error)
{
    struct cursor cursor =
        cursor_open(profile, "SELECT parent, type, name, offset, size FROM data_member ORDER BY rowid");
    while (cursor_next(&cursor)) {
        struct data_type *parent = cursor_link(&cursor, &data->types);
        struct data_member member = {.type = cursor_link(&cursor, &data->types)};
        member.name = cursor_text(&cursor);
        member.offset = cursor_number(&cursor);
        member.size = cursor_number(&cursor);
        if (cursor_expect(&cursor, parent && member.type && member.type < parent, "a type contains itself"))
            *array_push(&parent->members) = member;
    }
    return cursor_close(&cursor, error);
}

bool data_read_objects(struct data *data, struct profile *profile, struct error *error)
{
    if (profile->format > 1 && !(read_types(data, profile, error) && read_members(data, profile, error)))
        return false;
    struct cursor cursor =
        cursor_open(profile, "SELECT kind, name, file, line, blocks, bytes, %s FROM data_object ORDER BY id",
                    profile->format > 1 ? "type" : "NULL");
    while (cursor_next(&cursor)) {
        struct data_object *object = array_push(&data->objects);
        object->id = data->objects.count - 1;
        object->kind = cursor_text(&cursor);
        object->name = cursor_text(&cursor);
        object->line = cursor_line(&cursor);
        object->blocks = cursor_number(&cursor);
        object->bytes = cursor_number(&cursor);
        object->type = cursor_optional_link(&cursor, &data->types);
    }
    return cursor_close(&cursor, error);
}

void data_counts_add(struct data_counts *sum, const struct data_counts *more)
{
    tally_add(&sum->tally, &more->tally);
    sum->windows += more->windows;
    sum->window_lines += more->window_lines;
    for (enum classified_level level = 0; level < CLASSIFIED_COUNT; level++)
        sum->window_sets[level] += more->window_sets[level];
    sum->lines_fetched += more->lines_fetched;
    sum->bytes_used += more->bytes_used;
    sum->useful_prefetches += more->useful_prefetches;
    sum->late_prefetches += more->late_prefetches;
    sum->wasted_prefetches += more->wasted_prefetches;
}

double data_line_use(const struct data *data, const struct data_counts *counts)
{
    uint64_t fetched = counts->lines_fetched * data->caches.items->line_size;
    return fetched ? (double)counts->bytes_used / (double)fetched : 0;
}

static void read_counts(struct cursor *cursor, struct data_counts *counts)
{
    counts->windows = cursor_number(cursor);
    counts->window_lines = cursor_number(cursor);
    for (enum classified_level level = 0; level < CLASSIFIED_COUNT; level++)
        counts->window_sets[level] = cursor_number(cursor);
    counts->lines_fetched = cursor_number(cursor);
    counts->bytes_used = cursor_number(cursor);
    counts->useful_prefetches = cursor_number(cursor);
    counts->late_prefetches = cursor_number(cursor);
    counts->wasted_prefetches = cursor_number(cursor);
    events_each(event, cursor->profile->events & DATA_EVENTS)
        counts->tally.of[event] = cursor_number(cursor);
}

/* Takes two columns, an instruction and a context. Returns the first if the selection has them. */
static const struct profile_instruction *read_owner(struct cursor *cursor, const struct selection *selection)
{
    const struct profile_instruction *instruction = cursor_link(cursor, &selection->profile->instructions);
    const struct profile_context *context = cursor_link(cursor, &selection->profile->contexts);
    bool is_selected = instruction && context && selection->contexts[context->id] &&
                       selection_has_scope(selection, instruction->scope);
    return is_selected ? instruction : NULL;
}

/* The rows of one use come together, with the one that has the most steps of one stride first. */
static void add_use(struct data *data, const struct data_use *use)
{
    struct data_use *last = data->uses.count ? &data->uses.items[data->uses.count - 1] : NULL;
    if (!last || last->instruction != use->instruction || last->object != use->object ||
        !last->counts.tally.of[EVENT_STORES] != !use->counts.tally.of[EVENT_STORES]) {
        *array_push(&data->uses) = *use;
        return;
    }
    data_counts_add(&last->counts, &use->counts);
    last->steps += use->steps;
    last->offset_step =
        greatest_common_divisor(greatest_common_divisor(last->offset_step, use->offset_step),
                                MAX(last->offset, use->offset) - MIN(last->offset, use->offset));
    last->stride.steps += use->stride.bytes == last->stride.bytes ? use->stride.steps : 0;
}

static bool read_uses(struct data *data, const struct selection *selection, struct error *error)
{
    char *counts = text_copy("");
    events_each(event, selection->profile->events & DATA_EVENTS)
        text_append(&counts, "%s, ", event_name(event));
    struct cursor cursor = cursor_open(
        selection->profile,
        "SELECT instruction, context, object, steps, stride, stride_steps, last_address, windows, "
        "window_lines, window_l1d_sets, window_l2_sets, lines_fetched, bytes_used, useful_prefetches, "
        "late_prefetches, wasted_prefetches, %s%s FROM data_use "
        "ORDER BY %s id",
        counts, selection->profile->format > 1 ? "offset, offset_step, size" : "0, 0, 0",
        selection->profile->format > 1 ? "" : "instruction, object, stores > 0, stride_steps DESC,");
    free(counts);
    while (cursor_next(&cursor)) {
        struct data_use use = {.instruction = read_owner(&cursor, selection)};
        use.object = cursor_link(&cursor, &data->objects);
        if (!use.instruction || !use.object)
            continue;
        use.steps = cursor_number(&cursor);
        use.stride.bytes = cursor_number(&cursor);
        use.stride.steps = cursor_number(&cursor);
        use.last_address = cursor_number(&cursor);
        read_counts(&cursor, &use.counts);
        use.offset = cursor_number(&cursor);
        use.offset_step = cursor_number(&cursor);
        use.size = cursor_number(&cursor);
        add_use(data, &use);
    }
    return cursor_close(&cursor, error);
}

/* A guess at how much of its instruction's wait a use caused: slow paths, by the latency of each. */
static uint64_t weight_of(const struct data *data, const struct data_use *use)
{
    enum { MEMORY_IN_L2_LATENCIES = 20 };
    const struct data_counts *counts = &use->counts;
    uint64_t l2 = data->caches.items[CLASSIFIED_L2].latency,
             last = data->caches.items[data->caches.count - 1].latency;
    return (counts->lines_fetched + counts->tally.of[EVENT_DTLB_MISSES]) * l2 +
           tally_l2_data_misses(&counts->tally) * last +
           counts->tally.of[EVENT_L3_MISSES] * l2 * MEMORY_IN_L2_LATENCIES + 1;
}

/* The uses from `first` on that have its instruction share `slots` exactly. */
static void share_wait(struct data *data, struct data_use *first, uint64_t slots)
{
    struct data_use *end = first;
    uint64_t weight = 0;
    for (; end < data->uses.items + data->uses.count && end->instruction == first->instruction; end++)
        weight += weight_of(data, end);
    for (struct data_use *use = first; use < end; use++) {
        uint64_t part = (unsigned __int128)slots * weight_of(data, use) / MAX(weight, 1);
        weight -= weight_of(data, use);
        use->counts.tally.of[EVENT_STALL_MEMORY] += part;
        slots -= part;
    }
}

static int by_instruction(const void *instruction, const void *use)
{
    const void *other = ((const struct data_use *)use)->instruction;
    return (instruction > other) - (instruction < other);
}

static bool read_waits(struct data *data, const struct selection *selection, struct error *error)
{
    if (!(selection->profile->events & TIME_EVENTS) || !data->uses.count)
        return true;
    struct cursor cursor =
        cursor_open(selection->profile,
                    "SELECT instruction, context, stall_memory FROM instruction_cost WHERE stall_memory");
    while (cursor_next(&cursor)) {
        const struct profile_instruction *instruction = read_owner(&cursor, selection);
        struct data_use *use = instruction ? bsearch(instruction, data->uses.items, data->uses.count,
                                                     sizeof *use, by_instruction)
                                           : NULL;
        while (use && use > data->uses.items && use[-1].instruction == instruction)
            use--;
        if (use)
            share_wait(data, use, cursor_number(&cursor));
    }
    return cursor_close(&cursor, error);
}

static bool read_evictors(struct data *data, const struct selection *selection, struct error *error)
{
    struct cursor cursor =
        cursor_open(selection->profile, "SELECT instruction, context, victim, object, l1d FROM data_eviction "
                                        "JOIN data_use ON data_use.id = use");
    struct map by_pair = {0};
    while (cursor_next(&cursor)) {
        bool is_selected = read_owner(&cursor, selection);
        struct data_object *victim = cursor_link(&cursor, &data->objects);
        const struct data_object *evictor = cursor_link(&cursor, &data->objects);
        uint64_t lines = cursor_number(&cursor);
        if (!is_selected || !victim || !evictor || !lines)
            continue;
        uint64_t key = pair_key(victim->id, evictor->id),
                 by_evictor = (uintptr_t)map_get(&by_pair, key) + lines;
        map_put(&by_pair, key, (void *)MAX(by_evictor, 1));
        victim->evicted += lines;
        if (by_evictor > victim->evicted_by_evictor) {
            victim->evictor = evictor;
            victim->evicted_by_evictor = by_evictor;
        }
    }
    map_clear(&by_pair);
    return cursor_close(&cursor, error);
}

static bool read_reuse(struct reuse_histogram *reuse, const struct selection *selection, struct error *error)
{
    struct profile *profile = selection->profile;
    struct cursor cursor =
        cursor_open(profile, "SELECT scope, context, ifnull(distance, %u), accesses FROM reuse", NEVER_USED);
    while (cursor_next(&cursor)) {
        const struct profile_scope *scope = cursor_link(&cursor, &profile->scopes);
        const struct profile_context *context = cursor_link(&cursor, &profile->contexts);
        if (!scope || !context || !selection->contexts[context->id] || !selection_has_scope(selection, scope))
            continue;
        uint32_t distance = cursor_number(&cursor);
        reuse_histogram_add(reuse, distance, cursor_number(&cursor));
    }
    return cursor_close(&cursor, error);
}

static int busiest_first(const void *left, const void *right)
{
    const struct data_object *a = *(const struct data_object *const *)left,
                             *b = *(const struct data_object *const *)right;
    if (a->counts.lines_fetched != b->counts.lines_fetched)
        return a->counts.lines_fetched > b->counts.lines_fetched ? -1 : 1;
    return a->id < b->id ? -1 : 1;
}

static void rank_objects(struct data *data)
{
    array_each(use, &data->uses)
        data_counts_add(&data->objects.items[use->object->id].counts, &use->counts);
    array_each(object, &data->objects)
        if (tally_accesses(&object->counts.tally))
            *array_push(&data->busiest) = object;
    array_sort(&data->busiest, busiest_first);
}

bool data_check_selection(const struct selection *selection, struct error *error)
{
    return !selection->inclusive || !selection->functions ||
           error_set(error,
                     "data is recorded for a function's own code, and not by call path. For a function "
                     "with its callees, bookmark the call and use --region.");
}

bool data_read(struct data *data, const struct selection *selection, struct error *error)
{
    struct profile *profile = selection->profile;
    *data = (struct data){0};
    if (!profile_has_data(profile))
        return error_set(error, "%s has no data objects. Record them with: cyclometer run --explain PROGRAM",
                         profile->path);
    bool has_read = data_check_selection(selection, error) && load_instructions(profile, error) &&
                    read_caches(data, profile, error) && data_read_objects(data, profile, error) &&
                    read_uses(data, selection, error) && read_waits(data, selection, error) &&
                    read_evictors(data, selection, error) && read_reuse(&data->reuse, selection, error);
    rank_objects(data);
    return has_read;
}

void data_clear(struct data *data)
{
    array_each(type, &data->types)
        free(type->members.items);
    free(data->types.items);
    free(data->caches.items);
    free(data->objects.items);
    free(data->busiest.items);
    free(data->uses.items);
    free(data->reuse.bins.items);
    *data = (struct data){0};
}

bool data_read_pressure(struct pressure *pressure, struct profile *profile, enum classified_level level,
                        struct error *error)
{
    struct cursor cursor = cursor_open(
        profile, "SELECT period, band, misses, conflicts FROM set_pressure WHERE cache = %u", level + 1);
    while (cursor_next(&cursor)) {
        uint64_t period = cursor_number(&cursor), band = cursor_number(&cursor);
        if (!cursor_expect(&cursor, period < PRESSURE_PERIODS && band < PRESSURE_BANDS,
                           "a set is out of range"))
            break;
        pressure->cells[period][band].misses = cursor_number(&cursor);
        pressure->cells[period][band].conflicts = cursor_number(&cursor);
    }
    return cursor_close(&cursor, error);
}
