/* Runs the instructions that Unicorn cannot: SVE, SVE2, I8MM and BF16. It works on registers alone, and
 * leaves loads and stores to the engine. */
#pragma once

#include "isa/aarch64/aarch64.h"
#include "isa/aarch64_software/fpu.h"

union vector {
    uint8_t bytes[MAX_VECTOR_BYTES];
    uint16_t halves[MAX_VECTOR_BYTES / 2];
    uint32_t words[MAX_VECTOR_BYTES / 4];
    uint64_t doubles[MAX_VECTOR_BYTES / 8];
};

struct registers {
    union vector vectors[AARCH64_VECTOR_COUNT];
    /* All others, by their numbers in records. A predicate has a bit for each byte of a vector. */
    uint64_t values[AARCH64_REGISTER_END];
    struct fpu fpu;
    unsigned vector_bytes;
};

struct computation;
typedef void routine(struct computation *in);

/* What a mnemonic does: a routine, and the `enum style` flags for how lanes get to it and back. */
struct method {
    routine *run;
    uint16_t style;
    uint8_t size; /* of the lanes that it works in: the wider of its destination's and its first source's */
};

/* Its routine is NULL if there is none. */
struct method aarch64_method(const char *mnemonic);

/* Completes it for one instruction. */
struct method aarch64_fit_method(struct method method, const struct operands *operands);

/* The registers in the instruction's record must be up to date. */
void aarch64_run_method(struct method method, const struct operands *operands, struct registers *registers);

/* Of the lane at `lane`, for a vector of addresses; otherwise of the first. */
uint64_t aarch64_address(const struct address *address, const struct registers *registers, unsigned lane);

/* The predicate of all lanes of a size. */
static inline uint64_t all_lanes(unsigned size, unsigned vector_bytes)
{
    static const uint64_t firsts[] = {UINT64_MAX, 0x5555555555555555, 0x1111111111111111, 0x0101010101010101,
                                      0x0001000100010001};
    return firsts[size] & low_bits(vector_bytes);
}

ALWAYS_INLINE uint64_t vector_get(const union vector *vector, unsigned size, unsigned lane)
{
    switch (size) {
    case SIZE_BYTE:
        return vector->bytes[lane];
    case SIZE_HALF:
        return vector->halves[lane];
    case SIZE_WORD:
        return vector->words[lane];
    default:
        return vector->doubles[lane];
    }
}

ALWAYS_INLINE void vector_set(union vector *vector, unsigned size, unsigned lane, uint64_t value)
{
    if (size == SIZE_BYTE)
        vector->bytes[lane] = value;
    else if (size == SIZE_HALF)
        vector->halves[lane] = value;
    else if (size == SIZE_WORD)
        vector->words[lane] = value;
    else
        vector->doubles[lane] = value;
}
