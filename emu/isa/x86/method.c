/* Who runs which instruction. These tables are an allow-list: what they leave out is unsupported, and
 * never reaches the host. */
#include "isa/x86/method.h"

#define SET(name) ZYDIS_ISA_SET_##name
#define MNEMONIC(name) ZYDIS_MNEMONIC_##name

/* Families that only compute, so that the host may run any member that `special_methods` leaves. */
static const enum x86_feature computing_sets[SET(MAX_VALUE) + 1] = {
    [SET(X87)] = X86_FPU,
    [SET(FCMOV)] = X86_FPU,
    [SET(PENTIUMMMX)] = X86_MMX,
    [SET(SSE)] = X86_SSE,
    [SET(SSE2)] = X86_SSE2,
    [SET(SSE2MMX)] = X86_SSE2,
    [SET(SSE3)] = X86_SSE3,
    [SET(SSE3X87)] = X86_SSE3,
    [SET(SSSE3)] = X86_SSSE3,
    [SET(SSSE3MMX)] = X86_SSSE3,
    [SET(SSE4)] = X86_SSE4_1,
    [SET(SSE42)] = X86_SSE4_2,
    [SET(SSE4A)] = X86_SSE4A,
    [SET(POPCNT)] = X86_POPCNT,
    [SET(CMPXCHG16B)] = X86_CX16,
    [SET(LZCNT)] = X86_LZCNT,
    [SET(MOVBE)] = X86_MOVBE,
    [SET(BMI1)] = X86_BMI1,
    [SET(BMI2)] = X86_BMI2,
    [SET(ADOX_ADCX)] = X86_ADX,
    [SET(AES)] = X86_AES,
    [SET(AVXAES)] = X86_AES,
    [SET(VAES)] = X86_VAES,
    [SET(PCLMULQDQ)] = X86_PCLMUL,
    [SET(VPCLMULQDQ)] = X86_VPCLMUL,
    [SET(SHA)] = X86_SHA,
    [SET(GFNI)] = X86_GFNI,
    [SET(AVX_GFNI)] = X86_GFNI,
    [SET(AVX)] = X86_AVX,
    [SET(AVX2)] = X86_AVX2,
    [SET(AVX2GATHER)] = X86_AVX2,
    [SET(AVX_VNNI)] = X86_AVX_VNNI,
    [SET(FMA)] = X86_FMA,
    [SET(F16C)] = X86_F16C,
    [SET(AVX512F_128)... SET(AVX512F_SCALAR)] = X86_AVX512F,
    [SET(AVX512BW_128)... SET(AVX512BW_KOP)] = X86_AVX512BW,
    [SET(AVX512CD_128)... SET(AVX512CD_512)] = X86_AVX512CD,
    [SET(AVX512DQ_128)... SET(AVX512DQ_SCALAR)] = X86_AVX512DQ,
    [SET(AVX512_BF16_128)... SET(AVX512_BF16_512)] = X86_BF16,
    [SET(AVX512_BITALG_128)... SET(AVX512_BITALG_512)] = X86_BITALG,
    [SET(AVX512_FP16_128)... SET(AVX512_FP16_SCALAR)] = X86_FP16,
    [SET(AVX512_GFNI_128)... SET(AVX512_GFNI_512)] = X86_GFNI,
    [SET(AVX512_IFMA_128)... SET(AVX512_IFMA_512)] = X86_IFMA,
    [SET(AVX512_VAES_128)... SET(AVX512_VAES_512)] = X86_VAES,
    [SET(AVX512_VBMI2_128)... SET(AVX512_VBMI2_512)] = X86_VBMI2,
    [SET(AVX512_VBMI_128)... SET(AVX512_VBMI_512)] = X86_VBMI,
    [SET(AVX512_VNNI_128)... SET(AVX512_VNNI_512)] = X86_VNNI,
    [SET(AVX512_VP2INTERSECT_128)... SET(AVX512_VP2INTERSECT_512)] = X86_VP2INTERSECT,
    [SET(AVX512_VPCLMULQDQ_128)... SET(AVX512_VPCLMULQDQ_512)] = X86_VPCLMUL,
    [SET(AVX512_VPOPCNTDQ_128)... SET(AVX512_VPOPCNTDQ_512)] = X86_VPOPCNT,
};

