/* One execution of a program, from loading it to saving its profiles: where the stages are joined. */
#pragma once

#include "model/model.h"
#include "profile/warning.h"
#include "sim/options.h"
#include "sim/program.h"
#include "sim/stopwatch.h"

/* A model to time the execution on, and where its profile goes. */
struct simulation_target {
    const struct model *model;
    const char *profile_path;
};

struct simulation_request {
    const struct program *program;
    const struct run_options *options; /* but for its `cpu` and `settings`, which are in the models */
    int streams[3];                    /* the descriptors of the program's input, output and errors */
    /* The program sees the first one's CPU and clock. With several cores there is only one. */
    const struct simulation_target *targets;
    size_t target_count;
    bool totals_only; /* as in struct run_facts */

    /* Each of these may be NULL. */
    const warning_list *warnings; /* to add to the run's own */
    char **arguments;     /* for the program, in place of those in the options, which the profile keeps */
    const char *baseline; /* a file to leave out of listings, as the profile is */
    const char *scratch;  /* a folder that the program finds at SCRATCH_ALIAS */
    struct stopwatch *stopwatch; /* Only its laps are counted, and nothing is saved unless they all were. */
};

struct simulation_result {
    bool saved;     /* the profiles were written; if not, the error says why */
    bool complete;  /* the program ran to its own exit, or through its --visits; if not, the error says how it
                       ended */
    bool kept_last; /* it was not, so the last complete profile has been moved aside */
    int status;     /* for `run` to exit with */
};

/* A place where a profile cannot be written is found before the program starts. Meanwhile Ctrl-C and
 * SIGTERM end the run, and keep what was counted. */
struct simulation_result simulation_run(const struct simulation_request *request, struct error *error);

/* Those that this process may use. */
unsigned simulation_host_cores(void);

/* The model that `options` ask for, to run `program` on. */
struct model *simulation_model(const struct run_options *options, const struct program *program,
                               struct error *error);

/* Whether a program can tell the two models apart only by their clocks, so that one execution serves
 * both. */
bool simulation_same_guest(const struct model *a, const struct model *b);
