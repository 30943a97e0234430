/* No expression draws twice, since compilers differ on the order, and the recorded digests need the same
 * inputs. */
#include "x86_random.h"

#include <string.h>

#include "base/bits.h"
#include "base/hash.h"
#include "isa/x86/mxcsr.h"
#include "test.h"

static uint64_t stream;

void x86_random_seed(uint64_t seed)
{
    stream = seed;
}

static uint64_t random_word(void)
{
    return random_next(&stream);
}

uint64_t x86_random_below(uint64_t limit)
{
    return random_word() % limit;
}

static bool one_in(unsigned odds)
{
    return x86_random_below(odds) == 0;
}

static uint64_t random_value(void)
{
    static const uint64_t edges[] = {
        0,
        1,
        UINT64_MAX,
        0x7f,
        0x80,
        0xff,
        0x7fff,
        0x8000,
        0xffff,
        0x7fffffff,
        0x80000000,
        0xffffffff,
        0x100000000,
        INT64_MAX,
        0x8000000000000000,
        0x8080808080808080,
        0x0063626100636261,
        /* As doubles: one, 2.5, infinity, a quiet and a signalling NaN, the largest and the smallest. */
        0x3ff0000000000000,
        0x4004000000000000,
        0x7ff0000000000000,
        0xfff8000000000123,
        0x7ff0000000000456,
        0x7fefffffffffffff,
        0x0010000000000000,
        /* The same as pairs of floats. */
        0x3f80000040200000,
        0x7f800000ff800000,
        0xffc001237f800456,
        0x7f7fffff00800000,
    };
    uint64_t choice = random_word();
    switch (choice % 4) {
    case 0:
        return edges[(choice >> 8) % COUNT_OF(edges)];
    case 1:
        return (choice >> 8) % 70;
    default:
        return random_word();
    }
}

/* A float or double such as random bits seldom make: a tie, or one at the edge of some range. */
static uint64_t random_number(unsigned exponent_bits, unsigned fraction_bits)
{
    uint64_t top = low_bits(exponent_bits), one = top / 2, spread = x86_random_below(8);
    const uint64_t exponents[] = {0,
                                  spread,
                                  one - 2 * spread,
                                  one,
                                  one + spread,
                                  top,
                                  top - spread,
                                  one + 3 * spread,
                                  one + 28 + spread,
                                  one + 58 + spread};
    uint64_t bits = random_word(), few = ~low_bits(x86_random_below(fraction_bits));
    const uint64_t fractions[] = {0, bits, bits & few, few, bits & ~few};
    uint64_t number = x86_random_below(2) << exponent_bits;
    number |= exponents[x86_random_below(COUNT_OF(exponents))];
    return number << fraction_bits |
           (fractions[x86_random_below(COUNT_OF(fractions))] & low_bits(fraction_bits));
}

static uint64_t random_element(void)
{
    switch (x86_random_below(4)) {
    case 0:
        return random_number(11, 52);
    case 1: {
        uint64_t low = random_number(8, 23);
        return random_number(8, 23) << 32 | low;
    }
    default:
        return random_value();
    }
}

/* Drawing each word afresh would take most of the test's time. The pool is the same whatever the seed. */
static void fill(void *bytes, size_t size)
{
    static uint64_t pool[1 << 16];
    static bool filled;
    if (!filled) {
        uint64_t interrupted = stream;
        stream = 0;
        for (size_t i = 0; i < COUNT_OF(pool); i++)
            pool[i] = random_element();
        stream = interrupted;
        filled = true;
    }
    memcpy(bytes, pool + x86_random_below(COUNT_OF(pool) - size / sizeof *pool), size);
}

struct x86_instruction x86_sample_described(struct sample sample)
{
    struct instruction instruction = {.length = sample.length};
    memcpy(instruction.bytes, sample.bytes, sample.length);
    struct x86_instruction insn;
    x86_describe(&instruction, &insn);
    return insn;
}

struct x86_decoded x86_sample_decoded(struct sample sample)
{
    ZydisDecoder decoder;
    struct x86_decoded decoded;
    x86_zydis_init(&decoder);
    if (!x86_zydis_decode(&decoder, sample.bytes, sample.length, &decoded))
        decoded.info.mnemonic = ZYDIS_MNEMONIC_INVALID;
    return decoded;
}

