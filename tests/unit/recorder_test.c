/* The recorder and the writer, on hand-made records and charges.
 *
 * The code is from no file, so a function is what a call reaches, and is named for its address. */
#include "test.h"

#include <sqlite3.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/text.h"
#include "profile/recording/paths.h"
#include "profile/writer.h"

enum { STACK_TOP = 0x7000000, OTHER_STACK = 0x5000000 };

/* Each function has a block for each way of leaving it, at these offsets. */
enum { ENTRY = 0, STEP = 0x10, CALL = 0x20, RETURN = 0x30, JUMP = 0x40, LEAP = 0x50 };
enum { MAIN = 0x1000, A = 0x2000, B = 0x3000, C = 0x4000, FUNCTION_SPACING = 0x1000 };

struct guest {
    struct charge charge; /* for the next block, if its amount is not 0 */
    struct recorder *recorder;
    struct map blocks;
    uint64_t function, stack;
    unsigned thread;    /* these two are for random actions */
    bool is_open[3][2]; /* by thread and region */
    sqlite3 *profile;
    char *answer;
};

/* Runs the running function's one-instruction block at `offset`, which goes to `next`. */
static void run(struct guest *guest, uint64_t offset, enum flow flow, uint64_t next)
{
    uint64_t address = guest->function + offset;
    struct block *block = map_get(&guest->blocks, address);
    if (!block) {
        block = allocate(1, sizeof *block + sizeof *block->instructions);
        block->id = guest->blocks.count;
        block->count = 1;
        block->instructions[0] =
            (struct instruction){.address = address, .length = 1, .bytes = {0x90}, .flow = flow};
        map_put(&guest->blocks, address, block);
    }
    struct record record = {RECORD_BLOCK, 0, block->id, block, next, guest->stack};
    static struct fixed_cost one_slot = {.retiring = 1, .instructions = 1};
    static const struct plan plan = {.fixed = &one_slot};
    struct block_outcome outcome[1 + OUTCOME_LOOKAHEAD] = {{&plan, .block_id = block->id}};
    struct outcomes outcomes = {.blocks = {outcome, .count = 1},
                                .charges = {&guest->charge, .count = guest->charge.amount != 0}};
    recorder_read(guest->recorder, &record, record_after(&record), MAX_BLOCK_INSTRUCTIONS, &outcomes, NULL);
    guest->charge.amount = 0;
    guest->function = align_down(next, FUNCTION_SPACING);
}

static void emit(struct guest *guest, enum record_kind kind, struct trace_event event)
{
    struct record *record = allocate(1, sizeof *record + sizeof event);
    *record = (struct record){kind, sizeof event / sizeof *record->words, .block_id = NOT_A_BLOCK};
    memcpy(record->words, &event, sizeof event);
    recorder_read(guest->recorder, record, record_after(record), 0, &(struct outcomes){0}, NULL);
    free(record);
}

/* Each of these runs one instruction, except that entering a function runs its first too. */

static void step(struct guest *guest)
{
    run(guest, STEP, FLOW_NEXT, guest->function + STEP);
}

static void enter(struct guest *guest, uint64_t function)
{
    guest->function = function;
    run(guest, ENTRY, FLOW_NEXT, function + STEP);
}

static void call(struct guest *guest, uint64_t callee)
{
    guest->stack -= 8;
    run(guest, CALL, FLOW_INDIRECT_CALL, callee);
    enter(guest, callee);
}

static void return_to(struct guest *guest, uint64_t caller)
{
    guest->stack += 8;
    run(guest, RETURN, FLOW_RETURN, caller + CALL + 1);
}

static void tail_call(struct guest *guest, uint64_t callee)
{
    run(guest, JUMP, FLOW_JUMP, callee);
    enter(guest, callee);
}

/* Sets the stack pointer and jumps, as longjmp does. */
static void leap(struct guest *guest, uint64_t address, uint64_t stack)
{
    guest->stack = stack;
    run(guest, LEAP, FLOW_INDIRECT_JUMP, address);
}

static void begin(struct guest *guest, const char *region)
{
    emit(guest, RECORD_REGION_BEGIN, (struct trace_event){.data = (char *)region});
}

static void end(struct guest *guest, const char *region)
{
    emit(guest, RECORD_REGION_END, (struct trace_event){.data = (char *)region});
}

