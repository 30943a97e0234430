#include <string.h>

#include "cache_rig.h"
#include "test.h"

enum { LINE = 64, PAGE = 4096, HUGE_PAGE = 2 << 20, BASE = 1 << 30, PC = 0x401000 };
enum { L1 = 4, L2 = 14, L3 = 50, MEMORY = 300, LATER = 100000 };

/* Small caches, with no limits, no prefetching and a TLB that takes no time. */
static const struct hierarchy_config plain = {
    .line_size = LINE,
    .levels = {{.size = 4096, .ways = 4, .latency = L1},
               {.size = 4096, .ways = 4, .latency = L1},
               {.size = 32768, .ways = 8, .latency = L2},
               {.size = 262144, .ways = 16, .latency = L3}},
    .memory = {.latency = MEMORY},
    .tlb.data = {.l1_entries = 4, .l1_ways = 4, .l2_entries = 64, .l2_ways = 4},
    .prefetch = {.cross_pages = true, .stride_limit = 2048},
};

static struct hierarchy_config config;
static struct cache_rig *caches;
static struct misses total;
static uint64_t now;

static int set_up(UNUSED void **state)
{
    config = plain;
    total = (struct misses){0};
    now = 0;
    return 0;
}

static int tear_down(UNUSED void **state)
{
    if (caches)
        cache_rig_close(caches);
    caches = NULL;
    return 0;
}

static void build(void)
{
    struct error error;
    assert_true(hierarchy_config_check(&config, &error));
    caches = cache_rig_open(&config, false);
}

static uint64_t tally(struct timed_access outcome)
{
    for (int kind = 0; outcome.misses && kind < MISS_KIND_COUNT; kind++)
        total.counts[kind] += outcome.misses->counts[kind];
    return outcome.ready;
}

static uint64_t load_at(uint64_t offset, uint64_t cycle)
{
    return tally(cache_rig_access(caches, PC, BASE + offset, 8, cycle, false));
}

/* The latency of a load that starts when everything before it is over. */
static uint64_t load(uint64_t offset)
{
    now += LATER;
    return load_at(offset, now) - now;
}

static void walk(uint64_t first, int64_t stride, int count)
{
    for (int i = 0; i < count; i++)
        load(first + i * stride);
}

/* Loads lines of L1D's first set, named by letters. */
static void load_letters(const char *letters)
{
    for (; *letters; letters++)
        load((*letters - 'a') * 1024);
}

static void assert_refused(const char *words)
{
    struct error error;
    assert_false(hierarchy_config_check(&config, &error));
    assert_non_null(strstr(error.message, words));
    config = plain;
}

TEST(a_load_takes_the_latency_of_the_level_that_has_its_line)
{
    build();
    assert_int_equal(load(0), MEMORY);
    assert_int_equal(load(8), L1);
    walk(LINE, LINE, 64);
    assert_int_equal(load(0), L2);
    walk(PAGE * 2, LINE, 512);
    assert_int_equal(load(0), L3);
}

TEST(without_an_l3_an_l2_miss_goes_to_memory)
{
    config.levels[LEVEL_L3].size = 0;
    build();
    walk(0, LINE, 1024);
    assert_int_equal(load(0), MEMORY);
    assert_int_equal(total.counts[MISS_L3], 1025);
}

TEST(a_line_on_its_way_is_a_hit_that_waits)
{
    build();
    load_at(0, 100);
    assert_int_equal(load_at(8, 110), 100 + MEMORY);
    assert_int_equal(total.counts[MISS_L1], 1);
}

TEST(a_line_that_stays_in_l1d_never_waits_for_a_later_fill_with_its_id)
{
    build();
    load(0);
    for (int i = 1; i < 3 * FILL_IDS; i++) {
        now += LATER;
        load_at((i * 16 + 1) * LINE, now); /* in another set */
        assert_int_equal(load_at(0, now), now + L1);
    }
}

TEST(a_split_access_can_miss_twice_and_takes_a_cycle_more)
{
    build();
    load(60);
    assert_int_equal(total.counts[MISS_L2], 2);
    assert_int_equal(load(60), L1 + 1);
    assert_int_equal(load(56), L1);
    assert_int_equal(total.counts[MISS_SPLIT], 2);
}

TEST(longer_lines_halve_the_misses_of_a_scan)
{
    config.line_size = 128;
    build();
    walk(0, 8, 1024);
    assert_int_equal(total.counts[MISS_L1], 64);
}

