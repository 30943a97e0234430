/* A profile's samples of the annotated trace. slices.sql says what each field means. */
#pragma once

#include "outcome/slice.h"
#include "profile/reading/profile.h"

struct profile_slice {
    struct slice slice; /* Its blocks have no plans, and only their ids and contexts have been checked. */
    uint64_t stands_for, instructions, slots;
};

/* Empty when zeroed. */
struct slices {
    slice_code_list code; /* by block id, with the ids of the profile's instructions */
    ARRAY(struct profile_slice) all;
};

/* An untimed profile has none, nor has one of format 1. Clear them whatever the result. */
bool slices_read(struct slices *slices, struct profile *profile, struct error *error);
void slices_clear(struct slices *slices);
