/* Runs every AArch64 form in the engine, and checks its record against what running it really does. */
#include "test.h"
#include "trace_sink.h"

#include <sys/mman.h>

#include "base/hash.h"
#include "base/text.h"
#include "engine/engine.h"
#include "isa/aarch64/forms.h"
#include "isa/aarch64/vector_image.h"
#include "isa/isa.h"
#include "model/costs.h"

#define CLREX 0xd5033f5fU
#define SVC 0xd4000001U

enum { CODE = 0x400000, CODE_SIZE = 0x20000, SLOT = 16, DATA = 0x800000, DATA_SIZE = 512, MAX_TRIALS = 4000 };

/* Registers go by their numbers in records. */
struct state {
    uint64_t registers[AARCH64_REGISTER_END][2];
    uint8_t memory[DATA_SIZE];
    uint64_t thread_pointer;
    uint32_t fpcr;
};

static struct {
    struct space *space;
    struct trace *trace;
    struct engine *engine;
    struct decoder *decoder;
    sample_list forms;
    uint64_t addresses[MAX_ACCESSES]; /* of the latest accesses in the trace */
    uint64_t seed;
} rig;

static void read_trace(UNUSED void *context, const struct record *record, const struct record *end)
{
    for (; record < end; record = record_after(record))
        if (record->kind == RECORD_BLOCK && record->word_count)
            memcpy(rig.addresses, record->words,
                   MIN(record->word_count, MAX_ACCESSES) * sizeof *record->words);
}

static int engine_number(uint8_t number)
{
    return number == AARCH64_SP ? REGISTER_SP : number - AARCH64_X0;
}

static void *predicate_in(struct vector_image *image, int number)
{
    return image->scalable + vector_image_offset(SEGMENT_BYTES, number);
}

/* Runs the instruction, which a clrex precedes and a system call follows. */
static enum stop_reason run(const struct instruction *instruction, struct state *state)
{
    struct vector_image image = {0};
    memcpy(image.neon.vectors, state->registers[AARCH64_V0], sizeof image.neon.vectors);
    for (int number = AARCH64_P0; number <= AARCH64_FFR; number++)
        memcpy(predicate_in(&image, number), state->registers[number], sizeof(uint16_t));
    engine_load_vectors(rig.engine, &image);
    for (int number = AARCH64_X0; number <= AARCH64_SP; number++)
        engine_set(rig.engine, engine_number(number), state->registers[number][0]);
    engine_set(rig.engine, REGISTER_FLAGS, state->registers[AARCH64_FLAGS][0]);
    engine_set(rig.engine, REGISTER_THREAD_POINTER, 0);
    engine_set(rig.engine, REGISTER_PC, instruction->address - AARCH64_LENGTH);
    space_write(rig.space, DATA, state->memory, DATA_SIZE);

    enum stop_reason reason = engine_run(rig.engine, 100).reason;
    trace_flush(rig.trace);

    engine_save_vectors(rig.engine, &image);
    memcpy(state->registers[AARCH64_V0], image.neon.vectors, sizeof image.neon.vectors);
    for (int number = AARCH64_P0; number <= AARCH64_FFR; number++)
        memcpy(state->registers[number], predicate_in(&image, number), sizeof(uint16_t));
    for (int number = AARCH64_X0; number <= AARCH64_SP; number++)
        state->registers[number][0] = engine_get(rig.engine, engine_number(number));
    state->registers[AARCH64_FLAGS][0] = engine_get(rig.engine, REGISTER_FLAGS);
    state->thread_pointer = engine_get(rig.engine, REGISTER_THREAD_POINTER);
    state->fpcr = image.neon.fpcr;
    space_read(rig.space, DATA, state->memory, DATA_SIZE);
    return reason;
}

/* Values repeat often, so that comparisons come out both ways. */
static uint64_t random_value(void)
{
    static const uint64_t common[] = {
        0, UINT64_MAX, 1, 3, 5, 12, 0x3ff0000000000000, 0x3f8000003f800000, 0x3c003c003c003c00};
    uint64_t choice = random_next(&rig.seed) % (2 * COUNT_OF(common));
    return choice < COUNT_OF(common) ? common[choice] : random_next(&rig.seed);
}

