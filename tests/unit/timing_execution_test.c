/* Renaming, dependences, ports and the window. */
#include "base/hash.h"
#include "rig.h"
#include "test.h"

#define IMUL_RAX "480fafc0 "   /* imul rax, rax */
#define IMUL_APART "486bc105 " /* imul rax, rcx, 5 */
#define ADD_RAX "4801c8 "      /* add rax, rcx */
#define LOAD_RBX "488b1e "     /* mov rbx, [rsi] */
#define NOPS "90 90 90 90 "
#define BACK_END "skylake;frontend.decodes_unrolled=no"

enum { ROUNDS = 1000 };

/* Leaves the sums of ROUNDS runs of a block with no accesses, after as many to warm up. */
static struct rig *repeat(const char *choice, const char *hex)
{
    struct rig *rig = rig_open(choice);
    const struct block *block = rig_block(rig, RIG_CODE, hex);
    for (int i = 0; i < 2 * ROUNDS; i++) {
        if (i == ROUNDS)
            rig_reset(rig);
        rig_run(rig, block, 0);
    }
    return rig;
}

TEST(dependent_multiplies_take_three_cycles_each_on_every_model)
{
    static const char *const models[] = {"skylake", "icelake", "goldencove", "zen3", "zen4", "zen5"};
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        struct rig *rig = repeat(models[i], IMUL_RAX);
        assert_near(rig_cycles(rig, EVENT_CYCLES), 3 * ROUNDS);
        assert_int_equal(rig->totals[EVENT_STALL_DEPENDENCY], rig->totals[EVENT_CYCLES] - ROUNDS);
        rig_close(rig);
    }
}

TEST(independent_multiplies_wait_for_skylakes_one_multiplier)
{
    struct rig *rig = repeat("skylake", IMUL_APART);
    assert_near(rig_cycles(rig, EVENT_CYCLES), ROUNDS);
    assert_near(rig_cycles(rig, EVENT_STALL_PORTS), 0.75 * ROUNDS);
    rig_close(rig);
}

TEST(zen5_has_three_multipliers)
{
    assert_near(unrolled_cycles("zen5", IMUL_APART), 1 / 3.0);
}

TEST(a_flexible_micro_op_leaves_the_scarce_port_free)
{
    /* Three adds of other registers fit on the three ports that cannot multiply. */
    assert_near(unrolled_cycles(BACK_END, IMUL_APART "4801cb 4801ca 4801ce"), 1);
}

TEST(nops_go_at_the_width_of_the_core)
{
    assert_near(unrolled_cycles(BACK_END, "90"), 1 / 4.0);
    assert_near(unrolled_cycles(BACK_END ";core.width=3", "90"), 1 / 3.0);
    assert_near(unrolled_cycles("zen5", "90"), 1 / 8.0);
}

TEST(flags_carry_a_dependence)
{
    assert_near(unrolled_cycles(BACK_END, "4839c8 480f42c1"), 2); /* cmp rax, rcx; cmovb rax, rcx */
}

TEST(a_fourth_source_counts_like_the_first_three)
{
    /* imul rax, rax; cmp rax, rcx; cmovbe rax, rdx, which reads two registers and two sets of flags */
    assert_near(unrolled_cycles("zen5", IMUL_RAX "4839c8 480f46c2"), 5);
}

TEST(a_zero_idiom_breaks_a_chain)
{
    assert_near(unrolled_cycles(BACK_END, IMUL_RAX "31c0"), 1);
}

TEST(an_eliminated_move_takes_no_time)
{
    const char *copies = "4889c2 4889d0 " ADD_RAX; /* mov rdx, rax; mov rax, rdx */
    assert_near(unrolled_cycles(BACK_END, copies), 1);
    assert_near(unrolled_cycles(BACK_END ";core.eliminates_moves=no", copies), 3);
}

TEST(golden_cove_adds_small_constants_while_renaming)
{
    assert_near(loop_cycles("goldencove", "4883c001 4883c001 4883c001 4883c001 4883c001"), 1);
    assert_near(loop_cycles("icelake;core.port_clash=0", "4883c001 4883c001 4883c001 4883c001 4883c001"), 5);
}

