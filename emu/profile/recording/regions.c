#include "profile/recording/regions.h"

#include <string.h>

void regions_clear(struct regions *regions)
{
    array_each(context, &regions->contexts)
        map_clear(&(*context)->children);
    free(regions->contexts.items);
    free(regions->all.items);
    free(regions->dumps.items);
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

static struct context *context_within(struct regions *regions, struct context *context,
                                      const visit_list *visits)
{
    array_each(visit, visits) {
        struct context *child = map_get(&context->children, visit->region->id);
        if (!child) {
            child = add_context(regions, context->thread, &context->children, visit->region->id);
            child->parent = context;
            child->region = visit->region;
        }
        context = child;
    }
    return context;
}

struct context *regions_enter(struct regions *regions, uint32_t thread, const visit_list *visits,
                              const struct counts *total)
{
    uint64_t key = pair_key(thread, current_epoch(regions));
    struct context *context = map_get(&regions->outermost, key);
    if (!context)
        context = add_context(regions, thread, &regions->outermost, key);
    context = context_within(regions, context_within(regions, context, &regions->process_visits), visits);
    counts_subtract(&context->counts, total);
    if (!regions->is_muted)
        counts_subtract(&regions->epoch, total);
    return context;
}

void regions_leave(struct regions *regions, struct context *context, const struct counts *total)
{
    counts_add(&context->counts, total);
    if (!regions->is_muted)
        counts_add(&regions->epoch, total);
}

static void count_visit(struct region *region, struct counts counts)
{
    counts = counts_with_cycles(counts);
    if (region->visits++ == 0)
        region->least = counts;
    for (enum event event = 0; event < EVENT_COUNT; event++) {
        region->least.of[event] = MIN(region->least.of[event], counts.of[event]);
        region->most.of[event] = MAX(region->most.of[event], counts.of[event]);
    }
}

void regions_end_epoch(struct regions *regions, struct region *dump)
{
    if (dump)
        count_visit(dump, regions->epoch);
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

void visit_list_begin(visit_list *visits, struct region *region, const struct counts *total)
{
    struct visit *visit = array_push(visits);
    visit->region = region;
    counts_subtract(&visit->counts, total);
}

void visit_list_end(visit_list *visits, struct visit *visit, const struct counts *total)
{
    counts_add(&visit->counts, total);
    count_visit(visit->region, visit->counts);
    array_remove(visits, visit);
}
