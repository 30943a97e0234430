/* A thread's vector state, as the engine saves it. Its parts are laid out as in the records of a signal
 * frame. */
#pragma once

#include "isa/aarch64/aarch64.h"

enum { SCALABLE_BYTES_A_SEGMENT = AARCH64_VECTOR_COUNT * SEGMENT_BYTES + AARCH64_PREDICATE_COUNT * 2 };

struct vector_image {
    struct neon_image {
        uint32_t fpsr, fpcr;
        uint8_t vectors[AARCH64_VECTOR_COUNT][SEGMENT_BYTES];
    } neon;
    /* With SVE, the whole vectors and then the predicates, each at its true length. A vector's first segment
     * is loaded from above. The image ends where these do. */
    uint8_t scalable[SCALABLE_BYTES_A_SEGMENT * MAX_VECTOR_BYTES / SEGMENT_BYTES];
};

/* `length` is that of a scalable vector in bytes, or 0. */
static inline size_t vector_image_size(unsigned length)
{
    return sizeof(struct neon_image) + (size_t)SCALABLE_BYTES_A_SEGMENT * length / SEGMENT_BYTES;
}

static inline unsigned vector_image_length(size_t size)
{
    return (size - sizeof(struct neon_image)) / SCALABLE_BYTES_A_SEGMENT * SEGMENT_BYTES;
}

/* Where a register's bytes are in `scalable`. */
static inline size_t vector_image_offset(unsigned length, uint8_t number)
{
    if (number < AARCH64_P0)
        return (size_t)(number - AARCH64_V0) * length;
    return AARCH64_VECTOR_COUNT * length + (number - AARCH64_P0) * length / 8;
}
