/* Runs every form of x86-64 instruction on the host and under the engine, from the same random states,
 * and compares signals, registers, defined flags and memory. What software can do runs in software too.
 *
 * X86_TEST_ROUNDS=N repeats it N times with other inputs, and X86_TEST_ONLY=MNEMONIC narrows it. */
#include <inttypes.h>
#include <signal.h>

#include "base/text.h"
#include "isa/x86/forms.h"
#include "isa/x86/method.h"
#include "isa/x86/mxcsr.h"
#include "test.h"
#include "x86_native.h"
#include "x86_random.h"

enum {
    STATES_PER_VARIANT = 4,
    INTEGER_VARIANTS = 8,
    SEQUENCES = 4000,
    LONGEST_SEQUENCE = 24,
    MOST_REPORTS = 40
};

static const struct sample forces_a_stub = {{0x0f, 0x28, 0xc0}, 3}; /* movaps xmm0, xmm0 */
static const struct sample branched_over = {{0x49, 0xf7, 0xd7}, 3}; /* not r15 */
static const struct sample ending = {{0x0f, 0x0b}, 2};              /* ud2 */

struct program {
    struct sample instructions[LONGEST_SEQUENCE + 1];
    size_t count;
    uint16_t undefined_flags; /* at its end */
    uint64_t features;
    bool reduces; /* has a vreduce */
    uint64_t address, end;
};

/* Blocks run as they do at first or as when they are hot, and with all of the host or only x86-64-v3. */
enum way { COLD, HOT, COLD_IN_SOFTWARE, HOT_IN_SOFTWARE, WAY_COUNT };

static struct x86_machine *machines[WAY_COUNT];
static sample_list forms;
static uint64_t host_features;
static size_t comparisons, in_software, failures;

enum verdict { CHECKED, HOST_LACKS, REFUSED, NOT_COMPARABLE, VERDICT_COUNT };

/* Some forms depend on the machine by design. x86_engine_test.c has tests for those. */
static enum verdict verdict_on(struct sample sample)
{
    struct x86_decoded decoded = x86_sample_decoded(sample);
    struct x86_instruction insn = x86_sample_described(sample);
    const ZydisDecodedInstruction *info = &decoded.info;
    if (insn.method == METHOD_UNSUPPORTED)
        return REFUSED;
    if (insn.features & ~host_features)
        return HOST_LACKS;

    bool estimates = insn.method == METHOD_RECIPROCAL || insn.method == METHOD_RECIPROCAL_ROOT;
    bool saves_state =
        insn.saves_x87_origin || (insn.method >= METHOD_FXSAVE && insn.method <= METHOD_XRSTOR);
    bool leaves = info->meta.branch_type && !info->raw.imm[0].is_relative;
    bool names_segment = false;
    for (int i = 0; i < info->operand_count_visible; i++)
        names_segment |= decoded.operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                         ZydisRegisterGetClass(decoded.operands[i].reg.value) == ZYDIS_REGCLASS_SEGMENT;
    /* At 16 bits the first has no defined result, and vendors differ in how much the second reads. */
    bool undefined = (info->mnemonic == ZYDIS_MNEMONIC_BSWAP || info->mnemonic == ZYDIS_MNEMONIC_MOVSXD) &&
                     info->operand_width == 16;
    /* The prefetch opcode with a register does nothing on Intel's processors, and is illegal on AMD's. */
    bool disputed = info->mnemonic == ZYDIS_MNEMONIC_NOP && info->opcode == 0x0d;
    bool comparable = !estimates && !saves_state && !leaves && !names_segment && !undefined && !disputed &&
                      insn.method < METHOD_CPUID;
    return comparable ? CHECKED : NOT_COMPARABLE;
}

static void append(struct program *program, struct sample sample)
{
    struct x86_decoded decoded = x86_sample_decoded(sample);
    const ZydisAccessedFlags *flags = decoded.info.cpu_flags;
    ZydisInstructionCategory category = decoded.info.meta.category;
    bool shifts = category == ZYDIS_CATEGORY_SHIFT || category == ZYDIS_CATEGORY_ROTATE;
    if (!shifts && !x86_repeats(&decoded)) /* These may do nothing. */
        program->undefined_flags &= ~(flags->modified | flags->set_0 | flags->set_1);
    program->undefined_flags |= flags->undefined;
    if (category == ZYDIS_CATEGORY_SHIFT &&
        decoded.info.operand_width < 32) /* The count may pass the width. */
        program->undefined_flags |= FLAG_CARRY;
    program->features |= x86_sample_described(sample).features;
    program->reduces |= decoded.info.mnemonic >= ZYDIS_MNEMONIC_VREDUCEPD &&
                        decoded.info.mnemonic <= ZYDIS_MNEMONIC_VREDUCESS;
    program->instructions[program->count++] = sample;
}

