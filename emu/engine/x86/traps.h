/* Decides which instructions of a block leave Unicorn, and meets them when they do. These are the
 * backend's functions of the same names. */
#pragma once

#include "engine/x86/cpu.h"

void traps_open(struct x86 *cpu);
void traps_add_hook(struct x86 *cpu, uc_engine *unicorn);
void traps_close(struct x86 *cpu);

enum admission traps_admit(void *state, const struct instruction *instruction, const uint8_t *following,
                           size_t size);
void traps_prepare(void *state, struct preparation *preparation);
bool traps_run_alone(void *state, const struct instruction *instruction, uint64_t **words, struct stop *stop);
