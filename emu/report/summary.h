/* What `run` says when it is done: one screen on where the time went, and how far to trust it. */
#pragma once

#include <stdio.h>

#include "profile/reading/profile.h"

bool summary_print(FILE *out, struct profile *profile, struct error *error);
