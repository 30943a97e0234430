#include "plan/plan.h"

#include <string.h>

#include "base/hash.h"
#include "base/memory.h"
#include "isa/isa.h"
#include "plan/groups.h"

struct form_cost {
    struct cost cost;
    bool guessed, needs_first_decoder, waits_for_destination;
};

/* One block being compiled. */
struct compiler {
    struct planner *planner;
    const struct parameters *parameters;
    uint8_t stack_pointer;
    bool stack_has_drifted; /* the stack engine holds an offset that the register lacks */
    uint32_t index;         /* of the instruction at hand */
    ARRAY(struct uop) uops;
};

void planner_release(struct planner *planner)
{
    map_free_values(&planner->forms);
}

static const struct form_cost *find_cost(struct planner *planner, const struct instruction *instruction)
{
    uint64_t key = hash_bytes(instruction->form->text, strlen(instruction->form->text));
    struct form_cost *form = map_get(&planner->forms, key);
    if (!form) {
        form = NEW(struct form_cost);
        form->guessed = !model_cost(planner->model, instruction, &form->cost);
        form->needs_first_decoder = model_needs_first_decoder(planner->model, instruction);
        form->waits_for_destination = model_waits_for_destination(planner->model, instruction);
        map_put(&planner->forms, key, form);
    }
    return form;
}

/* A role for a special case may be left out of a model, and then the general one serves. */
static uint32_t role_ports(const struct model *model, bool is_special, enum role special, enum role general)
{
    uint32_t ports = is_special ? model_role_ports(model, special) : 0;
    return ports_reversed(ports ? ports : model_role_ports(model, general));
}

static struct uop_access plan_access(const struct model *model, const struct instruction *instruction,
                                     const struct access *access)
{
    const struct access_parameters *parameters = &model_parameters(model)->access;
    bool vector = instruction->traits & TRAIT_VECTOR, indexed = access->index != NO_REGISTER;
    /* Renaming can stand in for a move of a whole register, but not for an operand of other work. */
    bool is_whole_move = !vector && access->size >= 4 &&
                         (instruction->operation == OP_MOVE || instruction->access_count > 1 ||
                          instruction->flow == FLOW_RETURN);
    const struct isa_descriptor *isa = isa_describe(model_isa(model));
    bool on_stack = access->base == isa->stack_pointer && !indexed;
    bool in_frame = on_stack || (access->base == isa->frame_pointer && !indexed && access->displacement < 0);
    uint32_t port_bytes = access_kind_writes(access->kind) ? parameters->store_bytes : parameters->load_bytes;
    struct uop_access planned = {
        .size = MAX(access->size, 1),
        .base = access->base,
        .index = access->index,
        .turns = MIN(howmany(MAX(access->size, 1U), port_bytes), UINT8_MAX),
        .vector = vector,
        .renamable = parameters->renames && is_whole_move && access->base != NO_REGISTER &&
                     (in_frame || !parameters->renames_only_stack),
        .predictable = parameters->predicted_reloads && is_whole_move,
        .on_stack = on_stack,
    };
    if (access_kind_writes(access->kind)) {
        planned.ports = role_ports(model, indexed, ROLE_INDEXED_STORE_ADDRESS, ROLE_STORE_ADDRESS);
        planned.data_ports = role_ports(model, vector, ROLE_VECTOR_STORE_DATA, ROLE_STORE_DATA);
    } else {
        planned.ports = role_ports(model, vector, ROLE_VECTOR_LOAD, ROLE_LOAD);
        planned.latency = vector ? parameters->vector_latency : indexed ? parameters->indexed_latency : 0;
    }
    return planned;
}

static bool is_special(const struct core_parameters *core, const struct instruction *instruction)
{
    if (instruction->operation == OP_SYSTEM || instruction->operation == OP_FENCE ||
        instruction->flow == FLOW_SYSTEM_CALL ||
        (instruction->traits & TRAIT_ATOMIC && !core->atomic_overlaps))
        return true;
    for (unsigned i = 0; i < instruction->access_count; i++) {
        const struct access *access = &instruction->accesses[i];
        bool plain_load = access->kind == ACCESS_READ && i == 0;
        bool plain_store = access->kind == ACCESS_WRITE && i + 1 == instruction->access_count;
        if (access->spans || !(plain_load || plain_store))
            return true;
    }
    return false;
}

