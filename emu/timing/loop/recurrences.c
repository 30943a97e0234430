#include "timing/loop/recurrences.h"

/* A dependence counts if it is there for one in so many executions. */
enum { RARITY = 8 };

enum way { BY_VALUE, BY_ADDRESS, BY_MEMORY };

struct edge {
    struct node *producer;
    enum way way;
    uint8_t number; /* of the register */
    uint64_t count;
};

struct node {
    uint32_t id;
    const struct instruction *instruction;
    uint64_t executions;
    ARRAY(struct edge) inputs;
    size_t order, lowest;   /* for Tarjan's search, from 1 */
    struct node *component; /* its root, once that is known */
};

struct dependences {
    const struct trials *trials;
    const slice_code_list *code;
    const struct subject *subject;
    struct map node_of;
    ARRAY(struct node *) nodes, stack;
    size_t searched;
    struct recurrences found;
};

/* Who wrote what last, in one slice. NULL stands for code outside the subject. */
struct writers {
    struct node *of_register[REGISTER_COUNT];
    bool is_loaded[REGISTER_COUNT];
    struct {
        struct node *node;
        uint16_t size;
    } stores[MAX_STORE_QUEUE];
    size_t store_count;
};

struct dependences *dependences_open(const struct trials *trials, const slice_code_list *code,
                                     const struct subject *subject)
{
    struct dependences *dependences = NEW(struct dependences);
    *dependences = (struct dependences){trials, code, .subject = subject};
    return dependences;
}

static struct node *node_of(struct dependences *dependences, uint32_t id)
{
    struct node *node = map_get(&dependences->node_of, id);
    if (!node) {
        map_put(&dependences->node_of, id, node = *array_push(&dependences->nodes) = NEW(struct node));
        *node = (struct node){id, .instruction = trials_instruction(dependences->trials, id)};
    }
    return node;
}

static void add_edge(struct node *consumer, struct node *producer, enum way way, uint8_t number)
{
    if (!consumer || !producer)
        return;
    size_t at = 0;
    const struct edge *edges = consumer->inputs.items;
    while (at < consumer->inputs.count &&
           (edges[at].producer != producer || edges[at].way != way || edges[at].number != number))
        at++;
    if (at == consumer->inputs.count)
        *array_push(&consumer->inputs) = (struct edge){producer, way, .number = number};
    consumer->inputs.items[at].count++;
}

static void follow_access(struct writers *writers, struct node *node, const struct plan_access *access,
                          struct outcome_cursor *cursor)
{
    const struct access_outcome *outcome = cursor->access;
    outcome_cursor_pass(cursor, access);
    if (access->kind == ACCESS_READ && !access->spans && outcome->stores_since != NO_EARLIER_STORE) {
        size_t place = (writers->store_count - 1 - outcome->stores_since) % MAX_STORE_QUEUE;
        if (load_overlaps_store(outcome, access->size, writers->stores[place].size))
            add_edge(node, writers->stores[place].node, BY_MEMORY, NO_REGISTER);
    }
    if (access_is_queued_store(access, outcome->flags & OUTCOME_ABSENT)) {
        size_t place = writers->store_count++ % MAX_STORE_QUEUE;
        writers->stores[place].node = node;
        writers->stores[place].size = access->size;
    }
}

static void follow_registers(struct dependences *dependences, struct writers *writers, struct node *node,
                             const struct instruction *instruction)
{
    bool is_loaded = false;
    for (const struct access *access = instruction->accesses;
         access < instruction->accesses + instruction->access_count; access++) {
        add_edge(node, writers->of_register[access->base], BY_ADDRESS, access->base);
        add_edge(node, writers->of_register[access->index], BY_ADDRESS, access->index);
        dependences->found.has_indirection |=
            node && (writers->is_loaded[access->base] || writers->is_loaded[access->index]);
        is_loaded |= access->kind == ACCESS_READ;
    }
    for (const uint8_t *source = instruction->sources;
         source < instruction->sources + instruction->source_count; source++) {
        add_edge(node, writers->of_register[*source], BY_VALUE, *source);
        is_loaded |= writers->is_loaded[*source];
    }
    for (unsigned i = 0; i < instruction->destination_count; i++) {
        writers->of_register[instruction->destinations[i]] = node;
        writers->is_loaded[instruction->destinations[i]] = node && is_loaded;
    }
}

void dependences_add(struct dependences *dependences, const struct slice *slice)
{
    struct writers writers = {0};
    struct outcome_cursor cursor = {slice->accesses.items, slice->transfers.items};
    for (size_t at = 0; at < slice->blocks.count; at++) {
        const struct plan *plan = slice->blocks.items[at].plan;
        const uint32_t *ids = dependences->code->items[plan->block_id].instructions.items;
        outcome_cursor_pass_fetches(&cursor, &slice->blocks.items[at]);
        for (uint32_t i = 0, access = 0; i <= plan->last_instruction; i++) {
            bool is_own = subject_has_block(dependences->subject, slice, at) &&
                          dependences->subject->instructions[ids[i]];
            struct node *node = is_own ? node_of(dependences, ids[i]) : NULL;
            if (node)
                node->executions++;
            for (; access < plan->access_count && plan->accesses[access].instruction == i; access++)
                follow_access(&writers, node, &plan->accesses[access], &cursor);
            follow_registers(dependences, &writers, node, &plan->block->instructions[i]);
        }
    }
}

