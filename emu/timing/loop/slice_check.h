/* Whether a slice from a file is one that a pipeline can time. */
#pragma once

#include "outcome/slice.h"

/* Its blocks must have their plans. */
bool slice_is_sound(const struct slice *slice, const struct hierarchy_config *config);
