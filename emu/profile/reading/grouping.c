#include "profile/reading/grouping.h"

#include "base/hash.h"
#include "base/text.h"
#include "profile/format.h"
#include "profile/reading/scan.h"

struct gathered_row *gathering_row(struct gathering *gathering, uint64_t key)
{
    struct gathered_row *row = map_get(&gathering->by_key, key);
    if (!row) {
        row = NEW(struct gathered_row);
        row->arrival = gathering->rows.count;
        *array_push(&gathering->rows) = row;
        map_put(&gathering->by_key, key, row);
    }
    return row;
}

static struct row *add_to_row(struct gathering *gathering, uint64_t key, const struct tally *tally)
{
    struct row *row = &gathering_row(gathering, key)->row;
    tally_add(&row->tally, tally);
    return row;
}

static void set_function(struct row *row, const struct profile_function *function)
{
    row->function = function->primary;
    row->module = function->module;
    row->line = function->line;
    row->inlined |= function->inlined;
    row->out_of_line |= !function->inlined;
}

static struct row *add_to_function(struct gathering *gathering, const struct profile_function *function,
                                   const struct tally *tally)
{
    struct row *row = add_to_row(gathering, function->primary->id, tally);
    set_function(row, function);
    return row;
}

typedef void cost_adder(struct gathering *gathering, const struct scanned_cost *cost);

static bool add_each(struct gathering *gathering, enum scan_table table, cost_adder *add, struct error *error)
{
    struct scan scan = scan_start(gathering->selection, table);
    while (scan_next(&scan))
        add(gathering, &scan.cost);
    return scan_finish(&scan, error);
}

/* One row */

/* A call that goes on to a part which the compiler split off is still one call. */
static void add_calls_to_only_row(struct gathering *gathering, const struct scanned_cost *cost)
{
    bool goes_on = cost->caller && selection_names(gathering->selection, cost->caller) &&
                   !strstr(cost->caller->name, ".part.") && strstr(cost->callee->name, ".part.");
    if (!goes_on)
        gathering_row(gathering, 0)->row.calls += cost->calls;
}

bool gather_nothing(struct gathering *gathering, struct error *error)
{
    const struct selection *selection = gathering->selection;
    struct row *row = add_to_row(gathering, 0, &gathering->answer->total);
    if (!selection->functions) {
        row->region = selection->region;
        row->calls = selection->region ? selection->region->visits : 0;
        return true;
    }
    array_each(function, &selection->profile->functions)
        if (selection_names(selection, function))
            set_function(row, function);
    return add_each(gathering, SCAN_CALL_COUNTS, add_calls_to_only_row, error);
}

/* Functions and modules. A stack's cost counts once for each, at its outermost frame. */

static bool is_summed_in_advance(const struct selection *selection)
{
    return profile_has_outermost(selection->profile) && !selection->functions;
}

static bool build_inclusive_tree(struct gathering *gathering, struct error *error)
{
    enum tree_roots roots = gathering->selection->functions ? ROOTS_AT_FUNCTION : ROOTS_AT_ENTRIES;
    return call_tree_build(&gathering->tree, gathering->selection, roots, error);
}

static bool gather_inclusive_functions(struct gathering *gathering, struct error *error)
{
    if (!build_inclusive_tree(gathering, error))
        return false;
    array_each(node, &gathering->tree) {
        if (!node->is_used)
            continue;
        struct row *row = add_to_function(gathering, node->function,
                                          tree_node_recurs(node) ? &(struct tally){0} : &node->inclusive);
        row->inlined |= node->inlined;
        row->calls += node->calls;
    }
    return true;
}

static void add_function_cost(struct gathering *gathering, const struct scanned_cost *cost)
{
    add_to_function(gathering, cost->outermost ? cost->outermost->function : cost->scope->function,
                    &cost->tally);
}

static void add_function_calls(struct gathering *gathering, const struct scanned_cost *cost)
{
    if (cost->calls)
        add_to_function(gathering, cost->callee, &cost->tally)->calls += cost->calls;
}

bool gather_functions(struct gathering *gathering, struct error *error)
{
    bool inclusive = gathering->selection->inclusive;
    gathering->answer->adds_up = !inclusive;
    if (inclusive && !is_summed_in_advance(gathering->selection))
        return gather_inclusive_functions(gathering, error);
    return add_each(gathering, inclusive ? SCAN_OUTERMOST : SCAN_SCOPES, add_function_cost, error) &&
           add_each(gathering, SCAN_CALL_COUNTS, add_function_calls, error);
}

static void add_module_cost(struct gathering *gathering, const struct scanned_cost *cost)
{
    add_to_row(gathering, cost->module->id, &cost->tally)->module = cost->module;
}

