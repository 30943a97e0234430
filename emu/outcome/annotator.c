#include "base/host_cache.h"
#include "outcome/internal.h"

enum {
    MANY_L2_MISSES = 32,  /* in one batch: so many that it pays to look ahead for them in the next */
    ACCESS_LOOKAHEAD = 8, /* how far, in records that have no words */
    RANDOM_MULTIPLIER = 0x2c9277b5,
};

/* With no arrivals yet and room for all, every stamp of 0 is still there. */
static void know_all_code(struct fetch_buffers *buffers, const struct frontend_parameters *frontend)
{
    buffers->near_targets = (struct fifo){.capacity = UINT32_MAX};
    if (frontend->op_cache && !frontend->decodes_unrolled)
        buffers->op_cache = buffers->near_targets;
}

struct annotator *annotator_open(struct planner *planner, const struct parameters *parameters,
                                 struct annotator_options options)
{
    struct annotator *annotator = NEW(struct annotator);
    annotator->planner = planner;
    annotator->classifies = options.classifies;
    annotator->fetched_line = NO_ADDRESS;
    annotator->hierarchy = hierarchy_open(&parameters->hierarchy, options.classifies);
    recent_stores_init(&annotator->stores, parameters->core.store_queue);
    predictor_init(&annotator->predictor, &parameters->branch);
    fetch_buffers_init(&annotator->fetch_buffers, parameters);
    if (options.knows_all_code)
        know_all_code(&annotator->fetch_buffers, &parameters->frontend);
    return annotator;
}

void annotator_close(struct annotator *annotator)
{
    if (!annotator)
        return;
    array_each(state, &annotator->blocks) {
        plan_free(*state ? (*state)->plan : NULL);
        free(*state);
    }
    free(annotator->blocks.items);
    predictor_release(&annotator->predictor);
    hierarchy_close(annotator->hierarchy);
    free(annotator);
}

static NOINLINE struct block_state *add_block(struct annotator *annotator, const struct block *block)
{
    struct plan *plan = plan_compile(annotator->planner, block);
    struct block_state *state = allocate(1, sizeof *state + plan->access_count * sizeof *plan->accesses);
    *state = (struct block_state){
        .plan = plan,
        .random = 1,
        .micro_ops = plan->fetch.micro_ops,
        .access_count = plan->access_count,
        .first_line = plan->first_line,
        .last_line = plan->last_line,
        .branch = plan->branch,
    };
    for (uint32_t i = 0; i < plan->access_count; i++)
        state->accesses[i] = plan->accesses[i];
    array_extend(&annotator->blocks, (size_t)block->id + 1);
    return annotator->blocks.items[block->id] = state;
}

static inline struct block_state *known_block(const struct annotator *annotator, uint32_t id)
{
    return likely(id < annotator->blocks.count) ? annotator->blocks.items[id] : NULL;
}

/* A miss belongs to the first instruction that needs the line. */
static NOINLINE bool fetch_misses(struct annotator *annotator, uint64_t line)
{
    const struct misses *misses = hierarchy_fetch(annotator->hierarchy, line);
    if (!misses)
        return false;
    uint32_t index = 0;
    while (instruction_end(&annotator->block->instructions[index]) <= line << annotator->hierarchy->line_bits)
        index++;
    annotator_charge_misses(annotator, index, misses, MISSES_OF_FETCH);
    return true;
}

ALWAYS_INLINE void fetch_code(struct annotator *annotator, const struct block_state *state,
                              struct block_outcome *outcome)
{
    uint64_t line = state->first_line, last = state->last_line;
    for (line += line == annotator->fetched_line; line <= last; line++)
        if (unlikely(!hierarchy_try_fetch(annotator->hierarchy, line)))
            outcome->fetch_misses += fetch_misses(annotator, line);
    annotator->fetched_line = last;
}

ALWAYS_INLINE void access_data(struct annotator *annotator, const struct block_state *state,
                               const uint64_t *words)
{
    for (const struct plan_access *access = state->accesses; access < state->accesses + state->access_count;
         access++) {
        bool write = access->kind == ACCESS_WRITE, is_plain = access->kind <= ACCESS_WRITE && !access->spans;
        const struct hit *hit =
            likely(is_plain) ? hierarchy_try_access(annotator->hierarchy, *words, access->size, write) : NULL;
        if (unlikely(!hit)) {
            words = annotator_access_slow(annotator, access, words);
            continue;
        }
        struct access_outcome outcome = {.hit = *hit};
        if (write)
            annotator_store(annotator, *words++, access->size, &outcome);
        else
            annotator_load(annotator, *words++, access->size, &outcome);
        *array_append(&annotator->out->accesses) = outcome;
    }
}

