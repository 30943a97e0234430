/* The x86-64 backend's life, and its registers. */
#include <string.h>

#include "engine/x86/hot.h"
#include "engine/x86/memory.h"
#include "engine/x86/register_transfer.h"
#include "engine/x86/traps.h"
#include "engine/x86/xsave.h"

static int unicorn_name(int number)
{
    switch (number) {
    case REGISTER_PC:
        return UC_X86_REG_RIP;
    case REGISTER_SP:
        return UC_X86_REG_RSP;
    case REGISTER_FLAGS:
        return UC_X86_REG_RFLAGS;
    case REGISTER_THREAD_POINTER:
        return UC_X86_REG_FS_BASE;
    case REGISTER_GS_BASE:
        return UC_X86_REG_GS_BASE;
    default:
        assert(number >= 0 && number < X86_GENERAL_COUNT);
        return unicorn_registers[number];
    }
}

static uint64_t get(void *state, int number)
{
    const struct x86 *cpu = state;
    if (cpu->is_hot && number == REGISTER_PC)
        return cpu->frame.next;
    if (cpu->is_hot && (number == REGISTER_SP || number < X86_GENERAL_COUNT))
        return cpu->frame.general[number == REGISTER_SP ? RSP : number];
    uint64_t value;
    uc_reg_read(cpu->unicorn, unicorn_name(number), &value);
    return value;
}

static void set(void *state, int number, uint64_t value)
{
    struct x86 *cpu = state;
    if (number == REGISTER_FLAGS)
        value = x86_user_flags(value);
    else if (number == REGISTER_THREAD_POINTER)
        cpu->frame.segment_bases[SEGMENT_FS] = value;
    else if (number == REGISTER_GS_BASE)
        cpu->frame.segment_bases[SEGMENT_GS] = value;
    uc_reg_write(cpu->unicorn, unicorn_name(number), &value);
}

static void close_cpu(void *state)
{
    struct x86 *cpu = state;
    traps_close(cpu);
    array_each(item, &cpu->owned)
        free(*item);
    free(cpu->owned.items);
    free(cpu->hot_blocks.items);
    host_close(&cpu->host);
    free(cpu->known_pages.items);
    free(cpu->used_links.items);
    munmap(cpu, sizeof *cpu);
}

static void *open_cpu(struct engine *engine, struct running *running, const struct engine_config *config,
                      struct error *error)
{
    /* This aligns the vectors, and spends no memory on the unused parts of the tables of pages. */
    struct x86 *cpu = mmap(NULL, sizeof *cpu, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (cpu == MAP_FAILED)
        out_of_memory();
    cpu->engine = engine;
    cpu->running = running;
    cpu->config = *config;
    cpu->host_features = x86_host_features();
    if ((config->host_isa && !x86_limit_host(&cpu->host_features, config->host_isa, error)) ||
        !x86_identify(&cpu->identity, &config->cpu, error) || !host_open(&cpu->host, error)) {
        close_cpu(cpu);
        return NULL;
    }
    traps_open(cpu);
    xsave_reset(&cpu->frame);
    return cpu;
}

static void set_up(void *state, uc_engine *unicorn)
{
    uc_ctl_set_cpu_model(unicorn, UC_CPU_X86_EPYC_ROME); /* The default differs between versions. */
    traps_add_hook(state, unicorn);
    uc_reg_write(unicorn, UC_X86_REG_RFLAGS, &(uint64_t){x86_user_flags(0)});
}

static void enter(void *state, uc_engine *unicorn, struct space *space)
{
    struct x86 *cpu = state;
    cpu->unicorn = unicorn;
    cpu->space = space;
    hot_unlink_all(cpu);
    x86_forget_pages(cpu);
}

static void space_changed(void *state, uint64_t start, uint64_t end)
{
    x86_forget_range(state, start, end);
}

static uint64_t return_address(void *state)
{
    const struct x86 *cpu = state;
    uint64_t address = 0;
    space_read(cpu->space, get(state, RSP), &address, sizeof address);
    return address;
}

static size_t vector_size(const void *state)
{
    const struct x86 *cpu = state;
    return xsave_size(cpu->identity.components, false);
}

static void save_vectors(void *state, void *image)
{
    const struct x86 *cpu = state;
    memset(image, 0, vector_size(cpu));
    xsave_store(&cpu->frame, image, cpu->identity.components, false);
}

static bool load_vectors(void *state, const void *image)
{
    struct x86 *cpu = state;
    uint64_t components = cpu->identity.components;
    if (image)
        return xsave_load_size(image, components, components) && xsave_load(&cpu->frame, image, components);
    xsave_reset(&cpu->frame);
    return true;
}

static uint64_t hwcap(const void *state)
{
    const struct x86 *cpu = state;
    return x86_cpuid(&cpu->identity, 1, 0).words[CPUID_EDX];
}

static const char *features(const void *state)
{
    const struct x86 *cpu = state;
    return cpu->identity.feature_names;
}

const struct backend x86_64_backend = {
    .arch = UC_ARCH_X86,
    .mode = UC_MODE_64,
    .pc_register = UC_X86_REG_RIP,
    .sp_register = UC_X86_REG_RSP,
    .argument_registers = {RDI, RSI, RDX, RCX, R8, R9},
    .result_register = RAX,
    .frame_register = RBP,
    .filler = {0xeb, 0xfe},
    .filler_length = 2,
    .breakpoint_completes = true,
    .open = open_cpu,
    .close = close_cpu,
    .set_up = set_up,
    .enter = enter,
    .admit = traps_admit,
    .prepare = traps_prepare,
    .run_alone = traps_run_alone,
    .compile = hot_compile,
    .run_compiled = hot_run,
    .link = hot_link,
    .space_changed = space_changed,
    .get = get,
    .set = set,
    .return_address = return_address,
    .vector_size = vector_size,
    .save_vectors = save_vectors,
    .load_vectors = load_vectors,
    .hwcap = hwcap,
    .features = features,
};
