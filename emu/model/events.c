#include "model/events.h"

#include <strings.h>

static const struct {
    const char *name, *meaning;
} events[] = {
#define X(constant, name, meaning) {#name, meaning},
    EVENTS(X)
#undef X
};

const char *event_name(enum event event)
{
    return events[event].name;
}

const char *event_meaning(enum event event)
{
    return events[event].meaning;
}

bool event_from_name(const char *name, enum event *event)
{
    for (*event = 0; *event < EVENT_COUNT; ++*event)
        if (strcasecmp(name, events[*event].name) == 0)
            return true;
    return false;
}
