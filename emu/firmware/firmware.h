/* A Cortex-M microcontroller with nothing on it but the program: its memories, its exceptions and timers, and
 * a debugger that answers semihosting calls. Each block's record holds its charges, as timing/cortex_m makes
 * them. */
#pragma once

#include "platform/platform.h"

extern const struct platform firmware_platform;
