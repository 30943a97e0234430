/* Puts a profile in its place, and loses nothing by it. */
#pragma once

#include "profile/writer.h"
#include "sim/simulation.h"

/* For before the run. A profile replaces only a profile or an empty file, and none that the program is given.
 */
bool saving_can_replace(const char *path, const struct simulation_request *request, struct error *error);

/* An incomplete profile moves a complete one aside, to its name with KEPT_PROFILE_SUFFIX. `kept` then becomes
 * true. */
bool saving_write(const char *path, struct recorder *recorder, const struct run_facts *facts, bool *kept,
                  struct error *error);
