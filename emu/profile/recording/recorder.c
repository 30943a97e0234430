/* The work done for every block that runs. events.c handles the other records. */
#include "base/host_cache.h"
#include "profile/recording/data_recorder.h"
#include "profile/recording/internal.h"

struct recorder *recorder_open(struct recorder_options options)
{
    struct recorder *recorder = NEW(struct recorder);
    recorder->options = options;
    recorder->table.code = &recorder->code;
    recorder->stacks.paths.code = &recorder->code;
    recorder->meanwhile = (struct meanwhile){&recorder->families, .stacks = &recorder->stacks};
    recorder->data = options.events & MISS_CLASS_EVENTS ? data_recorder_open(recorder) : NULL;
    recorder_switch_thread(recorder, 1);
    return recorder;
}

void recorder_close(struct recorder *recorder)
{
    if (!recorder)
        return;
    recorder_end_threads(recorder);
    data_recorder_close(recorder->data);
    free(recorder->threads.items);
    free(recorder->plt_uses.items);
    regions_clear(&recorder->regions);
    inclusive_clear(&recorder->inclusive);
    families_clear(&recorder->families);
    stacks_clear(&recorder->stacks);
    block_table_clear(&recorder->table);
    code_clear(&recorder->code);
    free(recorder);
}

static inline struct block_costs *known_costs(const struct recorder *recorder, uint32_t block_id)
{
    return block_id < recorder->table.by_block.count ? recorder->table.by_block.items[block_id] : NULL;
}

/* What one execution of a block was charged: misses and mispredicts, and then stalls. */
struct charges {
    struct charge_list {
        const struct charge *first, *end;
    } lists[2];
};

static inline void charge_path(struct stacks *stacks, struct small_counts *counts, enum event event,
                               uint64_t amount)
{
    small_counts_add(counts, &stacks->paths.overflows, event, amount);
    stacks->total.of[event] += amount;
}

ALWAYS_INLINE void count_charges(struct recorder *recorder, const struct block_costs *costs,
                                 struct charge_list list)
{
    for (const struct charge *charge = list.first; charge < list.end; charge++) {
        uint32_t index = charge->instruction - costs->first;
        if (unlikely(index >= costs->count))
            continue;
        small_counts_add(&costs->executions->charged[index], &recorder->table.overflows, charge->event,
                         charge->amount);
        charge_path(&recorder->stacks, costs->scopes[costs->scope_of[index]].counts, charge->event,
                    charge->amount);
    }
}

ALWAYS_INLINE void bind(struct recorder *recorder, struct block_costs *costs)
{
    struct stacks *stacks = &recorder->stacks;
    struct path *path = stack_top(recorder->thread->tracker.stack)->path;
    if (costs->outer_path != path || costs->context != stacks->context ||
        costs->generation != stacks->paths.generation)
        block_table_bind(&recorder->table, costs, &stacks->paths, path, stacks->context);
}

void recorder_charge_last(struct recorder *recorder, struct block_costs *costs, enum event event,
                          uint64_t amount)
{
    bind(recorder, costs);
    small_counts_add(&costs->executions->charged[costs->count - 1], &recorder->table.overflows, event,
                     amount);
    charge_path(&recorder->stacks, costs->scopes[costs->last_scope].counts, event, amount);
}

ALWAYS_INLINE void count(struct recorder *recorder, struct block_costs *costs, const struct charges *charges)
{
    struct stacks *stacks = &recorder->stacks;
    bind(recorder, costs);
    costs->executions->count++;
    for (const struct scope_costs *scope = costs->scopes, *end = scope + costs->scope_count; scope < end;
         scope++) {
        charge_path(stacks, scope->counts, EVENT_INSTRUCTIONS, scope->fixed.instructions);
        charge_path(stacks, scope->counts, EVENT_LOADS, scope->fixed.loads);
        charge_path(stacks, scope->counts, EVENT_STORES, scope->fixed.stores);
        charge_path(stacks, scope->counts, EVENT_BRANCHES, scope->fixed.branches);
        charge_path(stacks, scope->counts, EVENT_RETIRING, scope->fixed.retiring);
    }
    count_charges(recorder, costs, charges->lists[0]);
    count_charges(recorder, costs, charges->lists[1]);
    if (unlikely(costs->flow == FLOW_SYSTEM_CALL))
        recorder_charge_last(recorder, costs, EVENT_SYSCALLS, 1);
}

ALWAYS_INLINE void run_in_function(struct recorder *recorder, struct block_costs *costs,
                                   const struct record *record, const struct charges *charges)
{
    struct call_tracker *tracker = &recorder->thread->tracker;
    do {
        if (!call_tracker_stays_in(tracker, costs->outer_function))
            call_tracker_arrive(tracker, &recorder->stacks, costs->outer_function, costs->entry,
                                record->block);
        count(recorder, costs, charges);
        tracker->departure = (struct departure){
            .flow = costs->flow,
            .outer_function = costs->outer_function,
            .info = costs->last,
            .path = costs->scopes[costs->last_scope].path,
            .costs = costs,
            .next = unlikely(costs->rest) ? instruction_end(costs->last->instruction) : record->next,
            .stack = record->stack,
        };
        costs = costs->rest;
    } while (unlikely(costs));
}

