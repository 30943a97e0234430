/* What moved between two measurements, and whether that is within limits. */
#pragma once

#include "report/gate/breach.h"
#include "report/gate/cause.h"
#include "report/gate/document.h"

enum presence {
    IN_BOTH,
    ONLY_IN_OLD,
    ONLY_IN_NEW,
    NOT_KEPT_IN_OLD, /* absent, or too small for the baseline: the growth is an upper bound */
};

struct change {
    const char *name;
    const char *function; /* of a line, or NULL */
    enum presence presence;
    bool is_unsure; /* The old line may not be the same one. */
    struct figures old, new;
};

struct changes {
    ARRAY(struct change) moved; /* by the size of their change in `order` */
    event_set events;           /* that both sides have */
    enum event order;
};

/* It points into the measurements and the limits. */
struct comparison {
    const struct measurement *old, *new;
    const struct limits *limits;
    event_set events; /* that both totals have */
    struct changes changes[BREAKDOWN_COUNT];

    struct breach breach; /* the first */
    bool is_identical;
    bool only_layout_moved; /* the same instructions ran, at another cost */
    ARRAY(char *) remarks;  /* sentences, on such things as a library that changed */
};

/* Whether the two were counted alike. The error is a clause that tells how they were not. */
bool comparison_is_fair(const struct measurement *old, const struct measurement *new, struct error *error);

/* Both must have the limits' events. Changes are ordered by `order`, or if that is EVENT_COUNT, by the
 * first event to exceed its limit, or else by cycles. */
void comparison_make(struct comparison *comparison, const struct measurement *old,
                     const struct measurement *new, const struct limits *limits, enum event order);
void comparison_clear(struct comparison *comparison);

/* Whether the work of other threads did. */
bool comparison_others_moved(const struct comparison *comparison);

struct cause change_cause(const struct changes *changes, const struct change *change);

/* Totals, remarks, and at most `rows` each of the functions, lines and regions that moved most. */
void comparison_print(const struct comparison *comparison, struct document *document, size_t rows);

/* One sentence on the exceeded limit and where the growth lies, for the caller to free. */
char *comparison_describe_failure(const struct comparison *comparison);

/* Adds the comparison's members to `object`, and returns it. */
json_t *comparison_add_json(json_t *object, const struct comparison *comparison);

enum { COMPARISON_USUAL_ROWS = 10 };
