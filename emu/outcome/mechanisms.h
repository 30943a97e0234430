/* What the annotator does for each block, in the language of jit/staged.h. */
#pragma once

#include "cache/hits.h"
#include "outcome/internal.h"

#define RECORD(run, member) MEMBER((run)->record, struct record, member)
#define BLOCK_OUTCOME(run, member) MEMBER((run)->outcome, struct block_outcome, member)
#define ACCESS_OUTCOME(outcome, member) MEMBER(outcome, struct access_outcome, member)

/* One execution of a block. */
struct run {
    struct annotator *annotator;
    struct block_state *state;
    value record, outcome;
};

/* Branches */

/* The first arguments of annotator_judge and annotator_judge_target. */
#define BRANCH_OF(run)                                                                  \
    known((run)->annotator), constant(branch_name((run)->state->plan->branch.address)), \
        constant((run)->state->plan->last_instruction)

STAGED uint32_t entry_as_word(struct predictor_entry entry)
{
    uint32_t word;
    static_assert(sizeof entry == sizeof word, "an entry is compared whole");
    memcpy(&word, &entry, sizeof word);
    return word;
}

/* A guess that is right, sure and not in need of history has nothing to learn. */
STAGED value predict_direction(struct run *run, value taken)
{
    const struct plan *plan = run->state->plan;
    struct predictor_entry *base =
        predictor_base(&run->annotator->predictor, branch_name(plan->branch.address));
    value guess =
        mask(get(CELL(*base)), entry_as_word((struct predictor_entry){0, UINT8_MAX, MAX_CONFIDENCE, 2}));
    value settled = plus(multiply(taken, entry_as_word((struct predictor_entry){.outcome = 1})),
                         entry_as_word((struct predictor_entry){.confidence = MAX_CONFIDENCE}));
    return call_if(is_unequal(guess, settled), constant(0), annotator_judge, BRANCH_OF(run), taken);
}

STAGED value predict_return(struct run *run, value next)
{
    struct predictor *predictor = &run->annotator->predictor;
    value top = get(CELL(predictor->return_top)), expected = get(ITEM(predictor->returns, top));
    set(ITEM(predictor->returns, top), constant(0));
    set(CELL(predictor->return_top), mask(plus(top, -1), RETURN_RING - 1));
    return call_if(is_unequal(expected, next), constant(0), annotator_judge_target, BRANCH_OF(run), expected);
}

STAGED void push_return(struct predictor *predictor, uint64_t address)
{
    value top = mask(plus(get(CELL(predictor->return_top)), 1), RETURN_RING - 1);
    set(CELL(predictor->return_top), top);
    set(ITEM(predictor->returns, top), constant(address));
    set(ITEM(predictor->returns, mask(plus(top, -(int64_t)predictor->return_capacity), RETURN_RING - 1)),
        constant(0));
}

/* The ring has a place to spare, where a branch that was not taken does no harm. */
STAGED void extend_path(struct predictor *predictor, uint64_t from, value to, value taken)
{
    value footprint = multiply(differing_bits(shift_left(to, 24), constant(from)), (int64_t)PATH_SCATTER);
    value newest = get(CELL(predictor->newest));
    value path = add(multiply(get(ITEM(predictor->paths, newest)), (int64_t)PATH_MULTIPLIER),
                     differing_bits(footprint, shift_right(footprint, 32)));
    set(ITEM(predictor->paths, mask(plus(newest, 1), HISTORY_RING - 1)), path);
    set(CELL(predictor->newest), mask(add(newest, taken), HISTORY_RING - 1));
}

/* Returns flags of the block, and sets `taken` to 1 or 0. */
STAGED value predict(struct run *run, value *taken)
{
    const struct plan *plan = run->state->plan;
    const struct branch *branch = &plan->branch;
    struct predictor *predictor = &run->annotator->predictor;
    value next = get(RECORD(run, next)), flags = constant(0);
    *taken = constant(flow_is_branch(branch->flow));
    if (!flow_is_branch(branch->flow))
        return flags;

    if (branch->flow == FLOW_BRANCH) {
        *taken = choose(is_equal(next, constant(branch->end)), constant(0), constant(1));
        flags = predict_direction(run, *taken);
    } else if (branch->flow == FLOW_RETURN) {
        flags = predict_return(run, next);
    } else if (flow_reports_stack(branch->flow) && branch->flow != FLOW_CALL) {
        flags = call_if(always(), flags, annotator_judge_target, BRANCH_OF(run), constant(0));
    }
    if (branch->flow == FLOW_CALL || branch->flow == FLOW_INDIRECT_CALL)
        push_return(predictor, branch->end);
    bool is_direct = branch->flow <= FLOW_JUMP || branch->flow == FLOW_CALL;
    extend_path(predictor, branch->address, is_direct ? constant(branch->target) : next, *taken);
    return flags;
}