ALWAYS_INLINE void read_block(struct annotator *annotator, const struct record *record,
                              struct block_outcome *slot)
{
    struct outcomes *out = annotator->out;
    struct block_state *state = known_block(annotator, record->block_id);
    if (unlikely(!state))
        state = add_block(annotator, record->block);
    size_t earlier_charges = out->charges.count;
    struct block_outcome outcome = {
        .plan = state->plan,
        .block_id = record->block_id,
        .execution = ++state->executions,
        .random = (state->random *= RANDOM_MULTIPLIER) >> 24,
        .prediction = predictor_judge(&annotator->predictor, state->branch, record->next),
        .follows_emptying = annotator->was_emptied,
    };
    annotator->was_emptied = false;
    annotator->block = record->block;
    fetch_code(annotator, state, &outcome);
    fetch_buffers_use(&annotator->fetch_buffers, &state->stamps, state->micro_ops,
                      branch_is_taken(&state->branch, record->next), &outcome);
    access_data(annotator, state, record->words);

    if (outcome.prediction == MISPREDICTED)
        *array_append(&out->charges) = (struct charge){1, EVENT_MISPREDICTS, state->plan->last_instruction};
    if (unlikely(annotator->classifies))
        *array_append(&out->caches.events) = (struct cache_event){.kind = CACHE_END_OF_BLOCK};
    outcome.charge_count = out->charges.count - earlier_charges;
    *slot = outcome;
}

static void empty(struct annotator *annotator)
{
    hierarchy_empty(annotator->hierarchy);
    predictor_forget(&annotator->predictor);
    fetch_buffers_empty(&annotator->fetch_buffers);
    annotator->fetched_line = NO_ADDRESS;
    annotator->was_emptied = true;
}

static void read_event(struct annotator *annotator, const struct record *record)
{
    const struct trace_event *event = record_event(record);
    if (record->kind == RECORD_HUGE_PAGES || record->kind == RECORD_UNMAP)
        hierarchy_set_huge_pages(annotator->hierarchy, event->address, event->length,
                                 record->kind == RECORD_HUGE_PAGES && event->value);
    else if (record->kind == RECORD_EXEC)
        hierarchy_set_huge_pages(annotator->hierarchy, 0, UINT64_MAX, false);
    else if (record->kind == RECORD_EMPTY_CACHES)
        empty(annotator);
}

/* Returns the first record from `end` on. A word that is not an address does no harm. */
static NOINLINE const struct record *expect_accesses(const struct annotator *annotator,
                                                     const struct record *record, const struct record *end)
{
    for (; record < end; record = record_after(record))
        for (size_t i = 0; i < record->word_count; i++)
            hierarchy_expect(annotator->hierarchy, record->words[i]);
    return record;
}

/* Gives each block its place and id, so that the main loop can look ahead. */
static void list_blocks(const struct record *first, const struct record *end, struct outcomes *outcomes)
{
    size_t most = (size_t)((const char *)end - (const char *)first) / sizeof *first;
    struct block_outcome *next = array_reserve(&outcomes->blocks, most + OUTCOME_LOOKAHEAD);
    for (const struct record *record = first; record < end; record = record_after(record)) {
        next->block_id = record->block_id;
        next += record->kind == RECORD_BLOCK;
    }
    outcomes->blocks.count = next - outcomes->blocks.items;
    memset(next, 0, OUTCOME_LOOKAHEAD * sizeof *next);
}

void annotator_read(struct annotator *annotator, const struct record *first, const struct record *end,
                    struct outcomes *outcomes)
{
    outcomes->blocks.count = outcomes->accesses.count = outcomes->charges.count = 0;
    outcomes->caches.transfers.count = outcomes->caches.events.count = 0;
    annotator->out = outcomes;
    hierarchy_write_to(annotator->hierarchy, &outcomes->caches);
    list_blocks(first, end, outcomes);

    const struct record *expected = annotator->l2_misses >= MANY_L2_MISSES ? first : end;
    annotator->l2_misses = 0;
    struct block_outcome *outcome = outcomes->blocks.items;
    for (const struct record *record = first; record < end; record = record_after(record)) {
        if (unlikely(expected < end))
            expected = expect_accesses(annotator, expected, MIN(end, record + ACCESS_LOOKAHEAD));
        if (unlikely(record->kind != RECORD_BLOCK)) {
            read_event(annotator, record);
            continue;
        }
        host_prefetch(known_block(annotator, outcome[OUTCOME_LOOKAHEAD].block_id), 2 * HOST_LINE);
        read_block(annotator, record, outcome++);
    }
}
