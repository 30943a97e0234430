/* The inside of a pipeline, and the parts of execution that ordinary and special uops both go through.
 *
 * Nothing ticks. Each uop, in program order, gets the times at which it is renamed, starts, finishes and
 * retires, each from the times of those before it. */
#pragma once

#include "timing/frontend.h"
#include "timing/memory.h"
#include "timing/pipeline.h"
#include "timing/port_table.h"
#include "timing/queue.h"
#include "timing/reloads.h"
#include "timing/store_queue.h"

enum { CLASH_SETS = 256 };

struct pipeline {
    struct clock clock;
    uint64_t renamed, retired; /* slots used so far at each end of the window */
    /* Slots that the renamer lost, and that no stall has been blamed on yet. */
    uint64_t lost_to_frontend, lost_to_stores;
    struct queue reorder_buffer, scheduler, load_queue; /* in slots */
    size_t queue_room;                                  /* how far each can slide before it must be rewound */
    uint64_t brief_wait;      /* cycles in the scheduler that are too few to fill it */
    uint64_t replayed;        /* when the last failed forward ended */
    uint32_t last_sole_ports; /* those of the block before */
    const struct parameters *parameters;

    const struct block_outcome *block;   /* the running one */
    const uint32_t *block_clashes;       /* one set for each of its instructions */
    const struct access_outcome *access; /* the next */
    struct charge *next_stall;

    uint64_t ready[PLAN_REGISTER_COUNT]; /* cycles */
    struct frontend frontend;
    uint32_t clashes[2 * CLASH_SETS]; /* random sets of ports, twice over */
    struct port_table ports;
    struct store_queue stores;
    struct reload_predictor reloads;
    struct memory_timing memory;
};

/* One uop on its way through, in cycles. */
struct uop_times {
    uint64_t renamed;
    uint64_t ready;    /* its operands, and after it has executed, its results */
    uint64_t issued;   /* when it left the scheduler */
    uint64_t finished; /* when it can retire, if that is after its results are ready */
    uint64_t port_wait, memory_wait;
};

static inline void pipeline_charge(struct pipeline *pipeline, uint32_t instruction, enum event cause,
                                   uint64_t slots)
{
    if (slots)
        *pipeline->next_stall++ = (struct charge){slots, cause, instruction};
}

/* Books every port that a uop with UOP_MORE_USES needs beyond its first, which it had at `start`.
 * Returns `ready` plus the longest delay that other instructions caused it. */
uint64_t pipeline_book_more(struct pipeline *pipeline, const struct uop *uop, uint64_t ready, uint64_t start);

/* When a load with transfers that starts at `start` has its data from the cache. */
uint64_t pipeline_load_slow(struct pipeline *pipeline, const struct uop_access *load, unsigned flags,
                            uint64_t start);

/* When a load that starts at `start` and meets `store` has its data, which the cache has at `cached`. */
uint64_t pipeline_forward(struct pipeline *pipeline, uint32_t instruction, const struct uop_access *load,
                          enum store_overlap overlap, const struct pending_store *store, uint64_t start,
                          uint64_t cached);

/* The first cycle at which a store with transfers can leave, if it asks for its line at `asked`. */
uint64_t pipeline_store_slow(struct pipeline *pipeline, unsigned flags, uint64_t asked);

/* Runs a uop with UOP_SPECIAL. */
void pipeline_run_special(struct pipeline *pipeline, const struct uop *uop, struct uop_times *times);

static inline uint64_t pipeline_address_ready(const struct pipeline *pipeline,
                                              const struct uop_access *access)
{
    return MAX(pipeline->ready[access->base], pipeline->ready[access->index]);
}

/* Renaming knows registers, not addresses: it matches a load with a store if they name the same ones and
 * nothing has written those in between. It follows the stack pointer through its changes.
 *
 * A register's ready time serves as its version. A write that reads the old value finishes later than that,
 * and one that does not is renamed later, so the time all but never stays the same. If it does, the only
 * effect is to rename a load that meets this very store, since signatures are compared only then. */
static inline uint64_t pipeline_signature(const struct pipeline *pipeline, const struct uop_access *access)
{
    uint64_t version = access->on_stack ? 0 : pipeline->ready[access->base] + pipeline->ready[access->index];
    return access->renamable ? version << 16 | access->index << 8 | access->base : 0;
}

