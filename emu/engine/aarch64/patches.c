/* The AArch64 instructions that Unicorn must not run as they are. */
#include "base/text.h"
#include "engine/aarch64/cpu.h"
#include "isa/set.h"

#define NOP 0xd503201fU
#define TRAP 0xd50b753fU /* ic ivau, xzr: Unicorn can hook it, and does not end its block there */
#define RETURN 0xd65f03c0U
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
    AS_NOP,      /* Unicorn would wait, sign a pointer or end its block, for what has no effect here */
    AS_ADDRESS,  /* Unicorn would report no access, or a wrong one */
    AS_SOFTWARE, /* Unicorn does not know it */
    AS_RETURN,   /* Unicorn would check a signature that the nop for paciasp never made */
    AS_EXCLUSIVE_STORE,
    AS_ID_READ,
};

static const struct encoding *encoding_of(const struct aarch64 *cpu, const struct instruction *instruction)
{
    unsigned size;
    return catalog_find(&cpu->catalog, aarch64_word(instruction->bytes), &size);
}

static enum treatment treatment_of(const struct instruction *instruction, const struct encoding *encoding)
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
        {"reta", AS_RETURN},
        {"stx", AS_EXCLUSIVE_STORE},
        {"stlx", AS_EXCLUSIVE_STORE},
        {"mrs x,id", AS_ID_READ},
    };
    for (size_t i = 0; i < COUNT_OF(treatments); i++)
        if (text_starts_with(instruction->form->text, treatments[i].start))
            return treatments[i].treatment;
    return encoding->extension && mnemonic_matches("sve* i8mm bf16 fcma", encoding->extension) ? AS_SOFTWARE
                                                                                               : AS_IT_IS;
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
static const char *missing_extension(const struct aarch64 *cpu, const struct encoding *encoding)
{
    const char *needed = encoding->extension;
    return needed && !(aarch64_feature(needed) & cpu->identity.modelled) ? needed : NULL;
}

enum admission aarch64_admit(void *state, const struct instruction *instruction, const uint8_t *following,
                             size_t size)
{
    const struct encoding *encoding = encoding_of(state, instruction);
    bool alone =
        instruction->flow == FLOW_SYSTEM_CALL || instruction->flow == FLOW_TRAP ||
        (treatment_of(instruction, encoding) == AS_ID_READ && system_register(instruction) != DCZID) ||
        is_client_request(following, size) || missing_extension(state, encoding);
    return alone ? ADMIT_ALONE : ADMIT;
}

static struct method method_of(struct aarch64 *cpu, const struct encoding *encoding)
{
    struct method *method = map_get(&cpu->methods, (uintptr_t)encoding);
    if (!method) {
        map_put(&cpu->methods, (uintptr_t)encoding, method = NEW(struct method));
        *method = aarch64_method(encoding->mnemonic);
    }
    return *method;
}

static struct trapped trap_for(struct aarch64 *cpu, const struct instruction *instruction,
                               const struct encoding *encoding)
{
    struct trapped trapped = {aarch64_touch_line, .read = registers_read(instruction),
                              .written = registers_written(instruction)};
    if (treatment_of(instruction, encoding) == AS_ADDRESS)
        return trapped;
    trapped.operands = aarch64_operands(&cpu->catalog, instruction);
    if (instruction->access_count) {
        aarch64_prepare_transfer(&trapped, instruction);
    } else {
        trapped.run = aarch64_compute;
        trapped.method = aarch64_fit_method(method_of(cpu, encoding), &trapped.operands);
        trapped.uses_fpu = mnemonic_matches("f* bf* ?cvtf", encoding->mnemonic);
        assert(trapped.method.run);
    }
    return trapped;
}

void aarch64_prepare(void *state, struct preparation *preparation)
{
    struct aarch64 *cpu = state;
    const struct instruction *instructions = preparation->block->instructions;
    uint64_t room = SMALLEST_PAGE - instructions[0].address % SMALLEST_PAGE;
    preparation->count = MIN(preparation->count, howmany(room, AARCH64_LENGTH));

    ARRAY(struct trapped) traps = {0};
    for (size_t i = 0; i < preparation->count; i++) {
        uint8_t *code = preparation->code + i * AARCH64_LENGTH;
        const struct encoding *encoding = encoding_of(cpu, &instructions[i]);
        switch (treatment_of(&instructions[i], encoding)) {
        case AS_IT_IS:
            break;
        case AS_NOP:
            aarch64_put_word(code, NOP);
            break;
        case AS_RETURN:
            aarch64_put_word(code, RETURN);
            break;
        case AS_ADDRESS:
        case AS_SOFTWARE: {
            bool follows_another = traps.count && traps.items[traps.count - 1].index + 1U == i;
            if (follows_another)
                traps.items[traps.count - 1].is_last = false;
            struct trapped *trapped = array_push(&traps);
            *trapped = trap_for(cpu, &instructions[i], encoding);
            trapped->index = i;
            trapped->is_last = true;
            trapped->written_before = written_since_trap(preparation->block, preparation->handlings, i);
            aarch64_put_word(code, follows_another ? NOP : TRAP);
            preparation->handlings[i] = HANDLE_TRAPPED;
            break;
        }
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
    preparation->data = traps.items;
}

static struct stop refuse(struct aarch64 *cpu, const struct instruction *instruction, const char *extension)
{
    struct decoder *decoder = decoder_open(ISA_AARCH64);
    struct instruction_text text = decoder_text_of(decoder, instruction, instruction->address);
    decoder_close(decoder);
    if (aarch64_feature(extension))
        error_set(&cpu->refusal,
                  "'%s' needs %s, which the modelled CPU, %s, lacks. Choose a --cpu that has it, or build "
                  "for this one",
                  text.text, extension, cpu->identity.cpu.name);
    else
        error_set(&cpu->refusal,
                  "'%s' needs %s, which Cyclometer cannot run. Build without it, as -march=armv9-a does",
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
    const struct encoding *encoding = encoding_of(cpu, instruction);
    const char *extension = missing_extension(cpu, encoding);
    if (extension) {
        *stop = refuse(cpu, instruction, extension);
        return false;
    }
    if (instruction->flow != FLOW_NEXT) {
        enum stop_reason reason = instruction->flow == FLOW_SYSTEM_CALL ? STOP_SYSTEM_CALL : STOP_BREAKPOINT;
        *stop = (struct stop){.reason = reason, .address = instruction->address};
        return false;
    }
    if (treatment_of(instruction, encoding) == AS_ID_READ) {
        *stop = (struct stop){.reason = STOP_ILLEGAL, .address = instruction->address};
        return read_system_register(cpu, instruction);
    }
    /* The whole of a client request counts as its first instruction. */
    engine_client_request(cpu->engine, engine_get(cpu->engine, REQUEST_BLOCK_REGISTER),
                          REQUEST_RESULT_REGISTER);
    engine_set(cpu->engine, REGISTER_PC, instruction->address + sizeof client_request);
    return true;
}