TEST(a_compare_and_its_branch_take_one_slot)
{
    const char *loop = "4839c8 75fb";
    assert_int_equal(analyse_hex("skylake", loop, LOOP_CLOSED).slots, 1);
    assert_int_equal(analyse_hex("skylake;core.fusion=", loop, LOOP_CLOSED).slots, 2);
}

TEST(a_load_shares_its_operations_slot_unless_an_index_splits_them)
{
    assert_int_equal(analyse_hex("skylake", "c5f85806", LOOP_UNROLLED).slots, 1);   /* vaddps .., [rsi] */
    assert_int_equal(analyse_hex("skylake", "c5f858040e", LOOP_UNROLLED).slots, 2); /* [rsi+rcx] */
}

TEST(the_stack_engine_frees_pops_from_each_other)
{
    assert_near(unrolled_cycles(BACK_END, "5b"), 0.5);
    assert_near(unrolled_cycles(BACK_END ";core.stack_engine=no", "5b"), 1);
}

TEST(reading_the_stack_pointer_after_a_pop_costs_a_micro_op)
{
    const char *code = "5b 4889e0"; /* pop rbx; mov rax, rsp */
    assert_int_equal(analyse_hex("skylake", code, LOOP_UNROLLED).slots, 3);
    assert_int_equal(analyse_hex("zen5", code, LOOP_UNROLLED).slots, 2);
}

TEST(the_divider_is_not_pipelined)
{
    assert_near(unrolled_cycles("zen5", "c5eb5ec1"), 4);  /* vdivsd xmm0, xmm2, xmm1 */
    assert_near(unrolled_cycles("zen5", "f20f5ec1"), 13); /* divsd xmm0, xmm1 */
}

TEST(no_vector_operation_of_zen5_takes_under_two_cycles)
{
    assert_near(unrolled_cycles("zen4", "c5fdfec1"), 1); /* vpaddd ymm0, ymm0, ymm1 */
    assert_near(unrolled_cycles("zen5", "c5fdfec1"), 2);
}

TEST(zen5_runs_512_bits_at_the_rate_of_256)
{
    assert_near(unrolled_cycles("zen4", "62f1ed4859c1"), 1); /* vmulpd zmm0, zmm2, zmm1 */
    assert_near(unrolled_cycles("zen5", "62f1ed4859c1"), 0.5);
}

TEST(an_in_order_core_cannot_start_one_chain_before_another_has_issued)
{
    /* Two chains of two multiplies. The second starts a cycle after the first's last, which is 3 in. */
    const char *chains = IMUL_RAX IMUL_RAX "480fafdb 480fafdb";
    assert_near(unrolled_cycles(BACK_END, chains), 6);
    assert_near(unrolled_cycles(BACK_END ";core.in_order=yes", chains), 8);
}

TEST(a_small_scheduler_keeps_chains_from_overlapping)
{
    /* Each round starts afresh, and is a chain of 8 multiplies: 24 cycles long, but 8 of the port. */
    const char *chain = "31c0 " IMUL_RAX IMUL_RAX IMUL_RAX IMUL_RAX IMUL_RAX IMUL_RAX IMUL_RAX IMUL_RAX;
    assert_near(unrolled_cycles(BACK_END, chain), 8);
    assert_true(unrolled_cycles(BACK_END ";core.scheduler=2", chain) > 11);
}

/* Cycles for each load of a new line, with 15 nops after each. */
static double cycles_between_misses(const char *choice)
{
    struct rig *rig = rig_open(choice);
    const struct block *block = rig_block(rig, RIG_CODE, LOAD_RBX NOPS NOPS NOPS "90 90 90");
    for (uint64_t i = 0; i < 2 * ROUNDS; i++) {
        if (i == ROUNDS)
            rig_reset(rig);
        rig_run(rig, block, 0, RIG_DATA + 64 * i);
    }
    double cycles = rig_cycles(rig, EVENT_CYCLES) / ROUNDS;
    assert_int_equal(rig->owned[0][EVENT_L2_READ_MISSES], ROUNDS);
    assert_true(rig_cycles(rig, EVENT_STALL_MEMORY) / ROUNDS > cycles - 5);
    rig_close(rig);
    return cycles;
}

