/* Loads and stores, as far as the core has a part in them. */
#include "base/text.h"
#include "rig.h"
#include "test.h"
#include "timing/reloads.h"

#define STORE "488906 "        /* mov [rsi], rax */
#define RELOAD "488b06 "       /* mov rax, [rsi] */
#define RELOAD_OTHER "488b07 " /* mov rax, [rdi] */
#define CHASE "488b00 "        /* mov rax, [rax] */
#define TRIPLE "486bc003 "     /* imul rax, rax, 3 */

#define UNPREDICTED "zen5;access.forward=7;access.predicted_reloads=0;access.renames_only_stack=no"

enum { ROUNDS = 1000 };

/* Cycles for each run of a block that has up to two pairs of accesses, once it has settled. */
static double cycles_at(const char *choice, const char *hex, uint64_t first, uint64_t second)
{
    struct rig *rig = rig_open(choice);
    const struct block *block = rig_block(rig, RIG_CODE, hex);
    for (int i = 0; i < 2 * ROUNDS; i++) {
        if (i == ROUNDS)
            rig_reset(rig);
        rig_run(rig, block, 0, RIG_DATA + first, RIG_DATA + second, RIG_DATA + first, RIG_DATA + second);
    }
    double cycles = rig_cycles(rig, EVENT_CYCLES) / ROUNDS;
    rig_close(rig);
    return cycles;
}

TEST(a_chain_of_loads_takes_the_latency_of_l1)
{
    assert_near(cycles_at("zen5", CHASE, 0, 0), 4);
    assert_near(cycles_at("zen5", "488b04c6", 0, 0), 5); /* mov rax, [rsi+rax*8] */
}

TEST(a_load_across_two_lines_takes_longer_and_two_turns_of_a_port)
{
    assert_near(cycles_at("zen5", "488b04c6", 60, 0), 7);
    assert_near(cycles_at("skylake", RELOAD, 0, 0), 0.5);
    assert_near(cycles_at("skylake", RELOAD, 60, 0), 1);
}

TEST(a_load_wider_than_its_port_takes_more_turns)
{
    assert_near(unrolled_cycles("zen4", "62f17c481006"), 1); /* vmovups zmm0, [rsi] */
    assert_near(unrolled_cycles("zen5", "62f17c481006"), 0.5);
}

TEST(a_reload_waits_for_the_store_to_its_address_and_for_no_other)
{
    assert_near(cycles_at("skylake;access.forward=6", STORE RELOAD_OTHER, 0, 0), 6);
    assert_near(cycles_at("skylake", STORE RELOAD_OTHER, 0, 8), 1);
}

TEST(a_reload_through_the_same_register_is_renamed)
{
    assert_near(cycles_at(UNPREDICTED, "48010e", 0, 0), 1); /* add [rsi], rcx */
    assert_near(cycles_at(UNPREDICTED ";access.renames=no", "48010e", 0, 0), 1 + 7);
    assert_near(cycles_at(UNPREDICTED, STORE RELOAD_OTHER, 0, 0), 7);
}

TEST(a_reload_is_not_renamed_once_its_address_register_has_been_written)
{
    assert_near(cycles_at(UNPREDICTED, STORE "4801ce " RELOAD, 0, 0), 7);
}

TEST(a_load_that_always_reloads_is_renamed_through_any_register)
{
    assert_near(cycles_at("zen5;access.forward=7", STORE RELOAD_OTHER TRIPLE, 0, 0), 3);
    assert_near(cycles_at(UNPREDICTED, STORE RELOAD_OTHER TRIPLE, 0, 0), 7 + 3);
}

TEST(no_reload_is_predicted_among_more_than_the_predictor_holds)
{
    const char *twice = STORE RELOAD_OTHER TRIPLE STORE RELOAD_OTHER TRIPLE;
    assert_near(cycles_at("zen5;access.forward=7;access.predicted_reloads=2", twice, 0, 0), 2 * 3);
    assert_near(cycles_at("zen5;access.forward=7;access.predicted_reloads=1", twice, 0, 0), 2 * (7 + 3));
}

TEST(a_load_that_sometimes_misses_its_store_is_not_predicted)
{
    static struct reload_predictor predictor = {.known = {.arrivals = 8, .capacity = 8}};
    uint32_t run = 0;
    for (int streak = 0; streak < 3; streak++, run++) {
        for (int i = 0; i < RELOAD_STREAK; i++)
            assert_false(reload_predicted(&predictor, RIG_CODE, run++, 0));
        assert_true(reload_predicted(&predictor, RIG_CODE, run++, 0));
    }
}

