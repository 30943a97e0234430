#include "jit/routine.h"

enum { NEARBY = 1 << 30 }; /* bytes from the state */

static _Thread_local struct routine *current;

void routine_begin(struct routine *routine)
{
    current = routine;
    routine->operations.count = 0;
    array_extend(&routine->operations, STATE + 1);
}

static value record(const struct op *operation)
{
    *array_append(&current->operations) = *operation;
    return (value){.operation = current->operations.count - 1};
}

static bool is_constant(value operand)
{
    return operand.operation == CONSTANT;
}

static value number(uint64_t content)
{
    return (value){CONSTANT, (int64_t)content};
}

/* The same, as a constant or with no offset. */
static value settle(value operand)
{
    if (is_constant(operand) || !operand.offset)
        return operand;
    uint32_t sum = current->operations.items[operand.operation].sum;
    if (!sum || current->operations.items[sum].b.offset != operand.offset) {
        sum =
            record(&(struct op){OPERATION_ADD, .a.operation = operand.operation, .b = number(operand.offset)})
                .operation;
        current->operations.items[operand.operation].sum = sum;
    }
    return (value){.operation = sum};
}

/* An address within reach of the state takes no instruction to make. */
static value as_address(value operand)
{
    int64_t distance = (int64_t)((uint64_t)operand.offset - current->state);
    if (is_constant(operand) && current->state && distance > -NEARBY && distance < NEARBY)
        return (value){STATE, distance};
    return is_constant(operand) || fits_32_bits(operand.offset) ? operand : settle(operand);
}

static uint64_t fold(enum operation_kind kind, uint64_t a, uint64_t b)
{
    switch (kind) {
    case OPERATION_AND:
        return a & b;
    case OPERATION_OR:
        return a | b;
    case OPERATION_XOR:
        return a ^ b;
    case OPERATION_GREATEST:
        return MAX((int64_t)a, (int64_t)b);
    case OPERATION_LEAST:
        return MIN((int64_t)a, (int64_t)b);
    case OPERATION_MULTIPLY:
        return a * b;
    case OPERATION_MULTIPLY_HIGH:
        return (unsigned __int128)a * b >> 64;
    case OPERATION_SHIFT_LEFT:
        return a << b;
    case OPERATION_SHIFT_RIGHT:
        return a >> b;
    default:
        return a & -a;
    }
}

static bool leaves_as_is(enum operation_kind kind, int64_t operand)
{
    bool zero_does = kind == OPERATION_OR || kind == OPERATION_XOR || kind == OPERATION_SHIFT_LEFT ||
                     kind == OPERATION_SHIFT_RIGHT;
    return zero_does ? operand == 0 : kind == OPERATION_MULTIPLY && operand == 1;
}

static bool is_load(value operand)
{
    return current->operations.items[operand.operation].kind == OPERATION_LOAD && !operand.offset;
}

/* The offsets stay outside. */
static value add_or_subtract(enum operation_kind kind, value a, value b)
{
    if (kind == OPERATION_SUBTRACT && is_constant(a) && !is_constant(b))
        return record(&(struct op){kind, .a = a, .b = settle(b)});
    if (kind == OPERATION_ADD && !is_constant(a))
        b = as_address(b);
    value result = {.operation = is_constant(b) ? a.operation : b.operation};
    if (!is_constant(a) && !is_constant(b))
        result = record(&(struct op){kind, .a.operation = a.operation, .b.operation = b.operation});
    result.offset =
        (int64_t)(kind == OPERATION_ADD ? (uint64_t)a.offset + b.offset : (uint64_t)a.offset - b.offset);
    return result;
}

value routine_arithmetic(enum operation_kind kind, value a, value b)
{
    /* A constant or a load is best as the second operand. */
    if (kind < OPERATION_SUBTRACT && !is_constant(b) && (is_constant(a) || (is_load(a) && !is_load(b))))
        return routine_arithmetic(kind, b, a);
    if (kind == OPERATION_ADD || kind == OPERATION_SUBTRACT)
        return add_or_subtract(kind, a, b);
    if (is_constant(a))
        return number(fold(kind, a.offset, b.offset));
    if (is_constant(b) && leaves_as_is(kind, b.offset))
        return a;
    if (is_constant(b) && !b.offset && (kind == OPERATION_MULTIPLY || kind == OPERATION_AND))
        return b;
    a = settle(a);
    return record(&(struct op){kind, .a = a, .b = settle(b)});
}

static bool holds(struct test test)
{
    int64_t a = test.a.offset, b = test.b.offset;
    const bool results[] = {[IF_GREATER] = a > b,
                            [IF_EQUAL] = a == b,
                            [IF_UNEQUAL] = a != b,
                            [IF_ANY] = (a & b) != 0,
                            [IF_NONE] = (a & b) == 0};
    return results[test.condition];
}

static bool is_decided(struct test test)
{
    return is_constant(test.a) && is_constant(test.b);
}

/* Any constant comes second. */
static struct op conditional(enum operation_kind kind, struct test test)
{
    if (is_decided(test))
        return (struct op){kind, .condition = IF_ALWAYS};
    if (is_constant(test.a))
        test = (struct test){test.condition == IF_GREATER ? IF_LESS : test.condition, test.b, test.a};
    value a = settle(test.a);
    return (struct op){kind, test.condition, .a = a, .b = settle(test.b)};
}

value routine_choose(struct test test, value if_so, value if_not)
{
    if (is_decided(test))
        return holds(test) ? if_so : if_not;
    if (if_so.operation == if_not.operation && if_so.offset == if_not.offset)
        return if_so;
    struct op choice = conditional(OPERATION_CHOOSE, test);
    choice.c = settle(if_so);
    choice.d = settle(if_not);
    return record(&choice);
}

struct cell routine_index(struct cell first, value index, size_t stride)
{
    assert(!first.scale);
    first.base.offset += index.offset * (int64_t)stride;
    index.offset = 0;
    if (is_constant(index))
        return first;
    bool scales = powerof2(stride) && stride <= 8;
    first.index = scales ? index : routine_arithmetic(OPERATION_MULTIPLY, index, number(stride));
    first.scale = scales ? stride : 1;
    return first;
}

value routine_access(enum operation_kind kind, struct cell cell, value content)
{
    content = settle(content);
    return record(&(struct op){kind, .size = cell.size, .scale = cell.scale, .a = content,
                               .c = as_address(cell.base), .d = cell.index});
}

value routine_call(struct test test, value otherwise, uintptr_t function, const value *arguments,
                   size_t count)
{
    if (is_decided(test) && !holds(test))
        return otherwise;
    struct op call = conditional(OPERATION_CALL, test);
    call.d = settle(otherwise);
    call.function = function;
    for (; call.argument_count < count; call.argument_count++)
        call.arguments[call.argument_count] = as_address(arguments[call.argument_count]);
    return record(&call);
}
