/* A suite file: the benchmarks that `cyclometer check` runs. docs/ci.md describes its keys. */
#pragma once

#include "report/gate/limits.h"
#include "sim/options.h"

#define DEFAULT_SUITE "cyclometer.ini"

typedef ARRAY(const char *) text_list;

/* Paths are as typed, so relative to the suite's folder. What is not given is NULL, or zero. */
struct benchmark {
    const char *name; /* in lower case */
    int line;

    const char *command, *input;
    const char *harness; /* If it has one, it stands for each of that's benchmarks. */
    uint64_t exit_status;
    const char *function, *region;
    bool inclusive, all_threads;
    enum per per;
    uint64_t layouts;
    warning_set accepted;
    struct limits limits;
    const char *max_stack; /* see stack_limits.h */
    bool has_own_limits;   /* If not, they start with the default. */

    /* The options of `cyclometer run`. It lacks the command and the three lists. */
    struct run_options run;
    text_list cpus, settings, environment;
};

/* One benchmark on one CPU. */
struct job {
    const struct benchmark *benchmark;
    const char *cpu;      /* a model's name or file; NULL for the program's default */
    const char *cpu_name; /* the model's own name, likewise */
};

struct suite {
    const char *path, *folder, *baseline_path;
    const char *digest;                 /* of what the file says, however it is spaced and commented */
    ARRAY(struct benchmark) benchmarks; /* by name */
    ARRAY(struct job) jobs;             /* by benchmark, and then as its CPUs are listed */
    struct names strings;
};

/* Clear the suite whatever the result. */
bool suite_read(struct suite *suite, const char *path, struct error *error);
void suite_clear(struct suite *suite);

/* The one that is `name`, or whose harness has that, as "parse/BM_Numbers"; or NULL. */
const struct benchmark *suite_find_owner(const struct suite *suite, const char *name);

/* What to take from the benchmark's profile. */
struct measuring benchmark_measuring(const struct benchmark *benchmark);
