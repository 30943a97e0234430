/* A virtual Linux, which runs one program and the processes that it starts. The guest sees nothing of the
 * host but the files that it opens and its input, so the same program runs the same instructions everywhere.
 */
#pragma once

#include "platform/platform.h"

extern const struct platform linux_platform;
