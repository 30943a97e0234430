#include "timing/memory.h"

#include "base/host_cache.h"

enum { HORIZON = 8192 }; /* cycles: more than one core has under way */

void memory_timing_init(struct memory_timing *memory, const struct hierarchy_config *config)
{
    memset(memory, 0, sizeof *memory);
    memory->config = config;
    memory->l1d_latency = config->levels[LEVEL_L1D].latency;
    for (enum cache_level level = 0; level < LEVEL_COUNT; level++) {
        mshrs_init(&memory->mshrs[level], config->levels[level].misses);
        channel_init(&memory->channels[level], config->levels[level].bandwidth, config->line_size, HORIZON);
    }
    channel_init(&memory->channels[LEVEL_MEMORY], config->memory.bandwidth, config->line_size, HORIZON);
    memory->clear_at[NOT_A_HIT] = INT64_MAX;
    mshrs_init(&memory->walkers, config->tlb.walkers);
}

void memory_timing_release(struct memory_timing *memory)
{
    for (enum cache_level level = 0; level < LEVEL_COUNT; level++)
        mshrs_release(&memory->mshrs[level]);
    for (enum cache_level level = 0; level <= LEVEL_MEMORY; level++)
        channel_release(&memory->channels[level]);
    mshrs_release(&memory->walkers);
}

static uint64_t schedule(struct memory_timing *memory, unsigned fill, uint64_t asked, uint64_t arrival)
{
    memory->clear_at[fill % FILL_IDS] = (int64_t)(arrival - memory->l1d_latency);
    memory->durations[fill % FILL_IDS] = MIN(arrival - asked, MAX_FILL_DURATION);
    return arrival;
}

/* A translation's fill arrives, as a line's does, when a load that needs it has its data. */
static uint64_t translate(struct memory_timing *memory, const struct transfer *transfer, uint64_t cycle)
{
    const struct tlb_config *tlb = &memory->config->tlb;
    uint64_t latency = memory->l1d_latency;
    if (transfer->kind == TRANSFER_TLB_HIT)
        return fill_ready(memory, transfer->source, cycle, latency) - latency;
    uint64_t looked_up = turns_take(&memory->second_tlb, cycle, tlb->l2_gap);
    if (transfer->kind == TRANSFER_SECOND_TLB_HIT)
        return schedule(memory, transfer->fill, cycle,
                        fill_ready(memory, transfer->source, looked_up, tlb->l2_latency + latency)) -
               latency;
    uint64_t ready = mshrs_wait(&memory->walkers, looked_up) + tlb->walk_latency;
    mshrs_hold(&memory->walkers, ready);
    return schedule(memory, transfer->fill, cycle, ready + latency) - latency;
}

/* When `level`, which has the transfer's line, can give it. */
static uint64_t supply(struct memory_timing *memory, const struct transfer *transfer, enum cache_level level,
                       uint64_t cycle)
{
    uint64_t latency = memory->config->levels[level].latency;
    uint64_t ready = fill_ready(memory, transfer->source, cycle, latency);
    if (transfer->flags & TRANSFER_USES_PREFETCH)
        *array_append(&memory->timed->late_prefetches) = ready > cycle + latency;
    return ready;
}

/* When a line starts to pass to or from `level`. */
static uint64_t book(struct memory_timing *memory, enum cache_level level, uint64_t cycle)
{
    cycle = channel_book(&memory->channels[level], cycle);
    if (unlikely(memory->interconnect) && level == LEVEL_MEMORY)
        cycle = channel_book(&memory->interconnect->memory, cycle + memory->lag) - memory->lag;
    return cycle;
}

static uint64_t from_memory(struct memory_timing *memory, uint64_t cycle)
{
    return book(memory, LEVEL_MEMORY, cycle) + memory->config->memory.latency;
}

/* Turns interleave accesses in program order, but a core has many under way at once, and one move serves all
 * that are waiting for it. That fails if they alternate between lines that keep being lost: to stay in order,
 * each must then start again after the one before. */
static uint64_t from_core(struct memory_timing *memory, const struct transfer *transfer, uint64_t cycle)
{
    enum { RECENT_MOVES = 4 };
    uint64_t latency = memory->config->coherence.latency;
    uint64_t catch_up = memory->config->coherence.hold / 2; /* short of a turn, or no turn would move it */
    struct taken_line *taken = &memory->taken[transfer->source % TAKEN_LINES];
    bool is_again = taken->hash == transfer->source && cycle < taken->arrival + RECENT_MOVES * latency;
    if (is_again && taken->arrival == memory->last_taken && cycle < taken->arrival + catch_up)
        return MAX(taken->arrival, cycle);
    cycle = is_again ? MAX(cycle, memory->last_taken) : cycle;
    uint64_t start = turns_take(&memory->interconnect->lines[transfer->source], cycle + memory->lag, latency);
    *taken = (struct taken_line){transfer->source, start - memory->lag + latency};
    return memory->last_taken = taken->arrival;
}

