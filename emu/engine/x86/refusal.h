/* Instructions that Cyclometer, the modelled CPU or the host cannot run. */
#pragma once

#include "engine/x86/cpu.h"

bool x86_can_run(const struct x86 *cpu, const struct x86_instruction *insn);

/* Sets a stop that names the instruction, who lacks it, and the way out. Returns false. */
x86_routine x86_refuse;
