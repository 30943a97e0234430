/* Renaming and retirement keep time in slots, and execution in cycles. */
#pragma once

#include "base/common.h"

/* How much later the first time is than the second, or 0. */
static inline uint64_t time_beyond(uint64_t time, uint64_t other)
{
    return MAX(time, other) - other;
}