/* The original integer instructions, mixed with system ones. They are sorted by category below. */
static const bool integer_sets[SET(MAX_VALUE) + 1] = {
    [SET(I86)] = true,         [SET(I186)] = true,     [SET(I386)] = true, [SET(I486)] = true,
    [SET(I486REAL)] = true,    [SET(PPRO)] = true,     [SET(CMOV)] = true, [SET(LAHF)] = true,
    [SET(PENTIUMREAL)] = true, [SET(LONGMODE)] = true,
};

static const enum x86_method integer_methods[ZYDIS_CATEGORY_MAX_VALUE + 1] = {
    [ZYDIS_CATEGORY_BINARY] = METHOD_HOST,
    [ZYDIS_CATEGORY_BITBYTE] = METHOD_HOST,
    [ZYDIS_CATEGORY_CMOV] = METHOD_HOST,
    [ZYDIS_CATEGORY_CONVERT] = METHOD_HOST,
    [ZYDIS_CATEGORY_DATAXFER] = METHOD_HOST,
    [ZYDIS_CATEGORY_LOGICAL] = METHOD_HOST,
    [ZYDIS_CATEGORY_ROTATE] = METHOD_HOST,
    [ZYDIS_CATEGORY_SEMAPHORE] = METHOD_HOST,
    [ZYDIS_CATEGORY_SETCC] = METHOD_HOST,
    [ZYDIS_CATEGORY_SHIFT] = METHOD_HOST,
    [ZYDIS_CATEGORY_PUSH] = METHOD_PUSH,
    [ZYDIS_CATEGORY_POP] = METHOD_POP,
    [ZYDIS_CATEGORY_CALL] = METHOD_CALL,
    [ZYDIS_CATEGORY_RET] = METHOD_RETURN,
    [ZYDIS_CATEGORY_COND_BR] = METHOD_BRANCH,
    [ZYDIS_CATEGORY_UNCOND_BR] = METHOD_JUMP,
    [ZYDIS_CATEGORY_FLAGOP] = METHOD_HOST,
    [ZYDIS_CATEGORY_IO] = METHOD_PRIVILEGED,
    [ZYDIS_CATEGORY_IOSTRINGOP] = METHOD_PRIVILEGED,
};

