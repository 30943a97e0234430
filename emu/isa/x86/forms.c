/* Finds the forms by trying the whole opcode space on the decoder, so that no list can fall behind. */
#include "isa/x86/forms.h"

#include "base/text.h"
#include "isa/x86/facts.h"

enum {
    FIRST_REG = 3, /* rbx, so that no operand is also an implicit one, such as rax or rdx */
    FIRST_RM = 1,
    THIRD_OPERAND = 2,
    MASK = 5,
    RM_SIB = 4,
    SIB_RSI = 0x26, /* no index, which gathers read as vector 4 */
    FILLER = 3,
    LEA = 0x8d,
    REX = 0x40,
    REX_W = 0x08,
    REX_B = 0x01,
};

enum pass { WITH_MEMORY, WITH_REGISTER, WITH_NEITHER };

struct search {
    ZydisDecoder zydis;
    struct names seen;
    sample_list found;
    bool needs_modrm;
};

static void append(struct sample *sample, unsigned byte)
{
    sample->bytes[sample->length++] = byte;
}

static void append_all(struct sample *sample, const char *bytes)
{
    while (*bytes)
        append(sample, (uint8_t)*bytes++);
}

/* Keeps the instruction that starts with these bytes, if there is one and it is a new one. */
static void consider(struct search *search, struct sample sample, unsigned opcode)
{
    struct x86_decoded decoded;
    memset(sample.bytes + sample.length, FILLER, sizeof sample.bytes - sample.length);
    if (!x86_zydis_decode(&search->zydis, sample.bytes, sizeof sample.bytes, &decoded))
        return;
    if (decoded.info.opcode != opcode) /* It was a prefix or an escape. */
        return;
    if (search->needs_modrm && !(decoded.info.attributes & ZYDIS_ATTRIB_HAS_MODRM))
        return;
    struct instruction instruction = {0};
    x86_find_flow(&decoded, &instruction);
    if (instruction.flow == FLOW_TRAP)
        return;

    const ZydisDecodedInstruction *info = &decoded.info;
    struct form_key key = {0};
    x86_form_key(&decoded, &key);
    char identity[128];
    snprintf(identity, sizeof identity, "%s %d %d %d %d %d %d", key.text, info->encoding, info->opcode_map,
             info->opcode, info->avx.mask.mode, info->avx.has_sae, info->avx.rounding.mode);
    if (names_find(&search->seen, identity))
        return;
    names_intern(&search->seen, identity);
    sample.length = info->length;
    *array_push(&search->found) = sample;
}

/* Tries every opcode after `start`: with memory, or with the first `rm_count` registers. */
static void try_opcodes(struct search *search, struct sample start, bool memory, unsigned rm_count)
{
    for (unsigned opcode = 0; opcode <= UINT8_MAX; opcode++) {
        for (unsigned choice = 0; choice < 8 * (memory ? 1 : rm_count); choice++) {
            unsigned reg = (FIRST_REG + choice) % 8;
            unsigned rm = (FIRST_RM + choice / 8) % 8;
            struct sample sample = start;
            append(&sample, opcode);
            append(&sample, memory ? reg << 3 | RM_SIB : 0xc0 | reg << 3 | rm);
            if (memory)
                append(&sample, SIB_RSI);
            consider(search, sample, opcode);
        }
    }
}

static void try_legacy(struct search *search, const char *prefixes, unsigned rex)
{
    static const char *const escapes[] = {"", "\x0f", "\x0f\x38", "\x0f\x3a"};
    for (size_t i = 0; i < COUNT_OF(escapes); i++) {
        /* Short forms such as `add eax, imm` come last, so that a key's first sample is its general one. */
        for (enum pass pass = WITH_MEMORY; pass <= WITH_NEITHER; pass++) {
            struct sample start = {0};
            append_all(&start, prefixes);
            /* REX.B makes the second register r9, which is not a shift's count. */
            if (rex || pass == WITH_REGISTER)
                append(&start, REX | rex | (pass == WITH_REGISTER ? REX_B : 0));
            append_all(&start, escapes[i]);
            search->needs_modrm = pass != WITH_NEITHER;
            try_opcodes(search, start, pass != WITH_REGISTER, 8);
        }
    }
}

/* lea's cost depends on the parts of its address. */
static void try_addresses(struct search *search, const char *prefixes, unsigned rex)
{
    static const char *const addresses[] = {"\x5e",     "\x1c\x3e", "\x5c\x3e", "\x1c\xbe", "\x5c\xbe",
                                            "\x1c\x3d", "\x1c\xbd", "\x1c\x25", "\x1d"};
    for (size_t i = 0; i < COUNT_OF(addresses); i++) {
        struct sample sample = {0};
        append_all(&sample, prefixes);
        append(&sample, REX | rex);
        append(&sample, LEA);
        append_all(&sample, addresses[i]);
        consider(search, sample, LEA);
    }
}

/* `fields` is the byte that VEX and EVEX share: W, the inverted third operand, L or 1, and the prefix. */
static void try_vector(struct search *search, unsigned map, unsigned fields)
{
    enum { VEX_L = 0x04, EVEX_BROADCAST = 0x10, EVEX_ZEROING = 0x80, EVEX_LOW_REGISTERS = 0x08 };
    static const unsigned masks[] = {0, MASK, MASK | EVEX_ZEROING};
    for (int memory = 0; memory <= 1; memory++) {
        for (unsigned length = 0; length < 2; length++) {
            struct sample vex = {{0xc4, 0xe0 | map, fields | length * VEX_L}, 3};
            try_opcodes(search, vex, memory, 1);
        }
        for (unsigned choice = 0; choice < 4 * 2 * COUNT_OF(masks); choice++) {
            /* With registers, the broadcast bit makes the length a way of rounding, of which there are four.
             */
            unsigned length = choice % 4, broadcast = choice / 4 % 2, mask = masks[choice / 8];
            unsigned last = length << 5 | broadcast * EVEX_BROADCAST | EVEX_LOW_REGISTERS | mask;
            struct sample evex = {{0x62, 0xf0 | map, fields | VEX_L, last}, 4};
            try_opcodes(search, evex, memory, 1);
        }
    }
}

sample_list x86_forms(void)
{
    static const char *const prefixes[] = {"",         "\x66",     "\xf2", "\xf3",
                                           "\x66\xf2", "\x66\xf3", "\xf0", "\x66\xf0"};
    static const unsigned third_operands[] = {THIRD_OPERAND, 0};
    struct search search = {0};
    x86_zydis_init(&search.zydis);

    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        for (unsigned rex = 0; rex <= REX_W; rex += REX_W) {
            try_legacy(&search, prefixes[i], rex);
            try_addresses(&search, prefixes[i], rex);
        }
    }
    for (unsigned map = 1; map <= 3; map++)
        for (unsigned wide = 0; wide <= 1; wide++)
            for (unsigned prefix = 0; prefix < 4; prefix++)
                for (size_t i = 0; i < COUNT_OF(third_operands); i++)
                    try_vector(&search, map, wide << 7 | (~third_operands[i] & 15) << 3 | prefix);

    names_clear(&search.seen);
    return search.found;
}
