/* What x86 front ends and renamers notice about an instruction. */
#include "isa/x86/facts.h"

/* The range of constants that Golden Cove's renamer adds by itself. */
enum { SMALL_CONSTANT = 1024, NOT_CONSTANT = INT32_MAX };

enum self_result { DEPENDS_ON_INPUT, ALL_ZEROS, ALL_ONES };

/* What it gives when both of its inputs are the same register. */
static enum self_result self_result(ZydisMnemonic mnemonic)
{
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_XOR:
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_XORPS:
    case ZYDIS_MNEMONIC_XORPD:
    case ZYDIS_MNEMONIC_PXOR:
    case ZYDIS_MNEMONIC_PSUBB:
    case ZYDIS_MNEMONIC_PSUBW:
    case ZYDIS_MNEMONIC_PSUBD:
    case ZYDIS_MNEMONIC_PSUBQ:
    case ZYDIS_MNEMONIC_PCMPGTB:
    case ZYDIS_MNEMONIC_PCMPGTW:
    case ZYDIS_MNEMONIC_PCMPGTD:
    case ZYDIS_MNEMONIC_VXORPS:
    case ZYDIS_MNEMONIC_VXORPD:
    case ZYDIS_MNEMONIC_VPXOR:
    case ZYDIS_MNEMONIC_VPXORD:
    case ZYDIS_MNEMONIC_VPXORQ:
    case ZYDIS_MNEMONIC_VPSUBB:
    case ZYDIS_MNEMONIC_VPSUBW:
    case ZYDIS_MNEMONIC_VPSUBD:
    case ZYDIS_MNEMONIC_VPSUBQ:
    case ZYDIS_MNEMONIC_VPCMPGTB:
    case ZYDIS_MNEMONIC_VPCMPGTW:
    case ZYDIS_MNEMONIC_VPCMPGTD:
        return ALL_ZEROS;
    case ZYDIS_MNEMONIC_PCMPEQB:
    case ZYDIS_MNEMONIC_PCMPEQW:
    case ZYDIS_MNEMONIC_PCMPEQD:
    case ZYDIS_MNEMONIC_PCMPEQQ:
    case ZYDIS_MNEMONIC_VPCMPEQB:
    case ZYDIS_MNEMONIC_VPCMPEQW:
    case ZYDIS_MNEMONIC_VPCMPEQD:
    case ZYDIS_MNEMONIC_VPCMPEQQ:
        return ALL_ONES;
    default:
        return DEPENDS_ON_INPUT;
    }
}

/* A register that a write replaces whole, unlike al or ax. */
static bool is_whole_register(const ZydisDecodedOperand *operand)
{
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
        return false;
    uint8_t number = x86_register_number(operand->reg.value);
    return number >= X86_GENERAL && number < X86_MASK && operand->size >= 32;
}

/* An idiom's result does not depend on its inputs, and renamers know it. */
static void find_idiom(const struct x86_decoded *decoded, struct instruction *instruction)
{
    enum self_result result = self_result(decoded->info.mnemonic);
    if (result == DEPENDS_ON_INPUT || x86_is_masked(decoded) || !is_whole_register(&decoded->operands[0]))
        return;
    const ZydisDecodedOperand *last = &decoded->operands[decoded->info.operand_count_visible - 1];
    if (!is_whole_register(last) || !is_whole_register(last - 1) || last->reg.value != last[-1].reg.value)
        return;
    instruction->source_count = 0;
    if (result == ALL_ZEROS)
        instruction->traits |= TRAIT_ZERO_IDIOM;
}

static bool copies_register(const struct x86_decoded *decoded, const struct instruction *instruction)
{
    if (instruction->operation != OP_MOVE || instruction->access_count || instruction->source_count != 1 ||
        x86_is_masked(decoded))
        return false;
    const ZydisDecodedOperand *to = &decoded->operands[0];
    const ZydisDecodedOperand *from = &decoded->operands[decoded->info.operand_count_visible - 1];
    if (!is_whole_register(to) || !is_whole_register(from) || to->size != from->size)
        return false;
    /* `mov eax, eax` is there to clear the top half, and no core eliminates it. */
    if (decoded->info.mnemonic == ZYDIS_MNEMONIC_MOV)
        return to->reg.value != from->reg.value;
    return to->size >= 128;
}

/* What it adds to a register, or NOT_CONSTANT. */
static int64_t added_constant(const struct x86_decoded *decoded)
{
    const ZydisDecodedOperand *other = &decoded->operands[1];
    switch (decoded->info.mnemonic) {
    case ZYDIS_MNEMONIC_INC:
        return 1;
    case ZYDIS_MNEMONIC_DEC:
        return -1;
    case ZYDIS_MNEMONIC_ADD:
        return other->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? other->imm.value.s : NOT_CONSTANT;
    case ZYDIS_MNEMONIC_SUB:
        return other->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? -other->imm.value.s : NOT_CONSTANT;
    case ZYDIS_MNEMONIC_LEA:
        if (other->mem.index != ZYDIS_REGISTER_NONE || x86_register_number(other->mem.base) == NO_REGISTER)
            return NOT_CONSTANT;
        return other->mem.disp.value;
    default:
        return NOT_CONSTANT;
    }
}