static void load(struct program *program)
{
    uint8_t code[sizeof program->instructions + sizeof ending], *end = code;
    for (size_t i = 0; i < program->count; i++)
        end = mempcpy(end, program->instructions[i].bytes, program->instructions[i].length);
    size_t size = end - code;
    memcpy(end, ending.bytes, ending.length);
    struct x86_machine *machine = machines[COLD];
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        program->address = x86_machine_load(machines[i], code, size + ending.length);
    program->end = program->address + size;
    size_t loaded = machine->next_code - program->address;
    assert_true(space_read(machine->space, program->address, (void *)program->address, loaded));
}

static void report(const struct program *program, const char *what, size_t index, uint64_t ours,
                   uint64_t hosts)
{
    if (failures++ >= MOST_REPORTS)
        return;
    printf("# %s %zu is %" PRIx64 ", and on the host %" PRIx64 ", after", what, index, ours, hosts);
    for (const struct sample *sample = program->instructions; sample < program->instructions + program->count;
         sample++) {
        printf(" %s:", ZydisMnemonicGetString(x86_sample_decoded(*sample).info.mnemonic));
        for (size_t i = 0; i < sample->length; i++)
            printf("%02x", sample->bytes[i]);
    }
    printf("\n");
}

/* Reports the first word that differs. */
static bool same(const struct program *program, const char *what, const void *ours, const void *hosts,
                 size_t size)
{
    if (memcmp(ours, hosts, size) == 0)
        return true;
    uint64_t our_word = 0, host_word = 0;
    size_t at = 0;
    for (; our_word == host_word; at += sizeof our_word) {
        memcpy(&our_word, (const uint8_t *)ours + at, MIN(sizeof our_word, size - at));
        memcpy(&host_word, (const uint8_t *)hosts + at, MIN(sizeof host_word, size - at));
    }
    report(program, what, at / sizeof our_word - 1, our_word, host_word);
    return false;
}

#define SAME(member) same(program, #member, &ours->member, &hosts->member, sizeof ours->member)

static bool agree(const struct program *program, struct x86_snapshot *ours, struct x86_snapshot *hosts,
                  uint16_t flags)
{
    ours->flags &= flags;
    hosts->flags &= flags;
    return SAME(general) && SAME(flags) && SAME(legacy.control) && SAME(legacy.status) && SAME(legacy.tags) &&
           SAME(legacy.mxcsr) && SAME(legacy.stack) && SAME(legacy.xmm) && SAME(data) &&
           same(program, "upper state", ours->image + XSAVE_HEADER_END, hosts->image + XSAVE_HEADER_END,
                XSAVE_LARGEST - XSAVE_HEADER_END);
}

static size_t index_at(const struct program *program, uint64_t address)
{
    size_t index = 0;
    for (uint64_t at = program->address; at < address && index + 1 < program->count; index++)
        at += program->instructions[index].length;
    return index;
}

static struct x86_instruction insn_at(const struct program *program, uint64_t address)
{
    return x86_sample_described(program->instructions[index_at(program, address)]);
}

static ZydisInstructionCategory category_at(const struct program *program, uint64_t address)
{
    return x86_sample_decoded(program->instructions[index_at(program, address)]).info.meta.category;
}

/* The flags that a handler needs in order to resume after a fault at `address`. */
static uint16_t flags_needed_at(const struct program *program, uint64_t address)
{
    struct program done = {0};
    while (done.count < index_at(program, address))
        append(&done, program->instructions[done.count]);
    uint16_t live = STATUS_FLAGS;
    for (size_t i = program->count; i-- > done.count;) {
        struct x86_instruction insn = x86_sample_described(program->instructions[i]);
        live = insn.repeats && insn.flags_changed ? 0 : x86_live_before(&insn, live);
    }
    return live & ~done.undefined_flags;
}

static bool matches(const struct program *program, struct x86_snapshot *ours, struct x86_snapshot *hosts)
{
    if (!SAME(signal) || !SAME(pc))
        return false;
    if (hosts->pc >= program->end)
        return agree(program, ours, hosts, (STATUS_FLAGS | FLAG_DIRECTION) & ~program->undefined_flags);

    /* How far a gather or scatter gets before a page fault is left open, and so is whether a floating-point
     * store has already changed the unit's status. */
    struct x86_instruction failed = insn_at(program, hosts->pc);
    return (hosts->signal == SIGSEGV && (failed.index_size || (failed.stores && failed.uses_mxcsr))) ||
           agree(program, ours, hosts, flags_needed_at(program, hosts->pc));
}

static bool traces_match(const struct program *program, enum way way)
{
    const struct x86_machine *ours = machines[way], *hosts = machines[COLD];
    return SAME(words.count) &&
           (!ours->words.count || same(program, "trace word", ours->words.items, hosts->words.items,
                                       ours->words.count * sizeof(uint64_t)));
}