#define BARE_MEMORY "skylake;prefetch.enabled=no;memory.latency=400;memory.bandwidth=0;tlb.walk_latency=0;"

TEST(misses_overlap_as_far_as_the_reorder_buffer_reaches)
{
    assert_near(cycles_between_misses(BARE_MEMORY "core.reorder_buffer=64"), 400.0 / 4);
    assert_near(cycles_between_misses(BARE_MEMORY "core.reorder_buffer=128"), 400.0 / 8);
}

TEST(misses_overlap_no_further_than_the_load_queue_or_the_miss_buffers_allow)
{
    assert_near(cycles_between_misses(BARE_MEMORY "core.load_queue=2"), 400.0 / 2);
    assert_near(cycles_between_misses(BARE_MEMORY "l1d.misses=5"), 400.0 / 5);
}

TEST(a_system_call_has_the_core_to_itself_for_a_fixed_time)
{
    struct rig *rig = repeat("skylake;core.system_call=1000", "0f05");
    assert_near(rig_cycles(rig, EVENT_CYCLES), 1000 * ROUNDS);
    assert_near(rig_cycles(rig, EVENT_STALL_SYSTEM), 1000 * ROUNDS);
    rig_close(rig);
}

TEST(a_form_with_no_entry_is_marked_as_guessed)
{
    struct rig *rig = rig_open("skylake");
    rig_run(rig, rig_block(rig, RIG_CODE, ADD_RAX "d9fe"), 0); /* fsin */
    const struct fixed_cost *fixed = rig->outcomes.blocks.items->plan->fixed;
    assert_false(fixed[0].guessed);
    assert_true(fixed[1].guessed);
    rig_close(rig);
}

static size_t make_up_words(const struct block *block, uint64_t *seed, uint64_t *words)
{
    size_t count = 0;
    for (uint32_t i = 0; i < block->count; i++)
        for (unsigned j = 0; j < block->instructions[i].access_count; j++) {
            bool spans = block->instructions[i].accesses[j].spans;
            if (spans)
                words[count++] = 1;
            words[count++] = RIG_DATA + random_next(seed) % (1 << random_next(seed) % 24);
            if (spans)
                words[count++] = random_next(seed) % 1000;
        }
    return count;
}

TEST(every_slot_of_a_random_trace_has_one_owner)
{
    static const char *const pieces[] = {
        IMUL_RAX "4839c8 75f7",
        LOAD_RBX "488907 ffe0",
        "48f7f1 f0480106 c3",
        "50 5b e800000000",
        "f3a4 0f05",
        "0f1806 0fae3e 0f2b07 0faef0",
        "48010e 0fa2 c5eb5ec1 7402",
    };
    static const char *const models[] = {"icelake", "zen5", "zen3;core.in_order=yes;core.width=1"};
    for (size_t model = 0; model < COUNT_OF(models); model++) {
        struct rig *rig = rig_open(models[model]);
        for (size_t i = 0; i < COUNT_OF(pieces); i++)
            rig_block(rig, RIG_CODE + 60 * i, pieces[i]);
        uint64_t seed = 1, words[32];
        for (int i = 0; i < 20 * ROUNDS; i++) {
            const struct block *block = rig->blocks.items[random_next(&seed) % COUNT_OF(pieces)];
            uint64_t next = random_next(&seed) % 2 * RIG_CODE;
            rig_run_words(rig, block, next, words, make_up_words(block, &seed, words));
        }
        for (enum event cause = EVENT_RETIRING; cause <= EVENT_STALL_SYSTEM; cause++)
            assert_in_range(rig->totals[cause], cause != EVENT_STALL_PORTS, rig->totals[EVENT_CYCLES]);
        rig_close(rig);
    }
}

TEST(a_micro_op_tied_to_a_busy_port_loses_a_cycle)
{
    /* Of two chains, the second meets a busy port in every cycle; a lone one never does. */
    assert_near(unrolled_cycles(BACK_END ";core.port_clash=0", ADD_RAX "4801cb"), 1);
    assert_true(unrolled_cycles(BACK_END ";core.port_clash=50", ADD_RAX "4801cb") > 1.2);
    assert_near(unrolled_cycles(BACK_END ";core.port_clash=50", ADD_RAX), 1);
}

