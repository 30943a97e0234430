/* What a comparison needs to know of a run, in terms that survive a rebuild: names and no addresses.
 * It comes from a profile or from a baseline. */
#pragma once

#include <jansson.h>

#include "base/names.h"
#include "profile/reading/query.h"

enum breakdown_kind { BREAKDOWN_FUNCTIONS, BREAKDOWN_LINES, BREAKDOWN_REGIONS, BREAKDOWN_COUNT };

/* The cost of a function with all its clones, of a line in one function, or of a region. */
struct entry {
    const char *name; /* to show */
    const char *key;  /* to match by: the name, or a line's function */
    int offset;       /* of a line, from the start of its function */
    int extent;       /* the offset of that function's last line to run */
    struct figures figures;
};

#define ENTRY_REST "(rest)"

struct breakdown {
    ARRAY(struct entry) entries; /* by key, then offset */
    event_set events;            /* that the entries have */
    struct entry rest;           /* the sum of those left out; it has no name if none was */
};

struct library {
    const char *name, *build_id;
};

/* The work that a gate judges. */
struct work {
    struct figures own;    /* of the selection */
    struct figures others; /* of other threads, meanwhile */
};

/* Empty when zeroed. */
struct measurement {
    const char *version, *cpu, *model_digest;
    unsigned rules;
    bool cold;
    const char *selection; /* as a phrase: "function walk and its callees" */
    const char *coverage;  /* likewise, from coverage_describe; NULL for the whole run */
    const char *mix;       /* a digest of how often each mnemonic ran */

    uint64_t divisor; /* the calls, visits or iterations that its figures are a mean of, or 0; not in JSON */
    event_set events;
    struct figures total, others; /* as in struct work */
    unsigned layouts;             /* that were run. All but the next two is from the first. */
    struct work least, most;      /* of each event, over them */
    struct breakdown breakdowns[BREAKDOWN_COUNT];
    ARRAY(struct library) libraries; /* by name */
    warning_list warnings;

    struct names strings; /* owns the texts above */
};

enum per { PER_RUN, PER_CALL, PER_VISIT, PER_ITERATION };

/* "run", "call", "visit" and "iteration", ended by NULL. */
extern const char *const per_names[];

struct measuring {
    struct query query; /* but for its grouping and order */
    enum per per;
    event_set limited; /* the events that have limits */
};

/* Fails if there is no function or region to count the calls of. The error is a clause. */
bool measuring_check(const struct measuring *how, struct error *error);

/* A selection in which nothing ran has no cost. Clear the measurement whatever the result. */
enum query_result measurement_take(struct measurement *measurement, struct profile *profile,
                                   const struct measuring *how, struct error *error);

/* Widens the spread to take in the same work under another layout. */
void measurement_add_layout(struct measurement *measurement, const struct measurement *other);
void measurement_clear(struct measurement *measurement);

/* A copy of `text` in valid UTF-8 that lives as long as the measurement. */
const char *measurement_keep(struct measurement *measurement, const char *text);
void measurement_sort(struct measurement *measurement);

/* Whether `entry` has at least `share` of the total of any of the events. */
bool measurement_is_large(const struct measurement *measurement, const struct entry *entry, event_set events,
                          double share);

/* The least shares that an abridged measurement keeps. A function left out cannot add 1% without
 * doubling, so one that fails the usual gate stands out. */
#define ABRIDGED_FUNCTION_SHARE 0.005
#define ABRIDGED_LINE_SHARE 0.01

json_t *measurement_to_json(const struct measurement *measurement);

/* Adds the work of other threads and the spread over layouts, where there are any, and returns `object`. */
json_t *measurement_add_spread(json_t *object, const struct measurement *measurement);

/* Only what a baseline needs, to explain a change in cycles or in one of the `gated` events. */
json_t *measurement_to_abridged_json(const struct measurement *measurement, event_set gated);

/* Reads either form. Clear the measurement whatever the result. */
bool measurement_from_json(struct measurement *measurement, json_t *json, struct error *error);

/* Just the member "warnings", if there is one. */
bool measurement_read_warnings(struct measurement *measurement, const json_t *json, struct error *error);

/* "function", "line" or "region"; and the same in the plural. */
const char *breakdown_name(enum breakdown_kind kind);
const char *breakdown_plural(enum breakdown_kind kind);