static void scramble(struct state *state, uint8_t number)
{
    state->registers[number][0] =
        number == AARCH64_FLAGS ? random_next(&rig.seed) % 16 << 28 : random_value();
    if (number >= AARCH64_P0)
        state->registers[number][0] &= UINT16_MAX;
    if (number >= AARCH64_V0 && number < AARCH64_FLAGS)
        state->registers[number][1] = random_value();
}

static void fill_lanes(struct state *state, uint8_t number, unsigned lanes, uint64_t value)
{
    state->registers[number][0] = value;
    if (number >= AARCH64_V0)
        state->registers[number][1] = state->registers[number][0] |= lanes == 4 ? value << 32 : 0;
}

static struct state random_state(const struct instruction *instruction)
{
    struct state state = {0};
    for (int number = AARCH64_X0; number < AARCH64_REGISTER_END; number++)
        scramble(&state, number);
    uint64_t fill = random_value();
    for (size_t i = 0; i < DATA_SIZE; i += sizeof fill)
        memcpy(state.memory + i, &fill, sizeof fill);

    const struct access *access = instruction->accesses;
    if (access->index)
        fill_lanes(&state, access->index, access->lanes, 4);
    if (access->base)
        fill_lanes(&state, access->base, access->lanes, DATA + DATA_SIZE / 2 - access->displacement);
    if (instruction->flow != FLOW_NEXT && !instruction->target && instruction->source_count)
        state.registers[instruction->sources[0]][0] = instruction_end(instruction);
    return state;
}

static bool is_source(const struct instruction *instruction, uint8_t number)
{
    return memchr(instruction->sources, number, instruction->source_count) ||
           number == instruction->accesses[0].base || number == instruction->accesses[0].index;
}

static bool is_destination(const struct instruction *instruction, uint8_t number)
{
    return memchr(instruction->destinations, number, instruction->destination_count) ||
           number == instruction->stepped;
}

static bool differs(const struct state *a, const struct state *b, uint8_t number)
{
    return memcmp(a->registers[number], b->registers[number], sizeof a->registers[number]) != 0;
}

static bool same_results(const struct instruction *instruction, const struct state *a, const struct state *b)
{
    for (int number = AARCH64_X0; number < AARCH64_REGISTER_END; number++)
        if (is_destination(instruction, number) && differs(a, b, number))
            return false;
    return memcmp(a->memory, b->memory, DATA_SIZE) == 0 && a->thread_pointer == b->thread_pointer &&
           a->fpcr == b->fpcr;
}

static void check_each_form(void (*check)(const struct instruction *instruction))
{
    struct cost_table known_to_llvm;
    struct error error;
    assert_true(cost_table_open(&known_to_llvm, "neoverse-v2", &error));
    size_t checked = 0;
    for (size_t i = 0; i < rig.forms.count; i++) {
        struct instruction instruction;
        struct cost cost;
        uint64_t address = CODE + i * SLOT + AARCH64_LENGTH;
        assert_true(
            decoder_decode(rig.decoder, rig.forms.items[i].bytes, AARCH64_LENGTH, address, &instruction));
        struct state state = random_state(&instruction);
        if (run(&instruction, &state) == STOP_SYSTEM_CALL) {
            check(&instruction);
            checked++;
        } else if (cost_table_find(&known_to_llvm, instruction.form->text, &cost)) {
            fail_msg("'%s' does not run", instruction.form->text);
        }
    }
    print_message("# %zu forms checked, and %zu that are reserved left out\n", checked,
                  rig.forms.count - checked);
    assert_true(checked > 4700);
}

