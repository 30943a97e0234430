#include "timing/loop/loop_simulation.h"

#include <string.h>

#include "outcome/annotator.h"
#include "timing/loop/addresses.h"
#include "timing/pipeline.h"

enum {
    /* Copies that bring code of any length back to the same place in a chunk of fetch. */
    ALIGNMENT_PERIOD = 16,
    SETTLING_INSTRUCTIONS = 600,
    CLOSING_JUMP_BYTES = 2,
};

static struct hierarchy_config flat_hierarchy(const struct hierarchy_config *real)
{
    struct cache_config level = {
        .size = real->line_size * 64, .ways = 1, .latency = real->levels[LEVEL_L1D].latency};
    return (struct hierarchy_config){
        .line_size = real->line_size,
        .levels = {[LEVEL_L1I] = level, [LEVEL_L1D] = level, [LEVEL_L2] = level},
        .memory.latency = level.latency,
        .tlb.data = {.l1_entries = 1, .l1_ways = 1, .l2_entries = 1, .l2_ways = 1},
    };
}

static void make_ideal(struct parameters *parameters, bool unbounded)
{
    parameters->hierarchy = flat_hierarchy(&parameters->hierarchy);
    parameters->access.alias = 0;
    if (unbounded) {
        parameters->core.in_order = false;
        parameters->core.reorder_buffer = parameters->core.scheduler = parameters->core.load_queue =
            MAX_QUEUE;
        parameters->core.store_queue = MAX_STORE_QUEUE;
        parameters->access.line_change = parameters->access.partial_word = 0;
    }
}

static void add_blocks(struct loop_simulation *simulation, const struct instruction *instructions,
                       size_t count)
{
    for (size_t start = 0, end = 1; start < count; end++) {
        const struct instruction *last = &instructions[end - 1];
        if (end < count && last->flow == FLOW_NEXT && last[1].address == instruction_end(last))
            continue;
        struct block *block = allocate(1, sizeof *block + (end - start) * sizeof *last);
        block->id = simulation->blocks.count;
        block->count = end - start;
        memcpy(block->instructions, instructions + start, block->count * sizeof *last);
        *array_push(&simulation->blocks) = block;
        start = end;
    }
}

static void lay_out_unrolled(struct loop_simulation *simulation, const struct loop *loop)
{
    size_t length = loop->body.count, count = 2 * simulation->rounds * length;
    struct instruction *copies = allocate(count, sizeof *copies);
    for (size_t i = 0; i < count; i++) {
        copies[i] = loop->body.items[i % length];
        if (i > 0)
            copies[i].address = instruction_end(&copies[i - 1]);
        copies[i].target = instruction_end(&copies[i]);
    }
    add_blocks(simulation, copies, count);
    free(copies);
}

static void lay_out_closed(struct loop_simulation *simulation, const struct loop *loop)
{
    size_t count = loop->body.count;
    struct instruction *round = allocate(count + 1, sizeof *round);
    memcpy(round, loop->body.items, count * sizeof *round);
    if (!flow_is_branch(round[count - 1].flow)) {
        round[count] = (struct instruction){.address = instruction_end(&round[count - 1]),
                                            .form = names_intern(&simulation->forms, "(closing jump)"),
                                            .length = CLOSING_JUMP_BYTES,
                                            .flow = FLOW_JUMP,
                                            .operation = OP_BRANCH};
        simulation->round_length = ++count;
    }
    round[count - 1].target = round[0].address;
    add_blocks(simulation, round, count);
    free(round);
}

void loop_simulation_open(struct loop_simulation *simulation, const struct model *model,
                          const struct loop *loop, enum loop_shape shape)
{
    *simulation = (struct loop_simulation){
        .model = model,
        .shape = shape,
        .round_length = loop->body.count,
        .rounds = roundup(howmany(SETTLING_INSTRUCTIONS, loop->body.count), ALIGNMENT_PERIOD),
    };
    if (shape == LOOP_UNROLLED)
        lay_out_unrolled(simulation, loop);
    else
        lay_out_closed(simulation, loop);
}

void loop_simulation_close(struct loop_simulation *simulation)
{
    array_each(block, &simulation->blocks)
        free(*block);
    free(simulation->blocks.items);
    names_clear(&simulation->forms);
}

const struct instruction *loop_simulation_instruction(const struct loop_simulation *simulation, size_t index)
{
    struct block *const *block = simulation->blocks.items;
    for (; index >= (*block)->count; block++)
        index -= (*block)->count;
    return &(*block)->instructions[index];
}

struct stages {
    struct addresses addresses;
    struct annotator *annotator;
    struct outcomes outcomes;
    struct pipeline *pipeline;
    struct timed_batch timed;
};

/* Runs the block, and returns the slots of its instructions from `first` on. */
static uint64_t run_block(struct stages *stages, const struct block *block, uint64_t next, size_t first)
{
    struct record *record =
        allocate(1, sizeof *record + block->count * MAX_INSTRUCTION_WORDS * sizeof(uint64_t));
    uint64_t *words = record->words;
    for (uint32_t i = 0; i < block->count; i++)
        words = addresses_follow(&stages->addresses, &block->instructions[i], words);
    /* It may have more words than a record can say, so it is a batch by itself, and claims none. */
    *record = (struct record){RECORD_BLOCK, .block_id = block->id, .block = block, .next = next};
    annotator_read(stages->annotator, record, record + 1, &stages->outcomes);
    pipeline_run(stages->pipeline, &stages->outcomes, &stages->timed);
    free(record);

    uint64_t slots = 0;
    array_each(stall, &stages->timed.stalls)
        slots += stall->instruction >= first ? (uint64_t)stall->amount : 0;
    for (size_t i = first; i < block->count; i++)
        slots += stages->outcomes.blocks.items->plan->fixed[i].retiring;
    return slots;
}

static uint64_t run_rounds(const struct loop_simulation *simulation, struct stages *stages)
{
    size_t half = simulation->rounds * simulation->round_length;
    uint64_t slots = 0;
    for (size_t done = 0, at = 0; done < 2 * half;) {
        const struct block *block = simulation->blocks.items[at];
        at = (at + 1) % simulation->blocks.count;
        bool is_last = at == 0 && simulation->shape == LOOP_UNROLLED;
        uint64_t next = is_last ? instruction_end(&block->instructions[block->count - 1])
                                : simulation->blocks.items[at]->instructions[0].address;
        slots += run_block(stages, block, next, half - MIN(half, done));
        done += block->count;
    }
    return slots;
}

uint64_t loop_simulation_time(const struct loop_simulation *simulation, enum plan_limits limits,
                              const struct instruction *slowed)
{
    struct parameters parameters = *model_parameters(simulation->model);
    make_ideal(&parameters, limits != ALL_LIMITS);
    struct planner planner = {simulation->model, limits, .slowed = slowed};
    struct annotator_options options = {.is_timed = true,
                                        .knows_all_code = simulation->shape == LOOP_UNROLLED};
    struct stages stages = {.annotator = annotator_open(&planner, &parameters, options),
                            .pipeline =
                                pipeline_open(&parameters, model_ports(simulation->model)->count, NULL)};
    addresses_init(&stages.addresses);
    uint64_t slots = run_rounds(simulation, &stages);

    addresses_release(&stages.addresses);
    outcomes_clear(&stages.outcomes);
    timed_batch_clear(&stages.timed);
    pipeline_close(stages.pipeline);
    annotator_close(stages.annotator);
    planner_release(&planner);
    uint64_t divisor = simulation->rounds * parameters.core.width;
    return (slots * MILLICYCLES + divisor / 2) / divisor;
}