static unsigned general_number(ZydisRegister name)
{
    return ZydisRegisterGetId(ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name));
}

static ZydisRegister vary_register(ZydisRegister name, bool is_evex, bool tame)
{
    ZydisRegisterClass class = ZydisRegisterGetClass(name);
    ZydisRegister other;
    switch (class) {
    case ZYDIS_REGCLASS_GPR8 ... ZYDIS_REGCLASS_GPR64:
        other = ZydisRegisterEncode(class, x86_random_below(class == ZYDIS_REGCLASS_GPR8 ? 20 : 16));
        return tame && (general_number(other) == RSI || general_number(other) == RSP) ? name : other;
    case ZYDIS_REGCLASS_XMM ... ZYDIS_REGCLASS_ZMM:
        return ZydisRegisterEncode(class, x86_random_below(tame ? 4 : is_evex ? 32 : 16));
    case ZYDIS_REGCLASS_MASK:
        return name == ZYDIS_REGISTER_K0 ? name : ZYDIS_REGISTER_K1 + x86_random_below(7);
    case ZYDIS_REGCLASS_X87:
    case ZYDIS_REGCLASS_MMX:
        return ZydisRegisterEncode(class, x86_random_below(8));
    default:
        return name;
    }
}

static void vary_memory(ZydisEncoderOperand *operand, bool is_evex, bool tame)
{
    operand->mem.displacement = (int64_t)x86_random_below(16) - 8;
    operand->mem.displacement *= one_in(4) ? 13 : 64;
    if (tame)
        return;
    bool narrow = one_in(8);
    ZydisRegister first = narrow ? ZYDIS_REGISTER_EAX : ZYDIS_REGISTER_RAX;
    operand->mem.base = first + x86_random_below(16);
    if (operand->mem.index) {
        operand->mem.index = vary_register(operand->mem.index, is_evex, false);
    } else if (one_in(2)) {
        operand->mem.index = first + x86_random_below(16);
    } else if (one_in(4)) {
        operand->mem.base = one_in(2) ? ZYDIS_REGISTER_RIP : ZYDIS_REGISTER_NONE;
        operand->mem.displacement += operand->mem.base ? 0 : X86_DATA + GUEST_PAGE;
    }
    operand->mem.scale = operand->mem.index ? 1 << x86_random_below(4) : 0;
}

struct sample x86_random_variant(struct sample sample, bool tame)
{
    struct x86_decoded decoded = x86_sample_decoded(sample);
    const ZydisDecodedInstruction *info = &decoded.info;
    bool is_evex = info->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX;
    ZydisEncoderRequest request;
    if (ZYAN_FAILED(ZydisEncoderDecodedInstructionToEncoderRequest(info, decoded.operands,
                                                                   info->operand_count_visible, &request)))
        return sample;
    request.address_size_hint = ZYDIS_ADDRESS_SIZE_HINT_NONE;
    for (int i = 0; i < request.operand_count; i++) {
        ZydisEncoderOperand *operand = &request.operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            vary_memory(operand, is_evex, tame);
        else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
                 decoded.operands[i].visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT)
            operand->reg.value = vary_register(operand->reg.value, is_evex, tame);
    }

    struct sample variant;
    ZyanUSize length = sizeof variant.bytes;
    if (ZYAN_FAILED(ZydisEncoderEncodeInstruction(&request, variant.bytes, &length)))
        return sample;
    variant.length = length;
    decoded = x86_sample_decoded(variant);
    if (!info->mnemonic)
        return sample;
    if (info->raw.imm[0].size && !info->raw.imm[0].is_relative)
        memcpy(variant.bytes + info->raw.imm[0].offset, &(uint64_t){random_value()},
               info->raw.imm[0].size / 8);
    return variant;
}

static void randomise_x87(struct x86_legacy_area *legacy)
{
    enum { TOP_AND_CONDITIONS = 0x7f00, ONE = 0x3fff };
    legacy->control = DEFAULT_X87_CONTROL;
    if (one_in(4))
        legacy->control = (random_word() & (0xc00 | X87_EXCEPTION_MASKS)) | 0x240;
    legacy->status = random_word() & TOP_AND_CONDITIONS;
    legacy->tags = random_word();
    legacy->tags |= random_word(); /* Most registers are in use. */
    for (size_t i = 0; i < COUNT_OF(legacy->stack); i++) {
        uint64_t significand = random_value();
        significand |= (uint64_t)!one_in(8) << 63;
        uint16_t exponent = one_in(4) ? random_value() : ONE - 8 + x86_random_below(32);
        memcpy(mempcpy(legacy->stack[i], &significand, sizeof significand), &exponent, sizeof exponent);
    }
}

