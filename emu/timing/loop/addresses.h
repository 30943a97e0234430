/* Makes up the addresses that instructions would use, without running them. It follows copies, small
 * additions and values that pass through memory, which is enough to tell which loads meet which stores.
 * Registers start far apart, and whatever else an instruction computes points somewhere new. */
#pragma once

#include "base/map.h"
#include "isa/instruction.h"

struct addresses {
    uint64_t values[REGISTER_COUNT];
    struct map stored; /* of uint64_t, by address */
};

void addresses_init(struct addresses *addresses);
void addresses_release(struct addresses *addresses);

enum { MAX_LANES = 16, MAX_INSTRUCTION_WORDS = 1 + 2 * MAX_LANES };

/* Writes the instruction's words of a record, and returns their end. */
uint64_t *addresses_follow(struct addresses *addresses, const struct instruction *instruction,
                           uint64_t *words);
