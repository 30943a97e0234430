#include "base/hash.h"
#include "cache/reuse.h"
#include "cache_rig.h"
#include "profile/recording/usage.h"
#include "test.h"

enum { LINE = 64, L1D_LINES = 64, L2_LINES = 512, OBJECT = 1 << 24, OBJECTS = 3, LATER = 1000 };

/* Object N is the Nth stretch of OBJECT bytes, and has one account. */
static struct bench {
    struct hierarchy_config config;
    struct cache_rig *caches;
    struct usage_tracker tracker;
    struct usage usages[OBJECTS];
    struct reuse_histogram histogram;
    uint64_t now;
} bench;

static struct usage *find_usage(UNUSED void *context, UNUSED uint64_t pc, uint64_t address,
                                UNUSED enum usage_kind kind)
{
    return &bench.usages[address / OBJECT];
}

static int set_up(UNUSED void **state)
{
    bench = (struct bench){.config = {
                               .line_size = LINE,
                               .levels = {{.size = 4096, .ways = 4},
                                          {.size = L1D_LINES * LINE, .ways = 4},
                                          {.size = L2_LINES * LINE, .ways = 8}},
                               .memory = {.latency = 100},
                               .tlb.data = {.l1_entries = 4, .l1_ways = 4, .l2_entries = 8, .l2_ways = 8},
                               .prefetch = {.cross_pages = true, .stride_distance = 4, .stride_limit = 2048},
                           }};
    return 0;
}

static void build(void)
{
    for (uint32_t object = 0; object < OBJECTS; object++)
        bench.usages[object] = (struct usage){.object = object, .histogram = &bench.histogram};
    bench.caches = cache_rig_open(&bench.config, true);
    usage_tracker_init(&bench.tracker, &bench.config);
}

/* Gives the tracker the events of the latest access. */
static void track(void)
{
    const cache_event_list *events = &bench.caches->log.events;
    struct usage_cursor cursor = {events->items, events->items + events->count,
                                  bench.caches->timed.late_prefetches.items};
    usage_tracker_read(&bench.tracker, &cursor, find_usage, NULL);
}

static int tear_down(UNUSED void **state)
{
    if (bench.caches) {
        usage_tracker_release(&bench.tracker);
        cache_rig_close(bench.caches);
    }
    for (size_t object = 0; object < OBJECTS; object++)
        usage_clear(&bench.usages[object]);
    free(bench.histogram.bins.items);
    return 0;
}

/* The account of object 1. */
static const struct usage *const one = &bench.usages[1];

static void walk(uint64_t address, int64_t stride, int count, int rounds)
{
    for (int i = 0; i < rounds * count; i++) {
        cache_rig_access(bench.caches, 1, address + i % count * stride, 8, bench.now += LATER, false);
        track();
    }
}

static void scatter(struct cache_rig *caches, uint64_t *misses)
{
    uint64_t seed = 1, address = 0;
    for (int i = 0; i < 20000; i++) {
        address =
            (address + (i % 50 < 10 ? LINE : random_next(&seed) % (8 << random_next(&seed) % 16))) % 65536;
        struct timed_access outcome = cache_rig_access(caches, 1, OBJECT + address, 8, i, i % 3 == 0);
        if (caches == bench.caches)
            track();
        *misses += outcome.misses ? outcome.misses->counts[MISS_L1] : 0;
    }
}

TEST(distances_are_positions_in_a_stack_of_lines)
{
    enum { LINES = 700 };
    struct reuse reuse = {0};
    uint64_t stack[LINES], seed = 7;
    uint32_t depth = 0;
    for (int i = 0; i < 80000; i++) {
        uint64_t line = random_next(&seed) % (1 + random_next(&seed) % LINES) * 3;
        uint32_t at = 0;
        while (at < depth && stack[at] != line)
            at++;

        assert_int_equal(reuse_note(&reuse, reuse_find(&reuse, line)), at < depth ? at : NEVER_USED);
        depth += at == depth;
        memmove(stack + 1, stack, at * sizeof *stack);
        stack[0] = line;
    }
    reuse_clear(&reuse);
}

TEST(a_distance_lies_in_its_bin)
{
    for (uint64_t distance = 0; distance < NEVER_USED; distance += 1 + distance / 100) {
        uint32_t bin = reuse_bin_of(distance);
        assert_in_range(distance, reuse_bin_start(bin), reuse_bin_start(bin + 1) - 1);
    }
}

TEST(the_curve_equals_a_fully_associative_cache_at_every_size)
{
    uint64_t ignored = 0;
    build();
    scatter(bench.caches, &ignored);
    uint64_t predicted = bench.histogram.first_uses;
    for (uint32_t bin = bench.histogram.bins.count - 1; bin > 0; bin--) {
        predicted += bench.histogram.bins.items[bin];
        uint64_t lines = reuse_bin_start(bin), simulated = 0;
        bench.config.levels[LEVEL_L1D] = (struct cache_config){.size = lines * LINE, .ways = lines};
        struct cache_rig *caches = cache_rig_open(&bench.config, false);
        scatter(caches, &simulated);
        cache_rig_close(caches);
        assert_int_equal(predicted, simulated);
    }
}

TEST(a_loop_that_is_too_large_has_cold_and_then_capacity_misses)
{
    build();
    walk(OBJECT, LINE, 2 * L1D_LINES, 3);
    assert_int_equal(one->misses[MISS_L1D_COLD], 128);
    assert_int_equal(one->misses[MISS_L1D_CAPACITY], 256);
    assert_int_equal(one->misses[MISS_L1D_CONFLICT], 0);
    assert_int_equal(one->misses[MISS_L2_COLD], 128);
    assert_int_equal(one->misses[MISS_L2], 128);
}

