/* Whether a change is within limits. Besides the selection's own work, a limit holds what other threads do
 * meanwhile, and time spent waiting: either would otherwise hide any slowdown. */
#pragma once

#include "report/gate/limits.h"

enum breach_kind { BREACH_NONE, BREACH_OWN, BREACH_OTHER_THREADS, BREACH_WAITING };

struct breach {
    enum breach_kind kind;
    const struct limit *limit;
    enum event event;        /* that grew */
    struct figures old, new; /* that were compared */
};

/* Over several layouts, the most of the old stands against the least of the new. `limit` is one of `limits`.
 */
struct breach breach_of(const struct limit *limit, const struct limits *limits, const struct measurement *old,
                        const struct measurement *new);

/* The first of any of the limits. */
struct breach breach_find(const struct limits *limits, const struct measurement *old,
                          const struct measurement *new);

/* A sentence, for the caller to free. */
char *breach_describe(const struct breach *breach, const struct measurement *new);
