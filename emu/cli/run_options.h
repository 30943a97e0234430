/* The options that say how to run a program, for every command that runs one. */
#pragma once

#include <argp.h>

#include "sim/options.h"

/* A child parser, whose input is a struct run_options. It takes the first argument that is no option
 * and all after it as the command, so pass ARGP_IN_ORDER. */
extern const struct argp run_argp;

/* Takes NAME=VALUE, or NAME for the value in our own environment. False if it has no name. */
bool run_options_set_variable(struct run_options *options, const char *assignment);

void run_options_clear(struct run_options *options);
