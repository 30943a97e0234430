#include "plan/delivery.h"

/* Microcode comes at this rate on every core that has it. */
enum { MICROCODE_WIDTH = 4 };

static bool is_microcoded(const struct frontend_parameters *frontend, unsigned micro_ops)
{
    return micro_ops > frontend->microcode_above;
}

static uint32_t microcode_cycles(const struct frontend_parameters *frontend, unsigned micro_ops)
{
    return frontend->microcode_switch + howmany(micro_ops, MICROCODE_WIDTH);
}

static uint64_t last_line(const struct parameters *parameters, const struct instruction *instruction)
{
    return (instruction_end(instruction) - 1) / parameters->hierarchy.line_size;
}

/* The op cache reads from one line of code a cycle, and keeps an instruction with the line that it ends in.
 * Returns the block's duration. */
static uint32_t plan_op_cache(const struct parameters *parameters, const struct block *block,
                              struct delivery *deliveries)
{
    const struct frontend_parameters *frontend = &parameters->frontend;
    uint32_t rate = frontend->op_cache_width, width = parameters->core.width;
    uint64_t place = 0; /* in micro-ops, counting the places that go unused */
    uint64_t line = block->instructions[0].address / parameters->hierarchy.line_size;
    for (uint32_t i = 0; i < block->count; i++) {
        unsigned micro_ops = deliveries[i].micro_ops;
        uint64_t own_line = last_line(parameters, &block->instructions[i]);
        if (own_line != line) {
            place = roundup(MAX(place, 1), rate) + (micro_ops == 0);
            line = own_line;
        }
        deliveries[i].slot[PATH_OP_CACHE] = place * width / rate;
        if (is_microcoded(frontend, micro_ops))
            place = roundup(place, rate) + (uint64_t)microcode_cycles(frontend, micro_ops) * rate;
        else
            place += micro_ops;
    }
    return howmany(place * width, rate);
}

/* Finds where instructions end, in one aligned chunk of code a cycle. */
struct predecoder {
    uint64_t chunk;
    uint32_t cycle, found;
};

/* Returns the cycle in which the instruction is found. */
static uint32_t predecode(struct predecoder *predecoder, const struct frontend_parameters *frontend,
                          const struct instruction *instruction)
{
    uint64_t chunk = (instruction_end(instruction) - 1) / frontend->fetch_bytes;
    bool is_full = predecoder->found == frontend->predecoders;
    if (chunk != predecoder->chunk) {
        /* One that only begins in the old chunk must be looked at there too, once its opcode is in. */
        uint64_t opcode_chunk = (instruction->address + instruction->opcode_offset) / frontend->fetch_bytes;
        predecoder->cycle += chunk - predecoder->chunk + (is_full && opcode_chunk == predecoder->chunk);
        predecoder->chunk = chunk;
        predecoder->found = 0;
    } else if (is_full) {
        predecoder->cycle++;
        predecoder->found = 0;
    }
    if (instruction->traits & TRAIT_LENGTH_CHANGING)
        predecoder->cycle += frontend->length_change;
    predecoder->found++;
    return predecoder->cycle;
}

/* The instructions that are decoded in one cycle. */
struct decode_group {
    uint32_t cycle, size, room;
};

/* Returns the cycle in which an instruction that was found in cycle `found` is decoded. */
static uint32_t decode(struct decode_group *group, const struct frontend_parameters *frontend, uint32_t found,
                       const struct delivery *delivery)
{
    unsigned micro_ops = delivery->micro_ops;
    bool is_complex = micro_ops > frontend->simple_micro_ops || delivery->needs_first_decoder;
    if (found > group->cycle || group->room == 0 || (is_complex && group->size > 0))
        *group = (struct decode_group){MAX(found, group->cycle + 1), 0, frontend->decoders};

    uint32_t cycle = group->cycle;
    group->size++;
    if (is_microcoded(frontend, micro_ops)) {
        group->cycle += microcode_cycles(frontend, micro_ops) - 1;
        group->room = 0;
    } else {
        /* Together the decoders put out one micro-op more than there are of them. */
        group->room -= MIN(group->room, is_complex ? MAX(micro_ops - 1, 1U) : 1);
    }
    return cycle;
}

static uint32_t plan_decoders(const struct parameters *parameters, const struct block *block,
                              struct delivery *deliveries)
{
    const struct frontend_parameters *frontend = &parameters->frontend;
    struct predecoder predecoder = {.chunk = block->instructions[0].address / frontend->fetch_bytes};
    struct decode_group group = {.room = frontend->decoders};
    for (uint32_t i = 0; i < block->count; i++) {
        uint32_t found = predecode(&predecoder, frontend, &block->instructions[i]);
        uint32_t cycle = group.cycle;
        if (deliveries[i].micro_ops)
            cycle = decode(&group, frontend, found, &deliveries[i]);
        deliveries[i].slot[PATH_DECODERS] = cycle * parameters->core.width;
    }
    return (MAX(group.cycle, predecoder.cycle) + 1) * parameters->core.width;
}

/* Intel's microcode for the jump erratum keeps such a branch, with whatever it fuses with, out of the op
 * cache. */
static bool is_kept_out(const struct frontend_parameters *frontend, const struct block *block,
                        const struct delivery *deliveries)
{
    enum { WINDOW = 32 };
    const struct instruction *last = &block->instructions[block->count - 1];
    const struct instruction *first = deliveries[block->count - 1].micro_ops ? last : last - 1;
    return frontend->jump_erratum && last->flow >= FLOW_BRANCH && last->flow <= FLOW_RETURN &&
           first->address / WINDOW != instruction_end(last) / WINDOW;
}

static void count_places(const struct parameters *parameters, const struct block *block,
                         const struct delivery *deliveries, struct fetch_plan *plan)
{
    const struct frontend_parameters *frontend = &parameters->frontend;
    uint32_t entry = MAX(frontend->op_cache_entry, 1);
    for (uint32_t i = 0; i < block->count; i++) {
        unsigned micro_ops = deliveries[i].micro_ops;
        if (i > 0 && last_line(parameters, &block->instructions[i]) !=
                         last_line(parameters, &block->instructions[i - 1]))
            plan->places = roundup(plan->places, entry);
        micro_ops = is_microcoded(frontend, micro_ops) ? frontend->microcode_above : micro_ops;
        plan->micro_ops += micro_ops;
        plan->places += micro_ops;
    }
    plan->taken_waste = roundup(plan->places, entry) - plan->places;
}

static uint32_t taken_gap(const struct frontend_parameters *frontend, const struct block *block)
{
    enum flow flow = block->instructions[block->count - 1].flow;
    return MAX(frontend->taken_branch, flow == FLOW_BRANCH || flow == FLOW_JUMP ? 0 : frontend->call_branch);
}

struct fetch_plan delivery_plan(const struct parameters *parameters, const struct block *block,
                                struct delivery *deliveries)
{
    struct fetch_plan plan = {.duration = {[PATH_OP_CACHE] = plan_op_cache(parameters, block, deliveries),
                                           [PATH_DECODERS] = plan_decoders(parameters, block, deliveries)}};
    if (is_kept_out(&parameters->frontend, block, deliveries)) {
        plan.duration[PATH_OP_CACHE] = plan.duration[PATH_DECODERS];
        for (uint32_t i = 0; i < block->count; i++)
            deliveries[i].slot[PATH_OP_CACHE] = deliveries[i].slot[PATH_DECODERS];
    }
    plan.taken_gap = hundredths_to_slots(taken_gap(&parameters->frontend, block), parameters->core.width);

    count_places(parameters, block, deliveries, &plan);
    return plan;
}
