/* The warnings that follow from how a program ran. The profile's writer adds those about what was recorded.
 */
#pragma once

#include "outcome/annotator.h"
#include "platform/platform.h"
#include "profile/writer.h"
#include "sim/feed.h"

void warn_of_contention(struct contention contention, warning_list *warnings);
void warn_of_outcome(const struct outcome *outcome, const char *ending, warning_list *warnings);

/* For --measure. It adds to the facts' warnings. */
void warn_of_skipping(const struct feed *feed, const struct recorder *recorder, struct run_facts *facts);
