/* What it takes to make one row of a sweep: the run's options, with a value for each key. */
#pragma once

#include "report/sweep.h"
#include "sim/simulation.h"

#define PROGRAM_KEY "program"
#define VARIABLE_KEY "env."

struct axis {
    char *key; /* The values are in the same piece of memory. */
    ARRAY(const char *) values;
};

typedef ARRAY(struct axis) axis_list;

struct variant {
    struct run_options options; /* with its own command, settings and environment */
    ARRAY(char *) command, settings;
    struct program program;
    struct model *model;
    char *profile_path;
    size_t execution; /* the index of the first variant that shares it */
};

/* `values` has one for each axis. Where both the CPU and the program vary, they may be of different
 * instruction sets. Close it whatever the result. */
bool variant_open(struct variant *variant, const struct run_options *common, const axis_list *axes,
                  const char *const *values, struct error *error);
void variant_close(struct variant *variant);

bool variants_share_execution(const struct variant *a, const struct variant *b);
