/* What the mechanisms call when a block, a port or an access is not as usual. */
#include "jit/interpreted.h"
#include "timing/mechanisms.h"

/* In cycles. */
enum { REPLAY_OVERLAP = 2, SPLIT_STORE_GAP = 2 };

/* The front end */

/* The front end's own figures allow for an L1I as quick as L1D. This is the part of its latency that they
 * cover. */
static uint64_t hidden_fetch_latency(const struct parameters *parameters)
{
    const struct cache_config *levels = parameters->hierarchy.levels;
    return MIN(levels[LEVEL_L1I].latency, levels[LEVEL_L1D].latency);
}

/* The predictor is no further ahead of fetch than it can be. */
static uint64_t earliest_prediction(const struct pipeline *pipeline)
{
    return time_beyond(pipeline->fetched,
                       pipeline_slot(pipeline, pipeline->parameters->frontend.fetch_ahead));
}

/* The predictor asks for code early, which hides part of a miss. */
void pipeline_start_unusually(struct pipeline *pipeline)
{
    const struct block_outcome *block = pipeline->block;
    if (block->follows_emptying)
        fifo_empty(&pipeline->reloads.known);
    if (block->leaves_op_cache)
        pipeline->fetched += pipeline_slot(pipeline, pipeline->parameters->frontend.op_cache_switch);
    for (unsigned lines = block->fetch_misses; lines > 0; lines--) {
        uint64_t asked = pipeline_cycle(pipeline, MAX(pipeline->predicted, earliest_prediction(pipeline)));
        uint64_t arrival = time_beyond(memory_transfer(&pipeline->memory, asked),
                                       hidden_fetch_latency(pipeline->parameters));
        pipeline->fetched = MAX(pipeline->fetched, pipeline_slot(pipeline, arrival));
    }
}

static void delay_prediction(struct pipeline *pipeline, uint64_t slots)
{
    pipeline->predicted = MAX(pipeline->predicted + slots, earliest_prediction(pipeline));
    pipeline->fetched = MAX(pipeline->fetched, pipeline->predicted);
}

/* With an unknown target, the predictor waits for the decoders to find the branch. */
static void follow_unusual_branch(struct pipeline *pipeline, const struct block_outcome *block)
{
    uint64_t gap = block->plan->fetch.taken_gap, width = pipeline->width.number;
    if (block->flags & BLOCK_IN_LOOP_BUFFER) {
        pipeline->fetched = pipeline->last_taken + gap;
    } else {
        if (gap >= width)
            pipeline->fetched =
                pipeline_slot(pipeline, pipeline_cycle(pipeline, pipeline->fetched + width - 1));
        gap = time_beyond(pipeline->fetched, pipeline->predicted) +
              pipeline_slot(pipeline, pipeline->parameters->branch.unknown_target);
    }
    delay_prediction(pipeline, gap);
    pipeline->last_taken = pipeline->fetched;
}

/* The branch owns the time until the first instruction on the right path could retire. */
static void recover(struct pipeline *pipeline, uint64_t resolved)
{
    const struct parameters *parameters = pipeline->parameters;
    uint64_t slow_fetch = parameters->hierarchy.levels[LEVEL_L1I].latency - hidden_fetch_latency(parameters);
    uint64_t restart = pipeline_slot(pipeline, resolved + parameters->branch.penalty + slow_fetch);
    pipeline->fetched = pipeline->predicted = pipeline->last_taken = restart;
    pipeline->renamed = MAX(pipeline->renamed, restart);
    pipeline->retired = MAX(pipeline->retired, restart + pipeline->width.number);
    *pipeline->history++ = (struct retirement){
        .retired = pipeline->retired,
        .instruction = pipeline->block->plan->last_instruction,
        .kind = STALL_OF_MISPREDICT,
        .block = (uintptr_t)pipeline->block,
        .lost = pipeline->lost,
    };
}

