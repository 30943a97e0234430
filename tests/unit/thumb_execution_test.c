/* Our Thumb interpreter against Unicorn's Cortex-M4, on random instances of every encoding. */
#include "test.h"

#include <stdio.h>
#include <string.h>
#include <unicorn/unicorn.h>

#include "base/hash.h"
#include "engine/thumb/core.h"
#include "isa/thumb/encodings.h"

enum { TRIALS = 150, CODE = 0x02000000, CODE_SIZE = 0x04000000, DATA = 0x20000000, DATA_SIZE = 0x4000 };

static uc_engine *unicorn;
static uint8_t ours[DATA_SIZE], theirs[DATA_SIZE];
static uint64_t seed = 1;

static uint32_t draw(void)
{
    return random_next(&seed);
}

static uint32_t interesting(void)
{
    static const uint32_t edges[] = {0,          1,          31,         32,         33,
                                     0x7f,       0x80,       0x7fff,     0x8000,     0x7fffffff,
                                     0x80000000, 0xffffffff, 0x80008000, 0x7f800000, 0x7fc00001,
                                     0x7f800001, 0x00800000, 0x3f800000, 0x4f000000, 0x477fe000};
    uint32_t kind = draw() % 4, value = draw();
    return kind == 0   ? edges[value % COUNT_OF(edges)]
           : kind == 1 ? (value & 0x87ffffff) + 0x3c000000
           : kind == 2 ? value >> draw() % 32
                       : value;
}

static bool read_ours(UNUSED void *context, uint32_t address, unsigned size, uint32_t *value)
{
    *value = 0;
    return address - DATA <= DATA_SIZE - size && memcpy(value, ours + (address - DATA), size);
}

static bool write_ours(UNUSED void *context, uint32_t address, unsigned size, uint32_t value)
{
    return address - DATA <= DATA_SIZE - size && memcpy(ours + (address - DATA), &value, size);
}

static uint32_t instance_of(const char *pattern)
{
    uint32_t word = 0;
    for (; *pattern; pattern++)
        if (*pattern != ' ')
            word = word << 1 | (*pattern == '0' || *pattern == '1' ? *pattern == '1' : draw() & 1);
    return word;
}

/* Leaves out what the architecture calls unpredictable, and what needs a system around the core. */
static bool is_comparable(const struct thumb_instruction *in, uint32_t word)
{
    thumb_registers special = THUMB_BIT(THUMB_PC) | (in->length == 4 ? THUMB_BIT(THUMB_SP) : 0);
    thumb_registers data =
        thumb_is_between(in, T_VLOAD, T_VSTORE) ? 0 : THUMB_BIT(in->d) | THUMB_BIT(in->a) | in->list;
    bool has_pair = in->operation == T_MULL || in->operation == T_LOAD_PAIR ||
                    in->operation == T_VMOV_TO_CORE || thumb_is_between(in, T_SMLALXY, T_UMAAL);
    return in->operation < T_IT && !(in->operation == T_ADD && (word & 0x020f0000) == 0xf0000) &&
           !(in->operation <= T_RSB && in->d == THUMB_SINK && !in->sets_flags) &&
           !((in->reads | in->writes) & special) && !(has_pair && in->d == in->a) &&
           !(in->writes_back && data & THUMB_BIT(in->n)) &&
           !(in->length == 4 && in->list && __builtin_popcount(in->list) < 2) &&
           !(in->length == 4 && in->list && word >> 21 & 1 && !in->writes_back) &&
           in->operation != T_STORE_EXCLUSIVE && !(in->operation == T_VMSR) &&
           !(thumb_is_between(in, T_VLOAD, T_VSTORE) && word & 0x100 && (in->d | in->variant) & 1) &&
           !(thumb_is_between(in, T_VMOV_TO_CORE, T_VMOV_FROM_CORE) && in->variant == 2 && word & 0x100 &&
             in->m & 1) &&
           !(in->length == 4 && thumb_is_between(in, T_CLZ, T_REVSH) && (word >> 16 & 15) != in->m) &&
           !(in->shift == SHIFT_NONE && in->length == 4 && word >> 27 == 0x1e && in->operation <= T_RSB &&
             !in->immediate && word & 0x3000);
}

