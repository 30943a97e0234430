#include "report/gate/cause.h"

#include <stdio.h>

#include "report/gate/amount.h"

/* Every cycle has one cause, so the cause that moved most is known exactly. */
static const char *const cause_names[EVENT_COUNT] = {
    [EVENT_RETIRING] = "micro-ops",
    [EVENT_STALL_FRONTEND] = "front-end stalls",
    [EVENT_STALL_MISPREDICT] = "mispredict stalls",
    [EVENT_STALL_DEPENDENCY] = "dependency stalls",
    [EVENT_STALL_PORTS] = "port stalls",
    [EVENT_STALL_MEMORY] = "memory stalls",
    [EVENT_STALL_SYSTEM] = "system stalls",
};

/* The counts that can lie behind a cause. The rough costs only rank them against each other. */
static const struct culprit {
    enum event cause, event;
    const char *name;
    double rough_cycles;
} culprits[] = {
    {EVENT_RETIRING, EVENT_INSTRUCTIONS, "instructions", 1},
    {EVENT_STALL_FRONTEND, EVENT_L1I_MISSES, "L1I misses", 12},
    {EVENT_STALL_MISPREDICT, EVENT_MISPREDICTS, "mispredicts", 15},
    {EVENT_STALL_MEMORY, EVENT_L3_MISSES, "L3 misses", 250},
    {EVENT_STALL_MEMORY, EVENT_L2_MISSES, "L2 misses", 40},
    {EVENT_STALL_MEMORY, EVENT_L1D_READ_MISSES, "L1D read misses", 10},
    {EVENT_STALL_MEMORY, EVENT_L1D_WRITE_MISSES, "L1D write misses", 10},
    {EVENT_STALL_MEMORY, EVENT_DTLB_MISSES, "TLB misses", 7},
    {EVENT_STALL_MEMORY, EVENT_SPLIT_ACCESSES, "split accesses", 2},
};

/* A count is named only if it could account for this much of its cause's change. */
#define LEAST_ACCOUNTED 0.25

event_set cause_events(void)
{
    event_set events = EVENT_BIT(EVENT_CYCLES);
    for (enum event event = 0; event < EVENT_COUNT; event++)
        if (event_is_cause(event))
            events |= EVENT_BIT(event);
    for (size_t i = 0; i < COUNT_OF(culprits); i++)
        events |= EVENT_BIT(culprits[i].event);
    return events;
}

/* How far `event` moved in the direction that cycles did. */
static double movement(const struct figures *old, const struct figures *new, enum event event)
{
    double change = figure_value(new, event) - figure_value(old, event);
    return figures_change(old, new, EVENT_CYCLES) > 0 ? change : -change;
}

/* More work brings more of every stall with it. It is the cause if, at the old cost of an
 * instruction, it makes up half of the change. */
static bool is_amount_of_work(const struct figures *old, const struct figures *new)
{
    double instructions = movement(old, new, EVENT_INSTRUCTIONS);
    return instructions > 0 && 2 * instructions * figure_value(old, EVENT_CYCLES) >=
                                   movement(old, new, EVENT_CYCLES) * figure_value(old, EVENT_INSTRUCTIONS);
}

static enum event main_cause(const struct figures *old, const struct figures *new)
{
    enum event cause = EVENT_RETIRING;
    for (enum event event = 0; event < EVENT_COUNT; event++)
        if (event_is_cause(event) && movement(old, new, event) > movement(old, new, cause))
            cause = event;
    return cause;
}

static const struct culprit *main_culprit(const struct figures *old, const struct figures *new,
                                          enum event cause)
{
    const struct culprit *worst = NULL;
    double most = LEAST_ACCOUNTED * movement(old, new, cause);
    for (const struct culprit *culprit = culprits; culprit < culprits + COUNT_OF(culprits); culprit++) {
        double cycles = culprit->rough_cycles * movement(old, new, culprit->event);
        if (culprit->cause == cause && cycles > most) {
            worst = culprit;
            most = cycles;
        }
    }
    return worst;
}

struct cause cause_of_change(const struct figures *old, const struct figures *new, event_set events)
{
    struct cause result = {""};
    int64_t change = figures_change(old, new, EVENT_CYCLES);
    if (!change || !(events & EVENT_BIT(EVENT_CYCLES)))
        return result;

    const char *name = "instructions";
    enum event event = EVENT_INSTRUCTIONS;
    if (!is_amount_of_work(old, new)) {
        if (cause_events() & ~events)
            return result;
        enum event cause = main_cause(old, new);
        const struct culprit *culprit = main_culprit(old, new, cause);
        name = culprit ? culprit->name : cause_names[cause];
        event = culprit ? culprit->event : cause;
    }
    snprintf(result.text, sizeof result.text, "%s %s (%s%s)", change > 0 ? "more" : "fewer", name,
             amount_of_change(old, new, event).text, event_is_time(event) ? " cycles" : "");
    return result;
}
