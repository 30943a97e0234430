/* Turns Zydis's account of an instruction's operands into a struct x86_instruction. */
#include "isa/x86/method.h"

void x86_decode_again(const struct instruction *instruction, struct x86_decoded *decoded)
{
    ZydisDecoder decoder;
    x86_zydis_init(&decoder);
    UNUSED bool accepted = x86_zydis_decode(&decoder, instruction->bytes, instruction->length, decoded);
    assert(accepted);
}

static uint8_t register_number(ZydisRegister name)
{
    if (name == ZYDIS_REGISTER_NONE || name == ZYDIS_REGISTER_RIP || name == ZYDIS_REGISTER_EIP)
        return X86_NO_REGISTER;
    if (ZydisRegisterGetClass(name) == ZYDIS_REGCLASS_GPR8)
        name = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return ZydisRegisterGetId(name);
}

static struct x86_usage usage_of(ZydisRegister name)
{
    switch (ZydisRegisterGetClass(name)) {
    case ZYDIS_REGCLASS_GPR8 ... ZYDIS_REGCLASS_GPR64:
        return (struct x86_usage){.general = 1U << register_number(name)};
    case ZYDIS_REGCLASS_XMM ... ZYDIS_REGCLASS_ZMM:
        return (struct x86_usage){.vectors = 1U << register_number(name)};
    case ZYDIS_REGCLASS_MASK:
        return (struct x86_usage){.masks = 1U << register_number(name)};
    default:
        return (struct x86_usage){0};
    }
}

/* Whether the operand is a vector whose signs say which lanes touch memory. */
static bool is_sign_mask(const ZydisDecodedInstruction *instruction, const ZydisDecodedOperand *operand)
{
    switch (instruction->mnemonic) {
    case ZYDIS_MNEMONIC_MASKMOVDQU:
    case ZYDIS_MNEMONIC_VMASKMOVDQU:
        return operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_RM;
    case ZYDIS_MNEMONIC_VMASKMOVPD:
    case ZYDIS_MNEMONIC_VMASKMOVPS:
    case ZYDIS_MNEMONIC_VPMASKMOVD:
    case ZYDIS_MNEMONIC_VPMASKMOVQ:
        return operand->encoding == ZYDIS_OPERAND_ENCODING_NDSNDD;
    default:
        return instruction->meta.isa_set == ZYDIS_ISA_SET_AVX2GATHER &&
               operand->encoding == ZYDIS_OPERAND_ENCODING_NDSNDD;
    }
}

static void describe_register(const ZydisDecodedInstruction *instruction, const ZydisDecodedOperand *operand,
                              struct x86_instruction *insn)
{
    ZydisRegister name = operand->reg.value;
    struct x86_usage usage = usage_of(name);
    bool is_write_mask = operand->encoding == ZYDIS_OPERAND_ENCODING_MASK;
    if (is_write_mask && name == ZYDIS_REGISTER_K0)
        return;

    if (usage.masks && instruction->meta.category == ZYDIS_CATEGORY_AVX512_VP2INTERSECT)
        usage.masks = 3U << (register_number(name) & ~1); /* It names one of a pair. */

    /* bsf and bsr keep their destination when they find no bit. */
    bool keeps_some = (usage.general && operand->size < 32) || instruction->mnemonic == ZYDIS_MNEMONIC_BSF ||
                      instruction->mnemonic == ZYDIS_MNEMONIC_BSR;
    if (operand->actions != ZYDIS_OPERAND_ACTION_WRITE || keeps_some)
        x86_usage_add(&insn->read, usage);
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        x86_usage_add(&insn->written, usage);
    insn->x87 |= ZydisRegisterGetClass(name) == ZYDIS_REGCLASS_MMX;
    insn->names_high_byte |= name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH;

    if (is_write_mask || is_sign_mask(instruction, operand)) {
        insn->masking = is_write_mask ? MASKING_BITS : MASKING_SIGNS;
        insn->mask = register_number(name);
    } else if ((usage.general || usage.vectors) && operand->visibility != ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
               insn->operand_count < COUNT_OF(insn->operands)) {
        if (!insn->operand_count)
            insn->operand_size = ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, name) / 8;
        insn->operands[insn->operand_count++] = register_number(name);
    }
}

