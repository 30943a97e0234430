/* One pass gives each result a register and writes its instructions. Calls are rare, so they come after the
 * rest, and each saves the registers that it must. */
#include "jit/x86.h"

#include "isa/x86/emitter.h"

/* The state's register points so far into it, which lets twice as much of it have short displacements. */
enum { STATE_REGISTER = RBX, STATE_BIAS = 128, SCRATCH = RAX };

enum {
    PRESERVED = 1 << RBP | 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15,
    CLOBBERED = 1 << RCX | 1 << RDX | 1 << RSI | 1 << RDI | 1 << R8 | 1 << R9 | 1 << R10 | 1 << R11,
};

/* An arithmetic instruction has a digit, from which come its opcodes for each kind of operand. */
enum digit { ADD = 0, OR = 1, AND = 4, SUBTRACT = 5, XOR = 6, COMPARE = 7 };
enum { TO_MEMORY = 1, TO_REGISTER = 3, WITH_CONSTANT = 0x81, WITH_SHORT_CONSTANT = 0x83 };

enum opcode {
    MULTIPLY_BY_CONSTANT = 0x69,
    MULTIPLY_BY_SHORT_CONSTANT = 0x6b,
    TEST = 0x85,
    SHIFT = 0xc1,
    STORE_CONSTANT = 0xc7,
    CALL = 0xe8,
    UNARY = 0xf7,
    PREFETCH_TO_WRITE = 0x0f0d,
    PREFETCH = 0x0f18,
    MOVE_IF = 0x0f40,
    MULTIPLY = 0x0faf,
    LOAD_BYTE = 0x0fb6,
    LOAD_HALF = 0x0fb7,
};
enum {
    UNARY_TEST = 0,
    UNARY_WIDE_MULTIPLY = 4,
    SHIFT_LEFT = 4,
    SHIFT_RIGHT = 5,
    PREFETCH_TO_L1 = 1,
    JUMP_IF = 0x80
};

static const uint8_t condition_codes[] = {
    [IF_GREATER] = 0xf, [IF_LESS] = 0xc, [IF_EQUAL] = 4, [IF_UNEQUAL] = 5, [IF_ANY] = 5, [IF_NONE] = 4};

struct pending_call {
    const struct op *operation;
    uint8_t *jump;  /* to it, and where it comes back */
    unsigned saved; /* registers */
};

struct generator {
    struct emitter out;
    struct op *operations;
    uint32_t index;         /* of the one at hand */
    unsigned free;          /* registers */
    uintptr_t displacement; /* from where code is written to where it runs */
    bool failed;
    ARRAY(struct pending_call) calls;
};

bool x86_host_runs_routines(void)
{
#ifdef __x86_64__
    return __builtin_cpu_supports("bmi");
#else
    return false;
#endif
}

/* Operands */

static struct either in_register(uint8_t reg)
{
    return (struct either){.reg = reg};
}

static struct either in_memory(struct place place)
{
    return (struct either){X86_NO_REGISTER, place};
}

static bool is_immediate(value operand)
{
    return operand.operation == CONSTANT && fits_32_bits(operand.offset);
}

static struct place place_of(const struct generator *generator, value address)
{
    return place_at(generator->operations[address.operation].reg,
                    address.offset - (address.operation == STATE ? STATE_BIAS : 0));
}

/* It changes no flags. */
static void move(struct generator *generator, uint8_t to, value from)
{
    struct place place = place_of(generator, from);
    if (from.operation == CONSTANT)
        emit_load_constant(&generator->out, to, from.offset);
    else if (place.displacement)
        emit_memory(&generator->out, EMIT_LEA, to, place);
    else if (place.base != to)
        emit_copy(&generator->out, to, place.base, 8);
}

/* This and the next two may take the scratch register. */
static uint8_t register_for(struct generator *generator, value operand)
{
    if (operand.operation > STATE)
        return generator->operations[operand.operation].reg;
    move(generator, SCRATCH, operand);
    return SCRATCH;
}

