#include "profile/recording/block_costs.h"

void block_table_clear(struct block_table *table)
{
    free(table->by_block.items);
    map_clear(&table->copies);
    free(table->executions.items);
    map_clear(&table->earlier_executions);
    overflows_clear(&table->overflows);
    pool_clear(&table->info_lists);
    pool_clear(&table->pool);
}

static void add_fixed(struct fixed_sum *sum, const struct fixed_cost *cost)
{
    sum->work += work_of(EVENT_INSTRUCTIONS, cost->instructions) + work_of(EVENT_LOADS, cost->loads) +
                 work_of(EVENT_STORES, cost->stores) + work_of(EVENT_BRANCHES, cost->branches);
    sum->retiring += cost->retiring;
}

/* Sets `scope_of` for each instruction, and returns the number of scopes. */
static unsigned number_scopes(struct instruction_info *const *infos, unsigned count, uint8_t *scope_of)
{
    const struct scope *scopes[MAX_BLOCK_INSTRUCTIONS];
    unsigned scope_count = 0;
    for (unsigned i = 0; i < count; i++) {
        unsigned scope = 0;
        while (scope < scope_count && scopes[scope] != infos[i]->scope)
            scope++;
        if (scope == scope_count)
            scopes[scope_count++] = infos[i]->scope;
        scope_of[i] = scope;
    }
    return scope_count;
}

/* Makes the costs of `count` of the block's instructions from `first` on, which have these infos. */
static struct block_costs *add_costs(struct block_table *table, const struct block *block,
                                     const struct fixed_cost *fixed, unsigned first, unsigned count,
                                     struct instruction_info *const *infos)
{
    uint8_t scope_of[MAX_BLOCK_INSTRUCTIONS];
    unsigned scope_count = number_scopes(infos, count, scope_of);
    struct block_costs *costs =
        pool_take(&table->pool, sizeof *costs + scope_count * sizeof(struct scope_costs) + count);
    *costs = (struct block_costs){
        .id = ++table->count,
        .block = block,
        .fixed = fixed + first,
        .first = first,
        .count = count,
        .scope_count = scope_count,
        .is_partial = block->is_partial,
        .infos = pool_take(&table->info_lists, count * sizeof(struct instruction_info *)),
    };
    costs->scope_of = (uint8_t *)(costs->scopes + scope_count);
    for (unsigned i = 0; i < count; i++) {
        struct scope_costs *scope = &costs->scopes[scope_of[i]];
        scope->scope = infos[i]->scope;
        add_fixed(&scope->fixed, &costs->fixed[i]);
        add_fixed(&costs->sum, &costs->fixed[i]);
        costs->scope_of[i] = costs->last_scope = scope_of[i];
        costs->infos[i] = costs->last = infos[i];
        infos[i]->is_guessed = costs->fixed[i].guessed;
    }
    if (count) {
        const struct instruction_info *last = costs->last;
        costs->flow = costs->block->falls_through ? FLOW_NEXT : last->instruction->flow;
        costs->outer_function = last->scope->outer_function;
        costs->stays_in = costs->flow <= FLOW_INDIRECT_JUMP ? costs->outer_function : NULL;
        costs->entry = last->instruction->address - last->address + costs->outer_function->address;
    }

    return costs;
}

static struct block_costs *split_by_function(struct block_table *table, const struct block *block,
                                             const struct fixed_cost *fixed, struct function *running)
{
    struct instruction_info *infos[MAX_BLOCK_INSTRUCTIONS];
    for (unsigned i = 0; i < block->count; i++) {
        struct function *function = code_function_at(table->code, block->instructions[i].address, running);
        running = running && running->shared == function ? running : function;
        infos[i] = code_instruction(table->code, &block->instructions[i], running);
    }
    struct block_costs *head = NULL, **link = &head;
    for (unsigned first = 0, end = 1; first < block->count; end++) {
        if (end < block->count && infos[end]->scope->outer_function == infos[first]->scope->outer_function)
            continue;
        *link = add_costs(table, block, fixed, first, end - first, infos + first);
        link = &(*link)->rest;
        first = end;
    }
    return head;
}

struct block_costs *block_table_place(struct block_table *table, const struct block *block,
                                      const struct fixed_cost *fixed, struct function *running)
{
    struct block_costs *costs;
    uint64_t address = block->instructions[0].address;
    struct function *function =
        code_is_plt(table->code, address) ? NULL : code_function_at(table->code, address, running);
    if (function && !function->shared) {
        costs = split_by_function(table, block, fixed, function);
        costs->quick_in = costs->rest || costs->flow == FLOW_SYSTEM_CALL ? NULL : function;
    } else {
        costs = add_costs(table, block, fixed, 0, 0, NULL);
        costs->kind = function ? BLOCK_OF_SHARED_CODE : BLOCK_OF_PLT;
        costs->outer_function = function;
    }
    array_extend(&table->by_block, block->id + 1);
    table->by_block.items[block->id] = costs;
    return costs;
}

