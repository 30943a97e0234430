/* The cases that x86_software_test.c leaves out because Bochs gets them wrong. Each result here is worked out
 * from Intel's manual. They run in software, and on the host too if it has AVX-512. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "isa/x86/mxcsr.h"
#include "test.h"
#include "x86_snapshot.h"

#define DATA_END (X86_DATA + X86_DATA_SIZE)

enum { ONE = 0x3f800000, INFINITE = 0x7f800000, SMALLEST = 1 };
enum { COMPLETED = SIGILL }; /* at the ud2 that follows */

static const char *host_isa;
static struct x86_machine *machine;
static struct x86_snapshot guest;

#define RUN(text) (X86_MACHINE_ASSEMBLE(machine, text "; ud2"), run())

/* The data count up from zero, a byte at a time. */
static int open_machine(UNUSED void **state)
{
    struct engine_config config = x86_machine_config();
    config.host_isa = host_isa;
    machine = x86_machine_open(config);
    guest = (struct x86_snapshot){.general[RSI] = X86_DATA, .flags = 0x202};
    engine_save_vectors(machine->engine, guest.image);
    guest.image[PRESENT_OFFSET] = COMPONENTS_LEGACY | COMPONENTS_AVX | COMPONENTS_AVX512;
    for (size_t i = 0; i < sizeof guest.data; i++)
        guest.data[i] = i;
    return 0;
}

static int close_machine(UNUSED void **state)
{
    x86_machine_close(machine);
    return 0;
}

static int run(void)
{
    uint64_t start = guest.pc = engine_get(machine->engine, REGISTER_PC);
    x86_snapshot_run(machine, &guest);
    assert_true(guest.signal != COMPLETED || guest.pc > start);
    return guest.signal;
}

static uint32_t lane(unsigned vector, unsigned index)
{
    uint32_t value;
    memcpy(&value, guest.image + x86_vector_offset(vector, index * sizeof value), sizeof value);
    return value;
}

static void fill(unsigned vector, uint32_t value)
{
    for (size_t at = 0; at < ZMM_SIZE; at += sizeof value)
        memcpy(guest.image + x86_vector_offset(vector, at), &value, sizeof value);
}

/* Fills zmm0 to zmm2, and makes MXCSR the default with the bits in `toggled` changed. */
static void set_floats(uint32_t toggled, uint32_t first, uint32_t second, uint32_t third)
{
    guest.legacy.mxcsr = DEFAULT_MXCSR ^ toggled;
    fill(0, first);
    fill(1, second);
    fill(2, third);
}

static unsigned raised(void)
{
    return guest.legacy.mxcsr & MXCSR_FLAGS;
}

#define TRAPS(flag) ((flag) << MXCSR_MASK_SHIFT)

TEST(a_mask_shifts_by_15)
{
    RUN("kxnorw k1, k1, k1; kshiftlw k2, k1, 15; kmovw eax, k2; kshiftrw k2, k1, 15; kmovw ebx, k2");
    assert_int_equal(guest.general[RAX], 0x8000);
    assert_int_equal(guest.general[RBX], 1);
}

TEST(a_signed_shift_by_64_leaves_the_sign)
{
    fill(1, 0x80000000);
    RUN("mov eax, 64; vpbroadcastq zmm2, rax; vpsravq zmm0, zmm1, zmm2");
    assert_int_equal(lane(0, 14), UINT32_MAX);
}

TEST(all_64_bytes_compress)
{
    fill(1, 0x01020304);
    RUN("kxnorq k1, k1, k1; vpcompressb zmm0%{k1%}%{z%}, zmm1");
    assert_int_equal(lane(0, 15), 0x01020304);
}

TEST(more_than_32_bytes_expand)
{
    RUN("mov rax, -0x100; kmovq k1, rax; vpexpandb zmm0%{k1%}%{z%}, [rsi]");
    assert_int_equal(lane(0, 1), 0);
    assert_int_equal(lane(0, 15), 0x37363534);
}

