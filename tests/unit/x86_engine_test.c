/* What the x86-64 backend does beyond computing: the trace, faults, refusals and the system's instructions.
 * x86_differential_test.c checks the computing. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "test.h"
#include "x86_machine.h"

#define DATA_END (X86_DATA + X86_DATA_SIZE)

static struct x86_machine *machine;

#define LOAD(text) X86_MACHINE_ASSEMBLE(machine, text)
#define RUN(text) (LOAD(text), x86_machine_run(machine))
#define COMPLETE(text) assert_int_equal(RUN(text).reason, STOP_SYSTEM_CALL)

#define assert_trace(...)                                           \
    do {                                                            \
        const uint64_t expected[] = {__VA_ARGS__};                  \
        assert_int_equal(machine->words.count, COUNT_OF(expected)); \
        for (size_t i = 0; i < COUNT_OF(expected); i++)             \
            assert_int_equal(machine->words.items[i], expected[i]); \
    } while (0)

static uint64_t get(int number)
{
    return engine_get(machine->engine, number);
}

static void set(int number, uint64_t value)
{
    engine_set(machine->engine, number, value);
}

static uint64_t peek(uint64_t address)
{
    uint64_t value;
    assert_true(space_read(machine->space, address, &value, sizeof value));
    return value;
}

static void poke(uint64_t address, uint64_t value)
{
    assert_true(space_write(machine->space, address, &value, sizeof value));
}

static void require_host(enum x86_feature feature)
{
    if (!(x86_host_features() & X86_BIT(feature))) {
        print_message("skipped: this machine lacks %s\n", x86_features[feature].name);
        skip();
    }
}

static int open_machine(UNUSED void **state)
{
    machine = x86_machine_open(x86_machine_config());
    set(RSI, X86_DATA);
    set(RSP, X86_DATA + GUEST_PAGE);
    return 0;
}

static int close_machine(UNUSED void **state)
{
    x86_machine_close(machine);
    return 0;
}

static void reopen(struct engine_config config)
{
    x86_machine_close(machine);
    machine = x86_machine_open(config);
}

TEST(a_run_traces_its_accesses_in_order_among_unicorns)
{
    poke(X86_DATA, 5);
    set(RBX, X86_DATA + 100);
    COMPLETE("mov rax, [rsi]; xlatb; movq xmm0, [rsi]; add [rsi + 8], rax; paddq xmm0, xmm0; push rax\n"
             "movq [rsi + 16], xmm0; pop rbx");
    assert_int_equal(peek(X86_DATA + 16), 10);
    uint64_t top = X86_DATA + GUEST_PAGE - 8;
    assert_trace(X86_DATA, X86_DATA + 105, X86_DATA, X86_DATA + 8, X86_DATA + 8, top, X86_DATA + 16, top);
}

TEST(flags_pass_into_and_out_of_a_run)
{
    COMPLETE("xor edx, edx; mov eax, 1; cmp eax, 2; movd xmm0, eax; adc edx, 0; movd xmm1, edx\n"
             "mov ebx, 0; comisd xmm0, xmm1; sete bl; mov edi, 0; setc dil");
    assert_int_equal(get(RDX), 1);
    assert_int_equal(get(RBX), 1);
    assert_int_equal(get(RDI), 0);
}

TEST(flags_survive_a_conditional_loop_that_runs_out)
{
    set(RCX, 1);
    set(RBX, 1);
    COMPLETE("cmp ebx, 2; jmp 1f; 1: xor ebx, ebx; loopne 2f; 2: setc bl");
    assert_int_equal(get(RBX), 0);
}

TEST(a_loop_of_calls_traces_the_same_once_it_is_hot)
{
    enum { LAPS = 200 };
    const uint64_t top = X86_DATA + GUEST_PAGE - 8;
    const uint64_t lap[] = {X86_DATA, top, top - 8, top - 8, top, top, top - 8, top - 8, top, X86_DATA + 8};
    set(RCX, LAPS);
    COMPLETE("lea rdi, [rip + 2f]; mov [rsi], rdi; lea rax, [rip + 3f]; mov [rsi + 8], rax\n"
             "1: call [rsi]; call rdi; jmp [rsi + 8]\n"
             "2: push rbp; mov rbp, rsp; inc ebx; leave; ret\n"
             "3: dec ecx; jnz 1b");
    assert_int_equal(get(RBX), 2 * LAPS);
    assert_int_equal(machine->instructions, 4 + 15 * LAPS);
    assert_int_equal(machine->words.count, 2 + COUNT_OF(lap) * LAPS);
    for (size_t i = 0; i < LAPS; i++)
        assert_memory_equal(machine->words.items + 2 + i * COUNT_OF(lap), lap, sizeof lap);
}

TEST(a_hot_loop_faults_precisely)
{
    assert_int_equal(RUN("1: inc ebx; mov [rsi], rbx; add rsi, 8; jmp 1b").reason, STOP_UNMAPPED);
    assert_int_equal(get(RBX), X86_DATA_SIZE / 8 + 1);
    assert_int_equal(machine->instructions, 4 * X86_DATA_SIZE / 8 + 1);
}

TEST(a_hot_loop_stops_at_its_budget)
{
    LOAD("1: inc ebx; jmp 1b");
    assert_int_equal(engine_run(machine->engine, 1000).reason, STOP_BUDGET);
    assert_int_equal(get(RBX), 500);
}

TEST(hot_code_that_is_rewritten_runs_anew)
{
    space_protect(machine->space, X86_CODE, X86_CODE + GUEST_PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
    set(RCX, 300);
    COMPLETE("1: add ebx, 1; cmp ecx, 101; jne 2f; mov byte ptr [rip + 1b + 2], 5; 2: dec ecx; jnz 1b");
    assert_int_equal(get(RBX), 200 + 5 * 100);
}

TEST(a_system_call_sets_rcx_and_r11)
{
    uint64_t start = LOAD("stc");
    assert_int_equal(x86_machine_run(machine).reason, STOP_SYSTEM_CALL);
    assert_int_equal(get(REGISTER_PC), start + 3);
    assert_int_equal(get(RCX), start + 3);
    assert_int_equal(get(R11), 0x203);
}

TEST(prefixes_that_processors_ignore_are_ignored)
{
    poke(X86_DATA + 8, 5);
    set(REGISTER_THREAD_POINTER, 8);
    set(R8, 7);
    COMPLETE("mov ebx, 1; .byte 0x41, 0x26; mov eax, ebx; .byte 0x41, 0x26; nop;"
             ".byte 0x64, 0x26; mov edx, [rsi]");
    assert_int_equal(get(RAX), 1);
    assert_int_equal(get(R8), 7);
    assert_int_equal(get(RDX), 5);

    COMPLETE("xor eax, eax; .byte 0x48; lahf");
    assert_int_equal(get(RAX) & 0xefff, 0x4600);
    COMPLETE(".byte 0x66, 0x48; jmp 1f; ud2; 1:");
}

TEST(a_jump_with_a_stray_prefix_is_refused)
{
    assert_int_equal(RUN(".byte 0x40, 0x40; jo 1f; 1:").reason, STOP_UNSUPPORTED);
    assert_int_equal(RUN(".byte 0x40, 0x26; ret").reason, STOP_UNSUPPORTED);
}

TEST(every_division_by_zero_is_a_divide_error)
{
    reopen(x86_machine_config()); /* cmocka has taken SIGFPE since the set-up. */
    for (int i = 0; i < 3; i++) {
        uint64_t start = LOAD("xor ecx, ecx; div ecx");
        assert_int_equal(x86_machine_run(machine).reason, STOP_DIVIDE);
        assert_int_equal(get(REGISTER_PC), start + 2);
    }
}

