/* Which registers an x86 instruction waits for, and which it gives new values. */
#include <fnmatch.h>

#include "isa/x86/facts.h"

enum {
    OTHER_FLAGS = ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_ZF | ZYDIS_CPUFLAG_OF | ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_AF
};

/* Runs of Zydis's registers, and the number of the first of each. */
static const struct register_run {
    ZydisRegister first, last;
    uint8_t number;
} runs[] = {
    {ZYDIS_REGISTER_RAX, ZYDIS_REGISTER_R15, X86_GENERAL},
    {ZYDIS_REGISTER_EAX, ZYDIS_REGISTER_R15D, X86_GENERAL},
    {ZYDIS_REGISTER_ZMM0, ZYDIS_REGISTER_ZMM31, X86_VECTOR},
    {ZYDIS_REGISTER_YMM0, ZYDIS_REGISTER_YMM31, X86_VECTOR},
    {ZYDIS_REGISTER_XMM0, ZYDIS_REGISTER_XMM31, X86_VECTOR},
    {ZYDIS_REGISTER_AX, ZYDIS_REGISTER_R15W, X86_GENERAL},
    {ZYDIS_REGISTER_AL, ZYDIS_REGISTER_BL, X86_GENERAL},
    {ZYDIS_REGISTER_AH, ZYDIS_REGISTER_BH, X86_GENERAL},
    {ZYDIS_REGISTER_SPL, ZYDIS_REGISTER_R15B, X86_RSP},
    {ZYDIS_REGISTER_K0, ZYDIS_REGISTER_K7, X86_MASK},
    {ZYDIS_REGISTER_MM0, ZYDIS_REGISTER_MM7, X86_MMX},
    {ZYDIS_REGISTER_ST0, ZYDIS_REGISTER_ST7, X86_X87},
};

uint8_t x86_register_number(ZydisRegister reg)
{
    if (reg == ZYDIS_REGISTER_NONE)
        return NO_REGISTER;
    for (const struct register_run *run = runs; run < runs + COUNT_OF(runs); run++)
        if (reg >= run->first && reg <= run->last)
            return run->number + (reg - run->first);
    return NO_REGISTER;
}

const char *x86_register_name(uint8_t number)
{
    static const char *const others[X86_REGISTER_END] = {
        [NO_REGISTER] = "none", [X86_CARRY] = "carry", [X86_FLAGS] = "flags"};
    if (number >= X86_VECTOR && number < X86_MASK)
        return ZydisRegisterGetString(ZYDIS_REGISTER_XMM0 + (number - X86_VECTOR));
    for (const struct register_run *run = runs; run < runs + COUNT_OF(runs); run++)
        if (number >= run->number && number <= run->number + (run->last - run->first))
            return ZydisRegisterGetString(run->first + (number - run->number));
    return others[number < X86_REGISTER_END ? number : NO_REGISTER];
}

/* Whether a write to the operand can keep any of the register's old value. */
static bool merges(const struct x86_decoded *decoded, const ZydisDecodedOperand *operand)
{
    if (operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE)
        return true;
    switch (ZydisRegisterGetClass(operand->reg.value)) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16:
        return true;
    case ZYDIS_REGCLASS_XMM:
        return decoded->info.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY && operand->size < 128;
    default:
        /* With nothing to find, these leave their destination as it was. */
        return decoded->info.mnemonic == ZYDIS_MNEMONIC_BSF || decoded->info.mnemonic == ZYDIS_MNEMONIC_BSR;
    }
}

static enum rotation rotation_of(const ZydisDecodedInstruction *info)
{
    static const struct {
        const char *pattern;
        enum rotation rotation;
    } rules[] = {{"f@(ld?(1|z|pi|l2?|lg2|ln2)|ild|bld|ptan|sincos|xtract|decstp)", ROTATE_PUSH},
                 {"f?(u)compp", ROTATE_POP_TWICE},
                 {"f@(!(no)p|yl2x?(p1)|patan)", ROTATE_POP},
                 {"fxch", ROTATE_SWAP}};
    bool is_x87 = info->meta.category == ZYDIS_CATEGORY_X87_ALU;
    for (size_t i = 0; is_x87 && i < COUNT_OF(rules); i++)
        if (fnmatch(rules[i].pattern, ZydisMnemonicGetString(info->mnemonic), FNM_EXTMATCH) == 0)
            return rules[i].rotation;
    return ROTATE_NOTHING;
}