static void switch_to(struct guest *guest, unsigned thread)
{
    emit(guest, RECORD_THREAD, (struct trace_event){.value = thread});
}

static void save(struct guest *guest)
{
    char path[] = P_tmpdir "/recorder_test.XXXXXX";
    close(mkstemp(path));
    struct draft draft = {path, .final_path = path};
    struct error error;
    struct model *model = model_open(&(struct model_request){.cpu = "skylake"}, &error); /* It is 4 wide. */
    struct run_facts facts = {
        .command = (char *[]){"./a b", "it's", "-x", NULL},
        .model = model,
        .ending = "",
    };
    assert_true(profile_write(guest->recorder, &facts, &draft, &error));
    model_close(model);
    assert_int_equal(sqlite3_open(path, &guest->profile), SQLITE_OK);
    unlink(path);
}

/* The rows between commas, and their values between spaces, with "[generated]+0x" left out. */
static const char *ask(struct guest *guest, const char *sql)
{
    if (!guest->profile)
        save(guest);
    sqlite3_stmt *query;
    assert_int_equal(sqlite3_prepare_v2(guest->profile, sql, -1, &query, NULL), SQLITE_OK);
    size_t size;
    free(guest->answer);
    FILE *out = open_memstream(&guest->answer, &size);
    for (int row = 0; sqlite3_step(query) == SQLITE_ROW; row++)
        for (int i = 0; i < sqlite3_column_count(query); i++)
            fprintf(out, "%s%s", i ? " " : row ? ", " : "", (const char *)sqlite3_column_text(query, i));
    fclose(out);
    sqlite3_finalize(query);

    const char prefix[] = "[generated]+0x";
    for (char *at; (at = strstr(guest->answer, prefix));)
        memmove(at, at + strlen(prefix), strlen(at + strlen(prefix)) + 1);
    return guest->answer;
}

static const char *paths(struct guest *guest)
{
    return ask(guest, "SELECT path, instructions FROM by_path ORDER BY path");
}

/* Every test starts in MAIN, which has run one instruction. */
static int start(void **state)
{
    struct guest *guest = *state = NEW(struct guest);
    guest->recorder = recorder_open((struct recorder_options){
        ISA_X86_64, .events = PROFILE_EVENTS & ~OBJECT_EVENTS, .width = 1, .cores = 1});
    guest->stack = STACK_TOP;
    enter(guest, MAIN);
    return 0;
}

static int stop(void **state)
{
    struct guest *guest = *state;
    sqlite3_close(guest->profile);
    recorder_close(guest->recorder);
    map_free_values(&guest->blocks);
    free(guest->answer);
    free(guest);
    return 0;
}

TEST(the_call_belongs_to_the_caller_and_the_return_to_the_callee)
{
    struct guest *guest = *state;
    call(guest, A);
    return_to(guest, MAIN);
    step(guest);
    assert_string_equal(paths(guest), "1000 3, 1000;2000 2");
    assert_string_equal(ask(guest, "SELECT caller, callee, calls, instructions FROM by_call"),
                        "1000 2000 1 2");
}

TEST(a_stall_goes_to_its_instruction_its_path_and_the_calls_that_led_there)
{
    struct guest *guest = *state;
    call(guest, A);
    guest->charge = (struct charge){.event = EVENT_STALL_MEMORY, .amount = 9};
    step(guest);
    /* With its one slot of retiring, the instruction has 10 slots of a 4-wide core. */
    assert_string_equal(
        ask(guest, "SELECT printf('%x', address), cycles FROM by_instruction WHERE stall_memory"),
        "2010 2.5");
    assert_string_equal(ask(guest, "SELECT path, stall_memory FROM by_path WHERE stall_memory"),
                        "1000;2000 2.25");
    assert_string_equal(ask(guest, "SELECT stall_memory FROM by_call"), "2.25");
}

TEST(charges_of_any_size_are_kept_whole)
{
    struct guest *guest = *state;
    for (uint64_t amount = 1; amount <= 10000000000; amount *= 10) {
        for (int i = 0; i < 9; i++) {
            guest->charge = (struct charge){.event = EVENT_L2_MISSES, .amount = amount};
            step(guest);
        }
    }
    assert_string_equal(ask(guest, "SELECT max(l2_misses) FROM by_instruction"), "99999999999");
}

