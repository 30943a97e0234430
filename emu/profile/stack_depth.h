/* The deepest that a stack got. */
#pragma once

#include "base/memory.h"

struct stack_depth {
    const char *name;
    uint64_t top, bytes;
};

typedef ARRAY(struct stack_depth) stack_depth_list;
