/* The inside of a pipeline.
 *
 * Nothing ticks. Each uop, in program order, gets the times at which it is renamed, starts, finishes and
 * retires, each from the times of those before it. */
#pragma once

#include "jit/divisor.h"
#include "jit/jit.h"
#include "timing/clock.h"
#include "timing/memory.h"
#include "timing/pipeline.h"
#include "timing/port_table.h"
#include "timing/reloads.h"
#include "timing/window.h"

enum stall_kind { STALL_OF_UOP, STALL_OF_SYSTEM, STALL_OF_MISPREDICT };

enum { MAX_PORT_WAIT = (1 << 10) - 1, MAX_MEMORY_WAIT = (1 << 20) - 1 };

/* One place in the reorder buffer. The mechanisms only note when each retired, and stalls.c then finds the
 * gaps. */
struct retirement {
    uint64_t retired; /* the slot after it */
    union {
        struct {
            uint16_t instruction; /* its index in the block */
            uint8_t takes_slot;   /* 0 or 1 */
            uint8_t in_group;     /* how many come before it there */
            /* The slow paths fill these in, for an instruction's first place. Waits are in cycles, up to a
             * limit. */
            uint32_t port_wait : 10, memory_wait : 20, kind : 2;
        };
        uint64_t word; /* all of these */
    };
    /* For the first of a group, the low halves of its rename slot and of its block's address; and `lost` by
     * then. */
    uint32_t renamed, block;
    uint64_t lost;
};

static inline void note_memory_wait(struct retirement *entry, uint64_t cycles)
{
    entry->memory_wait = MAX((uint64_t)entry->memory_wait, MIN(cycles, MAX_MEMORY_WAIT));
}

struct pending_store {
    uint64_t data;      /* the cycle at which its data is ready */
    uint64_t known;     /* and its address too */
    uint64_t committed; /* the cycle at which it leaves for the cache */
    uint32_t version;   /* see address_version */
    uint32_t shape;     /* see access_shape */
};

/* Its size, and the registers by which renaming could match it with another. */
static inline uint32_t access_shape(const struct uop_access *access)
{
    return (access->renamable ? access->index << 8 | access->base : 0) << 16 | access->size;
}

/* Cycles from a store's retirement to the first at which it can be in the cache. */
enum { COMMIT_DELAY = 4 };

enum { CLASH_SETS = 256 };

/* Times are in slots, unless they say otherwise. */
struct pipeline {
    /* What comes next. */
    const struct block_outcome *block;
    const struct access_outcome *access;
    struct retirement *history;
    uint64_t *loads;   /* when each retired */
    uint64_t *waiting; /* the cycle at which each uop that waited long left the scheduler */
    struct pending_store *stores;

    uint64_t fetched;   /* when the next block's fetch can start */
    uint64_t predicted; /* when the predictor, and so the request for its code, got to that block */
    uint64_t last_taken;
    uint64_t renamed, retired;
    uint64_t lost; /* by the renamer so far: to the front end in the low half, and to a full store queue in
                      the high */
    uint64_t first_clash;
    uint64_t advance_ports_at; /* a cycle */

    const struct block_outcome *stop; /* for compiled code */
    ARRAY(const void *) routines;     /* by block id */

    uint64_t ready[PLAN_REGISTER_COUNT]; /* cycles */
    uint64_t clashes[2 * CLASH_SETS];    /* random sets of ports, twice over */
    struct port_table ports;
    struct reload_predictor reloads;
    uint64_t replayed; /* the cycle at which the last failed forward ended */

    /* For stalls.c: `lost` at the last stall, and what no stall has been blamed on yet. */
    uint64_t lost_seen, lost_to_frontend, lost_to_stores;

    const struct parameters *parameters;
    struct divisor width;
    struct pipeline_code *code; /* or NULL */
    ARRAY(uint8_t) heats;       /* by block id */
    struct window history_window, load_window, waiting_window, store_window;
    struct memory_timing memory;
    passage_list *passages; /* or NULL */
};

static inline uint64_t pipeline_cycle(const struct pipeline *pipeline, uint64_t slot)
{
    return divisor_divide(pipeline->width, slot);
}

static inline uint64_t pipeline_slot(const struct pipeline *pipeline, uint64_t cycle)
{
    return cycle * pipeline->width.number;
}

bool pipeline_has_compiled(const struct pipeline *pipeline, uint32_t block_id);

/* slow_paths.c. `entry` is the instruction's, and gets any wait. */

void pipeline_start_unusually(struct pipeline *pipeline);
void pipeline_end_unusually(struct pipeline *pipeline, uint64_t resolved);
void pipeline_advance_ports(struct pipeline *pipeline, uint64_t cycle);

/* These return when a uop that is ready at `cycle` starts. The first is for when it could not then. `ports`
 * has the preferred ones in its high half. */
uint64_t pipeline_book_later(struct pipeline *pipeline, struct retirement *entry, uint64_t ports,
                             uint64_t cycle);
uint64_t pipeline_book_turns(struct pipeline *pipeline, struct retirement *entry, uint64_t ports,
                             uint64_t turns, uint64_t cycle);

/* Books every port that a uop with UOP_MORE_USES needs beyond its first, which it had at `start`.
 * Returns `ready` plus the longest delay that other instructions caused it. */
uint64_t pipeline_book_more(struct pipeline *pipeline, struct retirement *entry, const struct uop *uop,
                            uint64_t ready, uint64_t start);

/* When a load that starts at `start` has its data, if it may miss or meet a store. */
uint64_t pipeline_finish_load(struct pipeline *pipeline, struct retirement *entry, struct uop_access planned,
                              const struct access_outcome *outcome, uint64_t start);

/* The first cycle at which a store can leave, if it asks for its line at `asked` and may not find it. */
uint64_t pipeline_finish_store(struct pipeline *pipeline, const struct access_outcome *outcome,
                               uint64_t asked);

/* special.c: for a uop with UOP_PIECES whose address is ready at `cycle`. It advances the pipeline's
 * `access`. */
uint64_t pipeline_move_pieces(struct pipeline *pipeline, struct retirement *entry, const struct uop *uop,
                              uint64_t cycle);

/* interpret.c and compile.c. The second gives NULL if it cannot be done. */
void pipeline_interpret(struct pipeline *pipeline);
const void *pipeline_compile(const struct pipeline *pipeline, struct jit *jit, const struct plan *plan);

/* watch.c: as pipeline_interpret. */
void pipeline_interpret_watched(struct pipeline *pipeline);

/* stalls.c: adds the stalls from `first` up to the end of the history. `blocks` is the batch's first. */
void pipeline_find_stalls(struct pipeline *pipeline, const struct retirement *first,
                          const struct block_outcome *blocks, struct timed_batch *timed);