TEST(a_repeated_copy_is_one_instruction_with_two_spans)
{
    poke(X86_DATA + 96, 77);
    COMPLETE("lea rdi, [rsi + 1000]; mov ecx, 13; rep movsq");
    assert_int_equal(machine->instructions, 3);
    assert_trace(1, X86_DATA, 104, 1, X86_DATA + 1000, 104);
    assert_int_equal(peek(X86_DATA + 1096), 77);
}

TEST(a_masked_load_touches_only_its_lanes)
{
    require_host(X86_AVX2);
    set(RSI, DATA_END - 16);
    COMPLETE("mov eax, 0xd; kmovw k1, eax; vmovups zmm0%{k1%}, [rsi]");
    assert_trace(2, DATA_END - 16, 4, DATA_END - 8, 8);
}

TEST(a_masked_lane_that_is_on_can_fault)
{
    require_host(X86_AVX2);
    set(RSI, DATA_END - 16);
    struct stop stop = RUN("vpcmpeqd ymm1, ymm1, ymm1; vmaskmovps [rsi], ymm1, ymm1");
    assert_int_equal(stop.reason, STOP_UNMAPPED);
    assert_int_equal(stop.address, DATA_END);
    assert_int_equal(peek(DATA_END - 8), 0);
}

TEST(a_gather_touches_one_element_for_each_lane_that_is_on)
{
    require_host(X86_AVX2);
    poke(X86_DATA, 0x7fffffff00000064); /* The wild index is off. */
    poke(X86_DATA + 8, 0x00000009ffffffff);
    poke(X86_DATA + 16, 0x00000000ffffffff);
    poke(X86_DATA + 24, UINT64_MAX);
    COMPLETE("vmovdqu xmm1, [rsi]; vmovdqu xmm2, [rsi + 16]; vpgatherdd xmm0, [rsi + xmm1 * 4 + 64], xmm2");
    assert_trace(X86_DATA, X86_DATA + 16, 3, X86_DATA + 464, 4, X86_DATA + 60, 4, X86_DATA + 100, 4);
}