ALWAYS_INLINE void pipeline_load(struct pipeline *pipeline, uint32_t instruction,
                                 const struct uop_access *load, struct uop_times *times)
{
    struct access_outcome outcome = *pipeline->access++;
    uint64_t latency = pipeline->memory.l1d_latency;
    uint64_t ready = MAX(pipeline_address_ready(pipeline, load), times->renamed);
    uint64_t start = port_table_book_turns(&pipeline->ports, load->ports, load->turns, ready);
    uint64_t unhindered = start + latency + load->latency;
    uint64_t loaded = unlikely(outcome.flags & OUTCOME_TRANSFERS)
                          ? pipeline_load_slow(pipeline, load, outcome.flags, start)
                          : memory_hit(&pipeline->memory, outcome.hit, start) + load->latency;

    const struct pending_store *store = store_queue_recent(&pipeline->stores, outcome.store.stores_since + 1);
    if (outcome.store.overlap != OVERLAP_NONE && store->committed > start) {
        loaded = pipeline_forward(pipeline, instruction, load, outcome.store.overlap, store, start, loaded);
        times->finished = unhindered;
        unhindered = MAX(unhindered, store->known + latency); /* Waiting for the store is a dependence. */
    }
    times->issued = start;
    times->port_wait = start - ready;
    times->memory_wait = time_beyond(loaded, unhindered);
    times->ready = MAX(times->ready, loaded);
}

/* A core that ties a micro-op to one port while renaming it may find that port busy and another idle.
 * Its choice hangs on more than we know, so seeded random numbers say whether a busy port is the one. */
ALWAYS_INLINE void pipeline_execute(struct pipeline *pipeline, const struct uop *uop, unsigned flags,
                                    struct uop_times *times)
{
    uint64_t start = times->ready;
    if (uop->ports) {
        uint32_t clashes = pipeline->block_clashes[uop->instruction % CLASH_SETS] & uop->ports;
        if (!port_table_try(&pipeline->ports, uop->ports, clashes, start))
            start = port_table_book_later(&pipeline->ports, uop->ports, 1, start + 1);
        if (unlikely(flags & UOP_MORE_USES))
            start = pipeline_book_more(pipeline, uop, times->ready, start);
        times->port_wait += start - times->ready;
        times->issued = start;
    }
    times->ready = start + uop->latency;
}

/* Cycles from a store's retirement to the first at which it can be in the cache. */
enum { COMMIT_DELAY = 4 };

/* Stores leave for the cache in order, once they have retired and have their line. */
ALWAYS_INLINE void pipeline_store(struct pipeline *pipeline, const struct uop_access *store,
                                  struct uop_times *times)
{
    struct access_outcome outcome = *pipeline->access++;
    const struct access_parameters *parameters = &pipeline->parameters->access;
    struct store_queue *stores = &pipeline->stores;
    uint64_t ready = MAX(pipeline_address_ready(pipeline, store), times->renamed);
    uint64_t addressed = port_table_book(&pipeline->ports, store->ports, ready);
    uint64_t written = port_table_book_turns(&pipeline->ports, store->data_ports, store->turns, times->ready);
    uint64_t known = MAX(addressed, written);
    uint64_t retired = MAX(known + 1, clock_cycle(&pipeline->clock, pipeline->retired));

    uint64_t turn = store_queue_recent(stores, 1)->committed +
                    (outcome.flags & OUTCOME_NEW_LINE ? parameters->line_change : 0);
    uint64_t asked = MAX(retired, store_queue_recent(stores, parameters->store_lookahead)->committed);
    uint64_t committed =
        unlikely(outcome.flags & OUTCOME_TRANSFERS)
            ? pipeline_store_slow(pipeline, outcome.flags, asked)
            : memory_hit(&pipeline->memory, outcome.hit, asked) - pipeline->memory.l1d_latency + COMMIT_DELAY;
    store_queue_add(stores, (struct pending_store){times->ready, known, MAX(committed, turn),
                                                   pipeline_signature(pipeline, store)});
    times->port_wait += known - MAX(ready, times->ready);
    times->issued = known;
    times->finished = known + 1;
}