/* Often aligned, and often next to the edge of a page. */
static uint64_t random_address(void)
{
    if (one_in(4)) {
        uint64_t edge = X86_DATA + (1 + x86_random_below(2)) * GUEST_PAGE, scale = 1 << x86_random_below(3);
        return edge - x86_random_below(16) * scale;
    }
    uint64_t alignment = one_in(4) ? 1 : 64;
    return X86_DATA + 1024 + align_down(x86_random_below(X86_DATA_SIZE - 2048), alignment);
}

void x86_random_state(struct x86_snapshot *state, uint64_t components)
{
    enum { MODES = MXCSR_ROUNDING | MXCSR_DENORMALS_ARE_ZERO | MXCSR_FLUSH_TO_ZERO };
    memset(state, 0, offsetof(struct x86_snapshot, data));
    for (int i = 0; i < X86_GENERAL_COUNT; i++)
        state->general[i] = i == RSI || i == RDI || i == RSP ? random_address() : random_value();
    if (one_in(4)) {
        uint64_t repeated = state->general[x86_random_below(RBX + 1)];
        state->general[x86_random_below(RBX + 1)] = repeated;
    }
    state->flags = (random_word() & (STATUS_FLAGS | FLAG_DIRECTION)) | 0x202;

    randomise_x87(&state->legacy);
    state->legacy.mxcsr =
        one_in(8) ? (uint16_t)random_word() : DEFAULT_MXCSR | (one_in(2) ? random_word() & MODES : 0);
    state->image[PRESENT_OFFSET] = components;
    for (unsigned i = 1; i < 8; i++)
        if (components >> i & 1)
            fill(state->image + xsave_extent(i).offset, xsave_extent(i).size);
    fill(state->data, sizeof state->data);
}

/* Makes each lane of a vector a small index, whether it is read as 32 or as 64 bits. */
static void tame_indices(struct x86_snapshot *state, unsigned vector, bool wide)
{
    size_t length = state->image[PRESENT_OFFSET] & COMPONENTS_AVX512 ? ZMM_SIZE : YMM_SIZE,
           size = wide ? 8 : 4;
    for (size_t at = 0; at < length; at += size)
        memcpy(state->image + x86_vector_offset(vector, at), &(int64_t){(int64_t)x86_random_below(64) - 32},
               size);
}

void x86_random_aim(const struct x86_decoded *decoded, struct x86_snapshot *state)
{
    const ZydisDecodedInstruction *info = &decoded->info;
    uint64_t *general = state->general;
    if (x86_repeats(decoded))
        general[RCX] = x86_random_below(one_in(2) ? 4 : 300);
    if (info->meta.category == ZYDIS_CATEGORY_STRINGOP && one_in(4))
        general[RDI] = general[RSI] + x86_random_below(33) - 16;

    for (const ZydisDecodedOperand *operand = decoded->operands;
         operand < decoded->operands + info->operand_count; operand++) {
        const ZydisDecodedOperandMem *memory = &operand->mem;
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || memory->type == ZYDIS_MEMOP_TYPE_AGEN ||
            !memory->base || memory->base == ZYDIS_REGISTER_RIP ||
            info->meta.category == ZYDIS_CATEGORY_STRINGOP)
            continue;
        if (info->meta.category == ZYDIS_CATEGORY_BITBYTE &&
            operand[1].encoding == ZYDIS_OPERAND_ENCODING_MODRM_REG)
            general[general_number(operand[1].reg.value)] = x86_random_below(1000) - 500;

        uint64_t address = random_address() - memory->disp.value;
        if (memory->type == ZYDIS_MEMOP_TYPE_VSIB)
            tame_indices(state, ZydisRegisterGetId(memory->index), info->opcode & 1);
        else if (memory->index)
            address -= general[general_number(memory->index)] * memory->scale;
        general[general_number(memory->base)] =
            address + (info->address_width == 32 ? random_word() << 32 : 0);
    }
}
