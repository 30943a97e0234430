#include "profile/reading/query.h"

#include <inttypes.h>

#include "base/text.h"
#include "profile/reading/grouping.h"

static const struct {
    const char *name;
    gatherer *gather;
} groupings[] = {
    [BY_NOTHING] = {"name", gather_nothing},    [BY_FUNCTION] = {"function", gather_functions},
    [BY_LINE] = {"line", gather_lines},         [BY_INSTRUCTION] = {"instruction", gather_instructions},
    [BY_MODULE] = {"module", gather_modules},   [BY_REGION] = {"region", gather_regions},
    [BY_PATH] = {"path", gather_paths},         [BY_THREAD] = {"thread", gather_threads},
    [BY_PROCESS] = {"process", gather_threads}, [BY_DATA] = {"data", gather_data},
    [BY_CALLER] = {"caller", gather_callers},   [BY_CALLEE] = {"callee", gather_callees},
    [BY_SHARING] = {"sharing", gather_sharing}, [BY_TREE] = {"tree", gather_tree},
    [BY_VISIT] = {"visit", gather_visits},      [BY_TIME] = {"time", gather_periods},
    [BY_FIELD] = {"field", gather_data},
};

const char *grouping_name(enum grouping by)
{
    return groupings[by].name;
}

static char *name_instruction(const struct profile_instruction *instruction)
{
    const struct profile_function *outer_function = instruction->scope->outer_function;
    if (instruction->is_plt || !outer_function->symbol || instruction->address < outer_function->address)
        return text_format("%s+0x%" PRIx64, instruction->module->name, instruction->address);
    return text_format("%s+0x%" PRIx64, outer_function->name, instruction->address - outer_function->address);
}

static char *name_row(const struct query *query, const struct gathered_row *gathered)
{
    const struct row *row = &gathered->row;
    switch (query->by) {
    case BY_NOTHING:
        return text_copy(query->function ? query->function : query->region ? query->region : "total");
    case BY_LINE:
        if (!row->line.file)
            return text_format("[%s]:0", row->function->name);
        return text_format("%s:%u", row->line.file->name, row->line.number);
    case BY_INSTRUCTION:
        return name_instruction(row->instruction);
    case BY_MODULE:
        return text_copy(row->module->name);
    case BY_REGION:
        return text_copy(row->region->name);
    case BY_THREAD:
        return text_format("thread %u", row->thread);
    case BY_PROCESS:
        return text_format("process %zu: %s", row->process->id + 1, row->process->command);
    case BY_PATH:
    case BY_TREE:
        return tree_node_path(gathered->node);
    default:
        return text_copy(row->function->name);
    }
}

static uint64_t weight_of(const struct query *query, const struct tally *tally)
{
    if (query->by == BY_FIELD && query->adds_writes) /* The first field of a line takes all of its misses. */
        return tally_accesses(tally);
    return tally->of[query->order] + (query->adds_writes ? tally->of[EVENT_L1D_WRITE_MISSES] : 0);
}

static int largest_first(const void *a, const void *b, void *query)
{
    const struct gathered_row *first = *(struct gathered_row *const *)a,
                              *second = *(struct gathered_row *const *)b;
    if (weight_of(query, &first->row.tally) != weight_of(query, &second->row.tally))
        return weight_of(query, &first->row.tally) > weight_of(query, &second->row.tally) ? -1 : 1;
    const enum event keys[] = {EVENT_CYCLES, EVENT_INSTRUCTIONS};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        uint64_t left = first->row.tally.of[keys[i]], right = second->row.tally.of[keys[i]];
        if (left != right)
            return left > right ? -1 : 1;
    }
    return first->arrival < second->arrival ? -1 : 1;
}

/* Reorders the sorted rows so that each is followed by those below it. No row outranks its parent,
 * so one pass can count each subtree, and another can give it a stretch of that length. */
static void arrange_as_tree(struct gathering *gathering, enum event order)
{
    const struct tree_node *nodes = gathering->tree.items;
    struct stretch {
        size_t length, next;
        unsigned depth;
    } *stretches = allocate(gathering->tree.count, sizeof *stretches), roots = {0};
    struct gathered_row **arranged = allocate(gathering->rows.count, sizeof *arranged);

    for (size_t i = gathering->rows.count; i--;) {
        const struct tree_node *node = gathering->rows.items[i]->node;
        stretches[node - nodes].length++;
        if (node->parent)
            stretches[node->parent - nodes].length += stretches[node - nodes].length;
    }
    array_each(gathered, &gathering->rows) {
        const struct tree_node *node = (*gathered)->node;
        struct stretch *own = &stretches[node - nodes],
                       *outer = node->parent ? &stretches[node->parent - nodes] : &roots;
        arranged[outer->next] = *gathered;
        (*gathered)->row.depth = outer->depth;
        (*gathered)->row.own = node->own.of[order];
        own->next = outer->next + 1;
        own->depth = outer->depth + 1;
        outer->next += own->length;
    }
    memcpy(gathering->rows.items, arranged, gathering->rows.count * sizeof *arranged);
    free(arranged);
    free(stretches);
}

