/* The encodings of Thumb, as the architecture's manual draws them. */
#pragma once

#include "isa/thumb/thumb.h"

enum encoding_option {
    FLAGS_OUTSIDE_IT = 1 << 0,
    MODIFIED = 1 << 1,   /* Its immediate is a byte that is repeated or rotated. */
    RELATIVE = 1 << 2,   /* Its immediate is a signed distance from the PC. */
    OPTIONAL_D = 1 << 3, /* The PC in that place stands for no register. */
    OPTIONAL_N = 1 << 4,
    OPTIONAL_A = 1 << 5,
    DESCENDS = 1 << 6, /* Its registers go below the base. */
};

/* A pattern has a character for each bit, and spaces that mean nothing:
 *
 *   0 1 -     that bit, or either
 *   d n m a   registers; D is both d and n
 *   e o q     the odd bit of the floating-point registers d, n and m
 *   i         the immediate, which is then shifted left by `scale`
 *   y k       the kind and the amount of a shift
 *   s         sets the flags
 *   u         is unsigned; g is signed
 *   z         log2 of the size
 *   p + w     indexes first, adds the offset, writes back
 *   l c v     the list, the condition and the variant */
struct encoding {
    const char *pattern;
    struct thumb_instruction fixed; /* Registers that are 0 here come from the pattern. */
    uint8_t options, scale;
};

/* Each ends with a pattern that matches everything. The first that matches counts. */
extern const struct encoding thumb_narrow_encodings[], thumb_wide_encodings[];
