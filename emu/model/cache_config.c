#include "model/cache_config.h"

#include <inttypes.h>

enum {
    MIN_LINE_SIZE = 16,
    MAX_LINE_SIZE = 4096,
    MAX_LINES = 1 << 26,
    MAX_BUFFERS = 4096,
    MAX_PREFETCH_DISTANCE = 256,
};

const char *const cache_level_names[LEVEL_COUNT] = {"l1i", "l1d", "l2", "l3"};
const char *const cache_policy_names[POLICY_COUNT] = {"lru", "plru", "fifo", "random"};
const char *const cache_inclusion_names[INCLUSION_COUNT] = {"non-inclusive", "inclusive", "victim"};

static bool check_range(const char *section, const char *key, uint64_t value, uint64_t least, uint64_t most,
                        struct error *error)
{
    if (value >= least && value <= most)
        return true;
    return error_set(error, "%s.%s is %" PRIu64 ", but must be from %" PRIu64 " to %" PRIu64, section, key,
                     value, least, most);
}

static bool check_level(const struct hierarchy_config *config, enum cache_level level, struct error *error)
{
    const struct cache_config *cache = &config->levels[level];
    const char *name = cache_level_names[level];
    if (level == LEVEL_L3 && cache->size == 0)
        return true;
    if (!check_range(name, "ways", cache->ways, 1, CACHE_MAX_WAYS, error) ||
        !check_range(name, "size", cache->size, config->line_size, (uint64_t)MAX_LINES * config->line_size,
                     error) ||
        !check_range(name, "misses", cache->misses, 0, MAX_BUFFERS, error))
        return false;

    uint64_t set_size = (uint64_t)cache->ways * config->line_size;
    if (cache->size % set_size != 0)
        return error_set(error,
                         "%s.size is %" PRIu64
                         " bytes, which is not a whole number of sets: %s.ways is %u and a line "
                         "is %u bytes, so make the size a multiple of %" PRIu64 ", or change %s.ways too",
                         name, cache->size, name, cache->ways, config->line_size, set_size, name);
    if (level < LEVEL_L2 && cache->inclusion == INCLUSION_VICTIM)
        return error_set(
            error, "%s.inclusion is victim, but no cache is nearer the core: only l2 and l3 can be", name);
    return true;
}

static bool check_tlb_level(const char *level, uint32_t entries, uint32_t ways, struct error *error)
{
    if (entries == 0 || entries > CACHE_MAX_WAYS)
        return error_set(error, "tlb.%s_entries is %u, but must be from 1 to %u", level, entries,
                         CACHE_MAX_WAYS);
    if (ways == 0 || entries % ways != 0)
        return error_set(error, "tlb.%s_entries is %u, but must be a multiple of tlb.%s_ways, which is %u",
                         level, entries, level, ways);
    return true;
}

bool hierarchy_config_check(const struct hierarchy_config *config, struct error *error)
{
    if (!powerof2(config->line_size) || config->line_size < MIN_LINE_SIZE ||
        config->line_size > MAX_LINE_SIZE)
        return error_set(error, "cache.line_size is %u, but must be a power of two from %u to %u",
                         config->line_size, MIN_LINE_SIZE, MAX_LINE_SIZE);
    for (enum cache_level level = 0; level < LEVEL_COUNT; level++)
        if (!check_level(config, level, error))
            return false;

    const struct tlb_config *tlb = &config->tlb;
    const struct prefetch_config *prefetch = &config->prefetch;
    return check_tlb_level("l1", tlb->data.l1_entries, tlb->data.l1_ways, error) &&
           check_tlb_level("l2", tlb->data.l2_entries, tlb->data.l2_ways, error) &&
           (!tlb->code.l1_entries ||
            check_tlb_level("code_l1", tlb->code.l1_entries, tlb->code.l1_ways, error)) &&
           (!tlb->code.l2_entries ||
            check_tlb_level("code_l2", tlb->code.l2_entries, tlb->code.l2_ways, error)) &&
           check_range("tlb", "walkers", tlb->walkers, 0, MAX_BUFFERS, error) &&
           check_range("prefetch", "stride_distance", prefetch->stride_distance, 0, MAX_PREFETCH_DISTANCE,
                       error) &&
           check_range("prefetch", "stream_distance", prefetch->stream_distance, 0, MAX_PREFETCH_DISTANCE,
                       error);
}
