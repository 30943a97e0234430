/* Takes each block through fetch, rename, execution and retirement. */
#include "base/hash.h"
#include "base/host_cache.h"
#include "timing/stalls.h"

enum {
    MAX_UOP_STALLS = 4, /* memory and one other cause, on serialising and again on retiring */
    /* A uop that leaves the scheduler within so many cycles cannot fill it: at most a few dozen are renamed
     * meanwhile. */
    BRIEF_WAIT_CYCLES = 6,
    QUEUE_ROOM = 2048,
};

static void draw_clashes(struct pipeline *pipeline, unsigned port_count)
{
    uint64_t seed = 0;
    unsigned percent = pipeline->parameters->core.port_clash;
    for (size_t i = 0; percent > 0 && i < CLASH_SETS; i++)
        for (unsigned port = 0; port < port_count; port++)
            pipeline->clashes[i] |= (uint32_t)(random_next(&seed) % 100 < percent) << port;
    memcpy(pipeline->clashes + CLASH_SETS, pipeline->clashes, CLASH_SETS * sizeof *pipeline->clashes);
}

struct pipeline *pipeline_open(const struct parameters *parameters, unsigned port_count)
{
    struct pipeline *pipeline = NEW(struct pipeline);
    pipeline->parameters = parameters;
    pipeline->clock = clock_for(parameters->core.width);
    pipeline->reorder_buffer = queue_open(parameters->core.reorder_buffer);
    pipeline->load_queue = queue_open(parameters->core.load_queue);
    /* Issue is in order if the scheduler has room for just one instruction, however briefly it waits. */
    pipeline->scheduler = queue_open(parameters->core.in_order ? 1 : parameters->core.scheduler);
    pipeline->brief_wait = parameters->core.in_order ? 0 : BRIEF_WAIT_CYCLES;
    pipeline->reloads.known.capacity = parameters->access.predicted_reloads;
    fifo_empty(&pipeline->reloads.known);
    draw_clashes(pipeline, port_count);
    frontend_init(&pipeline->frontend, parameters);
    memory_timing_init(&pipeline->memory, &parameters->hierarchy);
    return pipeline;
}

void pipeline_close(struct pipeline *pipeline)
{
    if (!pipeline)
        return;
    queue_close(&pipeline->reorder_buffer);
    queue_close(&pipeline->scheduler);
    queue_close(&pipeline->load_queue);
    memory_timing_release(&pipeline->memory);
    free(pipeline);
}

/* The front end's own figures allow for an L1I as quick as L1D. This is the part of its latency that they
 * cover. */
static uint64_t hidden_fetch_latency(const struct parameters *parameters)
{
    const struct cache_config *levels = parameters->hierarchy.levels;
    return MIN(levels[LEVEL_L1I].latency, levels[LEVEL_L1D].latency);
}

/* The branch predictor runs ahead of the decoders and asks for code early, which hides part of a miss. */
static NOINLINE void wait_for_code(struct pipeline *pipeline, unsigned lines)
{
    struct frontend *frontend = &pipeline->frontend;
    uint64_t latency = hidden_fetch_latency(pipeline->parameters);
    for (; lines > 0; lines--) {
        uint64_t asked = clock_cycle(&pipeline->clock,
                                     MAX(frontend->predicted, time_beyond(frontend->now, frontend->lead)));
        uint64_t arrival = time_beyond(memory_transfer(&pipeline->memory, asked), latency);
        frontend->now = MAX(frontend->now, clock_slot(&pipeline->clock, arrival));
    }
}