/* A run drops the flags that it thinks nothing has changed, but one instruction alone would not show that. */
static bool changes_only_listed_flags(const struct program *program, uint64_t before, uint64_t after)
{
    uint64_t unlisted = STATUS_FLAGS & ~program->undefined_flags;
    for (size_t i = 0; i < program->count && (before ^ after) & unlisted; i++)
        unlisted &= ~x86_sample_described(program->instructions[i]).flags_changed;
    return same(program, "unlisted flags", &(uint64_t){before & unlisted}, &(uint64_t){after & unlisted},
                sizeof before);
}

/* Even AVX2 runs differently without AVX-512, since a stub cannot hold the whole of a vector. */
static bool differs_in_software(const struct program *program)
{
    uint64_t affected = X86_IN_SOFTWARE | (host_features & X86_BIT(X86_AVX512F) ? X86_BIT(X86_AVX) : 0);
    return program->features & affected && !(X86_LEVEL_3 & ~host_features) &&
           !(program->features & ~(X86_LEVEL_3 | X86_HOST_FREE | X86_IN_SOFTWARE));
}

/* In this mode Intel's vreduce flushes a denormal result, as the software does, and AMD's keeps it. */
static bool flushes_unmasked(const struct x86_snapshot *state)
{
    return state->legacy.mxcsr & MXCSR_FLUSH_TO_ZERO && mxcsr_unmasked(state->legacy.mxcsr) & MXCSR_UNDERFLOW;
}

/* `subject` is the instruction to aim at the data, if there is just one. */
static bool compare_once(const struct program *program, const struct x86_decoded *subject)
{
    struct x86_snapshot first;
    x86_random_state(&first, x86_native_components());
    if (subject)
        x86_random_aim(subject, &first);
    first.pc = program->address;
    struct x86_snapshot native = first, cold = first;
    if (!x86_snapshot_run(machines[COLD], &cold))
        return true;
    /* We check an operand even if an unmasked floating-point exception means that it is never used. */
    if (cold.signal == SIGSEGV && (~cold.legacy.control & X87_EXCEPTION_MASKS ||
                                   (~cold.legacy.mxcsr & DEFAULT_MXCSR && insn_at(program, cold.pc).stores)))
        return true;
    /* AMD's processors let the SHA instructions take a misaligned operand. We fault, as Intel's do. */
    if (cold.signal == SIGSEGV && category_at(program, cold.pc) == ZYDIS_CATEGORY_SHA)
        return true;
    x86_native_run(&native);
    /* Processors may or may not fault on the bytes that maskmovdqu leaves out. */
    if (native.signal == SIGSEGV && insn_at(program, native.pc).method == METHOD_STORE_BYTES)
        return true;
    /* AMD's MXCSR has bit 17, which allows misaligned operands. Setting it faults here, as on Intel's. */
    if (cold.signal == SIGSEGV && native.legacy.mxcsr > UINT16_MAX)
        return true;
    comparisons++;
    if (native.pc == program->end && !changes_only_listed_flags(program, first.flags, native.flags))
        return false;

    bool disputed = program->reduces && (flushes_unmasked(&first) || flushes_unmasked(&native));
    enum way last = differs_in_software(program) && !disputed ? HOT_IN_SOFTWARE : HOT;
    in_software += last == HOT_IN_SOFTWARE;
    bool good = matches(program, &cold, &native);
    for (enum way way = HOT; good && way <= last; way++) {
        struct x86_snapshot ours = first;
        x86_snapshot_run(machines[way], &ours);
        good = matches(program, &ours, &native) && traces_match(program, way);
    }
    return good;
}

static bool compare(struct program *program, const struct x86_decoded *subject)
{
    load(program);
    for (int i = 0; i < STATES_PER_VARIANT; i++)
        if (!compare_once(program, subject))
            return false;
    return true;
}

/* With a count above 16, the result of a 16-bit double shift is undefined. */
static bool may_be_undefined(const struct x86_decoded *decoded)
{
    const ZydisDecodedOperand *count = &decoded->operands[2];
    bool shifts_double =
        decoded->info.mnemonic == ZYDIS_MNEMONIC_SHLD || decoded->info.mnemonic == ZYDIS_MNEMONIC_SHRD;
    return shifts_double && decoded->info.operand_width == 16 &&
           (count->type != ZYDIS_OPERAND_TYPE_IMMEDIATE || count->imm.value.u % 32 > 16);
}

static bool compare_alone(struct sample sample, bool in_stub)
{
    struct x86_decoded decoded = x86_sample_decoded(sample);
    struct program program = {0};
    if (in_stub)
        append(&program, forces_a_stub);
    append(&program, sample);
    if (in_stub || decoded.info.meta.branch_type)
        append(&program, decoded.info.meta.branch_type ? branched_over : forces_a_stub);
    return may_be_undefined(&decoded) || compare(&program, &decoded);
}

