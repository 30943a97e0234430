/* All the state that the differential tests compare, and running the engine from it. */
#pragma once

#include "engine/x86/xsave.h"
#include "x86_machine.h"

enum { X86_GUARD = 1 << 20 };  /* bytes around the data that are sure to fault */
enum { PRESENT_OFFSET = 512 }; /* in an image, of the set of components that it holds */

struct x86_snapshot {
    uint64_t general[X86_GENERAL_COUNT];
    uint64_t flags, pc;
    int signal; /* that ended the run */
    union {
        struct x86_legacy_area legacy;
        uint8_t image[XSAVE_LARGEST]; /* as engine_save_vectors has it */
    };
    uint8_t data[X86_DATA_SIZE];
};

/* Where an image has byte `at` of a vector register. */
size_t x86_vector_offset(unsigned vector, size_t at);

/* Runs from `state->pc` up to the first signal. Returns false if it went so far astray that the host should
 * not follow. */
bool x86_snapshot_run(struct x86_machine *machine, struct x86_snapshot *state);
