/* In a stub each guest register lives in the host register of the same name, so that most instructions
 * are copied as they are. Only rsp moves, and three registers that the guest's instructions leave free
 * are the stub's own. */
#include "isa/x86/stub.h"

#include "isa/x86/chain.h"
#include "isa/x86/method.h"

enum { OWN_REGISTERS = 3, MAX_GUEST_REGISTERS = X86_GENERAL_COUNT - 1 - OWN_REGISTERS };
enum { CALLEE_SAVED = 1 << RBX | 1 << RBP | 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15 };

enum { NEEDING_NO_PREFIX = 0xff & ~(1 << RSP), ANY_REGISTER = 0xffff };

struct compiler {
    struct emitter out;
    const struct block *chained;
    /* References to the early way out, each from the instruction at `index`. */
    struct early_exit {
        uint8_t *reference;
        uint8_t index;
    } early_exits[3 * MAX_STUB_INSTRUCTIONS];
    size_t early_exit_count;

    struct x86_usage used, written;
    bool avx, x87, uses_memory;
    size_t vector_size;

    uint16_t taken;                  /* the host registers in use */
    uint8_t frame, pointer, scratch; /* the stub's own */
    uint8_t stack;                   /* holds the guest's rsp */
    size_t word_count;

    /* The guest's flags are in the frame, or the host's flags register, or both. */
    bool flags_in_host, flags_unsaved;
    uint16_t flags_undefined;
};

#define IN_FRAME(compiler, member) FRAME_PLACE((compiler)->frame, member)

size_t stub_extent(const struct x86_instruction *insns, size_t count)
{
    if (insns[0].method == METHOD_MASKED)
        return 1;
    unsigned general = 0;
    bool sse = false, avx = false, high_byte = false;
    size_t extent = 0;
    for (; extent < MIN(count, MAX_STUB_INSTRUCTIONS); extent++) {
        const struct x86_instruction *insn = &insns[extent];
        general |= insn->read.general | insn->written.general;
        sse |= insn->sse;
        avx |= insn->avx;
        high_byte |= insn->names_high_byte;
        bool crowded = __builtin_popcount(general) > MAX_GUEST_REGISTERS ||
                       (high_byte && !(NEEDING_NO_PREFIX & ~general));
        /* Mixing SSE with AVX is slow, and a host address must not reach guest memory. */
        if (!x86_fits_stub(insn) || insn->method == METHOD_MASKED || (sse && avx) || crowded ||
            (extent && insn->saves_x87_origin))
            break;
    }
    return extent;
}

static uint8_t take_register(struct compiler *compiler, unsigned among)
{
    uint8_t reg = __builtin_ctz(among & ~compiler->taken);
    compiler->taken |= 1 << reg;
    return reg;
}

static void assign_registers(struct compiler *compiler, const struct stub_source *source)
{
    bool high_byte = false;
    for (const struct x86_instruction *insn = source->insns; insn < source->insns + source->count; insn++) {
        x86_usage_add(&compiler->used, insn->read);
        x86_usage_add(&compiler->written, insn->written);
        compiler->avx |= insn->avx;
        compiler->x87 |= insn->x87;
        compiler->uses_memory |= insn->memory_size > 0;
        high_byte |= insn->names_high_byte;
    }
    x86_usage_add(&compiler->used, compiler->written);
    compiler->vector_size = compiler->avx ? source->vector_size : 16;

    compiler->taken = compiler->used.general | 1 << RSP;
    compiler->pointer = take_register(compiler, high_byte ? NEEDING_NO_PREFIX : ANY_REGISTER);
    compiler->frame = take_register(compiler, compiler->taken & 1 << RDI ? ANY_REGISTER : 1 << RDI);
    compiler->scratch = take_register(compiler, ANY_REGISTER);
    if (compiler->used.general & 1 << RSP)
        compiler->stack = take_register(compiler, ANY_REGISTER);
}

static uint8_t host_register(const struct compiler *compiler, uint8_t guest)
{
    return guest == RSP ? compiler->stack : guest;
}

static void move_registers(struct compiler *compiler, enum emitted direction, struct x86_usage usage)
{
    struct emitter *out = &compiler->out;
    for (unsigned rest = usage.vectors; rest; rest &= rest - 1) {
        int i = __builtin_ctz(rest);
        emit_vector_move(out, direction, i, compiler->vector_size, IN_FRAME(compiler, vectors[i]));
    }
    for (unsigned rest = usage.masks; rest; rest &= rest - 1) {
        int i = __builtin_ctz(rest);
        emit_mask_move(out, direction, i, IN_FRAME(compiler, masks[i]));
    }
    for (unsigned rest = usage.general; rest; rest &= rest - 1) {
        int i = __builtin_ctz(rest);
        emit_memory(out, direction, host_register(compiler, i), IN_FRAME(compiler, general[i]));
    }
}

