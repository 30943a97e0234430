/* x86-64 as an instruction set: facts from Zydis, and text from Capstone where it can be trusted. */
#include "base/text.h"
#include "isa/printer.h"
#include "isa/x86/facts.h"

struct x86_decoder {
    ZydisDecoder zydis;
    ZydisFormatter formatter;
    struct printer *printer;
    enum operation operations[ZYDIS_MNEMONIC_MAX_VALUE + 1]; /* OP_COUNT until first needed */
};

static void set_up_formatter(ZydisFormatter *formatter)
{
    /* As close to Capstone's style as Zydis's settings go. */
    static const struct {
        ZydisFormatterProperty property;
        ZyanUPointer value;
    } settings[] = {
        {ZYDIS_FORMATTER_PROP_FORCE_SIZE, ZYAN_TRUE},
        {ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE},
        {ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE},
        {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED},
    };
    ZydisFormatterInit(formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        ZydisFormatterSetProperty(formatter, settings[i].property, settings[i].value);
}

static void *open_decoder(void)
{
    struct x86_decoder *decoder = NEW(struct x86_decoder);
    x86_zydis_init(&decoder->zydis);
    set_up_formatter(&decoder->formatter);
    decoder->printer = printer_open(CS_ARCH_X86, CS_MODE_64);
    for (size_t i = 0; i < COUNT_OF(decoder->operations); i++)
        decoder->operations[i] = OP_COUNT;
    return decoder;
}

static void close_decoder(void *state)
{
    struct x86_decoder *decoder = state;
    printer_close(decoder->printer);
    free(decoder);
}

static enum operation find_operation(struct x86_decoder *decoder, const struct x86_decoded *decoded)
{
    if (decoded->info.meta.category == ZYDIS_CATEGORY_STRINGOP)
        return x86_repeats(decoded) ? OP_STRING : OP_COMPLEX;
    enum operation *known = &decoder->operations[decoded->info.mnemonic];
    if (*known == OP_COUNT)
        *known = x86_operation(decoded->info.mnemonic);
    return *known;
}

static uint8_t opcode_offset(const ZydisDecodedInstruction *info)
{
    enum { EVEX_BYTES = 4 };
    if (info->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX)
        return info->raw.prefix_count + info->raw.vex.size;
    if (info->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX)
        return info->raw.prefix_count + EVEX_BYTES;
    unsigned escapes =
        (info->opcode_map >= ZYDIS_OPCODE_MAP_0F) + (info->opcode_map >= ZYDIS_OPCODE_MAP_0F38);
    return info->raw.prefix_count + escapes;
}

static bool decode(void *state, const uint8_t *code, size_t size, struct instruction *instruction,
                   struct form_key *key)
{
    struct x86_decoder *decoder = state;
    struct x86_decoded decoded;
    if (!x86_zydis_decode(&decoder->zydis, code, size, &decoded))
        return false;
    instruction->length = decoded.info.length;
    instruction->opcode_offset = opcode_offset(&decoded.info);
    instruction->operation = find_operation(decoder, &decoded);
    x86_form_key(&decoded, key);
    x86_find_flow(&decoded, instruction);
    if (instruction->flow != FLOW_TRAP && !x86_is_nop(&decoded)) {
        x86_find_accesses(&decoded, instruction);
        x86_find_registers(&decoded, instruction);
    }
    x86_find_traits(&decoded, instruction);
    return true;
}

static bool print(void *state, const uint8_t *code, size_t size, uint64_t address,
                  struct instruction_text *text)
{
    struct x86_decoder *decoder = state;
    struct x86_decoded decoded;
    if (!x86_zydis_decode(&decoder->zydis, code, size, &decoded))
        return false;
    /* Capstone 4 knows only part of AVX-512, and scales some of its displacements wrongly. */
    if (decoded.info.encoding != ZYDIS_INSTRUCTION_ENCODING_EVEX &&
        printer_print(decoder->printer, code, decoded.info.length, address, text))
        return true;
    return ZYAN_SUCCESS(ZydisFormatterFormatInstruction(&decoder->formatter, &decoded.info, decoded.operands,
                                                        decoded.info.operand_count_visible, text->text,
                                                        sizeof text->text, address, NULL));
}

static int dwarf_register(uint8_t number)
{
    static const int numbers[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
    return number >= X86_GENERAL && number < X86_VECTOR ? numbers[number - X86_GENERAL] : -1;
}

/* A form is like "vfmadd231pd ymm,ymm,m256". */
static struct arithmetic arithmetic(const struct instruction *instruction, UNUSED unsigned sve_bits)
{
    const char *form = instruction->form->text;
    size_t length = strcspn(form, " ");
    const char *type = form + length - MIN(length, 2);
    bool is_typed = type[1] == 's' || type[1] == 'd', is_packed = is_typed && *type == 'p';
    bool is_scalar = (is_typed && *type == 's') || strstr(form, "cvtsi2") || strstr(form, "2si ") ||
                     strstr(form, "movd ") || strstr(form, "movq ") ||
                     instruction->traits & (TRAIT_REGISTER_COPY | TRAIT_ZERO_IDIOM);
    unsigned bytes = is_scalar             ? 0
                     : strstr(form, "zmm") ? 64
                     : strstr(form, "ymm") ? 32
                     : strstr(form, "xmm") ? 16
                                           : 0;
    unsigned lanes = is_packed ? bytes / (type[1] == 's' ? sizeof(float) : sizeof(double)) : 1;
    bool is_fused = text_starts_with(form, "vfm") || text_starts_with(form, "vfnm");
    const struct access *access = instruction->accesses;
    return (struct arithmetic){bytes, operation_is_float(instruction->operation) ? lanes << is_fused : 0,
                               access->lanes ?: bytes / MAX(access->size, 1)};
}

const struct instruction_set x86_64_instruction_set = {
    .descriptor = {.elf_machine = EM_X86_64,
                   .default_model = "zen5",
                   .stack_pointer = X86_RSP,
                   .frame_pointer = X86_RBP,
                   .register_stack = X86_X87,
                   .call_push = 8,
#ifdef __x86_64__
                   .assembler = "as",
#else
                   .assembler = "x86_64-linux-gnu-as",
#endif
                   .directives = ".intel_syntax noprefix",
                   .branches = "j[a-z]+|loop[a-z]*|call",
                   .arithmetic = arithmetic,
                   .register_name = x86_register_name,
                   .dwarf_register = dwarf_register},
    .open = open_decoder,
    .close = close_decoder,
    .decode = decode,
    .print = print,
};