static bool is_usual(const struct node *consumer, const struct edge *edge)
{
    return edge->count * RARITY >= consumer->executions;
}

static bool is_copy(const struct instruction *instruction)
{
    return instruction->operation == OP_MOVE ||
           instruction->traits & (TRAIT_ADD_CONSTANT | TRAIT_REGISTER_COPY);
}

/* `ways` has a bit for each that its dependences take. */
static enum recurrence_kind classify(struct node *const *first, struct node *const *end, unsigned ways)
{
    if (ways & ~(1U << BY_VALUE))
        return ways & 1U << BY_ADDRESS ? RECURRENCE_OF_ADDRESS : RECURRENCE_IN_MEMORY;
    const struct instruction *step = NULL;
    size_t steps = 0;
    for (struct node *const *node = first; node < end; node++) {
        const struct instruction *instruction = (*node)->instruction;
        if (is_copy(instruction))
            continue;
        if (step &&
            strncmp(step->form->text, instruction->form->text, strcspn(step->form->text, " ") + 1) != 0)
            return RECURRENCE_OF_ARITHMETIC;
        step = instruction;
        steps++;
    }
    if (!step || (steps == 1 && (step->operation == OP_ALU || step->operation == OP_SHIFT ||
                                 step->operation == OP_VECTOR_ALU)))
        return RECURRENCE_OF_COUNTER;
    bool takes_term = step->access_count || (step->source_count > 1 && step->sources[0] != step->sources[1]);
    return !takes_term || step->operation == OP_DIVIDE || step->operation == OP_FLOAT_DIVIDE ||
                   step->operation == OP_CONVERT || step->operation == OP_COMPLEX
               ? RECURRENCE_OF_ARITHMETIC
               : RECURRENCE_OF_SUM;
}

/* Every cycle has a dependence on an instruction that comes no earlier in the code. */
static void add_component(struct dependences *dependences, struct node *const *first, struct node *const *end)
{
    unsigned ways = 0;
    change_list cuts = {0};
    for (struct node *const *node = first; node < end; node++)
        array_each(edge, &(*node)->inputs) {
            if (edge->producer->component != (*node)->component || !is_usual(*node, edge))
                continue;
            ways |= 1U << edge->way;
            if (edge->producer->id >= (*node)->id)
                *array_push(&cuts) = (struct change){
                    (*node)->id, edge->way == BY_MEMORY ? IDEAL_INDEPENDENT : 0, edge->number};
        }
    if (cuts.count) {
        struct recurrence *recurrence = &dependences->found.of[classify(first, end, ways)];
        recurrence->chains++;
        array_add_all(&recurrence->cuts, cuts.items, cuts.count);
        for (struct node *const *node = first; node < end; node++)
            *array_push(&recurrence->members) = (*node)->id;
    }
    free(cuts.items);
}

/* Tarjan's search for strongly connected components. */
static void search(struct dependences *dependences, struct node *node)
{
    size_t depth = dependences->stack.count;
    node->order = node->lowest = ++dependences->searched;
    *array_push(&dependences->stack) = node;
    array_each(edge, &node->inputs) {
        if (!is_usual(node, edge))
            continue;
        if (!edge->producer->order)
            search(dependences, edge->producer);
        if (!edge->producer->component)
            node->lowest = MIN(node->lowest, edge->producer->lowest);
    }
    if (node->lowest < node->order)
        return;
    for (size_t i = depth; i < dependences->stack.count; i++)
        dependences->stack.items[i]->component = node;
    add_component(dependences, dependences->stack.items + depth,
                  dependences->stack.items + dependences->stack.count);
    dependences->stack.count = depth;
}

static int rising(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

bool recurrence_has(const struct recurrence *recurrence, uint32_t id)
{
    return recurrence->chains &&
           bsearch(&id, recurrence->members.items, recurrence->members.count, sizeof id, rising);
}

struct recurrences dependences_close(struct dependences *dependences)
{
    array_each(node, &dependences->nodes)
        if (!(*node)->order)
            search(dependences, *node);
    struct recurrences found = dependences->found;
    for (enum recurrence_kind kind = 0; kind < RECURRENCE_KIND_COUNT; kind++)
        array_sort(&found.of[kind].members, rising);
    array_each(node, &dependences->nodes)
        free((*node)->inputs.items);
    map_free_values(&dependences->node_of);
    free(dependences->nodes.items);
    free(dependences->stack.items);
    free(dependences);
    return found;
}

void recurrences_clear(struct recurrences *recurrences)
{
    for (enum recurrence_kind kind = 0; kind < RECURRENCE_KIND_COUNT; kind++) {
        free(recurrences->of[kind].members.items);
        free(recurrences->of[kind].cuts.items);
    }
}
