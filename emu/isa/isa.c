#include "isa/isa.h"

#include "base/text.h"
#include "isa/set.h"

#define X(constant, prefix, name) [constant] = &prefix##_instruction_set,
static const struct instruction_set *const sets[ISA_COUNT] = {INSTRUCTION_SETS(X)};
#undef X

#define X(constant, prefix, name) [constant] = (name),
const char *const isa_names[ISA_COUNT] = {INSTRUCTION_SETS(X)};
#undef X

struct decoder {
    const struct instruction_set *set;
    void *state;
    struct names forms;
};

const struct isa_descriptor *isa_describe(enum isa isa)
{
    return &sets[isa]->descriptor;
}

enum isa isa_of_elf_machine(uint16_t machine)
{
    enum isa isa = 0;
    while (isa < ISA_COUNT && isa_describe(isa)->elf_machine != machine)
        isa++;
    return isa;
}

struct decoder *decoder_open(enum isa isa)
{
    struct decoder *decoder = NEW(struct decoder);
    decoder->set = sets[isa];
    decoder->state = decoder->set->open();
    return decoder;
}

void decoder_close(struct decoder *decoder)
{
    if (!decoder)
        return;
    decoder->set->close(decoder->state);
    names_clear(&decoder->forms);
    free(decoder);
}

bool decoder_decode(struct decoder *decoder, const uint8_t *code, size_t size, uint64_t address,
                    struct instruction *instruction)
{
    struct form_key key = {0};
    *instruction = (struct instruction){.address = address};
    if (!decoder->set->decode(decoder->state, code, size, instruction, &key))
        return false;
    memcpy(instruction->bytes, code, instruction->length);
    instruction->form = names_intern(&decoder->forms, key.text);
    return true;
}

struct instruction_text decoder_text(struct decoder *decoder, const uint8_t *code, size_t size,
                                     uint64_t address)
{
    struct instruction_text text;
    if (!decoder->set->print(decoder->state, code, size, address, &text))
        return (struct instruction_text){"(bad)"};
    return text;
}

struct instruction_text decoder_text_of(struct decoder *decoder, const struct instruction *instruction,
                                        uint64_t address)
{
    if (decoder->set->set_mode)
        decoder->set->set_mode(decoder->state, instruction->mode);
    return decoder_text(decoder, instruction->bytes, instruction->length, address);
}