static void describe_memory(const struct instruction *instruction, const struct x86_decoded *decoded,
                            const ZydisDecodedOperand *operand, struct x86_instruction *insn)
{
    const ZydisDecodedOperandMem *memory = &operand->mem;
    bool relative = memory->base == ZYDIS_REGISTER_RIP || memory->base == ZYDIS_REGISTER_EIP;
    insn->address = (struct x86_address){
        .displacement = memory->disp.value + (relative ? (int64_t)instruction_end(instruction) : 0),
        .base = register_number(memory->base),
        .index = register_number(memory->index),
        .scale = memory->scale,
        .narrow = decoded->info.address_width == 32,
    };
    x86_usage_add(&insn->read, usage_of(memory->base));
    x86_usage_add(&insn->read, usage_of(memory->index));
    if (memory->type == ZYDIS_MEMOP_TYPE_AGEN)
        return;

    if (memory->segment == ZYDIS_REGISTER_FS || memory->segment == ZYDIS_REGISTER_GS)
        insn->address.segment = memory->segment == ZYDIS_REGISTER_FS ? SEGMENT_FS : SEGMENT_GS;
    insn->memory_size = operand->size / 8;
    insn->element_size = operand->element_size / 8;
    insn->loads |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0;
    insn->stores |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
    insn->aligned = x86_needs_alignment(decoded, insn->memory_size);
    if (memory->type == ZYDIS_MEMOP_TYPE_VSIB) {
        insn->index_size = decoded->info.opcode & 1 ? 8 : 4;
        insn->lanes = ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, memory->index) / 8 / insn->index_size;
    }
}

static bool suppresses_faults(const ZydisDecodedInstruction *instruction)
{
    /* Zydis has these in the wrong class. */
    if (instruction->mnemonic == ZYDIS_MNEMONIC_VDBPSADBW ||
        instruction->mnemonic == ZYDIS_MNEMONIC_VCVTNE2PS2BF16 ||
        instruction->mnemonic == ZYDIS_MNEMONIC_VGF2P8AFFINEQB ||
        instruction->mnemonic == ZYDIS_MNEMONIC_VGF2P8AFFINEINVQB)
        return false;
    switch (instruction->meta.exception_class) {
    case ZYDIS_EXCEPTION_CLASS_E1NF:
    case ZYDIS_EXCEPTION_CLASS_E2NF:
    case ZYDIS_EXCEPTION_CLASS_E3NF:
    case ZYDIS_EXCEPTION_CLASS_E4NF:
    case ZYDIS_EXCEPTION_CLASS_E5NF:
    case ZYDIS_EXCEPTION_CLASS_E6NF:
    case ZYDIS_EXCEPTION_CLASS_E9NF:
    case ZYDIS_EXCEPTION_CLASS_E10NF:
    case ZYDIS_EXCEPTION_CLASS_E11NF:
        return false;
    default:
        return true;
    }
}

static bool packs(const ZydisDecodedInstruction *instruction)
{
    return instruction->meta.category == ZYDIS_CATEGORY_COMPRESS ||
           instruction->meta.category == ZYDIS_CATEGORY_EXPAND;
}

/* How the mask of an instruction with a memory operand divides that operand. */
static void describe_masked_memory(const struct x86_decoded *decoded, struct x86_instruction *insn)
{
    static const uint8_t broadcast_lanes[ZYDIS_BROADCAST_MODE_MAX_VALUE + 1] = {
        [ZYDIS_BROADCAST_MODE_1_TO_2] = 2,   [ZYDIS_BROADCAST_MODE_1_TO_4] = 4,
        [ZYDIS_BROADCAST_MODE_1_TO_8] = 8,   [ZYDIS_BROADCAST_MODE_1_TO_16] = 16,
        [ZYDIS_BROADCAST_MODE_1_TO_32] = 32, [ZYDIS_BROADCAST_MODE_1_TO_64] = 64,
        [ZYDIS_BROADCAST_MODE_2_TO_4] = 4,   [ZYDIS_BROADCAST_MODE_2_TO_8] = 8,
        [ZYDIS_BROADCAST_MODE_2_TO_16] = 16, [ZYDIS_BROADCAST_MODE_4_TO_8] = 8,
        [ZYDIS_BROADCAST_MODE_4_TO_16] = 16, [ZYDIS_BROADCAST_MODE_8_TO_16] = 16,
    };
    const ZydisDecodedInstruction *instruction = &decoded->info;
    const ZydisDecodedOperand *destination = &decoded->operands[0];

    insn->loads_always = !suppresses_faults(instruction);
    if (insn->masking && packs(instruction))
        insn->masking = MASKING_PACKED;

    if (insn->index_size) {
        insn->element_size = insn->memory_size;
        insn->lanes = MIN(insn->lanes, insn->operand_size / insn->element_size);
    } else if (instruction->avx.broadcast.mode) {
        insn->lanes = broadcast_lanes[instruction->avx.broadcast.mode];
    } else {
        insn->lanes = insn->memory_size / insn->element_size;
        if (destination->type == ZYDIS_OPERAND_TYPE_REGISTER && usage_of(destination->reg.value).vectors)
            insn->lanes = MIN(insn->lanes, destination->element_count);
        insn->element_size = insn->memory_size / insn->lanes;
    }
}