static void plan_accesses(const struct compiler *compiler, const struct instruction *instruction,
                          struct uop *uop)
{
    bool special = is_special(&compiler->parameters->core, instruction);
    uop->flags |= special ? UOP_SPECIAL : 0;
    if (instruction->access_count == 1 && instruction->accesses[0].spans &&
        instruction->traits & TRAIT_VECTOR && instruction->operation != OP_SYSTEM)
        uop->flags |=
            access_kind_writes(instruction->accesses[0].kind) ? UOP_STORES_PIECES : UOP_LOADS_PIECES;
    for (unsigned i = 0; i < instruction->access_count; i++) {
        const struct access *access = &instruction->accesses[i];
        bool writes = access_kind_writes(access->kind);
        struct uop_access *planned = special ? &uop->accesses[i] : writes ? &uop->store : &uop->load;
        *planned = plan_access(compiler->planner->model, instruction, access);
        uop->flags |= special ? 0 : writes ? UOP_STORES : UOP_LOADS;
    }
}

/* Adds a uop of no slots, ports or time, which passes up to UOP_REGISTERS registers on to others. */
static struct uop *add_uop(struct compiler *compiler, const uint8_t *sources, size_t source_count,
                           const uint8_t *destinations, size_t destination_count)
{
    struct uop *uop = array_push(&compiler->uops);
    uop->instruction = compiler->index;
    memset(uop->destinations, SINK_REGISTER, UOP_REGISTERS);
    memcpy(uop->sources, sources, MIN(source_count, UOP_REGISTERS));
    memcpy(uop->destinations, destinations, MIN(destination_count, UOP_REGISTERS));
    return uop;
}

static void add_increment(struct compiler *compiler, uint8_t number, uint16_t slots)
{
    struct uop *uop = add_uop(compiler, &number, 1, &number, 1);
    uop->ports = ports_reversed(model_role_ports(compiler->planner->model, ROLE_STEP));
    uop->latency = 1;
    uop->slots = slots;
}

static void add_copy(struct compiler *compiler, uint8_t from, uint8_t to)
{
    add_uop(compiler, &from, 1, &to, 1);
}

/* Renaming does this, in no time. */
static void rotate_stack(struct compiler *compiler, bool pushes)
{
    uint8_t top = isa_describe(model_isa(compiler->planner->model))->register_stack,
            bottom = top + REGISTER_STACK_DEPTH - 1;
    for (uint8_t i = 0; i < REGISTER_STACK_DEPTH - 1; i++)
        add_copy(compiler, pushes ? bottom - i - 1 : top + i + 1, pushes ? bottom - i : top + i);
}

static void add_swap(struct compiler *compiler, const uint8_t registers[2])
{
    add_uop(compiler, registers, 1, &(uint8_t){SCRATCH_REGISTER}, 1)->slots = 1;
    add_copy(compiler, registers[1], registers[0]);
    add_copy(compiler, SCRATCH_REGISTER, registers[1]);
}

static bool reads_register(const struct instruction *instruction, uint8_t number)
{
    for (unsigned i = 0; i < instruction->access_count; i++) {
        const struct access *access = &instruction->accesses[i];
        bool implied = (instruction->traits & TRAIT_STACK_STEP) && instruction->access_count == 1;
        if (!implied && (access->base == number || access->index == number))
            return true;
    }
    return memchr(instruction->sources, number, instruction->source_count);
}

/* The engine's state is taken to be clean at the start of a block. */
static void follow_stack_engine(struct compiler *compiler, const struct instruction *instruction)
{
    if (compiler->stack_has_drifted && reads_register(instruction, compiler->stack_pointer)) {
        add_increment(compiler, compiler->stack_pointer, 1);
        compiler->stack_has_drifted = false;
    }
    if (memchr(instruction->destinations, compiler->stack_pointer, instruction->destination_count))
        compiler->stack_has_drifted = false;
    else if (instruction->traits & TRAIT_STACK_STEP)
        compiler->stack_has_drifted = true;
}

