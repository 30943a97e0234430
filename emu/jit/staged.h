/* A small language for what the simulator does at each execution of a block, so that a mechanism is written
 * once and is both interpreted and compiled.
 *
 * A mechanism is C. Ordinary variables and control flow deal with what is the same each time: the block's
 * plan and the model. Whatever differs between executions is a `value`, and goes through the functions below.
 * A file that includes jit/interpreted.h before the mechanism gets functions that compute at once. One that
 * includes jit/compiled.h gets functions that record operations, which then become machine code.
 *
 * Values are 64 bits, and compare as signed. There are no branches on them: there is `choose`, and there are
 * calls on a condition for whatever is rare. */
#pragma once

#define STAGED ALWAYS_INLINE

STAGED value constant(uint64_t number);
STAGED value plus(value a, int64_t number); /* costs nothing where it only leads to a cell */
STAGED value add(value a, value b);
STAGED value subtract(value a, value b);
STAGED value multiply(value a, int64_t number);
STAGED value divide(value a, struct divisor divisor);
STAGED value mask(value a, uint64_t bits);
STAGED value either_bits(value a, value b);
STAGED value differing_bits(value a, value b);
STAGED value shift_left(value a, unsigned count);
STAGED value shift_right(value a, unsigned count);
STAGED value lowest_bit(value a);
STAGED value greatest(value a, value b);
STAGED value least(value a, value b);

STAGED struct test is_greater(value a, value b);
STAGED struct test is_equal(value a, value b);
STAGED struct test is_unequal(value a, value b);
STAGED struct test has_any(value a, value bits);
STAGED struct test has_none(value a, value bits);
STAGED value choose(struct test test, value if_so, value if_not);

/* A cell is 1, 2, 4 or 8 bytes of memory. Reading one extends it with zeros. */
STAGED struct cell cell_at(value address, size_t size);
STAGED struct cell cell_after(struct cell first, value index, size_t stride);
STAGED value get(struct cell cell);
STAGED void set(struct cell cell, value content);
STAGED void increase(struct cell cell, value amount);
STAGED void flip(struct cell cell, value bits);

/* As host_will_read and host_will_write. */
STAGED void will_read(value place);
STAGED void will_write(value place);

/* Both headers also define these, which call a C function with up to six arguments:
 *
 *     call_if(test, otherwise, function, ARGUMENT...)   gives its result, or else `otherwise`
 *     do_if(test, function, ARGUMENT...)
 *
 * An argument is a value, `as_pointer(value)`, `known(pointer)`, or `known_pair(object)` for a struct of two
 * words that goes by value. COMPILING says which header it is. */

STAGED value pointer_to(const void *object)
{
    return constant((uintptr_t)object);
}

STAGED struct test always(void)
{
    return is_equal(constant(0), constant(0));
}

/* The cell of a variable that stays where it is; an item of such an array; and a member of what a value
 * points to. */
#define CELL(variable) cell_at(pointer_to(&(variable)), sizeof(variable))
#define ITEM(array, index) cell_after(CELL((array)[0]), index, sizeof((array)[0]))
#define MEMBER(pointer, type, member) \
    cell_at(plus(pointer, offsetof(type, member)), sizeof(((type *)NULL)->member))
