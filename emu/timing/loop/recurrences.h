/* The chains of dependences that a loop carries from one round to the next, as slices of its run show them.
 */
#pragma once

#include "timing/loop/trial.h"

enum recurrence_kind {
    RECURRENCE_OF_COUNTER, /* one cycle of simple arithmetic */
    RECURRENCE_OF_SUM,     /* one operation, over and over */
    RECURRENCE_OF_ADDRESS, /* A load's address needs an earlier round's load. */
    RECURRENCE_IN_MEMORY,  /* A load needs an earlier round's store. */
    RECURRENCE_OF_ARITHMETIC,
    RECURRENCE_KIND_COUNT,
};

/* All chains of one kind. */
struct recurrence {
    size_t chains;
    ARRAY(uint32_t) members; /* ids, rising */
    change_list cuts;        /* that break them */
};

bool recurrence_has(const struct recurrence *recurrence, uint32_t id);

struct recurrences {
    struct recurrence of[RECURRENCE_KIND_COUNT];
    bool has_indirection; /* Some address comes from a load of the loop's. */
};

struct dependences;

struct dependences *dependences_open(const struct trials *trials, const slice_code_list *code,
                                     const struct subject *subject);
void dependences_add(struct dependences *dependences, const struct slice *slice); /* that has been admitted */
struct recurrences dependences_close(struct dependences *dependences);

void recurrences_clear(struct recurrences *recurrences);