/* It loads even the registers that are only written, so that one way out serves every early return.
 * Returns the jump that it takes in order to resume. */
static uint8_t *compile_entry(struct compiler *compiler)
{
    struct emitter *out = &compiler->out;
    if (compiler->frame != RDI)
        emit_copy(out, compiler->frame, RDI, 8);
    if (compiler->x87)
        emit_x87_move(out, EMIT_LOAD, IN_FRAME(compiler, legacy));
    move_registers(compiler, EMIT_LOAD, compiler->used);
    if (!compiler->uses_memory)
        return NULL;
    emit_constant_in_memory(out, EMIT_COMPARE, IN_FRAME(compiler, resume), 0);
    return emit_jump(out, JUMP_IF_NOT_ZERO);
}

static void compile_resume(struct compiler *compiler)
{
    struct emitter *out = &compiler->out;
    emit_memory(out, EMIT_LOAD, compiler->pointer, IN_FRAME(compiler, pointer));
    emit_memory(out, EMIT_LOAD, compiler->scratch, IN_FRAME(compiler, resume));
    emit_constant_in_memory(out, EMIT_STORE_CONSTANT, IN_FRAME(compiler, resume), 0);
    emit_jump_to_register(out, compiler->scratch);
}

/* An AVX instruction clears its destination up to the guest's last bit. A stub that returns early leaves that
 * undone until it is resumed, or to its caller. */
static void clear_upper_halves(struct compiler *compiler)
{
    emit_clear_ymm0(&compiler->out);
    for (unsigned rest = compiler->written.vectors; rest; rest &= rest - 1)
        emit_vector_move(&compiler->out, EMIT_STORE, 0, YMM_SIZE,
                         IN_FRAME(compiler, vectors[__builtin_ctz(rest)].bytes[YMM_SIZE]));
}

static void store_registers(struct compiler *compiler, bool clears_upper)
{
    struct emitter *out = &compiler->out;
    move_registers(compiler, EMIT_STORE, compiler->written);
    if (clears_upper && compiler->avx && compiler->written.vectors)
        clear_upper_halves(compiler);
    if (compiler->avx)
        emit_vzeroupper(out);
    if (compiler->x87) {
        emit_x87_move(out, EMIT_STORE, IN_FRAME(compiler, legacy));
        emit_fninit(out);
    }
}

static void add_early_exit(struct compiler *compiler, uint8_t *reference, size_t index)
{
    compiler->early_exits[compiler->early_exit_count++] = (struct early_exit){reference, index};
}

/* Each says which instruction it is for, and then they join. */
static void compile_early_exits(struct compiler *compiler)
{
    struct emitter *out = &compiler->out;
    struct early_exit *first = compiler->early_exits, *end = first + compiler->early_exit_count;
    for (struct early_exit *way = first; way < end; way++) {
        emit_landing(out, way->reference);
        way->reference = NULL;
        if (way + 1 < end && way[1].index == way->index)
            continue;
        emit_store_byte(out, IN_FRAME(compiler, reached), way->index);
        way->reference = way + 1 < end ? emit_jump(out, JUMP_ALWAYS) : NULL;
    }
    for (const struct early_exit *way = first; way < end; way++)
        if (way->reference)
            emit_landing(out, way->reference);
    store_registers(compiler, false);
    if (compiler->chained)
        emit_constant_in_memory(out, EMIT_STORE_CONSTANT, IN_FRAME(compiler, unfinished),
                                compiler->chained->id);
    emit_byte(out, EMIT_RETURN);
}

/* Frees the host's flags. Undefined ones are saved as zero, so that every host gives the same. */
static void save_flags(struct compiler *compiler, uint16_t live)
{
    struct emitter *out = &compiler->out;
    if (compiler->flags_unsaved && live) {
        emit_byte(out, EMIT_PUSH_FLAGS);
        emit_pop(out, compiler->scratch);
        emit_constant(out, EMIT_AND, compiler->scratch, live & ~compiler->flags_undefined);
        emit_memory(out, EMIT_STORE, compiler->scratch, IN_FRAME(compiler, flags));
    }
    compiler->flags_in_host = compiler->flags_unsaved = false;
}

