/* The backend's functions for hot blocks, which run on the host without Unicorn. */
#pragma once

#include "engine/x86/cpu.h"

void hot_unlink_all(struct x86 *cpu);
void *hot_compile(void *state, const struct block *block);
const struct instruction *hot_run(void *state, void *compiled, struct stop *stop);
void hot_link(void *state, uint64_t address, void *compiled);