static struct thumb_core random_core(const struct thumb_instruction *in)
{
    struct thumb_core core = {.bus = {read_ours, write_ours, NULL}, .fpscr = draw() & 0xf3c00010};
    if (in->is_fixed_point) /* Unicorn heeds the rounding mode here, against the manual. */
        core.fpscr &= ~(3U << 22);
    for (unsigned i = 0; i < THUMB_PC; i++)
        core.r[i] = interesting();
    for (unsigned i = 0; i < THUMB_FLOAT_REGISTERS; i++)
        core.s[i] = interesting();
    if (thumb_accesses_memory(in) && in->m < THUMB_PC)
        core.r[in->m] = draw() % 64;
    if (thumb_accesses_memory(in) && in->n < THUMB_PC)
        core.r[in->n] = DATA + DATA_SIZE / 2 + draw() % 64 * (thumb_is_between(in, T_LOAD, T_STORE) ? 1 : 4);
    core.r[THUMB_SP] &= ~3U;
    thumb_set_apsr(&core, draw(), 3);
    return core;
}

static int unicorn_number(unsigned number)
{
    return number == THUMB_SP   ? UC_ARM_REG_SP
           : number == THUMB_LR ? UC_ARM_REG_LR
                                : UC_ARM_REG_R0 + (int)number;
}

/* Unicorn 2.0 shows FPSCR only to code. This moves it to r1, and r0 to it. It gives a count, since a change
 * from counting to not makes Unicorn drop all its translations. */
static uint32_t swap_fpscr(uint32_t value)
{
    static const uint16_t code[] = {0xeef1, 0x1a10, 0xeee1, 0x0a10};
    uc_mem_write(unicorn, CODE, code, sizeof code);
    uc_reg_write(unicorn, UC_ARM_REG_R0, &value);
    assert_int_equal(uc_emu_start(unicorn, CODE | 1, CODE + sizeof code, 0, 2), UC_ERR_OK);
    uc_reg_read(unicorn, UC_ARM_REG_R1, &value);
    return value;
}

static void give_to_unicorn(const struct thumb_core *core, bool with_fpscr)
{
    if (with_fpscr)
        swap_fpscr(core->fpscr);
    for (unsigned i = 0; i < THUMB_PC; i++)
        uc_reg_write(unicorn, unicorn_number(i), &core->r[i]);
    for (int i = 0; i < THUMB_FLOAT_REGISTERS; i++)
        uc_reg_write(unicorn, UC_ARM_REG_S0 + i, &core->s[i]);
    uc_reg_write(unicorn, UC_ARM_REG_XPSR_NZCVQG, &(uint32_t){thumb_apsr(core)});
}

static void expect_register(uint32_t word, const char *name, int index, int number, uint32_t mask,
                            uint32_t actual)
{
    uint32_t expected = 0;
    uc_reg_read(unicorn, number, &expected);
    if ((expected ^ actual) & mask)
        fail_msg("after 0x%x, %s%d is 0x%x, and in Unicorn 0x%x", word, name, index, actual, expected);
}

/* Returns whether it could be compared. */
static bool compare_one(uint32_t word, unsigned length)
{
    static uint32_t address = CODE + CODE_SIZE / 2;
    uint16_t code[] = {length == 4 ? word >> 16 : word, word};
    address += 6;
    struct thumb_instruction in = thumb_decode((const uint8_t *)code, address, 0);
    if (in.length != length || !is_comparable(&in, word))
        return false;
    struct thumb_core core = random_core(&in);
    give_to_unicorn(&core, in.extensions & THUMB_FPU);
    enum thumb_result result =
        thumb_condition_holds(&core, in.condition) ? thumb_execute(&core, &in) : THUMB_WENT_ON;
    if (result > THUMB_BRANCHED || (result == THUMB_BRANCHED && !(core.target & 1)))
        return false;

    uint32_t next = result == THUMB_BRANCHED ? core.target - 1 : thumb_end(&in);
    if (next == address)
        return false;
    uc_mem_write(unicorn, address, code, length);
    uc_err failure = uc_emu_start(unicorn, address | 1, next, 0, 1);
    if (failure && next - CODE < CODE_SIZE)
        fail_msg("Unicorn cannot run 0x%x: %s", word, uc_strerror(failure));
    for (unsigned i = 0; i < THUMB_PC; i++)
        expect_register(word, "r", (int)i, unicorn_number(i), i == THUMB_SP ? ~3U : ~0U, core.r[i]);
    for (int i = 0; i < THUMB_FLOAT_REGISTERS; i++)
        expect_register(word, "s", i, UC_ARM_REG_S0 + i, ~0U, core.s[i]);
    expect_register(word, "r", THUMB_PC, UC_ARM_REG_PC, ~1U, next);
    expect_register(word, "apsr", 0, UC_ARM_REG_XPSR, 0xf80f0000, thumb_apsr(&core));
    uint32_t fpscr = in.extensions & THUMB_FPU ? swap_fpscr(0) : core.fpscr;
    if (fpscr != core.fpscr)
        fail_msg("after 0x%x, fpscr is 0x%x, and in Unicorn 0x%x", word, core.fpscr, fpscr);
    if (thumb_stores(&in) && memcmp(ours, theirs, DATA_SIZE) != 0)
        fail_msg("0x%x stores something else in Unicorn", word);
    return true;
}