TEST(a_compressing_store_touches_as_many_elements_as_it_keeps)
{
    require_host(X86_AVX2);
    COMPLETE("mov eax, 0x8102; kmovw k1, eax; vcompressps [rsi]%{k1%}, zmm0");
    assert_trace(1, X86_DATA, 12);
}

TEST(prefetches_and_flushes_are_traced_and_a_prefetch_never_faults)
{
    COMPLETE("xor eax, eax; prefetcht0 [rax + 8]; clflush [rsi + 64]");
    assert_trace(8, X86_DATA + 64);
}

TEST(a_fault_within_a_run_keeps_what_came_before_it)
{
    set(RBX, 1);
    struct stop stop =
        RUN("movups [rsi], xmm0; mov ebx, 2; movups xmm1, [rsi + 8190]; mov ebx, 3; movups [rsi], xmm1");
    assert_int_equal(stop.reason, STOP_UNMAPPED);
    assert_int_equal(stop.address, DATA_END);
    assert_int_equal(stop.access, PROT_READ);
    assert_int_equal(get(RBX), 2);
    assert_int_equal(machine->instructions, 2);
    assert_trace(X86_DATA);
}

TEST(flags_survive_a_fault_between_a_compare_and_its_use)
{
    set(RDI, DATA_END);
    assert_int_equal(RUN("mov ebx, 0; cmp ebx, 1; mov rax, [rdi]; setl bl").reason, STOP_UNMAPPED);
    x86_machine_map(machine, DATA_END, GUEST_PAGE);
    assert_int_equal(x86_machine_run(machine).reason, STOP_SYSTEM_CALL);
    assert_int_equal(get(RBX), 1);
}

TEST(a_stub_heeds_a_protection_that_changed_since_it_last_ran)
{
    uint64_t start = LOAD("movups [rsi], xmm0");
    assert_int_equal(x86_machine_run(machine).reason, STOP_SYSTEM_CALL);
    space_protect(machine->space, X86_DATA, DATA_END, PROT_READ);
    set(REGISTER_PC, start);
    assert_int_equal(x86_machine_run(machine).reason, STOP_FORBIDDEN);
}

TEST(a_null_pointer_misses_an_empty_table_of_pages)
{
    assert_int_equal(RUN("xor eax, eax; movups xmm0, [rax]").reason, STOP_UNMAPPED);
    assert_int_equal(RUN("xor eax, eax; movups [rax + 4096], xmm0").reason, STOP_UNMAPPED);
}

