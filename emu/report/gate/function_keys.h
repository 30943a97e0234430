/* Names for functions and libraries that survive a rebuild, by which to match those of two runs. */
#pragma once

#include "base/names.h"
#include "profile/reading/profile.h"

/* By function id, for the caller to free. They are valid UTF-8 and lie in `strings`, so equal keys are one
 * pointer. */
const char **function_keys(const struct profile *profile, struct names *strings);

/* "libz.so.1.2.13" is "libz.so", so that it matches its next release. */
const char *library_key(const struct profile_module *module, struct names *strings);
