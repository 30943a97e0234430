/* A subcommand. Each has a file here, and parses its options with argp. */
#pragma once

#include <argp.h>

#include "base/status.h"

#define DEFAULT_PROFILE "cyclometer.db"

struct command {
    const char *name;
    const char *summary;                /* one line, for 'cyclometer --help' */
    int (*main)(int argc, char **argv); /* argv[0] is "cyclometer NAME" */
};

extern const struct command run_command, bench_command, report_command, annotate_command, explain_command,
    export_command, diff_command, check_command, sweep_command, block_command, cpus_command,
    calibrate_command;
