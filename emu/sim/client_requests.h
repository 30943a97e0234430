/* Valgrind's client requests, with the meaning that Callgrind gives them.
 *
 * Instrumentation is on or off for the whole process, and collection for each thread. Callgrind counts while
 * both are on, and a dump names what it has counted since the last dump or zeroing. Its options say how each
 * starts out. Here the first request does: one that starts instrumentation, or toggles collection, shows that
 * it was off. */
#pragma once

#include "sim/visits.h"

struct client_requests {
    struct visits *visits;
    const char *instrumentation, *collect; /* the regions */
    bool has_begun;                        /* There has been a request. */
    bool switches_instrumentation, toggles_collection;
    bool is_muted;         /* Callgrind would count nothing for the running thread. */
    bool measures_dumps;   /* The name to measure is nothing else's, so it may turn out to be a dump's. */
    bool epoch_lacks_some; /* Some of what Callgrind has counted since the last dump was skipped. */
    bool missed_dump;      /* That was so of a dump with the name to measure. */
    bool measured_dump;
    uint64_t
        checked_at; /* the instructions that had run when `epoch_lacks_some` was last brought up to date */
};

void client_requests_open(struct client_requests *requests, struct visits *visits);

/* For when the name to measure has been found in the code. */
void client_requests_rule_out_dumps(struct client_requests *requests);

void client_requests_hear(struct client_requests *requests, enum record_kind kind,
                          const struct trace_event *event);