TEST(a_load_wider_than_the_store_cannot_be_forwarded)
{
    assert_near(cycles_at("zen5;access.failed_forward=14", "8906 " RELOAD, 0, 0), 14); /* mov [rsi], eax */
}

TEST(a_store_in_another_page_at_the_same_offset_delays_a_load)
{
    const char *code = "48890e " CHASE; /* mov [rsi], rcx */
    assert_near(cycles_at("skylake;access.alias=5", code, 0, 4096 + 8), 4);
    assert_near(cycles_at("skylake;access.alias=5", code, 0, 4096), 4 + 5);
}

TEST(two_stores_commit_in_a_cycle_only_to_one_line)
{
    assert_near(cycles_at("icelake", STORE STORE, 0, 8), 1);
    assert_near(cycles_at("icelake", STORE STORE, 0, 64), 2);
}

TEST(stores_that_miss_stall_only_once_the_store_queue_is_full)
{
    enum { QUEUE = 8, LATENCY = 400 };
    struct rig *rig =
        rig_open("skylake;core.store_queue=8;memory.latency=400;memory.bandwidth=0;prefetch.enabled=no");
    const struct block *block = rig_block(rig, RIG_CODE, STORE);
    for (int i = 0; i < QUEUE; i++)
        rig_run(rig, block, 0, RIG_DATA + 64 * i);
    assert_int_equal(rig->totals[EVENT_STALL_MEMORY], 0);
    rig_run(rig, block, 0, RIG_DATA + 64 * QUEUE);
    assert_in_range(rig_cycles(rig, EVENT_STALL_MEMORY), LATENCY - QUEUE, LATENCY + 50);
    assert_int_equal(rig->totals[EVENT_L2_WRITE_MISSES], QUEUE + 1);
    rig_close(rig);
}

TEST(locked_instructions_do_not_overlap)
{
    assert_near(cycles_at("zen5;core.atomic=20", "f048010e", 0, 0), 20);
}

TEST(a_repeated_string_instruction_costs_by_its_length)
{
    enum { LENGTH = 16384 };
    struct rig *rig = rig_open("skylake;core.string_startup=30;core.string_bytes=16;prefetch.enabled=no");
    const struct block *block = rig_block(rig, RIG_CODE, "f3aa");
    rig_run(rig, block, 0, 1, RIG_DATA + 1, LENGTH);
    assert_int_equal(rig->totals[EVENT_L1D_WRITE_MISSES], LENGTH / 64 + 1);
    assert_int_equal(rig->totals[EVENT_SPLIT_ACCESSES], 0);
    rig_reset(rig);
    rig_run(rig, block, 0, 1, RIG_DATA + 1, LENGTH);
    assert_near(rig_cycles(rig, EVENT_CYCLES), 30 + LENGTH / 16.0);
    assert_int_equal(rig->totals[EVENT_STORES], 1);
    rig_close(rig);
}

TEST(a_prefetch_instruction_spares_the_load_its_miss_and_a_flush_brings_it_back)
{
    struct rig *rig = rig_open("zen5");
    rig_run(rig, rig_block(rig, RIG_CODE, "0f180e " RELOAD "0fae3e " RELOAD), 0, RIG_DATA, RIG_DATA, RIG_DATA,
            RIG_DATA);
    assert_int_equal(rig->totals[EVENT_L2_READ_MISSES], 1);
    assert_int_equal(rig->owned[3][EVENT_L2_READ_MISSES], 1);
    assert_int_equal(rig->totals[EVENT_LOADS], 2);
    rig_close(rig);
}

static uint64_t tlb_misses_over_pages(struct rig *rig, const struct block *block, int pages)
{
    rig_reset(rig);
    for (int i = 0; i < pages; i++)
        rig_run(rig, block, 0, RIG_DATA + 4096 * i);
    return rig->totals[EVENT_DTLB_MISSES];
}

TEST(a_huge_page_takes_one_entry_of_the_tlb_until_it_is_unmapped)
{
    enum { PAGES = 512 };
    struct rig *rig = rig_open("zen5");
    const struct block *block = rig_block(rig, RIG_CODE, RELOAD);
    rig_emit(rig, RECORD_HUGE_PAGES, (struct trace_event){RIG_DATA, PAGES * 4096, 1, .data = NULL});
    assert_int_equal(tlb_misses_over_pages(rig, block, PAGES), 1);
    rig_emit(rig, RECORD_UNMAP, (struct trace_event){RIG_DATA, PAGES * 4096, 0, .data = NULL});
    assert_int_equal(tlb_misses_over_pages(rig, block, PAGES), PAGES);
    rig_close(rig);
}