TEST(an_operand_may_lie_across_two_arenas)
{
    const uint64_t border = UINT64_C(5) << 30;
    x86_machine_map(machine, border - GUEST_PAGE, 2 * GUEST_PAGE);
    set(RDI, border - 8);
    COMPLETE("movups xmm1, [rdi - 16]; pcmpeqb xmm0, xmm0; movups [rdi], xmm0; movups xmm1, [rdi - 8]\n"
             "movups [rsi], xmm1");
    assert_int_equal(peek(border), UINT64_MAX);
    assert_int_equal(peek(X86_DATA), 0);
    assert_int_equal(peek(X86_DATA + 8), UINT64_MAX);
}

TEST(a_stub_adds_the_thread_pointer)
{
    set(REGISTER_THREAD_POINTER, X86_DATA + 64);
    poke(X86_DATA + 56, 9);
    COMPLETE("movq xmm0, fs:[-8]; movq rbx, xmm0; rdfsbase rdx");
    assert_int_equal(get(RBX), 9);
    assert_int_equal(get(RDX), X86_DATA + 64);
    assert_trace(X86_DATA + 56);
}

TEST(the_guest_reads_its_own_code_unpatched)
{
    COMPLETE("1: paddd xmm0, xmm1; mov ebx, [rip + 1b]");
    assert_int_equal(get(RBX), 0xc1fe0f66);
}

TEST(a_repeated_store_that_faults_can_be_resumed)
{
    set(RDI, DATA_END - 24);
    assert_int_equal(RUN("mov eax, 7; mov ecx, 5; rep stosq").reason, STOP_UNMAPPED);
    assert_int_equal(get(RCX), 2);
    x86_machine_map(machine, DATA_END, GUEST_PAGE);
    assert_int_equal(x86_machine_run(machine).reason, STOP_SYSTEM_CALL);
    assert_trace(1, DATA_END, 16);
    assert_int_equal(peek(DATA_END + 8), 7);
}

TEST(a_downward_comparison_traces_what_it_compared)
{
    poke(X86_DATA + 96, 1);
    COMPLETE("add rsi, 100; lea rdi, [rsi + 200]; mov ecx, 50; std; repe cmpsb; cld");
    assert_trace(1, X86_DATA + 96, 5 | SPAN_DOWNWARD, 1, X86_DATA + 296, 5 | SPAN_DOWNWARD);
}

TEST(traps_become_their_stops)
{
    assert_int_equal(RUN("ud2").reason, STOP_ILLEGAL);
    assert_int_equal(RUN("hlt").reason, STOP_PROTECTION);
    assert_int_equal(RUN("out dx, al").reason, STOP_PROTECTION);
    assert_int_equal(RUN("mov rax, cr3").reason, STOP_PROTECTION);
    assert_int_equal(RUN("movaps xmm0, [rsi + 8]").reason, STOP_PROTECTION);
    assert_int_equal(RUN("mov dword ptr [rsi], -1; ldmxcsr [rsi]").reason, STOP_PROTECTION);
    uint64_t start = LOAD("int3");
    assert_int_equal(x86_machine_run(machine).reason, STOP_BREAKPOINT);
    assert_int_equal(get(REGISTER_PC), start + 1);
}

TEST(estimates_are_the_true_values_on_every_host)
{
    poke(X86_DATA, 0x4040000040800000);     /* 4, 3 */
    poke(X86_DATA + 8, 0xbf80000000000001); /* a denormal, which counts as zero, and -1 */
    COMPLETE("rcpps xmm0, [rsi]; rsqrtps xmm1, [rsi]; movaps [rsi + 16], xmm0; movaps [rsi + 32], xmm1\n"
             "rcpss xmm1, [rsi]; movaps [rsi + 48], xmm1");
    assert_int_equal(peek(X86_DATA + 16), 0x3eaaaaab3e800000);
    assert_int_equal(peek(X86_DATA + 24), 0xbf8000007f800000);
    assert_int_equal(peek(X86_DATA + 32), 0x3f13cd3a3f000000);
    assert_int_equal(peek(X86_DATA + 40), 0xffc000007f800000);
    assert_int_equal(peek(X86_DATA + 48), 0x3f13cd3a3e800000);
}

