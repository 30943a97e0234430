#include "report/event_list.h"

#include "base/text.h"

static bool add_event(struct event_list *list, const char *name, struct error *error)
{
    enum event event;
    if (!event_from_name(name, &event)) {
        struct nearest nearest = {.typed = name};
        for (enum event other = 0; other < EVENT_COUNT; other++)
            nearest_offer(&nearest, event_name(other));
        return error_set(
            error, "there is no event '%s'. Did you mean '%s'? 'cyclometer report --help' lists them all.",
            name, nearest.name);
    }
    array_each(listed, list)
        if (*listed == event)
            return true;
    list->items[list->count++] = event;
    return true;
}

bool event_list_parse(struct event_list *list, const char *text, struct error *error)
{
    *list = (struct event_list){0};
    char *copy = text_copy(text), *rest;
    bool known = true;
    for (char *name = strtok_r(copy, ", ", &rest); name && known; name = strtok_r(NULL, ", ", &rest))
        known = add_event(list, name, error);
    free(copy);
    if (known && !list->count)
        return error_set(error, "name at least one event, such as 'cycles'");
    return known;
}

bool event_list_check(const struct event_list *list, const struct profile *profile, struct error *error)
{
    return profile_check_events(profile, event_list_set(list), error);
}

event_set event_list_set(const struct event_list *list)
{
    event_set events = 0;
    array_each(event, list)
        events |= EVENT_BIT(*event);
    return events;
}

bool event_list_check_answer(const struct event_list *list, const struct answer *answer, enum grouping by,
                             struct error *error)
{
    array_each(event, list)
        if (!(events_with_ns(answer->events) & EVENT_BIT(*event)))
            return *event == EVENT_ELAPSED_CYCLES
                       ? error_set(error, ELAPSED_HAS_NO_PARTS)
                       : error_set(error, "%s is not counted by %s", event_name(*event), grouping_name(by));
    return true;
}

struct event_list event_list_of(event_set bits)
{
    struct event_list list = {0};
    for (enum event event = 0; event < EVENT_COUNT; event++)
        if (bits & EVENT_BIT(event))
            list.items[list.count++] = event;
    return list;
}

struct event_list event_list_among(const struct event_list *list, event_set bits)
{
    struct event_list kept = {0};
    array_each(event, list)
        if (bits & EVENT_BIT(*event))
            kept.items[kept.count++] = *event;
    return kept;
}

struct event_list event_list_usual(const struct event_list *list, event_set bits)
{
    struct event_list usual = *list;
    array_each(event, &usual)
        *event = *event == EVENT_L2_MISSES ? main_miss_of(bits) : *event;
    return event_list_among(&usual, bits);
}
