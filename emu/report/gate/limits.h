/* How much each event may grow before a gate fails. */
#pragma once

#include "report/gate/measurement.h"

struct limit {
    enum event event;
    bool is_percent;
    uint64_t millionths; /* of a per cent, a cycle or a count */
};

/* None when zeroed. An event can have one in per cent and one as a count; exceeding either fails. */
struct limits {
    struct limit items[2 * EVENT_COUNT];
    size_t count;
};

/* Adds those in "cycles=1%,l2_misses=0". */
bool limits_parse(struct limits *limits, const char *text, struct error *error);
event_set limits_events(const struct limits *limits);

/* Growth of exactly the limit is allowed. Any growth from zero exceeds a percentage. */
bool limit_is_exceeded(const struct limit *limit, const struct figures *old, const struct figures *new);

/* "1.5%" or "100", by value so that it can be a printf argument. */
struct limit_text {
    char text[32];
};
struct limit_text limit_text(const struct limit *limit);
