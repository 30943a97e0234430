/* Division by a small number that is known in advance, done by multiplying. */
#pragma once

#include "base/common.h"

struct divisor {
    uint64_t number;
    uint64_t reciprocal; /* 2^64 / number, rounded up; 0 for 1 */
};

static inline struct divisor divisor_of(uint32_t number)
{
    return (struct divisor){number, UINT64_MAX / number + 1};
}

/* Exact while `dividend` times the divisor fits in 64 bits. */
static inline uint64_t divisor_divide(struct divisor divisor, uint64_t dividend)
{
    return divisor.reciprocal ? (unsigned __int128)dividend * divisor.reciprocal >> 64 : dividend;
}