static bool is_pushed_down(const struct instruction *instruction, uint8_t number)
{
    return instruction->rotation == ROTATE_PUSH && number >= X86_X87 && number + 1 < X86_REGISTER_END;
}

static void add_operand(const struct x86_decoded *decoded, const ZydisDecodedOperand *operand,
                        struct instruction *instruction)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN) {
        instruction_add_source(instruction, x86_register_number(operand->mem.base));
        instruction_add_source(instruction, x86_register_number(operand->mem.index));
    }
    /* Zydis forgets that cmps and scas advance their pointers. */
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
        decoded->info.meta.category == ZYDIS_CATEGORY_STRINGOP) {
        instruction_add_source(instruction, x86_register_number(operand->mem.base));
        instruction_add_destination(instruction, x86_register_number(operand->mem.base));
    }
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
        return;
    if (operand->encoding == ZYDIS_OPERAND_ENCODING_MASK && !x86_is_masked(decoded))
        return;
    uint8_t number = x86_register_number(operand->reg.value);
    if (number == instruction->stepped && operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN)
        return;
    bool written = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    bool is_read =
        (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) || (written && merges(decoded, operand));
    /* A gather needs what its destination held only for its very last step. */
    if (is_read && !(instruction->accesses[0].lanes && operand == decoded->operands))
        instruction_add_source(instruction, is_pushed_down(instruction, number) ? number + 1 : number);
    if (written)
        instruction_add_destination(instruction, number);
}

/* A count of zero leaves the flags alone, and a count in cl may be zero. */
static bool may_keep_flags(const struct x86_decoded *decoded)
{
    ZydisInstructionCategory category = decoded->info.meta.category;
    if (category != ZYDIS_CATEGORY_SHIFT && category != ZYDIS_CATEGORY_ROTATE)
        return x86_repeats(decoded);
    return decoded->operands[decoded->info.operand_count_visible - 1].type == ZYDIS_OPERAND_TYPE_REGISTER;
}

static void add_flags(const struct x86_decoded *decoded, struct instruction *instruction)
{
    const ZydisAccessedFlags *flags = decoded->info.cpu_flags;
    if (!flags)
        return;
    ZydisAccessedFlagsMask written = flags->modified | flags->set_0 | flags->set_1 | flags->undefined;
    /* Rotates and bit tests keep the zero flag, and hardly any code reads the other flags after
     * them. To have them merge the flags would make their results wait for nothing. */
    if ((written & ZYDIS_CPUFLAG_CF) && !(written & ZYDIS_CPUFLAG_ZF))
        written = ZYDIS_CPUFLAG_CF;
    ZydisAccessedFlagsMask read = flags->tested | (may_keep_flags(decoded) ? written : 0);

    if (read & ZYDIS_CPUFLAG_CF)
        instruction_add_source(instruction, X86_CARRY);
    if (read & OTHER_FLAGS)
        instruction_add_source(instruction, X86_FLAGS);
    if (written & ZYDIS_CPUFLAG_CF)
        instruction_add_destination(instruction, X86_CARRY);
    if (written & OTHER_FLAGS)
        instruction_add_destination(instruction, X86_FLAGS);
}

void x86_find_registers(const struct x86_decoded *decoded, struct instruction *instruction)
{
    instruction->rotation = rotation_of(&decoded->info);
    if (x86_steps_stack(decoded))
        instruction->stepped = X86_RSP;
    if (decoded->info.mnemonic == ZYDIS_MNEMONIC_LEAVE) {
        /* Zydis has it read rsp too, which it only overwrites. */
        instruction_add_source(instruction, X86_RBP);
        instruction_add_destination(instruction, X86_RBP);
        instruction_add_destination(instruction, X86_RSP);
        return;
    }
    for (unsigned i = 0; i < decoded->info.operand_count; i++)
        add_operand(decoded, &decoded->operands[i], instruction);
    add_flags(decoded, instruction);
}
