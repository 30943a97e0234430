/* Whether a region's visits fall into a quick kind and a slow one, by their cycles for each instruction. */
#pragma once

#include "profile/reading/profile.h"

struct visit_kind {
    uint64_t visits, first, last;
    struct tally tally;
};

struct visit_kinds {
    const struct profile_region *region;
    struct visit_kind quick, slow;
    double border; /* slots for each instruction */
};

typedef ARRAY(struct visit_kinds) visit_kinds_list;

/* Adds the regions whose visits do. */
bool visit_kinds_read(visit_kinds_list *list, struct profile *profile, struct error *error);
