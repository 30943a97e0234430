#include "profile/recording/regions.h"

#include <string.h>

/* Every mix of the regions that other threads are in could have a context. Past these, only their totals are
 * kept. */
enum { MAX_MEANWHILE_CONTEXTS = 1000 };

enum { MAX_VISIT_ROWS = 256 };

void regions_clear(struct regions *regions)
{
    array_each(context, &regions->contexts)
        map_clear(&(*context)->children);
    array_each(region, &regions->all) {
        occupancy_finish(&(*region)->open);
        free((*region)->series.bins.items);
        free((*region)->paces.items);
    }
    free(regions->contexts.items);
    free(regions->all.items);
    free(regions->dumps.items);
    free(regions->held.items);
    free(regions->process_visits.items);
    map_clear(&regions->outermost);
    names_clear(&regions->names);
    pool_clear(&regions->pool);
}

struct region *regions_named(struct regions *regions, const char *name)
{
    const struct name *known = names_intern(&regions->names, name);
    if (known->number == regions->all.count) {
        struct region *region = POOL_NEW(&regions->pool, struct region);
        region->id = known->number + 1;
        region->name = known->text;
        *array_push(&regions->all) = region;
    }
    return regions->all.items[known->number];
}

static uint32_t current_epoch(const struct regions *regions)
{
    return regions->is_muted ? MUTED_EPOCH : regions->dumps.count;
}

static struct context *add_context(struct regions *regions, uint32_t thread, struct map *siblings,
                                   uint64_t key)
{
    struct context *context = POOL_NEW(&regions->pool, struct context);
    context->id = regions->contexts.count + 1;
    context->thread = thread;
    context->epoch = current_epoch(regions);
    *array_push(&regions->contexts) = context;
    map_put(siblings, key, context);
    return context;
}

static struct context *child_of(struct regions *regions, struct context *context, struct region *region,
                                bool is_meanwhile)
{
    uint64_t key = pair_key(region->id, is_meanwhile);
    struct context *child = map_get(&context->children, key);
    if (child)
        return child;
    if (is_meanwhile && regions->meanwhile_contexts++ >= MAX_MEANWHILE_CONTEXTS)
        return context;
    child = add_context(regions, context->thread, &context->children, key);
    child->parent = context;
    child->region = region;
    child->is_meanwhile = is_meanwhile;
    return child;
}

static bool is_inside(const struct context *context, const struct region *region)
{
    while (context && (context->region != region || context->is_meanwhile))
        context = context->parent;
    return context;
}

struct context *regions_context(struct regions *regions, uint32_t thread, const visit_list *visits)
{
    uint64_t key = pair_key(thread, current_epoch(regions));
    struct context *context = map_get(&regions->outermost, key);
    if (!context)
        context = add_context(regions, thread, &regions->outermost, key);
    array_each(visit, &regions->process_visits)
        context = child_of(regions, context, visit->region, false);
    array_each(visit, visits)
        context = child_of(regions, context, visit->region, false);
    array_each(region, &regions->held)
        if (!is_inside(context, *region))
            context = child_of(regions, context, *region, true);
    return context;
}

typedef void counts_change(struct counts *restrict sum, const struct counts *restrict total);

static void change_running_counts(struct regions *regions, struct context *context, counts_change *change,
                                  const struct counts *total)
{
    change(&context->counts, total);
    if (!regions->is_muted)
        change(&regions->epoch, total);
    array_each(region, &regions->held)
        if (!is_inside(context, *region))
            change(&(*region)->meanwhile, total);
}

struct context *regions_enter(struct regions *regions, uint32_t thread, const visit_list *visits,
                              const struct counts *total)
{
    struct context *context = regions_context(regions, thread, visits);
    change_running_counts(regions, context, counts_subtract, total);
    return context;
}

void regions_leave(struct regions *regions, struct context *context, const struct counts *total)
{
    change_running_counts(regions, context, counts_add, total);
}

static int by_id(const void *left, const void *right)
{
    const struct region *a = *(struct region *const *)left, *b = *(struct region *const *)right;
    return (a->id > b->id) - (a->id < b->id);
}

void regions_hold(struct regions *regions, visit_list *visits, const struct counts *total)
{
    array_each(visit, visits) {
        counts_add(&visit->counts, total);
        if (visit->region->holders++ == 0)
            *array_push(&regions->held) = visit->region;
    }
    array_sort(&regions->held, by_id);
}

void regions_release(struct regions *regions, visit_list *visits, const struct counts *total)
{
    array_each(visit, visits) {
        counts_subtract(&visit->counts, total);
        if (--visit->region->holders > 0)
            continue;
        struct region **place = regions->held.items;
        while (*place != visit->region)
            place++;
        array_remove(&regions->held, place);
    }
}

static void count_visit(struct region *region, struct counts counts, uint64_t elapsed)
{
    counts = counts_with_cycles(counts);
    series_add(&region->series, &counts, 1, MAX_VISIT_ROWS);
    paces_add(&region->paces, region->visits, &counts);
    if (region->visits++ == 0) {
        region->least = counts;
        region->least_elapsed = elapsed;
    }
    region->least_elapsed = MIN(region->least_elapsed, elapsed);
    region->most_elapsed = MAX(region->most_elapsed, elapsed);
    region->sum_elapsed += elapsed;
    for (int event = 0; event < PROFILE_EVENT_COUNT; event++) {
        region->least.of[event] = MIN(region->least.of[event], counts.of[event]);
        region->most.of[event] = MAX(region->most.of[event], counts.of[event]);
    }
}

void regions_end_epoch(struct regions *regions, struct region *dump, uint64_t slot)
{
    slot = MAX(slot, regions->epoch_began);
    if (dump) {
        count_visit(dump, regions->epoch, slot - regions->epoch_began);
        occupancy_add(&dump->open, regions->epoch_began, 1, 0);
        occupancy_add(&dump->open, slot, -1, 0);
    }
    regions->epoch_began = slot;
    *array_push(&regions->dumps) = dump;
    regions->epoch = (struct counts){0};
}

struct region *regions_dump_of(const struct regions *regions, const struct context *context)
{
    return context->epoch < regions->dumps.count ? regions->dumps.items[context->epoch] : NULL;
}

struct visit *visit_list_find(const visit_list *visits, const struct region *region)
{
    array_each(visit, visits)
        if (visit->region == region)
            return visit;
    return NULL;
}

void visit_list_begin(visit_list *visits, struct region *region, const struct counts *total,
                      struct moment now)
{
    struct visit *visit = array_push(visits);
    visit->region = region;
    visit->began = now.slot;
    counts_subtract(&visit->counts, total);
    occupancy_add(&region->open, now.slot, 1, now.settled);
}

/* It may end on a core that has yet to catch up with the one on which it began. */
void visit_list_end(visit_list *visits, struct visit *visit, const struct counts *total, struct moment now)
{
    uint64_t ended = MAX(now.slot, visit->began);
    counts_add(&visit->counts, total);
    count_visit(visit->region, visit->counts, ended - visit->began);
    occupancy_add(&visit->region->open, ended, -1, now.settled);
    array_remove(visits, visit);
}