/* Call it just before the guest's own instruction. */
static void provide_flags(struct compiler *compiler, const struct x86_instruction *insn, uint16_t live_after)
{
    struct emitter *out = &compiler->out;
    bool passes_some_on = insn->flags_changed && live_after & ~insn->flags_replaced;
    if ((insn->flags_read || passes_some_on) && !compiler->flags_in_host) {
        emit_memory(out, EMIT_LOAD, compiler->scratch, IN_FRAME(compiler, flags));
        emit_push(out, compiler->scratch);
        emit_byte(out, EMIT_POP_FLAGS);
        compiler->flags_in_host = true;
    }
    if (insn->flags_changed) {
        compiler->flags_in_host = compiler->flags_unsaved = true;
        compiler->flags_undefined =
            (compiler->flags_undefined & ~insn->flags_changed) | insn->flags_undefined;
    }
}

/* Leaves the guest's address in `pointer`, and the flags alone. */
static void compile_address(struct compiler *compiler, const struct x86_address *address)
{
    struct emitter *out = &compiler->out;
    uint8_t pointer = compiler->pointer;
    if (address->base == X86_NO_REGISTER && address->index == X86_NO_REGISTER) {
        emit_load_constant(out, pointer, address->displacement);
    } else {
        struct place place = {host_register(compiler, address->base), address->index, address->scale,
                              (int32_t)address->displacement};
        emit_memory(out, EMIT_LEA, pointer, place);
    }
    if (address->narrow)
        emit_copy(out, pointer, pointer, 4);
    if (address->segment) {
        emit_memory(out, EMIT_LOAD, compiler->scratch, IN_FRAME(compiler, segment_bases[address->segment]));
        emit_memory(out, EMIT_LEA, pointer, (struct place){pointer, compiler->scratch, 1, 0});
    }
}

/* Writes the address in `pointer` so many times. */
static void compile_trace(struct compiler *compiler, size_t count)
{
    emit_memory(&compiler->out, EMIT_LOAD, compiler->scratch, IN_FRAME(compiler, words));
    while (count--) {
        struct place word = place_at(compiler->scratch, compiler->word_count++ * sizeof(uint64_t));
        emit_memory(&compiler->out, EMIT_STORE, compiler->pointer, word);
    }
}

/* Turns the guest's address in `pointer` into the host's, or leaves. */
static void compile_look_up(struct compiler *compiler, struct memory_operand operand, size_t index)
{
    enum { ENTRY_BITS = 4 };
    static_assert(sizeof(struct stub_page) == 1 << ENTRY_BITS, "the shift below also scales the index");
    struct emitter *out = &compiler->out;
    uint8_t pointer = compiler->pointer, scratch = compiler->scratch;
    struct place entry = operand.stores ? IN_FRAME(compiler, writable) : IN_FRAME(compiler, readable);
    entry.index = scratch;
    entry.scale = 1;

    emit_copy(out, scratch, pointer, 8);
    emit_constant(out, EMIT_SHIFT_RIGHT, scratch, STUB_PAGE_BITS - ENTRY_BITS);
    emit_constant(out, EMIT_AND, scratch, (STUB_PAGE_COUNT - 1) << ENTRY_BITS);
    emit_memory(out, EMIT_SUBTRACT, pointer, entry);
    emit_constant(out, EMIT_COMPARE, pointer, STUB_PAGE - operand.size);
    add_early_exit(compiler, emit_jump(out, JUMP_IF_ABOVE), index);
    if (operand.aligned) {
        emit_constant(out, EMIT_TEST, pointer, operand.size - 1);
        add_early_exit(compiler, emit_jump(out, JUMP_IF_NOT_ZERO), index);
    }
    entry.displacement += offsetof(struct stub_page, host);
    emit_memory(out, EMIT_ADD, pointer, entry);
}

static ZydisRegister rename_stack(const struct compiler *compiler, ZydisRegister name)
{
    switch (name) {
    case ZYDIS_REGISTER_SPL: /* ah to bh come between bl and spl. */
        return (compiler->stack < RSP ? ZYDIS_REGISTER_AL : ZYDIS_REGISTER_SPL - RSP) + compiler->stack;
    case ZYDIS_REGISTER_SP:
    case ZYDIS_REGISTER_ESP:
    case ZYDIS_REGISTER_RSP:
        return name - RSP + compiler->stack;
    default:
        return name;
    }
}

