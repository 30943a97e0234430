/* Ranges of addresses, each with an owner. Owners are numbers from 1; 0 is no one. */
#pragma once

#include "base/memory.h"

struct owned_range {
    uint64_t start, end;
    uint32_t owner;
};

/* In order, and not overlapping. Empty when zeroed. */
typedef ARRAY(struct owned_range) range_list;

/* Replaces whatever was there. */
void ranges_assign(range_list *ranges, struct owned_range owned);

/* The range around `address`, or the gap. */
struct owned_range ranges_at(const range_list *ranges, uint64_t address);

/* Into an empty list. */
void ranges_copy(range_list *copy, const range_list *ranges);