TEST(a_byte_is_inserted_from_its_displacement)
{
    RUN("vpinsrb xmm16, xmm0, [rsi + 7], 1");
    assert_int_equal(lane(16, 0), 0x0700);
}

TEST(a_gather_of_half_a_vector_clears_the_other_half)
{
    fill(0, UINT32_MAX);
    fill(2, UINT32_MAX);
    RUN("mov eax, 2; vpbroadcastq zmm1, rax; kxnorw k1, k1, k1; kmovw k2, k1\n"
        "vpgatherqd ymm0%{k1%}, [rsi + zmm1 * 4]; vgatherqps ymm2%{k2%}, [rsi + zmm1 * 4]");
    for (unsigned vector = 0; vector <= 2; vector += 2) {
        assert_int_equal(lane(vector, 7), 0x0b0a0908);
        assert_int_equal(lane(vector, 8), 0);
    }
}

TEST(an_index_may_be_in_a_high_register)
{
    fill(17, 3);
    RUN("kxnorw k1, k1, k1; kmovw k2, k1\n"
        "vpgatherdd zmm0%{k1%}, [rsi + zmm17 * 4]; vpscatterdd [rsi + zmm17 * 8]%{k2%}, zmm0");
    assert_int_equal(lane(0, 15), 0x0f0e0d0c);
    assert_int_equal(guest.data[24], 0x0c);
}

TEST(what_is_not_read_does_not_fault)
{
    guest.general[RDI] = DATA_END - 8;
    assert_int_equal(RUN("vmovddup xmm16, [rdi]"), COMPLETED);
    assert_int_equal(lane(16, 3), 0xfffefdfc);
    assert_int_equal(RUN("mov eax, 0x33; kmovw k1, eax; vbroadcastf32x4 zmm0%{k1%}, [rdi]"), COMPLETED);
    assert_int_equal(lane(0, 5), 0xfffefdfc);
    assert_int_equal(RUN("mov eax, 0xf0; kmovw k1, eax; vmovaps xmm0%{k1%}, [rsi + 1]"), COMPLETED);
}

TEST(conversions_of_halves_heed_sae)
{
    enum { HALF_SIGNALLING_NANS = 0x7c017c01 };
    set_floats(TRAPS(MXCSR_FLAGS), 0, HALF_SIGNALLING_NANS, ONE + 1);
    assert_int_equal(RUN("vcvtph2ps zmm0, ymm1, %{sae%}; vcvtps2ph ymm3, zmm2, %{sae%}, 2"), COMPLETED);
    assert_int_equal(lane(0, 15), 0x7fc02000);
    assert_int_equal(lane(3, 7), 0x3c013c01); /* rounded up */
    assert_int_equal(raised(), 0);
}

TEST(a_fix_up_raises_flags_but_never_traps)
{
    set_floats(TRAPS(MXCSR_FLAGS), 0, 0, 0x500); /* Zero becomes infinity. */
    assert_int_equal(RUN("vfixupimmps zmm0, zmm1, zmm2, 3"), COMPLETED);
    assert_int_equal(lane(0, 15), INFINITE);
    assert_int_equal(raised(), MXCSR_INVALID | MXCSR_DIVIDE);
}

TEST(sae_leaves_rounding_to_mxcsr)
{
    enum { ONE_AND_A_QUARTER = 0x3fa00000 };
    set_floats(ROUND_UP << MXCSR_ROUNDING_SHIFT, 0, ONE_AND_A_QUARTER, 0);
    RUN("vrndscaleps zmm0, zmm1, %{sae%}, 4; vreduceps zmm2, zmm1, %{sae%}, 4");
    assert_int_equal(lane(0, 15), 0x40000000); /* 2 */
    assert_int_equal(lane(2, 15), 0xbf400000); /* -0.75 */
}

