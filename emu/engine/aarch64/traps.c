/* The AArch64 instructions that Unicorn must not run as they are. */
#include <sys/mman.h>

#include "base/text.h"
#include "engine/aarch64/cpu.h"
#include "isa/isa.h"

#define NOP 0xd503201fU
#define TRAP 0xd50b753fU /* ic ivau, xzr: Unicorn can hook it, and does not end its block there */
#define MOVE_CONSTANT 0xd2800000U

enum {
    DCZID = SYSTEM_REGISTER(3, 0, 0, 7),
    CNTVCT = SYSTEM_REGISTER(3, 14, 0, 2),
    SMALLEST_PAGE =
        1024, /* Unicorn ends its blocks at pages, and its pages are this small in some versions */
    REQUEST_RESULT_REGISTER = 3,
    REQUEST_BLOCK_REGISTER = 4,
};

/* ror x12 by 3, 13, 51 and 61, then orr x10, x10, x10 */
static const uint32_t client_request[] = {0x93cc0d8c, 0x93cc358c, 0x93cccd8c, 0x93ccf58c, 0xaa0a014a};

enum treatment {
    AS_IT_IS,
    AS_NOP,     /* Unicorn would wait, sign a pointer or end its block, for what has no effect here */
    AS_ADDRESS, /* Unicorn would report no access, or a wrong one */
    AS_EXCLUSIVE_STORE,
    AS_ID_READ,
};

static enum treatment treatment_of(const struct instruction *instruction)
{
    static const struct {
        const char *start; /* of the form's key */
        enum treatment treatment;
    } treatments[] = {
        {"nop", AS_NOP},
        {"dmb", AS_NOP},
        {"dsb", AS_NOP},
        {"isb", AS_NOP},
        {"ic ", AS_NOP},
        {"dc clean", AS_NOP},
        {"dc ", AS_ADDRESS},
        {"prfm", AS_ADDRESS},
        {"stx", AS_EXCLUSIVE_STORE},
        {"stlx", AS_EXCLUSIVE_STORE},
        {"mrs x,id", AS_ID_READ},
    };
    for (size_t i = 0; i < COUNT_OF(treatments); i++)
        if (text_starts_with(instruction->form->text, treatments[i].start))
            return treatments[i].treatment;
    return AS_IT_IS;
}

static unsigned system_register(const struct instruction *instruction)
{
    return bits_at(aarch64_word(instruction->bytes), 5, 16);
}

static bool is_client_request(const uint8_t *code, size_t size)
{
    return size >= sizeof client_request && memcmp(code, client_request, sizeof client_request) == 0;
}

/* The extension that it needs and that the model lacks or we cannot run; or NULL. */
static const char *missing_extension(const struct aarch64 *cpu, const struct instruction *instruction)
{
    unsigned size;
    const char *needed =
        catalog_find(&cpu->catalog, aarch64_word(instruction->bytes), &size)->group->extension;
    return needed && !(aarch64_feature(needed) & cpu->identity.modelled) ? needed : NULL;
}

enum admission aarch64_admit(void *state, const struct instruction *instruction, const uint8_t *following,
                             size_t size)
{
    bool alone = instruction->flow == FLOW_SYSTEM_CALL || instruction->flow == FLOW_TRAP ||
                 (treatment_of(instruction) == AS_ID_READ && system_register(instruction) != DCZID) ||
                 is_client_request(following, size) || missing_extension(state, instruction);
    return alone ? ADMIT_ALONE : ADMIT;
}

void aarch64_prepare(void *state, struct preparation *preparation)
{
    struct aarch64 *cpu = state;
    const struct instruction *instructions = preparation->block->instructions;
    uint64_t room = SMALLEST_PAGE - instructions[0].address % SMALLEST_PAGE;
    preparation->count = MIN(preparation->count, howmany(room, AARCH64_LENGTH));

    for (size_t i = 0; i < preparation->count; i++) {
        uint8_t *code = preparation->code + i * AARCH64_LENGTH;
        switch (treatment_of(&instructions[i])) {
        case AS_IT_IS:
            break;
        case AS_NOP:
            aarch64_put_word(code, NOP);
            break;
        case AS_ADDRESS:
            aarch64_put_word(code, TRAP);
            preparation->handlings[i] = HANDLE_TRAPPED;
            break;
        case AS_EXCLUSIVE_STORE:
            preparation->handlings[i] = HANDLE_IRREGULAR;
            cpu->has_exclusives = true;
            break;
        case AS_ID_READ: { /* DCZID, which memset reads on every large call */
            uint32_t words_log = __builtin_ctz(AARCH64_ZEROED_BYTES / 4);
            aarch64_put_word(code, MOVE_CONSTANT | words_log << 5 | register_at(aarch64_word(code), FIELD_D));
            break;
        }
        }
    }
}

static uint64_t value_of(const struct aarch64 *cpu, uint8_t number)
{
    if (number == NO_REGISTER)
        return 0;
    return engine_get(cpu->engine, number == AARCH64_SP ? REGISTER_SP : number - AARCH64_X0);
}

