/* How each mnemonic is done in software, for this folder only. */
#pragma once

#include "isa/x86/zydis.h"
#include "isa/x86_software/computation.h"

enum software_trait {
    SAME_NAME = 1 << 0,   /* Its narrower instruction has the same mnemonic. */
    ACCUMULATES = 1 << 1, /* Its destination is its first source. */
    FLOATS = 1 << 2,      /* It heeds MXCSR, and each lane may raise exceptions. */
    RESIZES = 1 << 3,     /* It has one result for each element of its source, but of another size. */
    ONE_COUNT = 1 << 4,   /* Its second source is a count for all lanes. */
    BLENDS = 1 << 5,      /* Lanes that are off come from its first source. */
    REPEATS = 1 << 6,     /* A memory operand stands for a vector that is full of it. */
};

/* It has a function, or a narrower instruction that the host runs on each 16 bytes. With both, the function
 * is for hosts that lack `needs`. */
struct software_rule {
    vector_function *function;
    uint16_t traits;
    uint16_t narrower; /* a mnemonic */
    enum x86_feature needs;
    uint8_t chunk;     /* if it is not one element */
    uint8_t immediate; /* if the instruction has none of its own */
};

extern const struct software_rule software_rules[ZYDIS_MNEMONIC_MAX_VALUE + 1];