/* Gives the uop its place in the window, and returns the cycle in which it gets it. */
ALWAYS_INLINE uint64_t rename_uop(struct pipeline *pipeline, const struct uop *uop, unsigned flags,
                                  uint64_t delivered)
{
    uint64_t room = MAX(queue_free_at(&pipeline->reorder_buffer), queue_free_at(&pipeline->scheduler));
    uint64_t slot = MAX(pipeline->renamed, room);
    if (flags & UOP_LOADS)
        slot = MAX(slot, queue_free_at(&pipeline->load_queue));
    if (flags & (UOP_STORES | UOP_SPECIAL)) {
        uint64_t drained =
            store_queue_recent(&pipeline->stores, pipeline->parameters->core.store_queue)->committed;
        uint64_t lost = time_beyond(clock_slot(&pipeline->clock, drained), slot);
        pipeline->lost_to_stores += lost;
        slot += lost;
    }
    pipeline->lost_to_frontend += time_beyond(delivered, slot);
    slot = MAX(slot, delivered);
    pipeline->renamed = slot + uop->slots;
    return clock_cycle(&pipeline->clock, slot);
}

ALWAYS_INLINE void retire_uop(struct pipeline *pipeline, const struct uop *uop, unsigned flags,
                              const struct uop_times *times)
{
    uint64_t retired = MAX(pipeline->retired, clock_slot(&pipeline->clock, times->finished));
    if (retired > pipeline->retired)
        charge_stall(pipeline, uop, times, retired - pipeline->retired);
    unsigned slots = uop->slots;
    pipeline->retired = retired += slots;
    for (; unlikely(flags & UOP_MORE_SLOTS) && slots > 2; slots -= 2)
        queue_take(&pipeline->reorder_buffer, 2, retired);
    queue_take(&pipeline->reorder_buffer, slots, retired);
    if (flags & UOP_LOADS)
        queue_take_if(&pipeline->load_queue, true, retired);

    /* The scheduler's places come free out of order. Those that are held only briefly are left out of
     * its queue, and the rest come free nearly in order. */
    queue_take_if(&pipeline->scheduler, times->issued > times->renamed + pipeline->brief_wait,
                  clock_slot(&pipeline->clock, times->issued) + 1);
}

/* Returns the cycle in which it finishes. `flags` are the uop's, passed apart so that they can be a constant.
 */
ALWAYS_INLINE uint64_t run_uop(struct pipeline *pipeline, const struct uop *uop, unsigned flags,
                               uint64_t delivered)
{
    uint64_t *ready = pipeline->ready;
    struct uop_times times = {.renamed = rename_uop(pipeline, uop, flags, delivered)};
    times.ready =
        MAX(MAX(times.renamed, ready[uop->sources[0]]), MAX(ready[uop->sources[1]], ready[uop->sources[2]]));
    if (unlikely(flags & UOP_SPECIAL)) {
        struct uop_times copy = times; /* so that the usual path can keep its own in registers */
        pipeline_run_special(pipeline, uop, &copy);
        times = copy;
    } else {
        if (flags & UOP_LOADS)
            pipeline_load(pipeline, uop->instruction, &uop->load, &times);
        pipeline_execute(pipeline, uop, flags, &times);
        if (flags & UOP_STORES)
            pipeline_store(pipeline, &uop->store, &times);
    }
    ready[uop->destinations[0]] = ready[uop->destinations[1]] = ready[uop->destinations[2]] = times.ready;
    times.finished = MAX(times.finished, times.ready);
    retire_uop(pipeline, uop, flags, &times);
    return times.finished;
}

static NOINLINE void rewind_queues(struct pipeline *pipeline, size_t needed)
{
    pipeline->queue_room = MAX(needed, QUEUE_ROOM);
    queue_rewind(&pipeline->reorder_buffer, pipeline->queue_room);
    queue_rewind(&pipeline->scheduler, pipeline->queue_room);
    queue_rewind(&pipeline->load_queue, pipeline->queue_room);
}

