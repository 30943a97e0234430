/* A family is one function of the source, with all its copies: clones, split-off parts and inlined ones. */
#pragma once

#include "base/names.h"
#include "profile/recording/code.h"
#include "profile/recording/ledger.h"

struct family {
    struct outermost *open; /* for inclusive.c */

    /* For meanwhile.c. */
    uint32_t holders; /* paused threads that are in it */
    uint64_t mark;
    struct counts *meanwhile; /* or NULL */
};

/* Empty when zeroed. */
struct families {
    struct names identities;
    ARRAY(struct family *) all;
    struct pool pool;
};

void families_clear(struct families *families);
struct family *families_find(struct families *families, const struct function *function);

static inline struct family *family_of(struct families *families, struct function *function)
{
    if (unlikely(!function->family))
        function->family = families_find(families, function);
    return function->family;
}