static struct either cell_for(struct generator *generator, const struct op *access)
{
    struct place place = access->c.operation == CONSTANT ? place_at(register_for(generator, access->c), 0)
                                                         : place_of(generator, access->c);
    if (access->scale) {
        place.index = generator->operations[access->d.operation].reg;
        place.scale = access->scale;
    }
    return in_memory(place);
}

static struct either source_for(struct generator *generator, value operand)
{
    const struct op *load = &generator->operations[operand.operation];
    return load->is_folded ? cell_for(generator, load) : in_register(register_for(generator, operand));
}

/* Registers */

static bool ends_here(const struct generator *generator, value operand)
{
    const struct op *used = &generator->operations[operand.operation];
    return operand.operation > STATE && used->last_use == generator->index && !used->is_folded;
}

static void release(struct generator *generator, value operand)
{
    const struct op *used = &generator->operations[operand.operation];
    if (used->is_folded) {
        release(generator, used->c);
        release(generator, used->d);
    } else if (ends_here(generator, operand)) {
        generator->free |= 1U << used->reg;
    }
}

static uint8_t new_register(struct generator *generator, const struct op *operation)
{
    bool lasts = generator->operations[operation->last_use].calls_before > operation->calls_before + 1;
    unsigned choice = generator->free & (lasts ? PRESERVED : CLOBBERED) ?: generator->free;
    generator->failed |= !choice;
    return __builtin_ctz(choice | 1 << R15);
}

/* The register of `start` if nothing else needs that, or else a new one. */
static uint8_t register_after(struct generator *generator, const struct op *operation, value start)
{
    return ends_here(generator, start) ? generator->operations[start.operation].reg
                                       : new_register(generator, operation);
}

/* Instructions */

static void emit_immediate(struct emitter *out, int64_t number, size_t size)
{
    emit_bytes(out, &number, MIN(size, 4));
}

static void apply_constant(struct emitter *out, enum digit digit, size_t size, struct either target,
                           int64_t number)
{
    bool is_short = number == (int8_t)number;
    emit_general(out, size,
                 size == 1  ? WITH_CONSTANT - 1
                 : is_short ? WITH_SHORT_CONSTANT
                            : WITH_CONSTANT,
                 digit, target);
    emit_immediate(out, number, is_short ? 1 : size);
}

static void apply(struct generator *generator, enum digit digit, uint8_t reg, value operand)
{
    if (digit == AND && operand.operation == CONSTANT && operand.offset == (uint32_t)operand.offset)
        apply_constant(&generator->out, digit, 4, in_register(reg), (int32_t)operand.offset);
    else if (digit == COMPARE && operand.operation == CONSTANT && operand.offset == 0)
        emit_general(&generator->out, 8, TEST, reg, in_register(reg));
    else if (is_immediate(operand))
        apply_constant(&generator->out, digit, 8, in_register(reg), operand.offset);
    else
        emit_general(&generator->out, 8, digit << 3 | TO_REGISTER, reg, source_for(generator, operand));
}

static void compare(struct generator *generator, const struct op *operation)
{
    uint8_t reg = register_for(generator, operation->a);
    if (operation->condition != IF_ANY && operation->condition != IF_NONE) {
        apply(generator, COMPARE, reg, operation->b);
    } else if (is_immediate(operation->b)) {
        emit_general(&generator->out, 8, UNARY, UNARY_TEST, in_register(reg));
        emit_immediate(&generator->out, operation->b.offset, 4);
    } else {
        emit_general(&generator->out, 8, TEST, reg, source_for(generator, operation->b));
    }
}

