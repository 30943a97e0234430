/* Joins a mnemonic's rule with what Zydis says of one instruction's operands. */
#include "isa/x86_software/form.h"

#include <string.h>

#include "isa/x86/emitter.h"
#include "isa/x86/method.h"
#include "isa/x86_software/table.h"

static struct software_operand operand_of(const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return (struct software_operand){.place = IN_MEMORY};
    uint8_t number = ZydisRegisterGetId(operand->reg.value);
    switch (ZydisRegisterGetClass(operand->reg.value)) {
    case ZYDIS_REGCLASS_MASK:
        return (struct software_operand){IN_MASK, number};
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        return (struct software_operand){IN_GENERAL, number};
    default:
        return (struct software_operand){IN_VECTOR, number};
    }
}

static unsigned element_size_of(const ZydisDecodedOperand *operand)
{
    return (operand_of(operand).place == IN_GENERAL ? operand->size : operand->element_size) / 8;
}

static bool holds_data(const ZydisDecodedOperand *operand)
{
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
        return operand->type == ZYDIS_OPERAND_TYPE_MEMORY;
    return operand->encoding != ZYDIS_OPERAND_ENCODING_MASK &&
           ZydisRegisterGetClass(operand->reg.value) != ZYDIS_REGCLASS_FLAGS &&
           operand->reg.value != ZYDIS_REGISTER_MXCSR;
}

/* Returns the last source. */
static const ZydisDecodedOperand *find_operands(const struct x86_decoded *decoded,
                                                const struct x86_instruction *insn, unsigned traits,
                                                struct software_form *form)
{
    const ZydisDecodedOperand *first = decoded->operands, *last = first;
    bool has_result = first->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    bool reads_first =
        !has_result || traits & ACCUMULATES || (insn->sse && first->actions & ZYDIS_OPERAND_ACTION_READ);
    for (const ZydisDecodedOperand *operand = first + !reads_first;
         operand < first + decoded->info.operand_count; operand++) {
        if (holds_data(operand)) {
            assert(form->computation.source_count < MAX_SOFTWARE_SOURCES);
            form->sources[form->computation.source_count++] = operand_of(operand);
            last = operand;
        }
    }
    form->destination = has_result ? operand_of(first) : (struct software_operand){.place = NOWHERE};
    if (form->destination.place == IN_MASK && decoded->info.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX)
        form->destination.place = IN_MASK_BY_SIGNS;
    return last;
}

/* Zydis has every mask register as 64 bits. The mnemonic's last letter says how many count. */
static unsigned mask_size_of(ZydisMnemonic mnemonic)
{
    static const char letters[] = "bwdq";
    const char *name = ZydisMnemonicGetString(mnemonic);
    return 1 << (strchr(letters, name[strlen(name) - 1]) - letters);
}

static void find_lanes(const struct x86_decoded *decoded, const ZydisDecodedOperand *source, unsigned traits,
                       struct software_form *form)
{
    const ZydisDecodedInstruction *info = &decoded->info;
    const ZydisDecodedOperand *destination = decoded->operands;
    struct computation *computation = &form->computation;
    bool on_masks = info->meta.category == ZYDIS_CATEGORY_KMASK;
    bool is_scalar = info->meta.isa_set == ZYDIS_ISA_SET_AVX512F_SCALAR ||
                     info->meta.isa_set == ZYDIS_ISA_SET_AVX512DQ_SCALAR;
    bool by_signs = form->destination.place == IN_MASK_BY_SIGNS;

    computation->length = on_masks || is_scalar ? XMM_SIZE : MAX(info->avx.vector_length / 8, XMM_SIZE);
    computation->source_size = element_size_of(source);
    computation->size =
        on_masks ? mask_size_of(info->mnemonic) : element_size_of(by_signs ? source : destination);
    computation->size = MIN(computation->size, sizeof(uint64_t)); /* What has larger ones has no mask. */

    if (on_masks || is_scalar || form->destination.place == IN_GENERAL)
        computation->lanes = 1;
    else if (by_signs || traits & RESIZES)
        computation->lanes = computation->length / MAX(computation->size, computation->source_size);
    else
        computation->lanes = destination->size / 8 / computation->size;