/* The program counter is exact in both hooks. */
static size_t running_index(const struct aarch64 *cpu)
{
    const struct block *block = cpu->running->block;
    return (engine_get(cpu->engine, REGISTER_PC) - block->instructions[0].address) / AARCH64_LENGTH;
}

/* Reports a prefetch or a flush, or does a dc zva. */
static uint32_t on_trap(UNUSED uc_engine *unicorn, UNUSED uc_arm64_reg operand,
                        UNUSED const uc_arm64_cp_reg *name, void *context)
{
    static const uint8_t zeros[AARCH64_ZEROED_BYTES];
    const struct aarch64 *cpu = context;
    struct running *running = cpu->running;
    if (running->stopping)
        return true;
    size_t index = running_index(cpu);
    const struct instruction *instruction = &running->block->instructions[index];
    const struct access *access = instruction->accesses;
    uint64_t address = value_of(cpu, access->base) + access->displacement +
                       aarch64_index_offset(instruction, value_of(cpu, access->index));
    if (access->kind == ACCESS_WRITE) {
        address = align_down(address, sizeof zeros);
        if (!space_write(cpu->space, address, zeros, sizeof zeros))
            engine_stop_at(cpu->engine, index,
                           engine_memory_fault(cpu->engine, address, sizeof zeros, PROT_WRITE));
    }
    *running->words++ = address;
    return true;
}

/* The decoder lets reserved values of some fields through, and atomics must be aligned. */
static void on_exception(UNUSED uc_engine *unicorn, uint32_t number, void *context)
{
    enum { UNDEFINED_INSTRUCTION = 1 };
    const struct aarch64 *cpu = context;
    const struct running *running = cpu->running;
    if (running->stopping)
        return;
    size_t index = running_index(cpu);
    const struct instruction *instruction = &running->block->instructions[index];
    struct stop stop = {.reason = STOP_ILLEGAL, .address = instruction->address};
    if (number != UNDEFINED_INSTRUCTION)
        stop =
            (struct stop){.reason = STOP_MISALIGNED, .address = value_of(cpu, instruction->accesses[0].base)};
    engine_stop_at(cpu->engine, index, stop);
}

void aarch64_add_hooks(struct aarch64 *cpu, uc_engine *unicorn)
{
    uc_hook hook;
    if (uc_hook_add(unicorn, &hook, UC_HOOK_INSN, on_trap, cpu, 1, 0, UC_ARM64_INS_SYS) ||
        uc_hook_add(unicorn, &hook, UC_HOOK_INTR, on_exception, cpu, 1, 0))
        fatal("Unicorn refuses a hook for AArch64");
}

static struct stop refuse(struct aarch64 *cpu, const struct instruction *instruction, const char *extension)
{
    struct decoder *decoder = decoder_open(ISA_AARCH64);
    struct instruction_text text =
        decoder_text(decoder, instruction->bytes, AARCH64_LENGTH, instruction->address);
    decoder_close(decoder);
    if (aarch64_feature(extension))
        error_set(
            &cpu->refusal,
            "'%s' needs %s, which the modelled CPU, %s, lacks. Choose a --cpu that has it, or build with "
            "-march=armv8-a",
            text.text, extension, cpu->identity.cpu.name);
    else
        error_set(
            &cpu->refusal,
            "'%s' needs %s, which Cyclometer cannot run. Build with -march=armv8.2-a, and -mtune in place "
            "of -mcpu",
            text.text, extension);
    return (struct stop){STOP_UNSUPPORTED, instruction->address, .message = cpu->refusal.message};
}

static bool read_system_register(const struct aarch64 *cpu, const struct instruction *instruction)
{
    uint64_t value;
    if (system_register(instruction) == CNTVCT)
        value = cpu->config.read_cycles(cpu->config.context);
    else if (!aarch64_read_id(&cpu->identity, system_register(instruction), &value))
        return false;
    if (instruction->destination_count)
        engine_set(cpu->engine, instruction->destinations[0] - AARCH64_X0, value);
    return true;
}

bool aarch64_run_alone(void *state, const struct instruction *instruction, UNUSED uint64_t **words,
                       struct stop *stop)
{
    struct aarch64 *cpu = state;
    const char *extension = missing_extension(cpu, instruction);
    if (extension) {
        *stop = refuse(cpu, instruction, extension);
        return false;
    }
    if (instruction->flow != FLOW_NEXT) {
        enum stop_reason reason = instruction->flow == FLOW_SYSTEM_CALL ? STOP_SYSTEM_CALL : STOP_BREAKPOINT;
        *stop = (struct stop){.reason = reason, .address = instruction->address};
        return false;
    }
    if (treatment_of(instruction) == AS_ID_READ) {
        *stop = (struct stop){.reason = STOP_ILLEGAL, .address = instruction->address};
        return read_system_register(cpu, instruction);
    }
    /* The whole of a client request counts as its first instruction. */
    engine_client_request(cpu->engine, engine_get(cpu->engine, REQUEST_BLOCK_REGISTER),
                          REQUEST_RESULT_REGISTER);
    engine_set(cpu->engine, REGISTER_PC, instruction->address + sizeof client_request);
    return true;
}
