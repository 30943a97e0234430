/* AArch64 as an instruction set. Its forms' keys look like these:
 *
 *     add x,x,imm     add w,w,w,lsl     ldr q,m+post     b.cond rel     fmla v.4s,v.4s,lane.s
 *     add z.s,p/m,z.s,z.s     ld1w z.s,p/z,m+scaled     st1d z.d,p,m+zindex
 *
 * They use the base mnemonic (subs for cmp, ubfm for lsl), except for aliases that cost less. */
#include "base/text.h"
#include "isa/aarch64/reading.h"
#include "isa/printer.h"

static const struct operation_rule integer_rules[] = {
    {OP_NOP, "nop"},
    {OP_BRANCH, "b bl b.cond br blr ret* ?bz ?bnz"},
    {OP_MOVE, "mov ld* st* cas* swp* prf* dc ic"},
    {OP_MULTIPLY, "*mul* *madd* *msub* *mneg* crc32*"},
    {OP_DIVIDE, "?div"},
    {OP_SHIFT, "ls[lr] asr ror extr *bfm"},
    {OP_FENCE, "d[ms]b"},
    {OP_SYSTEM, "svc brk isb"},
    {OP_ALU, "*"},
};

static const struct operation_rule vector_rules[] = {
    {OP_MOVE, "mov movprfx fmov ld* st* prf*"},
    {OP_CONVERT, "*cvt* frint* [su]mov"},
    {OP_FLOAT_DIVIDE, "fdiv* fsqrt"},
    {OP_FLOAT_MULTIPLY, "f*mul* f*ml[as]* f*mad* f*msub f*msb fr* bf*"},
    {OP_FLOAT_ADD, "f*"},
    {OP_VECTOR_MULTIPLY, "*mul* *ml[as]* mad msb *dot aes* sha* sm[34]*"},
    {OP_DIVIDE, "?div*"},
    {OP_VECTOR_SHUFFLE, "dup ins* ext tb? uzp? trn? zip? rev* *xt*n* ?unpk* splice compact *last?"},
    {OP_VECTOR_ALU, "*"},
};

struct aarch64_decoder {
    struct catalog catalog;
    struct printer *printer;
};

static void *open_decoder(void)
{
    struct aarch64_decoder *decoder = NEW(struct aarch64_decoder);
    catalog_fill(&decoder->catalog);
    decoder->printer = printer_open(CS_ARCH_ARM64, CS_MODE_ARM);
    return decoder;
}

static void close_decoder(void *state)
{
    struct aarch64_decoder *decoder = state;
    catalog_clear(&decoder->catalog);
    printer_close(decoder->printer);
    free(decoder);
}

const char *aarch64_register_name(uint8_t number)
{
#define TEN(prefix)                                                                                 \
    prefix "0", prefix "1", prefix "2", prefix "3", prefix "4", prefix "5", prefix "6", prefix "7", \
        prefix "8", prefix "9"
    static const char *const names[AARCH64_REGISTER_END] = {
        "none", TEN("x"), TEN("x1"), TEN("x2"), "x30", "sp",  TEN("v"), TEN("v1"), TEN("v2"), "v30",
        "v31",  "flags",  TEN("p"),  "p10",     "p11", "p12", "p13",    "p14",     "p15",     "ffr"};
#undef TEN
    return names[number < AARCH64_REGISTER_END ? number : NO_REGISTER];
}

static void find_constant(const struct reading *reading)
{
    struct instruction *instruction = reading->instruction;
    bool subtracts = text_equal(reading->key->text, "sub x,x,imm");
    if ((!subtracts && !text_equal(reading->key->text, "add x,x,imm")) || bits_at(reading->word, 22, 1))
        return;
    instruction->traits |= TRAIT_ADD_CONSTANT;
    instruction->constant = (int32_t)bits_at(reading->word, 10, 12) * (subtracts ? -1 : 1);
}

static void find_fusion(const struct reading *reading)
{
    struct instruction *instruction = reading->instruction;
    const char *mnemonic = reading->encoding->mnemonic;
    bool is_simple = reading->shown == 3 && instruction->operation == OP_ALU; /* with no shift or extension */
    if (instruction->traits & TRAIT_COMPARE && is_simple)
        instruction->fuses_before = FUSION_COMPARE;
    if (text_equal(mnemonic, "b.cond"))
        instruction->fuses_after = FUSION_COMPARE;

    if (text_equal(mnemonic, "aese") || text_equal(mnemonic, "aesd"))
        instruction->fuses_before = FUSION_AES;
    bool mixes = text_equal(mnemonic, "aesmc") || text_equal(mnemonic, "aesimc");
    if (mixes && instruction->sources[0] == instruction->destinations[0])
        instruction->fuses_after = FUSION_AES;
}

static void find_traits(const struct reading *reading)
{
    struct instruction *instruction = reading->instruction;
    if (instruction->destination_count == 1 && instruction->destinations[0] == AARCH64_FLAGS)
        instruction->traits |= TRAIT_COMPARE;
    if (instruction->traits & TRAIT_REGISTER_COPY && !instruction->destination_count)
        instruction->traits ^= TRAIT_REGISTER_COPY;
    if (instruction->traits & TRAIT_REGISTER_COPY && !instruction->source_count) /* mov x0, xzr */
        instruction->traits ^= TRAIT_REGISTER_COPY | TRAIT_ZERO_IDIOM;
    find_constant(reading);
    find_fusion(reading);
}

