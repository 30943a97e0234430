/* Takes records through the mechanisms: compiled for a block that is hot, and otherwise interpreted. */
#include "jit/interpreted.h"
#include "jit/jit.h"
#include "outcome/kernel.h"
#include "outcome/mechanisms.h"
#include "outcome/spaces.h"

enum { MANY_L2_MISSES = 32 }; /* in one batch: so many that it pays to look ahead for them in the next */

static void empty_fetch_buffers(struct fetch_buffers *buffers)
{
    fifo_empty(&buffers->op_cache);
    fifo_empty(&buffers->near_targets);
    fifo_empty(&buffers->targets);
    buffers->last_taken = NULL;
}

static void open_fetch_buffers(struct fetch_buffers *buffers, const struct parameters *parameters,
                               bool knows_all_code)
{
    buffers->op_cache.capacity = parameters->frontend.op_cache;
    buffers->near_targets.capacity = parameters->branch.near_targets;
    buffers->targets.capacity = parameters->branch.targets;
    empty_fetch_buffers(buffers);
    if (!knows_all_code)
        return;
    /* With no arrivals yet and room for all, every stamp of 0 is still there. */
    buffers->near_targets = (struct fifo){.capacity = UINT32_MAX};
    if (parameters->frontend.op_cache && !parameters->frontend.decodes_unrolled)
        buffers->op_cache = buffers->near_targets;
}

static const void *not_compiled(const struct annotator *annotator)
{
    return annotator->jit ? jit_exit(annotator->jit) : NULL;
}

static struct annotator *open_core(struct chip *chip, unsigned core, struct planner *planner,
                                   const struct parameters *parameters, struct annotator_options options)
{
    struct annotator *annotator = chip->cores[core] = NEW(struct annotator);
    struct hierarchy *hierarchy = annotator->hierarchy =
        hierarchy_open(&parameters->hierarchy,
                       (struct hierarchy_options){options.classifies, spaces_running(&chip->spaces),
                                                  options.has_cores ? &chip->directory : NULL, core});
    annotator->chip = chip;
    annotator->options = options;
    annotator->parameters = parameters;
    annotator->planner = planner;
    annotator->jit = options.compiles ? jit_open(annotator) : NULL;
    *array_push(&annotator->routines) = not_compiled(annotator);
    annotator->slow_hint.slot = cache_spare_slot(&hierarchy->levels[LEVEL_L1D].cache);
    annotator->slow_hint.tlb_slot = cache_spare_slot(&hierarchy->tlb.first);
    annotator->stores.newest = MAX_STORE_QUEUE;
    annotator->earlier_flags = BLOCK_IS_DECODED;
    predictor_init(&annotator->predictor, &parameters->branch);
    open_fetch_buffers(&annotator->fetch_buffers, parameters, options.knows_all_code);
    return annotator;
}

struct annotator *annotator_open(struct planner *planner, const struct parameters *parameters,
                                 struct annotator_options options)
{
    struct chip *chip = NEW(struct chip);
    return chip->running = open_core(chip, 0, planner, parameters, options);
}

struct annotator *annotator_of_core(struct annotator *first, unsigned core)
{
    return first->chip->cores[core]
               ?: open_core(first->chip, core, first->planner, first->parameters, first->options);
}

static void close_core(struct annotator *annotator)
{
    array_each(state, &annotator->blocks)
        free(*state);
    free(annotator->blocks.items);
    free(annotator->routines.items);
    jit_close(annotator->jit);
    predictor_release(&annotator->predictor);
    hierarchy_close(annotator->hierarchy);
    free(annotator);
}

void annotator_close(struct annotator *annotator)
{
    if (!annotator)
        return;
    struct chip *chip = annotator->chip;
    for (unsigned core = 0; core < MAX_CORES; core++)
        if (chip->cores[core])
            close_core(chip->cores[core]);
    array_each(plan, &chip->plans)
        plan_free(*plan);
    free(chip->plans.items);
    free(chip->skimming.blocks.items);
    spaces_clear(&chip->spaces);
    directory_clear(&chip->directory);
    free(chip);
}

uint64_t annotator_bounces(const struct annotator *annotator)
{
    return annotator->chip->directory.bounces;
}

static struct plan *plan_of(const struct annotator *annotator, const struct block *block)
{
    array_extend(&annotator->chip->plans, (size_t)block->id + 1);
    struct plan **plan = &annotator->chip->plans.items[block->id];
    return *plan = *plan ?: plan_compile(annotator->planner, block);
}

static struct block_state *state_of(struct annotator *annotator, const struct record *record)
{
    uint32_t id = record->block_id;
    if (likely(id < annotator->blocks.count && annotator->blocks.items[id]))
        return annotator->blocks.items[id];
    array_extend(&annotator->blocks, (size_t)id + 1);
    for (; annotator->last_routine <= id; annotator->last_routine++)
        *array_push(&annotator->routines) = not_compiled(annotator);
    struct block_state *state = annotator->blocks.items[id] = NEW(struct block_state);
    state->plan = plan_of(annotator, record->block);
    return state;
}

/* Keeps room for an outcome for each word that is left of the batch, and for `more`. */
static void make_room_for_accesses(struct annotator *annotator, size_t more)
{
    size_t words = (const uint64_t *)annotator->end - (const uint64_t *)annotator->record;
    annotator->access = array_reserve(&annotator->out->accesses, words + more);
}

