/* Comparisons as a page. */
#pragma once

#include "report/gate/check.h"
#include "report/sources.h"

struct compared_profiles {
    const struct comparison *comparison;
    const char *failure; /* or NULL */
    const struct query *query;
    struct profile *old, *new;
};

/* Fails if a profile is damaged. */
bool comparison_write_page(struct compared_profiles compared, struct sources *sources, FILE *out,
                           struct error *error);

/* A baseline has no call paths or instructions, so the page has only the new profiles: those of the first few
 * benchmarks to regress, if the check has their folder. */
void check_print_page(const struct check *check, FILE *out);