/* The front end's buffers */

/* It exceeds the fifo's capacity if the item has left. */
STAGED value age_in(struct fifo *fifo, uint64_t *stamp, uint32_t size)
{
    return plus(subtract(get(CELL(fifo->arrivals)), get(CELL(*stamp))), size);
}

STAGED value use_op_cache(struct run *run, value taken)
{
    struct fifo *op_cache = &run->annotator->fetch_buffers.op_cache;
    if (!op_cache->capacity)
        return constant(BLOCK_IS_DECODED);
    value age = age_in(op_cache, &run->state->op_cache, 0);
    return call_if(is_greater(age, constant(op_cache->capacity - run->state->plan->fetch.places)),
                   constant(0), annotator_miss_op_cache, known(run->annotator), known(run->state), taken);
}

STAGED value find_target(struct run *run, value taken)
{
    struct fifo *near = &run->annotator->fetch_buffers.near_targets;
    value age = choose(is_equal(taken, constant(0)), taken, age_in(near, &run->state->near_targets, 1));
    return call_if(is_greater(age, constant(near->capacity)), multiply(taken, BLOCK_NEAR_TARGET),
                   annotator_miss_near_targets, known(run->annotator), known(run->state));
}

/* A loop is replayed if its one taken branch comes round soon enough, with no mispredict. */
STAGED value use_loop_buffer(struct run *run, value taken, value prediction, value target)
{
    struct fetch_buffers *buffers = &run->annotator->fetch_buffers;
    struct test falls_through = is_equal(taken, constant(0));
    value micro_ops = plus(get(CELL(buffers->micro_ops_since_taken)), run->state->plan->fetch.micro_ops);
    value last = get(CELL(buffers->last_taken)), self = pointer_to(run->state);
    value if_again = choose(is_greater(micro_ops, constant(run->annotator->parameters->frontend.loop_buffer)),
                            target, multiply(taken, BLOCK_IN_LOOP_BUFFER));
    set(CELL(buffers->micro_ops_since_taken), choose(falls_through, micro_ops, constant(0)));
    set(CELL(buffers->last_taken), choose(has_any(prediction, constant(BLOCK_MISPREDICTED)), constant(0),
                                          choose(falls_through, last, self)));
    return choose(is_equal(last, self), if_again, target);
}

/* A miss belongs to the first instruction that needs the line. */
static inline uint32_t first_to_need(const struct plan *plan, uint64_t address)
{
    uint32_t index = 0;
    while (address > plan->address && instruction_end(&plan->block->instructions[index]) <= address)
        index++;
    return index;
}

/* All but the accesses. */
STAGED void begin_block(struct run *run)
{
    struct annotator *annotator = run->annotator;
    const struct plan *plan = run->state->plan;
    run->record = get(CELL(annotator->record));
    run->outcome = get(CELL(annotator->outcome));
    for (size_t offset = 0; offset < sizeof(struct record) + plan->access_count * sizeof(uint64_t);
         offset += HOST_LINE)
        will_read(plus(run->record, (int64_t)offset));
    will_write(run->outcome);
    set(BLOCK_OUTCOME(run, plan), pointer_to(plan));
    set(BLOCK_OUTCOME(run, word), constant(plan->block_id));

    for (uint64_t line = plan->first_line; line <= plan->last_line; line++) {
        do_if(hits_lack_code(annotator->hierarchy, line), annotator_fetch, known(annotator), constant(line),
              constant(first_to_need(plan, line << annotator->hierarchy->line_bits)));
        hits_use_code(annotator->hierarchy, line);
    }
    value taken, flags = predict(run, &taken);
    if (!annotator->options.is_timed)
        return;

    value target = find_target(run, taken);
    if (annotator->parameters->frontend.loop_buffer)
        target = use_loop_buffer(run, taken, flags, target);
    flags = either_bits(flags, target);
    set(BLOCK_OUTCOME(run, flags), either_bits(flags, use_op_cache(run, taken)));
    value execution = plus(get(CELL(run->state->executions)), 1);
    set(CELL(run->state->executions), execution);
    set(BLOCK_OUTCOME(run, execution), execution);
}

/* Accesses */

STAGED struct cell last_to_write(struct recent_stores *stores, value address)
{
    return cell_after(CELL(stores->last_to_write[0]), mask(address, ALIAS_PERIOD - GRANULE),
                      sizeof(uint64_t) / GRANULE);
}

