/* The expected facts are from Intel's instruction set reference. */
#include "test.h"

#include "decoding.h"

static struct decoder *decoder;

static struct instruction decoded(const char *hex)
{
    return decode_hex(decoder, hex);
}

static void check_facts(const struct decoding_case *cases, size_t count)
{
    check_decodings(decoder, ISA_X86_64, cases, count);
}

TEST(accesses_come_in_the_order_that_they_happen)
{
    static const struct decoding_case cases[] = {
        {"48011e", "add m64,r64", "rbx > carry flags; read 8 rsi; write 8 rsi"},
        {"ff7608", "push m64", ">; read 8 rsi+8; write 8 rsp-8"},
        {"8f06", "pop m64", ">; read 8 rsp; write 8 rsi"},
        {"ff14c7", "call m64", ">; read 8 rdi+rax*8; write 8 rsp-8"},
        {"c3", "ret", ">; read 8 rsp"},
        {"c9", "leave", "rbp > rbp rsp; read 8 rbp"},
        {"f00fb11e", "lock cmpxchg m32,r32", "rbx rax > rax carry flags; read 4 rsi; write 4 rsi"},
        {"8b0510000000", "mov r32,m32", "> rax; read 4"},
    };
    check_facts(cases, COUNT_OF(cases));
}

TEST(an_address_that_is_not_used_is_no_access)
{
    static const struct decoding_case cases[] = {
        {"488d44be08", "lea r64,base+scaled+disp", "rsi rdi > rax"},
        {"660f1f440000", "nop", ">"},
        {"f30f1efa", "nop", ">"},
        {"0f180e", "prefetcht0 m8", ">; prefetch 1 rsi"},
        {"0fae3e", "clflush m512", ">; flush 1 rsi"},
        {"660fe706", "movntdq m128,xmm", "xmm0 >; stream 16 rsi"},
    };
    check_facts(cases, COUNT_OF(cases));
}

TEST(what_only_running_can_measure_has_spans)
{
    static const struct decoding_case cases[] = {
        {"f348ab", "rep stosq", "rdi rax rcx > rdi rcx; write spans of 8 rdi"},
        {"62f17f2d7f1e", "vmovdqu8 m256,ymm {k}", "k5 xmm3 >; write spans of 1 rsi"},
        {"c4e26d901ca6", "vpgatherdd ymm,m+ymm,ymm", "xmm2 > xmm3 xmm2; read spans of 4 rsi+xmm4*4"},
        {"0fc726", "xsavec m4608", "rdx rax >; write spans of 64 rsi"},
    };
    check_facts(cases, COUNT_OF(cases));
}

TEST(a_write_that_may_keep_the_old_value_reads_it)
{
    static const struct decoding_case cases[] = {
        {"88d8", "mov r8,r8", "rax rbx > rax"},
        {"89d8", "mov r32,r32", "rbx > rax"},
        {"480f44c3", "cmovz r64,r64", "rax rbx flags > rax"},
        {"f20f2ac0", "cvtsi2sd xmm,r32", "xmm0 rax > xmm0"},
        {"f20f10c1", "movsd xmm,xmm", "xmm0 xmm1 > xmm0"},
        {"f20f1006", "movsd xmm,m64", "> xmm0; read 8 rsi"},
        {"62f16c4d58d9", "vaddps zmm,zmm,zmm {k}", "xmm3 k5 xmm2 xmm1 > xmm3"},
        {"62f16ccd58d9", "vaddps zmm,zmm,zmm {k}", "k5 xmm2 xmm1 > xmm3"},
    };
    check_facts(cases, COUNT_OF(cases));
}

TEST(the_carry_is_apart_from_the_other_flags)
{
    static const struct decoding_case cases[] = {
        {"48ffc0", "inc r64", "rax > rax flags"},
        {"4811d8", "adc r64,r64", "rax rbx carry > rax carry flags"},
        {"7600", "jbe rel", "carry flags >"},
        {"48d1e0", "shl r64,1", "rax > rax carry flags"},
        {"48d3e0", "shl r64,cl", "rax rcx carry flags > rax carry flags"},
        {"48c1c005", "rol r64,imm", "rax > rax carry"},
    };
    check_facts(cases, COUNT_OF(cases));
}

TEST(idioms_wait_for_nothing)
{
    static const struct decoding_case cases[] = {
        {"31c0", "xor r32,r32", "> rax carry flags"},
        {"30c0", "xor r8,r8", "rax > rax carry flags"},
        {"c5f1efc1", "vpxor xmm,xmm,xmm", "> xmm0"},
        {"660f76c0", "pcmpeqd xmm,xmm", "> xmm0"},
    };
    check_facts(cases, COUNT_OF(cases));
    assert_true(decoded("31c0").traits & TRAIT_ZERO_IDIOM);
    assert_false(decoded("660f76c0").traits & TRAIT_ZERO_IDIOM);
}