/* `resolved` is the cycle in which the block's last instruction finished. */
void pipeline_end_unusually(struct pipeline *pipeline, uint64_t resolved)
{
    const struct block_outcome *block = pipeline->block;
    if (block->flags & BLOCK_MISPREDICTED) {
        recover(pipeline, resolved);
        return;
    }
    if (block->flags & (BLOCK_UNKNOWN_TARGET | BLOCK_IN_LOOP_BUFFER))
        follow_unusual_branch(pipeline, block);
    if (block->flags & BLOCK_PREDICTED_LATE)
        delay_prediction(pipeline, pipeline_slot(pipeline, pipeline->parameters->branch.override));
}

/* Ports */

void pipeline_advance_ports(struct pipeline *pipeline, uint64_t cycle)
{
    port_table_advance(&pipeline->ports, cycle);
    pipeline->advance_ports_at = cycle + PORT_CLEARING_CYCLES;
}

static uint64_t wait_for_port(struct retirement *entry, uint64_t ready, uint64_t start)
{
    entry->port_wait = MIN(entry->port_wait + start - ready, MAX_PORT_WAIT);
    return start;
}

uint64_t pipeline_book_later(struct pipeline *pipeline, struct retirement *entry, uint64_t ports,
                             uint64_t cycle)
{
    uint64_t start = cycle + 1;
    if (!port_table_try(&pipeline->ports, ports, ports >> 32, start))
        start = port_table_book(&pipeline->ports, ports, ports >> 32, 1, start);
    return wait_for_port(entry, cycle, start);
}

uint64_t pipeline_book_turns(struct pipeline *pipeline, struct retirement *entry, uint64_t ports,
                             uint64_t turns, uint64_t cycle)
{
    return wait_for_port(entry, cycle, port_table_book(&pipeline->ports, ports, 0, turns, cycle));
}

uint64_t pipeline_book_more(struct pipeline *pipeline, struct retirement *entry, const struct uop *uop,
                            uint64_t ready, uint64_t start)
{
    uint64_t delay = start - ready;
    for (unsigned i = 0; i < uop->cost->use_count; i++) {
        const struct port_use *use = &uop->cost->uses[i];
        uint64_t cycle = i == 0 ? start : ready;
        /* The latency already allows for its micro-ops' waiting for each other. */
        uint64_t unhindered =
            ready + (use->cycles > 1 ? (use->cycles - 1U) / __builtin_popcount(use->ports) : 0) + (i > 0);
        unsigned turns = use->cycles - (i == 0);
        if (turns)
            cycle = port_table_book(&pipeline->ports, ports_reversed(use->ports), 0, turns, cycle);
        delay =
            MAX(delay, time_beyond(cycle, i == 0 ? unhindered : MAX(unhindered, ready + uop->latency - 1)));
    }
    return wait_for_port(entry, start, ready + delay);
}

/* Loads and stores */

/* Whether the load has the store's data without waiting for either address. */
static bool is_renamed(struct pipeline *pipeline, const struct retirement *entry,
                       const struct uop_access *load, const struct pending_store *store)
{
    struct run run = {.pipeline = pointer_to(pipeline)};
    if (load->renamable && store->shape >> 16 == access_shape(load) >> 16 &&
        store->version == (uint32_t)address_version(&run, load))
        return true;
    const struct block_outcome *block = pipeline->block;
    uint64_t name = (uint64_t)block->block_id * MAX_BLOCK_INSTRUCTIONS + entry->instruction;
    return load->predictable &&
           reload_predicted(&pipeline->reloads, name, block->execution, pipeline->stores - 1 - store);
}

/* When a load that starts at `start`, `distance` bytes after a queued store, has its data. The cache has that
 * at `cached`. Disambiguation is never wrong. */
