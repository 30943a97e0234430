/* What the engine needs to know of AArch64 beyond an instruction's record. */
#pragma once

#include "isa/aarch64/catalog.h"
#include "isa/aarch64/fields.h"

/* How records number the registers. The zero register is NO_REGISTER. */
enum aarch64_register {
    AARCH64_X0 = 1,
    AARCH64_LR = AARCH64_X0 + 30,
    AARCH64_SP,
    AARCH64_V0, /* and z0, whose low bits it is */
    AARCH64_FLAGS = AARCH64_V0 + 32,
    AARCH64_P0,
    AARCH64_FFR = AARCH64_P0 + 16,
    AARCH64_REGISTER_END
};

enum { AARCH64_VECTOR_COUNT = 32, AARCH64_PREDICATE_COUNT = 17 }; /* FFR is the last. */

/* A scalable vector is one, two or four segments, each as long as a NEON vector. */
enum { SEGMENT_BYTES = 16, MAX_VECTOR_BYTES = 64 };

#define FLAG_N (UINT32_C(1) << 31)
#define FLAG_Z (UINT32_C(1) << 30)
#define FLAG_C (UINT32_C(1) << 29)
#define FLAG_V (UINT32_C(1) << 28)

enum { AARCH64_TAG_BITS = 8 }; /* at the top of a pointer to data */

static inline uint64_t aarch64_untagged(uint64_t address)
{
    return sign_extended(address, 64 - AARCH64_TAG_BITS);
}

enum { AARCH64_ZEROED_BYTES = 64 }; /* by dc zva */

/* What a prefetch's index register, which holds `value`, adds to its address. */
uint64_t aarch64_index_offset(const struct instruction *instruction, uint64_t value);

/* For an instruction in the notation of fields.h. */
struct operands aarch64_operands(const struct catalog *catalog, const struct instruction *instruction);