static const struct special {
    enum x86_method method;
    enum x86_feature feature;
} special_methods[MNEMONIC(MAX_VALUE) + 1] = {
    [MNEMONIC(NOP)] = {METHOD_NOP},
    [MNEMONIC(PAUSE)] = {METHOD_NOP},
    [MNEMONIC(LFENCE)] = {METHOD_NOP},
    [MNEMONIC(MFENCE)] = {METHOD_NOP},
    [MNEMONIC(SFENCE)] = {METHOD_NOP},
    [MNEMONIC(ENDBR32)] = {METHOD_NOP},
    [MNEMONIC(ENDBR64)] = {METHOD_NOP},
    [MNEMONIC(RDSSPD)] = {METHOD_NOP},
    [MNEMONIC(RDSSPQ)] = {METHOD_NOP},
    [MNEMONIC(CLDEMOTE)] = {METHOD_NOP},
    [MNEMONIC(LEA)] = {METHOD_LEA},
    [MNEMONIC(LEAVE)] = {METHOD_LEAVE},
    [MNEMONIC(CLD)] = {METHOD_UNICORN},
    [MNEMONIC(STD)] = {METHOD_UNICORN},
    [MNEMONIC(JECXZ)] = {METHOD_UNICORN},
    [MNEMONIC(JRCXZ)] = {METHOD_UNICORN},
    [MNEMONIC(LOOP)... MNEMONIC(LOOPNE)] = {METHOD_UNICORN},
    [MNEMONIC(ENTER)] = {METHOD_UNICORN},
    [MNEMONIC(XLAT)] = {METHOD_UNICORN},
    [MNEMONIC(PUSHF)] = {METHOD_UNICORN},
    [MNEMONIC(PUSHFQ)] = {METHOD_UNICORN},
    [MNEMONIC(SYSCALL)] = {METHOD_SYSTEM_CALL},
    [MNEMONIC(INT3)] = {METHOD_BREAKPOINT},
    [MNEMONIC(POPF)] = {METHOD_POPF},
    [MNEMONIC(POPFQ)] = {METHOD_POPF},
    [MNEMONIC(UD0)] = {METHOD_ILLEGAL},
    [MNEMONIC(UD1)] = {METHOD_ILLEGAL},
    [MNEMONIC(UD2)] = {METHOD_ILLEGAL},
    [MNEMONIC(CLI)] = {METHOD_PRIVILEGED},
    [MNEMONIC(STI)] = {METHOD_PRIVILEGED},
    [MNEMONIC(RDPMC)] = {METHOD_PRIVILEGED},
    [MNEMONIC(FCOMI)] = {METHOD_HOST},
    [MNEMONIC(FCOMIP)] = {METHOD_HOST},
    [MNEMONIC(FUCOMI)] = {METHOD_HOST},
    [MNEMONIC(FUCOMIP)] = {METHOD_HOST},
    [MNEMONIC(PREFETCH)... MNEMONIC(PREFETCHWT1)] = {METHOD_PREFETCH},
    [MNEMONIC(CLFLUSH)] = {METHOD_FLUSH},
    [MNEMONIC(CLFLUSHOPT)] = {METHOD_FLUSH, X86_CLFLUSHOPT},
    [MNEMONIC(CLWB)] = {METHOD_FLUSH, X86_CLWB},
    [MNEMONIC(MASKMOVDQU)] = {METHOD_STORE_BYTES},
    [MNEMONIC(VMASKMOVDQU)] = {METHOD_STORE_BYTES},
    [MNEMONIC(RCPPS)] = {METHOD_RECIPROCAL},
    [MNEMONIC(RCPSS)] = {METHOD_RECIPROCAL},
    [MNEMONIC(VRCPPS)] = {METHOD_RECIPROCAL},
    [MNEMONIC(VRCPSS)] = {METHOD_RECIPROCAL},
    [MNEMONIC(VRCP14PD)... MNEMONIC(VRCP14SS)] = {METHOD_RECIPROCAL},
    [MNEMONIC(RSQRTPS)] = {METHOD_RECIPROCAL_ROOT},
    [MNEMONIC(RSQRTSS)] = {METHOD_RECIPROCAL_ROOT},
    [MNEMONIC(VRSQRTPS)] = {METHOD_RECIPROCAL_ROOT},
    [MNEMONIC(VRSQRTSS)] = {METHOD_RECIPROCAL_ROOT},
    [MNEMONIC(VRSQRT14PD)... MNEMONIC(VRSQRT14SS)] = {METHOD_RECIPROCAL_ROOT},
    [MNEMONIC(LDMXCSR)] = {METHOD_LOAD_MXCSR},
    [MNEMONIC(VLDMXCSR)] = {METHOD_LOAD_MXCSR},
    [MNEMONIC(STMXCSR)] = {METHOD_STORE_MXCSR},
    [MNEMONIC(VSTMXCSR)] = {METHOD_STORE_MXCSR},
    [MNEMONIC(FXSAVE)] = {METHOD_FXSAVE},
    [MNEMONIC(FXSAVE64)] = {METHOD_FXSAVE},
    [MNEMONIC(FXRSTOR)] = {METHOD_FXRSTOR},
    [MNEMONIC(FXRSTOR64)] = {METHOD_FXRSTOR},
    [MNEMONIC(XSAVE)] = {METHOD_XSAVE, X86_XSAVE},
    [MNEMONIC(XSAVE64)] = {METHOD_XSAVE, X86_XSAVE},
    [MNEMONIC(XSAVEOPT)] = {METHOD_XSAVE, X86_XSAVEOPT},
    [MNEMONIC(XSAVEOPT64)] = {METHOD_XSAVE, X86_XSAVEOPT},
    [MNEMONIC(XSAVEC)] = {METHOD_XSAVEC, X86_XSAVEC},
    [MNEMONIC(XSAVEC64)] = {METHOD_XSAVEC, X86_XSAVEC},
    [MNEMONIC(XRSTOR)] = {METHOD_XRSTOR, X86_XSAVE},
    [MNEMONIC(XRSTOR64)] = {METHOD_XRSTOR, X86_XSAVE},
    [MNEMONIC(XGETBV)] = {METHOD_XGETBV, X86_XSAVE},
    [MNEMONIC(CPUID)] = {METHOD_CPUID},
    [MNEMONIC(RDTSC)] = {METHOD_RDTSC},
    [MNEMONIC(RDTSCP)] = {METHOD_RDTSCP, X86_RDTSCP},
    [MNEMONIC(RDPID)] = {METHOD_RDPID, X86_RDPID},
    [MNEMONIC(RDRAND)] = {METHOD_RANDOM, X86_RDRAND},
    [MNEMONIC(RDSEED)] = {METHOD_RANDOM, X86_RDSEED},
    [MNEMONIC(RDFSBASE)] = {METHOD_READ_BASE, X86_FSGSBASE},
    [MNEMONIC(RDGSBASE)] = {METHOD_READ_BASE, X86_FSGSBASE},
    [MNEMONIC(WRFSBASE)] = {METHOD_WRITE_BASE, X86_FSGSBASE},
    [MNEMONIC(WRGSBASE)] = {METHOD_WRITE_BASE, X86_FSGSBASE},
};