static uint64_t meet_store(struct pipeline *pipeline, const struct retirement *entry,
                           const struct uop_access *load, const struct pending_store *store, int64_t distance,
                           uint64_t start, uint64_t cached)
{
    const struct access_parameters *parameters = &pipeline->parameters->access;
    uint64_t latency = pipeline->memory.l1d_latency;
    int64_t stored = store->shape & UINT16_MAX;
    if (distance >= 0 && distance + load->size <= stored) {
        if (distance == 0 && is_renamed(pipeline, entry, load, store))
            return store->data;
        return MAX(start + latency + load->latency,
                   store->known + (load->vector ? parameters->vector_forward : parameters->forward));
    }
    if (distance < stored && distance + load->size > 0) {
        /* The store has only part of it. It is replayed once that is in the cache, and such replays hardly
         * overlap. */
        uint64_t blocked = MAX(MAX(start, store->known), time_beyond(pipeline->replayed, REPLAY_OVERLAP));
        pipeline->replayed = blocked + parameters->failed_forward;
        return MAX(MAX(cached, pipeline->replayed), store->committed + latency);
    }
    bool aliases = (uint64_t)(stored - 1 - distance) % ALIAS_PERIOD < (uint64_t)(load->size + stored - 1);
    return cached + (aliases ? parameters->alias : 0);
}

/* When a load has a line that another core had taken. It needs that for as long as it waits for `store`,
 * which may be NULL. Locked instructions take their lines one after another. */
static uint64_t take_line_back(struct pipeline *pipeline, const struct retirement *entry,
                               const struct pending_store *store, uint64_t start)
{
    start = MAX(start, store ? store->data : 0);
    if (!(pipeline->block->plan->block->instructions[entry->instruction].traits & TRAIT_ATOMIC))
        return memory_transfer(&pipeline->memory, start);
    uint64_t *order = &pipeline->ready[ORDER_REGISTER];
    return *order = memory_transfer(&pipeline->memory, MAX(start, *order));
}

uint64_t pipeline_finish_load(struct pipeline *pipeline, struct retirement *entry, struct uop_access planned,
                              const struct access_outcome *outcome, uint64_t start)
{
    const struct uop_access *load = &planned;
    uint64_t latency = pipeline->memory.l1d_latency, unhindered = start + latency + load->latency;
    const struct pending_store *store = pipeline->stores - 1 - outcome->stores_since;
    bool meets_store = outcome->stores_since != NO_EARLIER_STORE && store->committed > start;

    bool has_lost_line = memory_asks_other_core(&pipeline->memory, outcome->fill);
    uint64_t loaded = load->latency +
                      (has_lost_line ? take_line_back(pipeline, entry,
                                                      meets_store && !outcome->distance ? store : NULL, start)
                                     : memory_access(&pipeline->memory, outcome->fill, start));
    if (unlikely(outcome->flags & OUTCOME_SPLIT)) /* It takes another turn on its port. */
        loaded += port_table_book(&pipeline->ports, load->ports, 0, 1, start) - start +
                  pipeline->parameters->access.split_latency;

    if (meets_store) {
        uint64_t met = meet_store(pipeline, entry, load, store, outcome->distance, start, loaded);
        loaded = has_lost_line ? MAX(met, loaded) : met;      /* No store passes data on without its line. */
        unhindered = MAX(unhindered, store->known + latency); /* Waiting for the store is a dependence. */
    }
    if (loaded > unhindered)
        note_memory_wait(entry, loaded - unhindered);
    return loaded;
}

uint64_t pipeline_finish_store(struct pipeline *pipeline, const struct access_outcome *outcome,
                               uint64_t asked)
{
    uint64_t ready = memory_access(&pipeline->memory, outcome->fill, asked);
    uint64_t gap = outcome->flags & OUTCOME_SPLIT ? SPLIT_STORE_GAP : 0;
    if (outcome->flags & OUTCOME_SPLITS_PAGES)
        gap = MAX(gap, pipeline->parameters->access.page_split_store);
    return MAX(time_beyond(ready, pipeline->memory.l1d_latency) + COMMIT_DELAY,
               pipeline->stores[-1].committed + gap);
}
