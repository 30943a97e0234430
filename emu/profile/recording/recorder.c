/* The work done for every block that runs. events.c handles the other records. */
#include "base/host_cache.h"
#include "profile/recording/data_recorder.h"
#include "profile/recording/internal.h"
#include "profile/recording/sharing.h"

struct recorder *recorder_open(struct recorder_options options)
{
    struct recorder *recorder = NEW(struct recorder);
    recorder->options = options;
    recorder->table.code = &recorder->code;
    recorder->stacks.paths.code = &recorder->code;
    recorder->meanwhile = (struct meanwhile){&recorder->families, .stacks = &recorder->stacks};
    recorder->data = options.events & MISS_CLASS_EVENTS ? data_recorder_open(recorder) : NULL;
    recorder->sharing =
        options.cores > 1 ? sharing_open(&recorder->objects, options.caches->line_size) : NULL;
    recorder->objects.code = &recorder->code;
    recorder_start_clock(recorder);
    *array_push(&recorder->processes) = (struct recorded_process){.command = ""};
    recorder_switch_thread(recorder, 1);
    sampler_note_context(&recorder->sampler, 0, recorder->stacks.context);
    return recorder;
}

void recorder_close(struct recorder *recorder)
{
    if (!recorder)
        return;
    recorder_end_threads(recorder);
    data_recorder_close(recorder->data);
    sharing_close(recorder->sharing);
    objects_clear(&recorder->objects);
    space_states_clear(&recorder->spaces);
    free(recorder->processes.items);
    free(recorder->process_of.items);
    free(recorder->threads.items);
    free(recorder->plt_uses.items);
    free(recorder->batch.items);
    free(recorder->periods.bins.items);
    sampler_clear(&recorder->sampler);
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

/* What is left of a batch's misses and mispredicts, of its stalls, and of its uses of shared lines. */
struct charges {
    struct charge_list {
        const struct charge *next, *end;
    } lists[2];
    const struct shared_use *use, *end_of_uses;
};

static inline void charge_path(struct stacks *stacks, struct small_counts *counts, enum event event,
                               uint64_t amount)
{
    small_counts_add(counts, &stacks->paths.overflows, event, amount);
    stacks->total.of[event] += amount;
}

ALWAYS_INLINE void count_charge(struct recorder *recorder, const struct block_costs *costs,
                                const struct charge *charge, uint32_t index)
{
    enum event event = charge->event;
    uint64_t amount = charge->amount;
    struct small_counts *of_path = costs->scopes[costs->scope_of[index]].counts;
    small_counts_add(&costs->executions->charged[index], &recorder->table.overflows, event, amount);
    charge_path(&recorder->stacks, of_path, event, amount);
}

/* Those of `block` that fall in `costs`. */
static void count_some_charges(struct recorder *recorder, const struct block_costs *costs,
                               const struct charges *charges, uint32_t block)
{
    for (const struct charge_list *list = charges->lists; list < charges->lists + COUNT_OF(charges->lists);
         list++)
        for (const struct charge *charge = list->next; charge != list->end && charge->block == block;
             charge++)
            if ((uint32_t)(charge->instruction - costs->first) < costs->count)
                count_charge(recorder, costs, charge, charge->instruction - costs->first);
    for (const struct shared_use *use = charges->use; use != charges->end_of_uses && use->block == block;
         use++)
        if ((uint32_t)(use->instruction - costs->first) < costs->count)
            sharing_note(recorder->sharing, use, costs->infos[use->instruction - costs->first],
                         recorder->stacks.context);
}

static void pass_charges(struct charges *charges, uint32_t block)
{
    for (struct charge_list *list = charges->lists; list < charges->lists + COUNT_OF(charges->lists); list++)
        while (list->next != list->end && list->next->block == block)
            list->next++;
    while (charges->use != charges->end_of_uses && charges->use->block == block)
        charges->use++;
}

/* As for the next function. */
static NOINLINE void count_uses_before(struct recorder *recorder, struct charges *charges, uint32_t end)
{
    for (const struct shared_use *use; (use = charges->use) != charges->end_of_uses && use->block < end;
         charges->use++)
        sharing_note(recorder->sharing, use, recorder->batch.items[use->block]->infos[use->instruction],
                     recorder->stacks.context);
}

/* For all blocks before `end`, which were whole and are still bound as they ran. */
ALWAYS_INLINE void count_charges_before(struct recorder *recorder, struct charge_list *list, uint32_t end)
{
    struct block_costs *const *batch = recorder->batch.items;
    const struct charge *charge = list->next, *last = list->end;
    for (; charge != last && charge->block < end; charge++) {
        host_will_read(charge);
        count_charge(recorder, batch[charge->block], charge, charge->instruction);
    }
    list->next = charge;
}

ALWAYS_INLINE void add_to_total(struct counts *total, packed_work work, uint64_t retiring)
{
#pragma GCC unroll WORK_EVENTS
    for (int event = FIRST_OF_WORK; event < FIRST_OF_WORK + WORK_EVENTS; event++)
        total->of[event] += work_count(work, event);
    total->of[EVENT_RETIRING] += retiring;
}

static struct path *running_path(const struct recorder *recorder)
{
    return stack_top(recorder->thread->tracker.stack)->path;
}

ALWAYS_INLINE void bind(struct recorder *recorder, struct block_costs *costs, struct path *path)
{
    struct stacks *stacks = &recorder->stacks;
    if (costs->outer_path != path || costs->context != stacks->context ||
        costs->generation != stacks->paths.generation)
        block_table_bind(&recorder->table, costs, &stacks->paths, path, stacks->context);
}

void recorder_charge_last(struct recorder *recorder, struct block_costs *costs, enum event event,
                          uint64_t amount)
{
    bind(recorder, costs, running_path(recorder));
    small_counts_add(&costs->executions->charged[costs->count - 1], &recorder->table.overflows, event,
                     amount);
    charge_path(&recorder->stacks, costs->scopes[costs->last_scope].counts, event, amount);
}

/* What it always costs, for its instructions and paths. */
ALWAYS_INLINE void count_execution(struct recorder *recorder, struct block_costs *costs, struct path *path)
{
    struct overflows *overflows = &recorder->stacks.paths.overflows;
    bind(recorder, costs, path);
    costs->executions->count++;
    const struct scope_costs *scope = costs->scopes, *end = scope + costs->scope_count;
    do {
        small_counts_add_work(scope->counts, overflows, scope->fixed.work);
        small_counts_add(scope->counts, overflows, EVENT_RETIRING, scope->fixed.retiring);
    } while (++scope < end);
}

static void count_part(struct recorder *recorder, struct block_costs *costs, const struct charges *charges,
                       uint32_t block)
{
    count_execution(recorder, costs, running_path(recorder));
    add_to_total(&recorder->stacks.total, costs->sum.work, costs->sum.retiring);
    count_some_charges(recorder, costs, charges, block);
    if (costs->flow == FLOW_SYSTEM_CALL)
        recorder_charge_last(recorder, costs, EVENT_SYSCALLS, 1);
}

ALWAYS_INLINE void arrive(struct recorder *recorder, const struct block_costs *costs,
                          const struct record *record)
{
    struct call_tracker *tracker = &recorder->thread->tracker;
    if (!call_tracker_stays_in(tracker, costs->outer_function))
        call_tracker_arrive(tracker, &recorder->stacks, costs->outer_function, costs->entry, record->block);
}

ALWAYS_INLINE void depart(struct recorder *recorder, struct block_costs *costs, const struct record *record)
{
    recorder->thread->tracker.departure = (struct departure){
        .flow = costs->flow,
        .outer_function = costs->outer_function,
        .info = costs->last,
        .path = costs->scopes[costs->last_scope].path,
        .costs = costs,
        .next = unlikely(costs->rest) ? instruction_end(costs->last->instruction) : record->next,
        .stack = record->stack,
    };
}

static void run_in_parts(struct recorder *recorder, struct block_costs *costs, const struct record *record,
                         const struct charges *charges, uint32_t block)
{
    for (; costs; costs = costs->rest) {
        arrive(recorder, costs, record);
        count_part(recorder, costs, charges, block);
        depart(recorder, costs, record);
    }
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
static void run_plt(struct recorder *recorder, const struct block_costs *plt, const struct record *record,
                    const struct charges *charges, uint32_t block)
{
    struct call_tracker *tracker = &recorder->thread->tracker;
    struct block_costs *copy = block_table_copy_plt(&recorder->table, plt, tracker->departure.info);
    recorder->batch.items[block] = copy;
    if (unlikely(!tracker->departure.info)) {
        run_in_parts(recorder, copy, record, charges, block);
        return;
    }
    if (unlikely(!copy->executions))
        note_plt_use(recorder, copy, record);
    count_part(recorder, copy, charges, block);
    call_tracker_pass_plt(tracker, copy->flow, record);
}

static void count_kernel_work(struct recorder *recorder, const struct kernel_cost *cost)
{
    struct block_costs *costs = recorder->thread ? recorder->thread->tracker.departure.costs : NULL;
    if (!costs)
        return;
    recorder_charge_last(recorder, costs, EVENT_STALL_SYSTEM, cost->slots);
    recorder_charge_last(recorder, costs, EVENT_PAGE_FAULTS, cost->page_faults);
}

/* A place in a batch. */
struct reading {
    const struct record *record, *end;
    const struct block_outcome *outcomes;
    uint32_t block;
    struct charges charges;
    const struct kernel_cost *kernel_cost;
    struct usage_cursor cache_events;
};

static NOINLINE void read_any_block(struct recorder *recorder, struct reading *reading,
                                    struct block_costs *costs)
{
    const struct record *record = reading->record;
    if (!costs)
        costs =
            block_table_place(&recorder->table, record->block, reading->outcomes[reading->block].plan->fixed,
                              call_tracker_expected(&recorder->thread->tracker));
    if (costs->kind == BLOCK_OF_SHARED_CODE)
        costs = block_table_copy_shared(
            &recorder->table, costs,
            call_tracker_identify(&recorder->thread->tracker, &recorder->code, costs->outer_function));
    recorder->batch.items[reading->block] = costs;
    if (recorder->data)
        data_recorder_read(recorder->data, costs, &reading->cache_events);
    if (costs->kind == BLOCK_OF_PLT)
        run_plt(recorder, costs, record, &reading->charges, reading->block);
    else
        run_in_parts(recorder, costs, record, &reading->charges, reading->block);
}

/* Takes quick blocks for as long as they stay in one function. Path and context then stay the same, so the
 * charges and the total can wait for the end. */
ALWAYS_INLINE void read_stretch(struct recorder *recorder, struct reading *reading, struct block_costs *costs)
{
    enum {
        MANY_BLOCKS = 5000, /* too many to stay in the host's cache */
        USUAL_SIZE = sizeof(struct block_costs) + sizeof(struct scope_costs) + 2 * sizeof(struct small_counts)
    };
    const struct record *record = reading->record, *next;
    uint32_t block = reading->block;
    packed_work work = 0;
    uint64_t retiring = 0;
    arrive(recorder, costs, record);
    struct path *path = running_path(recorder);
    for (;;) {
        host_will_read(record);
        if (recorder->table.count > MANY_BLOCKS) {
            host_will_read(&reading->outcomes[block]);
            host_prefetch(known_costs(recorder, reading->outcomes[block + OUTCOME_LOOKAHEAD].block_id),
                          USUAL_SIZE);
        }
        if (unlikely(recorder->data))
            data_recorder_read(recorder->data, costs, &reading->cache_events);
        recorder->batch.items[block++] = costs;
        count_execution(recorder, costs, path);
        work += costs->sum.work;
        retiring += costs->sum.retiring;

        next = record_after(record);
        if (!costs->stays_in || next == reading->end || work & WORK_SPARE_BITS)
            break;
        struct block_costs *following = known_costs(recorder, next->block_id);
        if (!following || following->quick_in != costs->stays_in)
            break;
        costs = following;
        record = next;
    }
    add_to_total(&recorder->stacks.total, work, retiring);
    count_charges_before(recorder, &reading->charges.lists[0], block);
    count_charges_before(recorder, &reading->charges.lists[1], block);
    if (unlikely(reading->charges.use != reading->charges.end_of_uses))
        count_uses_before(recorder, &reading->charges, block);
    depart(recorder, costs, record);
    reading->record = next;
    reading->block = block;
}

static inline void read_some(struct recorder *recorder, struct reading *reading)
{
    const struct record *record = reading->record;
    if (unlikely(record->kind != RECORD_BLOCK)) {
        if (record->kind == RECORD_KERNEL_WORK)
            count_kernel_work(recorder, reading->kernel_cost++);
        recorder_take_event(recorder, record);
        sampler_note_context(&recorder->sampler, reading->block, recorder->stacks.context);
        reading->record = record_after(record);
        return;
    }
    struct block_costs *costs = known_costs(recorder, record->block_id);
    if (likely(recorder->thread && costs && costs->quick_in)) {
        read_stretch(recorder, reading, costs);
        return;
    }
    recorder->batch.items[reading->block] = NULL;
    if (recorder->thread)
        read_any_block(recorder, reading, costs);
    else if (recorder->data)
        data_recorder_read(recorder->data, NULL, &reading->cache_events);
    pass_charges(&reading->charges, reading->block++);
    reading->record = record_after(record);
}

static uint64_t period_end(const struct recorder *recorder)
{
    return (recorder->periods.items + series_items_in_bin(&recorder->periods)) * PERIOD_INSTRUCTIONS;
}

void recorder_end_period(struct recorder *recorder)
{
    struct counts counts = recorder->stacks.total;
    counts_subtract(&counts, &recorder->before_period);
    series_add(&recorder->periods, &counts, series_items_in_bin(&recorder->periods), MAX_PERIODS);
    recorder->before_period = recorder->stacks.total;
}

/* The place by which so many instructions have run, or else `end`. */
static const struct record *find_place(const struct record *record, const struct record *end,
                                       uint64_t instructions)
{
    for (uint64_t passed = 0; record < end && passed < instructions; record = record_after(record))
        passed += record->kind == RECORD_BLOCK ? block_completed_instructions(record->block) : 0;
    return record;
}

/* A period ends with the block that completes it, wherever the batch does. */
static void read_periods(struct recorder *recorder, struct reading *reading, uint64_t instructions)
{
    const uint64_t *counted = &recorder->stacks.total.of[EVENT_INSTRUCTIONS];
    for (const struct record *end = reading->end; reading->record < end;) {
        uint64_t left = period_end(recorder) - *counted;
        reading->end = left > instructions ? end : find_place(reading->record, end, left);
        while (reading->record < reading->end)
            read_some(recorder, reading);
        while (*counted >= period_end(recorder))
            recorder_end_period(recorder);
    }
}

#define FIRST_AND_END(array) (array)->items, (array)->count ? (array)->items + (array)->count : (array)->items

void recorder_read(struct recorder *recorder, const struct record *first, const struct record *end,
                   uint64_t instructions, const struct outcomes *outcomes, const struct timed_batch *timed)
{
    const struct timed_batch *times = timed ? timed : &(struct timed_batch){0};
    struct reading reading = {
        .record = first,
        .end = end,
        .outcomes = outcomes->blocks.items,
        .charges = {{{FIRST_AND_END(&outcomes->charges)}, {FIRST_AND_END(&times->stalls)}},
                    FIRST_AND_END(&outcomes->caches.shared_uses)},
        .kernel_cost = outcomes->kernel_costs.items,
        .cache_events = {FIRST_AND_END(&outcomes->caches.events), times->late_prefetches.items},
    };
    array_extend(&recorder->batch, (size_t)((const char *)end - (const char *)first) / sizeof *first);
    read_periods(recorder, &reading, instructions);
    sampler_read(&recorder->sampler, &(struct recorded_batch){outcomes, timed, recorder->batch.items,
                                                              recorder->stacks.total.of[EVENT_INSTRUCTIONS],
                                                              recorder->clock.core});
    if (recorder->data) /* The caches may have been emptied after the last block. */
        data_recorder_read(recorder->data, NULL, &reading.cache_events);
    if (unlikely(paths_are_crowded(&recorder->stacks.paths)))
        recorder_shorten_paths(recorder);
}

uint64_t recorder_total(const struct recorder *recorder, enum event event)
{
    const struct counts *total = &recorder->stacks.total;
    return event == EVENT_CYCLES ? counts_cycles(total) : total->of[event];
}