bool gather_modules(struct gathering *gathering, struct error *error)
{
    bool inclusive = gathering->selection->inclusive;
    gathering->answer->adds_up = !inclusive;
    if (!inclusive || is_summed_in_advance(gathering->selection))
        return add_each(gathering, inclusive ? SCAN_INCLUSIVE_MODULES : SCAN_SCOPES, add_module_cost, error);
    if (!build_inclusive_tree(gathering, error))
        return false;
    array_each(node, &gathering->tree) {
        const struct profile_module *module = node->function->module;
        const struct tree_node *outer = node->parent;
        while (outer && outer->function->module != module)
            outer = outer->parent;
        if (node->is_used && module && !outer)
            add_to_row(gathering, module->id, &node->inclusive)->module = module;
    }
    return true;
}

/* Lines and instructions. Inclusive rows add the calls that they make. */

static bool gather_code(struct gathering *gathering, cost_adder *add, struct error *error)
{
    gathering->answer->adds_up = !gathering->selection->inclusive;
    return add_each(gathering, SCAN_INSTRUCTIONS, add, error) &&
           (!gathering->selection->inclusive || add_each(gathering, SCAN_CALLS_FROM, add, error));
}

/* Code with no line has a row for each function. So do inclusive rows: one copy of an inlined line
 * may call another, and their sum would count that twice. */
static uint64_t line_key(const struct gathering *gathering, const struct profile_instruction *instruction)
{
    const struct profile_line *line = &instruction->line;
    bool by_function = !line->file || gathering->selection->inclusive;
    uint64_t parts[] = {line->file ? line->file->id + 1 : 0, line->number,
                        by_function ? instruction->scope->outer_function->id + 1 : 0};
    return hash_bytes(parts, sizeof parts);
}

static void add_line_cost(struct gathering *gathering, const struct scanned_cost *cost)
{
    struct row *row = add_to_row(gathering, line_key(gathering, cost->instruction), &cost->tally);
    if (!row->function) {
        row->function =
            cost->instruction->line.file ? cost->scope->function->primary : cost->scope->outer_function;
        row->module = cost->module;
        row->line = cost->instruction->line;
    }
}

bool gather_lines(struct gathering *gathering, struct error *error)
{
    return gather_code(gathering, add_line_cost, error);
}

static void add_instruction_cost(struct gathering *gathering, const struct scanned_cost *cost)
{
    struct row *row = add_to_row(gathering, cost->instruction->id, &cost->tally);
    row->instruction = cost->instruction;
    row->function = cost->scope->function->primary;
    row->module = cost->module;
    row->line = cost->instruction->line;
}

bool gather_instructions(struct gathering *gathering, struct error *error)
{
    return gather_code(gathering, add_instruction_cost, error);
}

/* Regions and threads */

static void add_region_cost(struct gathering *gathering, const struct scanned_cost *cost)
{
    array_each(open, &cost->context->regions) {
        struct row *row = add_to_row(gathering, (*open)->id, &cost->tally);
        row->region = *open;
        row->line = (*open)->line;
        row->calls = (*open)->visits;
    }
}

bool gather_regions(struct gathering *gathering, struct error *error)
{
    const struct selection *selection = gathering->selection;
    gathering->answer->adds_up = false;

    /* A region with nothing between its bookmarks has no context, but it has visits to show. */
    if (!selection->functions && !selection->region)
        array_each(region, &selection->profile->regions)
            if (region->visits)
                gathering_row(gathering, region->id)->row =
                    (struct row){.region = region, .line = region->line, .calls = region->visits};
    return add_each(gathering, scan_coarsest_table(selection), add_region_cost, error);
}

static void add_thread_cost(struct gathering *gathering, const struct scanned_cost *cost)
{
    const struct profile_context *context = cost->context;
    if (context->thread == POOLED_THREAD)
        return;
    bool is_by_thread = gathering->by == BY_THREAD;
    struct row *row =
        add_to_row(gathering, is_by_thread ? context->thread : context->process->id + 1, &cost->tally);
    row->thread = context->thread;
    row->process = context->process;
}

/* The first threads to be pooled also have some costs of their own. */
static void add_pooled_thread_cost(struct gathering *gathering, const struct scanned_cost *cost)
{
    if (cost->context->thread != POOLED_THREAD && cost->context->thread < FIRST_POOLED_THREAD) {
        add_thread_cost(gathering, cost);
        return;
    }
    struct row *row = add_to_row(gathering, POOLED_THREAD, &cost->tally);
    if (!row->name)
        row->name = text_format("threads %d and later", FIRST_POOLED_THREAD);
}

bool gather_threads(struct gathering *gathering, struct error *error)
{
    const struct selection *selection = gathering->selection;
    bool is_pooled = false;
    array_each(context, &selection->profile->contexts)
        is_pooled |= selection->functions && context->thread == POOLED_THREAD;
    return add_each(gathering, scan_coarsest_table(selection),
                    is_pooled ? add_pooled_thread_cost : add_thread_cost, error);
}

