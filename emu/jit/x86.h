/* Generates x86-64 code for routines. */
#pragma once

#include "jit/routine.h"

enum { MAX_OPERATION_BYTES = 160 };

bool x86_host_runs_routines(void);

/* These return the size of the code. The first makes a C function of a state and a routine, and the second
 * its end. */
size_t x86_generate_entry(uint8_t *code);
size_t x86_generate_exit(uint8_t *code);

/* The routine's uses must have been worked out. 0 if it has more values at once than there are registers. */
size_t x86_generate(struct routine *routine, uint8_t *code, const uint8_t *runs_at);
