/* From a run of a harness to the laps that the next is to count. */
#pragma once

#include "harness/adapter.h"

/* `folder` is the scratch folder after the run, and `plan` has its readings and nothing else. `nanoseconds`
 * passed for each instruction. Adds a warning for each benchmark whose figure will be missing or poor. */
bool plan_laps(struct lap_plan *plan, const struct harness *harness, const char *folder, double nanoseconds,
               warning_list *warnings, struct error *error);