static unsigned rounds(void)
{
    uint64_t count = 1;
    const char *text = getenv("X86_TEST_ROUNDS");
    assert_true(!text || text_to_count(text, &count));
    return count;
}

static void start_round(unsigned round)
{
    x86_random_seed(round);
    x86_native_open();
    for (enum way way = COLD; way < WAY_COUNT; way++) {
        struct engine_config config = x86_machine_config();
        config.eager = way == HOT || way == HOT_IN_SOFTWARE;
        config.host_isa = way >= COLD_IN_SOFTWARE ? "x86-64-v3" : NULL;
        machines[way] = x86_machine_open(config);
    }
}

static void end_round(void)
{
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        x86_machine_close(machines[i]);
    x86_native_close();
}

/* Integer forms are few, and Unicorn and the stubs can both run them, so they get more variants. */
static void compare_form(struct sample form)
{
    struct x86_instruction insn = x86_sample_described(form);
    bool is_integer = !insn.sse && !insn.avx && !insn.x87, good = compare_alone(form, false);
    for (int i = 0; good && i < (is_integer ? INTEGER_VARIANTS : 1); i++)
        good = compare_alone(x86_random_variant(form, false), i % 2);
}

TEST(every_form_does_what_the_host_does)
{
    comparisons = in_software = failures = 0;
    for (unsigned round = 0; round < rounds(); round++) {
        start_round(round);
        array_each(form, &forms)
            compare_form(*form);
        end_round();
    }
    printf("# note: %zu comparisons of single instructions, %zu of them in software too\n", comparisons,
           in_software);
    assert_true(comparisons >= forms.count);
    assert_int_equal(failures, 0);
}

/* Half are integer instructions, since it is their flags and registers that a run must keep track of. */
static struct sample random_neighbour(const struct program *program, bool integer)
{
    for (;;) {
        struct sample form = forms.items[x86_random_below(forms.count)];
        struct x86_instruction insn = x86_sample_described(form);
        if (integer == (insn.sse || insn.avx || insn.x87))
            continue;
        form = x86_random_variant(form, true);
        struct x86_decoded decoded = x86_sample_decoded(form);
        bool stores_flags = decoded.info.cpu_flags->tested & FLAG_TRAP;
        bool wanders = decoded.info.meta.branch_type || insn.index_size ||
                       decoded.info.meta.category == ZYDIS_CATEGORY_STRINGOP || insn.method == METHOD_UNICORN;
        bool undefined =
            decoded.info.cpu_flags->tested & program->undefined_flags || may_be_undefined(&decoded);
        if (!wanders && !undefined && !stores_flags)
            return form;
    }
}

TEST(random_sequences_do_what_the_host_does)
{
    comparisons = in_software = failures = 0;
    for (unsigned round = 0; round < rounds() && !getenv("X86_TEST_ONLY"); round++) {
        start_round(round);
        for (int i = 0; i < SEQUENCES; i++) {
            struct program program = {0};
            for (size_t length = 2 + x86_random_below(i % 4 ? 6 : LONGEST_SEQUENCE - 1); length; length--)
                append(&program, random_neighbour(&program, x86_random_below(3)));
            compare(&program, NULL);
        }
        end_round();
    }
    printf("# note: %zu comparisons of sequences, %zu of them in software too\n", comparisons, in_software);
    if (getenv("X86_TEST_ONLY"))
        skip();
    assert_true(comparisons >= rounds() * SEQUENCES / 2);
    assert_int_equal(failures, 0);
}

static int choose_forms(UNUSED void **state)
{
    sample_list all = x86_forms();
    const char *only = getenv("X86_TEST_ONLY");
    host_features = x86_host_features();
    size_t counts[VERDICT_COUNT] = {0};
    array_each(form, &all) {
        if (only && !text_equal(only, ZydisMnemonicGetString(x86_sample_decoded(*form).info.mnemonic)))
            continue;
        enum verdict verdict = verdict_on(*form);
        counts[verdict]++;
        if (verdict == CHECKED)
            *array_push(&forms) = *form;
    }
    printf("# note: checking %zu forms; skipping %zu that this machine lacks, %zu that Cyclometer refuses, "
           "and %zu "
           "that depend on the machine or jump away\n",
           counts[CHECKED], counts[HOST_LACKS], counts[REFUSED], counts[NOT_COMPARABLE]);
    free(all.items);
    return 0;
}

static int free_forms(UNUSED void **state)
{
    free(forms.items);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_does_what_the_host_does),
        cmocka_unit_test(random_sequences_do_what_the_host_does),
    };
    return cmocka_run_group_tests(tests, choose_forms, free_forms);
}