static void generate_multiply(struct generator *generator, const struct op *operation)
{
    int64_t factor = operation->b.offset;
    bool is_short = factor == (int8_t)factor;
    uint8_t from = generator->operations[operation->a.operation].reg;
    if (operation->b.operation == CONSTANT && factor > 0 && powerof2(factor) && from == operation->reg) {
        emit_general(&generator->out, 8, SHIFT, SHIFT_LEFT, in_register(from));
        emit_byte(&generator->out, __builtin_ctzll(factor));
    } else if (is_immediate(operation->b)) {
        emit_general(&generator->out, 8, is_short ? MULTIPLY_BY_SHORT_CONSTANT : MULTIPLY_BY_CONSTANT,
                     operation->reg, source_for(generator, operation->a));
        emit_immediate(&generator->out, factor, is_short ? 1 : 4);
    } else {
        move(generator, operation->reg, operation->a);
        emit_general(&generator->out, 8, MULTIPLY, operation->reg, source_for(generator, operation->b));
    }
}

/* The product's high half comes in rdx. */
static void generate_multiply_high(struct generator *generator, const struct op *operation)
{
    struct emitter *out = &generator->out;
    bool saves = operation->reg != RDX && !(generator->free & 1 << RDX);
    if (saves)
        emit_push(out, RDX);
    move(generator, RAX, operation->b);
    emit_general(out, 8, UNARY, UNARY_WIDE_MULTIPLY, source_for(generator, operation->a));
    emit_copy(out, operation->reg, RDX, 8);
    if (saves)
        emit_pop(out, RDX);
}

static void generate_extreme(struct generator *generator, const struct op *operation)
{
    move(generator, operation->reg, operation->a);
    struct either other = source_for(generator, operation->b);
    emit_general(&generator->out, 8, COMPARE << 3 | TO_REGISTER, operation->reg, other);
    emit_general(&generator->out, 8,
                 MOVE_IF | condition_codes[operation->kind == OPERATION_GREATEST ? IF_LESS : IF_GREATER],
                 operation->reg, other);
}

static void generate_arithmetic(struct generator *generator, struct op *operation)
{
    static const enum digit digits[] = {[OPERATION_ADD] = ADD,
                                        [OPERATION_AND] = AND,
                                        [OPERATION_OR] = OR,
                                        [OPERATION_XOR] = XOR,
                                        [OPERATION_SUBTRACT] = SUBTRACT};
    value a = operation->a, b = operation->b;
    if (operation->kind < OPERATION_SUBTRACT && ends_here(generator, b) &&
        (!ends_here(generator, a) || PRESERVED >> generator->operations[b.operation].reg & 1)) {
        operation->a = b;
        b = operation->b = a;
        a = operation->a;
    }
    uint8_t reg = operation->reg = register_after(generator, operation, a);
    switch (operation->kind) {
    case OPERATION_GREATEST:
    case OPERATION_LEAST:
        generate_extreme(generator, operation);
        break;
    case OPERATION_MULTIPLY:
        generate_multiply(generator, operation);
        break;
    case OPERATION_MULTIPLY_HIGH:
        generate_multiply_high(generator, operation);
        break;
    case OPERATION_LOWEST_BIT:
        emit_lowest_bit(&generator->out, reg, register_for(generator, a));
        break;
    case OPERATION_SHIFT_LEFT:
    case OPERATION_SHIFT_RIGHT:
        move(generator, reg, a);
        emit_general(&generator->out, 8, SHIFT,
                     operation->kind == OPERATION_SHIFT_LEFT ? SHIFT_LEFT : SHIFT_RIGHT, in_register(reg));
        emit_byte(&generator->out, b.offset);
        break;
    default:
        if (operation->kind == OPERATION_ADD && b.operation == CONSTANT && fits_32_bits(b.offset) &&
            fits_32_bits(b.offset - STATE_BIAS)) {
            move(generator, reg, (value){a.operation, b.offset});
        } else {
            move(generator, reg, a);
            apply(generator, digits[operation->kind], reg, b);
        }
    }
}

static void generate_choice(struct generator *generator, struct op *operation)
{
    compare(generator, operation);
    bool inverts = ends_here(generator, operation->c) && !ends_here(generator, operation->d);
    value start = inverts ? operation->c : operation->d, other = inverts ? operation->d : operation->c;
    operation->reg = register_after(generator, operation, start);
    move(generator, operation->reg, start);
    emit_general(&generator->out, 8, MOVE_IF | (condition_codes[operation->condition] ^ inverts),
                 operation->reg, source_for(generator, other));
}