static bool names_register(const struct x86_decoded *decoded, ZydisRegister first, ZydisRegister last)
{
    for (int i = 0; i < decoded->info.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value >= first &&
            operand->reg.value <= last)
            return true;
    }
    return false;
}

static enum x86_method string_method(const ZydisDecodedInstruction *instruction,
                                     const struct x86_instruction *insn)
{
    enum { MOVS = 0xa4, CMPS = 0xa6, STOS = 0xaa, LODS = 0xac, SCAS = 0xae };
    static const enum x86_method by_opcode[] = {
        [MOVS] = METHOD_MOVS, [CMPS] = METHOD_CMPS, [STOS] = METHOD_STOS,
        [LODS] = METHOD_LODS, [SCAS] = METHOD_SCAS,
    };
    bool has_base = instruction->attributes & (ZYDIS_ATTRIB_HAS_SEGMENT_FS | ZYDIS_ATTRIB_HAS_SEGMENT_GS);
    if (has_base || instruction->address_width != 64)
        return insn->repeats ? METHOD_UNSUPPORTED : METHOD_UNICORN;
    return by_opcode[instruction->opcode & ~1];
}

/* bt, btc, btr and bts with a bit number in a register reach beyond their operand. */
static bool tests_far_bit(const struct x86_decoded *decoded, const struct x86_instruction *insn)
{
    ZydisMnemonic mnemonic = decoded->info.mnemonic;
    return mnemonic >= MNEMONIC(BT) && mnemonic <= MNEMONIC(BTS) && insn->memory_size && insn->operand_count;
}

static enum x86_method interrupt_method(uint64_t vector)
{
    enum { BREAKPOINT = 3, SYSTEM_CALL_32 = 0x80 };
    if (vector == BREAKPOINT)
        return METHOD_BREAKPOINT;
    return vector == SYSTEM_CALL_32 ? METHOD_UNSUPPORTED : METHOD_PRIVILEGED;
}

/* Leaves to Unicorn the forms of stack and jump instructions that compilers do not make. */
static enum x86_method stack_method(const struct x86_decoded *decoded, enum x86_method method)
{
    const ZydisDecodedInstruction *instruction = &decoded->info;
    bool has_operand = instruction->operand_count_visible;
    bool from_memory = has_operand && decoded->operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY;
    if (instruction->operand_width != 64 || names_register(decoded, ZYDIS_REGISTER_RSP, ZYDIS_REGISTER_RSP) ||
        (method == METHOD_RETURN && has_operand) || (method == METHOD_POP && from_memory))
        return METHOD_UNICORN;
    if (from_memory && method != METHOD_JUMP)
        return method == METHOD_PUSH ? METHOD_PUSH_MEMORY : METHOD_CALL_MEMORY;
    return method;
}

static enum x86_method integer_method(const struct x86_decoded *decoded, const struct x86_instruction *insn)
{
    const ZydisDecodedInstruction *instruction = &decoded->info;
    const ZydisDecodedOperand *first = &decoded->operands[0];
    enum x86_method method = integer_methods[instruction->meta.category];

