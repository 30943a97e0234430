/* Finds the stalls, and gives each its cause. A stall is the slots for which retirement waited for one
 * instruction. Several things may have held that up at once, so this is a rule of attribution: it moves no
 * time. */
#include "timing/internal.h"

/* An instruction that finishes within so many cycles of being renamed met no long wait in the back end: it is
 * a load that hits L1 and then a multiply, with a few cycles to spare. Such instructions retire soon after
 * they arrive, so slots that the renamer lost before them are lost to retirement too. */
enum { SHORT_CYCLES = 12 };

/* Slots that the renamer lost, and that no stall has been blamed on yet. */
struct losses {
    uint64_t seen, to_frontend, to_stores;
};

/* A stall is not split among ports, dependences and the front end. It goes whole to one that explains more
 * than half of it. */
static inline bool explains_most(uint64_t cause, uint64_t stall)
{
    return 2 * cause > stall;
}

static inline uint64_t stall_before(const struct retirement *entry)
{
    return entry->retired - entry[-1].retired - entry->takes_slot;
}

/* A slow instruction would have held up retirement anyway. Before it, slots that the renamer lost count only
 * as far as the window had run empty. */
ALWAYS_INLINE void update_losses(struct losses *losses, const struct retirement *entry, uint64_t stall,
                                 uint64_t width)
{
    const struct retirement *group = entry - entry->in_group;
    uint64_t more = group->lost - losses->seen;
    int64_t age = (int32_t)(entry[-1].retired + stall - group->renamed);
    uint64_t most = age > (int64_t)(SHORT_CYCLES * width) ? time_beyond(stall, age) : UINT64_MAX;
    *losses = (struct losses){group->lost, MIN(losses->to_frontend + (uint32_t)more, most),
                              MIN(losses->to_stores + (more >> 32), most)};
}

/* Writes up to two charges, and returns their end. */
ALWAYS_INLINE struct charge *charge_stall(struct charge *next, struct charge charge,
                                          const struct retirement *entry, struct losses *losses,
                                          uint64_t width)
{
    uint64_t stall = stall_before(entry);
    update_losses(losses, entry, stall, width);
    if (unlikely(entry->kind))
        losses->to_frontend = losses->to_stores = 0;

    /* Memory comes first, and takes just its own part: the wait beyond a hit in L1 is known exactly. */
    if (unlikely(entry->memory_wait | losses->to_stores)) {
        uint64_t most =
            entry->memory_wait == MAX_MEMORY_WAIT ? stall : entry->memory_wait * width + losses->to_stores;
        *next++ = (struct charge){MIN(stall, most), charge.block, charge.instruction, EVENT_STALL_MEMORY};
        losses->to_stores = time_beyond(losses->to_stores, stall);
        stall = time_beyond(stall, most);
    }

    /* If neither the front end nor ports explain it, the instruction's latency does. That shows only when it
     * could not start early, because it waited for a result: a dependence. */
    static const uint8_t causes[][2][2] = {
        [STALL_OF_UOP] = {{EVENT_STALL_DEPENDENCY, EVENT_STALL_PORTS},
                          {EVENT_STALL_FRONTEND, EVENT_STALL_FRONTEND}},
        [STALL_OF_SYSTEM] = {{EVENT_STALL_SYSTEM, EVENT_STALL_SYSTEM}},
        [STALL_OF_MISPREDICT] = {{EVENT_STALL_MISPREDICT}},
    };
    bool is_frontend = explains_most(losses->to_frontend, stall);
    losses->to_frontend -= MIN(losses->to_frontend, stall * is_frontend);
    charge.amount = stall;
    charge.event = causes[entry->kind][is_frontend][explains_most(entry->port_wait * width, stall)];
    *next = charge;
    return next + (stall > 0);
}

/* It lists the stalled places first, so that neither loop has a branch that the host could mispredict. */
void pipeline_find_stalls(struct pipeline *pipeline, const struct retirement *first,
                          const struct block_outcome *blocks, struct timed_batch *timed)
{
    enum { AT_ONCE = 512 };
    struct losses losses = {pipeline->lost_seen, pipeline->lost_to_frontend, pipeline->lost_to_stores};
    uint64_t width = pipeline->width.number;
    for (const struct retirement *entry = first; entry < pipeline->history;) {
        const struct retirement *stalled[AT_ONCE], *end = entry + MIN(pipeline->history - entry, AT_ONCE);
        size_t count = 0;
#pragma GCC unroll 4
        for (; entry < end; entry++) {
            stalled[count] = entry;
            count += stall_before(entry) != 0;
        }
        struct charge *next = array_reserve(&timed->stalls, 2 * count + 1);
        for (size_t i = 0; i < count; i++) {
            uint32_t block =
                (stalled[i][-stalled[i]->in_group].block - (uint32_t)(uintptr_t)blocks) / sizeof *blocks;
            next = charge_stall(next, (struct charge){.block = block, .instruction = stalled[i]->instruction},
                                stalled[i], &losses, width);
        }
        timed->stalls.count = next - timed->stalls.items;
    }
    pipeline->lost_seen = losses.seen;
    pipeline->lost_to_frontend = losses.to_frontend;
    pipeline->lost_to_stores = losses.to_stores;
}
