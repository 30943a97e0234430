/* The fields of MXCSR, the vector unit's control and status register. */
#pragma once

enum {
    MXCSR_INVALID = 1 << 0,
    MXCSR_DENORMAL = 1 << 1,
    MXCSR_DIVIDE = 1 << 2,
    MXCSR_OVERFLOW = 1 << 3,
    MXCSR_UNDERFLOW = 1 << 4,
    MXCSR_INEXACT = 1 << 5,
    MXCSR_FLAGS = 0x3f,
    MXCSR_DENORMALS_ARE_ZERO = 1 << 6,
    MXCSR_MASK_SHIFT = 7, /* from an exception's flag to its mask */
    MXCSR_MASKS = MXCSR_FLAGS << MXCSR_MASK_SHIFT,
    MXCSR_ROUNDING_SHIFT = 13,
    MXCSR_ROUNDING = 3 << MXCSR_ROUNDING_SHIFT,
    MXCSR_FLUSH_TO_ZERO = 1 << 15,
};

enum x86_rounding { ROUND_NEAREST, ROUND_DOWN, ROUND_UP, ROUND_TO_ZERO };

static inline enum x86_rounding mxcsr_rounding(unsigned mxcsr)
{
    return (mxcsr & MXCSR_ROUNDING) >> MXCSR_ROUNDING_SHIFT;
}

static inline unsigned mxcsr_with_rounding(unsigned mxcsr, enum x86_rounding rounding)
{
    return (mxcsr & ~MXCSR_ROUNDING) | rounding << MXCSR_ROUNDING_SHIFT;
}

/* The flags of the exceptions that trap. */
static inline unsigned mxcsr_unmasked(unsigned mxcsr)
{
    return ~mxcsr >> MXCSR_MASK_SHIFT & MXCSR_FLAGS;
}
