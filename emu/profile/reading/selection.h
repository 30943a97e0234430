/* The part of a run that a query is about: a function, a region, both or neither. */
#pragma once

#include "profile/reading/query.h"

struct selection {
    struct profile *profile;
    bool inclusive, all_threads;
    const struct profile_region *region; /* or NULL */

    /* Flags by id. The first two are NULL if no function is named. */
    bool *functions;
    bool *scopes; /* the function's copies, and all that is inlined into them */
    bool *contexts;

    struct tally total;
    struct tally meanwhile; /* what other threads ran during the function or region, if not in the total */
    struct tally unplaced;  /* their part of the total that no scan gives */
    warning_list warnings;  /* those that bear on it */
};

/* The name of the row for `unplaced`. */
#define OTHER_THREADS "[other threads]"

/* Whatever the result, the selection has its warnings, and must be cleared. */
enum query_result selection_make(struct selection *selection, struct profile *profile,
                                 const struct query *query, struct error *error);
void selection_clear(struct selection *selection);

static inline bool selection_names(const struct selection *selection, const struct profile_function *function)
{
    return !selection->functions || selection->functions[function->id];
}

static inline bool selection_has_scope(const struct selection *selection, const struct profile_scope *scope)
{
    return !selection->scopes || selection->scopes[scope->id];
}

/* It belongs to the run and to regions, and to no function. */
static inline bool selection_has_elapsed(const struct selection *selection)
{
    return selection->profile->has_elapsed && !selection->functions;
}

static inline uint64_t selection_elapsed(const struct selection *selection)
{
    return selection->region ? selection->region->elapsed : selection->profile->elapsed;
}
