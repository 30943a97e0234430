/* Gives a stall its cause. A stall is the slots for which retirement waited for one uop. Several things may
 * have held that uop up at once, so this is a rule of attribution: it moves no time. */
#pragma once

#include "timing/internal.h"

/* A uop that finishes within so many cycles of being renamed met no long wait in the back end: it is a load
 * that hits L1 and then a multiply, with a few cycles to spare. Such uops retire soon after they arrive, so
 * slots that the renamer lost before them are lost to retirement too. */
enum { SHORT_UOP_CYCLES = 12 };

/* A stall is not split among ports, dependences and the front end. It goes whole to one that explains more
 * than half of it. */
static inline bool explains_most(uint64_t cause, uint64_t stall)
{
    return 2 * cause > stall;
}

/* If ports do not explain it, the uop's latency does. That shows only when the uop could not start early,
 * because it waited for a result: a dependence. */
static inline enum event execution_cause(uint64_t port_wait, uint64_t stall)
{
    return explains_most(port_wait, stall) ? EVENT_STALL_PORTS : EVENT_STALL_DEPENDENCY;
}

ALWAYS_INLINE void charge_stall(struct pipeline *pipeline, const struct uop *uop,
                                const struct uop_times *times, uint64_t stall)
{
    const struct clock *clock = &pipeline->clock;
    uint64_t port_wait = clock_slot(clock, times->port_wait);
    if (!(times->memory_wait | pipeline->lost_to_stores | pipeline->lost_to_frontend)) {
        pipeline_charge(pipeline, uop->instruction, execution_cause(port_wait, stall), stall);
        return;
    }

    /* A slow uop would have held up retirement anyway. Before it, slots that the renamer lost count only as
     * far as the window had run empty. */
    if (times->finished - times->renamed > SHORT_UOP_CYCLES) {
        uint64_t empty = time_beyond(clock_slot(clock, times->renamed), pipeline->retired);
        pipeline->lost_to_frontend = MIN(pipeline->lost_to_frontend, empty);
        pipeline->lost_to_stores = MIN(pipeline->lost_to_stores, empty);
    }

    /* Memory comes first, and takes just its own part: the wait beyond a hit in L1 is known exactly. */
    if (unlikely(times->memory_wait | pipeline->lost_to_stores)) {
        uint64_t in_memory = MIN(stall, clock_slot(clock, times->memory_wait) + pipeline->lost_to_stores);
        pipeline_charge(pipeline, uop->instruction, EVENT_STALL_MEMORY, in_memory);
        pipeline->lost_to_stores = time_beyond(pipeline->lost_to_stores, in_memory);
        stall -= in_memory;
    }

    bool is_frontend = explains_most(pipeline->lost_to_frontend, stall);
    pipeline->lost_to_frontend -= is_frontend ? MIN(pipeline->lost_to_frontend, stall) : 0;
    pipeline_charge(pipeline, uop->instruction,
                    is_frontend ? EVENT_STALL_FRONTEND : execution_cause(port_wait, stall), stall);
}
