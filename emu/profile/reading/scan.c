#include "profile/reading/scan.h"

#include "base/text.h"
#include "profile/reading/load.h"

/* Each reads the columns that its table has after `context`, and says if the function has the cost. */
typedef bool cost_reader(struct scan *scan);

static bool read_context(UNUSED struct scan *scan)
{
    return true;
}

static bool read_scope(struct scan *scan)
{
    struct profile *profile = scan->selection->profile;
    scan->cost.scope = cursor_link(&scan->cursor, &profile->scopes);
    scan->cost.module = cursor_link(&scan->cursor, &profile->modules);
    return scan->cost.scope && selection_has_scope(scan->selection, scan->cost.scope);
}

static bool take_instruction(struct scan *scan, const struct profile_instruction *instruction)
{
    scan->cost.instruction = instruction;
    scan->cost.scope = instruction ? instruction->scope : NULL;
    scan->cost.module = instruction ? instruction->module : NULL;
    return instruction && selection_has_scope(scan->selection, instruction->scope);
}

static bool read_instruction(struct scan *scan)
{
    return take_instruction(scan, cursor_link(&scan->cursor, &scan->selection->profile->instructions));
}

static bool read_path(struct scan *scan)
{
    scan->cost.path = cursor_link(&scan->cursor, &scan->selection->profile->paths);
    scan->cost.calls = cursor_number(&scan->cursor);
    return scan->cost.path && scan->paths[scan->cost.path->id];
}

static bool read_outermost(struct scan *scan)
{
    const struct selection *selection = scan->selection;
    const struct profile_outermost *frame = scan->cost.outermost =
        cursor_link(&scan->cursor, &selection->profile->outermost);
    if (!frame)
        return false;
    for (const struct profile_outermost *outer = frame->relative; outer; outer = outer->relative)
        if (selection->functions ? selection_names(selection, outer->function)
                                 : outer->function->primary == frame->function->primary)
            return false;
    return selection_names(selection, frame->function);
}

static bool read_module(struct scan *scan)
{
    scan->cost.module = cursor_link(&scan->cursor, &scan->selection->profile->modules);
    return scan->cost.module;
}

static bool read_callee(struct scan *scan)
{
    scan->cost.callee = cursor_link(&scan->cursor, &scan->selection->profile->functions);
    scan->cost.calls = cursor_number(&scan->cursor);
    return scan->cost.callee && selection_names(scan->selection, scan->cost.callee);
}

static bool read_site(struct scan *scan)
{
    return take_instruction(scan,
                            cursor_optional_link(&scan->cursor, &scan->selection->profile->instructions));
}

static bool read_call_from(struct scan *scan)
{
    bool selected = read_site(scan);
    read_callee(scan);
    return selected;
}

static bool read_call_to(struct scan *scan)
{
    read_site(scan);
    return read_callee(scan);
}

static bool read_call_count(struct scan *scan)
{
    scan->cost.caller = cursor_optional_link(&scan->cursor, &scan->selection->profile->functions);
    return read_callee(scan);
}

static const struct {
    const char *table, *columns;
    cost_reader *read;
    bool (*load)(struct profile *profile, struct error *error);
    bool has_tallies, adds_up;
} tables[] = {
    [SCAN_CONTEXTS] = {"context", "id", read_context, NULL, true, true},
    [SCAN_SCOPES] = {"scope_cost", "context, scope, module", read_scope, NULL, true, true},
    [SCAN_INSTRUCTIONS] = {"instruction_cost", "context, instruction", read_instruction, load_instructions,
                           true, true},
    [SCAN_SOME_INSTRUCTIONS] = {"listing CROSS JOIN instruction_cost ON instruction BETWEEN first AND last",
                                "context, instruction", read_instruction, load_instructions, true, false},
    [SCAN_PATHS] = {"path_cost", "context, path, calls", read_path, load_paths, true, true},
    [SCAN_OUTERMOST] = {"outermost_cost", "context, outermost", read_outermost, load_outermost, true, false},
    [SCAN_INCLUSIVE_MODULES] = {"module_inclusive_cost", "context, module", read_module, NULL, true, false},
    [SCAN_CALLS_FROM] = {"call", "context, site, callee, calls", read_call_from, load_instructions, true,
                         false},
    [SCAN_CALLS_TO] = {"call", "context, site, callee, calls", read_call_to, load_instructions, true, false},
    [SCAN_CALL_COUNTS] = {"call", "context, caller, callee, calls", read_call_count, NULL, false, false},
};

