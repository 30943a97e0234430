/* What a reader must know before trusting a profile's numbers. These go to standard error, so that
 * they reach a person and stay out of a script's way. */
#pragma once

#include "profile/reading/profile.h"

void caveat_if_incomplete(const struct profile *profile);

/* `subject` says whose the warnings are, or is NULL. */
void caveats_warn(const warning_list *warnings, const char *subject);

/* What even a quiet run says: that the program was refused something, or that its figures are not of the
 * work that was asked for. */
void caveats_when_quiet(const struct profile *profile);