/* Paths */

static bool gather_nodes(struct gathering *gathering, enum tree_roots roots, struct error *error)
{
    bool inclusive = gathering->selection->inclusive;
    gathering->answer->adds_up = !inclusive;
    if (!call_tree_build(&gathering->tree, gathering->selection, roots, error))
        return false;
    array_each(node, &gathering->tree) {
        bool has_own = node->calls || !tally_is_zero(&node->own);
        if (!(inclusive ? node->is_used && node->is_selected : has_own))
            continue;
        struct gathered_row *gathered = gathering_row(gathering, node - gathering->tree.items);
        gathered->node = node;
        gathered->row = (struct row){
            .tally = inclusive ? node->inclusive : node->own,
            .function = node->function,
            .module = node->function->module,
            .calls = node->calls,
            .inlined = node->inlined,
            .out_of_line = node->out_of_line,
        };
    }
    return true;
}

bool gather_paths(struct gathering *gathering, struct error *error)
{
    return gather_nodes(gathering, ROOTS_AT_MAIN, error);
}

bool gather_tree(struct gathering *gathering, struct error *error)
{
    return gather_nodes(gathering, ROOTS_AT_FUNCTION, error);
}

/* Callers and callees */

static void add_caller_calls(struct gathering *gathering, const struct scanned_cost *cost)
{
    if (cost->instruction && cost->calls)
        add_to_function(gathering, cost->scope->function, &(struct tally){0})->calls += cost->calls;
}

/* These two add the cost of each caller, and find whether some stack begins with the function. */

static bool add_callers_in_tree(struct gathering *gathering, bool *is_entry, struct error *error)
{
    if (!call_tree_build(&gathering->tree, gathering->selection, ROOTS_AT_ENTRIES, error))
        return false;
    array_each(node, &gathering->tree) {
        const struct tree_node *caller = node->parent;
        if (!node->is_used || !node->is_selected)
            continue;
        *is_entry |= !caller;
        if (caller && !caller->is_selected)
            add_to_function(gathering, caller->function, &node->inclusive)->inlined |= caller->inlined;
    }
    return true;
}

static bool add_callers_of_outermost(struct gathering *gathering, bool *is_entry, struct error *error)
{
    struct scan scan = scan_start(gathering->selection, SCAN_OUTERMOST);
    while (scan_next(&scan)) {
        const struct profile_function *caller = scan.cost.outermost->caller;
        *is_entry |= !caller;
        if (caller)
            add_to_function(gathering, caller, &scan.cost.tally);
    }
    return scan_finish(&scan, error);
}

/* A stack's cost goes to the caller of the function's outermost frame, so recursion adds only calls. */
bool gather_callers(struct gathering *gathering, struct error *error)
{
    const struct profile *profile = gathering->selection->profile;
    bool is_entry = false;
    gathering->answer->adds_up = false;
    if (!(profile_has_outermost(profile) ? add_callers_of_outermost
                                         : add_callers_in_tree)(gathering, &is_entry, error) ||
        !add_each(gathering, SCAN_CALLS_TO, add_caller_calls, error))
        return false;
    if (profile->coverage.measured && is_entry)
        return error_set(
            error,
            "%s lacks this function's callers: call paths begin where '%s' does, and the rest was "
            "skipped.\nTo see them, run without --measure.",
            profile->path, profile->coverage.measured);
    return true;
}

/* The outermost inlined call by which the function reaches `scope`, or NULL if the code is its own. */
static const struct profile_scope *inlined_callee(const struct selection *selection,
                                                  const struct profile_scope *scope)
{
    const struct profile_scope *callee = NULL;
    for (; !selection_names(selection, scope->function); scope = scope->parent)
        callee = scope;
    return callee;
}

static void add_callee_cost(struct gathering *gathering, const struct scanned_cost *cost)
{
    const struct profile_scope *inlined = inlined_callee(gathering->selection, cost->scope);
    bool recurs = cost->callee && selection_names(gathering->selection, cost->callee);
    const struct tally *tally = recurs ? &(struct tally){0} : &cost->tally;
    if (inlined) {
        add_to_function(gathering, inlined->function, tally);
    } else if (cost->callee) {
        add_to_function(gathering, cost->callee, tally)->calls += cost->calls;
    } else {
        struct row *own = add_to_row(gathering, KEY_OF_SELF, tally);
        if (!own->name)
            own->name = text_copy("(self)");
    }
}

bool gather_callees(struct gathering *gathering, struct error *error)
{
    gathering->answer->adds_up = false;
    return add_each(gathering, SCAN_SCOPES, add_callee_cost, error) &&
           add_each(gathering, SCAN_CALLS_FROM, add_callee_cost, error);
}