    form->scalar = is_scalar && form->destination.place == IN_VECTOR;
    form->upper_source = traits & ACCUMULATES && info->meta.category != ZYDIS_CATEGORY_VFMA;
}

static void find_steps(unsigned traits, struct software_form *form)
{
    const struct computation *computation = &form->computation;
    struct narrower *narrower = &form->narrower;
    unsigned widest = MAX(computation->size, computation->source_size);
    narrower->result_step = traits & RESIZES ? XMM_SIZE * computation->size / widest : XMM_SIZE;
    memset(narrower->steps, traits & RESIZES ? XMM_SIZE * computation->source_size / widest : XMM_SIZE,
           sizeof narrower->steps);
    if (traits & ONE_COUNT)
        narrower->steps[1] = 0;
}

/* The sources go in xmm0 and on, and the result comes in xmm0. */
static bool compile_narrower(ZydisMnemonic mnemonic, bool accumulates, bool has_immediate,
                             struct software_form *form)
{
    static const uint8_t source_arguments[MAX_SOFTWARE_SOURCES] = {RSI, RDX, RCX};
    struct emitter out = {form->narrower.code};
    ZydisEncoderRequest request = {ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_ENCODABLE_ENCODING_VEX,
                                   .mnemonic = mnemonic};
    ZydisEncoderOperand *operand = request.operands;
    if (!accumulates)
        *operand++ = (ZydisEncoderOperand){ZYDIS_OPERAND_TYPE_REGISTER, .reg.value = ZYDIS_REGISTER_XMM0};
    for (unsigned i = 0; i < form->computation.source_count; i++) {
        emit_vector_move(&out, EMIT_LOAD, i, XMM_SIZE, place_at(source_arguments[i], 0));
        *operand++ = (ZydisEncoderOperand){ZYDIS_OPERAND_TYPE_REGISTER, .reg.value = ZYDIS_REGISTER_XMM0 + i};
    }
    if (has_immediate)
        *operand++ = (ZydisEncoderOperand){.type = ZYDIS_OPERAND_TYPE_IMMEDIATE};
    request.operand_count = operand - request.operands;

    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
    ZyanUSize length = sizeof bytes;
    if (ZYAN_FAILED(ZydisEncoderEncodeInstruction(&request, bytes, &length)))
        return false;
    if (has_immediate) /* The encoder wants some as signed numbers, and others not. */
        bytes[length - 1] = form->computation.immediate;
    emit_bytes(&out, bytes, length);
    emit_vector_move(&out, EMIT_STORE, 0, XMM_SIZE, place_at(RDI, 0));
    emit_byte(&out, EMIT_RETURN);
    form->narrower.code_size = out.next - form->narrower.code;
    assert(form->narrower.code_size <= sizeof form->narrower.code);
    return true;
}

bool software_form_make(const struct instruction *instruction, const struct x86_instruction *insn,
                        uint64_t host_features, struct software_form *form)
{
    struct x86_decoded decoded;
    x86_decode_again(instruction, &decoded);
    const ZydisDecodedInstruction *info = &decoded.info;
    const struct software_rule *rule = &software_rules[info->mnemonic];
    bool has_immediate = info->raw.imm[0].size;
    bool embeds_broadcast = info->avx.broadcast.mode && !info->avx.broadcast.is_static;

    *form = (struct software_form){
        .computation.immediate = has_immediate ? info->raw.imm[0].value.u : rule->immediate,
        .broadcasts = embeds_broadcast || rule->traits & REPEATS,
        .blends = rule->traits & BLENDS,
        .floats = rule->traits & FLOATS,
        .suppresses = info->avx.has_sae,
        .rounds = info->avx.rounding.mode,
        .rounding = info->avx.rounding.mode - ZYDIS_ROUNDING_MODE_RN,
    };
    find_lanes(&decoded, find_operands(&decoded, insn, rule->traits, form), rule->traits, form);
    form->computation.chunk = rule->chunk ?: form->computation.size;

    ZydisMnemonic narrower = rule->traits & SAME_NAME ? info->mnemonic : rule->narrower;
    if (!narrower || (rule->needs && !(host_features & X86_BIT(rule->needs)))) {
        form->function = rule->function;
        return form->function;
    }
    find_steps(rule->traits, form);
    return compile_narrower(narrower, rule->traits & ACCUMULATES, has_immediate, form);
}