/* Emits the guest's own instruction, with its memory operand at `pointer`. */
static bool compile_same(struct compiler *compiler, const struct instruction *instruction,
                         const struct x86_instruction *insn)
{
    if (!insn->memory_size && !((insn->read.general | insn->written.general) & 1 << RSP)) {
        emit_bytes(&compiler->out, instruction->bytes, instruction->length);
        return true;
    }
    struct x86_decoded decoded;
    x86_decode_again(instruction, &decoded);
    ZydisEncoderRequest request;
    if (ZYAN_FAILED(ZydisEncoderDecodedInstructionToEncoderRequest(
            &decoded.info, decoded.operands, decoded.info.operand_count_visible, &request)))
        return false;
    request.prefixes &= ZYDIS_ATTRIB_HAS_LOCK;
    request.address_size_hint = ZYDIS_ADDRESS_SIZE_HINT_NONE;
    for (ZydisEncoderOperand *operand = request.operands; operand < request.operands + request.operand_count;
         operand++) {
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            operand->reg.value = rename_stack(compiler, operand->reg.value);
        else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            operand->mem = (typeof(operand->mem)){.base = ZYDIS_REGISTER_RAX + compiler->pointer,
                                                  .size = operand->mem.size};
    }
    ZyanUSize length = ZYDIS_MAX_INSTRUCTION_LENGTH;
    if (ZYAN_FAILED(ZydisEncoderEncodeInstruction(&request, compiler->out.next, &length)))
        return false;
    compiler->out.next += length;
    return true;
}

static void expect_fault(struct compiler *compiler, size_t index)
{
    add_early_exit(compiler, emit_load_label(&compiler->out, compiler->scratch), index);
    emit_memory(&compiler->out, EMIT_STORE, compiler->scratch, IN_FRAME(compiler, on_fault));
}

/* Leaves the operand's value in the frame, and the host's address for the stack in `pointer`. */
static void compile_fetch_to_push(struct compiler *compiler, const struct x86_instruction *insn, size_t index)
{
    compile_address(compiler, &X86_PUSH_ADDRESS);
    compile_trace(compiler, 1);
    compile_address(compiler, &insn->address);
    compile_look_up(compiler, x86_memory_operand(insn), index);
    emit_memory(&compiler->out, EMIT_LOAD, compiler->scratch, place_at(compiler->pointer, 0));
    emit_memory(&compiler->out, EMIT_STORE, compiler->scratch, IN_FRAME(compiler, fetched));
    compile_address(compiler, &X86_PUSH_ADDRESS);
    compile_look_up(compiler, X86_PUSH_OPERAND, index);
}

/* All that comes before an instruction's effect: after it, `pointer` is the host's address of its operand. */
static void compile_checks(struct compiler *compiler, const struct instruction *instruction,
                           const struct x86_instruction *insn, size_t index, uint16_t live_before)
{
    bool addresses = insn->memory_size && insn->method != METHOD_MASKED;
    bool looks_up = addresses && insn->method != METHOD_PREFETCH;
    if (looks_up || insn->may_trap)
        save_flags(compiler, live_before);
    if (insn->may_trap && insn->method != METHOD_MASKED)
        expect_fault(compiler, index);
    if (addresses) {
        compile_address(compiler, &insn->address);
        compile_trace(compiler, instruction->access_count - x86_pushes_from_memory(insn));
    }
    if (x86_pushes_from_memory(insn))
        compile_fetch_to_push(compiler, insn, index);
    else if (looks_up)
        compile_look_up(compiler, x86_memory_operand(insn), index);
}

static void move_stack(struct compiler *compiler, uint8_t base, int distance)
{
    emit_memory(&compiler->out, EMIT_LEA, compiler->stack, place_at(base, distance));
}

/* Leaves where it goes in `pointer`. */
static void compile_transfer(struct compiler *compiler, const struct instruction *instruction,
                             const struct x86_instruction *insn)
{
    struct emitter *out = &compiler->out;
    uint8_t scratch = compiler->scratch, pointer = compiler->pointer;
    bool calls = insn->method == METHOD_CALL || insn->method == METHOD_CALL_MEMORY;
    if (calls) {
        emit_load_constant(out, scratch, instruction_end(instruction));
        emit_memory(out, EMIT_STORE, scratch, place_at(pointer, 0));
    }
    if (insn->method == METHOD_CALL_MEMORY)
        emit_memory(out, EMIT_LOAD, pointer, IN_FRAME(compiler, fetched));
    else if (insn->operand_count)
        emit_copy(out, pointer, insn->operands[0], 8);
    else if (insn->loads)
        emit_memory(out, EMIT_LOAD, pointer, place_at(pointer, 0));
    else if (insn->method == METHOD_BRANCH || !compiler->chained)
        emit_load_constant(out, pointer, instruction->target);

    if (insn->method == METHOD_BRANCH) {
        emit_load_constant(out, scratch, instruction_end(instruction));
        emit_copy_if(out, insn->condition ^ 1, pointer, scratch); /* The low bit negates a condition. */
    }
    if (!compiler->chained)
        emit_memory(out, EMIT_STORE, pointer, IN_FRAME(compiler, next));
    if (calls || insn->method == METHOD_RETURN)
        move_stack(compiler, compiler->stack, calls ? -8 : 8);
}