static void generate_load(struct generator *generator, struct op *operation)
{
    unsigned opcode = operation->size == 1 ? LOAD_BYTE : operation->size == 2 ? LOAD_HALF : EMIT_LOAD;
    release(generator, operation->c);
    release(generator, operation->d);
    operation->reg = new_register(generator, operation);
    emit_general(&generator->out, MAX(operation->size, 4), opcode, operation->reg,
                 cell_for(generator, operation));
}

static void generate_update(struct generator *generator, struct op *operation)
{
    struct emitter *out = &generator->out;
    enum digit digit = operation->kind == OPERATION_INCREASE ? ADD : XOR;
    bool stores = operation->kind == OPERATION_STORE, is_byte = operation->size == 1;
    struct either cell = cell_for(generator, operation);
    value content = operation->a;
    if (!is_immediate(content)) {
        uint8_t reg = content.operation > STATE ? generator->operations[content.operation].reg
                                                : new_register(generator, operation);
        move(generator, reg, content);
        emit_general(out, operation->size, (stores ? EMIT_STORE : digit << 3 | TO_MEMORY) - is_byte, reg,
                     cell);
    } else if (stores) {
        emit_general(out, operation->size, STORE_CONSTANT - is_byte, 0, cell);
        emit_immediate(out, content.offset, operation->size);
    } else {
        apply_constant(out, digit, operation->size, cell, content.offset);
    }
}

static void generate_condition_of_call(struct generator *generator, struct op *operation)
{
    bool is_certain = operation->condition == IF_ALWAYS;
    if (!is_certain)
        compare(generator, operation);
    if (operation->uses) {
        operation->reg = register_after(generator, operation, operation->d);
        move(generator, operation->reg, operation->d);
    }
    uint8_t *jump = emit_jump(&generator->out,
                              is_certain ? JUMP_ALWAYS : JUMP_IF | condition_codes[operation->condition]);
    for (size_t i = 0; i < operation_operands(operation); i++)
        release(generator, operation->operands[i]);
    *array_push(&generator->calls) = (struct pending_call){operation, jump, CLOBBERED & ~generator->free};
}

static void generate_operation(struct generator *generator, struct op *operation)
{
    switch (operation->kind) {
    case OPERATION_CHOOSE:
        generate_choice(generator, operation);
        break;
    case OPERATION_LOAD:
        generate_load(generator, operation);
        break;
    case OPERATION_STORE ... OPERATION_FLIP:
        generate_update(generator, operation);
        break;
    case OPERATION_WILL_READ ... OPERATION_WILL_WRITE:
        emit_general(&generator->out, 4,
                     operation->kind == OPERATION_WILL_READ ? PREFETCH : PREFETCH_TO_WRITE, PREFETCH_TO_L1,
                     cell_for(generator, operation));
        break;
    case OPERATION_JUMP:
        emit_jump_to_register(&generator->out, register_for(generator, operation->a));
        break;
    case OPERATION_CALL:
        generate_condition_of_call(generator, operation);
        break;
    default:
        generate_arithmetic(generator, operation);
    }
    for (size_t i = 0; i < FIXED_OPERANDS; i++)
        release(generator, operation->operands[i]);
    if (operation->uses)
        generator->free &= ~(1U << operation->reg);
}

/* Calls */

/* The registers that the `waiting` arguments come from. */
static unsigned sources_of(const struct generator *generator, const struct op *call, unsigned waiting)
{
    unsigned sources = 0;
    for (; waiting; waiting &= waiting - 1)
        sources |= 1U << generator->operations[call->arguments[__builtin_ctz(waiting)].operation].reg;
    return sources;
}

/* Each goes to its register once no other needs what is there. Where they wait for each other, one goes by
 * the stack. */