static bool read_instruction(struct aarch64_decoder *decoder, const uint8_t *code, size_t size,
                             struct reading *reading)
{
    if (size < AARCH64_LENGTH)
        return false;
    reading->word = aarch64_word(code);
    struct encoding *encoding = catalog_find(&decoder->catalog, reading->word, &reading->size);
    if (!encoding)
        return false;
    reading->encoding = encoding;

    struct instruction *instruction = reading->instruction;
    instruction->length = AARCH64_LENGTH;
    instruction->flow = encoding->group->flow;
    instruction->traits = encoding->group->traits;
    if (!aarch64_read_operands(reading))
        return false;
    if (encoding->operation == OP_COUNT)
        encoding->operation = operation_by_rules(
            instruction->traits & TRAIT_VECTOR ? vector_rules : integer_rules, encoding->mnemonic);
    instruction->operation = encoding->operation;
    find_traits(reading);
    return true;
}

static bool decode(void *state, const uint8_t *code, size_t size, struct instruction *instruction,
                   struct form_key *key)
{
    return read_instruction(state, code, size, &(struct reading){.instruction = instruction, .key = key});
}

struct operands aarch64_operands(const struct catalog *catalog, const struct instruction *instruction)
{
    struct reading reading = {.word = aarch64_word(instruction->bytes),
                              .instruction = &(struct instruction){.length = 0},
                              .key = &(struct form_key){.length = 0}};
    reading.encoding = catalog_find(catalog, reading.word, &reading.size);
    aarch64_read_operands(&reading);
    return reading.operands;
}

/* Capstone 4 knows nothing after Armv8.0, so the table has a text of its own for the rest. */
static bool print(void *state, const uint8_t *code, size_t size, uint64_t address,
                  struct instruction_text *text)
{
    struct aarch64_decoder *decoder = state;
    if (size >= AARCH64_LENGTH && printer_print(decoder->printer, code, AARCH64_LENGTH, address, text))
        return true;
    struct form_key key = {0}, own = {0};
    struct instruction instruction = {0};
    struct reading reading = {.instruction = &instruction, .key = &key, .text = &own};
    if (!read_instruction(decoder, code, size, &reading))
        return false;
    if (instruction.flow == FLOW_TRAP)
        snprintf(text->text, sizeof text->text, ".inst 0x%08x", reading.word);
    else
        snprintf(text->text, sizeof text->text, "%s", own.text);
    return true;
}

static int dwarf_register(uint8_t number)
{
    return number >= AARCH64_X0 && number <= AARCH64_SP ? number - AARCH64_X0 : -1;
}

static unsigned lanes_of(char size_letter, unsigned bytes)
{
    return bytes >> strcspn("bhsd", (char[]){size_letter, '\0'});
}

/* A form is like "fmla v.4s,v.4s,lane.s" or "ld2w z.s,z.s,p/z,m". */
static struct arithmetic arithmetic(const struct instruction *instruction, unsigned sve_bits)
{
    const char *form = instruction->form->text, *vector = strstr(form, "v."), *scalable = strstr(form, "z.");
    unsigned lanes = 1, bytes = strstr(form, " q,") ? SEGMENT_BYTES : 0;
    if (vector) {
        char *element;
        lanes = strtoul(vector + strlen("v."), &element, 10);
        bytes = lanes * SEGMENT_BYTES / lanes_of(*element, SEGMENT_BYTES);
    } else if (scalable || strstr(form, " z,")) {
        bytes = sve_bits / 8;
        lanes = scalable ? lanes_of(scalable[strlen("z.")], bytes) : bytes;
    }
    bool is_fused = mnemonic_matches("*f*ml[as]* f*mad* f*msub* f*msb*", form);
    unsigned listed = mnemonic_matches("ld[234]* st[234]*", form) ? form[2] - '0' : 1;
    return (struct arithmetic){bytes, operation_is_float(instruction->operation) ? lanes << is_fused : 0,
                               mnemonic_matches("ld1r[!q]*", form) ? 1 : listed * lanes};
}

const struct instruction_set aarch64_instruction_set = {
    .descriptor = {.elf_machine = EM_AARCH64,
                   .default_model = "neoverse-n1",
                   .stack_pointer = AARCH64_SP,
#ifdef __aarch64__
                   .assembler = "as",
#else
                   .assembler = "aarch64-linux-gnu-as",
#endif
                   .directives = ".arch armv8.6-a+crypto+sha3+sm4+fp16+sve2+sve2-aes+sve2-sha3+sve2-bitperm",
                   .branches = "adrp?|bl?|b\\.[a-z]+|[ct]bn?z",
                   .arithmetic = arithmetic,
                   .register_name = aarch64_register_name,
                   .dwarf_register = dwarf_register},
    .open = open_decoder,
    .close = close_decoder,
    .decode = decode,
    .print = print,
};
