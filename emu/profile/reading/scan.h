/* Reads the costs that lie in a selection, one by one:
 *
 *     struct scan scan = scan_start(selection, SCAN_SCOPES);
 *     while (scan_next(&scan))
 *         use(&scan.cost);
 *     return scan_finish(&scan, error);
 */
#pragma once

#include "profile/reading/cursor.h"
#include "profile/reading/selection.h"

enum scan_table {
    SCAN_CONTEXTS,          /* ignores the selection's function */
    SCAN_SCOPES,            /* the function's own cost, inclusive or not; */
    SCAN_INSTRUCTIONS,      /* likewise */
    SCAN_SOME_INSTRUCTIONS, /* for scan_start_within */
    SCAN_PATHS, /* What paths that were cut short leave out of an inclusive cost comes last, with no path. */
    SCAN_OUTERMOST,         /* These two need profile_has_outermost. With no function, they give each one's */
    SCAN_INCLUSIVE_MODULES, /* inclusive cost, or each module's. */
    SCAN_CALLS_FROM,        /* the calls that the function makes, with all that they cost */
    SCAN_CALLS_TO,          /* the calls that it gets, likewise; those from no site have no instruction */
    SCAN_CALL_COUNTS,       /* the same but quicker, with callers for sites, and no tallies */
};

/* What the table does not have is zero. */
struct scanned_cost {
    const struct profile_context *context;
    const struct profile_module *module;
    const struct profile_scope *scope;
    const struct profile_instruction *instruction;
    const struct profile_path *path;
    const struct profile_outermost *outermost;
    const struct profile_function *caller, *callee;
    uint64_t calls;
    struct tally tally;
};

struct scan {
    struct scanned_cost cost;

    const struct selection *selection;
    enum scan_table table;
    struct cursor cursor;
    bool *paths;        /* which are in the selection */
    struct tally read;  /* the sum of every row, selected or not */
    struct tally *owed; /* by context, the inclusive cost that no path has given yet; or NULL */
    size_t next_owed;
};

/* Also loads the profile's instructions or paths, if the table refers to them. */
struct scan scan_start(const struct selection *selection, enum scan_table table);

/* SCAN_INSTRUCTIONS, but only for the code of the outer functions whose flags are set, which is quicker. */
struct scan scan_start_within(const struct selection *selection, const bool *outer_functions);

bool scan_next(struct scan *scan);

/* For after scan_next has returned false. Fails if the profile is damaged. */
bool scan_finish(struct scan *scan, struct error *error);

/* The smallest table that gives the selection's whole cost, by context. */
enum scan_table scan_coarsest_table(const struct selection *selection);