static void compare_all(const struct encoding *encoding, unsigned length, bool seen[T_UNKNOWN])
{
    for (; strspn(encoding->pattern, "-") < strlen(encoding->pattern); encoding++)
        for (int trial = 0, done = 0;
             encoding->fixed.operation < T_IT && done < TRIALS && trial < 20 * TRIALS; trial++)
            if (compare_one(instance_of(encoding->pattern), length)) {
                seen[encoding->fixed.operation] = true;
                done++;
            }
}

TEST(every_operation_agrees_with_unicorn)
{
    assert_int_equal(uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &unicorn), UC_ERR_OK);
    uc_ctl_set_cpu_model(unicorn, UC_CPU_ARM_CORTEX_M4);
    for (size_t i = 0; i < DATA_SIZE; i++)
        ours[i] = theirs[i] = draw();
    uc_mem_map(unicorn, CODE, CODE_SIZE, UC_PROT_ALL);
    uc_mem_map_ptr(unicorn, DATA, DATA_SIZE, UC_PROT_READ | UC_PROT_WRITE, theirs);

    swap_fpscr(0); /* The first use of the FPU resets it. */
    bool seen[T_UNKNOWN] = {[T_STORE_EXCLUSIVE] = true, [T_VMSR] = true};
    compare_all(thumb_narrow_encodings, 2, seen);
    compare_all(thumb_wide_encodings, 4, seen);
    for (enum thumb_operation operation = 0; operation < T_IT; operation++)
        if (!seen[operation])
            fail_msg("operation %d was never compared", operation);
    uc_close(unicorn);
}

static enum thumb_result run(struct thumb_core *core, uint16_t first, uint16_t second)
{
    struct thumb_instruction in = thumb_decode((const uint8_t *)(const uint16_t[]){first, second}, 0, 0);
    return thumb_execute(core, &in);
}

TEST(a_store_exclusive_succeeds_once_after_each_load_exclusive)
{
    struct thumb_core core = {.r = {DATA, 5}, .bus = {read_ours, write_ours, NULL}};
    run(&core, 0xe850, 0x3f00); /* ldrex r3, [r0] */
    run(&core, 0xe840, 0x1200); /* strex r2, r1, [r0] */
    assert_int_equal(core.r[2], 0);
    core.r[1] = 6;
    run(&core, 0xe840, 0x1200);
    assert_int_equal(core.r[2], 1);
    assert_int_equal(ours[0], 5);
}

TEST(a_load_that_fails_half_way_changes_no_register)
{
    struct thumb_core core = {.r = {DATA + DATA_SIZE - 4, 1, 2}, .bus = {read_ours, write_ours, NULL}};
    assert_int_equal(run(&core, 0xc806, 0), THUMB_BUS_ERROR); /* ldm r0!, {r1, r2} */
    assert_memory_equal(core.r, ((uint32_t[]){DATA + DATA_SIZE - 4, 1, 2}), 3 * sizeof *core.r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operation_agrees_with_unicorn),
        cmocka_unit_test(a_store_exclusive_succeeds_once_after_each_load_exclusive),
        cmocka_unit_test(a_load_that_fails_half_way_changes_no_register),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