TEST(only_a_whole_register_is_copied)
{
    assert_true(decoded("4889d8").traits & TRAIT_REGISTER_COPY);      /* mov rax, rbx */
    assert_true(decoded("0f28c1").traits & TRAIT_REGISTER_COPY);      /* movaps xmm0, xmm1 */
    assert_false(decoded("89c0").traits & TRAIT_REGISTER_COPY);       /* mov eax, eax */
    assert_false(decoded("4863c3").traits & TRAIT_REGISTER_COPY);     /* movsxd rax, ebx */
    assert_false(decoded("f30f7ec1").traits & TRAIT_REGISTER_COPY);   /* movq xmm0, xmm1 */
    assert_false(decoded("66480f6ec0").traits & TRAIT_REGISTER_COPY); /* movq xmm0, rax */
}

TEST(constants_and_stack_steps_are_signed)
{
    assert_int_equal(decoded("4883e810").constant, -16); /* sub rax, 16 */
    assert_int_equal(decoded("50").constant, -8);        /* push rax */
    assert_int_equal(decoded("c21000").constant, 24);    /* ret 16 */
}

static unsigned shared_fusions(const char *first, const char *second)
{
    return decoded(first).fuses_before & decoded(second).fuses_after;
}

TEST(fusion_depends_on_the_flags_that_the_branch_reads)
{
    assert_int_equal(shared_fusions("85c0", "7800"), FUSION_TEST | FUSION_ALU);    /* test, js */
    assert_int_equal(shared_fusions("39d8", "7800"), FUSION_ALU);                  /* cmp, js */
    assert_int_equal(shared_fusions("39d8", "7200"), FUSION_COMPARE | FUSION_ALU); /* cmp, jb */
    assert_int_equal(shared_fusions("ffc8", "7500"), FUSION_COUNT | FUSION_ALU);   /* dec, jnz */
    assert_int_equal(shared_fusions("833e01", "7500"), 0);                         /* cmp [rsi], 1 */
    assert_int_equal(shared_fusions("39d8", "e300"), 0);                           /* cmp, jrcxz */
}

TEST(control_flow_has_its_kind_and_target)
{
    assert_int_equal(decoded("e8fbffffff").flow, FLOW_CALL);
    assert_int_equal(decoded("e8fbffffff").target, DECODING_ADDRESS);
    assert_int_equal(decoded("7410").target, DECODING_ADDRESS + 0x12);
    assert_int_equal(decoded("3effe0").flow, FLOW_INDIRECT_JUMP);
    assert_int_equal(decoded("f3c3").flow, FLOW_RETURN);
    assert_int_equal(decoded("0f05").flow, FLOW_SYSTEM_CALL);
    assert_int_equal(decoded("f4").flow, FLOW_TRAP);
    assert_int_equal(decoded("0f0b").flow, FLOW_TRAP);
}

TEST(text_covers_what_capstone_lacks)
{
    assert_string_equal(text_of_hex(decoder, "488b4608").text, "mov rax, qword ptr [rsi + 8]");
    assert_string_equal(text_of_hex(decoder, "c5fb93c1").text, "kmovd eax, k1");
    assert_string_equal(text_of_hex(decoder, "488b").text, "(bad)");
}

TEST(any_bytes_give_a_sound_record_or_none)
{
    check_random_decodings(decoder, 200000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accesses_come_in_the_order_that_they_happen),
        cmocka_unit_test(an_address_that_is_not_used_is_no_access),
        cmocka_unit_test(what_only_running_can_measure_has_spans),
        cmocka_unit_test(a_write_that_may_keep_the_old_value_reads_it),
        cmocka_unit_test(the_carry_is_apart_from_the_other_flags),
        cmocka_unit_test(idioms_wait_for_nothing),
        cmocka_unit_test(only_a_whole_register_is_copied),
        cmocka_unit_test(constants_and_stack_steps_are_signed),
        cmocka_unit_test(fusion_depends_on_the_flags_that_the_branch_reads),
        cmocka_unit_test(control_flow_has_its_kind_and_target),
        cmocka_unit_test(text_covers_what_capstone_lacks),
        cmocka_unit_test(any_bytes_give_a_sound_record_or_none),
    };
    decoder = decoder_open(ISA_X86_64);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    decoder_close(decoder);
    return failures;
}
