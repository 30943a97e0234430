#include "base/memory.h"

#include <string.h>

#include "base/error.h"

void out_of_memory(void)
{
    fatal("out of memory. If 'ulimit -v' is set, raise it.");
}

static void *checked(void *memory)
{
    if (!memory)
        out_of_memory();
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return checked(calloc(MAX(count, 1), size));
}

void *reallocate(void *old, size_t count, size_t size)
{
    return checked(reallocarray(old, MAX(count, 1), size));
}

void *array_enlarge(void *items, size_t *capacity, size_t wanted, size_t size)
{
    *capacity = MAX(wanted, *capacity * 2);
    return reallocate(items, *capacity, size);
}

void *array_grow(void *items, size_t *count, size_t *capacity, size_t wanted, size_t size)
{
    if (wanted <= *count)
        return items;
    if (wanted > *capacity)
        items = array_enlarge(items, capacity, wanted, size);
    memset((char *)items + *count * size, 0, (wanted - *count) * size);
    *count = wanted;
    return items;
}