/* A shift or rotation by zero changes no flag, and one by more than one leaves overflow undefined. */
static void describe_shift_flags(const struct x86_decoded *decoded, struct x86_instruction *insn)
{
    const ZydisDecodedInstruction *instruction = &decoded->info;
    const ZydisDecodedOperand *count = &decoded->operands[instruction->operand_count_visible - 1];
    if (count->type != ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        insn->flags_replaced = insn->flags_undefined = 0;
        return;
    }
    uint64_t places = count->imm.value.u & (instruction->operand_width == 64 ? 63 : 31);
    if (places == 0)
        insn->flags_changed = insn->flags_replaced = insn->flags_undefined = 0;
    else if (places == 1)
        insn->flags_undefined &= ~FLAG_OVERFLOW;
    else
        insn->flags_undefined |= FLAG_OVERFLOW;
}

static void describe_flags(const struct x86_decoded *decoded, struct x86_instruction *insn)
{
    const ZydisDecodedInstruction *instruction = &decoded->info;
    const ZydisAccessedFlags *flags = instruction->cpu_flags;
    insn->flags_read = flags->tested & (STATUS_FLAGS | FLAG_DIRECTION);

    /* Where every flag is undefined, as after a division, the old ones stay. */
    uint16_t defined = (flags->modified | flags->set_0 | flags->set_1) & STATUS_FLAGS;
    if (!defined)
        return;
    ZydisMnemonic mnemonic = instruction->mnemonic;
    if (mnemonic == ZYDIS_MNEMONIC_VPTEST || mnemonic == ZYDIS_MNEMONIC_VTESTPD ||
        mnemonic == ZYDIS_MNEMONIC_VTESTPS)
        defined = STATUS_FLAGS; /* Zydis leaves out those that they clear. */
    insn->flags_undefined = flags->undefined & STATUS_FLAGS;
    insn->flags_changed = insn->flags_replaced = defined | insn->flags_undefined;

    if (instruction->meta.category == ZYDIS_CATEGORY_SHIFT ||
        instruction->meta.category == ZYDIS_CATEGORY_ROTATE)
        describe_shift_flags(decoded, insn);
    if (insn->repeats)
        insn->flags_replaced = 0; /* The count may be zero. */
}

/* Zydis's types and categories each have gaps, and saying yes too often costs only a little time. */
static bool heeds_mxcsr(const struct x86_decoded *decoded)
{
    ZydisMnemonic mnemonic = decoded->info.mnemonic;
    ZydisInstructionCategory category = decoded->info.meta.category;
    if (mnemonic == ZYDIS_MNEMONIC_ROUNDSD || mnemonic == ZYDIS_MNEMONIC_ROUNDSS ||
        mnemonic == ZYDIS_MNEMONIC_VCVTPS2PH || category == ZYDIS_CATEGORY_CONVERT ||
        category == ZYDIS_CATEGORY_FP16)
        return true;
    if (category == ZYDIS_CATEGORY_DATAXFER || category == ZYDIS_CATEGORY_LOGICAL_FP ||
        category == ZYDIS_CATEGORY_BROADCAST)
        return false;
    for (int i = 0; i < decoded->info.operand_count_visible; i++) {
        ZydisElementType type = decoded->operands[i].element_type;
        if (type >= ZYDIS_ELEMENT_TYPE_FLOAT16 && type <= ZYDIS_ELEMENT_TYPE_FLOAT64)
            return true;
    }
    return false;
}

static void describe_units(const struct x86_decoded *decoded, struct x86_instruction *insn)
{
    const ZydisDecodedInstruction *instruction = &decoded->info;
    ZydisMnemonic mnemonic = instruction->mnemonic;
    bool is_legacy = instruction->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY;
    bool has_vectors = insn->read.vectors | insn->written.vectors | insn->read.masks | insn->written.masks;

    insn->sse = has_vectors && is_legacy;
    insn->avx = has_vectors && !is_legacy;
    insn->x87 |= instruction->meta.category == ZYDIS_CATEGORY_X87_ALU ||
                 instruction->meta.category == ZYDIS_CATEGORY_FCMOV || mnemonic == ZYDIS_MNEMONIC_EMMS;
    insn->uses_mxcsr =
        insn->x87 || ((has_vectors || instruction->meta.exception_class) && heeds_mxcsr(decoded));
    insn->may_trap = insn->uses_mxcsr || mnemonic == ZYDIS_MNEMONIC_DIV || mnemonic == ZYDIS_MNEMONIC_IDIV;
    insn->saves_x87_origin = mnemonic == ZYDIS_MNEMONIC_FNSTENV || mnemonic == ZYDIS_MNEMONIC_FNSAVE;
}