TEST(lru_evicts_the_line_unused_for_longest)
{
    build();
    load_letters("abcdaeacd");
    assert_int_equal(total.counts[MISS_L1], 5);
}

TEST(fifo_evicts_the_first_line_in_even_if_just_used)
{
    config.levels[LEVEL_L1D].policy = POLICY_FIFO;
    build();
    load_letters("abcdaebcd");
    assert_int_equal(total.counts[MISS_L1], 5);
}

TEST(plru_evicts_from_the_half_that_was_not_used_last)
{
    config.levels[LEVEL_L1D].policy = POLICY_PLRU;
    build();
    load_letters("abcdaeabd");
    assert_int_equal(total.counts[MISS_L1], 5);
}

TEST(random_replacement_keeps_part_of_a_loop_that_lru_would_lose)
{
    config.levels[LEVEL_L1D].policy = POLICY_RANDOM;
    build();
    for (int i = 0; i < 1000; i++)
        load_letters("abcde");
    /* The evicted line is next wanted after 1, 2, 3 or 4 loads: one miss in 2.5. */
    assert_in_range(total.counts[MISS_L1], 1900, 2100);
}

static void keep_one_line_in_l1d_while_l2_turns_over(void)
{
    build();
    for (int i = 1; i <= 8; i++) {
        load(0);
        load(i * PAGE);
    }
}

TEST(an_inclusive_level_takes_its_victims_out_of_l1d)
{
    config.levels[LEVEL_L2].inclusion = INCLUSION_INCLUSIVE;
    keep_one_line_in_l1d_while_l2_turns_over();
    assert_int_equal(load(0), L3);
}

TEST(a_non_inclusive_level_leaves_l1d_alone)
{
    keep_one_line_in_l1d_while_l2_turns_over();
    assert_int_equal(load(0), L1);
}

TEST(a_victim_level_adds_its_size_to_the_nearer_one)
{
    config.levels[LEVEL_L3].inclusion = INCLUSION_VICTIM;
    build();
    walk(0, LINE, 4096 + 512);
    walk(0, LINE, 4096 + 512);
    assert_int_equal(total.counts[MISS_L3], 4096 + 512);
}

TEST(a_miss_waits_for_a_buffer)
{
    config.levels[LEVEL_L1D].misses = 2;
    build();
    assert_int_equal(load_at(0, 0), MEMORY);
    assert_int_equal(load_at(LINE, 0), MEMORY);
    assert_int_equal(load_at(2 * LINE, 0), 2 * MEMORY);
}

TEST(a_slow_miss_holds_only_its_own_buffer)
{
    config.levels[LEVEL_L1D].misses = 2;
    build();
    walk(0, LINE, 128);
    now += LATER;
    load_at(HUGE_PAGE, now);
    for (int i = 0; i < 5; i++)
        assert_int_equal(load_at(i * LINE, now), now + (i + 1) * L2);
}

TEST(memory_gives_lines_no_faster_than_its_bandwidth)
{
    config.memory.bandwidth = 512; /* 12.5 cycles a line */
    build();
    for (int i = 0; i < 100; i++)
        load_at(i * LINE, 0);
    assert_int_equal(load_at(100 * LINE, 0), 1250 + MEMORY);
}

TEST(a_late_miss_does_not_delay_an_early_one_that_follows_it)
{
    config.memory.bandwidth = 512;
    build();
    load_at(0, 2000);
    assert_int_equal(load_at(LINE, 100), 100 + MEMORY);
}

TEST(an_early_access_does_not_wait_for_a_late_one_to_fetch_its_line)
{
    build();
    load_at(0, 2000);
    assert_int_equal(load_at(8, 100), 100 + MEMORY);
}

/* Cycles for a settled pass of stores over 20,000 lines, when a line takes 10 cycles to or from memory. */
static uint64_t cycles_for_stream_of_stores(void)
{
    config.memory.bandwidth = 640;
    config.levels[LEVEL_L1D].misses = 64;
    build();
    uint64_t times[3];
    for (int pass = 0; pass < 3; pass++)
        for (int i = 0; i < 20000; i++) {
            times[pass] = cache_rig_access(caches, PC, BASE + i * LINE, 8, now, true).ready;
            now = MAX(now + 1000, times[pass]) - 1000;
        }
    return times[2] - times[1];
}

