/* Keeps what a check writes away from what it reads. */
#pragma once

#include "cli/check_options.h"

/* Fails if a file of --write or --save is another of them, or the baseline, the suite, a file to merge, or
 * something that a benchmark names. */
bool check_files_are_apart(const struct check_options *options, const struct suite *suite,
                           struct error *error);
