/* Starting a program in a process: the user's own, or a later one by execve. */
#pragma once

#include "linux/process/launch.h"

struct process;

enum { MAX_ARGUMENT_BYTES = 2 << 20 }; /* with the environment, and a pointer for each string */

bool exec_first(struct process *process, struct error *error);

/* Ends the run with a clear message if `text`, bound for standard error, is the first process's dynamic
 * loader giving up on a library. */
bool exec_catch_complaint(struct process *process, const char *text, size_t size);

/* Maps the program and its loader, lays out its stack, and points the registers at its start. */
int load_program(struct process *process, const struct launch *launch);
