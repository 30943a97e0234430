/* Running one of the host's programs to its end. */
#pragma once

#include "base/common.h"

/* Looks for it in PATH, and sends what it prints on `stream` to a new file at `path`. Returns its wait
 * status, or -1 with errno set if it could not be run. */
int command_run(char *const *command, char *const *environment, int stream, const char *path);