static void pass_arguments(struct generator *generator, const struct op *call, unsigned waiting)
{
    static const uint8_t registers[MAX_ARGUMENTS] = {RDI, RSI, RDX, RCX, R8, R9};
    if (!waiting)
        return;
    for (unsigned i = 0; i < call->argument_count; i++) {
        unsigned others = waiting & ~(1U << i);
        if (others != waiting && !(sources_of(generator, call, others) & 1U << registers[i])) {
            move(generator, registers[i], call->arguments[i]);
            pass_arguments(generator, call, others);
            return;
        }
    }
    move(generator, SCRATCH, call->arguments[__builtin_ctz(waiting)]);
    emit_push(&generator->out, SCRATCH);
    pass_arguments(generator, call, waiting & (waiting - 1));
    emit_pop(&generator->out, registers[__builtin_ctz(waiting)]);
}

static void push_all(struct emitter *out, unsigned registers)
{
    for (; registers; registers &= registers - 1)
        emit_push(out, __builtin_ctz(registers));
}

static void pop_all(struct emitter *out, unsigned registers)
{
    for (int reg = R15; reg >= RAX; reg--)
        if (registers >> reg & 1)
            emit_pop(out, reg);
}

static void call_function(struct generator *generator, uintptr_t function)
{
    struct emitter *out = &generator->out;
    int64_t distance =
        (int64_t)(function - generator->displacement - (uintptr_t)out->next - 1 - sizeof(int32_t));
    if (fits_32_bits(distance)) {
        emit_byte(out, CALL);
        emit_immediate(out, distance, sizeof(int32_t));
    } else {
        emit_load_constant(out, SCRATCH, function);
        emit_call_register(out, SCRATCH);
    }
}

static void generate_call(struct generator *generator, const struct pending_call *call)
{
    struct emitter *out = &generator->out;
    const struct op *operation = call->operation;
    unsigned saved = call->saved | __builtin_parity(call->saved) << SCRATCH; /* to keep the stack aligned */
    emit_landing(out, call->jump);
    push_all(out, saved);
    pass_arguments(generator, operation, (1U << operation->argument_count) - 1);
    call_function(generator, operation->function);
    if (operation->uses)
        emit_copy(out, operation->reg, RAX, 8);
    pop_all(out, saved);
    uint8_t *back = emit_jump(out, JUMP_ALWAYS);
    emit_landing(&(struct emitter){call->jump}, back);
}

size_t x86_generate(struct routine *routine, uint8_t *code, const uint8_t *runs_at)
{
    struct generator generator = {{code},
                                  routine->operations.items,
                                  .free = PRESERVED | CLOBBERED,
                                  .displacement = (uintptr_t)runs_at - (uintptr_t)code};
    generator.operations[CONSTANT].reg = SCRATCH;
    generator.operations[STATE].reg = STATE_REGISTER;
    for (generator.index = STATE + 1; generator.index < routine->operations.count; generator.index++) {
        struct op *operation = &generator.operations[generator.index];
        if (operation_is_needed(operation) && !operation->is_folded)
            generate_operation(&generator, operation);
    }
    array_each(call, &generator.calls)
        generate_call(&generator, call);
    free(generator.calls.items);
    return generator.failed ? 0 : generator.out.next - code;
}

/* With the return address, these keep the stack aligned. */
enum { SAVED_ON_ENTRY = PRESERVED | 1 << STATE_REGISTER | 1 << SCRATCH };

size_t x86_generate_entry(uint8_t *code)
{
    struct emitter out = {code};
    push_all(&out, SAVED_ON_ENTRY);
    emit_memory(&out, EMIT_LEA, STATE_REGISTER, place_at(RDI, STATE_BIAS));
    emit_jump_to_register(&out, RSI);
    return out.next - code;
}

size_t x86_generate_exit(uint8_t *code)
{
    struct emitter out = {code};
    pop_all(&out, SAVED_ON_ENTRY);
    emit_byte(&out, EMIT_RETURN);
    return out.next - code;
}
