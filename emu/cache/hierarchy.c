/* A hierarchy's life, and what acts on the whole of it. accesses.c has the rest. */
#include "cache/lines.h"

struct hierarchy *hierarchy_next_core(struct hierarchy *hierarchy, const struct hierarchy *previous)
{
    if (!hierarchy->directory)
        return previous ? NULL : hierarchy;
    for (unsigned core = previous ? previous->core + 1 : 0; core < MAX_CORES; core++)
        if (hierarchy->directory->cores[core])
            return hierarchy->directory->cores[core];
    return NULL;
}

void hierarchy_forget_hints(struct hierarchy *hierarchy)
{
    for (size_t i = 0; i < WAY_HINTS; i++)
        hierarchy->hints[i].line = hierarchy->hints[i].dirty_line = NO_LINE;
    hierarchy->hints_until = hierarchy->fills + YOUNG_FILLS;
}

void hierarchy_forget_all_hints(struct hierarchy *hierarchy)
{
    for (size_t i = 0; i < WAY_HINTS; i++)
        hierarchy->code_hints[i].line = NO_LINE;
    hierarchy_forget_hints(hierarchy);
}

static void open_levels(struct hierarchy *hierarchy, const struct hierarchy_config *config)
{
    struct hierarchy *first = hierarchy_next_core(hierarchy, NULL);
    enum cache_level end = hierarchy == first && config->levels[LEVEL_L3].size ? LEVEL_COUNT : LEVEL_L3;
    for (enum cache_level name = 0; name < end; name++) {
        const struct cache_config *wanted = &config->levels[name];
        enum cache_level below = hierarchy_config_below(config, name);
        struct hierarchy *owner = below == LEVEL_L3 ? first : hierarchy;
        struct level *level = &hierarchy->levels[name];
        *level = (struct level){.name = name,
                                .inclusion = wanted->inclusion,
                                .below = below == LEVEL_MEMORY ? NULL : &owner->levels[below]};
        cache_init(&level->cache, hierarchy_config_sets(config, name), wanted->ways, wanted->policy,
                   config->seed + name, &hierarchy->clock);
    }
    hierarchy->has_tags = first->has_tags;
}

struct hierarchy *hierarchy_open(const struct hierarchy_config *config, struct hierarchy_options options)
{
    struct hierarchy *hierarchy = NEW(struct hierarchy);
    hierarchy->line_bits = __builtin_ctz(config->line_size);
    hierarchy->untagged_bits = (UINT64_C(1) << (PAGE_TAG_SHIFT - hierarchy->line_bits)) - 1;
    hierarchy->directory = options.directory;
    hierarchy->core = options.core;
    if (options.directory) {
        options.directory->cores[options.core] = hierarchy;
        options.directory->core_count++;
    }
    open_levels(hierarchy, config);
    tlb_init(&hierarchy->tlb, &config->tlb.data, NULL, &hierarchy->clock);
    tlb_init(&hierarchy->code_tlb, &config->tlb.code, hierarchy->tlb.second, &hierarchy->clock);
    hierarchy->prefetchers.config = config->prefetch;
    hierarchy_empty(hierarchy);
    hierarchy_use_space(hierarchy, options.page_table);
    hierarchy->classifier = options.classifies ? classifier_open(config) : NULL;
    hierarchy_write_to(hierarchy, NULL);
    return hierarchy;
}

void hierarchy_close(struct hierarchy *hierarchy)
{
    for (enum cache_level name = 0; name < LEVEL_COUNT; name++)
        cache_release(&hierarchy->levels[name].cache);
    tlb_release(&hierarchy->tlb);
    tlb_release(&hierarchy->code_tlb);
    classifier_close(hierarchy->classifier);
    free(hierarchy->events_meanwhile.items);
    free(hierarchy);
}

void hierarchy_write_to(struct hierarchy *hierarchy, struct cache_log *log)
{
    cache_event_list *meanwhile = &hierarchy->events_meanwhile;
    hierarchy->log = log;
    hierarchy->last_taking = log ? hierarchy->last_taking : (struct request){0};
    if (!hierarchy->classifier)
        return;
    classifier_write_to(hierarchy->classifier, log ? &log->events : meanwhile);
    if (!log)
        return;
    array_each(event, meanwhile)
        *array_append(&log->events) = *event;
    meanwhile->count = 0;
}

void hierarchy_empty(struct hierarchy *hierarchy)
{
    if (hierarchy->classifier)
        classifier_empty(hierarchy->classifier);
    for (enum cache_level name = 0; name < LEVEL_COUNT; name++)
        cache_empty(&hierarchy->levels[name].cache);
    tlb_empty(&hierarchy->tlb);
    tlb_empty(&hierarchy->code_tlb);
    prefetchers_init(&hierarchy->prefetchers, &hierarchy->prefetchers.config, hierarchy->line_bits);
    for (size_t i = 0; i < COMBINING_BUFFERS; i++)
        hierarchy->combining[i] = NO_LINE;
    hierarchy_forget_all_hints(hierarchy);
}

void hierarchy_use_space(struct hierarchy *hierarchy, struct page_table *table)
{
    if (table == hierarchy->page_table && table->tag == hierarchy->space)
        return;
    hierarchy->page_table = table;
    hierarchy->space = table->tag;
    hierarchy_forget_all_hints(hierarchy);
    each_core(core, hierarchy)
        core->has_tags |= table->tag;
}

void hierarchy_set_huge_pages(struct hierarchy *hierarchy, uint64_t address, uint64_t length, bool huge)
{
    if (!huge && !hierarchy->page_table->huge.count)
        return;
    page_table_allow_huge(hierarchy->page_table, address, address + length, huge);
    each_core(core, hierarchy)
        hierarchy_forget_hints(core);
}

void hierarchy_invalidate_pages(struct hierarchy *hierarchy, uint64_t start, uint64_t end)
{
    each_core(core, hierarchy) {
        tlb_invalidate(&core->tlb, in_space(hierarchy, start), in_space(hierarchy, end));
        tlb_invalidate(&core->code_tlb, in_space(hierarchy, start), in_space(hierarchy, end));
        hierarchy_forget_hints(core);
    }
}