/* Each level that lacks the line holds a miss buffer until it arrives. Sets `asked` for those levels. */
static uint64_t fill(struct memory_timing *memory, const struct transfer *transfer, uint64_t cycle,
                     uint64_t asked[LEVEL_COUNT])
{
    enum cache_level source = transfer->other;
    uint64_t passage = 0; /* No line comes sooner than a hit at a level on its way. */
    for (enum cache_level level = transfer->level; level != source;
         level = hierarchy_config_below(memory->config, level)) {
        asked[level] = cycle;
        passage = MAX(passage, memory->config->levels[level].latency);
        cycle = mshrs_wait(&memory->mshrs[level], cycle);
    }
    uint64_t arrival = transfer->flags & TRANSFER_FROM_CORE ? from_core(memory, transfer, cycle)
                       : source == LEVEL_MEMORY
                           ? from_memory(memory, cycle)
                           : supply(memory, transfer, source, book(memory, source, cycle));
    arrival = MAX(arrival, cycle + passage);
    if (transfer->level == LEVEL_L1D) {
        struct turns *set = &memory->sets[transfer->set % TIMED_SETS];
        arrival = turns_take(set, arrival, memory->config->same_set / 2);
        memory->far_fill = source == LEVEL_L2 ? NULL : set;
    }
    unsigned id = transfer->fill;
    for (enum cache_level level = transfer->level; level != source;
         level = hierarchy_config_below(memory->config, level))
        mshrs_hold(&memory->mshrs[level], schedule(memory, id++, asked[level], arrival));
    return arrival;
}

/* Nothing waits for it, but it may keep its set busy, and take bandwidth from reads. */
static void write_back(struct memory_timing *memory, const struct transfer *transfer, uint64_t cycle)
{
    const struct hierarchy_config *config = memory->config;
    if (transfer->level == LEVEL_L1D && transfer->other == LEVEL_L2 && memory->far_fill)
        memory->far_fill->end += config->same_set - config->same_set / 2;
    if (!(transfer->other == LEVEL_MEMORY ? config->memory.duplex : config->levels[transfer->other].duplex))
        book(memory, transfer->other, cycle);
}

/* No data comes back, so the buffer is held for half of a round trip. */
static uint64_t stream(struct memory_timing *memory, uint64_t cycle)
{
    struct mshrs *mshrs = &memory->mshrs[LEVEL_L1D];
    cycle = mshrs_wait(mshrs, cycle);
    mshrs_hold(mshrs, book(memory, LEVEL_MEMORY, cycle) + memory->config->memory.latency / 2);
    return cycle + memory->l1d_latency;
}

uint64_t memory_transfer(struct memory_timing *memory, uint64_t cycle)
{
    uint64_t ready = cycle, translated = cycle, asked[LEVEL_COUNT] = {0};
    const struct transfer *transfer;
    host_will_read(memory->next);
    do {
        uint64_t done = 0;
        switch ((transfer = memory->next++)->kind) {
        case TRANSFER_TLB_HIT:
        case TRANSFER_SECOND_TLB_HIT:
        case TRANSFER_PAGE_WALK:
            translated = translate(memory, transfer, cycle++);
            break;
        case TRANSFER_L1D_HIT:
            done = supply(memory, transfer, LEVEL_L1D, translated);
            break;
        case TRANSFER_FILL:
            done = fill(memory, transfer, translated, asked);
            break;
        case TRANSFER_WRITE_BACK:
            write_back(memory, transfer, asked[transfer->level]);
            break;
        case TRANSFER_STREAM:
            done = stream(memory, translated);
            break;
        case TRANSFER_COMBINE:
            done = translated + memory->l1d_latency;
            break;
        case TRANSFER_UPGRADE:
            done = from_core(memory, transfer, translated);
            break;
        case TRANSFER_FLUSH:
            done = transfer->other == LEVEL_MEMORY ? from_memory(memory, cycle)
                                                   : cycle + memory->config->levels[LEVEL_L2].latency;
            break;
        }
        ready = transfer->flags & TRANSFER_IS_PREFETCH ? ready : MAX(ready, done);
    } while (!(transfer->flags & TRANSFER_IS_LAST));
    return ready;
}