TEST(nine_lines_in_one_set_have_conflict_misses)
{
    build();
    walk(OBJECT, 4096, 9, 3);
    assert_int_equal(one->misses[MISS_L1D_CONFLICT], 18);
    assert_int_equal(one->misses[MISS_L2_CONFLICT], 18);
}

TEST(a_fully_associative_cache_has_no_conflicts_even_with_prefetching)
{
    uint64_t misses = 0;
    bench.config.levels[LEVEL_L1D].ways = L1D_LINES;
    bench.config.levels[LEVEL_L2].ways = L2_LINES;
    bench.config.prefetch.enabled = true;
    bench.config.prefetch.stream_distance = 8;
    build();
    scatter(bench.caches, &misses);
    assert_int_equal(one->misses[MISS_L1D_COLD] + one->misses[MISS_L1D_CAPACITY], misses);
    assert_int_equal(one->misses[MISS_L2_COLD] + one->misses[MISS_L2_CAPACITY], one->misses[MISS_L2]);
    assert_true(one->misses[MISS_L2_CAPACITY] > 0);
}

TEST(a_flushed_line_is_no_conflict)
{
    build();
    walk(OBJECT, 0, 1, 1);
    hierarchy_flush(cache_rig_begin(bench.caches), OBJECT);
    track();
    walk(OBJECT, 0, 1, 1);
    assert_int_equal(one->misses[MISS_L1D_CAPACITY], 1);
}

TEST(every_line_is_cold_again_after_emptying)
{
    build();
    walk(OBJECT, LINE, 10, 1);
    hierarchy_empty(cache_rig_begin(bench.caches));
    track();
    walk(OBJECT, LINE, 10, 1);
    assert_int_equal(one->misses[MISS_L1D_COLD], 20);
    assert_int_equal(one->lines_fetched, 10);
}

TEST(line_use_counts_the_bytes_touched_before_a_line_leaves)
{
    build();
    walk(OBJECT, 32, 1000, 1);
    usage_tracker_finish(&bench.tracker);
    assert_int_equal(one->lines_fetched, 500);
    assert_int_equal(one->bytes_used, 8000);
}

TEST(the_stride_is_the_commonest_step)
{
    build();
    walk(2 * OBJECT - 8, -200, 10, 5);
    assert_int_equal(pattern_stride(&one->pattern).bytes, -200);
    assert_int_equal(pattern_stride(&one->pattern).steps, 45);
}

TEST(a_stride_of_many_lines_uses_few_sets)
{
    build();
    walk(OBJECT, 8 * LINE, SET_WINDOW, 1);
    assert_int_equal(one->pattern.lines, SET_WINDOW);
    assert_int_equal(one->pattern.sets[CLASSIFIED_L1D], 16 / 8);
    assert_int_equal(one->pattern.sets[CLASSIFIED_L2], 64 / 8);
}

TEST(an_object_is_charged_with_the_lines_that_it_evicts)
{
    build();
    walk(2 * OBJECT, LINE, 10, 1);
    walk(OBJECT, LINE, L1D_LINES + 3, 1);
    assert_int_equal(((struct eviction *)map_get(&one->evictions, 2))->lines[CLASSIFIED_L1D], 10);
    assert_int_equal(((struct eviction *)map_get(&one->evictions, 1))->lines[CLASSIFIED_L1D], 3);
}

TEST(prefetches_past_the_end_of_a_scan_are_wasted)
{
    bench.config.prefetch.enabled = true;
    build();
    walk(OBJECT, LINE, 100, 1);
    usage_tracker_finish(&bench.tracker);
    assert_int_equal(one->useful_prefetches, 100 - 3);
    assert_int_equal(one->wasted_prefetches, 4);
}

TEST(a_prefetch_that_is_waited_for_is_late)
{
    build();
    cache_rig_prefetch(bench.caches, 1, OBJECT, LATER - 10);
    track();
    walk(OBJECT, 8, 2, 1);
    assert_int_equal(one->late_prefetches, 1);
    assert_int_equal(one->useful_prefetches, 0);
}

TEST(pressure_keeps_every_miss_as_its_periods_double)
{
    build();
    walk(OBJECT + 5 * LINE, 1024, 5, 200);
    const struct pressure *pressure = &bench.tracker.pressures[CLASSIFIED_L1D];
    uint64_t conflicts = 0;
    for (size_t period = 0; period < PRESSURE_PERIODS; period++)
        conflicts += pressure->cells[period][5].conflicts;
    assert_int_equal(conflicts, 995);
    assert_int_equal(pressure->period_bits, 3);
}

#define FRESH(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        FRESH(distances_are_positions_in_a_stack_of_lines),
        FRESH(a_distance_lies_in_its_bin),
        FRESH(the_curve_equals_a_fully_associative_cache_at_every_size),
        FRESH(a_loop_that_is_too_large_has_cold_and_then_capacity_misses),
        FRESH(nine_lines_in_one_set_have_conflict_misses),
        FRESH(a_fully_associative_cache_has_no_conflicts_even_with_prefetching),
        FRESH(a_flushed_line_is_no_conflict),
        FRESH(every_line_is_cold_again_after_emptying),
        FRESH(line_use_counts_the_bytes_touched_before_a_line_leaves),
        FRESH(the_stride_is_the_commonest_step),
        FRESH(a_stride_of_many_lines_uses_few_sets),
        FRESH(an_object_is_charged_with_the_lines_that_it_evicts),
        FRESH(prefetches_past_the_end_of_a_scan_are_wasted),
        FRESH(a_prefetch_that_is_waited_for_is_late),
        FRESH(pressure_keeps_every_miss_as_its_periods_double),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
