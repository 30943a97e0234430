/* Measuring the benchmarks of a harness, such as Google Benchmark, in a program that knows nothing of us.
 *
 * A harness reads the clock before and after the iterations that it times, and reports how long they took.
 * We made those readings up, so its report tells us which they were. A second run then counts between them.
 */
#pragma once

#include "sim/simulation.h"

struct harness;

#define HARNESS_AUTO "auto"
#define HARNESS_NAMES "google, catch2, criterion, libtest, go or pytest"

/* By a name in any letter case; or by what the program holds, for HARNESS_AUTO. */
const struct harness *harness_find(const char *name, const struct program *program, char *const *command,
                                   struct error *error);
bool harness_check_name(const char *name, struct error *error);
const char *harness_name(const struct harness *harness);

/* For a plain run of `command`, adds a warning if it runs a harness. `remedy` is a clause. */
void harness_warn(const struct program *program, char *const *command, const char *remedy,
                  warning_list *warnings);

/* As simulation_run, for one target. Each benchmark becomes a region that has its iterations. The program's
 * output is kept back: if it fails, its last words go to the request's stream for errors. The status is 0
 * with nothing saved only if a runner such as Cargo has passed on a program with no benchmarks. */
struct simulation_result harness_run(const struct harness *harness, const struct simulation_request *request,
                                     struct error *error);