/* Returns the cycle in which the last uop finishes. */
ALWAYS_INLINE uint64_t run_uops(struct pipeline *pipeline, const struct plan *plan)
{
    if (unlikely(plan->places > pipeline->queue_room))
        rewind_queues(pipeline, plan->places);
    pipeline->queue_room -= plan->places;

    uint64_t fetched = pipeline->frontend.now, finished = 0;
    enum fetch_path path = pipeline->frontend.path;
    for (const struct uop *uop = plan->uops, *end = uop + plan->uop_count; uop < end; uop++) {
        uint64_t delivered = fetched + uop->delivered[path];
        if (uop->flags == 0)
            finished = run_uop(pipeline, uop, 0, delivered);
        else if (uop->flags == UOP_LOADS)
            finished = run_uop(pipeline, uop, UOP_LOADS, delivered);
        else if (uop->flags == UOP_STORES)
            finished = run_uop(pipeline, uop, UOP_STORES, delivered);
        else
            finished = run_uop(pipeline, uop, uop->flags, delivered);
    }
    return finished;
}

/* The branch owns the time until the first instruction on the right path could retire. */
static void recover(struct pipeline *pipeline, uint32_t branch, uint64_t resolved)
{
    const struct parameters *parameters = pipeline->parameters;
    uint64_t slow_fetch = parameters->hierarchy.levels[LEVEL_L1I].latency - hidden_fetch_latency(parameters);
    uint64_t restart = clock_slot(&pipeline->clock, resolved + parameters->branch.penalty + slow_fetch);
    frontend_restart(&pipeline->frontend, restart);
    pipeline->renamed = MAX(pipeline->renamed, restart);
    pipeline->lost_to_frontend = pipeline->lost_to_stores = 0;

    uint64_t refill = time_beyond(restart + pipeline->clock.width, pipeline->retired);
    pipeline_charge(pipeline, branch, EVENT_STALL_MISPREDICT, refill);
    pipeline->retired += refill;
}

ALWAYS_INLINE void run_block(struct pipeline *pipeline, const struct block_outcome *block)
{
    const struct plan *plan = block->plan;
    pipeline->block = block;
    if (unlikely(block->follows_emptying))
        fifo_empty(&pipeline->reloads.known);
    frontend_begin(&pipeline->frontend, block, pipeline->renamed);
    if (unlikely(block->fetch_misses))
        wait_for_code(pipeline, block->fetch_misses);

    pipeline->ports.plentiful = ~(plan->sole_ports | pipeline->last_sole_ports);
    pipeline->last_sole_ports = plan->sole_ports;
    pipeline->block_clashes = &pipeline->clashes[block->random];
    uint64_t resolved = run_uops(pipeline, plan);

    frontend_end(&pipeline->frontend, block);
    if (block->prediction == MISPREDICTED)
        recover(pipeline, plan->last_instruction, resolved);
    else if (block->prediction == PREDICTED_LATE)
        frontend_predict(&pipeline->frontend,
                         clock_slot(&pipeline->clock, pipeline->parameters->branch.override));
}

void pipeline_run(struct pipeline *pipeline, const struct outcomes *outcomes, struct timed_batch *timed)
{
    enum { USUAL_PLAN_SIZE = sizeof(struct plan) + 5 * sizeof(struct uop) };
    timed->stall_counts.count = timed->stalls.count = timed->late_prefetches.count = 0;
    pipeline->access = outcomes->accesses.items;
    pipeline->memory.next = outcomes->caches.transfers.items;
    pipeline->memory.timed = timed;
    array_each(block, &outcomes->blocks) {
        host_prefetch(block[OUTCOME_LOOKAHEAD].plan, USUAL_PLAN_SIZE);
        struct charge *first =
            array_reserve(&timed->stalls, (size_t)block->plan->uop_count * MAX_UOP_STALLS + 1);
        pipeline->next_stall = first;
        run_block(pipeline, block);
        timed->stalls.count += *array_append(&timed->stall_counts) = pipeline->next_stall - first;
    }
}

uint64_t pipeline_slots(const struct pipeline *pipeline)
{
    return pipeline->retired;
}
