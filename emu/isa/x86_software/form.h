/* How to carry out an instruction that the host lacks: AVX-512, or another extension of X86_IN_SOFTWARE.
 * Most are a narrower instruction of the host's on each 16 bytes, and the rest a function in C. Either gives
 * a whole result, which the engine then merges by the mask (engine/x86/software.h). */
#pragma once

#include "isa/x86/mxcsr.h"
#include "isa/x86_software/computation.h"

enum { MAX_SOFTWARE_SOURCES = 3 };

struct software_operand {
    enum __attribute__((packed)) {
        IN_VECTOR,
        IN_MEMORY,
        IN_GENERAL, /* These two stand for the first element of a vector. */
        IN_MASK,
        IN_MASK_BY_SIGNS, /* a mask register that gets a bit for each lane */
        NOWHERE,          /* It only sets flags. */
    } place;
    uint8_t number;
};

/* Runs a narrower instruction once. It reads 16 bytes of each source that it has, and writes as many. */
typedef void narrower_routine(uint8_t *result, const uint8_t *a, const uint8_t *b, const uint8_t *c);

struct software_form {
    vector_function *function; /* or NULL for `narrower` */
    struct narrower {
        uint8_t code[47], code_size;                      /* a narrower_routine, whose last byte returns */
        uint8_t result_step, steps[MAX_SOFTWARE_SOURCES]; /* in bytes, from each part to the next */
    } narrower;

    struct software_operand destination, sources[MAX_SOFTWARE_SOURCES];
    struct computation computation; /* without what differs between executions */
    bool broadcasts;                /* its memory operand */
    bool blends;                    /* Lanes that are off come from the first source. */
    bool scalar;                    /* The rest of 16 bytes come from source number `upper_source`. */
    uint8_t upper_source;

    bool floats;     /* It heeds MXCSR. */
    bool suppresses; /* It neither traps nor raises a flag. */
    bool rounds;     /* by `rounding`, whatever MXCSR says */
    enum x86_rounding rounding;
};

/* For one whose method is METHOD_HOST or METHOD_MASKED, and whose features are X86_IN_SOFTWARE or the host's.
 * Returns false if there is no rule for it. */
bool software_form_make(const struct instruction *instruction, const struct x86_instruction *insn,
                        uint64_t host_features, struct software_form *form);
