#include "report/gate/limits.h"

#include <math.h>

#include "base/text.h"
#include "report/event_list.h"

#define MILLION 1e6
#define LARGEST_LIMIT 1e12

static bool parse_amount(struct limit *limit, const char *text)
{
    text += *text == '+';
    char *end;
    double value = strtod(text, &end);
    if (end == text || end != text + strspn(text, "0123456789.") || value > LARGEST_LIMIT)
        return false;
    end += strspn(end, " \t");
    limit->is_percent = *end == '%';
    limit->millionths = llround(value * MILLION);
    return !end[limit->is_percent];
}

static bool add_limit(struct limits *limits, char *text, struct error *error)
{
    char *equals = strchr(text, '=');
    if (!equals)
        return error_set(error, "'%s' is not EVENT=LIMIT. Write, for example, cycles=0.5%%,l2_misses=1000",
                         text);
    *equals = '\0';
    struct event_list events;
    if (!event_list_parse(&events, text_trim(text), error))
        return false;
    if (events.count > 1)
        return error_set(error, "give each of '%s' its own limit, with commas between", text);

    struct limit limit = {.event = events.items[0]};
    const char *amount = text_trim(equals + 1);
    if (!parse_amount(&limit, amount))
        return error_set(error,
                         "the limit on %s must be a percentage or a count, such as 0.5%% or 1000, not '%s'",
                         event_name(limit.event), amount);
    array_each(earlier, limits)
        if (earlier->event == limit.event && earlier->is_percent == limit.is_percent)
            return error_set(error, "%s is given a limit twice", event_name(limit.event));
    limits->items[limits->count++] = limit;
    return true;
}

bool limits_parse(struct limits *limits, const char *text, struct error *error)
{
    size_t before = limits->count;
    char *copy = text_copy(text), *rest = copy;
    bool parsed = true;
    for (char *item; parsed && (item = strsep(&rest, ","));) {
        item = text_trim(item);
        parsed = !*item || add_limit(limits, item, error);
    }
    free(copy);
    return parsed &&
           (limits->count > before || error_set(error, "give at least one limit, such as cycles=1%%"));
}

event_set limits_events(const struct limits *limits)
{
    event_set events = 0;
    array_each(limit, limits)
        events |= EVENT_BIT(limit->event);
    return events;
}

bool limit_is_exceeded(const struct limit *limit, const struct figures *old, const struct figures *new)
{
    /* In whole numbers, so that a change of exactly the limit is judged exactly. */
    __int128 growth = (__int128)figures_change(old, new, limit->event) * (int64_t)MILLION;
    if (limit->is_percent)
        return growth * 100 > (__int128)limit->millionths * old->of[limit->event];
    return growth > (__int128)limit->millionths * figure_unit(new, limit->event);
}

struct limit_text limit_text(const struct limit *limit)
{
    struct limit_text result;
    snprintf(result.text, sizeof result.text, "%.15g%s", (double)limit->millionths / MILLION,
             limit->is_percent ? "%" : "");
    return result;
}