/* Whether that store is still in the queue by then is a matter of time, and the pipeline's business. */
STAGED void find_earlier_store(struct recent_stores *stores, value address, unsigned size, value outcome)
{
    value number = get(last_to_write(stores, address));
    for (unsigned offset = GRANULE; size > sizeof(uint64_t) && offset < size - 1; offset += GRANULE)
        number = greatest(number, get(last_to_write(stores, plus(address, offset))));
    if (size > 1)
        number = greatest(number, get(last_to_write(stores, plus(address, size - 1))));
    set(ACCESS_OUTCOME(outcome, stores_since),
        least(subtract(get(CELL(stores->newest)), number), constant(NO_EARLIER_STORE)));
    set(ACCESS_OUTCOME(outcome, distance),
        subtract(address, get(ITEM(stores->addresses, mask(number, MAX_STORE_QUEUE - 1)))));
}

/* Stores to one stretch of a line go to the cache together. The cache checks each word by a code, so it must
 * read one that a store covers only in part, and that waits if it is still being written. */
STAGED value commit_gap(struct annotator *annotator, value address, unsigned size)
{
    enum { WORD = 4 };
    const struct access_parameters *parameters = &annotator->parameters->access;
    struct recent_stores *stores = &annotator->stores;
    unsigned bits = parameters->commit_bytes ? (unsigned)__builtin_ctz(parameters->commit_bytes)
                                             : annotator->hierarchy->line_bits;
    value first = shift_right(address, bits), last = first, none = constant(0);
    value gap =
        choose(is_equal(first, get(CELL(stores->last_stretch))), none, constant(parameters->line_change));
    if (parameters->commit_bytes && size > 1) {
        last = shift_right(plus(address, size - 1), bits);
        gap = add(gap, multiply(subtract(last, first), parameters->line_change));
    }
    set(CELL(stores->last_stretch), last);
    if (!parameters->partial_word)
        return gap;

    value word = either_bits(address, constant(WORD - 1)), earlier = get(CELL(stores->last_partial_word));
    set(CELL(stores->last_partial_word),
        size < WORD ? word : choose(has_any(address, constant(WORD - 1)), word, earlier));
    value wait = choose(is_equal(gap, none), none, constant(parameters->partial_word));
    return add(gap, choose(is_equal(word, earlier), wait, none));
}

STAGED void add_store(struct annotator *annotator, value address, unsigned size, value outcome)
{
    struct recent_stores *stores = &annotator->stores;
    value number = plus(get(CELL(stores->newest)), 1);
    set(ACCESS_OUTCOME(outcome, commit_gap), commit_gap(annotator, address, size));
    set(CELL(stores->newest), number);
    set(ITEM(stores->addresses, mask(number, MAX_STORE_QUEUE - 1)), address);
    for (unsigned offset = 0; offset < size - 1; offset += GRANULE)
        set(last_to_write(stores, plus(address, offset)), number);
    set(last_to_write(stores, plus(address, size - 1)), number);
}

/* A plain load or store, whose outcome goes at `outcome`. */
STAGED void load_or_store(struct annotator *annotator, const struct plan_access *access, value address,
                          value outcome)
{
    bool write = access->kind == ACCESS_WRITE;
    struct test misleads;
    value hint = hits_find_data(annotator->hierarchy, address, access->size, write, &misleads);
    hint = call_if(misleads, hint, annotator_access, known(annotator), known_pair(*access), address);
    hits_use_data(annotator->hierarchy, hint);
    if (!annotator->options.is_timed)
        return;

    size_t fill_and_flags = offsetof(struct access_outcome, distance);
    set(cell_at(outcome, fill_and_flags),
        get(cell_at(plus(hint, offsetof(struct way_hint, fill)), fill_and_flags)));
    if (write)
        add_store(annotator, address, access->size, outcome);
    else
        find_earlier_store(&annotator->stores, address, access->size, outcome);
}

/* For a plain block. */
STAGED void access_data(struct run *run)
{
    const struct plan *plan = run->state->plan;
    if (!plan->access_count)
        return;
    value outcome = get(CELL(run->annotator->access));
    for (uint32_t i = 0; i < plan->access_count; i++) {
        if (i % (HOST_LINE / sizeof(struct access_outcome)) == 0 && run->annotator->options.is_timed)
            will_write(outcome);
        value address = get(cell_after(RECORD(run, words[0]), constant(i), sizeof(uint64_t)));
        load_or_store(run->annotator, &plan->accesses[i], address, outcome);
        outcome = plus(outcome, run->annotator->options.is_timed ? sizeof(struct access_outcome) : 0);
    }
    set(CELL(run->annotator->access), outcome);
}

STAGED void end_block(struct run *run, value next_record)
{
    if (run->annotator->options.classifies)
        do_if(always(), annotator_end_events, known(run->annotator));
    set(CELL(run->annotator->record), next_record);
    increase(CELL(run->annotator->outcome), constant(sizeof(struct block_outcome)));
}