static void count_accesses(struct annotator *annotator)
{
    annotator->out->accesses.count = annotator->access - annotator->out->accesses.items;
}

static void access_data_specially(struct annotator *annotator, const struct plan *plan)
{
    const uint64_t *words = annotator->record->words;
    for (const struct plan_access *access = plan->accesses; access < plan->accesses + plan->access_count;
         access++) {
        bool is_absent = access->is_special && *words == NO_ADDRESS;
        if (access->kind <= ACCESS_WRITE && !access->spans && !is_absent) {
            load_or_store(annotator, access, *words++, pointer_to(annotator->access++));
            continue;
        }
        count_accesses(annotator);
        words = annotator_access_specially(annotator, access, words);
        make_room_for_accesses(annotator, plan->access_count);
    }
}

static void interpret_block(struct annotator *annotator)
{
    struct run run = {annotator, .state = state_of(annotator, annotator->record)};
    const struct plan *plan = run.state->plan;
    if (unlikely(plan->access_count > annotator->record->word_count)) {
        count_accesses(annotator);
        make_room_for_accesses(annotator, plan->access_count);
    }
    begin_block(&run);
    annotator->outcome->follows_emptying = annotator->was_emptied;
    annotator->was_emptied = false;
    if (likely(plan->is_plain))
        access_data(&run);
    else
        access_data_specially(annotator, plan);
    end_block(&run, pointer_to(record_after(annotator->record)));

    if (run.state->heat < JIT_HOT && ++run.state->heat == JIT_HOT && plan->is_plain && annotator->jit)
        annotator->routines.items[plan->block_id] =
            annotator_compile(annotator, run.state) ?: not_compiled(annotator);
}

static void empty(struct annotator *annotator)
{
    hierarchy_empty(annotator->hierarchy);
    predictor_forget(&annotator->predictor);
    empty_fetch_buffers(&annotator->fetch_buffers);
    annotator->was_emptied = true;
}

static void read_event(struct annotator *annotator, const struct record *record)
{
    kernel_read_event(annotator, record);
    if (record->kind == RECORD_THREAD)
        annotator_switch_thread(annotator, record_event(record));
    for (unsigned core = 0; record->kind == RECORD_EMPTY_CACHES && core < MAX_CORES; core++)
        if (annotator->chip->cores[core])
            empty(annotator->chip->cores[core]);
    annotator->record = record_after(record);
}

static void read_some(struct annotator *annotator)
{
    const struct record *record = annotator->record;
    const void *routine = annotator->routines.items[MIN(record->block_id, annotator->last_routine)];
    if (record->kind != RECORD_BLOCK)
        read_event(annotator, record);
    else if (routine == not_compiled(annotator) || annotator->was_emptied)
        interpret_block(annotator);
    else
        jit_run(annotator->jit, annotator, routine);
}

static void take_over(struct annotator *annotator)
{
    struct chip *chip = annotator->chip;
    hierarchy_write_to(chip->running->hierarchy, NULL);
    hierarchy_use_space(annotator->hierarchy, spaces_running(&chip->spaces));
    chip->running = annotator;
    chip->directory.turn++;
}

static void begin_batch(struct annotator *annotator, struct outcomes *outcomes)
{
    if (annotator != annotator->chip->running)
        take_over(annotator);
    outcomes->blocks.count = outcomes->accesses.count = outcomes->charges.count =
        outcomes->kernel_costs.count = 0;
    outcomes->caches.transfers.count = outcomes->caches.events.count = outcomes->caches.shared_uses.count = 0;
    annotator->placed_uses = 0;
    hierarchy_write_to(annotator->hierarchy, &outcomes->caches);
    annotator->out = outcomes;
}

void annotator_skim(struct annotator *annotator, const struct record *first, const struct record *end,
                    struct outcomes *outcomes)
{
    begin_batch(annotator, outcomes);
    for (const struct record *record = first; record < end; record = record_after(record)) {
        host_will_read(record);
        if (record->kind == RECORD_BLOCK)
            kernel_skim_block(annotator, record);
        else
            read_event(annotator, record);
    }
    kernel_take_faults(annotator);
}

void annotator_read(struct annotator *annotator, const struct record *first, const struct record *end,
                    struct outcomes *outcomes)
{
    size_t most_blocks = (size_t)((const char *)end - (const char *)first) / sizeof *first;
    begin_batch(annotator, outcomes);
    annotator->record = first;
    annotator->end = end;
    annotator->outcome = array_reserve(&outcomes->blocks, most_blocks + OUTCOME_LOOKAHEAD);
    annotator->expected = annotator->l2_misses >= MANY_L2_MISSES ? first : end;
    annotator->l2_misses = 0;
    make_room_for_accesses(annotator, 1);

    while (annotator->record < end)
        read_some(annotator);

    count_accesses(annotator);
    outcomes->blocks.count = annotator->outcome - outcomes->blocks.items;
    outcomes->block_ids = annotator->blocks.count;
    memset(annotator->outcome, 0, OUTCOME_LOOKAHEAD * sizeof *annotator->outcome);
    if (outcomes->blocks.count)
        annotator->earlier_flags = annotator->outcome[-1].flags;
}
