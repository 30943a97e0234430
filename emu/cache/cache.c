#include "cache/cache.h"

#include <sys/mman.h>

#include "base/hash.h"
#include "base/host_cache.h"

/* Sets should not straddle the host's lines. A large cache is used at random, which with small pages would
 * also miss the host's TLB every time. `*memory` is what to free. */
static void *allocate_slots(size_t size, void **memory)
{
    size_t alignment = size < HOST_HUGE_PAGE ? HOST_LINE : HOST_HUGE_PAGE;
    *memory = allocate(align_up(size, alignment) + alignment, 1);
    char *slots = (char *)*memory + -(uintptr_t)*memory % alignment;
    if (alignment == HOST_HUGE_PAGE)
        madvise(slots, align_up(size, alignment), MADV_HUGEPAGE);
    return slots;
}

void cache_init(struct cache *cache, uint32_t sets, uint32_t ways, enum cache_policy policy, uint64_t seed,
                uint64_t *clock)
{
    *cache = (struct cache){
        .clock = clock,
        .policy = policy,
        .sets = sets,
        .ways = ways,
        .seed = seed,
        .random = seed,
        .set_is_used = allocate(sets, sizeof *cache->set_is_used),
    };
    size_t slots = (size_t)sets * ways;
    size_t slot_size = sizeof *cache->lines + sizeof *cache->stamps + sizeof *cache->digests;
    cache->lines = allocate_slots(slots * slot_size + HOST_LINE + DIGESTS_PER_WORD, &cache->memory);
    cache->stamps = (uint64_t *)(cache->lines + slots);
    cache->digests = (uint8_t *)(cache->stamps + slots) + HOST_LINE;
}

void cache_release(struct cache *cache)
{
    free(cache->memory);
    free(cache->set_is_used);
    free(cache->used_sets.items);
}

void cache_empty(struct cache *cache)
{
    array_each(set, &cache->used_sets) {
        memset(&cache->digests[*set * cache->ways], 0, cache->ways);
        cache->set_is_used[*set] = false;
    }
    cache->used_sets.count = 0;
    cache->random = cache->seed;
}

/* The way goes in the stamp's low digits, so that the loop has no branch for the host to mispredict. */
static inline uint32_t oldest_way(const struct cache *cache, uint32_t first)
{
    const uint64_t *stamps = &cache->stamps[first];
    size_t way = cache->ways % 4;
    uint64_t oldest = UINT64_MAX;
    for (size_t odd = 0; odd < way; odd++)
        oldest = MIN(oldest, stamps[odd] + odd);
    for (; way < cache->ways; way += 4) {
        uint64_t left = MIN(stamps[way], stamps[way + 1] + 1),
                 right = MIN(stamps[way + 2] + 2, stamps[way + 3] + 3);
        uint64_t least = MIN(left, right) + way;
        oldest = MIN(oldest, least);
    }
    return oldest % STAMP_STEP;
}

static uint64_t newest_stamp(const uint64_t *stamps, uint32_t ways)
{
    uint64_t newest = 0;
    for (uint32_t way = 0; way < ways; way++)
        newest = MAX(newest, stamps[way]);
    return newest;
}

/* Each bit of a pseudo-LRU tree points away from the half that was used last. The stamps say which
 * that was, so the tree need not be kept, and the ways need not be a power of two. */
static NOINLINE uint32_t way_by_tree(const uint64_t *stamps, uint32_t ways)
{
    uint32_t first = 0;
    while (ways > 1) {
        uint32_t half = ways / 2;
        bool go_right = newest_stamp(stamps + first, half) > newest_stamp(stamps + first + half, ways - half);
        first += go_right ? half : 0;
        ways = go_right ? ways - half : half;
    }
    return first;
}

static uint32_t way_to_evict(struct cache *cache, uint32_t first)
{
    switch (cache->policy) {
    case POLICY_PLRU:
        return way_by_tree(&cache->stamps[first], cache->ways);
    case POLICY_RANDOM:
        return random_next(&cache->random) % cache->ways;
    default:
        return oldest_way(cache, first);
    }
}

/* `ways` or more if the set is full. */
static uint32_t first_free_way(const struct cache *cache, uint32_t first)
{
    for (uint32_t way = 0; way < cache->ways; way += DIGESTS_PER_WORD) {
        uint64_t vacant = ~cache_digest_word(cache, first + way) & IN_EVERY_BYTE(DIGEST_USED);
        if (vacant)
            return way + __builtin_ctzll(vacant) / 8;
    }
    return cache->ways;
}

static NOINLINE void note_used_set(struct cache *cache, uint32_t set)
{
    cache->set_is_used[set] = true;
    *array_push(&cache->used_sets) = set;
}

struct cache_placement cache_place(struct cache *cache, uint64_t number)
{
    uint32_t set = cache_set_of(cache, number);
    uint32_t first = set * cache->ways;
    uint32_t way = first_free_way(cache, first);
    bool full = way >= cache->ways;
    if (full)
        way = way_to_evict(cache, first);
    else if (!cache->set_is_used[set])
        note_used_set(cache, set);
    cache_stamp(cache, first + way);
    cache->digests[first + way] = cache_digest_of(number);
    return (struct cache_placement){.slot = first + way, .evicts = full};
}

void cache_expect(const struct cache *cache, uint64_t number)
{
    uint32_t first = cache_set_of(cache, number) * cache->ways;
    host_prefetch(&cache->digests[first], 1);
    for (uint32_t way = 0; way < cache->ways; way += HOST_LINE / sizeof *cache->lines)
        host_prefetch(&cache->lines[first + way], 1);
    for (uint32_t way = 0; way < cache->ways; way += HOST_LINE / sizeof *cache->stamps)
        host_prefetch(&cache->stamps[first + way], 1);
}

uint64_t cache_oldest_beside(const struct cache *cache, uint64_t number)
{
    uint32_t first = cache_set_of(cache, number) * cache->ways;
    return first_free_way(cache, first) < cache->ways ? number
                                                      : cache->lines[first + oldest_way(cache, first)].number;
}
