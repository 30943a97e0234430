/* The AArch64 backend's life. */
#include "engine/aarch64/cpu.h"

static void *open_cpu(struct engine *engine, struct running *running, const struct engine_config *config,
                      struct error *error)
{
    struct aarch64_identity identity;
    if (!aarch64_identify(&identity, &config->cpu, error))
        return NULL;
    struct aarch64 *cpu = NEW(struct aarch64);
    *cpu = (struct aarch64){engine, running, .config = *config, .identity = identity};
    cpu->registers.vector_bytes = MAX(config->cpu.sve_bits / 8, SEGMENT_BYTES);
    cpu->stale = ~(register_set)0;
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
    map_free_values(&cpu->methods);
    if (cpu->fresh)
        uc_context_free(cpu->fresh);
    free(cpu);
}

static void space_changed(UNUSED void *state, UNUSED uint64_t start, UNUSED uint64_t end)
{
}

static uint64_t return_address(void *state)
{
    return aarch64_get(state, AARCH64_LR - AARCH64_X0);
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
    .tag_bits = AARCH64_TAG_BITS,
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
    .get = aarch64_get,
    .set = aarch64_set,
    .return_address = return_address,
    .vector_size = aarch64_vector_size,
    .save_vectors = aarch64_save_vectors,
    .load_vectors = aarch64_load_vectors,
    .hwcap = hwcap,
    .features = features,
};