static bool compile_effect(struct compiler *compiler, const struct instruction *instruction,
                           const struct x86_instruction *insn)
{
    struct emitter *out = &compiler->out;
    struct place operand = place_at(compiler->pointer, 0);
    switch (insn->method) {
    case METHOD_LEA:
        compile_address(compiler, &insn->address);
        emit_copy(out, host_register(compiler, insn->operands[0]), compiler->pointer, insn->operand_size);
        return true;
    case METHOD_PUSH:
        if (!insn->operand_count)
            emit_load_constant(out, compiler->scratch, insn->immediate);
        emit_memory(out, EMIT_STORE, insn->operand_count ? insn->operands[0] : compiler->scratch, operand);
        move_stack(compiler, compiler->stack, -8);
        return true;
    case METHOD_PUSH_MEMORY:
        emit_memory(out, EMIT_LOAD, compiler->scratch, IN_FRAME(compiler, fetched));
        emit_memory(out, EMIT_STORE, compiler->scratch, operand);
        move_stack(compiler, compiler->stack, -8);
        return true;
    case METHOD_POP:
        emit_memory(out, EMIT_LOAD, insn->operands[0], operand);
        move_stack(compiler, compiler->stack, 8);
        return true;
    case METHOD_LEAVE:
        move_stack(compiler, RBP, 8);
        emit_memory(out, EMIT_LOAD, RBP, operand);
        return true;
    case METHOD_BRANCH ... METHOD_RETURN:
    case METHOD_CALL_MEMORY:
        compile_transfer(compiler, instruction, insn);
        return true;
    case METHOD_HOST:
    case METHOD_MASKED:
        return compile_same(compiler, instruction, insn);
    default:
        return true;
    }
}

size_t stub_compile(const struct stub_source *source, uint8_t *code, struct stub_layout *layout)
{
    uint16_t live[MAX_STUB_INSTRUCTIONS + 1]; /* before each instruction */
    live[source->count] = source->live_flags;
    for (size_t i = source->count; i--;)
        live[i] = x86_live_before(&source->insns[i], live[i + 1]);

    struct compiler compiler = {.out = {code}, .chained = source->chained};
    struct emitter *out = &compiler.out;
    assign_registers(&compiler, source);

    uint8_t *to_resume = compile_entry(&compiler);
    for (size_t i = 0; i < source->count; i++) {
        compile_checks(&compiler, &source->instructions[i], &source->insns[i], i, live[i]);
        layout->resumes[i] = out->next - code;
        if (source->insns[i].may_trap && source->insns[i].method == METHOD_MASKED)
            expect_fault(&compiler, i); /* It is only ever resumed. */
        provide_flags(&compiler, &source->insns[i], live[i + 1]);
        if (!compile_effect(&compiler, &source->instructions[i], &source->insns[i]))
            return i;
    }
    save_flags(&compiler, source->live_flags);
    store_registers(&compiler, source->clears_upper);
    if (source->chained) {
        chain_compile(out, source->chained, compiler.word_count,
                      (struct chain_registers){compiler.frame, compiler.pointer});
    } else {
        emit_store_byte(out, IN_FRAME(&compiler, reached), source->count);
        emit_byte(out, EMIT_RETURN);
    }

    if (compiler.early_exit_count)
        compile_early_exits(&compiler);
    if (to_resume) {
        emit_landing(out, to_resume);
        compile_resume(&compiler);
    }
    layout->size = out->next - code;
    assert(layout->size <= MAX_STUB_BYTES);
    return source->count;
}

size_t stub_compile_caller(uint8_t *code)
{
    struct emitter out = {code};
    for (int reg = RAX; reg <= R15; reg++)
        if (CALLEE_SAVED & 1 << reg)
            emit_push(&out, reg);
    emit_memory(&out, EMIT_LEA, RDI, place_at(RDI, FRAME_BIAS));
    emit_call_register(&out, RSI);
    for (int reg = R15; reg >= RAX; reg--)
        if (CALLEE_SAVED & 1 << reg)
            emit_pop(&out, reg);
    emit_byte(&out, EMIT_RETURN);
    return out.next - code;
}