static void check_nothing_else_matters(const struct instruction *instruction)
{
    for (int trial = 0; trial < 8; trial++) {
        struct state before = random_state(instruction), after = before, other = before;
        for (int number = AARCH64_X0; number < AARCH64_REGISTER_END; number++)
            if (!is_source(instruction, number))
                scramble(&other, number);
        run(instruction, &after);
        run(instruction, &other);
        if (!same_results(instruction, &after, &other))
            fail_msg("'%s' reads a register that it does not list", instruction->form->text);
        for (int number = AARCH64_X0; number < AARCH64_REGISTER_END; number++)
            if (differs(&before, &after, number) && !is_destination(instruction, number))
                fail_msg("'%s' changes %s", instruction->form->text,
                         isa_describe(ISA_AARCH64)->register_name(number));
    }
}

TEST(no_form_reads_or_writes_a_register_that_it_does_not_list)
{
    check_each_form(check_nothing_else_matters);
}

static bool ever_changes(const struct instruction *instruction, uint8_t number)
{
    for (int trial = 0; trial < MAX_TRIALS; trial++) {
        struct state before = random_state(instruction), after = before;
        run(instruction, &after);
        if (differs(&before, &after, number))
            return true;
    }
    return false;
}

static bool ever_matters(const struct instruction *instruction, uint8_t number)
{
    for (int trial = 0; trial < MAX_TRIALS; trial++) {
        struct state one = random_state(instruction), other = one;
        scramble(&other, number);
        run(instruction, &one);
        run(instruction, &other);
        if (!same_results(instruction, &one, &other))
            return true;
    }
    return false;
}

/* Branches go to the next instruction either way, store-exclusives fail, and neither cleaning a line nor a
 * prefetch shows.
 */
static bool hides_its_sources(const struct instruction *instruction)
{
    const char *form = instruction->form->text;
    return instruction->flow != FLOW_NEXT || text_starts_with(form, "stx") ||
           text_starts_with(form, "stlx") || text_starts_with(form, "dc ") || text_starts_with(form, "ic ") ||
           text_starts_with(form, "prf");
}

static bool waits_for_a_fault(const struct instruction *instruction, unsigned destination)
{
    return instruction->access_count && instruction->destinations[destination] == AARCH64_FFR;
}

static void check_everything_matters(const struct instruction *instruction)
{
    for (unsigned i = 0; i < instruction->destination_count; i++)
        if (!ever_changes(instruction, instruction->destinations[i]) && !waits_for_a_fault(instruction, i))
            fail_msg("'%s' never changes destination %u", instruction->form->text, i);
    for (unsigned i = 0; i < instruction->source_count && !hides_its_sources(instruction); i++)
        if (!ever_matters(instruction, instruction->sources[i]))
            fail_msg("'%s' does not depend on source %u", instruction->form->text, i);
}

TEST(every_form_uses_all_the_registers_that_it_lists)
{
    check_each_form(check_everything_matters);
}

/* The engine itself checks that the sizes are as decoded. */
static void check_addresses(const struct instruction *instruction)
{
    const struct access *access = instruction->accesses;
    if (!access->base)
        return;
    struct state before = random_state(instruction);
    for (int number = AARCH64_P0; number < AARCH64_FFR; number++)
        before.registers[number][0] = UINT16_MAX;
    struct state after = before;
    run(instruction, &after);
    uint64_t base = (uint32_t)before.registers[access->base][0],
             index = (uint32_t)before.registers[access->index][0];
    uint64_t expected = base + access->displacement + index * access->scale;
    if (access->spans)
        rig.addresses[0] = rig.addresses[1]; /* which follows their count */
    for (unsigned i = 0; i < instruction->access_count; i++)
        if (rig.addresses[i] != expected &&
            !(rig.addresses[i] == NO_ADDRESS && hides_its_sources(instruction)))
            fail_msg("'%s' has another address", instruction->form->text);
    if (instruction->stepped)
        assert_int_equal(after.registers[access->base][0], base + instruction->constant + index);
}

TEST(every_form_accesses_the_address_that_its_record_gives)
{
    check_each_form(check_addresses);
}