static void find_constant(const struct x86_decoded *decoded, struct instruction *instruction)
{
    int64_t added = added_constant(decoded);
    if (added >= -SMALL_CONSTANT && added < SMALL_CONSTANT && decoded->info.operand_width == 64 &&
        is_whole_register(&decoded->operands[0])) {
        instruction->traits |= TRAIT_ADD_CONSTANT;
        instruction->constant = (int32_t)added;
    } else if (instruction->stepped) {
        ZydisInstructionCategory category = decoded->info.meta.category;
        int32_t step = decoded->info.operand_width / 8;
        if (category == ZYDIS_CATEGORY_RET)
            step += (int32_t)decoded->info.raw.imm[0].value.u;
        instruction->constant =
            category == ZYDIS_CATEGORY_PUSH || category == ZYDIS_CATEGORY_CALL ? -step : step;
    }
}

static bool uses_vectors(const struct x86_decoded *decoded)
{
    for (unsigned i = 0; i < decoded->info.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            x86_register_number(operand->reg.value) >= X86_VECTOR)
            return true;
    }
    return false;
}

static bool writes_only_flags(const struct instruction *instruction)
{
    for (unsigned i = 0; i < instruction->destination_count; i++)
        if (instruction->destinations[i] != X86_CARRY && instruction->destinations[i] != X86_FLAGS)
            return false;
    for (unsigned i = 0; i < instruction->access_count; i++)
        if (instruction->accesses[i].kind != ACCESS_READ)
            return false;
    return instruction->destination_count > 0;
}

/* Since Haswell, an indexed load stays fused only with a two-operand instruction that reads its first. */
static bool splits_if_indexed(const struct x86_decoded *decoded, const struct instruction *instruction)
{
    if (!instruction->access_count || instruction->accesses[0].kind != ACCESS_READ ||
        instruction->operation == OP_MOVE)
        return false;
    return decoded->info.operand_count_visible != 2 || instruction->access_count > 1 ||
           decoded->info.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY ||
           !(decoded->operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_READ);
}

static uint8_t fuses_before(const struct x86_decoded *decoded, const struct instruction *instruction)
{
    bool has_constant = decoded->info.raw.imm[0].size != 0;
    bool is_relative = decoded->info.attributes & ZYDIS_ATTRIB_IS_RELATIVE;
    if (instruction->access_count > 1 || (instruction->access_count && (has_constant || is_relative)))
        return 0;
    switch (decoded->info.mnemonic) {
    case ZYDIS_MNEMONIC_TEST:
    case ZYDIS_MNEMONIC_AND:
        return FUSION_TEST | FUSION_ALU;
    case ZYDIS_MNEMONIC_CMP:
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
        return FUSION_COMPARE | FUSION_ALU;
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
        return FUSION_COUNT | FUSION_ALU;
    case ZYDIS_MNEMONIC_OR:
    case ZYDIS_MNEMONIC_XOR:
        return FUSION_ALU;
    default:
        return 0;
    }
}

static uint8_t fuses_after(const struct x86_decoded *decoded, const struct instruction *instruction)
{
    /* jrcxz and loop read a register. */
    if (instruction->flow != FLOW_BRANCH || !instruction->source_count || instruction->sources[0] < X86_CARRY)
        return 0;
    switch (decoded->info.cpu_flags->tested) {
    case ZYDIS_CPUFLAG_OF:
    case ZYDIS_CPUFLAG_SF:
    case ZYDIS_CPUFLAG_PF:
        return FUSION_TEST | FUSION_ALU;
    case ZYDIS_CPUFLAG_CF:
    case ZYDIS_CPUFLAG_CF | ZYDIS_CPUFLAG_ZF:
        return FUSION_TEST | FUSION_ALU | FUSION_COMPARE;
    default:
        return FUSION_TEST | FUSION_ALU | FUSION_COMPARE | FUSION_COUNT;
    }
}

static unsigned trait_if(bool condition, enum trait trait)
{
    return condition ? trait : 0;
}

void x86_find_traits(const struct x86_decoded *decoded, struct instruction *instruction)
{
    const ZydisDecodedInstruction *info = &decoded->info;
    bool locked = (info->attributes & ZYDIS_ATTRIB_HAS_LOCK) ||
                  (info->mnemonic == ZYDIS_MNEMONIC_XCHG && instruction->access_count);
    bool shortened = (info->attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE) && info->raw.imm[0].size == 16;

    instruction->traits = trait_if(copies_register(decoded, instruction), TRAIT_REGISTER_COPY) |
                          trait_if(uses_vectors(decoded), TRAIT_VECTOR) | trait_if(locked, TRAIT_ATOMIC) |
                          trait_if(instruction->stepped == X86_RSP, TRAIT_STACK_STEP) |
                          trait_if(shortened, TRAIT_LENGTH_CHANGING) |
                          trait_if(info->mnemonic == ZYDIS_MNEMONIC_PAUSE, TRAIT_SPIN_HINT) |
                          trait_if(writes_only_flags(instruction), TRAIT_COMPARE) |
                          trait_if(splits_if_indexed(decoded, instruction), TRAIT_SPLITS_IF_INDEXED);
    find_constant(decoded, instruction);
    find_idiom(decoded, instruction);
    instruction->fuses_before = fuses_before(decoded, instruction);
    instruction->fuses_after = fuses_after(decoded, instruction);
}