TEST(an_estimate_heeds_its_mask_and_broadcast)
{
    require_host(X86_AVX2);
    poke(X86_DATA, 0x4010000000000000); /* 4 */
    COMPLETE("mov eax, 0x82; kmovw k1, eax; vpternlogd zmm0, zmm0, zmm0, 0xff\n"
             "vrsqrt14pd zmm0%{k1%}, [rsi]%{1to8%}; vmovups [rsi + 64], zmm0");
    for (uint64_t lane = 0; lane < 8; lane++)
        assert_int_equal(peek(X86_DATA + 64 + 8 * lane),
                         lane == 1 || lane == 7 ? 0x3fe0000000000000 : UINT64_MAX);
}

/* The digests of x86_software_test.c have only the EVEX encodings. */
TEST(dot_products_run_in_their_vex_encodings)
{
    require_host(X86_AVX2);
    poke(X86_DATA, 0x7fffffff000000c8);     /* the sums so far: 200, and the largest */
    poke(X86_DATA + 8, 0x00000001ff030201); /* unsigned bytes, or words */
    poke(X86_DATA + 16, 0x00000001fe060504);
    COMPLETE("vpbroadcastq ymm1, [rsi + 8]; vpbroadcastq ymm2, [rsi + 16]\n"
             "vpbroadcastq ymm0, [rsi]; %{vex%} vpdpbusd ymm0, ymm1, ymm2; vmovups [rsi + 32], ymm0\n"
             "vpbroadcastq ymm0, [rsi]; %{vex%} vpdpwssds ymm0, ymm1, ymm2; vmovups [rsi + 64], ymm0");
    assert_int_equal(peek(X86_DATA + 56),
                     0x8000000000000000 | (uint32_t)(200 + 1 * 4 + 2 * 5 + 3 * 6 + 255 * -2));
    assert_int_equal(peek(X86_DATA + 88), 0x7fffffff00000000 | (200 + 0x0201 * 0x0504 + -253 * -506));
}

TEST(each_way_of_saving_vectors_restores_them)
{
#define AROUND(save, restore)                                                                    \
    "vpcmpeqd ymm9, ymm9, ymm9; mov eax, 0xee; xor edx, edx\n" save " [rsi]; vzeroall\n" restore \
    " [rsi]; vmovups [rsi + 4096], ymm9"
    require_host(X86_AVX2);
    COMPLETE(AROUND("xsave", "xrstor"));
    assert_int_equal(peek(X86_DATA + 4096 + 24), UINT64_MAX);
    assert_int_equal(peek(X86_DATA + 576 + 9 * 16), UINT64_MAX);
    COMPLETE(AROUND("xsavec", "xrstor"));
    assert_int_equal(peek(X86_DATA + 4096 + 24), UINT64_MAX);
    assert_int_equal(peek(X86_DATA + 520), 0x80000000000000e6);
    COMPLETE(AROUND("fxsave", "fxrstor"));
    assert_int_equal(peek(X86_DATA + 4096 + 8), UINT64_MAX);
    assert_int_equal(peek(X86_DATA + 4096 + 24), 0);
}

TEST(a_malformed_xsave_image_is_refused)
{
    poke(X86_DATA + 512, 1 << 9);
    assert_int_equal(RUN("mov eax, -1; xrstor [rsi]").reason, STOP_PROTECTION);
    uint8_t image[GUEST_PAGE];
    engine_save_vectors(machine->engine, image);
    image[27] = 1; /* the top of MXCSR */
    assert_false(engine_load_vectors(machine->engine, image));
}

TEST(the_x87_environment_holds_no_host_address)
{
    COMPLETE("fld dword ptr [rsi + 64]; fnstenv [rsi]");
    assert_int_equal((uint16_t)peek(X86_DATA), 0x37f);
    assert_int_equal((uint32_t)peek(X86_DATA + 12), 0);
    assert_int_equal((uint32_t)peek(X86_DATA + 20), 0);
}

