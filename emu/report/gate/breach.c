#include "report/gate/breach.h"

#include "base/text.h"
#include "report/gate/amount.h"

static struct figures on_all_threads(const struct work *work)
{
    struct figures sum = work->own;
    figures_add(&sum, &work->others);
    return sum;
}

/* Unless waiting has a limit of its own, it goes by that on cycles, or else by a percentage of instructions.
 */
static bool holds_waiting(const struct limit *limit, const struct limits *limits)
{
    event_set events = limits_events(limits);
    return !(events & EVENT_BIT(EVENT_WAIT_CYCLES)) && limit->event == main_event_of(events) &&
           (limit->is_percent || limit->event == EVENT_CYCLES);
}

/* In the unit of wait_cycles. An untimed run's clock takes an instruction for a cycle. */
static uint64_t elapsed(const struct figures *figures, enum event busy)
{
    return figures->of[busy] / (figure_unit(figures, busy) / figure_unit(figures, EVENT_WAIT_CYCLES)) +
           figures->of[EVENT_WAIT_CYCLES];
}

/* Faster code waits longer for a fixed deadline, so the whole run must have grown too. */
static bool waits_too_long(const struct limit *limit, const struct figures *old, const struct figures *new,
                           enum event busy)
{
    struct limit on_waiting = *limit;
    struct figures before = *old, after = *new;
    on_waiting.event = EVENT_WAIT_CYCLES;
    before.of[EVENT_WAIT_CYCLES] = elapsed(old, busy);
    after.of[EVENT_WAIT_CYCLES] =
        MIN(elapsed(new, busy), elapsed(old, busy) + figures_change(old, new, EVENT_WAIT_CYCLES));
    return limit_is_exceeded(&on_waiting, &before, &after);
}

struct breach breach_of(const struct limit *limit, const struct limits *limits, const struct measurement *old,
                        const struct measurement *new)
{
    if (limit_is_exceeded(limit, &old->most.own, &new->least.own))
        return (struct breach){BREACH_OWN, limit, limit->event, old->most.own, new->least.own};

    /* What does not count waiting is too old to have other threads' figures either. */
    event_set both = old->events & new->events;
    struct figures before = on_all_threads(&old->most), after = on_all_threads(&new->least);
    if (!(both & EVENT_BIT(EVENT_WAIT_CYCLES)))
        return (struct breach){0};
    if (limit_is_exceeded(limit, &before, &after))
        return (struct breach){BREACH_OTHER_THREADS, limit, limit->event, before, after};
    if (holds_waiting(limit, limits) && waits_too_long(limit, &before, &after, main_event_of(both)))
        return (struct breach){BREACH_WAITING, limit, EVENT_WAIT_CYCLES, before, after};
    return (struct breach){0};
}

struct breach breach_find(const struct limits *limits, const struct measurement *old,
                          const struct measurement *new)
{
    array_each(limit, limits) {
        struct breach breach = breach_of(limit, limits, old, new);
        if (breach.kind)
            return breach;
    }
    return (struct breach){0};
}

char *breach_describe(const struct breach *breach, const struct measurement *new)
{
    enum event event = breach->event;
    char *text = text_format(
        "%s%s grew by %s (%s)", breach->kind == BREACH_OTHER_THREADS ? "With other threads' work, " : "",
        event_name(event), amount_of_change(&breach->old, &breach->new, event).text + strlen("+"),
        amount_in_percent(&breach->old, &breach->new, event).text);
    if (new->layouts > 1)
        text_append(&text, " beyond the spread of %u layouts", new->layouts);
    text_append(&text, ", over the limit of %s%s.", limit_text(breach->limit).text,
                breach->kind == BREACH_WAITING && breach->limit->is_percent ? " of the run" : "");
    return text;
}
