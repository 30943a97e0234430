#include "cache_rig.h"

struct cache_rig *cache_rig_open(const struct hierarchy_config *config, bool classifies)
{
    struct cache_rig *rig = NEW(struct cache_rig);
    rig->config = *config;
    rig->hierarchy =
        hierarchy_open(config, (struct hierarchy_options){classifies, .page_table = &rig->page_table});
    hierarchy_write_to(rig->hierarchy, &rig->log);
    memory_timing_init(&rig->memory, &rig->config);
    rig->memory.timed = &rig->timed;
    return rig;
}

void cache_rig_close(struct cache_rig *rig)
{
    hierarchy_close(rig->hierarchy);
    page_table_clear(&rig->page_table);
    memory_timing_release(&rig->memory);
    timed_batch_clear(&rig->timed);
    free(rig->log.transfers.items);
    free(rig->log.events.items);
    free(rig);
}

struct hierarchy *cache_rig_begin(struct cache_rig *rig)
{
    rig->log.transfers.count = rig->log.events.count = rig->timed.late_prefetches.count = 0;
    return rig->hierarchy;
}

struct timed_access cache_rig_time(struct cache_rig *rig, struct access_result result, uint64_t cycle)
{
    rig->memory.next = rig->log.transfers.items;
    return (struct timed_access){memory_access(&rig->memory, result.fill, cycle), result.misses};
}

struct timed_access cache_rig_access(struct cache_rig *rig, uint64_t pc, uint64_t address, uint64_t size,
                                     uint64_t cycle, bool write)
{
    return cache_rig_time(rig, hierarchy_access(cache_rig_begin(rig), pc, address, size, write), cycle);
}

void cache_rig_prefetch(struct cache_rig *rig, uint64_t pc, uint64_t address, uint64_t cycle)
{
    hierarchy_prefetch(cache_rig_begin(rig), pc, address, LEVEL_L1D);
    cache_rig_time(rig, (struct access_result){.fill = NOT_A_HIT}, cycle);
}