TEST(time_and_randomness_come_from_the_configuration)
{
    COMPLETE("rdtsc; rdrand rbx; setc dil");
    assert_int_equal(get(RDX) << 32 | get(RAX), 0x1111111122222222);
    assert_int_equal(get(RBX), 0x3333333344444444);
    assert_int_equal(get(RDI), 1);
}

TEST(a_client_request_is_an_event)
{
    poke(X86_DATA, 0x43540002);
    COMPLETE("mov rax, rsi; mov edx, 5; rol rdi, 3; rol rdi, 13; rol rdi, 61; rol rdi, 51; xchg rbx, rbx");
    assert_int_equal(machine->client_request.value, 0x43540002);
    assert_int_equal(get(RDX), 5);
}

static uint32_t extended_features_at(const char *level)
{
    struct engine_config config = x86_machine_config();
    config.cpu.level = level;
    reopen(config);
    COMPLETE("mov eax, 7; xor ecx, ecx; cpuid");
    enum { AVX2 = 1 << 5, AVX512F = 1 << 16, SHA = 1 << 29 };
    return get(RBX) & (AVX2 | AVX512F | SHA);
}

TEST(cpuid_offers_the_level_asked_for)
{
    assert_int_equal(extended_features_at(NULL), 0x20);
    assert_int_equal(extended_features_at("x86-64-v2"), 0);
    assert_int_equal(extended_features_at("X86-64-V4"), 0x10020);
    assert_int_equal(extended_features_at("x86-64-v3+sha_ni"), 0x20000020);
    assert_int_equal(extended_features_at("full"), 0x20010020);
}

TEST(cpuid_describes_the_models_caches)
{
    COMPLETE("mov eax, 4; mov ecx, 2; cpuid; mov edi, ecx");
    uint64_t ways = (get(RBX) >> 22) + 1, line = (get(RBX) & 0xfff) + 1, sets = get(RDI) + 1;
    assert_int_equal(ways, 16);
    assert_int_equal(ways * line * sets, 1 << 20);
}

static void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("no '%s' in: %s", part, text);
}