TEST(sae_masks_underflow_and_so_lets_it_flush)
{
    set_floats(MXCSR_FLUSH_TO_ZERO | TRAPS(MXCSR_UNDERFLOW), ONE, SMALLEST, ONE);
    assert_int_equal(RUN("vmulps zmm0, zmm1, zmm2, %{rn-sae%}"), COMPLETED);
    assert_int_equal(lane(0, 15), 0);
}

TEST(a_reduction_does_not_trap_on_underflow)
{
    set_floats(TRAPS(MXCSR_UNDERFLOW), 0, SMALLEST, 0);
    assert_int_equal(RUN("vreduceps zmm0, zmm1, 0"), COMPLETED);
    assert_int_equal(lane(0, 15), SMALLEST);
}

TEST(zero_plus_a_denormal_underflows)
{
    /* cmocka has replaced the engine's handler of SIGFPE since the set-up. */
    close_machine(NULL);
    open_machine(NULL);
    set_floats(TRAPS(MXCSR_UNDERFLOW), SMALLEST, 0, ONE);
    assert_int_equal(RUN("vfmadd231ps zmm0, zmm1, zmm2"), SIGFPE);
    assert_int_equal(raised(), MXCSR_DENORMAL | MXCSR_UNDERFLOW);
}

TEST(of_equal_magnitudes_the_negative_is_less)
{
    const uint32_t minus_one = 0xbf800000;
    set_floats(0, 0, minus_one, ONE);
    RUN("vrangeps zmm0, zmm1, zmm2, 6; vrangeps zmm3, zmm1, zmm2, 7");
    assert_int_equal(lane(0, 15), minus_one);
    assert_int_equal(lane(3, 15), ONE);
}

TEST(scaling_underflows_as_multiplying_does)
{
    const uint32_t minus_a_million = 0xc9742400;
    set_floats(ROUND_UP << MXCSR_ROUNDING_SHIFT, 0, ONE, minus_a_million);
    RUN("vscalefps zmm0, zmm1, zmm2");
    assert_int_equal(lane(0, 15), SMALLEST);
    assert_int_equal(raised(), MXCSR_UNDERFLOW | MXCSR_INEXACT);

    set_floats(MXCSR_FLUSH_TO_ZERO, ONE, SMALLEST, 0);
    RUN("vscalefps zmm0, zmm1, zmm2");
    assert_int_equal(lane(0, 15), 0);
}

#define ON_MACHINE(test) cmocka_unit_test_setup_teardown(test, open_machine, close_machine)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_MACHINE(a_mask_shifts_by_15),
        ON_MACHINE(a_signed_shift_by_64_leaves_the_sign),
        ON_MACHINE(all_64_bytes_compress),
        ON_MACHINE(more_than_32_bytes_expand),
        ON_MACHINE(a_byte_is_inserted_from_its_displacement),
        ON_MACHINE(a_gather_of_half_a_vector_clears_the_other_half),
        ON_MACHINE(an_index_may_be_in_a_high_register),
        ON_MACHINE(what_is_not_read_does_not_fault),
        ON_MACHINE(conversions_of_halves_heed_sae),
        ON_MACHINE(a_fix_up_raises_flags_but_never_traps),
        ON_MACHINE(sae_leaves_rounding_to_mxcsr),
        ON_MACHINE(sae_masks_underflow_and_so_lets_it_flush),
        ON_MACHINE(a_reduction_does_not_trap_on_underflow),
        ON_MACHINE(zero_plus_a_denormal_underflows),
        ON_MACHINE(of_equal_magnitudes_the_negative_is_less),
        ON_MACHINE(scaling_underflows_as_multiplying_does),
    };
    uint64_t features = x86_host_features();
    if (X86_LEVEL_3 & ~features)
        return puts("1..0 # SKIP this machine lacks AVX2") < 0;
    int failures = features & X86_BIT(X86_AVX512F) ? cmocka_run_group_tests(tests, NULL, NULL) : 0;
    host_isa = "x86-64-v3";
    return failures + cmocka_run_group_tests(tests, NULL, NULL);
}
