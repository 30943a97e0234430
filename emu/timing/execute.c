/* The parts of an ordinary instruction's timing that are too rare to inline. */
#include "timing/internal.h"

/* In cycles. */
enum { REPLAY_OVERLAP = 2, SPLIT_STORE_GAP = 2 };

uint64_t pipeline_book_more(struct pipeline *pipeline, const struct uop *uop, uint64_t ready, uint64_t start)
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
            cycle = port_table_book_turns(&pipeline->ports, use->ports, turns, cycle);
        delay =
            MAX(delay, time_beyond(cycle, i == 0 ? unhindered : MAX(unhindered, ready + uop->latency - 1)));
    }
    return ready + delay;
}

uint64_t pipeline_load_slow(struct pipeline *pipeline, const struct uop_access *load, unsigned flags,
                            uint64_t start)
{
    uint64_t ready = memory_transfer(&pipeline->memory, start);
    if (flags & OUTCOME_SPLIT) /* It takes another turn on its port. */
        ready += port_table_book(&pipeline->ports, load->ports, start) - start +
                 pipeline->parameters->access.split_latency;
    return ready + load->latency;
}

/* Whether the load has the store's data without waiting for either address. */
static bool is_renamed(struct pipeline *pipeline, uint32_t instruction, const struct uop_access *load,
                       const struct pending_store *store)
{
    if (store->signature && store->signature == pipeline_signature(pipeline, load))
        return true;
    const struct block_outcome *block = pipeline->block;
    uint64_t name = block->plan->address * MAX_BLOCK_INSTRUCTIONS + instruction;
    return load->predictable && reload_predicted(&pipeline->reloads, name, block->execution);
}

uint64_t pipeline_forward(struct pipeline *pipeline, uint32_t instruction, const struct uop_access *load,
                          enum store_overlap overlap, const struct pending_store *store, uint64_t start,
                          uint64_t cached)
{
    const struct access_parameters *parameters = &pipeline->parameters->access;
    uint64_t latency = pipeline->memory.l1d_latency;
    if (overlap == OVERLAP_ALIAS)
        return cached + parameters->alias;

    if (overlap == OVERLAP_PARTIAL) {
        /* It is replayed once the store is in the cache, and such replays hardly overlap. */
        uint64_t blocked = MAX(MAX(start, store->known), time_beyond(pipeline->replayed, REPLAY_OVERLAP));
        pipeline->replayed = blocked + parameters->failed_forward;
        return MAX(MAX(cached, pipeline->replayed), store->committed + latency);
    }
    if (overlap == OVERLAP_SAME && is_renamed(pipeline, instruction, load, store))
        return store->data;
    uint64_t forward = load->vector ? parameters->vector_forward : parameters->forward;
    return MAX(start + latency + load->latency, store->known + forward);
}

uint64_t pipeline_store_slow(struct pipeline *pipeline, unsigned flags, uint64_t asked)
{
    uint64_t ready = memory_transfer(&pipeline->memory, asked);
    uint64_t gap = flags & OUTCOME_CROWDED ? MIN(ready - asked, pipeline->parameters->access.crowded_store)
                   : flags & OUTCOME_SPLIT ? SPLIT_STORE_GAP
                                           : 0;
    return MAX(time_beyond(ready, pipeline->memory.l1d_latency) + COMMIT_DELAY,
               store_queue_recent(&pipeline->stores, 1)->committed + gap);
}