TEST(popcnt_waits_for_its_destination_only_on_skylake)
{
    const char *popcnt = "f3480fb8c1"; /* popcnt rax, rcx */
    assert_near(unrolled_cycles("skylake", popcnt), 3);
    assert_near(unrolled_cycles("icelake", popcnt), 1);
}

TEST(pauses_do_not_overlap)
{
    assert_in_range(unrolled_cycles("skylake;costs.pause=4 100", "f390"), 100, 102);
}

TEST(each_place_of_the_x87_stack_has_a_chain_of_its_own)
{
    const char *choice = "zen3;costs.fadd *=1 8 fp01";
    assert_near(unrolled_cycles(choice, "dcc1 dcc1"), 2 * 8); /* fadd st1, st0 */
    assert_near(unrolled_cycles(choice, "dcc1 dcc2"), 8);
    assert_near(unrolled_cycles(choice, "d8c0 d9c9"), 8 / 2.0); /* fadd st0, st0; fxch */
}

TEST(other_work_goes_on_beside_an_atomic_that_overlaps)
{
    const char *code = "f0480116 " IMUL_RAX IMUL_RAX; /* lock add [rsi], rdx */
    assert_near(unrolled_cycles("zen3;core.atomic=20", code), 20);
    assert_true(unrolled_cycles("zen3;core.atomic=20;core.atomic_overlaps=no", code) >= 20 + 2 * 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dependent_multiplies_take_three_cycles_each_on_every_model),
        cmocka_unit_test(independent_multiplies_wait_for_skylakes_one_multiplier),
        cmocka_unit_test(zen5_has_three_multipliers),
        cmocka_unit_test(a_flexible_micro_op_leaves_the_scarce_port_free),
        cmocka_unit_test(nops_go_at_the_width_of_the_core),
        cmocka_unit_test(flags_carry_a_dependence),
        cmocka_unit_test(a_fourth_source_counts_like_the_first_three),
        cmocka_unit_test(a_zero_idiom_breaks_a_chain),
        cmocka_unit_test(an_eliminated_move_takes_no_time),
        cmocka_unit_test(golden_cove_adds_small_constants_while_renaming),
        cmocka_unit_test(a_compare_and_its_branch_take_one_slot),
        cmocka_unit_test(a_load_shares_its_operations_slot_unless_an_index_splits_them),
        cmocka_unit_test(the_stack_engine_frees_pops_from_each_other),
        cmocka_unit_test(reading_the_stack_pointer_after_a_pop_costs_a_micro_op),
        cmocka_unit_test(the_divider_is_not_pipelined),
        cmocka_unit_test(no_vector_operation_of_zen5_takes_under_two_cycles),
        cmocka_unit_test(zen5_runs_512_bits_at_the_rate_of_256),
        cmocka_unit_test(an_in_order_core_cannot_start_one_chain_before_another_has_issued),
        cmocka_unit_test(a_small_scheduler_keeps_chains_from_overlapping),
        cmocka_unit_test(misses_overlap_as_far_as_the_reorder_buffer_reaches),
        cmocka_unit_test(misses_overlap_no_further_than_the_load_queue_or_the_miss_buffers_allow),
        cmocka_unit_test(a_system_call_has_the_core_to_itself_for_a_fixed_time),
        cmocka_unit_test(a_form_with_no_entry_is_marked_as_guessed),
        cmocka_unit_test(every_slot_of_a_random_trace_has_one_owner),
        cmocka_unit_test(a_micro_op_tied_to_a_busy_port_loses_a_cycle),
        cmocka_unit_test(popcnt_waits_for_its_destination_only_on_skylake),
        cmocka_unit_test(pauses_do_not_overlap),
        cmocka_unit_test(each_place_of_the_x87_stack_has_a_chain_of_its_own),
        cmocka_unit_test(other_work_goes_on_beside_an_atomic_that_overlaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
