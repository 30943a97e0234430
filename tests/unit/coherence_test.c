/* Several cores' hierarchies against a naive MESI, which searches every cache on every access. */
#include "base/hash.h"
#include "cache/hierarchy.h"
#include "test.h"

enum { LINE = 64, LINES = 96, MOST_CORES = 5, GEOMETRIES = 120, ACCESSES = 5000 };

/* By line, as there are few. */
struct plain_cache {
    uint32_t sets, ways;
    uint64_t used_at[LINES]; /* 0 if it is absent */
    bool dirty[LINES];
};

struct reference {
    unsigned cores;
    enum cache_inclusion l3_inclusion;
    struct plain_cache l1[MOST_CORES], l2[MOST_CORES], l3;
    bool has_lost[MOST_CORES][LINES];
    uint64_t clock;
    uint32_t counts[MISS_KIND_COUNT];
};

/* Returns whether it was dirty. */
static bool drop(struct plain_cache *cache, unsigned line)
{
    bool was_dirty = cache->used_at[line] && cache->dirty[line];
    cache->used_at[line] = cache->dirty[line] = false;
    return was_dirty;
}

/* Returns the line that it evicts, which keeps its dirtiness for now; or LINES. */
static unsigned insert(struct reference *reference, struct plain_cache *cache, unsigned line, bool dirty)
{
    unsigned held = 0, oldest = LINES;
    for (unsigned other = line % cache->sets; other < LINES; other += cache->sets) {
        held += cache->used_at[other] != 0;
        if (cache->used_at[other] && (oldest == LINES || cache->used_at[other] < cache->used_at[oldest]))
            oldest = other;
    }
    cache->used_at[line] = ++reference->clock;
    cache->dirty[line] = dirty;
    return held == cache->ways ? oldest : LINES;
}

static void put_in_l3(struct reference *reference, unsigned line, bool dirty)
{
    if (reference->l3.used_at[line]) {
        reference->l3.dirty[line] |= dirty;
        return;
    }
    unsigned victim = insert(reference, &reference->l3, line, dirty);
    if (victim == LINES)
        return;
    drop(&reference->l3, victim);
    for (unsigned core = 0; core < reference->cores && reference->l3_inclusion == INCLUSION_INCLUSIVE;
         core++) {
        drop(&reference->l1[core], victim);
        drop(&reference->l2[core], victim);
    }
}

static void put_in_l2(struct reference *reference, unsigned core, unsigned line, bool dirty)
{
    struct plain_cache *l2 = &reference->l2[core];
    if (l2->used_at[line]) {
        l2->dirty[line] |= dirty;
        return;
    }
    unsigned victim = insert(reference, l2, line, dirty);
    if (victim == LINES)
        return;
    bool was_dirty = drop(l2, victim);
    if (was_dirty || reference->l3_inclusion == INCLUSION_VICTIM)
        put_in_l3(reference, victim, was_dirty);
}

/* Returns whether the line comes dirty, out of a victim cache. */
static bool fetch_from_l3(struct reference *reference, unsigned line)
{
    bool is_victim_cache = reference->l3_inclusion == INCLUSION_VICTIM;
    if (reference->l3.used_at[line]) {
        reference->l3.used_at[line] = ++reference->clock;
        return is_victim_cache && drop(&reference->l3, line);
    }
    reference->counts[MISS_L3]++;
    if (!is_victim_cache)
        put_in_l3(reference, line, false);
    return false;
}

static bool holds(const struct reference *reference, unsigned core, unsigned line)
{
    return reference->l1[core].used_at[line] || reference->l2[core].used_at[line];
}

static void reference_access(struct reference *reference, unsigned core, unsigned line, bool writes)
{
    bool is_elsewhere = false, was_modified = false, must_ask = writes || !holds(reference, core, line);
    memset(reference->counts, 0, sizeof reference->counts);
    for (unsigned other = 0; other < reference->cores && must_ask; other++) {
        if (other == core || !holds(reference, other, line))
            continue;
        is_elsewhere = true;
        was_modified |= reference->l1[other].dirty[line] || reference->l2[other].dirty[line];
        reference->l1[other].dirty[line] = reference->l2[other].dirty[line] = false;
        if (writes) {
            drop(&reference->l1[other], line);
            drop(&reference->l2[other], line);
            reference->has_lost[other][line] = true;
        }
    }
    reference->counts[MISS_COHERENCE] =
        (writes ? is_elsewhere : was_modified) || reference->has_lost[core][line];
    reference->has_lost[core][line] = false;

    struct plain_cache *l1 = &reference->l1[core], *l2 = &reference->l2[core];
    if (l1->used_at[line]) {
        l1->used_at[line] = ++reference->clock;
        l1->dirty[line] |= writes;
        return;
    }
    reference->counts[MISS_L1]++;
    reference->counts[MISS_L2] += !l2->used_at[line];
    if (l2->used_at[line])
        l2->used_at[line] = ++reference->clock;
    else
        put_in_l2(reference, core, line, !is_elsewhere && fetch_from_l3(reference, line));
    if (was_modified && !writes)
        put_in_l3(reference, line, true);
    unsigned victim = insert(reference, l1, line, writes);
    if (victim != LINES && drop(l1, victim))
        put_in_l2(reference, core, victim, true);
}

struct chip {
    struct hierarchy_config config;
    struct directory directory;
    struct page_table page_table;
    struct cache_log log;
    struct reference reference;
};