/* Cycles for each of a run of stores that all miss, and that is long enough to fill the queue. */
static double cycles_between_stores(const char *settings, uint64_t stride)
{
    char *choice =
        text_format("skylake;prefetch.enabled=no;memory.latency=400;memory.bandwidth=0;l1d.misses=0;"
                    "l2.misses=0;tlb.walk_latency=0;tlb.l2_latency=0;%s",
                    settings);
    struct rig *rig = rig_open(choice);
    const struct block *block = rig_block(rig, RIG_CODE, STORE);
    for (uint64_t i = 0; i < 2 * ROUNDS; i++) {
        if (i == ROUNDS)
            rig_reset(rig);
        rig_run(rig, block, 0, RIG_DATA + stride * i);
    }
    double cycles = rig_cycles(rig, EVENT_CYCLES) / ROUNDS;
    assert_near(rig_cycles(rig, EVENT_STALL_MEMORY) / ROUNDS, cycles);
    rig_close(rig);
    free(choice);
    return cycles;
}

TEST(only_the_oldest_stores_ask_for_their_lines)
{
    assert_near(cycles_between_stores("access.store_lookahead=4", 64), 400.0 / 4);
    assert_near(cycles_between_stores("access.store_lookahead=8", 64), 400.0 / 8);
}

TEST(stores_that_miss_in_one_set_go_one_at_a_time)
{
    assert_near(cycles_between_stores("access.store_lookahead=8;l1d.same_set=200", 4096), 200);
    /* This is the key's name in the first release. */
    assert_near(cycles_between_stores("access.store_lookahead=8;access.crowded_store=200", 4096), 200);
    assert_near(cycles_between_stores("access.store_lookahead=8;l1d.same_set=200", 4096 + 64), 400.0 / 8);
}

TEST(a_load_that_meets_different_stores_is_not_predicted)
{
    static struct reload_predictor predictor = {.known.capacity = 4};
    fifo_empty(&predictor.known);
    for (uint8_t run = 0; run < 4 * RELOAD_STREAK; run++)
        assert_false(reload_predicted(&predictor, RIG_CODE, run, run % 2));
}

TEST(a_full_store_queue_is_the_cost_of_the_store_and_not_of_its_neighbours)
{
    struct rig *rig = rig_open("zen3;prefetch.enabled=no;tlb.walk_latency=0");
    const struct block *block = rig_block(rig, RIG_CODE, RELOAD_OTHER "4801d1 " STORE); /* and add rcx, rdx */
    for (uint64_t i = 0; i < 2 * ROUNDS; i++) {
        if (i == ROUNDS)
            rig_reset(rig);
        rig_run(rig, block, 0, RIG_DATA - 8, RIG_DATA + 64 * i);
    }
    assert_true(rig_cycles(rig, EVENT_STALL_MEMORY) > 0.9 * rig_cycles(rig, EVENT_CYCLES));
    assert_near(rig->owned[2][EVENT_STALL_MEMORY], rig->totals[EVENT_STALL_MEMORY]);
    rig_close(rig);
}

#define ONLY_STACK "zen3;access.forward=7;access.predicted_reloads=0"

TEST(a_core_may_rename_only_the_stack_and_its_frames)
{
    assert_near(cycles_at(ONLY_STACK, "48890424 488b0424 " TRIPLE, 0, 0), 3);     /* by [rsp] */
    assert_near(cycles_at(ONLY_STACK, "488945f8 488b45f8 " TRIPLE, 0, 0), 3);     /* by [rbp-8] */
    assert_near(cycles_at(ONLY_STACK, "48894508 488b4508 " TRIPLE, 0, 0), 7 + 3); /* by [rbp+8] */
    assert_near(cycles_at(ONLY_STACK, STORE RELOAD TRIPLE, 0, 0), 7 + 3);
}

TEST(the_operand_of_other_work_is_not_renamed)
{
    assert_near(cycles_at("zen3;access.forward=7", "48890424 48030424", 0, 0), 7 + 1); /* add rax, [rsp] */
}

TEST(a_load_meets_a_store_to_its_middle)
{
    const char *wide_reload = STORE "c5fc100f"; /* vmovups ymm1, [rdi] */
    assert_in_range(cycles_at("zen3;access.failed_forward=40", wide_reload, 12, 0), 38, 40);
    assert_true(cycles_at("zen3;access.failed_forward=40", wide_reload, 32, 0) < 2);
}

/* The figures are those of a Zen 3. */
TEST(stores_commit_by_halves_of_a_line_and_by_whole_words)
{
    const char *byte_store = "8806 ";
    assert_near(cycles_at("zen3", STORE STORE, 0, 8), 1);
    assert_near(cycles_at("zen3", STORE STORE, 0, 40), 2);
    assert_near(cycles_at("zen3", STORE, 28, 28), 2);
    assert_near(cycles_at("zen3", STORE, 29, 29), 5);
    assert_near(cycles_at("zen3", "8806 " STORE, 0, 128), 5);
    assert_near(cycles_at("zen3", byte_store, 0, 0), 0.5);
}

