/* Which memory an x86 instruction really touches. */
#include "isa/x86/facts.h"

enum { XSAVE_CHUNK = 64 };

/* What an instruction's mnemonic says about its memory operand, where Zydis's actions do not. */
static enum access_kind special_kind(const struct x86_decoded *decoded, enum access_kind plain)
{
    switch (decoded->info.mnemonic) {
    case ZYDIS_MNEMONIC_PREFETCH:
    case ZYDIS_MNEMONIC_PREFETCHNTA:
    case ZYDIS_MNEMONIC_PREFETCHT0:
    case ZYDIS_MNEMONIC_PREFETCHW:
        return ACCESS_PREFETCH_L1;
    case ZYDIS_MNEMONIC_PREFETCHT1:
    case ZYDIS_MNEMONIC_PREFETCHT2:
    case ZYDIS_MNEMONIC_PREFETCHWT1:
        return ACCESS_PREFETCH_L2;
    case ZYDIS_MNEMONIC_CLFLUSH:
    case ZYDIS_MNEMONIC_CLFLUSHOPT:
    case ZYDIS_MNEMONIC_CLWB:
        return ACCESS_FLUSH;
    case ZYDIS_MNEMONIC_MASKMOVDQU:
    case ZYDIS_MNEMONIC_MASKMOVQ:
    case ZYDIS_MNEMONIC_MOVNTDQ:
    case ZYDIS_MNEMONIC_MOVNTI:
    case ZYDIS_MNEMONIC_MOVNTPD:
    case ZYDIS_MNEMONIC_MOVNTPS:
    case ZYDIS_MNEMONIC_MOVNTQ:
    case ZYDIS_MNEMONIC_MOVNTSD:
    case ZYDIS_MNEMONIC_MOVNTSS:
    case ZYDIS_MNEMONIC_VMASKMOVDQU:
    case ZYDIS_MNEMONIC_VMOVNTDQ:
    case ZYDIS_MNEMONIC_VMOVNTPD:
    case ZYDIS_MNEMONIC_VMOVNTPS:
        return ACCESS_WRITE_STREAMING;
    default:
        return plain;
    }
}

static bool is_xsave_family(const struct x86_decoded *decoded)
{
    const ZydisDecodedInstructionMeta *meta = &decoded->info.meta;
    return meta->category == ZYDIS_CATEGORY_XSAVE || meta->category == ZYDIS_CATEGORY_XSAVEOPT ||
           meta->isa_set == ZYDIS_ISA_SET_FXSAVE || meta->isa_set == ZYDIS_ISA_SET_FXSAVE64;
}

/* The size of one element if the operand is touched in parts that only running it can tell, or 0. */
static unsigned span_element(const struct x86_decoded *decoded, const ZydisDecodedOperand *operand)
{
    switch (decoded->info.mnemonic) {
    case ZYDIS_MNEMONIC_MASKMOVDQU:
    case ZYDIS_MNEMONIC_MASKMOVQ:
    case ZYDIS_MNEMONIC_VMASKMOVDQU:
        return 1;
    case ZYDIS_MNEMONIC_VMASKMOVPS:
    case ZYDIS_MNEMONIC_VPMASKMOVD:
        return 4;
    case ZYDIS_MNEMONIC_VMASKMOVPD:
    case ZYDIS_MNEMONIC_VPMASKMOVQ:
        return 8;
    case ZYDIS_MNEMONIC_ENTER: /* A nested one copies frame pointers. */
        return decoded->operands[1].imm.value.u % 32 ? 8 : 0;
    default:
        break;
    }
    if (is_xsave_family(decoded))
        return XSAVE_CHUNK;
    ZydisInstructionCategory category = decoded->info.meta.category;
    bool in_parts = x86_repeats(decoded) || x86_is_masked(decoded) ||
                    operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB || category == ZYDIS_CATEGORY_COMPRESS ||
                    category == ZYDIS_CATEGORY_EXPAND;
    return in_parts ? MAX(operand->element_size / 8, 1) : 0;
}

/* As many as both its indices and its data have. Those with an odd opcode have indices of 64 bits. */
static uint8_t count_lanes(const struct x86_decoded *decoded, const ZydisDecodedOperand *operand)
{
    unsigned indices = ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, operand->mem.index) /
                       (decoded->info.opcode & 1 ? 64 : 32);
    return MIN(indices, decoded->info.avx.vector_length / MAX(operand->element_size, 1U));
}

static struct access describe(const struct x86_decoded *decoded, const ZydisDecodedOperand *operand,
                              enum access_kind plain)
{
    unsigned element = span_element(decoded, operand);
    struct access access = {
        .kind = special_kind(decoded, plain),
        .spans = element != 0,
        .size = element ? element : MAX(operand->size / 8U, 1),
        .base = x86_register_number(operand->mem.base),
        .index = x86_register_number(operand->mem.index),
        .scale = operand->mem.scale,
    };
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
        access.lanes = count_lanes(decoded, operand);
    if (access.kind >= ACCESS_PREFETCH_L1)
        access.size = 1; /* It acts on the one line that holds its address. */
    if (operand->mem.base != ZYDIS_REGISTER_RIP && operand->mem.base != ZYDIS_REGISTER_EIP)
        access.displacement = (int32_t)operand->mem.disp.value;
    bool pushes = operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN && access.base == X86_RSP &&
                  plain == ACCESS_WRITE;
    if (pushes)
        access.displacement = -access.size;
    if (decoded->info.mnemonic == ZYDIS_MNEMONIC_XLAT) {
        access.index = X86_RAX;
        access.scale = 1;
    }
    return access;
}

static void add_operands(const struct x86_decoded *decoded, struct instruction *instruction,
                         ZydisOperandActions actions, enum access_kind kind)
{
    for (unsigned i = 0; i < decoded->info.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN ||
            !(operand->actions & actions))
            continue;
        /* Zydis has a store under a merging mask, and xsave, read what they leave alone. */
        bool only_stores = (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) &&
                           (x86_is_masked(decoded) || is_xsave_family(decoded));
        if (kind == ACCESS_WRITE || !only_stores)
            instruction_add_access(instruction, describe(decoded, operand, kind));
    }
}

void x86_find_accesses(const struct x86_decoded *decoded, struct instruction *instruction)
{
    add_operands(decoded, instruction, ZYDIS_OPERAND_ACTION_MASK_READ, ACCESS_READ);
    add_operands(decoded, instruction, ZYDIS_OPERAND_ACTION_MASK_WRITE, ACCESS_WRITE);
}