/* What some methods need to know besides, and what Zydis lists that they do not use. */
static void adjust_for_method(const struct x86_decoded *decoded, struct x86_instruction *insn)
{
    const ZydisDecodedInstruction *instruction = &decoded->info;
    const ZydisDecodedOperand *first = &decoded->operands[0];
    switch (insn->method) {
    case METHOD_NOP:
        *insn = (struct x86_instruction){.method = METHOD_NOP, .unicorn_can = insn->unicorn_can};
        break;
    case METHOD_PUSH:
        insn->immediate = first->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? (int32_t)first->imm.value.s : 0;
        /* fall through */
    case METHOD_CALL:
        insn->address = X86_PUSH_ADDRESS;
        break;
    case METHOD_BRANCH:
        insn->condition = instruction->opcode & 0xf;
        break;
    case METHOD_POP:
    case METHOD_RETURN:
    case METHOD_POPF:
        insn->address = (struct x86_address){.base = RSP, .index = X86_NO_REGISTER};
        break;
    case METHOD_PREFETCH:
    case METHOD_FLUSH:
        insn->memory_size = 1;
        insn->stores = false;
        break;
    case METHOD_STORE_BYTES:
        insn->lanes = 16;
        insn->element_size = 1;
        break;
    case METHOD_RECIPROCAL:
    case METHOD_RECIPROCAL_ROOT: {
        const ZydisDecodedOperand *last = &decoded->operands[instruction->operand_count_visible - 1];
        insn->element_size = last->element_size / 8;
        insn->lanes = last->element_count == 1 && !instruction->avx.broadcast.mode
                          ? 1
                          : insn->operand_size / insn->element_size;
        break;
    }
    case METHOD_MOVS ... METHOD_SCAS:
        insn->element_size = insn->memory_size;
        insn->stores = insn->method == METHOD_MOVS || insn->method == METHOD_STOS;
        insn->while_equal = instruction->attributes & ZYDIS_ATTRIB_HAS_REPE;
        insn->read.general = insn->written.general = 1 << RAX | 1 << RCX | 1 << RSI | 1 << RDI;
        break;
    case METHOD_SYSTEM_CALL:
        insn->flags_read = STATUS_FLAGS;
        insn->flags_changed = insn->flags_replaced = 0;
        insn->read.general = insn->written.general = 0; /* The routine sets them in Unicorn. */
        break;
    case METHOD_CPUID: /* Zydis has it write ecx only sometimes. */
        insn->read.general = insn->written.general = 1 << RAX | 1 << RBX | 1 << RCX | 1 << RDX;
        break;
    case METHOD_READ_BASE:
    case METHOD_WRITE_BASE:
        insn->address.segment = instruction->raw.modrm.reg & 1 ? SEGMENT_GS : SEGMENT_FS;
        break;
    default:
        break;
    }
}

void x86_describe(const struct instruction *instruction, struct x86_instruction *insn)
{
    struct x86_decoded decoded;
    x86_decode_again(instruction, &decoded);
    *insn = (struct x86_instruction){
        .extension = ZydisISASetGetString(decoded.info.meta.isa_set),
        .repeats = x86_repeats(&decoded),
        .zeroing = decoded.info.avx.mask.mode == ZYDIS_MASK_MODE_ZEROING ||
                   decoded.info.avx.mask.mode == ZYDIS_MASK_MODE_CONTROL_ZEROING,
    };
    for (int i = 0; i < decoded.info.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded.operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            describe_register(&decoded.info, operand, insn);
        else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
                 !insn->memory_size) /* the named one, if there are two */
            describe_memory(instruction, &decoded, operand, insn);
    }
    if (insn->memory_size && (insn->masking || packs(&decoded.info)))
        describe_masked_memory(&decoded, insn);
    if (decoded.info.mnemonic == ZYDIS_MNEMONIC_VZEROUPPER ||
        decoded.info.mnemonic == ZYDIS_MNEMONIC_VZEROALL)
        insn->read.vectors = insn->written.vectors = 0xffff; /* Zydis lists no operands. */
    describe_units(&decoded, insn);
    x86_choose_method(&decoded, insn);
    describe_flags(&decoded, insn);
    adjust_for_method(&decoded, insn);
}
