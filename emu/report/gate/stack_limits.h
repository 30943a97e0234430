/* How deep each stack may get: "512", "main=1K, worker=256" or both, where a name goes before the rest. */
#pragma once

#include "base/error.h"
#include "profile/stack_depth.h"

/* Fails if the text is malformed; or, unless `stacks` is NULL, if a stack is too deep or is not there. */
bool stack_limits_check(const char *text, const stack_depth_list *stacks, struct error *error);
