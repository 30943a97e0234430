/* The elements of vectors, whatever their size. Sizes are in bytes: 1, 2, 4 or 8. */
#pragma once

#include "base/bits.h"
#include "isa/x86_software/computation.h"

enum { VECTOR_QUADWORDS = sizeof(union x86_vector) / sizeof(uint64_t) };

ALWAYS_INLINE uint64_t element_get(const union x86_vector *vector, unsigned size, unsigned index)
{
    switch (size) {
    case 1:
        return vector->bytes[index];
    case 2:
        return vector->words[index];
    case 4:
        return vector->doublewords[index];
    default:
        return vector->quadwords[index];
    }
}

ALWAYS_INLINE void element_set(union x86_vector *vector, unsigned size, unsigned index, uint64_t value)
{
    switch (size) {
    case 1:
        vector->bytes[index] = value;
        break;
    case 2:
        vector->words[index] = value;
        break;
    case 4:
        vector->doublewords[index] = value;
        break;
    default:
        vector->quadwords[index] = value;
    }
}

ALWAYS_INLINE int64_t element_signed(uint64_t value, unsigned size)
{
    return size == 1   ? (int8_t)value
           : size == 2 ? (int16_t)value
           : size == 4 ? (int32_t)value
                       : (int64_t)value;
}

/* Calls `function(..., size)` with a constant for the size, so that the compiler makes a loop for each. */
#define WITH_CONSTANT_SIZE(size, function, ...) \
    ((size) == 1   ? function(__VA_ARGS__, 1)   \
     : (size) == 2 ? function(__VA_ARGS__, 2)   \
     : (size) == 4 ? function(__VA_ARGS__, 4)   \
                   : function(__VA_ARGS__, 8))

/* Defines a vector_function by what each lane of its result is. The expression may use that lane's `a`, `b`
 * and `c`, and `size`, `bits` and `in`. It is worked out for a whole vector, which compilers can vectorise.
 */
#define LANEWISE(name, expression)                                                                   \
    ALWAYS_INLINE void name##_sized(union x86_vector *restrict result, const struct computation *in, \
                                    unsigned size)                                                   \
    {                                                                                                \
        UNUSED const unsigned bits = 8 * size;                                                       \
        for (unsigned lane = 0; lane < sizeof *result / size; lane++) {                              \
            UNUSED uint64_t a = element_get(in->a, size, lane), b = element_get(in->b, size, lane),  \
                            c = element_get(in->c, size, lane);                                      \
            element_set(result, size, lane, expression);                                             \
        }                                                                                            \
    }                                                                                                \
    void name(union x86_vector *restrict result, struct computation *in)                             \
    {                                                                                                \
        WITH_CONSTANT_SIZE(in->size, name##_sized, result, in);                                      \
    }

/* A comparison gives a vector too, whose signs its caller gathers into a mask. */
ALWAYS_INLINE uint64_t all_or_none(bool condition)
{
    return -(uint64_t)condition;
}

/* Fills a vector with copies of the first `size` bytes of another, or of itself. This size may be up to 32.
 */
void elements_repeat(union x86_vector *result, const union x86_vector *source, unsigned size);
void elements_fill(union x86_vector *result, uint64_t value, unsigned size);

/* Replaces with those of `others` the elements whose bits in `kept` are clear. */
void elements_merge(union x86_vector *vector, const union x86_vector *others, uint64_t kept, unsigned size);

/* A bit for each element that is negative. */
uint64_t elements_signs(const union x86_vector *vector, unsigned size);