static bool is_eliminated(const struct core_parameters *core, const struct instruction *instruction)
{
    if (instruction->traits & TRAIT_REGISTER_COPY)
        return instruction->traits & TRAIT_VECTOR ? core->eliminates_vector_moves : core->eliminates_moves;
    if (instruction->traits & TRAIT_ZERO_IDIOM)
        return core->eliminates_zeroing;
    return (instruction->traits & TRAIT_ADD_CONSTANT) && core->folds_constants;
}

static uint16_t count_slots(const struct core_parameters *core, const struct instruction *instruction,
                            const struct cost *cost)
{
    bool splits = core->splits_indexed && (instruction->traits & TRAIT_SPLITS_IF_INDEXED) &&
                  instruction->accesses[0].index != NO_REGISTER;
    return MIN(MAX(cost->micro_ops, 1) + splits, INT16_MAX);
}

/* Without the direction at hand, a backward branch is taken to be a loop's. */
static uint32_t branch_ports(const struct compiler *compiler, const struct instruction *branch,
                             uint32_t usual)
{
    bool likely_taken = branch->flow != FLOW_BRANCH || branch->target <= branch->address;
    uint32_t ports = model_role_ports(compiler->planner->model, ROLE_TAKEN_BRANCH);
    return ports_reversed(likely_taken && ports ? ports : usual);
}

/* Lists the sources of the main uop, after adding uops that merge any that do not fit. The list may have one
 * already. */
static size_t gather_sources(struct compiler *compiler, const struct instruction *instruction,
                             uint8_t held_back, uint8_t sources[MAX_SOURCES + 1])
{
    size_t count = sources[0] != NO_REGISTER;
    for (unsigned i = 0; i < instruction->source_count; i++)
        if (instruction->sources[i] != held_back)
            sources[count++] = instruction->sources[i];

    while (count > UOP_REGISTERS) {
        count -= UOP_REGISTERS;
        add_uop(compiler, sources + count, UOP_REGISTERS, &(uint8_t){SCRATCH_REGISTER}, 1);
        sources[count++] = SCRATCH_REGISTER;
    }
    return count;
}

static void set_uses(struct uop *uop, const struct cost *cost)
{
    uop->ports = cost->use_count ? ports_reversed(cost->uses[0].ports) : 0;
    if (cost->use_count > 1 || (cost->use_count && cost->uses[0].cycles > 1))
        uop->flags |= UOP_MORE_USES;
}

/* Adds the uops of one instruction, and returns the index of its main one. */
static size_t add_instruction(struct compiler *compiler, const struct instruction *instruction,
                              const struct form_cost *form, bool runs_with_previous)
{
    const struct core_parameters *core = &compiler->parameters->core;
    const struct cost *cost = &form->cost;
    if (core->stack_sync)
        follow_stack_engine(compiler, instruction);

    bool is_free = runs_with_previous || is_eliminated(core, instruction);
    bool accumulates = instruction->accumulator && cost->accumulator_latency < cost->latency && !is_free;
    bool is_ordered = instruction->traits & TRAIT_ATOMIC && core->atomic_overlaps;
    uint8_t sources[MAX_SOURCES + 1] = {is_ordered                    ? ORDER_REGISTER
                                        : form->waits_for_destination ? instruction->destinations[0]
                                                                      : NO_REGISTER};
    size_t source_count =
        gather_sources(compiler, instruction, accumulates ? instruction->accumulator : NO_REGISTER, sources);

    size_t main = compiler->uops.count, count = instruction->destination_count;
    const uint8_t *destinations = instruction->destinations;
    struct uop *uop = accumulates ? add_uop(compiler, sources, source_count, &(uint8_t){SCRATCH_REGISTER}, 1)
                                  : add_uop(compiler, sources, source_count, destinations, count);
    uop->cost = cost;
    uop->slots = runs_with_previous ? 0 : is_free ? 1 : count_slots(core, instruction, cost);
    plan_accesses(compiler, instruction, uop);
    if (!is_free) {
        uop->latency = cost->latency - (accumulates ? cost->accumulator_latency : 0);
        set_uses(uop, cost);
    }
    if (instruction->operation == OP_BRANCH && cost->use_count == 1 && !is_free)
        uop->ports = branch_ports(compiler, instruction, cost->uses[0].ports);

    if (accumulates)
        add_uop(compiler, (uint8_t[]){SCRATCH_REGISTER, instruction->accumulator}, 2, destinations, count)
            ->latency = cost->accumulator_latency;
    if (is_ordered)
        add_uop(compiler, &(uint8_t){ORDER_REGISTER}, 1, &(uint8_t){ORDER_REGISTER}, 1)->latency =
            core->atomic;
    for (size_t done = UOP_REGISTERS; done < count; done += UOP_REGISTERS)
        add_uop(compiler, destinations, 1, destinations + done, count - done);
    if (instruction->stepped && !(core->stack_engine && (instruction->traits & TRAIT_STACK_STEP)))
        add_increment(compiler, instruction->stepped, 0);
    return main;
}