static bool *select_paths(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    bool *selected = allocate(profile->paths.count, sizeof(bool));
    array_each(path, &profile->paths) {
        bool inherits = path->parent && (selection->inclusive || path->function->inlined);
        selected[path->id] =
            selection_names(selection, path->function) || (inherits && selected[path->parent->id]);
    }
    return selected;
}

/* A fault is found again at the outer scan's finish. */
static struct tally *inclusive_costs(const struct selection *selection)
{
    struct tally *costs = allocate(selection->profile->contexts.count, sizeof *costs);
    struct scan scan = scan_start(selection, SCAN_OUTERMOST);
    while (scan_next(&scan))
        tally_add(&costs[scan.cost.context->id], &scan.cost.tally);
    scan_finish(&scan, &(struct error){0});
    return costs;
}

static struct scan start(const struct selection *selection, enum scan_table table, const char *condition)
{
    struct profile *profile = selection->profile;
    struct error found_again_at_the_finish;
    if (tables[table].load)
        tables[table].load(profile, &found_again_at_the_finish);

    return (struct scan){
        .selection = selection,
        .table = table,
        .cursor = cursor_open(profile, "SELECT %s, %s FROM %s WHERE %s", tables[table].columns,
                              tables[table].has_tallies ? profile->store->count_columns : "NULL",
                              tables[table].table, condition),
        .paths = table == SCAN_PATHS ? select_paths(selection) : NULL,
        .owed = table == SCAN_PATHS && scan_coarsest_table(selection) == SCAN_OUTERMOST
                    ? inclusive_costs(selection)
                    : NULL,
    };
}

struct scan scan_start(const struct selection *selection, enum scan_table table)
{
    return start(selection, table, "1");
}

struct scan scan_start_within(const struct selection *selection, const bool *outer_functions)
{
    struct text_stream condition;
    fputs("host IN (0", text_stream_open(&condition));
    for (size_t id = 0; id < selection->profile->functions.count; id++)
        if (outer_functions[id])
            fprintf(condition.out, ", %zu", id + 1);
    fputc(')', condition.out);
    struct scan scan = start(selection, SCAN_SOME_INSTRUCTIONS, text_stream_close(&condition));
    free(condition.text);
    return scan;
}

static bool next_owed(struct scan *scan)
{
    const struct profile *profile = scan->selection->profile;
    while (scan->owed && scan->next_owed < profile->contexts.count) {
        size_t id = scan->next_owed++;
        scan->cost = (struct scanned_cost){&profile->contexts.items[id], .tally = scan->owed[id]};
        if (!tally_is_zero(&scan->cost.tally))
            return true;
    }
    return false;
}

bool scan_next(struct scan *scan)
{
    struct profile *profile = scan->selection->profile;
    while (!scan->next_owed && cursor_next(&scan->cursor)) {
        scan->cost.context = cursor_link(&scan->cursor, &profile->contexts);
        bool selected = tables[scan->table].read(scan);
        if (tables[scan->table].has_tallies) {
            cursor_tally(&scan->cursor, &scan->cost.tally);
            tally_add(&scan->read, &scan->cost.tally);
        }
        if (!selected || profile->store->damage || !scan->selection->contexts[scan->cost.context->id])
            continue;
        if (scan->owed)
            tally_subtract(&scan->owed[scan->cost.context->id], &scan->cost.tally);
        return true;
    }
    return next_owed(scan);
}

bool scan_finish(struct scan *scan, struct error *error)
{
    /* SQLite has no checksums, so this is what finds a changed count. */
    const struct tally *total = &scan->selection->profile->total;
    if (tables[scan->table].adds_up)
        cursor_expect(&scan->cursor, memcmp(&scan->read, total, sizeof *total) == 0,
                      "its costs do not add up");
    free(scan->paths);
    free(scan->owed);
    return cursor_close(&scan->cursor, error);
}

enum scan_table scan_coarsest_table(const struct selection *selection)
{
    if (!selection->functions)
        return SCAN_CONTEXTS;
    if (!selection->inclusive)
        return SCAN_SCOPES;
    return profile_has_outermost(selection->profile) ? SCAN_OUTERMOST : SCAN_PATHS;
}
