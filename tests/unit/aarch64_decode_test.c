/* The encodings are GNU as's, and the expected facts are from Arm's architecture reference manual. */
#include "test.h"

#include "decoding.h"

static struct decoder *decoder;

TEST(operands_that_capstone_gets_wrong_are_right)
{
    static const struct decoding_case cases[] = {
        {"3f0002eb", "subs x,x,x", "x1 x2 > flags"},
        {"3f000072", "ands w,w,imm", "x1 > flags"},
        {"c0035fd6", "ret x", "x30 >"},
        {"e10f00f9", "str x,m", "x1 >; write 8 sp+24"},
        {"6200e1b8", "ldaddal w,w,m", "x1 > x2; read 4 x3; write 4 x3"},
        {"c47c2248", "casp x,x,x,x,m", "x2 x3 x4 x5 > x2 x3; read 16 x6; write 16 x6"},
    };
    check_decodings(decoder, ISA_AARCH64, cases, COUNT_OF(cases));
}

TEST(a_pair_or_a_list_is_one_access)
{
    static const struct decoding_case cases[] = {
        {"fd7bbea9", "stp x,x,m+pre", "x29 x30 >; write 16 sp-32"},
        {"2004c1ac", "ldp q,q,m+post", "> v0 v1; read 32 x1"},
        {"5f88404c", "ld2 v.4s,v.4s,m", "> v31 v0; read 32 x2"},
        {"20d8a278", "ldrsh x,m+scaled", "> x0; read 2 x1+x2*2"},
        {"23740bd5", "dc zva,m", ">; write 64 x3"},
        {"222080f9", "prfm m", ">; prefetch far 1 x1+64"},
    };
    check_decodings(decoder, ISA_AARCH64, cases, COUNT_OF(cases));
}

TEST(register_31_is_zero_or_the_stack_pointer_by_its_place)
{
    static const struct decoding_case cases[] = {
        {"fd030091", "add x,x,imm", "sp > x29"},
        {"e00301cb", "sub x,x,x", "x1 > x0"},
        {"1f0000f9", "str x,m", ">; write 8 x0"},
    };
    check_decodings(decoder, ISA_AARCH64, cases, COUNT_OF(cases));
}

TEST(aliases_that_cost_less_have_forms_of_their_own)
{
    static const struct decoding_case cases[] = {
        {"207c029b", "mul x,x,x", "x1 x2 > x0"},
        {"201c8113", "ror w,w,imm", "x1 > x0"},
        {"200c028b", "add x,x,x,lsl", "x1 x2 > x0"},
        {"200c428b", "add x,x,x,shift", "x1 x2 > x0"},
    };
    check_decodings(decoder, ISA_AARCH64, cases, COUNT_OF(cases));
    assert_int_equal(decode_hex(decoder, "e00301aa").traits, TRAIT_REGISTER_COPY); /* mov x0, x1 */
    assert_int_equal(decode_hex(decoder, "e0031faa").traits, TRAIT_ZERO_IDIOM);    /* mov x0, xzr */
}

static const char *accumulator_of(const char *hex)
{
    return isa_describe(ISA_AARCH64)->register_name(decode_hex(decoder, hex).accumulator);
}

TEST(an_accumulator_that_is_also_a_factor_is_needed_early)
{
    assert_string_equal(accumulator_of("2000029b"), "x0");   /* madd x0, x1, x2, x0 */
    assert_string_equal(accumulator_of("0000029b"), "none"); /* madd x0, x0, x2, x0 */
    assert_string_equal(accumulator_of("20cc224e"), "v0");   /* fmla v0.4s, v1.4s, v2.4s */
    assert_string_equal(accumulator_of("00cc224e"), "none"); /* fmla v0.4s, v0.4s, v2.4s */
}

TEST(branches_reach_backwards)
{
    assert_int_equal(decode_hex(decoder, "feffff97").target, DECODING_ADDRESS - 8);  /* bl */
    assert_int_equal(decode_hex(decoder, "a1ffff54").target, DECODING_ADDRESS - 12); /* b.ne */
    assert_int_equal(decode_hex(decoder, "80ff47b6").target, DECODING_ADDRESS - 16); /* tbz */
}

TEST(text_covers_what_capstone_4_lacks)
{
    assert_string_equal(text_of_hex(decoder, "6280e138").text, "swpalb w1, w2, [x3]");
    assert_string_equal(text_of_hex(decoder, "41e8836f").text, "udot v1.4s, v2.16b, v3.4b[2]");
    assert_string_equal(text_of_hex(decoder, "4198134f").text, "fmul v1.8h, v2.8h, v3.h[5]");
}

TEST(any_bytes_give_a_sound_record_or_none)
{
    check_random_decodings(decoder, 200000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operands_that_capstone_gets_wrong_are_right),
        cmocka_unit_test(a_pair_or_a_list_is_one_access),
        cmocka_unit_test(register_31_is_zero_or_the_stack_pointer_by_its_place),
        cmocka_unit_test(aliases_that_cost_less_have_forms_of_their_own),
        cmocka_unit_test(an_accumulator_that_is_also_a_factor_is_needed_early),
        cmocka_unit_test(branches_reach_backwards),
        cmocka_unit_test(text_covers_what_capstone_4_lacks),
        cmocka_unit_test(any_bytes_give_a_sound_record_or_none),
    };
    decoder = decoder_open(ISA_AARCH64);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    decoder_close(decoder);
    return failures;
}
