#include "timing/loop/trial.h"

#include "isa/isa.h"
#include "timing/interconnect.h"
#include "timing/loop/slice_check.h"

/* Of a slice's blocks, one in so many only warms up the pipeline. */
enum { WARM_UP_PART = 8 };

struct version {
    struct block *block;
    struct plan *plan;
};

struct trial_block {
    struct version plain, changed; /* The second is empty if no change needs another plan. */
    uint16_t *ideals;              /* for each instruction */
    uint64_t generation;           /* of the changes that those two are for */
};

struct trial_instruction {
    const struct instruction *decoded;
    uint64_t generation; /* of the changes that the rest are from */
    uint16_t ideals;
    unsigned __int128 cuts; /* a bit for each register */
};

struct trials {
    const struct parameters *parameters;
    const slice_code_list *code;
    struct trial_block *blocks;
    struct trial_instruction *instructions;
    uint64_t generation;
    struct decoder *decoder;
    struct names forms;
    struct planner planner;
    struct pipeline *pipeline;
    struct timed_batch timed;
};

struct trials *trials_open(const struct model *model, const slice_code_list *code, size_t instruction_count)
{
    struct trials *trials = NEW(struct trials);
    *trials = (struct trials){
        .parameters = model_parameters(model),
        .code = code,
        .blocks = allocate(code->count, sizeof *trials->blocks),
        .instructions = allocate(instruction_count, sizeof *trials->instructions),
        .generation = 1,
        .decoder = decoder_open(model_isa(model)),
        .planner.model = model,
        .pipeline = pipeline_open(model_parameters(model), model_ports(model)->count, NULL),
    };
    return trials;
}

static void clear_version(struct version *version)
{
    free(version->block);
    plan_free(version->plan);
    *version = (struct version){0};
}

void trials_close(struct trials *trials)
{
    if (!trials)
        return;
    for (struct trial_block *block = trials->blocks; block < trials->blocks + trials->code->count; block++) {
        clear_version(&block->plain);
        clear_version(&block->changed);
        free(block->ideals);
    }
    timed_batch_clear(&trials->timed);
    pipeline_close(trials->pipeline);
    planner_release(&trials->planner);
    names_clear(&trials->forms);
    decoder_close(trials->decoder);
    free(trials->blocks);
    free(trials->instructions);
    free(trials);
}

static struct block *decode(struct trials *trials, uint32_t id)
{
    const struct slice_code *code = &trials->code->items[id];
    struct block *block = allocate(1, sizeof *block + code->instructions.count * sizeof *block->instructions);
    *block = (struct block){id, .is_partial = code->is_partial};
    for (size_t at = 0; block->count < code->instructions.count && at < code->bytes.count &&
                        decoder_decode(trials->decoder, code->bytes.items + at, code->bytes.count - at,
                                       code->address + at, &block->instructions[block->count]);)
        at += block->instructions[block->count++].length;
    return block;
}

static struct plan *plan_of(struct trials *trials, uint32_t id)
{
    const struct slice_code *code = &trials->code->items[id];
    struct trial_block *known = &trials->blocks[id];
    if (known->plain.block)
        return known->plain.plan;
    const struct block *block = known->plain.block = decode(trials, id);
    if (!block->count || block->count != code->instructions.count)
        return NULL;
    for (uint32_t i = 0; i < block->count; i++)
        trials->instructions[code->instructions.items[i]].decoded = &block->instructions[i];
    known->ideals = allocate(block->count, sizeof *known->ideals);
    return known->plain.plan = plan_compile(&trials->planner, block);
}

bool trials_admit(struct trials *trials, struct slice *slice)
{
    array_each(block, &slice->blocks)
        if (!(block->plan = plan_of(trials, block->block_id)))
            return false;
    return slice_is_sound(slice, &trials->parameters->hierarchy);
}

const struct instruction *trials_instruction(const struct trials *trials, uint32_t id)
{
    return trials->instructions[id].decoded;
}

void trials_change(struct trials *trials, const change_list *changes)
{
    trials->generation++;
    array_each(change, changes) {
        struct trial_instruction *changed = &trials->instructions[change->instruction];
        if (changed->generation != trials->generation)
            *changed = (struct trial_instruction){changed->decoded, .generation = trials->generation};
        changed->ideals |= change->ideals;
        changed->cuts |= (unsigned __int128)(change->cut != NO_REGISTER) << change->cut;
    }
}

static void cut_registers(struct instruction *instruction, unsigned __int128 cuts)
{
    uint8_t *uses[MAX_SOURCES + 2 * MAX_ACCESSES + 1] = {&instruction->accumulator}, **end = uses + 1;
    for (unsigned i = 0; i < instruction->source_count; i++)
        *end++ = &instruction->sources[i];
    for (unsigned i = 0; i < instruction->access_count; i++) {
        *end++ = &instruction->accesses[i].base;
        *end++ = &instruction->accesses[i].index;
    }
    while (end-- > uses)
        **end = cuts >> **end & 1 ? NO_REGISTER : **end;
}

/* A form that no table has costs what its operation does. */
static void replace_operation(struct trials *trials, struct instruction *instruction,
                              enum operation operation)
{
    instruction->operation = operation;
    instruction->form = names_intern(&trials->forms, (char[]){'(', (char)('a' + operation), ')', '\0'});
    instruction->traits &= ~TRAIT_ATOMIC;
}

