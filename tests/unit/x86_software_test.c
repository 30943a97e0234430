/* Runs every form of instruction that has a version in software from seeded states, and compares a digest of
 * the results for each mnemonic with one that was recorded on hardware. So it needs no host that has them.
 *
 * X86_TEST_RECORD=NAME records them again from this machine's processor, which the file then calls NAME. That
 * is needed whenever the inputs change, as they may with a Zydis other than 4.0. To find the run behind a
 * wrong digest, run x86_differential_test.c on a host that has the instruction. */
#include <inttypes.h>
#include <signal.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "isa/x86/forms.h"
#include "isa/x86/mxcsr.h"
#include "test.h"
#include "x86_native.h"
#include "x86_random.h"

#define DIGESTS_PATH "tests/unit/x86_software.digests"
#define RECORDED (X86_IN_SOFTWARE & ~X86_BIT(X86_AVX_VNNI)) /* as an Ice Lake lacks that one */

/* A mnemonic with few forms gets more runs of each. */
enum { RUNS_PER_MNEMONIC = 256, RUNS_PER_FORM = 8, STATES_PER_VARIANT = 4, MOST_VARIANTS = 128 };
enum { ALL_COMPONENTS = COMPONENTS_LEGACY | COMPONENTS_AVX | COMPONENTS_AVX512 };

static sample_list forms[ZYDIS_MNEMONIC_MAX_VALUE + 1];
static size_t runs;

/* rcp14 and rsqrt14 differ from every processor's by design. */
static bool is_wanted(const struct x86_instruction *insn)
{
    return insn->features & RECORDED && !(insn->features & ~(X86_LEVEL_3 | RECORDED)) &&
           insn->method != METHOD_UNSUPPORTED && insn->method != METHOD_RECIPROCAL &&
           insn->method != METHOD_RECIPROCAL_ROOT;
}

/* Without the lanes of a gather or scatter, which stay near it. */
static uint64_t address_of(const struct x86_instruction *insn, const struct x86_snapshot *state)
{
    const struct x86_address *address = &insn->address;
    uint64_t sum = address->displacement;
    if (address->base != X86_NO_REGISTER)
        sum += state->general[address->base];
    if (address->index != X86_NO_REGISTER && !insn->index_size)
        sum += state->general[address->index] * address->scale;
    return address->narrow ? (uint32_t)sum : sum;
}

/* Whether every processor gives one answer, wherever the code is. */
static bool is_settled(const struct x86_decoded *decoded, const struct x86_instruction *insn,
                       const struct x86_snapshot *state)
{
    uint64_t address = address_of(insn, state);
    bool strays = insn->memory_size && address - (X86_DATA - X86_GUARD / 2) > X86_GUARD;
    bool only_intel_faults = decoded->info.meta.category == ZYDIS_CATEGORY_SHA && address % XMM_SIZE;
    bool may_fault_twice =
        insn->stores && insn->uses_mxcsr && address + insn->memory_size > X86_DATA + X86_DATA_SIZE;
    return !strays && !only_intel_faults && !may_fault_twice;
}

/* FNV's byte at a time would take most of the test's time. */
static uint64_t hash_words(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word;
        memcpy(&word, (const uint8_t *)bytes + at, sizeof word);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 32;
    }
    return hash;
}

static uint64_t hash_result(const struct x86_instruction *insn, const struct x86_snapshot *state,
                            uint64_t start)
{
    const uint64_t ending[] = {state->signal, state->pc - start, state->flags & STATUS_FLAGS,
                               state->legacy.mxcsr};
    uint64_t hash = hash_words(0, ending, sizeof ending);
    if (insn->index_size && state->signal == SIGSEGV) /* How far it got is left open. */
        return hash;
    hash = hash_words(hash, state->general, sizeof state->general);
    hash = hash_words(hash, state->legacy.xmm, sizeof state->legacy.xmm);
    hash = hash_words(hash, state->image + XSAVE_HEADER_END, XSAVE_LARGEST - XSAVE_HEADER_END);
    return hash_words(hash, state->data, sizeof state->data);
}

struct tally {
    size_t runs;
    uint64_t digest; /* a sum, so that the order of the forms does not matter */
};

/* Runs it in the machine, or on the processor if there is none. */
static void run_variant(struct x86_machine *machine, struct sample sample, struct tally *tally)
{
    static const uint8_t ud2[] = {0x0f, 0x0b};
    uint8_t code[sizeof sample.bytes + sizeof ud2];
    memcpy(mempcpy(code, sample.bytes, sample.length), ud2, sizeof ud2);
    uint64_t start = machine ? x86_machine_load(machine, code, sample.length + sizeof ud2)
                             : (uintptr_t)memcpy((void *)X86_CODE, code, sample.length + sizeof ud2);

    struct x86_decoded decoded = x86_sample_decoded(sample);
    struct x86_instruction insn = x86_sample_described(sample);
    for (int i = 0; i < STATES_PER_VARIANT; i++) {
        struct x86_snapshot state;
        x86_random_state(&state, ALL_COMPONENTS);
        x86_random_aim(&decoded, &state);
        state.pc = start;
        if (!is_settled(&decoded, &insn, &state))
            continue;
        if (machine)
            x86_snapshot_run(machine, &state);
        else
            x86_native_run(&state);
        tally->runs++;
        tally->digest += hash_result(&insn, &state, start);
    }
}

