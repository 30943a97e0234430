/* Fetching, decoding and predicting. */
#include "base/hash.h"
#include "rig.h"
#include "test.h"

#define NOP8 "0f1f840000000000 "
#define SEVEN NOP8 NOP8 NOP8 NOP8 NOP8 NOP8 NOP8
#define COMPARE_AND_BRANCH "4839c8 7510"

enum { ROUNDS = 4000, TARGET = RIG_CODE + 0x15 };

TEST(unrolled_code_is_fetched_sixteen_bytes_a_cycle)
{
    assert_near(unrolled_cycles("skylake", NOP8), 0.5);
    assert_near(unrolled_cycles("skylake;frontend.fetch_bytes=32", NOP8), 0.25);
}

TEST(a_loop_comes_from_the_op_cache_whatever_its_bytes)
{
    assert_near(loop_cycles("skylake", SEVEN), 2); /* and the jump */
    assert_near(loop_cycles("skylake;frontend.op_cache=7", SEVEN), 4);
}

TEST(a_fused_branch_that_starts_in_the_next_line_takes_another_fetch)
{
    const char *choice = "icelake;frontend.loop_buffer=0";
    assert_near(loop_cycles(choice, SEVEN "0f1f00 4839c8 75c0"), 2);
    assert_near(loop_cycles(choice, SEVEN "0f1f440000 4839c8 75be"), 3);
}

TEST(a_length_changing_prefix_stalls_the_predecoder)
{
    assert_near(unrolled_cycles("skylake", "6681f93412"), 3 + 5 / 16.0); /* cmp cx, 0x1234 */
}

TEST(only_the_first_decoder_takes_complex_instructions)
{
    assert_near(unrolled_cycles("skylake", "0f94c0 0f94c3"), 2); /* sete al; sete bl */
    assert_near(unrolled_cycles("skylake;frontend.complex_forms=", "0f94c0 0f94c3"), 1);
}

TEST(microcode_takes_time_to_start)
{
    assert_near(unrolled_cycles("skylake;costs.nop=8 0", "90"), 2 + 8 / 4.0);
}

TEST(taken_branches_are_spaced)
{
    assert_near(loop_cycles("zen5;frontend.taken_branch=1", "90"), 1);
    assert_near(loop_cycles("zen5;frontend.taken_branch=2.5", "90"), 2.5);
}

TEST(the_loop_buffer_wastes_no_fetch_after_a_taken_branch)
{
    const char *choice = "icelake;frontend.op_cache_width=5";
    assert_near(loop_cycles(choice, "90 90 90 90 90"), 6 / 5.0);
    assert_near(loop_cycles("icelake;frontend.op_cache_width=5;frontend.loop_buffer=0", "90 90 90 90 90"), 2);
}

/* Cycles for each jump of a ring of 64. */
static double cycles_round_ring(const char *choice)
{
    enum { JUMPS = 64, SPACING = 16 };
    struct rig *rig = rig_open(choice);
    for (int i = 0; i < JUMPS; i++)
        rig_block(rig, RIG_CODE + SPACING * i, "eb0e");
    for (int i = 0; i < 2 * ROUNDS; i++) {
        if (i == ROUNDS)
            rig_reset(rig);
        rig_run(rig, rig->blocks.items[i % JUMPS], RIG_CODE + SPACING * ((i + 1) % JUMPS));
    }
    assert_int_equal(rig->totals[EVENT_STALL_FRONTEND], rig->totals[EVENT_CYCLES] - ROUNDS);
    double cycles = rig_cycles(rig, EVENT_CYCLES) / ROUNDS;
    rig_close(rig);
    return cycles;
}

TEST(jumps_slow_down_as_they_outgrow_each_target_buffer)
{
    assert_near(cycles_round_ring("zen3;branch.near_targets=64;frontend.taken_branch=1"), 1);
    assert_near(cycles_round_ring("zen3;branch.near_targets=63;branch.far_target=3"), 3);
    assert_near(cycles_round_ring("zen3;branch.near_targets=8;branch.targets=63;branch.unknown_target=9"),
                1 + 9);
}