/* Returns its reliefs. */
static uint8_t change_instruction(struct trials *trials, struct instruction *instruction,
                                  const struct trial_instruction *change)
{
    unsigned ideals = change->ideals;
    cut_registers(instruction, change->cuts);
    if (ideals & IDEAL_UNLOCKED)
        replace_operation(trials, instruction, instruction->access_count ? OP_ALU : OP_NOP);
    if (ideals & IDEAL_DIVIDE)
        replace_operation(trials, instruction,
                          instruction->operation == OP_DIVIDE ? OP_MULTIPLY : OP_FLOAT_MULTIPLY);
    return (ideals & IDEAL_PORTS ? RELIEF_OF_PORTS : 0) | (ideals & IDEAL_NO_WORK ? RELIEF_OF_WORK : 0) |
           (ideals & IDEAL_FETCH ? RELIEF_OF_FETCH : 0);
}

static const struct trial_block *changed_block(struct trials *trials, uint32_t id)
{
    struct trial_block *known = &trials->blocks[id];
    if (known->generation == trials->generation)
        return known;
    known->generation = trials->generation;
    clear_version(&known->changed);

    const struct block *plain = known->plain.block;
    size_t size = sizeof *plain + plain->count * sizeof *plain->instructions;
    uint8_t reliefs[MAX_BLOCK_INSTRUCTIONS] = {0};
    for (uint32_t i = 0; i < plain->count; i++) {
        const struct trial_instruction *change =
            &trials->instructions[trials->code->items[id].instructions.items[i]];
        bool is_changed = change->generation == trials->generation;
        known->ideals[i] = is_changed ? change->ideals : 0;
        if (!is_changed || !(change->cuts || change->ideals >= IDEAL_FETCH))
            continue;
        known->changed.block = known->changed.block ?: memcpy(allocate(1, size), plain, size);
        reliefs[i] = change_instruction(trials, &known->changed.block->instructions[i], change);
    }
    trials->planner.reliefs = reliefs;
    known->changed.plan = known->changed.block ? plan_compile(&trials->planner, known->changed.block) : NULL;
    trials->planner.reliefs = NULL;
    return known;
}

/* A slice of one of several cores is timed as if the others were idle. */
static void run(struct trials *trials, struct outcomes *outcomes)
{
    struct interconnect *interconnect = NULL;
    array_each(transfer, &outcomes->caches.transfers)
        if (!interconnect && (transfer->flags & TRANSFER_FROM_CORE || transfer->kind == TRANSFER_UPGRADE))
            interconnect = interconnect_open(&trials->parameters->hierarchy);
    memset(array_reserve(&outcomes->blocks, OUTCOME_LOOKAHEAD), 0,
           OUTCOME_LOOKAHEAD * sizeof(struct block_outcome));
    *array_reserve(&outcomes->caches.transfers, 1) = (struct transfer){0};
    outcomes->block_ids = trials->code->count;
    pipeline_reset(trials->pipeline);
    pipeline_join(trials->pipeline, interconnect, 0);
    pipeline_run(trials->pipeline, outcomes, &trials->timed);
    interconnect_close(interconnect);
}

static struct outcomes rewrite(struct trials *trials, const struct slice *slice,
                               const struct subject *subject)
{
    static const uint16_t no_ideals[MAX_BLOCK_INSTRUCTIONS];
    struct rewriting rewriting = {.from = {slice->accesses.items, slice->transfers.items}};
    for (size_t at = 0; at < slice->blocks.count; at++) {
        struct block_outcome block = slice->blocks.items[at];
        const struct trial_block *changed =
            subject && subject_has_block(subject, slice, at) ? changed_block(trials, block.block_id) : NULL;
        block.plan = changed && changed->changed.plan ? changed->changed.plan : block.plan;
        rewriting_add(&rewriting, block, changed ? changed->ideals : no_ideals);
    }
    return rewriting.outcomes;
}

static bool is_own(const struct trials *trials, const struct slice *slice, const struct subject *subject,
                   size_t block, size_t instruction)
{
    return subject_has_block(subject, slice, block) &&
           subject->instructions[trials->code->items[slice->blocks.items[block].block_id]
                                     .instructions.items[instruction]];
}

static void add_time(struct trial_result *result, bool is_own, enum event cause, uint64_t slots)
{
    result->all += slots;
    result->own[cause] += is_own * slots;
    result->own[EVENT_CYCLES] += is_own * slots;
}

struct trial_result trials_time(struct trials *trials, const struct slice *slice,
                                const struct subject *subject)
{
    struct outcomes outcomes = rewrite(trials, slice, subject);
    run(trials, &outcomes);

    struct trial_result result = {0};
    size_t first = slice->blocks.count / WARM_UP_PART;
    for (size_t at = first; at < slice->blocks.count; at++) {
        const struct plan *plan = outcomes.blocks.items[at].plan;
        for (uint32_t i = 0; i <= plan->last_instruction; i++) {
            bool own = is_own(trials, slice, subject, at, i);
            add_time(&result, own, EVENT_RETIRING, plan->fixed[i].retiring);
            result.own[EVENT_INSTRUCTIONS] += own;
        }
    }
    array_each(stall, &trials->timed.stalls)
        if (stall->block >= first)
            add_time(&result, is_own(trials, slice, subject, stall->block, stall->instruction), stall->event,
                     stall->amount);
    outcomes_clear(&outcomes);
    return result;
}

void trials_watch(struct trials *trials, const struct slice *slice, passage_list *passages)
{
    struct outcomes outcomes = rewrite(trials, slice, NULL);
    pipeline_watch(trials->pipeline, passages);
    run(trials, &outcomes);
    pipeline_watch(trials->pipeline, NULL);
    array_each(passage, passages)
        passage->block = slice->blocks.items + (passage->block - outcomes.blocks.items);
    outcomes_clear(&outcomes);
}
