#include "timing/loop/loop.h"

#include <string.h>

#include "timing/loop/loop_simulation.h"

bool loop_append(struct loop *loop, struct decoder *decoder, const uint8_t *code, size_t size,
                 uint64_t address, struct error *error)
{
    for (size_t at = 0; at < size;) {
        struct instruction instruction;
        if (!decoder_decode(decoder, code + at, size - at, address + at, &instruction))
            return error_set(error, "there is no whole instruction at byte %zu", at);
        if (loop->body.count == MAX_LOOP_INSTRUCTIONS)
            return error_set(error, "it has more than the limit of %d instructions", MAX_LOOP_INSTRUCTIONS);
        *array_push(&loop->body) = instruction;
        at += instruction.length;
    }
    return true;
}

void loop_release(struct loop *loop)
{
    free(loop->body.items);
}

static bool check_body(const struct loop *loop, struct error *error)
{
    if (loop->body.count == 0)
        return error_set(error, "it has no instructions");
    array_each(instruction, &loop->body) {
        enum flow flow = instruction->flow;
        if (flow == FLOW_TRAP)
            return error_set(error, "%s always raises a signal", instruction->form->text);
        if (loop->shape == LOOP_UNROLLED &&
            (flow == FLOW_RETURN || flow == FLOW_INDIRECT_JUMP || flow == FLOW_INDIRECT_CALL))
            return error_set(error, "%s goes somewhere unknown, so it cannot be unrolled",
                             instruction->form->text);
    }
    return true;
}

bool loop_time(const struct model *model, const struct loop *loop, uint64_t *millicycles, struct error *error)
{
    if (!check_body(loop, error))
        return false;
    struct loop_simulation simulation;
    loop_simulation_open(&simulation, model, loop, loop->shape);
    *millicycles = loop_simulation_time(&simulation, ALL_LIMITS, NULL);
    loop_simulation_close(&simulation);
    return true;
}

/* An instruction is on the longest chain if making it slower makes the chain longer. */
static void find_chain(const struct model *model, const struct loop *loop, struct loop_analysis *analysis)
{
    struct loop_simulation closed;
    loop_simulation_open(&closed, model, loop, LOOP_CLOSED);
    uint64_t chain = analysis->bounds[BOUND_DEPENDENCY] =
        loop_simulation_time(&closed, ONLY_DEPENDENCES, NULL);
    for (size_t i = 0; chain > 0 && i < loop->body.count; i++) {
        uint64_t slowed =
            loop_simulation_time(&closed, ONLY_DEPENDENCES, loop_simulation_instruction(&closed, i));
        analysis->on_chain[i] = slowed > chain + MILLICYCLES / 10;
    }
    loop_simulation_close(&closed);
}

struct work {
    uint32_t ports, cycles;
    size_t instruction;
};

/* What code asks of the renamer and the ports. */
struct demand {
    unsigned slots;
    ARRAY(struct work) work;
};

static void add_work(struct demand *demand, uint32_t ports, uint32_t cycles, size_t instruction)
{
    if (ports)
        *array_push(&demand->work) = (struct work){ports, cycles, instruction};
}

/* `index` is that of the uop's instruction in the loop's body. */
static void add_demand(struct demand *demand, const struct uop *uop, size_t index)
{
    demand->slots += uop->slots;
    if (uop->flags & UOP_LOADS)
        add_work(demand, ports_reversed(uop->load.ports), uop->load.turns, index);
    if (uop->flags & UOP_STORES) {
        add_work(demand, ports_reversed(uop->store.ports), 1, index);
        add_work(demand, ports_reversed(uop->store.data_ports), uop->store.turns, index);
    }
    if (!(uop->flags & UOP_MORE_USES))
        add_work(demand, ports_reversed(uop->ports), 1, index);
    else
        for (unsigned i = 0; i < uop->cost->use_count; i++)
            add_work(demand, uop->cost->uses[i].ports, uop->cost->uses[i].cycles, index);
}

static struct demand demand_of(const struct loop_simulation *simulation)
{
    struct demand demand = {0};
    struct planner planner = {.model = simulation->model};
    size_t first = 0;
    array_each(block, &simulation->blocks) {
        struct plan *plan = plan_compile(&planner, *block);
        for (const struct uop *uop = plan->uops; uop < plan->uops + plan->uop_count; uop++)
            add_demand(&demand, uop, (first + uop->instruction) % simulation->round_length);
        first += (*block)->count;
        plan_free(plan);
    }
    planner_release(&planner);
    return demand;
}

/* The time that the ports need for the work that no others can do. */
static uint64_t port_time(const struct demand *demand, uint32_t ports)
{
    uint64_t cycles = 0;
    array_each(work, &demand->work)
        cycles += (work->ports & ~ports) == 0 ? work->cycles : 0;
    return cycles * MILLICYCLES / __builtin_popcount(ports);
}

/* Starts from each set that some work needs, and widens it for as long as that makes it busier. */
static uint32_t busiest_ports(const struct demand *demand)
{
    uint32_t busiest = 0;
    struct map tried = {0};
    array_each(work, &demand->work) {
        if (map_get(&tried, work->ports))
            continue;
        map_put(&tried, work->ports, work);
        uint32_t ports = work->ports;
        array_each(other, &demand->work)
            if ((other->ports & ~ports) && port_time(demand, ports | other->ports) > port_time(demand, ports))
                ports |= other->ports;
        if (!busiest || port_time(demand, ports) > port_time(demand, busiest))
            busiest = ports;
    }
    map_clear(&tried);
    return busiest;
}

static void weigh_demand(const struct loop_simulation *simulation, const struct loop *loop,
                         struct loop_analysis *analysis)
{
    const struct model *model = simulation->model;
    struct demand all = demand_of(simulation), last = {0};

    /* Of unrolled copies, the last stands for them all. */
    size_t copies = loop->shape == LOOP_UNROLLED ? 2 * simulation->rounds : 1;
    last.work.count = howmany(all.work.count, copies);
    last.work.items = all.work.items ? all.work.items + all.work.count - last.work.count : NULL;
    analysis->slots = howmany(all.slots, copies);
    analysis->bounds[BOUND_WIDTH] =
        (uint64_t)analysis->slots * MILLICYCLES / model_parameters(model)->core.width;

    uint32_t ports = busiest_ports(&last);
    analysis->ports = ports_format(model_ports(model), ports);
    analysis->port_count = __builtin_popcount(ports);
    analysis->bounds[BOUND_PORTS] = ports ? port_time(&last, ports) : 0;
    array_each(work, &last.work)
        if ((work->ports & ~ports) == 0 && work->instruction < loop->body.count)
            analysis->on_ports[work->instruction] = true;
    free(all.work.items);
}

bool loop_analyse(const struct model *model, const struct loop *loop, struct loop_analysis *analysis,
                  struct error *error)
{
    *analysis = (struct loop_analysis){0};
    if (!loop_time(model, loop, &analysis->millicycles, error))
        return false;
    find_chain(model, loop, analysis);
    struct loop_simulation simulation;
    loop_simulation_open(&simulation, model, loop, loop->shape);
    weigh_demand(&simulation, loop, analysis);
    analysis->bounds[BOUND_FRONTEND] = loop_simulation_time(&simulation, ONLY_FRONT_END, NULL);
    loop_simulation_close(&simulation);

    for (enum loop_bound bound = 0; bound < BOUND_COUNT; bound++)
        if (analysis->bounds[bound] > analysis->bounds[analysis->bound])
            analysis->bound = bound;
    analysis->bound_is_tight = analysis->bounds[analysis->bound] * 10 >= analysis->millicycles * 9;
    return true;
}