    if (instruction->meta.category == ZYDIS_CATEGORY_STRINGOP)
        return string_method(instruction, insn);
    if (instruction->mnemonic == MNEMONIC(INT))
        return interrupt_method(first->imm.value.u);
    if (!method || instruction->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
        (instruction->mnemonic >= MNEMONIC(IRET) && instruction->mnemonic <= MNEMONIC(IRETQ)))
        return METHOD_UNSUPPORTED;
    if (names_register(decoded, ZYDIS_REGISTER_ES, ZYDIS_REGISTER_GS)) {
        bool loads_segment = first->type == ZYDIS_OPERAND_TYPE_REGISTER &&
                             first->reg.value >= ZYDIS_REGISTER_ES &&
                             first->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
        return loads_segment ? METHOD_UNSUPPORTED : METHOD_UNICORN;
    }
    bool names_stack = names_register(decoded, ZYDIS_REGISTER_SP, ZYDIS_REGISTER_SP) ||
                       names_register(decoded, ZYDIS_REGISTER_ESP, ZYDIS_REGISTER_ESP);
    return tests_far_bit(decoded, insn) || (insn->names_high_byte && names_stack) ? METHOD_UNICORN : method;
}

/* The integer instructions that Unicorn gets wrong. */
static bool unicorn_fails(const struct x86_decoded *decoded, const struct x86_instruction *insn)
{
    const ZydisDecodedInstruction *instruction = &decoded->info;
    switch (instruction->mnemonic) {
    case MNEMONIC(CMPXCHG):   /* clears the top of rax */
    case MNEMONIC(CMPXCHG8B): /* spoils flags */
    case MNEMONIC(DIV):       /* takes a second divide error for a double fault */
    case MNEMONIC(IDIV):
        return true;
    case MNEMONIC(BSF): /* clears the top of a register that it should leave alone */
    case MNEMONIC(BSR):
        return instruction->operand_width == 32;
    case MNEMONIC(LAHF): /* takes spl for ah */
    case MNEMONIC(SAHF):
        return instruction->attributes & ZYDIS_ATTRIB_HAS_REX;
    case MNEMONIC(BSWAP): /* swaps 32 bits where processors clear 16 */
        return instruction->operand_width == 16;
    case MNEMONIC(MOV): /* takes REX.R, which the form with an immediate ignores, for part of the opcode */
        return (instruction->opcode & ~1) == 0xc6 && instruction->raw.rex.R;
    case MNEMONIC(TEST): /* lacks the second, undocumented encoding of the form with an immediate */
        return (instruction->opcode & ~1) == 0xf6 && instruction->raw.modrm.reg == 1;
    default:
        break;
    }
    /* A memory hook spoils the flags of a shift, and a locked instruction may report a read twice. */
    bool shifts = instruction->meta.category == ZYDIS_CATEGORY_SHIFT ||
                  instruction->meta.category == ZYDIS_CATEGORY_ROTATE;
    bool reads_in_reverse = insn->method == METHOD_CMPS;
    return insn->repeats || reads_in_reverse ||
           (insn->memory_size && (shifts || instruction->attributes & ZYDIS_ATTRIB_HAS_LOCK));
}

/* Processors ignore a REX prefix that is not the last, and an old segment's after that of fs or gs. Unicorn
 * heeds both. */
static bool has_stray_prefix(const ZydisDecodedInstruction *instruction)
{
    enum { REX = 0x40, REX_MASK = 0xf0, OLD_SEGMENT = 0x26, OLD_SEGMENT_MASK = 0xe7 };
    bool is_based = instruction->attributes & (ZYDIS_ATTRIB_HAS_SEGMENT_FS | ZYDIS_ATTRIB_HAS_SEGMENT_GS);
    for (size_t i = 0; i < instruction->raw.prefix_count; i++) {
        uint8_t prefix = instruction->raw.prefixes[i].value;
        if (((prefix & REX_MASK) == REX && i + 1 < instruction->raw.prefix_count) ||
            (is_based && (prefix & OLD_SEGMENT_MASK) == OLD_SEGMENT))
            return true;
    }
    return false;
}

/* AMD's processors then cut the target to 16 bits, and Intel's do not. */
static bool is_narrowed_jump(const ZydisDecodedInstruction *instruction)
{
    return instruction->meta.branch_type != ZYDIS_BRANCH_TYPE_NONE &&
           instruction->attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE && !instruction->raw.rex.W;
}