/* A fused branch lends the pair its port, and is otherwise gone. */
static void fuse_branch(struct compiler *compiler, struct uop *first, const struct instruction *branch,
                        const struct cost *cost)
{
    if (cost->use_count)
        first->ports = branch_ports(compiler, branch, cost->uses[0].ports);
    first->latency = MAX(first->latency, cost->latency);
}

static struct fixed_cost count_events(const struct instruction *instruction, bool guessed)
{
    struct fixed_cost fixed = {.instructions = 1, .guessed = guessed};
    for (unsigned i = 0; i < instruction->access_count; i++) {
        fixed.loads += instruction->accesses[i].kind == ACCESS_READ;
        fixed.stores += access_kind_writes(instruction->accesses[i].kind);
    }
    fixed.branches = flow_is_branch(instruction->flow);
    return fixed;
}

static size_t add_with_rotation(struct compiler *compiler, const struct instruction *instruction,
                                const struct form_cost *form, bool runs_with_previous)
{
    enum rotation rotation = instruction->rotation;
    if (rotation == ROTATE_SWAP && instruction->source_count == 2) {
        add_swap(compiler, instruction->sources);
        return compiler->uops.count - 1;
    }
    if (rotation == ROTATE_PUSH)
        rotate_stack(compiler, true);
    size_t main = add_instruction(compiler, instruction, form, runs_with_previous);
    for (int pops = rotation == ROTATE_POP_TWICE ? 2 : rotation == ROTATE_POP; pops > 0; pops--)
        rotate_stack(compiler, false);
    return main;
}

static void add_instructions(struct compiler *compiler, const struct block *block, struct fixed_cost *fixed,
                             struct delivery *deliveries)
{
    size_t main = 0;
    for (uint32_t i = 0; i < block->count; i++) {
        const struct instruction *instruction = &block->instructions[i];
        const struct form_cost *form = find_cost(compiler->planner, instruction);
        bool fused =
            i > 0 && deliveries[i - 1].micro_ops > 0 &&
            (instruction[-1].fuses_before & instruction->fuses_after & compiler->parameters->core.fusion);
        compiler->index = i;
        fixed[i] = block->is_partial ? (struct fixed_cost){0} : count_events(instruction, form->guessed);
        deliveries[i].micro_ops = fused ? 0 : MAX(form->cost.micro_ops, 1);
        deliveries[i].needs_first_decoder = form->needs_first_decoder;
        if (fused && instruction->flow == FLOW_BRANCH)
            fuse_branch(compiler, &compiler->uops.items[main], instruction, &form->cost);
        else
            main = add_with_rotation(compiler, instruction, form, fused);
    }
}

static void list_accesses(struct plan *plan, const struct block *block, const struct core_parameters *core)
{
    ARRAY(struct plan_access) accesses = {0};
    (void)array_reserve(&accesses, 1); /* so that even an empty list has an end to point at */
    for (uint32_t i = 0; i < block->count; i++) {
        const struct instruction *instruction = &block->instructions[i];
        for (const struct access *access = instruction->accesses;
             access < instruction->accesses + instruction->access_count; access++)
            *array_push(&accesses) = (struct plan_access){instruction->address,
                                                          i,
                                                          MAX(access->size, 1),
                                                          access->kind,
                                                          access->spans,
                                                          instruction->operation == OP_STRING,
                                                          is_special(core, instruction)};
    }
    plan->accesses = accesses.items;
    plan->access_count = accesses.count;
}