/* QEMU 7.2, which checks all else of these forms, differs from Arm's manual in these cases. */
static struct state run_form(const char *form, void (*prepare)(struct state *state))
{
    for (size_t i = 0; i < rig.forms.count; i++) {
        struct instruction instruction;
        decoder_decode(rig.decoder, rig.forms.items[i].bytes, AARCH64_LENGTH,
                       CODE + i * SLOT + AARCH64_LENGTH, &instruction);
        if (text_equal(instruction.form->text, form)) {
            struct state state = random_state(&instruction);
            prepare(&state);
            assert_int_equal(run(&instruction, &state), STOP_SYSTEM_CALL);
            return state;
        }
    }
    fail_msg("there is no form '%s'", form);
    abort();
}

/* A sample has d = 4, n = 10, m = 14 and g = 1. */
static void point_close_together(struct state *state)
{
    state->registers[AARCH64_X0 + 14][0] = state->registers[AARCH64_X0 + 10][0] = 1000;
    state->registers[AARCH64_X0 + 14][0] += 3;
}

TEST(pointers_less_than_a_lane_apart_have_no_conflict)
{
    assert_int_equal(run_form("whilerw p.s,x,x", point_close_together).registers[AARCH64_P0 + 4][0], 0x1111);
    assert_int_equal(run_form("whilewr p.h,x,x", point_close_together).registers[AARCH64_P0 + 4][0], 1);
}

static void load_lanes_9_and_14(struct state *state)
{
    memset(state->memory, 7, DATA_SIZE);
    state->registers[AARCH64_P0 + 1][0] = 1 << 9 | 1 << 14;
}

TEST(a_speculative_load_may_begin_with_lanes_that_are_off)
{
    struct state after = run_form("ldnf1b z.b,p/z,m", load_lanes_9_and_14);
    assert_int_equal(after.registers[AARCH64_V0 + 4][0], 0);
    assert_int_equal(after.registers[AARCH64_V0 + 4][1], 0x0007000000000700);
}

static void load_forms(void)
{
    struct mapping code = {CODE, CODE + CODE_SIZE, .protection = PROT_READ | PROT_WRITE};
    struct mapping data = {DATA, DATA + GUEST_PAGE, .protection = PROT_READ | PROT_WRITE};
    assert_int_equal(space_map(rig.space, code) | space_map(rig.space, data), 0);
    rig.forms = aarch64_forms();
    for (size_t i = 0; i < rig.forms.count; i++) {
        const uint32_t slot[] = {CLREX, aarch64_word(rig.forms.items[i].bytes), SVC};
        assert_true(space_write(rig.space, CODE + i * SLOT, slot, sizeof slot));
    }
    space_protect(rig.space, CODE, CODE + CODE_SIZE, PROT_READ | PROT_EXEC);
}

static int set_up(UNUSED void **state)
{
    static const char features[] =
        "aes pmull sha1 sha2 crc32 atomics asimdhp asimdrdm lrcpc asimddp jscvt fcma sha3 sm3 sm4 "
        "sha512 asimdfhm ilrcpc flagm flagm2 frint paca i8mm bf16 sve sve2 sveaes svepmull svebitperm "
        "svesha3 svei8mm svebf16";
    struct engine_config config = {
        ISA_AARCH64, .cpu = {.signature = 1, .features = features, .sve_bits = 128, .line_size = 64}};
    struct error error;
    rig.space = space_open();
    rig.trace = trace_sink_open(read_trace, NULL);
    rig.decoder = decoder_open(ISA_AARCH64);
    load_forms();
    rig.engine = engine_open(&config, rig.space, rig.trace, &error);
    return rig.engine == NULL;
}

static int tear_down(UNUSED void **state)
{
    engine_close(rig.engine);
    free(rig.trace);
    space_close(rig.space);
    decoder_close(rig.decoder);
    free(rig.forms.items);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_form_reads_or_writes_a_register_that_it_does_not_list),
        cmocka_unit_test(every_form_uses_all_the_registers_that_it_lists),
        cmocka_unit_test(pointers_less_than_a_lane_apart_have_no_conflict),
        cmocka_unit_test(a_speculative_load_may_begin_with_lanes_that_are_off),
        cmocka_unit_test(every_form_accesses_the_address_that_its_record_gives),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