TEST(writing_back_takes_as_much_bandwidth_as_reading)
{
    assert_in_range(cycles_for_stream_of_stores(), 20000 * 20 - 100, 20000 * 20 + 100);
}

TEST(writing_back_to_duplex_memory_takes_no_bandwidth_from_reading)
{
    config.memory.duplex = true;
    assert_in_range(cycles_for_stream_of_stores(), 20000 * 10 - 100, 20000 * 10 + 100);
}

TEST(the_stride_prefetcher_follows_an_instruction_from_its_third_miss)
{
    config.prefetch.enabled = true;
    config.prefetch.stride_distance = 4;
    build();
    walk(HUGE_PAGE, -1000, 200);
    assert_int_equal(total.counts[MISS_L1], 3);
}

TEST(the_stride_prefetcher_follows_strides_that_do_not_divide_a_line)
{
    config.prefetch.enabled = true;
    config.prefetch.stride_distance = 4;
    build();
    walk(0, 24, 1000);
    assert_int_equal(total.counts[MISS_L1], 3);
}

TEST(a_stride_beyond_the_limit_is_not_followed)
{
    config.prefetch.enabled = true;
    config.prefetch.stride_distance = 4;
    build();
    walk(0, 2112, 200);
    assert_int_equal(total.counts[MISS_L1], 200);
}

TEST(the_stream_prefetcher_fills_l2_but_not_l1d)
{
    config.prefetch.enabled = true;
    config.prefetch.stream_distance = 16;
    build();
    walk(0, LINE, 640);
    assert_int_equal(total.counts[MISS_L1], 640);
    assert_int_equal(total.counts[MISS_L2], 3);
}

TEST(a_stream_that_cannot_cross_pages_starts_again_in_each)
{
    config.prefetch = (struct prefetch_config){.enabled = true, .stream_distance = 16};
    build();
    walk(0, LINE, 640);
    assert_int_equal(total.counts[MISS_L2], 10 * 3);
}

TEST(one_switch_turns_off_both_prefetchers)
{
    config.prefetch.stride_distance = config.prefetch.stream_distance = 8;
    build();
    walk(0, LINE, 640);
    assert_int_equal(total.counts[MISS_L2], 640);
}

TEST(a_software_prefetch_turns_a_miss_into_a_wait)
{
    build();
    cache_rig_prefetch(caches, PC, BASE, 0);
    assert_int_equal(load_at(0, 100), MEMORY);
    assert_int_equal(total.counts[MISS_L1], 0);
}

TEST(each_level_of_the_tlb_adds_its_latency)
{
    config.tlb.l2_latency = 7;
    config.tlb.walk_latency = 30;
    build();
    assert_int_equal(load(0), 30 + MEMORY);
    walk(PAGE + LINE, PAGE + LINE, 4);
    assert_int_equal(load(0), 7 + L1);
    assert_int_equal(total.counts[MISS_TLB], 6);
}

TEST(page_walks_wait_for_a_walker)
{
    config.tlb.walk_latency = 30;
    config.tlb.walkers = 1;
    build();
    load_at(0, 0);
    assert_int_equal(load_at(PAGE, 0), 2 * 30 + MEMORY);
}

TEST(a_huge_page_takes_one_tlb_entry_if_all_of_it_is_in_huge_ranges)
{
    build();
    hierarchy_set_huge_pages(caches->hierarchy, BASE, PAGE, true);
    hierarchy_set_huge_pages(caches->hierarchy, BASE + PAGE, 3 * HUGE_PAGE - PAGE, true);
    hierarchy_set_huge_pages(caches->hierarchy, BASE + HUGE_PAGE + PAGE, PAGE, false);
    walk(0, PAGE, 3 * 512);
    assert_int_equal(total.counts[MISS_TLB], 1 + 512 + 1);
}

TEST(streaming_stores_miss_once_a_line_and_leave_it_uncached)
{
    build();
    load(0);
    for (int i = 0; i < 8; i++)
        tally(cache_rig_time(caches, hierarchy_stream(cache_rig_begin(caches), PC, BASE + i * 16, 16), now));
    assert_int_equal(total.counts[MISS_L3], 1 + 2);
    assert_int_equal(load(0), MEMORY);
}

