/* Says in words what bounds the hottest code, and what would help. Each sentence rests on a count in the
 * profile, and each piece of advice about a loop on timing that loop again. */
#pragma once

#include "profile/reading/selection.h"
#include "report/json.h"
#include "report/screen.h"

struct explain_options {
    size_t loops; /* the most to explain */
    bool timelines;
};

/* An array of findings, as docs/advice.md gives them; or NULL. */
json_t *explain_find(const struct selection *selection, struct explain_options options, struct error *error);

/* Those, and after `run --explain` the busiest data and the miss-ratio curve. */
bool explain_print(const struct selection *selection, struct explain_options options,
                   const struct screen *screen, struct error *error);

/* A table of the pattern of each memory instruction that fetches many lines, the busiest first. */
bool explain_print_accesses(const struct selection *selection, const struct screen *screen,
                            struct error *error);
