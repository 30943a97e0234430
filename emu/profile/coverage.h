/* How much of a run was counted: see --measure. */
#pragma once

#include "base/error.h"

/* The default fills the L2 of any built-in model many times over. Each instruction takes about 10 bytes to
 * keep. */
enum { DEFAULT_WARM_UP = 5000000, MAX_WARM_UP = 100000000 };
#define WARM_UP_ALL UINT64_MAX

/* All of the run, when zeroed. */
struct coverage {
    const char *measured; /* the region or function of --measure, or NULL */
    uint64_t visits;      /* after which the run was to stop; 0 for no limit */
    uint64_t warm_up;     /* instructions before each visit, or WARM_UP_ALL */
    uint64_t skipped;     /* instructions that ran, and were not counted */
};

/* Reads a number of instructions, or "all". The error is a clause that goes after the option's name. */
bool coverage_parse_warm_up(const char *text, uint64_t *warm_up, struct error *error);

/* What was asked for, as a phrase for the caller to free: "the whole run", "only 'parse', warmed on
 * everything". */
char *coverage_describe(const struct coverage *coverage);
