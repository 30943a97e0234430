/* How to run a program. */
#pragma once

#include "base/memory.h"
#include "isa/identity.h"
#include "profile/coverage.h"

enum { MAX_CLOCK_SCALE = 1000000 };

/* The defaults when zeroed. It owns its arrays and the strings in `environment`. */
struct run_options {
    char **command;        /* the program and its arguments, ended by NULL */
    bool may_lack_command; /* A sweep has the programs. */

    const char *cpu;
    ARRAY(const char *) settings; /* KEY=VALUE */
    const char *isa_level;
    uint64_t cores; /* 0 if it was not given */

    ARRAY(char *) environment; /* NAME=VALUE */
    const char *argv0, *sysroot;
    uint64_t seed, layout;
    uint64_t clock_scale; /* 0 if it was not given */
    bool real_paths, real_files, as_valgrind;

    const char *between;
    const char *measure; /* a region or function */
    uint64_t visits;     /* to it, after which to stop */
    bool counts_laps;    /* It is for a harness, which takes the place of `measure`. */
    bool has_warm_up;
    uint64_t warm_up; /* instructions, or WARM_UP_ALL */
    bool cold, explain, untimed;

    uint64_t max_instructions;
    uint64_t host_threads; /* 0 for as many as there are cores */
    const char *host_isa;
    bool trace_syscalls, stepwise, interpret, one_chunk, time_stages, quiet;
};

static inline uint64_t run_options_warm_up(const struct run_options *options)
{
    return options->has_warm_up ? options->warm_up : DEFAULT_WARM_UP;
}