static bool is_shown(const struct query *query, const struct answer *answer, const struct row *row)
{
    enum { FEW_MISSES = 100 };
    uint64_t count = weight_of(query, &row->tally);
    bool is_recursion = (query->by == BY_CALLER || query->by == BY_CALLEE) && row->calls &&
                        !row->tally.of[EVENT_INSTRUCTIONS];
    if (query->threshold <= 0 || query->by == BY_NOTHING || is_recursion)
        return true;
    if (query->by == BY_FIELD && query->adds_writes && tally_l1d_misses(&row->tally) > FEW_MISSES &&
        100.0 * (double)tally_l1d_misses(&row->tally) >=
            query->threshold * (double)tally_l1d_misses(&answer->total))
        return true;
    return count && 100.0 * (double)count >= query->threshold * (double)weight_of(query, &answer->total);
}

static void keep_rows(struct answer *answer, const struct query *query, struct gathering *gathering)
{
    struct row rest = {.is_rest = true};
    array_each(gathered, &gathering->rows) {
        struct row *row = &(*gathered)->row;
        if (is_shown(query, answer, row)) {
            char *name = row->name ? text_copy(row->name) : name_row(query, *gathered);
            *array_push(&answer->rows) = *row;
            answer->rows.items[answer->rows.count - 1].name = name;
        } else {
            answer->hidden++;
            tally_add(&rest.tally, &row->tally);
            rest.calls += row->calls;
            rest.data.late_prefetches += row->data.late_prefetches;
        }
    }
    if (answer->hidden && answer->adds_up) {
        rest.name = text_copy("(rest)");
        *array_push(&answer->rows) = rest;
    }
}

static void work_out_figures(struct answer *answer, const struct profile *profile)
{
    struct tally so_far = {0};
    uint64_t ns_so_far = 0;
    array_each(row, &answer->rows) {
        if (!answer->adds_up)
            so_far = (struct tally){0}, ns_so_far = 0;
        row->figures = figures_of_part(&so_far, &row->tally, profile->width);
        row->figures.of[EVENT_NS] = profile_figures(profile, &so_far).of[EVENT_NS] - ns_so_far;
        ns_so_far += row->figures.of[EVENT_NS];
        row->tally.of[EVENT_NS] = row->tally.of[EVENT_CYCLES]; /* for its share */
    }
    answer->total_figures = profile_figures(profile, &answer->total);
    answer->total.of[EVENT_NS] = answer->total.of[EVENT_CYCLES];
}

/* Among regions, only the whole of one has an elapsed time. */
static void add_elapsed(struct gathering *gathering)
{
    const struct selection *selection = gathering->selection;
    struct answer *answer = gathering->answer;
    answer->has_elapsed = selection_has_elapsed(selection);
    if (!answer->has_elapsed ||
        (gathering->by != BY_NOTHING && (gathering->by != BY_REGION || selection->region)))
        return;
    answer->events |= EVENT_BIT(EVENT_ELAPSED_CYCLES);
    array_each(gathered, &gathering->rows) {
        struct row *row = &(*gathered)->row;
        row->tally.of[EVENT_ELAPSED_CYCLES] =
            row->region ? row->region->elapsed : selection->profile->elapsed;
    }
}

bool query_answer(const struct selection *selection, const struct query *asked, struct answer *answer,
                  struct error *error)
{
    struct query *query = &(struct query){0};
    *query = *asked;
    if (query->order == EVENT_CYCLES || query->order == EVENT_NS)
        query->order = main_event_of(selection->profile->events);
    assert(selection->functions || (query->by != BY_CALLER && query->by != BY_CALLEE));
    *answer = (struct answer){0};
    answer->adds_up = true;
    answer->total = selection->total;
    answer->events = selection->profile->events;
    answer->meanwhile = selection->meanwhile.of[EVENT_INSTRUCTIONS];
    warnings_merge(&answer->warnings, &selection->warnings);
    struct tally unplaced = query->by == BY_NOTHING ? (struct tally){0} : selection->unplaced;
    tally_subtract(&answer->total, &unplaced);

    struct gathering gathering = {.selection = selection, .answer = answer, .by = query->by};
    bool gathered = groupings[query->by].gather(&gathering, error);
    if (gathered) {
        add_elapsed(&gathering);
        answer->total.of[EVENT_ELAPSED_CYCLES] = answer->has_elapsed ? selection_elapsed(selection) : 0;
        if (!grouping_is_in_order(query->by))
            array_sort_with(&gathering.rows, largest_first, (void *)query);
        if (query->by == BY_TREE && gathering.rows.count)
            arrange_as_tree(&gathering, query->order);
        if (!tally_is_zero(&unplaced))
            gathering_row(&gathering, KEY_OF_OTHER_THREADS)->row =
                (struct row){text_copy(OTHER_THREADS), .tally = unplaced};
        tally_add(&answer->total, &unplaced);
        keep_rows(answer, query, &gathering);
    }
    work_out_figures(answer, selection->profile);

    array_each(row, &gathering.rows)
        free((*row)->row.name);
    map_free_values(&gathering.by_key);
    free(gathering.rows.items);
    free(gathering.tree.items);
    return gathered;
}

enum query_result query_run(struct profile *profile, const struct query *query, struct answer *answer,
                            struct error *error)
{
    *answer = (struct answer){0};
    struct selection selection;
    enum query_result result = selection_make(&selection, profile, query, error);
    if (result == QUERY_ANSWERED && !query_answer(&selection, query, answer, error))
        result = QUERY_FAILED;
    if (result == QUERY_NO_COST)
        warnings_merge(&answer->warnings, &selection.warnings);
    selection_clear(&selection);
    return result;
}

void answer_clear(struct answer *answer)
{
    array_each(row, &answer->rows)
        free(row->name);
    free(answer->rows.items);
    warnings_clear(&answer->warnings);
    *answer = (struct answer){0};
}