TEST(a_level_that_is_unknown_or_too_high_is_refused)
{
    static const char *const cases[][2] = {
        {"avx2", "unknown --isa 'avx2'"},
        {"x86-64-v2+", "unknown --isa"},
        {"", "unknown --isa"},
        {"x86-64-v2", "needs ssse3, which everything lacks"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct engine_config config = x86_machine_config();
        config.cpu.features = "pni";
        config.cpu.level = cases[i][0];
        struct space *space = space_open();
        struct error error;
        assert_null(engine_open(&config, space, machine->trace, &error));
        assert_contains(error.message, cases[i][1]);
        space_close(space);
    }
}

TEST(an_instruction_that_the_model_lacks_is_named)
{
    struct engine_config config = x86_machine_config();
    config.cpu.features = "";
    reopen(config);
    struct stop stop = RUN("popcnt eax, ebx");
    assert_int_equal(stop.reason, STOP_UNSUPPORTED);
    assert_contains(stop.message,
                    "'popcnt eax, ebx' needs popcnt, which the modelled CPU, everything, lacks");
}

static void reopen_within(const char *host_isa, bool eager)
{
    struct engine_config config = x86_machine_config();
    config.host_isa = host_isa;
    config.eager = eager;
    reopen(config);
    set(RSI, X86_DATA);
}

#define SET_ZMM_0_TO_2 "vpternlogd zmm0, zmm0, zmm0, 0xff; vmovaps zmm1, zmm0; vmovaps zmm2, zmm0\n"

/* A bit for each of the first three vectors whose last quadword is not zero. */
static unsigned vectors_with_a_top(void)
{
    COMPLETE("vmovups [rsi], zmm0; vmovups [rsi + 64], zmm1; vmovups [rsi + 128], zmm2");
    return (peek(X86_DATA + 56) ? 1 : 0) | (peek(X86_DATA + 120) ? 2 : 0) | (peek(X86_DATA + 184) ? 4 : 0);
}

TEST(avx_clears_the_top_of_a_vector_that_the_host_cannot_hold)
{
    require_host(X86_AVX2);
    for (int eager = 0; eager <= 1; eager++) {
        reopen_within("x86-64-v3", eager);
        COMPLETE(SET_ZMM_0_TO_2 "vpaddd ymm0, ymm1, [rsi]; paddd xmm1, xmm2");
        assert_int_equal(vectors_with_a_top(), 6);
        COMPLETE("vzeroupper");
        assert_int_equal(vectors_with_a_top(), 0);
        COMPLETE(SET_ZMM_0_TO_2 "vzeroall");
        assert_int_equal(vectors_with_a_top(), 0);
    }
}

TEST(a_fault_leaves_the_tops_of_vectors_that_were_not_yet_written)
{
    require_host(X86_AVX2);
    for (int eager = 0; eager <= 1; eager++) {
        reopen_within("x86-64-v3", eager);
        COMPLETE(SET_ZMM_0_TO_2);
        assert_int_equal(RUN("vmovaps ymm0, ymm1; vmovaps ymm1, [0]; vmovaps ymm2, ymm0").reason,
                         STOP_UNMAPPED);
        assert_int_equal(vectors_with_a_top(), 6);
    }
}

TEST(software_traces_as_a_stub_does)
{
    require_host(X86_AVX2);
    reopen_within("x86-64-v3", false);
    COMPLETE(
        "mov eax, 6; kmovw k1, eax; vpaddd zmm0, zmm0, [rsi + 1]; mov rax, [rsi + 2]; kmovq [rsi + 3], k1\n"
        "vaddpd zmm0%{k1%}, zmm0, [rsi + 4]%{1to8%}; vpmovdw [rsi + 64]%{k1%}, zmm0\n"
        "vpermd zmm0%{k1%}, zmm0, [rsi]; vmovaps zmm0%{k2%}, [1]");
    assert_trace(X86_DATA + 1, X86_DATA + 2, X86_DATA + 3, 1, X86_DATA + 4, 8, 1, X86_DATA + 66, 4, 1,
                 X86_DATA, 64, 0);
}

TEST(what_neither_the_host_nor_software_has_is_named)
{
    require_host(X86_AVX2);
    reopen_within("x86-64-v3", false);
    assert_contains(RUN("vdpbf16ps zmm0, zmm1, zmm2").message, "needs avx512_bf16, which");
    assert_contains(RUN("vp2intersectd k0, zmm1, zmm2").message, "needs avx512_vp2intersect, which");
    assert_contains(RUN(".byte 0x62, 0xf5, 0x74, 0x48, 0x58, 0xc2 # vaddph").message,
                    "needs avx512_fp16, which");
    reopen_within("x86-64-v2", false);
    assert_contains(RUN("gf2p8mulb xmm0, xmm1").message, "needs gfni, which --host-isa x86-64-v2 leaves out");
}

TEST(instructions_outside_the_allow_list_never_reach_the_host)
{
    assert_int_equal(RUN("wrpkru").reason, STOP_UNSUPPORTED);
    assert_int_equal(RUN("xtest").reason, STOP_UNSUPPORTED);
    assert_int_equal(RUN(".byte 0x66; jnz 1f; 1:").reason, STOP_UNSUPPORTED);
    assert_int_equal(RUN("mov fs, eax").reason, STOP_UNSUPPORTED);
    assert_int_equal(RUN("int 0x80").reason, STOP_UNSUPPORTED);
    assert_int_equal(RUN("sgdt [rsi]").reason, STOP_UNSUPPORTED);
    assert_int_equal(RUN("push 0x100; popfq").reason, STOP_UNSUPPORTED);
}

TEST(stubs_are_never_writable_and_executable_at_once)
{
    COMPLETE("paddd xmm0, xmm1");
    FILE *maps = fopen("/proc/self/maps", "r");
    int executable = 0;
    for (char line[512], protection[5]; fgets(line, sizeof line, maps);) {
        if (strstr(line, "/SYSV") && sscanf(line, "%*s %4s", protection) == 1 && protection[2] == 'x') {
            assert_int_equal(protection[1], '-');
            executable++;
        }
    }
    fclose(maps);
    assert_int_equal(executable, 1);
}

int main(void)
{
#define ON_MACHINE(test) cmocka_unit_test_setup_teardown(test, open_machine, close_machine)
    const struct CMUnitTest tests[] = {
        ON_MACHINE(a_run_traces_its_accesses_in_order_among_unicorns),
        ON_MACHINE(flags_pass_into_and_out_of_a_run),
        ON_MACHINE(flags_survive_a_conditional_loop_that_runs_out),
        ON_MACHINE(a_loop_of_calls_traces_the_same_once_it_is_hot),
        ON_MACHINE(a_hot_loop_faults_precisely),
        ON_MACHINE(a_hot_loop_stops_at_its_budget),
        ON_MACHINE(hot_code_that_is_rewritten_runs_anew),
        ON_MACHINE(a_system_call_sets_rcx_and_r11),
        ON_MACHINE(prefixes_that_processors_ignore_are_ignored),
        ON_MACHINE(a_jump_with_a_stray_prefix_is_refused),
        ON_MACHINE(every_division_by_zero_is_a_divide_error),
        ON_MACHINE(a_repeated_copy_is_one_instruction_with_two_spans),
        ON_MACHINE(a_masked_load_touches_only_its_lanes),
        ON_MACHINE(a_masked_lane_that_is_on_can_fault),
        ON_MACHINE(a_gather_touches_one_element_for_each_lane_that_is_on),
        ON_MACHINE(a_compressing_store_touches_as_many_elements_as_it_keeps),
        ON_MACHINE(prefetches_and_flushes_are_traced_and_a_prefetch_never_faults),
        ON_MACHINE(a_fault_within_a_run_keeps_what_came_before_it),
        ON_MACHINE(flags_survive_a_fault_between_a_compare_and_its_use),
        ON_MACHINE(a_stub_heeds_a_protection_that_changed_since_it_last_ran),
        ON_MACHINE(a_null_pointer_misses_an_empty_table_of_pages),
        ON_MACHINE(an_operand_may_lie_across_two_arenas),
        ON_MACHINE(a_stub_adds_the_thread_pointer),
        ON_MACHINE(the_guest_reads_its_own_code_unpatched),
        ON_MACHINE(a_repeated_store_that_faults_can_be_resumed),
        ON_MACHINE(a_downward_comparison_traces_what_it_compared),
        ON_MACHINE(traps_become_their_stops),
        ON_MACHINE(estimates_are_the_true_values_on_every_host),
        ON_MACHINE(an_estimate_heeds_its_mask_and_broadcast),
        ON_MACHINE(dot_products_run_in_their_vex_encodings),
        ON_MACHINE(each_way_of_saving_vectors_restores_them),
        ON_MACHINE(a_malformed_xsave_image_is_refused),
        ON_MACHINE(the_x87_environment_holds_no_host_address),
        ON_MACHINE(time_and_randomness_come_from_the_configuration),
        ON_MACHINE(a_client_request_is_an_event),
        ON_MACHINE(cpuid_offers_the_level_asked_for),
        ON_MACHINE(cpuid_describes_the_models_caches),
        ON_MACHINE(a_level_that_is_unknown_or_too_high_is_refused),
        ON_MACHINE(an_instruction_that_the_model_lacks_is_named),
        ON_MACHINE(avx_clears_the_top_of_a_vector_that_the_host_cannot_hold),
        ON_MACHINE(a_fault_leaves_the_tops_of_vectors_that_were_not_yet_written),
        ON_MACHINE(software_traces_as_a_stub_does),
        ON_MACHINE(what_neither_the_host_nor_software_has_is_named),
        ON_MACHINE(instructions_outside_the_allow_list_never_reach_the_host),
        ON_MACHINE(stubs_are_never_writable_and_executable_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
