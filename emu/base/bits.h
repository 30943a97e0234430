/* Fields of words. */
#pragma once

#include "base/common.h"

static inline uint64_t low_bits(unsigned count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

/* From the low `bits` of `value`, of which there is at least one. */
static inline int64_t sign_extended(uint64_t value, unsigned bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

/* The place of the highest set bit, plus one; or 0 if there is none. */
static inline unsigned bit_length(uint64_t value)
{
    return value ? 64 - __builtin_clzll(value) : 0;
}

/* The low bits of `value`, spread over the places that are set in `mask`. */
static inline uint64_t spread_bits(uint64_t value, uint64_t mask)
{
    uint64_t spread = 0;
    for (; mask; mask &= mask - 1, value >>= 1)
        if (value & 1)
            spread |= mask & -mask;
    return spread;
}

/* Its inverse. */
static inline uint64_t gather_bits(uint64_t word, uint64_t mask)
{
    uint64_t gathered = 0;
    for (uint64_t place = 1; mask; mask &= mask - 1, place <<= 1)
        if (word & mask & -mask)
            gathered |= place;
    return gathered;
}
