/* A trap is a cpuid instruction and then nops, written over instructions that Unicorn cannot run. Unicorn
 * calls a hook for cpuid with the registers and flags up to date, and then goes on with the same block. */
#include "engine/x86/traps.h"

#include <string.h>

#include "engine/x86/refusal.h"
#include "engine/x86/register_transfer.h"
#include "isa/x86/emitter.h"

static const uint8_t cmc[] = {0xf5}, cpuid[] = {0x0f, 0xa2};

/* rol rdi by 3, 13, 61 and 51, then xchg rbx, rbx */
static const uint8_t client_request[] = {0x48, 0xc1, 0xc7, 0x03, 0x48, 0xc1, 0xc7, 0x0d, 0x48, 0xc1,
                                         0xc7, 0x3d, 0x48, 0xc1, 0xc7, 0x33, 0x48, 0x87, 0xdb};

/* Each instruction is asked about twice in quick succession, so the latest answers are kept. */
enum { DESCRIBED_COUNT = 512 };
struct described {
    uint64_t address;
    uint8_t bytes[MAX_INSTRUCTION_BYTES], length;
    struct x86_instruction insn;
};

const struct x86_instruction *x86_describe_cached(struct x86 *cpu, const struct instruction *instruction)
{
    struct described *known = &cpu->described[instruction->address % DESCRIBED_COUNT];
    if (known->address != instruction->address || known->length != instruction->length ||
        memcmp(known->bytes, instruction->bytes, instruction->length) != 0) {
        known->address = instruction->address;
        known->length = instruction->length;
        memcpy(known->bytes, instruction->bytes, instruction->length);
        x86_describe(instruction, &known->insn);
    }
    return &known->insn;
}

static bool is_client_request(const uint8_t *code, size_t size)
{
    return size >= sizeof client_request && memcmp(code, client_request, sizeof client_request) == 0;
}

static bool has_room_for_trap(const struct instruction *instruction, const struct x86_instruction *insn)
{
    return instruction->length >= sizeof cpuid + (insn->flags_changed ? sizeof cmc : 0);
}

enum admission traps_admit(void *state, const struct instruction *instruction, const uint8_t *following,
                           size_t size)
{
    struct x86 *cpu = state;
    const struct x86_instruction *insn = x86_describe_cached(cpu, instruction);
    if (insn->method >= METHOD_CPUID || !x86_can_run(cpu, insn) || is_client_request(following, size))
        return ADMIT_ALONE;
    return insn->unicorn_can || has_room_for_trap(instruction, insn) ? ADMIT : ADMIT_ALONE_UNTIL_HOT;
}

/* The end of the trap that starts at `first`: just after the last instruction that Unicorn cannot run. */
static size_t find_end(const struct x86_instruction *insns, size_t first, size_t count)
{
    size_t end = first + 1;
    for (size_t i = end; i < count && insns[i].method != METHOD_UNICORN; i++)
        if (!insns[i].unicorn_can)
            end = i + 1;
    return end;
}

static struct emitter emitter_at(const struct preparation *preparation, size_t index)
{
    const struct instruction *instructions = preparation->block->instructions;
    return (struct emitter){preparation->code + (instructions[index].address - instructions[0].address)};
}

static struct register_transfer *set_trap(struct x86 *cpu, struct preparation *preparation,
                                          const struct x86_instruction *insns, size_t first, size_t end)
{
    const struct block *block = preparation->block;
    uint16_t live_flags = x86_live_before_all(insns + end, preparation->count - end, STATUS_FLAGS);
    struct host_source source = {block->instructions + first, insns + first, end - first, live_flags, NULL};
    struct register_transfer *transfer = register_transfer_make(cpu, &source, true);

    struct emitter out = emitter_at(preparation, first);
    const uint8_t *limit = emitter_at(preparation, end - 1).next + block->instructions[end - 1].length;
    if (register_transfer_returns_flags(transfer))
        emit_bytes(&out, cmc, sizeof cmc);
    emit_bytes(&out, cpuid, sizeof cpuid);
    assert(out.next <= limit);
    emit_nops(&out, limit - out.next);
    for (size_t i = first; i < end; i++)
        preparation->handlings[i] = HANDLE_TRAPPED;
    return transfer;
}

/* Within a block Unicorn keeps part of the flags' meaning in its translator, so a memory fault would lose
 * them. This takes from it the accesses that flags must survive, and returns how many instructions the
 * block can keep: at the start of a block the flags are safe. */
