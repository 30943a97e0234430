#include "engine/x86/register_transfer.h"

const int unicorn_registers[X86_GENERAL_COUNT] = {
    UC_X86_REG_RAX, UC_X86_REG_RCX, UC_X86_REG_RDX, UC_X86_REG_RBX, UC_X86_REG_RSP, UC_X86_REG_RBP,
    UC_X86_REG_RSI, UC_X86_REG_RDI, UC_X86_REG_R8,  UC_X86_REG_R9,  UC_X86_REG_R10, UC_X86_REG_R11,
    UC_X86_REG_R12, UC_X86_REG_R13, UC_X86_REG_R14, UC_X86_REG_R15,
};

/* A set of registers has a bit for each general one, and this for the flags. */
enum { FLAGS = 1 << X86_GENERAL_COUNT, EVERYTHING = 2 * FLAGS - 1 };

struct register_transfer {
    const struct host_block *host_block;
    unsigned borrowed, returned;
    uint16_t flipped; /* the flag that its trap has complemented */
};

/* The arguments of one of Unicorn's batch calls. */
struct batch {
    int count;
    int names[X86_GENERAL_COUNT + 1];
    void *values[X86_GENERAL_COUNT + 1];
};

static void fill_batch(struct x86 *cpu, unsigned registers, struct batch *batch)
{
    for (batch->count = 0; registers; registers &= registers - 1, batch->count++) {
        int number = __builtin_ctz(registers);
        bool is_general = number < X86_GENERAL_COUNT;
        batch->names[batch->count] = is_general ? unicorn_registers[number] : UC_X86_REG_RFLAGS;
        batch->values[batch->count] = is_general ? &cpu->frame.general[number] : &cpu->eflags;
    }
}

static void borrow(struct x86 *cpu, unsigned registers, uint16_t flipped)
{
    struct batch batch;
    fill_batch(cpu, registers, &batch);
    uc_reg_read_batch(cpu->unicorn, batch.names, batch.values, batch.count);
    if (registers & FLAGS) {
        cpu->eflags ^= flipped;
        cpu->frame.flags = cpu->eflags & STATUS_FLAGS;
    }
}

static void hand_back(struct x86 *cpu, unsigned registers)
{
    struct batch batch;
    fill_batch(cpu, registers, &batch);
    cpu->eflags = (cpu->eflags & ~STATUS_FLAGS) | cpu->frame.flags;
    uc_reg_write_batch(cpu->unicorn, batch.names, batch.values, batch.count);
}

void register_transfer_borrow_all(struct x86 *cpu)
{
    borrow(cpu, EVERYTHING, 0);
}

void register_transfer_return_all(struct x86 *cpu)
{
    hand_back(cpu, EVERYTHING);
}

struct register_transfer *register_transfer_make(struct x86 *cpu, const struct host_source *source,
                                                 bool in_trap)
{
    struct register_transfer *transfer = NEW(struct register_transfer);
    transfer->host_block = host_block_make(cpu, source);
    for (const struct x86_instruction *insn = source->insns; insn < source->insns + source->count; insn++) {
        transfer->borrowed |= insn->read.general & ~transfer->returned;
        transfer->returned |= insn->written.general;
        /* A fault may have to return even flags that the rest of the block would replace. */
        if (insn->flags_read || insn->flags_changed)
            transfer->borrowed |= FLAGS;
        if (insn->flags_changed & source->live_flags)
            transfer->returned |= FLAGS;
    }
    transfer->flipped = in_trap && transfer->returned & FLAGS ? FLAG_CARRY : 0;
    return *array_push(&cpu->owned) = transfer;
}

bool register_transfer_returns_flags(const struct register_transfer *transfer)
{
    return transfer->returned & FLAGS;
}

const struct instruction *register_transfer_execute(struct x86 *cpu, const struct register_transfer *transfer)
{
    const struct host_block *host_block = transfer->host_block;
    borrow(cpu, transfer->borrowed, transfer->flipped);
    size_t completed = host_block_execute(cpu, host_block);
    if (likely(completed == host_block->count)) {
        hand_back(cpu, transfer->returned);
        return NULL;
    }

    /* What is borrowed includes the registers in which a string instruction shows its progress. */
    unsigned changed = transfer->borrowed;
    for (size_t i = 0; i < completed; i++) {
        struct x86_instruction insn;
        x86_describe(&host_block->instructions[i], &insn);
        changed |= insn.written.general;
    }
    hand_back(cpu, changed);
    return &host_block->instructions[completed];
}