TEST(a_miss_of_code_belongs_to_the_instruction_that_reaches_the_line)
{
    struct rig *rig = rig_open("skylake;prefetch.code_lines=0");
    const struct block *block = rig_block(rig, RIG_CODE + 64 - 12, NOP8 NOP8 NOP8);
    rig_run(rig, block, 0);
    rig_run(rig, block, 0);
    assert_int_equal(rig->totals[EVENT_L1I_MISSES], 2);
    assert_int_equal(rig->owned[1][EVENT_L1I_MISSES], 1);
    assert_int_equal(rig->totals[EVENT_L2_MISSES], 2);
    assert_int_equal(rig->totals[EVENT_L2_READ_MISSES], 0);
    assert_true(rig_cycles(rig, EVENT_STALL_FRONTEND) > 200);
    rig_close(rig);
}

TEST(a_miss_of_code_in_l2_brings_the_next_lines_there)
{
    struct rig *rig = rig_open("skylake;prefetch.code_lines=3");
    for (uint64_t line = 0; line < 8; line++)
        rig_run(rig, rig_block(rig, RIG_CODE + 64 * line, NOP8), 0);
    assert_int_equal(rig->totals[EVENT_L1I_MISSES], 8);
    assert_int_equal(rig->totals[EVENT_L2_MISSES], 8 / (1 + 3));
    rig_close(rig);
}

typedef uint64_t course(int round, uint64_t *seed);

/* Runs a block that goes where `next` says, followed by a jump back, and leaves the sums of the last ROUNDS.
 */
static struct rig *steer(const char *choice, const char *hex, course *next)
{
    struct rig *rig = rig_open(choice);
    const struct block *block = rig_block(rig, RIG_CODE, hex), *back = rig_block(rig, TARGET, "ebe9");
    uint64_t seed = 1;
    for (int i = 0; i < 2 * ROUNDS; i++) {
        if (i == ROUNDS)
            rig_reset(rig);
        rig_run(rig, block, next(i, &seed));
        rig_run(rig, back, RIG_CODE);
    }
    return rig;
}

static uint64_t count_mispredicts(const char *choice, const char *hex, course *next)
{
    struct rig *rig = steer(choice, hex, next);
    uint64_t mispredicts = rig->totals[EVENT_MISPREDICTS];
    rig_close(rig);
    return mispredicts;
}

static uint64_t at_random(UNUSED int round, uint64_t *seed)
{
    return random_next(seed) % 2 * TARGET;
}

static uint64_t all_but_every_twentieth(int round, UNUSED uint64_t *seed)
{
    return round % 20 ? TARGET : 0;
}

static uint64_t round_five_targets(int round, UNUSED uint64_t *seed)
{
    return TARGET + 64 * (round % 5);
}

static uint64_t four_targets_at_random(UNUSED int round, uint64_t *seed)
{
    return TARGET + 64 * (random_next(seed) % 4);
}

TEST(a_random_branch_is_mispredicted_half_of_the_time)
{
    assert_in_range(count_mispredicts("zen5", COMPARE_AND_BRANCH, at_random), 0.46 * ROUNDS, 0.54 * ROUNDS);
}

TEST(the_end_of_a_loop_is_foreseen_if_the_history_is_long_enough)
{
    assert_int_equal(count_mispredicts("zen5", COMPARE_AND_BRANCH, all_but_every_twentieth), 0);
    assert_int_equal(count_mispredicts("zen5;branch.history=8", COMPARE_AND_BRANCH, all_but_every_twentieth),
                     ROUNDS / 20);
}

TEST(indirect_targets_are_predicted_from_the_path)
{
    assert_int_equal(count_mispredicts("zen5", "ffe0", round_five_targets), 0);
    assert_in_range(count_mispredicts("zen5", "ffe0", four_targets_at_random), 0.71 * ROUNDS, 0.79 * ROUNDS);
}

