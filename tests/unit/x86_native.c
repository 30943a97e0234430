#include "x86_native.h"

#include <cpuid.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>

#include "test.h"

enum { IMAGE_SIZE_OFFSET = 480, FIRST_EXTENDED = 2, LAST_EXTENDED = 7 };

static const int greg_names[X86_GENERAL_COUNT] = {
    REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
    REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
};
static const int ending_signals[] = {SIGILL, SIGSEGV, SIGBUS, SIGTRAP, SIGFPE};

static struct {
    uint64_t components;
    uint32_t offsets[LAST_EXTENDED + 1]; /* in the host's images */
    stack_t old_stack;
    uint8_t stack[1 << 17];

    struct x86_snapshot *state;
    gregset_t own_registers;
    uint8_t own_image[1 << 14];
} host;

static uint32_t image_size(const uint8_t *image)
{
    uint32_t size;
    memcpy(&size, image + IMAGE_SIZE_OFFSET, sizeof size);
    return MIN(size, sizeof host.own_image);
}

static void on_start(UNUSED int number, UNUSED siginfo_t *info, void *context)
{
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    uint8_t *image = (uint8_t *)machine->fpregs;
    const struct x86_snapshot *state = host.state;
    memcpy(host.own_registers, machine->gregs, sizeof host.own_registers);
    memcpy(host.own_image, image, image_size(image));

    for (int i = 0; i < X86_GENERAL_COUNT; i++)
        machine->gregs[greg_names[i]] = (greg_t)state->general[i];
    machine->gregs[REG_EFL] = (greg_t)state->flags;
    machine->gregs[REG_RIP] = (greg_t)state->pc;
    memcpy(image, state->image, offsetof(struct x86_legacy_area, unused));
    for (unsigned i = FIRST_EXTENDED; i <= LAST_EXTENDED; i++)
        if (host.components >> i & 1)
            memcpy(image + host.offsets[i], state->image + xsave_extent(i).offset, xsave_extent(i).size);
    image[PRESENT_OFFSET] |= host.components;
}

static void on_end(int number, UNUSED siginfo_t *info, void *context)
{
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    uint8_t *image = (uint8_t *)machine->fpregs;
    struct x86_snapshot *state = host.state;

    state->signal = number == SIGBUS ? SIGSEGV : number; /* as a wild stack pointer gives */
    for (int i = 0; i < X86_GENERAL_COUNT; i++)
        state->general[i] = machine->gregs[greg_names[i]];
    state->flags = machine->gregs[REG_EFL];
    state->pc = machine->gregs[REG_RIP];
    memset(state->image, 0, sizeof state->image);
    memcpy(state->image, image, offsetof(struct x86_legacy_area, unused));
    for (unsigned i = FIRST_EXTENDED; i <= LAST_EXTENDED; i++)
        if ((host.components & image[PRESENT_OFFSET]) >> i & 1)
            memcpy(state->image + xsave_extent(i).offset, image + host.offsets[i], xsave_extent(i).size);

    memcpy(machine->gregs, host.own_registers, sizeof host.own_registers);
    memcpy(image, host.own_image, image_size(host.own_image));
}

static void map_at(uintptr_t address, size_t size, int protection)
{
    void *wanted = (void *)address;
    assert_ptr_equal(mmap(wanted, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0),
                     wanted);
}

void x86_native_open(void)
{
    uint64_t features = x86_host_features();
    host.components = COMPONENTS_LEGACY | (features & X86_BIT(X86_AVX) ? COMPONENTS_AVX : 0) |
                      (features & X86_BIT(X86_AVX512F) ? COMPONENTS_AVX512 : 0);
    for (unsigned i = FIRST_EXTENDED, unused; i <= LAST_EXTENDED; i++)
        __cpuid_count(0xd, i, unused, host.offsets[i], unused, unused);

    map_at(X86_CODE, X86_CODE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC);
    map_at(X86_DATA - X86_GUARD, X86_DATA_SIZE + 2 * X86_GUARD, PROT_NONE);
    mprotect((void *)X86_DATA, X86_DATA_SIZE, PROT_READ | PROT_WRITE);
    sigaltstack(&(stack_t){.ss_sp = host.stack, .ss_size = sizeof host.stack}, &host.old_stack);
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = on_start, .sa_flags = SA_SIGINFO | SA_ONSTACK},
              NULL);
}

void x86_native_close(void)
{
    sigaltstack(&host.old_stack, NULL);
    munmap((void *)X86_CODE, X86_CODE_SIZE);
    munmap((void *)(X86_DATA - X86_GUARD), X86_DATA_SIZE + 2 * X86_GUARD);
}

uint64_t x86_native_components(void)
{
    return host.components;
}

void x86_native_run(struct x86_snapshot *state)
{
    struct sigaction ending = {.sa_sigaction = on_end, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    struct sigaction old[COUNT_OF(ending_signals)];
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        sigaction(ending_signals[i], &ending, &old[i]);

    host.state = state;
    memcpy((void *)X86_DATA, state->data, X86_DATA_SIZE);
    raise(SIGUSR1);
    memcpy(state->data, (void *)X86_DATA, X86_DATA_SIZE);

    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        sigaction(ending_signals[i], &old[i], NULL);
}
