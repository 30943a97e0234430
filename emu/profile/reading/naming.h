/* Changes to how an open profile names and places its code, for all later queries. */
#pragma once

#include "profile/reading/profile.h"

/* Code that was inlined from a system or library header becomes part of the line and function that used it.
 * Call paths keep their frames. `spared` has a flag for each function, or is NULL. */
void naming_use_own_lines(struct profile *profile, const bool *spared);

/* The part of that for instructions that have just been loaded. */
void naming_place_instructions(struct profile *profile);

void naming_shorten(struct profile *profile);