TEST(the_refill_after_a_mispredict_belongs_to_the_branch)
{
    struct rig *near = steer("skylake;branch.penalty=10", COMPARE_AND_BRANCH, at_random);
    struct rig *far = steer("skylake;branch.penalty=30", COMPARE_AND_BRANCH, at_random);
    uint64_t more = 20 * near->totals[EVENT_MISPREDICTS] * model_parameters(near->model)->core.width;
    assert_near(far->totals[EVENT_CYCLES] - near->totals[EVENT_CYCLES], more);
    assert_near(far->owned[1][EVENT_STALL_MISPREDICT] - near->owned[1][EVENT_STALL_MISPREDICT], more);
    rig_close(near);
    rig_close(far);
}

TEST(returns_are_foreseen_as_deep_as_the_return_stack)
{
    enum { DEPTH = 20 };
    struct rig *rig = rig_open("skylake;branch.return_stack=16");
    const struct block *back = rig_block(rig, RIG_CODE - 1, "c3");
    for (int i = 0; i < DEPTH; i++)
        rig_run(rig, rig_block(rig, RIG_CODE + 16 * i, "e80b000000"), RIG_CODE + 16 * (i + 1),
                RIG_DATA - 8 * i);
    for (int i = DEPTH - 1; i >= 0; i--)
        rig_run(rig, back, RIG_CODE + 16 * i + 5, RIG_DATA - 8 * i);
    assert_int_equal(rig->totals[EVENT_MISPREDICTS], DEPTH - 16);
    assert_int_equal(rig->totals[EVENT_BRANCHES], 2 * DEPTH);
    rig_close(rig);
}

TEST(a_cold_core_has_forgotten_its_code_and_its_branches)
{
    struct rig *rig = steer("zen5", "ffe0", round_five_targets);
    rig_emit(rig, RECORD_EMPTY_CACHES, (struct trace_event){0});
    rig_reset(rig);
    rig_run(rig, rig->blocks.items[0], TARGET);
    assert_int_equal(rig->totals[EVENT_MISPREDICTS], 1);
    assert_int_equal(rig->totals[EVENT_L1I_MISSES], 1);
    rig_close(rig);
}

TEST(calls_and_indirect_jumps_are_spaced_more_widely)
{
    assert_near(loop_cycles("zen5;frontend.call_branch=3", "ffe0"), 3);
}

TEST(a_guess_that_needs_history_comes_late)
{
    /* The first guess can be right for only one of the five targets, and then only by luck. */
    struct rig *prompt =
        steer("zen5;branch.indirect_entries=0;branch.override=0", "ffe0", round_five_targets);
    struct rig *late = steer("zen5;branch.indirect_entries=0;branch.override=10", "ffe0", round_five_targets);
    double more = rig_cycles(late, EVENT_STALL_FRONTEND) - rig_cycles(prompt, EVENT_STALL_FRONTEND);
    assert_in_range(more, 7.9 * ROUNDS, 10.1 * ROUNDS);
    rig_close(prompt);
    rig_close(late);
}

TEST(the_op_cache_wastes_the_rest_of_an_entry_after_a_taken_branch)
{
    /* Forty jumps take forty places, or forty entries of eight. */
    const char *choices[] = {"skylake;frontend.op_cache=160;frontend.op_cache_entry=1",
                             "skylake;frontend.op_cache=160;frontend.op_cache_entry=8"};
    for (size_t overflows = 0; overflows < COUNT_OF(choices); overflows++) {
        enum { JUMPS = 40 };
        struct rig *rig = rig_open(choices[overflows]);
        const struct block *jumps[JUMPS];
        for (size_t i = 0; i < JUMPS; i++)
            jumps[i] = rig_block(rig, RIG_CODE + 16 * i, "eb0e");
        for (size_t i = 0; i < 3 * JUMPS; i++)
            rig_run(rig, jumps[i % JUMPS], RIG_CODE + 16 * ((i + 1) % JUMPS));
        assert_int_equal(rig->outcomes.blocks.items->flags & BLOCK_IS_DECODED, overflows);
        rig_close(rig);
    }
}

