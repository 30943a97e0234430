/* Unicorn's calls to the backend: for a trap that was patched in, and for an exception. */
#include <sys/mman.h>

#include "engine/aarch64/cpu.h"

bool aarch64_compute(struct aarch64 *cpu, const struct trapped *trapped,
                     UNUSED const struct instruction *instruction, UNUSED struct stop *stop)
{
    aarch64_run_method(trapped->method, &trapped->operands, &cpu->registers);
    return true;
}

/* Reports a prefetch or a flush, or does a dc zva. */
bool aarch64_touch_line(struct aarch64 *cpu, UNUSED const struct trapped *trapped,
                        const struct instruction *instruction, struct stop *stop)
{
    static const uint8_t zeros[AARCH64_ZEROED_BYTES];
    const struct access *access = instruction->accesses;
    const uint64_t *values = cpu->registers.values;
    uint64_t address = aarch64_untagged(values[access->base] + access->displacement +
                                        aarch64_index_offset(instruction, values[access->index]));
    if (access->kind == ACCESS_WRITE) {
        address = align_down(address, sizeof zeros);
        if (!space_write(cpu->space, address, zeros, sizeof zeros)) {
            *stop = engine_memory_fault(cpu->engine, address, sizeof zeros, PROT_WRITE);
            return false;
        }
    }
    *cpu->running->words++ = address;
    return true;
}

static uint32_t read_word(const struct aarch64 *cpu, int name)
{
    uint32_t value;
    uc_reg_read(cpu->unicorn, name, &value);
    return value;
}

static uint32_t on_trap(UNUSED uc_engine *unicorn, UNUSED uc_arm64_reg operand,
                        UNUSED const uc_arm64_cp_reg *name, void *context)
{
    struct aarch64 *cpu = context;
    struct running *running = cpu->running;
    if (running->stopping)
        return true;
    const struct trapped *traps = running->data, *trapped;
    aarch64_note_writes(cpu, traps[running->traps].written_before);

    register_set changed = 0;
    bool has_fpu = false, completed;
    uint32_t fpsr = 0;
    struct stop stop;
    do {
        trapped = &traps[running->traps++];
        if (trapped->uses_fpu && !has_fpu) {
            fpsr = read_word(cpu, UC_ARM64_REG_FPSR);
            cpu->registers.fpu = fpu_of(read_word(cpu, UC_ARM64_REG_FPCR), fpsr);
            has_fpu = true;
        }
        if (trapped->read & cpu->stale)
            aarch64_fetch(cpu, trapped->read);
        completed = trapped->run(cpu, trapped, &running->block->instructions[trapped->index], &stop);
        changed |= completed ? trapped->written : 0;
        cpu->stale &= ~changed;
        /* Unicorn may have ended the block sooner than it was prepared for. */
    } while (completed && !trapped->is_last && trapped->index + 1U < running->block->count);

    aarch64_give_back(cpu, changed);
    if (has_fpu && cpu->registers.fpu.raised != fpsr)
        uc_reg_write(cpu->unicorn, UC_ARM64_REG_FPSR, &cpu->registers.fpu.raised);
    if (!completed)
        engine_stop_at(cpu->engine, trapped->index, stop);
    return true;
}

/* The decoder lets reserved values of some fields through, and atomics must be aligned. */
static void on_exception(UNUSED uc_engine *unicorn, uint32_t number, void *context)
{
    enum { UNDEFINED_INSTRUCTION = 1 };
    struct aarch64 *cpu = context;
    if (cpu->running->stopping)
        return;
    const struct block *block = cpu->running->block;
    size_t index = (aarch64_get(cpu, REGISTER_PC) - block->instructions[0].address) / AARCH64_LENGTH;
    const struct instruction *instruction = &block->instructions[index];
    struct stop stop = {.reason = STOP_ILLEGAL, .address = instruction->address};
    if (number != UNDEFINED_INSTRUCTION) {
        const struct access *access = instruction->accesses;
        uint64_t base =
            aarch64_get(cpu, access->base == AARCH64_SP ? REGISTER_SP : access->base - AARCH64_X0);
        stop = (struct stop){.reason = STOP_MISALIGNED,
                             .address = aarch64_untagged(base + access->displacement)};
    }
    engine_stop_at(cpu->engine, index, stop);
}

void aarch64_add_hooks(struct aarch64 *cpu, uc_engine *unicorn)
{
    uc_hook hook;
    if (uc_hook_add(unicorn, &hook, UC_HOOK_INSN, on_trap, cpu, 1, 0, UC_ARM64_INS_SYS) ||
        uc_hook_add(unicorn, &hook, UC_HOOK_INTR, on_exception, cpu, 1, 0))
        fatal("Unicorn refuses a hook for AArch64");
}