TEST(a_flushed_line_comes_from_memory)
{
    build();
    load(0);
    hierarchy_flush(caches->hierarchy, BASE);
    assert_int_equal(load(0), MEMORY);
}

TEST(code_and_data_share_l2_but_not_l1)
{
    build();
    assert_int_equal(hierarchy_fetch(caches->hierarchy, BASE / LINE)->counts[MISS_L1], 1);
    assert_null(hierarchy_fetch(caches->hierarchy, BASE / LINE));
    assert_int_equal(load(0), L2);
}

TEST(emptying_forgets_lines_and_translations)
{
    build();
    load(0);
    hierarchy_fetch(caches->hierarchy, PC / LINE);
    hierarchy_empty(caches->hierarchy);
    assert_int_equal(load(0), MEMORY);
    assert_int_equal(total.counts[MISS_TLB], 2);
    assert_non_null(hierarchy_fetch(caches->hierarchy, PC / LINE));
}

TEST(an_impossible_geometry_is_refused_by_name)
{
    config.levels[LEVEL_L2].size = 1000;
    assert_refused("l2.size is 1000");
    config.levels[LEVEL_L2].size = UINT64_C(1) << 40;
    assert_refused("l2.size");
    config.levels[LEVEL_L1D].size = 0;
    assert_refused("l1d.size is 0");
    config.levels[LEVEL_L1D].ways = 0;
    assert_refused("l1d.ways is 0");
    config.levels[LEVEL_L1D].ways = 7;
    assert_refused("l1d.ways is 7");
    config.line_size = 48;
    assert_refused("line_size is 48");
    config.tlb.data.l1_ways = 3;
    assert_refused("tlb.l1_ways");
}

#define FRESH(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        FRESH(a_load_takes_the_latency_of_the_level_that_has_its_line),
        FRESH(without_an_l3_an_l2_miss_goes_to_memory),
        FRESH(a_line_on_its_way_is_a_hit_that_waits),
        FRESH(a_line_that_stays_in_l1d_never_waits_for_a_later_fill_with_its_id),
        FRESH(a_split_access_can_miss_twice_and_takes_a_cycle_more),
        FRESH(longer_lines_halve_the_misses_of_a_scan),
        FRESH(lru_evicts_the_line_unused_for_longest),
        FRESH(fifo_evicts_the_first_line_in_even_if_just_used),
        FRESH(plru_evicts_from_the_half_that_was_not_used_last),
        FRESH(random_replacement_keeps_part_of_a_loop_that_lru_would_lose),
        FRESH(an_inclusive_level_takes_its_victims_out_of_l1d),
        FRESH(a_non_inclusive_level_leaves_l1d_alone),
        FRESH(a_victim_level_adds_its_size_to_the_nearer_one),
        FRESH(a_miss_waits_for_a_buffer),
        FRESH(a_slow_miss_holds_only_its_own_buffer),
        FRESH(memory_gives_lines_no_faster_than_its_bandwidth),
        FRESH(a_late_miss_does_not_delay_an_early_one_that_follows_it),
        FRESH(an_early_access_does_not_wait_for_a_late_one_to_fetch_its_line),
        FRESH(writing_back_takes_as_much_bandwidth_as_reading),
        FRESH(writing_back_to_duplex_memory_takes_no_bandwidth_from_reading),
        FRESH(the_stride_prefetcher_follows_an_instruction_from_its_third_miss),
        FRESH(the_stride_prefetcher_follows_strides_that_do_not_divide_a_line),
        FRESH(a_stride_beyond_the_limit_is_not_followed),
        FRESH(the_stream_prefetcher_fills_l2_but_not_l1d),
        FRESH(a_stream_that_cannot_cross_pages_starts_again_in_each),
        FRESH(one_switch_turns_off_both_prefetchers),
        FRESH(a_software_prefetch_turns_a_miss_into_a_wait),
        FRESH(each_level_of_the_tlb_adds_its_latency),
        FRESH(page_walks_wait_for_a_walker),
        FRESH(a_huge_page_takes_one_tlb_entry_if_all_of_it_is_in_huge_ranges),
        FRESH(streaming_stores_miss_once_a_line_and_leave_it_uncached),
        FRESH(a_flushed_line_comes_from_memory),
        FRESH(code_and_data_share_l2_but_not_l1),
        FRESH(emptying_forgets_lines_and_translations),
        FRESH(an_impossible_geometry_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