TEST(recursion_a_million_deep_is_one_path_and_is_counted_once)
{
    struct guest *guest = *state;
    for (int depth = 0; depth < 1000000; depth++)
        call(guest, A);
    assert_string_equal(paths(guest), "1000 2, 1000;2000 1999999");
    assert_string_equal(ask(guest, "SELECT caller, calls, instructions FROM by_call ORDER BY caller"),
                        "1000 1 1999999, 2000 999999 0");
}

TEST(mutual_recursion_folds_only_where_no_function_is_lost)
{
    struct guest *guest = *state;
    for (int round = 0; round < 10; round++) {
        call(guest, A);
        call(guest, B);
    }
    assert_string_equal(paths(guest), "1000 2, 1000;2000 2, 1000;2000;3000 19, 1000;2000;3000;2000 18");
}

TEST(a_tail_call_is_a_child_that_returns_for_its_parent)
{
    struct guest *guest = *state;
    call(guest, B);
    return_to(guest, MAIN);
    call(guest, A);
    tail_call(guest, B);
    return_to(guest, MAIN);
    step(guest);
    assert_string_equal(paths(guest), "1000 4, 1000;2000 2, 1000;2000;3000 2, 1000;3000 2");
}

TEST(a_ring_of_tail_calls_does_not_deepen_the_stack)
{
    struct guest *guest = *state;
    call(guest, B);
    return_to(guest, MAIN);
    call(guest, A);
    for (int round = 0; round < 100; round++) {
        tail_call(guest, B);
        tail_call(guest, A);
    }
    char *stacks = recorder_describe_stacks(guest->recorder);
    assert_string_equal(stacks, "thread 1:\n  0x2000\n  0x1020");
    free(stacks);
    assert_string_equal(ask(guest, "SELECT name, calls FROM by_function"), "1000 1, 3000 101, 2000 101");
}

TEST(longjmp_drops_the_frames_that_the_stack_pointer_has_passed)
{
    struct guest *guest = *state;
    call(guest, A);
    uint64_t saved = guest->stack;
    step(guest);
    call(guest, B);
    call(guest, A);
    call(guest, C);
    leap(guest, A + STEP, saved);
    step(guest);
    assert_string_equal(paths(guest), "1000 2, 1000;2000 4, 1000;2000;3000 2, 1000;2000;3000;2000 2, "
                                      "1000;2000;3000;2000;4000 2");
}

TEST(a_coroutine_keeps_its_frames_while_another_stack_runs)
{
    struct guest *guest = *state;
    step(guest);
    call(guest, B);
    step(guest);
    return_to(guest, MAIN);
    call(guest, A);
    leap(guest, B, OTHER_STACK);
    enter(guest, B);
    call(guest, C);
    leap(guest, MAIN + STEP, STACK_TOP);
    step(guest);
    call(guest, A);
    leap(guest, B + STEP, OTHER_STACK);
    step(guest);
    assert_string_equal(paths(guest), "1000 6, 1000;2000 4, 1000;3000 3, 3000 3, 3000;4000 2");
    assert_string_equal(ask(guest, "SELECT sum(instructions) FROM call WHERE site IS NULL"), "18");
}

TEST(a_signal_between_a_call_and_its_callee_loses_neither)
{
    struct guest *guest = *state;
    guest->stack -= 8;
    run(guest, CALL, FLOW_INDIRECT_CALL, A);
    emit(guest, RECORD_SIGNAL_ENTER, (struct trace_event){.address = OTHER_STACK});
    enter(guest, B);
    emit(guest, RECORD_SIGNAL_RETURN, (struct trace_event){.address = guest->stack});
    enter(guest, A);
    return_to(guest, MAIN);
    step(guest);
    assert_string_equal(paths(guest), "1000 3, 1000;2000 2, 1000;3000 1");
}

TEST(the_handlers_of_signals_that_come_together_are_siblings)
{
    struct guest *guest = *state;
    emit(guest, RECORD_SIGNAL_ENTER, (struct trace_event){.address = STACK_TOP - 0x1000});
    emit(guest, RECORD_SIGNAL_ENTER, (struct trace_event){.address = STACK_TOP - 0x2000});
    enter(guest, B);
    emit(guest, RECORD_SIGNAL_RETURN, (struct trace_event){.address = STACK_TOP - 0x1000});
    enter(guest, A);
    emit(guest, RECORD_SIGNAL_RETURN, (struct trace_event){.address = STACK_TOP});
    guest->function = MAIN;
    step(guest);
    assert_string_equal(paths(guest), "1000 2, 1000;2000 1, 1000;3000 1");
}