static size_t protect_flags(const struct block *block, struct x86_instruction *insns)
{
    /* No compiler passes flags through a call, a return or a jump table, and only a handler that resumes
     * could tell. */
    enum flow flow = block->instructions[block->count - 1].flow;
    uint16_t live[MAX_BLOCK_INSTRUCTIONS + 1];
    live[block->count] = flow >= FLOW_INDIRECT_JUMP && flow <= FLOW_RETURN ? 0 : STATUS_FLAGS;
    for (size_t i = block->count; i--;)
        live[i] = x86_live_before(&insns[i], live[i + 1]);

    bool touched = false;
    for (size_t i = 0; i < block->count; i++) {
        struct x86_instruction *insn = &insns[i];
        /* loope and loopne lose them too, when the count runs out. */
        if (touched && insn->method == METHOD_UNICORN && block->instructions[i].flow != FLOW_NEXT &&
            insn->flags_read)
            return i;
        touched |= insn->flags_changed || insn->flags_read & STATUS_FLAGS;
        if (!touched || !live[i] || !block->instructions[i].access_count || !insn->unicorn_can)
            continue;
        if (insn->method != METHOD_UNICORN && has_room_for_trap(&block->instructions[i], insn))
            insn->unicorn_can = false;
        else if (i)
            return i;
    }
    return block->count;
}

void traps_prepare(void *state, struct preparation *preparation)
{
    struct x86 *cpu = state;
    const struct block *block = preparation->block;
    struct x86_instruction insns[MAX_BLOCK_INSTRUCTIONS];
    for (size_t i = 0; i < block->count; i++)
        insns[i] = *x86_describe_cached(cpu, &block->instructions[i]);
    preparation->count = protect_flags(block, insns);

    ARRAY(struct register_transfer *) transfers = {0};
    for (size_t first = 0, end; first < preparation->count; first = end) {
        end = first + 1;
        if (!insns[first].unicorn_can) {
            if (!cpu->config.stepwise)
                end = find_end(insns, first, preparation->count);
            struct register_transfer *transfer = set_trap(cpu, preparation, insns, first, end);
            *array_push(&transfers) = transfer;
        } else if (insns[first].method == METHOD_NOP) {
            /* Unicorn lacks some nops, and ends its block at pause. */
            struct emitter out = emitter_at(preparation, first);
            emit_nops(&out, block->instructions[first].length);
        }
    }
    preparation->data = transfers.items;
}

static int on_trap(UNUSED uc_engine *unicorn, void *context)
{
    struct x86 *cpu = context;
    struct running *running = cpu->running;
    if (likely(!running->stopping)) {
        struct register_transfer *const *transfers = running->data;
        cpu->frame.words = running->words;
        const struct instruction *failed = register_transfer_execute(cpu, transfers[running->traps++]);
        running->words = cpu->frame.words;
        if (unlikely(failed))
            engine_stop_at(cpu->engine, failed - running->block->instructions, cpu->stop);
    }
    return true; /* Skip Unicorn's own cpuid. */
}

/* The whole sequence counts as its first instruction. */
static bool take_client_request(struct x86 *cpu, const struct instruction *instruction)
{
    uint8_t code[sizeof client_request];
    if (instruction->bytes[0] != client_request[0] ||
        !space_read(cpu->space, instruction->address, code, sizeof code) ||
        !is_client_request(code, sizeof code))
        return false;
    engine_client_request(cpu->engine, engine_get(cpu->engine, RAX), RDX);
    engine_set(cpu->engine, REGISTER_PC, instruction->address + sizeof client_request);
    return true;
}

static bool execute_alone(struct x86 *cpu, const struct instruction *instruction)
{
    struct register_transfer *transfer = map_get(&cpu->alone_transfers, (uintptr_t)instruction);
    if (!transfer) {
        const struct x86_instruction *insn = x86_describe_cached(cpu, instruction);
        if (!x86_can_run(cpu, insn))
            return x86_refuse(cpu, instruction, insn);
        transfer = register_transfer_make(
            cpu, &(struct host_source){instruction, insn, 1, STATUS_FLAGS, NULL}, false);
        map_put(&cpu->alone_transfers, (uintptr_t)instruction, transfer);
    }
    return !register_transfer_execute(cpu, transfer);
}

bool traps_run_alone(void *state, const struct instruction *instruction, uint64_t **words, struct stop *stop)
{
    struct x86 *cpu = state;
    cpu->frame.words = *words;
    if (take_client_request(cpu, instruction) || execute_alone(cpu, instruction)) {
        *words = cpu->frame.words;
        return true;
    }
    *stop = cpu->stop;
    return false;
}

void traps_open(struct x86 *cpu)
{
    cpu->described = allocate(DESCRIBED_COUNT, sizeof *cpu->described);
}

void traps_add_hook(struct x86 *cpu, uc_engine *unicorn)
{
    uc_hook hook;
    uc_err failure = uc_hook_add(unicorn, &hook, UC_HOOK_INSN, on_trap, cpu, 1, 0, UC_X86_INS_CPUID);
    if (failure)
        fatal("Unicorn refuses a hook: %s", uc_strerror(failure));
}

void traps_close(struct x86 *cpu)
{
    map_clear(&cpu->alone_transfers);
    free(cpu->described);
}
