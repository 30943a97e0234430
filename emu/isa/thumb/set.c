/* Thumb behind the interface of every instruction set. */
#include "isa/set.h"
#include "isa/printer.h"
#include "isa/thumb/thumb.h"

struct thumb_printer {
    struct printer *printer;
    uint8_t it;
};

static void *open_printer(void)
{
    struct thumb_printer *state = NEW(struct thumb_printer);
    state->printer = printer_open(CS_ARCH_ARM, CS_MODE_THUMB | CS_MODE_MCLASS);
    return state;
}

static void close_printer(void *context)
{
    struct thumb_printer *state = context;
    printer_close(state->printer);
    free(state);
}

static bool is_whole(const uint8_t *code, size_t size)
{
    return size >= 2 && size >= thumb_length(code[1] << 8 | code[0]);
}

static bool decode(UNUSED void *state, const uint8_t *code, size_t size, struct instruction *instruction,
                   UNUSED struct form_key *key)
{
    if (!is_whole(code, size))
        return false;
    struct thumb_instruction decoded = thumb_decode(code, instruction->address, 0);
    *instruction = thumb_summarise(&decoded, code);
    return decoded.operation != T_UNKNOWN;
}

static void set_mode(void *context, uint8_t mode)
{
    struct thumb_printer *state = context;
    state->it = mode;
}

/* Capstone follows IT blocks by itself. So it is first shown one that covers just this instruction, and
 * afterwards enough nops to end any that this one begins. */
static bool print(void *context, const uint8_t *code, size_t size, uint64_t address,
                  struct instruction_text *text)
{
    enum { IT_OR_HINT = 0xbf, ONE_INSTRUCTION = 0x08, LONGEST_IT_BLOCK = 4 };
    struct thumb_printer *state = context;
    struct instruction_text unwanted;
    if (state->it)
        printer_print(state->printer, (uint8_t[]){(state->it & 0xf0) | ONE_INSTRUCTION, IT_OR_HINT}, 2, 0,
                      &unwanted);
    bool printed = is_whole(code, size) &&
                   printer_print(state->printer, code, thumb_length(code[1] << 8 | code[0]), address, text);
    for (int i = 0; (!printed || code[1] == IT_OR_HINT) && i < LONGEST_IT_BLOCK; i++)
        printer_print(state->printer, (uint8_t[]){0, IT_OR_HINT}, 2, 0, &unwanted);
    state->it = 0;
    return printed;
}

const struct instruction_set thumb_instruction_set = {
    .descriptor = {.elf_machine = EM_ARM, .default_model = "cortex-m4", .jumps_by_call = true},
    .open = open_printer,
    .close = close_printer,
    .decode = decode,
    .print = print,
    .set_mode = set_mode,
};