static void run_form(struct x86_machine *machine, struct sample form, size_t wanted, struct tally *tally)
{
    size_t earlier = tally->runs;
    x86_random_seed(hash_bytes(form.bytes, form.length));
    for (int i = 0; i < MOST_VARIANTS && tally->runs - earlier < wanted; i++)
        run_variant(machine, x86_random_variant(form, false), tally);
    assert_int_not_equal(tally->runs, earlier);
}

/* The mnemonic's line of the file, for the caller to free. */
static char *line_for(struct x86_machine *machine, ZydisMnemonic mnemonic)
{
    struct tally tally = {0};
    size_t wanted = MAX(RUNS_PER_MNEMONIC / forms[mnemonic].count, RUNS_PER_FORM);
    array_each(form, &forms[mnemonic])
        run_form(machine, *form, wanted, &tally);
    runs += tally.runs;
    return text_format("%s %zu %016" PRIx64 "\n", ZydisMnemonicGetString(mnemonic), tally.runs, tally.digest);
}

static void record(const char *processor)
{
    uint64_t lacking = (X86_LEVEL_3 | RECORDED) & ~x86_host_features();
    if (lacking)
        fail_msg("cannot record on a machine that lacks %s", x86_features[__builtin_ctzll(lacking)].name);
    char *text =
        text_format("# The results of %s.\n"
                    "# Each line has a mnemonic, a count of runs and a digest: see x86_software_test.c.\n",
                    processor);
    x86_native_open();
    for (ZydisMnemonic mnemonic = 0; mnemonic < COUNT_OF(forms); mnemonic++) {
        if (forms[mnemonic].count) {
            char *line = line_for(NULL, mnemonic);
            text_append(&text, "%s", line);
            free(line);
        }
    }
    x86_native_close();
    struct error error;
    if (!file_replace(DIGESTS_PATH, text, strlen(text), &error))
        fail_msg("%s", error.message);
    free(text);
}

/* For the mnemonics whose first form needs one of these features. */
static void check_digests(struct engine_config config, uint64_t features)
{
    if (X86_LEVEL_3 & ~x86_host_features())
        skip();
    struct error error;
    char *recorded = file_read(DIGESTS_PATH, SIZE_MAX / 2, NULL, &error);
    if (!recorded)
        fail_msg("%s", error.message);
    struct x86_machine *machine = x86_machine_open(config);
    size_t checked = 0, wrong = 0;
    for (ZydisMnemonic mnemonic = 0; mnemonic < COUNT_OF(forms); mnemonic++) {
        if (!forms[mnemonic].count || !(x86_sample_described(forms[mnemonic].items[0]).features & features))
            continue;
        char *line = line_for(machine, mnemonic);
        checked++;
        if (!strstr(recorded, line)) {
            printf("# not as recorded: %s", line);
            wrong++;
        }
        free(line);
    }
    x86_machine_close(machine);
    free(recorded);
    assert_int_not_equal(checked, 0);
    assert_int_equal(wrong, 0);
}

TEST(software_gives_the_recorded_results)
{
    struct engine_config config = x86_machine_config();
    config.host_isa = "x86-64-v3";
    runs = 0;
    check_digests(config, RECORDED);
    printf("# note: %zu runs\n", runs);
}

TEST(so_do_wide_aes_and_multiplication_made_of_the_hosts_narrow_ones)
{
    struct engine_config config = x86_machine_config();
    config.host_isa = "x86-64-v3+aes+pclmulqdq";
    config.eager = true;
    check_digests(config, X86_BIT(X86_AES) | X86_BIT(X86_VAES) | X86_BIT(X86_PCLMUL));
}

static int choose_forms(UNUSED void **state)
{
    sample_list all = x86_forms();
    size_t count = 0;
    array_each(form, &all) {
        struct x86_instruction insn = x86_sample_described(*form);
        if (is_wanted(&insn)) {
            *array_push(&forms[x86_sample_decoded(*form).info.mnemonic]) = *form;
            count++;
        }
    }
    printf("# note: checking %zu forms\n", count);
    free(all.items);
    if (getenv("X86_TEST_RECORD"))
        record(getenv("X86_TEST_RECORD"));
    return 0;
}

static int free_forms(UNUSED void **state)
{
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        free(forms[i].items);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(software_gives_the_recorded_results),
        cmocka_unit_test(so_do_wide_aes_and_multiplication_made_of_the_hosts_narrow_ones),
    };
    return cmocka_run_group_tests(tests, choose_forms, free_forms);
}