struct block_costs *block_table_copy_plt(struct block_table *table, const struct block_costs *plt,
                                         struct instruction_info *caller)
{
    uint64_t key = pair_key(plt->id, caller ? caller->id : 0);
    struct block_costs *copy = map_get(&table->copies, key);
    if (likely(copy))
        return copy;

    const struct block *block = plt->block;
    if (caller) {
        struct instruction_info *infos[MAX_BLOCK_INSTRUCTIONS];
        for (unsigned i = 0; i < block->count; i++)
            infos[i] = code_plt_instruction(table->code, &block->instructions[i], caller);
        copy = add_costs(table, block, plt->fixed, 0, block->count, infos);
    } else {
        copy = split_by_function(table, block, plt->fixed, NULL);
    }
    map_put(&table->copies, key, copy);
    return copy;
}

struct block_costs *block_table_copy_shared(struct block_table *table, const struct block_costs *shared,
                                            struct function *function)
{
    uint64_t key = pair_key(shared->id, function->id);
    struct block_costs *copy = map_get(&table->copies, key);
    if (unlikely(!copy)) {
        copy = split_by_function(table, shared->block, shared->fixed, function);
        map_put(&table->copies, key, copy);
        function->ran_unidentified = function == function->shared;
    }
    return copy;
}

static struct executions *executions_of(struct block_table *table, const struct block_costs *costs,
                                        uint32_t context)
{
    if (costs->executions)
        map_put(&table->earlier_executions, pair_key(costs->id, costs->context), costs->executions);
    struct executions *executions = map_get(&table->earlier_executions, pair_key(costs->id, context));
    if (!executions) {
        executions = pool_take(&table->pool, sizeof *executions + costs->count * sizeof *executions->charged);
        table->repeated_instructions += costs->executions ? costs->count : 0;
        executions->costs = costs;
        executions->context = context;
        *array_push(&table->executions) = executions;
    }
    return executions;
}

void block_table_bind(struct block_table *table, struct block_costs *costs, struct paths *paths,
                      struct path *outer_path, uint32_t context)
{
    if (costs->context != context)
        costs->executions = executions_of(table, costs, context);
    for (struct scope_costs *scope = costs->scopes; scope < costs->scopes + costs->scope_count; scope++) {
        if (costs->outer_path != outer_path || costs->generation != paths->generation)
            scope->path =
                scope->scope->parent ? paths_step_inside(paths, outer_path, scope->scope) : outer_path;
        scope->counts = &paths_account(paths, scope->path, context)->counts;
    }
    costs->outer_path = outer_path;
    costs->context = context;
    costs->generation = paths->generation;
}

/* One instruction of one block's executions. Blocks overlap, so an instruction can have several in a context.
 */
struct part {
    uint32_t executions; /* an index in the array of them */
    uint32_t instruction;
    uint32_t next; /* the index of the instruction's next part, or 0 */
};

static int by_falling_context(const void *left, const void *right)
{
    const struct executions *a = *(struct executions *const *)left, *b = *(struct executions *const *)right;
    return (a->context < b->context) - (a->context > b->context);
}

static void add_part(struct counts *counts, const struct block_table *table, const struct part *part)
{
    const struct executions *executions = table->executions.items[part->executions];
    const struct fixed_cost *fixed = &executions->costs->fixed[part->instruction];
    counts->of[EVENT_INSTRUCTIONS] += executions->count * fixed->instructions;
    counts->of[EVENT_LOADS] += executions->count * fixed->loads;
    counts->of[EVENT_STORES] += executions->count * fixed->stores;
    counts->of[EVENT_BRANCHES] += executions->count * fixed->branches;
    counts->of[EVENT_RETIRING] += executions->count * fixed->retiring;
    counts_add_small(counts, &executions->charged[part->instruction], &table->overflows);
}

static uint32_t context_of(const struct block_table *table, const struct part *part)
{
    return table->executions.items[part->executions]->context;
}

void block_table_each_cost(struct block_table *table, cost_visitor *visit, void *visitor)
{
    /* Make a list for each instruction. Parts go in at the front, so its contexts will rise. */
    array_sort(&table->executions, by_falling_context);
    uint32_t *first_of_info = allocate(table->code->infos.count + 1, sizeof *first_of_info);
    ARRAY(struct part) parts = {0};
    array_extend(&parts, 1);
    for (uint32_t i = 0; i < table->executions.count; i++) {
        const struct block_costs *costs = table->executions.items[i]->costs;
        for (uint32_t j = 0; j < costs->count; j++) {
            uint32_t *first = &first_of_info[costs->infos[j]->id];
            *array_push(&parts) = (struct part){i, j, *first};
            *first = parts.count - 1;
        }
    }

    array_each(info, &table->code->infos) {
        for (uint32_t at = first_of_info[(*info)->id]; at;) {
            struct counts counts = {0};
            uint32_t context = context_of(table, &parts.items[at]);
            for (; at && context_of(table, &parts.items[at]) == context; at = parts.items[at].next)
                add_part(&counts, table, &parts.items[at]);
            visit(visitor, *info, context, &counts);
        }
    }
    free(parts.items);
    free(first_of_info);
}
