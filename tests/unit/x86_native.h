/* Runs machine code on the host's own processor, from any state and at an x86_machine's addresses. It
 * enters and leaves by signals, and so shares nothing with the stubs that it is a check on. */
#pragma once

#include "x86_snapshot.h"

void x86_native_open(void);
void x86_native_close(void);

/* The xsave components that the host has. */
uint64_t x86_native_components(void);

/* Runs from `state->pc` up to the first signal. The code must already be there. */
void x86_native_run(struct x86_snapshot *state);