static enum x86_method computing_method(const struct x86_decoded *decoded, const struct x86_instruction *insn)
{
    if (decoded->info.mnemonic == MNEMONIC(MASKMOVQ))
        return METHOD_UNSUPPORTED;
    if (insn->index_size)
        return insn->stores ? METHOD_SCATTER : METHOD_GATHER;
    return insn->lanes ? METHOD_MASKED : METHOD_HOST;
}

static uint64_t needed_features(const ZydisDecodedInstruction *instruction,
                                const struct x86_instruction *insn)
{
    uint64_t features = X86_BIT(computing_sets[instruction->meta.isa_set]);
    features |= X86_BIT(special_methods[instruction->mnemonic].feature);
    if (insn->avx)
        features |= X86_BIT(X86_AVX);
    if (instruction->mnemonic == MNEMONIC(VPCLMULQDQ))
        features |= X86_BIT(X86_PCLMUL);
    /* Stubs move whole mask registers, and every core but the Xeon Phi has all three or none. */
    if (instruction->meta.isa_ext == ZYDIS_ISA_EXT_AVX512EVEX ||
        instruction->meta.isa_ext == ZYDIS_ISA_EXT_AVX512VEX)
        features |= X86_BIT(X86_AVX512F) | X86_BIT(X86_AVX512BW) | X86_BIT(X86_AVX512VL);
    return features & ~X86_BIT(X86_NO_FEATURE);
}

void x86_choose_method(const struct x86_decoded *decoded, struct x86_instruction *insn)
{
    const ZydisDecodedInstruction *instruction = &decoded->info;
    enum x86_method method = special_methods[instruction->mnemonic].method;
    bool is_integer = false;
    if (method) {
        is_integer = method == METHOD_UNICORN || method == METHOD_NOP || method == METHOD_LEA ||
                     method == METHOD_LEAVE;
    } else if (instruction->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED) {
        method = METHOD_PRIVILEGED;
    } else if (computing_sets[instruction->meta.isa_set]) {
        method = computing_method(decoded, insn);
    } else if (integer_sets[instruction->meta.isa_set]) {
        method = integer_method(decoded, insn);
        is_integer = true;
    }
    if (method >= METHOD_PUSH && method <= METHOD_RETURN)
        method = stack_method(decoded, method);

    bool nests = instruction->mnemonic == MNEMONIC(ENTER) && decoded->operands[1].imm.value.u % 32;
    bool misleads = has_stray_prefix(instruction);
    bool needs_unicorn = method == METHOD_UNICORN || instruction->meta.branch_type != ZYDIS_BRANCH_TYPE_NONE;
    bool refused = nests || is_narrowed_jump(instruction) || (misleads && needs_unicorn);
    insn->method = refused ? METHOD_UNSUPPORTED : method;
    insn->features = needed_features(instruction, insn);
    insn->unicorn_can =
        !refused && !misleads && (method == METHOD_UNICORN || (is_integer && !unicorn_fails(decoded, insn)));
}

bool x86_needs_alignment(const struct x86_decoded *decoded, size_t memory_size)
{
    switch (decoded->info.mnemonic) {
    case MNEMONIC(VMOVAPD):
    case MNEMONIC(VMOVAPS):
    case MNEMONIC(VMOVDQA):
    case MNEMONIC(VMOVDQA32):
    case MNEMONIC(VMOVDQA64):
    case MNEMONIC(VMOVNTDQ):
    case MNEMONIC(VMOVNTDQA):
    case MNEMONIC(VMOVNTPD):
    case MNEMONIC(VMOVNTPS):
        return true;
    case MNEMONIC(MOVUPD):
    case MNEMONIC(MOVUPS):
    case MNEMONIC(MOVDQU):
    case MNEMONIC(LDDQU):
    case MNEMONIC(MASKMOVDQU):
    case MNEMONIC(PCMPESTRI):
    case MNEMONIC(PCMPESTRM):
    case MNEMONIC(PCMPISTRI):
    case MNEMONIC(PCMPISTRM):
        return false;
    default:
        return memory_size == 16 && decoded->info.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY;
    }
}
