/* The hierarchy against the textbook: lists in order of age, and trees of bits. */
#include <string.h>

#include "base/hash.h"
#include "cache_rig.h"
#include "test.h"

enum { MAX_SETS = 12, MAX_WAYS = 8, GEOMETRIES = 150, ACCESSES = 4000 };

struct plain_cache {
    struct cache_config config;
    uint32_t sets;
    struct plain_set {
        struct plain_way {
            uint64_t line;
            bool valid, dirty;
        } ways[MAX_WAYS];
        uint32_t order[MAX_WAYS]; /* of ways, newest first */
        bool points_right[2 * MAX_WAYS];
    } set[MAX_SETS];
};

struct reference {
    struct plain_cache levels[LEVEL_COUNT], tlb;
    uint32_t counts[MISS_KIND_COUNT];
};

static void plain_init(struct plain_cache *cache, struct cache_config config, uint32_t sets)
{
    *cache = (struct plain_cache){.config = config, .sets = sets};
    for (uint32_t set = 0; set < sets; set++)
        for (uint32_t way = 0; way < config.ways; way++)
            cache->set[set].order[way] = way;
}

static struct plain_way *plain_find(struct plain_cache *cache, uint64_t line)
{
    struct plain_way *ways = cache->set[line % cache->sets].ways;
    for (uint32_t way = 0; way < cache->config.ways; way++)
        if (ways[way].valid && ways[way].line == line)
            return &ways[way];
    return NULL;
}

static void plain_promote(struct plain_cache *cache, const struct plain_way *used)
{
    struct plain_set *set = &cache->set[used->line % cache->sets];
    uint32_t way = used - set->ways, age = 0;
    while (set->order[age] != way)
        age++;
    memmove(set->order + 1, set->order, age * sizeof *set->order);
    set->order[0] = way;
    for (uint32_t node = cache->config.ways + way; node > 1; node /= 2)
        set->points_right[node / 2] = node % 2 == 0;
}

/* Returns what the way held before. */
static struct plain_way plain_insert(struct plain_cache *cache, uint64_t line, bool dirty)
{
    struct plain_set *set = &cache->set[line % cache->sets];
    uint32_t ways = cache->config.ways, chosen = set->order[ways - 1];
    if (cache->config.policy == POLICY_PLRU) {
        uint32_t node = 1;
        while (node < ways)
            node = 2 * node + set->points_right[node];
        chosen = node - ways;
    }
    for (uint32_t way = ways; way-- > 0;)
        if (!set->ways[way].valid)
            chosen = way;
    struct plain_way old = set->ways[chosen];
    set->ways[chosen] = (struct plain_way){.line = line, .valid = true, .dirty = dirty};
    plain_promote(cache, &set->ways[chosen]);
    return old;
}

static void reference_insert(struct reference *reference, int level, uint64_t line, bool dirty)
{
    struct plain_way victim = plain_insert(&reference->levels[level], line, dirty);
    if (!victim.valid)
        return;
    for (int nearer = LEVEL_L1D; nearer < level; nearer++) {
        struct plain_way *copy = plain_find(&reference->levels[nearer], victim.line);
        if (copy && reference->levels[level].config.inclusion == INCLUSION_INCLUSIVE) {
            victim.dirty |= copy->dirty;
            copy->valid = false;
        }
    }
    if (level == LEVEL_L3)
        return;
    struct plain_cache *below = &reference->levels[level + 1];
    struct plain_way *copy = plain_find(below, victim.line);
    if (copy)
        copy->dirty |= victim.dirty;
    else if (victim.dirty || below->config.inclusion == INCLUSION_VICTIM)
        reference_insert(reference, level + 1, victim.line, victim.dirty);
}

static void reference_access(struct reference *reference, uint64_t line, uint64_t page, bool write)
{
    struct plain_way *found = plain_find(&reference->tlb, page);
    reference->counts[MISS_TLB] += !found;
    if (found)
        plain_promote(&reference->tlb, found);
    else
        plain_insert(&reference->tlb, page, false);

    int level = LEVEL_L1D;
    for (; level < LEVEL_COUNT && !(found = plain_find(&reference->levels[level], line)); level++)
        reference->counts[MISS_L1 + level - LEVEL_L1D]++;
    bool dirty = false;
    if (found && reference->levels[level].config.policy != POLICY_FIFO)
        plain_promote(&reference->levels[level], found);
    if (found && reference->levels[level].config.inclusion == INCLUSION_VICTIM) {
        found->valid = false;
        dirty = found->dirty;
    }
    while (--level >= LEVEL_L1D)
        if (reference->levels[level].config.inclusion != INCLUSION_VICTIM) {
            reference_insert(reference, level, line, dirty);
            dirty = false;
        }
    plain_find(&reference->levels[LEVEL_L1D], line)->dirty |= write;
}

