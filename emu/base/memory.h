/* Allocation that never returns NULL, and growing arrays. Release everything with free(). */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "base/common.h"

/* Zeroed room for `count` items of `size` bytes. */
void *allocate(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
void *reallocate(void *old, size_t count, size_t size) __attribute__((returns_nonnull));

/* For when a library could not allocate. */
_Noreturn void out_of_memory(void);

#define NEW(type) ((type *)allocate(1, sizeof(type)))

/* A growing array, empty when zeroed. Growth moves the items, and zeroes the new ones. */
#define ARRAY(type)                                           \
    struct {                                                  \
        type *items; /* NOLINT(bugprone-macro-parentheses) */ \
        size_t count, capacity;                               \
    }

/* Makes the array at least `wanted` items long. */
#define array_extend(array, wanted) \
    ((array)->items =               \
         array_grow((array)->items, &(array)->count, &(array)->capacity, (wanted), sizeof *(array)->items))

/* Appends a zeroed item and gives its address: `*array_push(&numbers) = 7`. */
#define array_push(array) (array_extend(array, (array)->count + 1), &(array)->items[(array)->count - 1])

/* Makes room for `more` items after the last, and gives the address of the first of them. They are not
 * zeroed, and not yet counted. */
#define array_reserve(array, more)                                                                     \
    (unlikely((array)->count + (more) > (array)->capacity)                                             \
         ? (array)->items = array_enlarge((array)->items, &(array)->capacity, (array)->count + (more), \
                                          sizeof *(array)->items)                                      \
         : NULL,                                                                                       \
     (array)->items + (array)->count)

#define array_add_all(array, first, more)                                                       \
    ((more) ? (void)memcpy(array_reserve(array, more), first, (more) * sizeof *(array)->items), \
     (array)->count += (more) : 0)

/* array_push for hot paths: the item is not zeroed. */
#define array_append(array) ((void)array_reserve(array, 1), &(array)->items[(array)->count++])

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define array_each(item, array)                                                                          \
    for (typeof(&*(array)->items) item = (array)->items; item && item < (array)->items + (array)->count; \
         item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Removes the item that `item` points to, and moves the later ones down. */
#define array_remove(array, item) \
    memmove(item, (item) + 1, (--(array)->count - ((item) - (array)->items)) * sizeof *(item))

#define array_sort(array, compare) \
    ((array)->count ? qsort((array)->items, (array)->count, sizeof *(array)->items, compare) : (void)0)

/* The same, with `context` as the third argument of `compare`. */
#define array_sort_with(array, compare, context)                                                        \
    ((array)->count ? qsort_r((array)->items, (array)->count, sizeof *(array)->items, compare, context) \
                    : (void)0)

void *array_enlarge(void *items, size_t *capacity, size_t wanted, size_t size);
void *array_grow(void *items, size_t *count, size_t *capacity, size_t wanted, size_t size);