static void note_plt_use(struct recorder *recorder, const struct block_costs *plt,
                         const struct record *record)
{
    const struct departure *from = &recorder->thread->tracker.departure;
    enum flow flow = from->info->instruction->flow;
    bool is_direct = flow == FLOW_CALL || flow == FLOW_JUMP || flow == FLOW_BRANCH;
    if (!is_direct || from->plt_jumps > 0 || plt->flow != FLOW_INDIRECT_JUMP || record->word_count == 0)
        return;
    uint64_t bias = plt->last->instruction->address - plt->last->address;
    *array_push(&recorder->plt_uses) =
        (struct plt_use){from->info, plt->last->module, record->words[0] - bias};
}

/* A PLT stub counts as part of the instruction that went to it, which has yet to arrive. */
static NOINLINE void run_plt(struct recorder *recorder, const struct block_costs *plt,
                             const struct record *record, const struct charges *charges)
{
    struct call_tracker *tracker = &recorder->thread->tracker;
    struct block_costs *copy = block_table_copy_plt(&recorder->table, plt, tracker->departure.info);
    if (unlikely(!tracker->departure.info)) {
        run_in_function(recorder, copy, record, charges);
        return;
    }
    if (unlikely(!copy->executions))
        note_plt_use(recorder, copy, record);
    count(recorder, copy, charges);
    call_tracker_pass_plt(tracker, copy->flow, record);
}

ALWAYS_INLINE void read_block(struct recorder *recorder, const struct record *record,
                              const struct block_outcome *outcome, const struct charges *charges,
                              struct usage_cursor *cache_events)
{
    struct block_costs *costs = known_costs(recorder, outcome->block_id);
    if (unlikely(!costs))
        costs = block_table_place(&recorder->table, record->block, outcome->plan->fixed,
                                  call_tracker_expected(&recorder->thread->tracker));
    if (unlikely(costs->kind == BLOCK_OF_SHARED_CODE))
        costs = block_table_copy_shared(
            &recorder->table, costs,
            call_tracker_identify(&recorder->thread->tracker, &recorder->code, costs->outer_function));
    if (unlikely(recorder->data))
        data_recorder_read(recorder->data, costs, cache_events);
    if (unlikely(costs->kind == BLOCK_OF_PLT))
        run_plt(recorder, costs, record, charges);
    else
        run_in_function(recorder, costs, record, charges);
}

static inline void take_next(struct charge_list *list, uint32_t count)
{
    list->first = list->end;
    list->end = count ? list->end + count : list->end;
}

void recorder_read(struct recorder *recorder, const struct record *first, const struct record *end,
                   const struct outcomes *outcomes, const struct timed_batch *timed)
{
    enum {
        USUAL_SIZE = sizeof(struct block_costs) + sizeof(struct scope_costs) + 4 * sizeof(struct small_counts)
    };
    const struct block_outcome *outcome = outcomes->blocks.items;
    const uint32_t *stall_count = timed ? timed->stall_counts.items : NULL;
    struct charges charges = {
        {{.end = outcomes->charges.items}, {.end = timed ? timed->stalls.items : NULL}}};
    const cache_event_list *events = &outcomes->caches.events;
    struct usage_cursor cache_events = {events->items,
                                        events->count ? events->items + events->count : events->items,
                                        timed ? timed->late_prefetches.items : NULL};

    for (const struct record *record = first; record < end; record = record_after(record)) {
        if (unlikely(record->kind != RECORD_BLOCK)) {
            recorder_take_event(recorder, record);
            continue;
        }
        host_prefetch(known_costs(recorder, outcome[OUTCOME_LOOKAHEAD].block_id), USUAL_SIZE);
        take_next(&charges.lists[0], outcome->charge_count);
        take_next(&charges.lists[1], stall_count ? *stall_count++ : 0);
        if (likely(recorder->thread))
            read_block(recorder, record, outcome, &charges, &cache_events);
        else if (recorder->data)
            data_recorder_read(recorder->data, NULL, &cache_events);
        outcome++;
    }
    if (recorder->data) /* The caches may have been emptied after the last block. */
        data_recorder_read(recorder->data, NULL, &cache_events);
    if (unlikely(paths_are_crowded(&recorder->stacks.paths)))
        recorder_shorten_paths(recorder);
}

uint64_t recorder_total(const struct recorder *recorder, enum event event)
{
    return counts_with_cycles(recorder->stacks.total).of[event];
}
