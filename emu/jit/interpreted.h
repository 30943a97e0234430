/* The language of staged.h, computed at once. It is the oracle for compiled code, and runs whatever is not.
 */
#pragma once

#include <string.h>

#include "base/host_cache.h"
#include "jit/divisor.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a narrow cell is the first bytes of a value");

enum { COMPILING = false };

typedef uint64_t value;

struct test {
    bool holds;
};

struct cell {
    uint64_t address;
    size_t size;
};

#include "jit/staged.h"

#define call_if(test, otherwise, function, ...) \
    (unlikely((test).holds) ? (value)function(__VA_ARGS__) : (otherwise))
#define do_if(test, function, ...) (unlikely((test).holds) ? (void)function(__VA_ARGS__) : (void)0)
#define as_pointer(address) ((void *)(uintptr_t)(address))
#define known(pointer) (pointer)
#define known_pair(object) (object)

STAGED value constant(uint64_t number)
{
    return number;
}

STAGED value plus(value a, int64_t number)
{
    return a + number;
}

STAGED value add(value a, value b)
{
    return a + b;
}

STAGED value subtract(value a, value b)
{
    return a - b;
}

STAGED value multiply(value a, int64_t number)
{
    return a * number;
}

STAGED value divide(value a, struct divisor divisor)
{
    return divisor_divide(divisor, a);
}

STAGED value mask(value a, uint64_t bits)
{
    return a & bits;
}

STAGED value either_bits(value a, value b)
{
    return a | b;
}

STAGED value differing_bits(value a, value b)
{
    return a ^ b;
}

STAGED value shift_left(value a, unsigned count)
{
    return a << count;
}

STAGED value shift_right(value a, unsigned count)
{
    return a >> count;
}

STAGED value lowest_bit(value a)
{
    return a & -a;
}

STAGED value greatest(value a, value b)
{
    return MAX((int64_t)a, (int64_t)b);
}

STAGED value least(value a, value b)
{
    return MIN((int64_t)a, (int64_t)b);
}

STAGED struct test is_greater(value a, value b)
{
    return (struct test){(int64_t)a > (int64_t)b};
}

STAGED struct test is_equal(value a, value b)
{
    return (struct test){a == b};
}

STAGED struct test is_unequal(value a, value b)
{
    return (struct test){a != b};
}

STAGED struct test has_any(value a, value bits)
{
    return (struct test){(a & bits) != 0};
}

STAGED struct test has_none(value a, value bits)
{
    return (struct test){(a & bits) == 0};
}

STAGED value choose(struct test test, value if_so, value if_not)
{
    return test.holds ? if_so : if_not;
}

STAGED struct cell cell_at(value address, size_t size)
{
    return (struct cell){address, size};
}

STAGED struct cell cell_after(struct cell first, value index, size_t stride)
{
    return (struct cell){first.address + index * stride, first.size};
}

STAGED value get(struct cell cell)
{
    value content = 0;
    memcpy(&content, as_pointer(cell.address), cell.size);
    return content;
}

STAGED void set(struct cell cell, value content)
{
    memcpy(as_pointer(cell.address), &content, cell.size);
}

STAGED void increase(struct cell cell, value amount)
{
    set(cell, get(cell) + amount);
}

STAGED void flip(struct cell cell, value bits)
{
    set(cell, get(cell) ^ bits);
}

STAGED void will_read(value place)
{
    host_will_read(as_pointer(place));
}

STAGED void will_write(value place)
{
    host_will_write(as_pointer(place));
}
