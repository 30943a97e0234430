/* These work a quadword at a time, since a multiplication can move a bit to or from each of its elements. */
#include "isa/x86_software/elements.h"

/* By the size of the elements. */
static const struct {
    uint64_t ones;    /* Each is 1. */
    uint64_t weights; /* Element i has bit i set. */
    uint64_t gather;  /* A product with it has their signs side by side, at the top. */
} patterns[] = {
    [1] = {0x0101010101010101, 0x8040201008040201, 0x0002040810204081},
    [2] = {0x0001000100010001, 0x0008000400020001, 0x0000200040008001},
    [4] = {0x0000000100000001, 0x0000000200000001, 0x0000000080000001},
    [8] = {1, 1, 1},
};

void elements_fill(union x86_vector *result, uint64_t value, unsigned size)
{
    uint64_t quadword = value * patterns[size].ones;
    for (unsigned i = 0; i < VECTOR_QUADWORDS; i++)
        result->quadwords[i] = quadword;
}

void elements_repeat(union x86_vector *result, const union x86_vector *source, unsigned size)
{
    if (size <= sizeof(uint64_t)) {
        elements_fill(result, element_get(source, size, 0), size);
        return;
    }
    for (unsigned i = 0; i < VECTOR_QUADWORDS; i++)
        result->quadwords[i] = source->quadwords[i & (size / sizeof(uint64_t) - 1)];
}

ALWAYS_INLINE void merge(union x86_vector *vector, const union x86_vector *others, uint64_t kept,
                         unsigned size)
{
    unsigned count = sizeof(uint64_t) / size, top = 8 * size - 1;
    uint64_t ones = patterns[size].ones, signs = ones << top;
    for (unsigned i = 0; i < VECTOR_QUADWORDS; i++, kept >>= count) {
        uint64_t own_bits = (kept & low_bits(count)) * ones & patterns[size].weights;
        uint64_t on = (((own_bits + (signs - ones)) & signs) >> top) * low_bits(8 * size);
        vector->quadwords[i] = (vector->quadwords[i] & on) | (others->quadwords[i] & ~on);
    }
}

void elements_merge(union x86_vector *vector, const union x86_vector *others, uint64_t kept, unsigned size)
{
    WITH_CONSTANT_SIZE(size, merge, vector, others, kept);
}

ALWAYS_INLINE uint64_t gather_signs(const union x86_vector *vector, unsigned size)
{
    unsigned count = sizeof(uint64_t) / size;
    uint64_t signs = patterns[size].ones << (8 * size - 1), gathered = 0;
    for (unsigned i = VECTOR_QUADWORDS; i--;)
        gathered = gathered << count | (vector->quadwords[i] & signs) * patterns[size].gather >> (64 - count);
    return gathered;
}

uint64_t elements_signs(const union x86_vector *vector, unsigned size)
{
    return WITH_CONSTANT_SIZE(size, gather_signs, vector);
}
