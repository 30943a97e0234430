/* Runs a suite's benchmarks. Each has a process of its own, in the suite's folder, so none can change
 * another's counts or take the check down with it. */
#pragma once

#include "report/gate/results.h"

struct job_options {
    size_t at_once;
    const char *profile_folder; /* absolute: where to keep the profiles; NULL to discard them */
};

/* Finishes every wanted result, with a measurement or a problem. */
void check_jobs_run(struct results *results, struct job_options options);

/* One job, in this process, whose folder it changes. What the program writes to standard error goes to
 * the descriptor `errors`; its output is discarded. */
bool check_job_measure(const struct suite *suite, struct job_options options, int errors,
                       struct result *result, struct error *error);
