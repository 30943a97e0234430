/* Inclusive costs by function and module, summed from call paths that are too many to keep. See the table
 * `outermost` in schema.sql. */
#pragma once

#include "profile/recording/family.h"
#include "profile/recording/paths.h"

/* The frames of a function that have no other frame of it further out, but the same caller and `relative`. */
struct outermost {
    uint32_t id;
    const struct function *function, *caller; /* The second may be NULL. */
    struct outermost *relative;               /* the next of its family further out, or NULL */
    struct map relatives;                     /* those further in, by function and caller */
};

/* Empty when zeroed. */
struct inclusive {
    ARRAY(struct outermost *) all;
    struct map roots; /* those with no relative, by function and caller */
    struct ledger of_outermost, of_modules;
    struct pool pool;
};

void inclusive_clear(struct inclusive *inclusive);

/* Adds the costs in these accounts, which it reorders. */
void inclusive_add(struct inclusive *inclusive, struct families *families, struct path_accounts *accounts,
                   const struct overflows *overflows);
