/* Finds a data object's type. A variable declares its own. Nothing says what a heap block holds, so that is
 * inferred from the pointers of the code that asks for it and uses it, and must fit its size and its
 * accesses. */
#pragma once

#include "image/types.h"
#include "profile/recording/objects.h"

/* One instruction's accesses to the object: at `offset` in their blocks, plus multiples of `step`. */
struct touch {
    const struct instruction_info *info;
    uint64_t offset, step, accesses;
};

typedef ARRAY(struct touch) touch_list;

/* A block may hold an array of the result. NULL if there is none. It reorders the touches. */
const struct source_type *typing_find(enum isa isa, const struct object *object, touch_list *touches);