TEST(a_region_has_the_least_and_the_most_of_its_visits)
{
    struct guest *guest = *state;
    for (int visit = 0; visit < 3; visit++) {
        begin(guest, "r");
        for (int i = 0; i < (int[]){5, 2, 8}[visit]; i++)
            step(guest);
        end(guest, "r");
        step(guest);
    }
    assert_string_equal(ask(guest, "SELECT name, visits, instructions FROM by_region"), "r 3 15");
    assert_string_equal(ask(guest, "SELECT extreme, instructions FROM region_extreme"), "least 2, most 8");
}

TEST(regions_may_overlap_without_nesting)
{
    struct guest *guest = *state;
    begin(guest, "a");
    step(guest);
    begin(guest, "b");
    step(guest);
    end(guest, "a");
    step(guest);
    step(guest);
    end(guest, "b");
    assert_string_equal(ask(guest, "SELECT name, instructions FROM by_region"), "a 2, b 3");
    assert_string_equal(ask(guest, "SELECT count(*) FROM note"), "0");
}

TEST(a_region_leaves_out_other_threads_and_says_how_much_they_ran)
{
    struct guest *guest = *state;
    begin(guest, "r");
    step(guest);
    switch_to(guest, 2);
    enter(guest, A);
    step(guest);
    step(guest);
    emit(guest, RECORD_THREAD_EXIT, (struct trace_event){.value = 2});
    switch_to(guest, 1);
    guest->function = MAIN;
    step(guest);
    end(guest, "r");
    assert_string_equal(ask(guest, "SELECT instructions FROM region_extreme"), "2, 2");
    assert_string_equal(ask(guest, "SELECT instructions FROM meanwhile WHERE region"), "3");
    assert_string_equal(ask(guest, "SELECT name, instructions FROM meanwhile JOIN function ON id = function"),
                        "1000 3");
    assert_string_equal(ask(guest, "SELECT thread, instructions FROM by_thread"), "1 3, 2 3");
}

TEST(threads_past_the_limit_share_a_row_and_a_note_says_so)
{
    struct guest *guest = *state;
    for (unsigned thread = 2; thread <= 10200; thread++) {
        switch_to(guest, thread);
        enter(guest, A);
    }
    assert_string_equal(ask(guest, "SELECT thread, instructions FROM by_thread WHERE thread >= 9999"),
                        "9999 1, 10000 201");
    assert_non_null(strstr(ask(guest, "SELECT text FROM note"), "10,200 threads"));
}

TEST(paths_past_the_limit_are_cut_short_and_still_add_up)
{
    struct guest *guest = *state;
    enum { FUNCTIONS = 500, DEPTH = 50 };
    uint64_t seed = 1;
    for (int descent = 0; descent < 2 * MAX_PATHS / DEPTH; descent++) {
        for (int depth = 0; depth < DEPTH; depth++)
            call(guest, A + random_next(&seed) % FUNCTIONS * FUNCTION_SPACING);
        leap(guest, MAIN + STEP, STACK_TOP);
    }
    assert_in_range(atoi(ask(guest, "SELECT count(*) FROM path")), MAX_PATHS, MAX_PATHS * 5 / 4);
    assert_int_equal(atoi(ask(guest, "SELECT sum(instructions) FROM path_cost")),
                     1 + 2 * MAX_PATHS / DEPTH * (2 * DEPTH + 1));
    assert_non_null(strstr(ask(guest, "SELECT text FROM note"), "[other paths]"));
}

static void act_at_random(struct guest *guest, uint64_t *seed)
{
    uint64_t function = MAIN + random_next(seed) % 5 * FUNCTION_SPACING;
    uint64_t stack = STACK_TOP - random_next(seed) % 3 * 0x100000 - random_next(seed) % 8 * 8;
    bool second = random_next(seed) % 2, *is_open = &guest->is_open[guest->thread][second];
    const char *region = second ? "b" : "a";
    guest->charge = (struct charge){.event = EVENT_STALL_PORTS, .amount = random_next(seed) % 4};
    /* clang-format off */
    switch (random_next(seed) % 14) {
    case 0: tail_call(guest, function); break;
    case 1: leap(guest, function + STEP, stack); break;
    case 2: leap(guest, function, stack); break;
    case 3: case 4: ((*is_open ^= true) ? begin : end)(guest, region); break;
    case 5: switch_to(guest, 1 + (guest->thread = random_next(seed) % 3)); break;
    case 6: emit(guest, RECORD_SIGNAL_ENTER, (struct trace_event){.address = stack}); break;
    case 7: emit(guest, RECORD_SIGNAL_RETURN, (struct trace_event){.address = stack}); break;
    case 8: case 9: case 10: call(guest, function); break;
    default: return_to(guest, function);
    }
    /* clang-format on */
}