TEST(the_second_tlb_serves_one_lookup_at_a_time)
{
    enum { PAGES = 256 };
    struct rig *rig = rig_open("zen3;tlb.l2_gap=9;prefetch.enabled=no");
    const struct block *block = rig_block(rig, RIG_CODE, RELOAD);
    for (uint64_t i = 0; i < 16 * PAGES; i++) {
        if (i == 8 * PAGES)
            rig_reset(rig);
        rig_run(rig, block, 0, RIG_DATA + i % PAGES * (4096 + 64));
    }
    assert_near(rig_cycles(rig, EVENT_CYCLES) / (8 * PAGES), 9);
    rig_close(rig);
}

static double cycles_to_copy(uint64_t distance, uint64_t length)
{
    struct rig *rig = rig_open("zen3;core.string_bytes=32;core.slow_string_element=1;access.forward=6");
    const struct block *block = rig_block(rig, RIG_CODE, "f3a4");
    for (int i = 0; i < 4; i++) {
        rig_reset(rig);
        rig_run(rig, block, 0, 1, RIG_DATA, length, 1, RIG_DATA + distance, length);
    }
    double cycles = rig_cycles(rig, EVENT_CYCLES);
    rig_close(rig);
    return cycles;
}

TEST(a_string_goes_by_elements_if_it_goes_down_or_runs_into_itself)
{
    enum { BYTES = 4096, SET_UP = 200 };
    assert_in_range(cycles_to_copy(9000, BYTES), BYTES / 32, BYTES / 32 + SET_UP);
    assert_in_range(cycles_to_copy(9000, BYTES | SPAN_DOWNWARD), BYTES, BYTES + SET_UP);
    assert_in_range(cycles_to_copy(8192 + 8, BYTES), BYTES, BYTES + SET_UP);
    assert_in_range(cycles_to_copy(1, BYTES), 7 * BYTES, 7 * BYTES + SET_UP);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chain_of_loads_takes_the_latency_of_l1),
        cmocka_unit_test(a_load_across_two_lines_takes_longer_and_two_turns_of_a_port),
        cmocka_unit_test(a_load_wider_than_its_port_takes_more_turns),
        cmocka_unit_test(a_reload_waits_for_the_store_to_its_address_and_for_no_other),
        cmocka_unit_test(a_reload_through_the_same_register_is_renamed),
        cmocka_unit_test(a_reload_is_not_renamed_once_its_address_register_has_been_written),
        cmocka_unit_test(a_load_that_always_reloads_is_renamed_through_any_register),
        cmocka_unit_test(no_reload_is_predicted_among_more_than_the_predictor_holds),
        cmocka_unit_test(a_load_that_sometimes_misses_its_store_is_not_predicted),
        cmocka_unit_test(a_load_wider_than_the_store_cannot_be_forwarded),
        cmocka_unit_test(a_store_in_another_page_at_the_same_offset_delays_a_load),
        cmocka_unit_test(two_stores_commit_in_a_cycle_only_to_one_line),
        cmocka_unit_test(stores_that_miss_stall_only_once_the_store_queue_is_full),
        cmocka_unit_test(locked_instructions_do_not_overlap),
        cmocka_unit_test(a_repeated_string_instruction_costs_by_its_length),
        cmocka_unit_test(a_prefetch_instruction_spares_the_load_its_miss_and_a_flush_brings_it_back),
        cmocka_unit_test(a_huge_page_takes_one_entry_of_the_tlb_until_it_is_unmapped),
        cmocka_unit_test(only_the_oldest_stores_ask_for_their_lines),
        cmocka_unit_test(stores_that_miss_in_one_set_go_one_at_a_time),
        cmocka_unit_test(a_load_that_meets_different_stores_is_not_predicted),
        cmocka_unit_test(a_full_store_queue_is_the_cost_of_the_store_and_not_of_its_neighbours),
        cmocka_unit_test(a_core_may_rename_only_the_stack_and_its_frames),
        cmocka_unit_test(the_operand_of_other_work_is_not_renamed),
        cmocka_unit_test(a_load_meets_a_store_to_its_middle),
        cmocka_unit_test(stores_commit_by_halves_of_a_line_and_by_whole_words),
        cmocka_unit_test(the_second_tlb_serves_one_lookup_at_a_time),
        cmocka_unit_test(a_string_goes_by_elements_if_it_goes_down_or_runs_into_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