static void drop_ports(struct uop *uop)
{
    uop->ports = 0;
    for (struct uop_access *access = uop->accesses; access < uop->accesses + MAX_ACCESSES; access++)
        access->ports = access->data_ports = 0;
}

static void relieve(struct uop *uop, const uint8_t *reliefs)
{
    if (reliefs[uop->instruction] & (RELIEF_OF_PORTS | RELIEF_OF_WORK))
        drop_ports(uop);
    if (reliefs[uop->instruction] & RELIEF_OF_WORK)
        uop->slots = uop->latency = 0;
    if (*reliefs & RELIEF_OF_FETCH)
        memset(uop->delivered, 0, sizeof uop->delivered);
}

/* Each uop keeps its registers, addresses and latency. */
static void keep_only_dependences(struct plan *plan, const struct instruction *slowed)
{
    plan->fetch = (struct fetch_plan){0};
    plan->branch.flow = FLOW_NEXT;
    for (struct uop *uop = plan->uops; uop < plan->uops + plan->uop_count; uop++) {
        uop->slots = 0;
        drop_ports(uop);
        memset(uop->delivered, 0, sizeof uop->delivered);
        uop->latency += &plan->block->instructions[uop->instruction] == slowed;
    }
}

static void keep_only_front_end(struct plan *plan)
{
    plan->access_count = 0;
    for (struct uop *uop = plan->uops; uop < plan->uops + plan->uop_count; uop++) {
        struct uop bare = {.instruction = uop->instruction};
        memset(bare.destinations, SINK_REGISTER, sizeof bare.destinations);
        memcpy(bare.delivered, uop->delivered, sizeof bare.delivered);
        *uop = bare;
    }
}

struct plan *plan_compile(struct planner *planner, const struct block *block)
{
    struct compiler compiler = {
        .planner = planner,
        .parameters = model_parameters(planner->model),
        .stack_pointer = isa_describe(model_isa(planner->model))->stack_pointer,
    };
    struct fixed_cost *fixed = allocate(block->count, sizeof *fixed);
    struct delivery *deliveries = allocate(block->count, sizeof *deliveries);
    add_instructions(&compiler, block, fixed, deliveries);

    struct plan *plan = allocate(1, sizeof *plan + compiler.uops.count * sizeof *plan->uops);
    plan->block = block;
    plan->block_id = block->id;
    plan->address = block->instructions[0].address;
    const struct instruction *last = &block->instructions[block->count - 1];
    plan->branch = (struct branch){last->address, instruction_end(last), last->target, last->flow};
    plan->first_line = block->instructions[0].address / compiler.parameters->hierarchy.line_size;
    plan->last_line = (plan->branch.end - 1) / compiler.parameters->hierarchy.line_size;
    plan->last_instruction = block->count - 1;
    plan->fixed = fixed;
    plan->fetch = delivery_plan(compiler.parameters, block, deliveries);
    array_each(uop, &compiler.uops) {
        memcpy(uop->delivered, deliveries[uop->instruction].slot, sizeof uop->delivered);
        if (planner->reliefs)
            relieve(uop, planner->reliefs);
        fixed[uop->instruction].retiring += planner->limits == ALL_LIMITS ? uop->slots : 0;
        plan->places += MAX(uop->slots, 1);
        plan->uops[plan->uop_count++] = *uop;
    }
    if (planner->reliefs && *planner->reliefs & RELIEF_OF_FETCH)
        plan->fetch = (struct fetch_plan){0};
    list_accesses(plan, block, &compiler.parameters->core);
    if (planner->limits == ONLY_DEPENDENCES)
        keep_only_dependences(plan, planner->slowed);
    else if (planner->limits == ONLY_FRONT_END)
        keep_only_front_end(plan);
    groups_form(plan, &compiler.parameters->core);
    free(compiler.uops.items);
    free(deliveries);
    return plan;
}

void plan_free(struct plan *plan)
{
    if (!plan)
        return;
    free(plan->fixed);
    free(plan->accesses);
    free(plan);
}
