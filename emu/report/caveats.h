/* What a reader must know before trusting a profile's numbers. These go to standard error, so that
 * they reach a person and stay out of a script's way. */
#pragma once

#include "profile/reading/selection.h"

void caveat_if_incomplete(const struct profile *profile);

/* That other threads worked while the function or region was under way. */
void caveat_if_others_worked(const struct query *query, const struct selection *selection);

/* What even a quiet run says: that its figures are not of the work that was asked for. */
void caveats_when_quiet(const struct profile *profile);
