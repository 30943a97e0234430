/* Finds the stalls, and gives each its cause. A stall is the slots for which retirement waited for one
 * instruction. Several things may have held that up at once, so this is a rule of attribution: it moves no
 * time. */
#include "base/host_cache.h"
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
ALWAYS_INLINE uint64_t most_to_blame(const struct retirement *entry, const struct retirement *group,
                                     uint64_t stall, uint64_t width)
{
    int64_t age = (int32_t)(entry[-1].retired + stall - group->renamed);
    int64_t empty = MAX((int64_t)stall - age, 0);
    return age > (int64_t)(SHORT_CYCLES * width) ? empty : INT64_MAX;
}

/* If neither the front end nor ports explain it, the instruction's latency does. That shows only when it
 * could not start early, because it waited for a result: a dependence. */
ALWAYS_INLINE enum event usual_cause(uint64_t *to_frontend, uint64_t port_wait, uint64_t stall)
{
    static_assert(EVENT_STALL_PORTS == EVENT_STALL_DEPENDENCY + 1, "it is a sum");
    uint64_t is_frontend = -(uint64_t)explains_most(*to_frontend, stall);
    *to_frontend -= MIN(*to_frontend, stall) & is_frontend;
    unsigned otherwise = EVENT_STALL_DEPENDENCY + explains_most(port_wait, stall);
    return otherwise ^ ((otherwise ^ EVENT_STALL_FRONTEND) & is_frontend);
}

/* A whole group waits for room in the store queue, but it is the store that needs it. */
static uint16_t next_store(const struct plan *plan, uint16_t instruction)
{
    for (const struct plan_access *access = plan->accesses; access < plan->accesses + plan->access_count;
         access++)
        if (access->instruction >= instruction && access_kind_writes(access->kind))
            return access->instruction;
    return instruction;
}

/* Writes up to three charges, and returns their end. */
ALWAYS_INLINE struct charge *charge_stall(struct charge *next, const struct block_outcome *blocks,
                                          const struct retirement *entry, const struct retirement *group,
                                          struct losses *losses, uint64_t width)
{
    uint32_t block = (group->block - (uint32_t)(uintptr_t)blocks) / sizeof *blocks;
    uint64_t stall = stall_before(entry), most = most_to_blame(entry, group, stall, width);
    uint64_t more = group->lost - losses->seen;
    losses->seen = group->lost;
    losses->to_frontend = MIN(losses->to_frontend + (uint32_t)more, most);
    if (likely(!(entry->memory_wait | entry->kind | more >> 32 | losses->to_stores))) {
        *next = (struct charge){stall, block, entry->instruction,
                                usual_cause(&losses->to_frontend, entry->port_wait * width, stall)};
        return next + 1;
    }
    losses->to_stores = entry->kind ? 0 : MIN(losses->to_stores + (more >> 32), most);

    /* Memory comes first, and takes just its own part: the wait beyond a hit in L1 is known exactly. */
    uint64_t memory = entry->memory_wait == MAX_MEMORY_WAIT ? stall : MIN(entry->memory_wait * width, stall);
    uint64_t queueing = MIN(losses->to_stores, stall - memory);
    *next = (struct charge){memory, block, entry->instruction, EVENT_STALL_MEMORY};
    next += memory > 0;
    if (queueing)
        *next++ = (struct charge){queueing, block, next_store(blocks[block].plan, entry->instruction),
                                  EVENT_STALL_MEMORY};
    losses->to_stores = time_beyond(losses->to_stores, stall);
    stall -= memory + queueing;

    enum event cause = entry->kind == STALL_OF_SYSTEM ? EVENT_STALL_SYSTEM : EVENT_STALL_MISPREDICT;
    if (entry->kind)
        losses->to_frontend = 0;
    else
        cause = usual_cause(&losses->to_frontend, entry->port_wait * width, stall);
    *next = (struct charge){stall, block, entry->instruction, cause};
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
        struct charge *next = array_reserve(&timed->stalls, 3 * count + 1);
        for (size_t i = 0; i < count; i++) {
            const struct retirement *group = stalled[i] - stalled[i]->in_group;
            host_will_write(next);
            next = charge_stall(next, blocks, stalled[i], group, &losses, width);
        }
        timed->stalls.count = next - timed->stalls.items;
    }
    pipeline->lost_seen = losses.seen;
    pipeline->lost_to_frontend = losses.to_frontend;
    pipeline->lost_to_stores = losses.to_stores;
}