TEST(a_branch_that_reaches_the_end_of_32_bytes_is_decoded_again)
{
    const char *ends_at_32 = NOP8 NOP8 NOP8 "0f1f00 4839c8 75e0";
    assert_near(loop_cycles("skylake;frontend.jump_erratum=no", ends_at_32), 5 / 4.0);
    assert_true(loop_cycles("skylake", ends_at_32) >= 32 / 16.0);
}

TEST(a_table_for_indirect_branches_goes_by_only_so_much_history)
{
    assert_int_equal(count_mispredicts("zen3;branch.indirect_history=2", "ffe0", round_five_targets), 0);
    assert_int_equal(count_mispredicts("zen3;branch.indirect_history=1", "ffe0", round_five_targets), ROUNDS);
}

TEST(code_in_more_pages_than_its_tlb_holds_waits_for_walks)
{
    enum { PAGES = 32, WALK = 500 };
    struct rig *rig =
        rig_open("skylake;l1i.size=512;tlb.code_l1_entries=8;tlb.code_l2_entries=8;tlb.code_l2_ways=8;"
                 "tlb.walk_latency=500;tlb.walkers=1");
    const struct block *jumps[PAGES];
    for (size_t i = 0; i < PAGES; i++)
        jumps[i] = rig_block(rig, RIG_CODE + 4160 * i, "e93b100000");
    for (size_t i = 0; i < 4 * PAGES; i++) {
        if (i == 3 * PAGES)
            rig_reset(rig);
        rig_run(rig, jumps[i % PAGES], RIG_CODE + 4160 * ((i + 1) % PAGES));
    }
    assert_in_range(rig_cycles(rig, EVENT_STALL_FRONTEND) / PAGES, 0.98 * WALK, 1.04 * WALK);
    rig_close(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unrolled_code_is_fetched_sixteen_bytes_a_cycle),
        cmocka_unit_test(a_loop_comes_from_the_op_cache_whatever_its_bytes),
        cmocka_unit_test(a_fused_branch_that_starts_in_the_next_line_takes_another_fetch),
        cmocka_unit_test(a_length_changing_prefix_stalls_the_predecoder),
        cmocka_unit_test(only_the_first_decoder_takes_complex_instructions),
        cmocka_unit_test(microcode_takes_time_to_start),
        cmocka_unit_test(taken_branches_are_spaced),
        cmocka_unit_test(the_loop_buffer_wastes_no_fetch_after_a_taken_branch),
        cmocka_unit_test(jumps_slow_down_as_they_outgrow_each_target_buffer),
        cmocka_unit_test(a_miss_of_code_belongs_to_the_instruction_that_reaches_the_line),
        cmocka_unit_test(a_random_branch_is_mispredicted_half_of_the_time),
        cmocka_unit_test(the_end_of_a_loop_is_foreseen_if_the_history_is_long_enough),
        cmocka_unit_test(indirect_targets_are_predicted_from_the_path),
        cmocka_unit_test(the_refill_after_a_mispredict_belongs_to_the_branch),
        cmocka_unit_test(returns_are_foreseen_as_deep_as_the_return_stack),
        cmocka_unit_test(a_cold_core_has_forgotten_its_code_and_its_branches),
        cmocka_unit_test(calls_and_indirect_jumps_are_spaced_more_widely),
        cmocka_unit_test(a_guess_that_needs_history_comes_late),
        cmocka_unit_test(the_op_cache_wastes_the_rest_of_an_entry_after_a_taken_branch),
        cmocka_unit_test(a_branch_that_reaches_the_end_of_32_bytes_is_decoded_again),
        cmocka_unit_test(a_miss_of_code_in_l2_brings_the_next_lines_there),
        cmocka_unit_test(a_table_for_indirect_branches_goes_by_only_so_much_history),
        cmocka_unit_test(code_in_more_pages_than_its_tlb_holds_waits_for_walks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
