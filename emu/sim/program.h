/* From the name that the user typed to a file that some platform can load. */
#pragma once

#include "platform/platform.h"

enum program_status {
    PROGRAM_RUNNABLE = STATUS_OK,
    PROGRAM_NOT_RUNNABLE = STATUS_CANNOT_EXECUTE,
    PROGRAM_NOT_FOUND = STATUS_NOT_FOUND,
};

/* Looks `name` up as a shell would, unless it is firmware, and checks that it can be loaded. A NULL `sysroot`
 * stands for the instruction set's default. Follow a success with program_release. */
enum program_status program_find(struct program *program, const char *name, const char *sysroot,
                                 struct error *error);
void program_release(struct program *program);
