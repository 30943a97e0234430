/* The AArch64 backend's life, and its registers. */
#include <string.h>

#include "engine/aarch64/cpu.h"

enum { FRAME_POINTER = 29, LINK_REGISTER = 30, VECTOR_COUNT = 32 };

struct vector_image {
    uint32_t fpsr, fpcr;
    uint64_t vectors[VECTOR_COUNT][2];
};

static int unicorn_name(int number)
{
    switch (number) {
    case FRAME_POINTER:
        return UC_ARM64_REG_X29;
    case LINK_REGISTER:
        return UC_ARM64_REG_X30;
    case REGISTER_PC:
        return UC_ARM64_REG_PC;
    case REGISTER_SP:
        return UC_ARM64_REG_SP;
    case REGISTER_FLAGS:
        return UC_ARM64_REG_NZCV;
    case REGISTER_THREAD_POINTER:
        return UC_ARM64_REG_TPIDR_EL0;
    case REGISTER_GS_BASE:
        return UC_ARM64_REG_TPIDR_EL1; /* which the guest cannot see, as it has nothing of the kind */
    default:
        assert(number >= 0 && number < FRAME_POINTER);
        return UC_ARM64_REG_X0 + number;
    }
}

static uint64_t get(void *state, int number)
{
    const struct aarch64 *cpu = state;
    uint64_t value = 0;
    uc_reg_read(cpu->unicorn, unicorn_name(number), &value);
    return value;
}

static void set(void *state, int number, uint64_t value)
{
    const struct aarch64 *cpu = state;
    uc_reg_write(cpu->unicorn, unicorn_name(number), &value);
}

static void *open_cpu(struct engine *engine, struct running *running, const struct engine_config *config,
                      struct error *error)
{
    struct aarch64_identity identity;
    if (!aarch64_identify(&identity, &config->cpu, error))
        return NULL;
    struct aarch64 *cpu = NEW(struct aarch64);
    *cpu = (struct aarch64){engine, running, .config = *config, .identity = identity};
    catalog_fill(&cpu->catalog);
    return cpu;
}

static void set_up(void *state, uc_engine *unicorn)
{
    uint64_t vectors_enabled = 3 << 20;
    uc_ctl_set_cpu_model(unicorn, UC_CPU_ARM64_MAX);
    uc_reg_write(unicorn, UC_ARM64_REG_CPACR_EL1, &vectors_enabled);
    struct aarch64 *cpu = state;
    aarch64_add_hooks(cpu, unicorn);
    if (!cpu->fresh && (uc_context_alloc(unicorn, &cpu->fresh) || uc_context_save(unicorn, cpu->fresh)))
        out_of_memory();
}

/* One thread's store-exclusive must not pair with another's load. Unicorn has no other way to clear its
 * monitor. */
static void change_thread(void *state)
{
    const struct aarch64 *cpu = state;
    if (cpu->has_exclusives)
        uc_context_restore(cpu->unicorn, cpu->fresh);
}

static void enter(void *state, uc_engine *unicorn, struct space *space)
{
    struct aarch64 *cpu = state;
    cpu->unicorn = unicorn;
    cpu->space = space;
}

static void close_cpu(void *state)
{
    struct aarch64 *cpu = state;
    catalog_clear(&cpu->catalog);
    if (cpu->fresh)
        uc_context_free(cpu->fresh);
    free(cpu);
}

static void space_changed(UNUSED void *state, UNUSED uint64_t start, UNUSED uint64_t end)
{
}

static uint64_t return_address(void *state)
{
    return get(state, LINK_REGISTER);
}

static size_t vector_size(UNUSED const void *state)
{
    return sizeof(struct vector_image);
}

static void save_vectors(void *state, void *image)
{
    const struct aarch64 *cpu = state;
    struct vector_image saved;
    uc_reg_read(cpu->unicorn, UC_ARM64_REG_FPSR, &saved.fpsr);
    uc_reg_read(cpu->unicorn, UC_ARM64_REG_FPCR, &saved.fpcr);
    for (int i = 0; i < VECTOR_COUNT; i++)
        uc_reg_read(cpu->unicorn, UC_ARM64_REG_Q0 + i, saved.vectors[i]);
    memcpy(image, &saved, sizeof saved);
}

static bool load_vectors(void *state, const void *image)
{
    const struct aarch64 *cpu = state;
    struct vector_image loaded = {0};
    if (image)
        memcpy(&loaded, image, sizeof loaded);
    uc_reg_write(cpu->unicorn, UC_ARM64_REG_FPSR, &loaded.fpsr);
    uc_reg_write(cpu->unicorn, UC_ARM64_REG_FPCR, &loaded.fpcr);
    for (int i = 0; i < VECTOR_COUNT; i++)
        uc_reg_write(cpu->unicorn, UC_ARM64_REG_Q0 + i, loaded.vectors[i]);
    return true;
}

static uint64_t hwcap(const void *state)
{
    const struct aarch64 *cpu = state;
    return cpu->identity.advertised;
}

static const char *features(const void *state)
{
    const struct aarch64 *cpu = state;
    return cpu->identity.feature_names;
}

const struct backend aarch64_backend = {
    .arch = UC_ARCH_ARM64,
    .mode = UC_MODE_ARM,
    .pc_register = UC_ARM64_REG_PC,
    .sp_register = UC_ARM64_REG_SP,
    .argument_registers = {0, 1, 2, 3, 4, 5},
    .result_register = 0,
    .frame_register = 29,
    .filler = {0x00, 0x00, 0x00, 0x14},
    .filler_length = AARCH64_LENGTH,
    .open = open_cpu,
    .close = close_cpu,
    .set_up = set_up,
    .enter = enter,
    .change_thread = change_thread,
    .admit = aarch64_admit,
    .prepare = aarch64_prepare,
    .run_alone = aarch64_run_alone,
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