static struct hierarchy_config random_geometry(uint64_t *seed, struct reference *reference)
{
    struct hierarchy_config config = {
        .line_size = 32 << random_next(seed) % 3,
        .tlb.data = {.l1_entries = 3, .l1_ways = 3, .l2_entries = 8, .l2_ways = 2},
    };
    for (int level = 0; level < LEVEL_COUNT; level++) {
        struct cache_config *cache = &config.levels[level];
        uint32_t sets = 1 + random_next(seed) % MAX_SETS;
        cache->policy = random_next(seed) % POLICY_RANDOM;
        cache->ways =
            cache->policy == POLICY_PLRU ? 1U << random_next(seed) % 4 : 1 + random_next(seed) % MAX_WAYS;
        cache->size = sets * cache->ways * config.line_size;
        cache->inclusion = level >= LEVEL_L2 ? random_next(seed) % INCLUSION_COUNT : INCLUSION_NON_INCLUSIVE;
        plain_init(&reference->levels[level], *cache, sets);
    }
    plain_init(&reference->tlb, (struct cache_config){.ways = 3}, 1);
    return config;
}

/* Mostly short steps, so that there are hits at every level as well as misses. */
static uint64_t random_address(uint64_t *seed, uint64_t previous)
{
    uint64_t reach = 64 << random_next(seed) % 9;
    return (previous + random_next(seed) % reach - reach / 2) % 16384;
}

TEST(every_access_misses_where_a_textbook_hierarchy_does)
{
    for (uint64_t geometry = 0; geometry < GEOMETRIES; geometry++) {
        uint64_t seed = geometry, address = 0;
        struct reference reference;
        struct hierarchy_config config = random_geometry(&seed, &reference);
        struct cache_rig *caches = cache_rig_open(&config, false);
        for (int i = 0; i < ACCESSES; i++) {
            address = random_address(&seed, address);
            uint64_t last = address + (1 << random_next(&seed) % 6) - 1;
            bool write = random_next(&seed) % 3 == 0;

            memset(reference.counts, 0, sizeof reference.counts);
            reference.counts[MISS_SPLIT] = address / config.line_size != last / config.line_size;
            for (uint64_t line = address / config.line_size; line <= last / config.line_size; line++)
                reference_access(&reference, line, line * config.line_size / 4096, write);

            const struct misses *misses =
                cache_rig_access(caches, 0, address, last - address + 1, i, write).misses;
            struct misses counted = misses ? *misses : (struct misses){0};
            assert_memory_equal(counted.counts, reference.counts, sizeof reference.counts);
        }
        cache_rig_close(caches);
    }
}

TEST(hints_change_no_outcome)
{
    for (uint64_t geometry = 0; geometry < GEOMETRIES; geometry++) {
        uint64_t seed = geometry, address = 0;
        struct reference unused;
        struct hierarchy_config config = random_geometry(&seed, &unused);
        config.prefetch = (struct prefetch_config){true, true, 4, 2048, 8, 3};
        config.memory = (struct memory_config){.latency = 200, .bandwidth = 700};
        config.levels[LEVEL_L1D].misses = 4;
        config.tlb.l2_latency = 7;
        struct cache_rig *quick = cache_rig_open(&config, false), *slow = cache_rig_open(&config, false);
        for (int i = 0; i < ACCESSES; i++) {
            address = i % 100 < 30 ? address + 40 : random_address(&seed, address);
            uint64_t cycle = i * 50 + random_next(&seed) % 300;
            struct timed_access a = cache_rig_access(quick, 1, address, 8, cycle, i % 3 == 0);
            slow->hierarchy->hints[address / config.line_size % WAY_HINTS].line = UINT64_MAX;
            struct timed_access b = cache_rig_access(slow, 1, address, 8, cycle, i % 3 == 0);
            assert_int_equal(a.ready, b.ready);
            assert_int_equal(a.misses == NULL, b.misses == NULL);
        }
        cache_rig_close(quick);
        cache_rig_close(slow);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_access_misses_where_a_textbook_hierarchy_does),
        cmocka_unit_test(hints_change_no_outcome),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