static struct plain_cache choose_shape(struct cache_config *config, uint64_t *random, uint32_t most_sets,
                                       uint32_t least_ways)
{
    struct plain_cache cache = {1 + random_next(random) % most_sets,
                                .ways = least_ways + random_next(random) % 3};
    *config = (struct cache_config){(uint64_t)cache.sets * cache.ways * LINE, .ways = cache.ways};
    return cache;
}

static struct chip *open_chip(uint64_t *random)
{
    struct chip *chip = NEW(struct chip);
    struct reference *reference = &chip->reference;
    struct cache_config *levels = chip->config.levels;
    chip->config = (struct hierarchy_config){LINE, .tlb.data = {4, 4, 4, 4}};
    choose_shape(&levels[LEVEL_L1I], random, 1, 1);
    reference->l1[0] = choose_shape(&levels[LEVEL_L1D], random, 4, 1);
    reference->l2[0] = choose_shape(&levels[LEVEL_L2], random, 6, 2);
    reference->l3 = choose_shape(&levels[LEVEL_L3], random, 12, 4);
    reference->l3_inclusion = levels[LEVEL_L3].inclusion = random_next(random) % INCLUSION_COUNT;
    reference->cores = 2 + random_next(random) % (MOST_CORES - 1);
    for (unsigned core = 0; core < reference->cores; core++) {
        reference->l1[core] = reference->l1[0];
        reference->l2[core] = reference->l2[0];
        hierarchy_write_to(hierarchy_open(&chip->config, (struct hierarchy_options){false, &chip->page_table,
                                                                                    &chip->directory, core}),
                           &chip->log);
    }
    return chip;
}

static void close_chip(struct chip *chip)
{
    for (unsigned core = 0; core < chip->reference.cores; core++)
        hierarchy_close(chip->directory.cores[core]);
    directory_clear(&chip->directory);
    page_table_clear(&chip->page_table);
    free(chip->log.transfers.items);
    free(chip->log.shared_uses.items);
    free(chip);
}

static void assert_one_writer_or_only_readers(const struct chip *chip, unsigned line)
{
    unsigned holders = 0, writers = 0;
    for (unsigned core = 0; core < chip->reference.cores; core++) {
        bool is_held = false, is_dirty = false;
        for (enum cache_level level = LEVEL_L1D; level <= LEVEL_L2; level++) {
            const struct cache *cache = &chip->directory.cores[core]->levels[level].cache;
            uint32_t slot = cache_find(cache, line);
            is_held |= slot != NO_SLOT;
            is_dirty |= slot != NO_SLOT && cache->lines[slot].state & LINE_IS_DIRTY;
        }
        holders += is_held;
        writers += is_dirty;
    }
    assert_true(writers == 0 || holders == 1);
}

/* Each is by another instruction, so that none is half of a read-modify-write. Returns the coherence misses.
 */
static uint32_t compare_access(struct chip *chip, uint64_t pc, unsigned core, unsigned line, bool writes)
{
    static const struct misses none;
    chip->log.transfers.count = chip->log.shared_uses.count = 0;
    const struct misses *misses =
        hierarchy_access(chip->directory.cores[core], pc, (uint64_t)line * LINE, 8, writes).misses ?: &none;
    reference_access(&chip->reference, core, line, writes);
    for (enum miss_kind kind = 0; kind <= MISS_COHERENCE; kind++)
        if (kind != MISS_TLB)
            assert_int_equal(misses->counts[kind], chip->reference.counts[kind]);
    assert_one_writer_or_only_readers(chip, line);
    return misses->counts[MISS_COHERENCE];
}

TEST(misses_are_the_reference_s_and_no_line_has_two_writers)
{
    uint64_t random = 1, coherence_misses = 0;
    for (int geometry = 0; geometry < GEOMETRIES; geometry++) {
        struct chip *chip = open_chip(&random);
        unsigned core = 0, span = 4 + random_next(&random) % (LINES - 4);
        for (uint64_t pc = 1; pc <= ACCESSES; pc++) {
            core = random_next(&random) % 4 ? core : random_next(&random) % chip->reference.cores;
            unsigned line = random_next(&random) % (random_next(&random) % 2 ? span : 4);
            coherence_misses += compare_access(chip, pc, core, line, random_next(&random) % 3 == 0);
        }
        for (unsigned line = 0; line < LINES; line++)
            assert_one_writer_or_only_readers(chip, line);
        close_chip(chip);
    }
    assert_true(coherence_misses > GEOMETRIES * ACCESSES / 20);
}

TEST(an_instruction_that_loads_and_stores_takes_its_line_once)
{
    struct chip *chip = open_chip(&(uint64_t){1});
    struct hierarchy *first = chip->directory.cores[0], *second = chip->directory.cores[1];
    hierarchy_access(first, 1, 0, 8, true);
    assert_int_equal(hierarchy_access(second, 2, 0, 8, false).misses->counts[MISS_COHERENCE], 1);
    assert_null(hierarchy_access(second, 2, 0, 8, true).misses);
    assert_one_writer_or_only_readers(chip, 0);
    assert_int_equal(hierarchy_access(first, 1, 0, 8, false).misses->counts[MISS_COHERENCE], 1);
    assert_int_equal(hierarchy_access(first, 3, 0, 8, true).misses->counts[MISS_COHERENCE], 1);
    close_chip(chip);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(misses_are_the_reference_s_and_no_line_has_two_writers),
        cmocka_unit_test(an_instruction_that_loads_and_stores_takes_its_line_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
