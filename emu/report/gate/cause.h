/* Why the cycles of a piece of code changed. */
#pragma once

#include "report/gate/measurement.h"

struct cause {
    char text[80];
};

/* "more L2 misses (+4,096)". It is empty if cycles did not change, or if `events`, which both figures
 * have, are too few to tell. */
struct cause cause_of_change(const struct figures *old, const struct figures *new, event_set events);

/* The events that are enough. */
event_set cause_events(void);
