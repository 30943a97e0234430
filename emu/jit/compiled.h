/* The language of staged.h, recorded in this thread's routine: see jit.h. */
#pragma once

#include "base/host_cache.h"
#include "jit/divisor.h"
#include "jit/jit.h"
#include "jit/routine.h"

enum { COMPILING = true };

#include "jit/staged.h"

#define call_if(test, otherwise, function, ...)                                               \
    routine_call(test, otherwise, (uintptr_t)(function), (value[MAX_ARGUMENTS]){__VA_ARGS__}, \
                 sizeof((value[]){__VA_ARGS__}) / sizeof(value))
#define do_if(test, function, ...) ((void)call_if(test, constant(0), function, __VA_ARGS__))
#define as_pointer(address) (address)
#define known(pointer) pointer_to(pointer)
#define known_pair(object) word_of(&(object), sizeof(object), 0), word_of(&(object), sizeof(object), 1)

/* What the routine was entered with. */
#define ROUTINE_STATE ((value){.operation = STATE})

STAGED value constant(uint64_t number)
{
    return (value){CONSTANT, .offset = (int64_t)number};
}

STAGED value word_of(const void *pair, size_t size, size_t index)
{
    uint64_t words[2];
    assert(size == sizeof words);
    memcpy(words, pair, sizeof words);
    return constant(words[index]);
}

STAGED value plus(value a, int64_t number)
{
    return (value){a.operation, .offset = (int64_t)((uint64_t)a.offset + number)};
}

STAGED value add(value a, value b)
{
    return routine_arithmetic(OPERATION_ADD, a, b);
}

STAGED value subtract(value a, value b)
{
    return routine_arithmetic(OPERATION_SUBTRACT, a, b);
}

STAGED value multiply(value a, int64_t number)
{
    return routine_arithmetic(OPERATION_MULTIPLY, a, constant(number));
}

STAGED value divide(value a, struct divisor divisor)
{
    return powerof2(divisor.number)
               ? shift_right(a, __builtin_ctzll(divisor.number))
               : routine_arithmetic(OPERATION_MULTIPLY_HIGH, a, constant(divisor.reciprocal));
}

STAGED value mask(value a, uint64_t bits)
{
    return routine_arithmetic(OPERATION_AND, a, constant(bits));
}

STAGED value either_bits(value a, value b)
{
    return routine_arithmetic(OPERATION_OR, a, b);
}

STAGED value differing_bits(value a, value b)
{
    return routine_arithmetic(OPERATION_XOR, a, b);
}

STAGED value shift_left(value a, unsigned count)
{
    return routine_arithmetic(OPERATION_SHIFT_LEFT, a, constant(count));
}

STAGED value shift_right(value a, unsigned count)
{
    return routine_arithmetic(OPERATION_SHIFT_RIGHT, a, constant(count));
}

STAGED value lowest_bit(value a)
{
    return routine_arithmetic(OPERATION_LOWEST_BIT, a, constant(0));
}

STAGED value greatest(value a, value b)
{
    return routine_arithmetic(OPERATION_GREATEST, a, b);
}

STAGED value least(value a, value b)
{
    return routine_arithmetic(OPERATION_LEAST, a, b);
}

STAGED struct test is_greater(value a, value b)
{
    return (struct test){IF_GREATER, a, b};
}

STAGED struct test is_equal(value a, value b)
{
    return (struct test){IF_EQUAL, a, b};
}

STAGED struct test is_unequal(value a, value b)
{
    return (struct test){IF_UNEQUAL, a, b};
}

STAGED struct test has_any(value a, value bits)
{
    return (struct test){IF_ANY, a, bits};
}

STAGED struct test has_none(value a, value bits)
{
    return (struct test){IF_NONE, a, bits};
}

STAGED value choose(struct test test, value if_so, value if_not)
{
    return routine_choose(test, if_so, if_not);
}

STAGED struct cell cell_at(value address, size_t size)
{
    return (struct cell){address, .size = size};
}

STAGED struct cell cell_after(struct cell first, value index, size_t stride)
{
    return routine_index(first, index, stride);
}

STAGED value get(struct cell cell)
{
    return routine_access(OPERATION_LOAD, cell, constant(0));
}

STAGED void set(struct cell cell, value content)
{
    routine_access(OPERATION_STORE, cell, content);
}

STAGED void increase(struct cell cell, value amount)
{
    routine_access(OPERATION_INCREASE, cell, amount);
}

STAGED void flip(struct cell cell, value bits)
{
    routine_access(OPERATION_FLIP, cell, bits);
}

STAGED void will_read(value place)
{
    routine_access(OPERATION_WILL_READ, cell_at(plus(place, STREAM_AHEAD), 1), constant(0));
}

STAGED void will_write(value place)
{
    routine_access(OPERATION_WILL_WRITE, cell_at(plus(place, STREAM_AHEAD), 1), constant(0));
}

/* Ends the routine: it goes on to another, or to jit_exit. */
STAGED void go_to(value routine)
{
    routine_access(OPERATION_JUMP, (struct cell){0}, routine);
}
