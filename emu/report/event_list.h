/* The events that a report shows, in order, with none twice. */
#pragma once

#include "profile/reading/query.h"

struct event_list {
    enum event items[EVENT_COUNT];
    size_t count;
};

/* An initializer: EVENT_LIST(EVENT_CYCLES, EVENT_LOADS). */
#define EVENT_LIST(...)                                        \
    {                                                          \
        {__VA_ARGS__}, COUNT_OF(((enum event[]){__VA_ARGS__})) \
    }

/* Reads "cycles,l2_misses", in any letter case. The error names the nearest event to an unknown one. */
bool event_list_parse(struct event_list *list, const char *text, struct error *error);

/* Fails, and says how to get it, if the profile lacks one of the events. */
bool event_list_check(const struct event_list *list, const struct profile *profile, struct error *error);

#define ELAPSED_HAS_NO_PARTS "only the whole run and whole regions have elapsed_cycles"

/* Fails if rows of the grouping `by`, such as those of `answer`, lack one of the events. */
bool event_list_check_answer(const struct event_list *list, const struct answer *answer, enum grouping by,
                             struct error *error);

event_set event_list_set(const struct event_list *list);

/* The events whose bits are set. */
struct event_list event_list_of(event_set bits);

/* The same, of those in `list` only, and in its order. */
struct event_list event_list_among(const struct event_list *list, event_set bits);

/* The same for a list of usual columns, in which L2 misses stand for the main kind. */
struct event_list event_list_usual(const struct event_list *list, event_set bits);