/* Whatever a program does to its stack, the books must balance. */
TEST(after_any_wild_control_flow_every_owner_adds_up_to_each_context)
{
    struct guest *guest = *state;
    uint64_t seed = 2;
    for (int i = 0; i < 20000; i++)
        act_at_random(guest, &seed);
    char *contexts = text_copy(ask(guest, "SELECT id, cycles FROM context WHERE cycles"));
    const char *const owners[] = {"instruction_cost", "scope_cost", "path_cost", "call WHERE site IS NULL"};
    for (size_t i = 0; i < COUNT_OF(owners); i++) {
        char *sql =
            text_format("SELECT context, sum(cycles) FROM %s GROUP BY 1 HAVING sum(cycles)", owners[i]);
        assert_string_equal(ask(guest, sql), contexts);
        free(sql);
    }
    free(contexts);
}

TEST(a_functions_own_cost_and_its_calls_equal_the_paths_that_hold_it)
{
    struct guest *guest = *state;
    uint64_t seed = 3;
    for (int i = 0; i < 20000; i++)
        act_at_random(guest, &seed);
    char *by_paths =
        text_copy(ask(guest, "WITH RECURSIVE holds (function, path) AS (SELECT function, id FROM path "
                             "UNION SELECT holds.function, id FROM holds JOIN path ON parent = holds.path) "
                             "SELECT function, sum(cycles) FROM holds JOIN path_cost USING (path) "
                             "GROUP BY function"));
    assert_string_equal(ask(guest, "SELECT host, sum(cycles) FROM (SELECT host, cycles FROM scope_cost "
                                   "JOIN scope ON id = scope UNION ALL SELECT caller, cycles FROM call) "
                                   "WHERE host GROUP BY host"),
                        by_paths);
    free(by_paths);
}

TEST(the_command_is_quoted_for_a_shell)
{
    assert_string_equal(ask(*state, "SELECT command FROM run"), "'./a b' 'it'\\''s' -x");
}

#define GUEST_TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        GUEST_TEST(the_call_belongs_to_the_caller_and_the_return_to_the_callee),
        GUEST_TEST(a_stall_goes_to_its_instruction_its_path_and_the_calls_that_led_there),
        GUEST_TEST(charges_of_any_size_are_kept_whole),
        GUEST_TEST(recursion_a_million_deep_is_one_path_and_is_counted_once),
        GUEST_TEST(mutual_recursion_folds_only_where_no_function_is_lost),
        GUEST_TEST(a_tail_call_is_a_child_that_returns_for_its_parent),
        GUEST_TEST(a_ring_of_tail_calls_does_not_deepen_the_stack),
        GUEST_TEST(longjmp_drops_the_frames_that_the_stack_pointer_has_passed),
        GUEST_TEST(a_coroutine_keeps_its_frames_while_another_stack_runs),
        GUEST_TEST(a_signal_between_a_call_and_its_callee_loses_neither),
        GUEST_TEST(the_handlers_of_signals_that_come_together_are_siblings),
        GUEST_TEST(a_region_has_the_least_and_the_most_of_its_visits),
        GUEST_TEST(regions_may_overlap_without_nesting),
        GUEST_TEST(a_region_leaves_out_other_threads_and_says_how_much_they_ran),
        GUEST_TEST(threads_past_the_limit_share_a_row_and_a_note_says_so),
        GUEST_TEST(paths_past_the_limit_are_cut_short_and_still_add_up),
        GUEST_TEST(after_any_wild_control_flow_every_owner_adds_up_to_each_context),
        GUEST_TEST(a_functions_own_cost_and_its_calls_equal_the_paths_that_hold_it),
        GUEST_TEST(the_command_is_quoted_for_a_shell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
