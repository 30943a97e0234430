/* A routine on its way to machine code: operations in a straight line, each of which may use the results of
 * earlier ones. Constants are folded as it is recorded. */
#pragma once

#include "base/memory.h"

/* The result of an operation, plus an offset. */
typedef struct {
    uint32_t operation;
    int64_t offset;
} value;

/* The first two operations of every routine stand for zero, and for the pointer that it is entered with. */
enum { CONSTANT, STATE };

enum condition { IF_GREATER, IF_LESS, IF_EQUAL, IF_UNEQUAL, IF_ANY, IF_NONE, IF_ALWAYS };

struct test {
    enum condition condition;
    value a, b;
};

struct cell {
    value base, index;
    uint8_t scale, size; /* The scale is 0 if there is no index. */
};

enum operation_kind {
    /* Of `a` and `b`. The first eight commute. */
    OPERATION_ADD,
    OPERATION_AND,
    OPERATION_OR,
    OPERATION_XOR,
    OPERATION_GREATEST,
    OPERATION_LEAST,
    OPERATION_MULTIPLY,
    OPERATION_MULTIPLY_HIGH,
    OPERATION_SUBTRACT,
    OPERATION_SHIFT_LEFT,
    OPERATION_SHIFT_RIGHT,
    OPERATION_LOWEST_BIT,

    OPERATION_CHOOSE, /* `c` if `a` and `b` meet the condition, or else `d` */
    OPERATION_LOAD,   /* from `c` + `d` * `scale` */

    /* These have effects. The first five are on such an address too. */
    OPERATION_STORE,
    OPERATION_INCREASE,
    OPERATION_FLIP,
    OPERATION_WILL_READ,
    OPERATION_WILL_WRITE,
    OPERATION_JUMP,
    OPERATION_CALL, /* if the condition is met; or else `d` */
};

enum { MAX_ARGUMENTS = 6, FIXED_OPERANDS = 4 };

/* Only constants, arguments and the base of an address have offsets. */
struct op {
    enum operation_kind kind;
    enum condition condition;
    uint8_t size, scale, argument_count;
    union {
        struct {
            value a, b, c, d, arguments[MAX_ARGUMENTS];
        };
        value operands[FIXED_OPERANDS + MAX_ARGUMENTS];
    };
    uintptr_t function;
    uint32_t sum; /* the latest operation that adds a constant to its result, or 0 */

    /* For the code generator. */
    uint32_t uses, last_use, effects_before, calls_before;
    bool is_folded; /* It is a load that its one user does itself. */
    uint8_t reg;
};

/* Empty when zeroed. */
struct routine {
    ARRAY(struct op) operations;
    uintptr_t state; /* if that is known already; or else 0 */
};

/* The rest record into this routine, on this thread, until the next call. */
void routine_begin(struct routine *routine);

value routine_arithmetic(enum operation_kind kind, value a, value b);
value routine_choose(struct test test, value if_so, value if_not);
struct cell routine_index(struct cell first, value index, size_t stride);
value routine_access(enum operation_kind kind, struct cell cell, value content);
value routine_call(struct test test, value otherwise, uintptr_t function, const value *arguments,
                   size_t count);

static inline bool operation_is_needed(const struct op *operation)
{
    return operation->uses || operation->kind > OPERATION_LOAD;
}

static inline size_t operation_operands(const struct op *operation)
{
    return FIXED_OPERANDS + operation->argument_count;
}

static inline bool fits_32_bits(int64_t number)
{
    return number == (int32_t)number;
}
