/* A view's functions, calls and call paths. */
#include "profile/reading/call_tree.h"
#include "profile/reading/scan.h"
#include "report/export/page_view.h"

enum { MOST_FRAMES = 60000 };

/* Costs that are summed by two ids, in the order of their first sight. Empty when zeroed. */
struct sums {
    struct map by_key;
    ARRAY(struct sum *) all;
};

struct sum {
    size_t first, second;
    uint64_t calls;
    struct tally tally;
};

static void add(struct sums *sums, size_t first, size_t second, uint64_t calls, const struct tally *tally)
{
    struct sum *sum = map_get(&sums->by_key, pair_key(first, second));
    if (!sum) {
        map_put(&sums->by_key, pair_key(first, second), sum = *array_push(&sums->all) = NEW(struct sum));
        *sum = (struct sum){first, .second = second};
    }
    sum->calls += calls;
    tally_add(&sum->tally, tally);
}

/* Clears them. */
static void put_sums(const struct view *view, const char *member, struct sums *sums)
{
    json_t *rows = json_array();
    array_each(sum, &sums->all)
        json_array_append_new(rows, json_pack("[oooo]", json_count((*sum)->first), json_count((*sum)->second),
                                              json_count((*sum)->calls), page_counts(&(*sum)->tally)));
    json_object_set_new(view->costs, member, rows);
    map_free_values(&sums->by_key);
    free(sums->all.items);
}

/* The page works out from these what each function costs by itself, with what is inlined, and by callee. */
static bool add_scopes(const struct view *view, enum scan_table table, const char *member,
                       struct error *error)
{
    struct sums sums = {0};
    struct scan scan = scan_start(view->selection, table);
    while (scan_next(&scan))
        add(&sums, scan.cost.scope->id, (scan.cost.callee ?: scan.cost.scope->outer_function)->primary->id,
            scan.cost.calls, &scan.cost.tally);
    put_sums(view, member, &sums);
    return scan_finish(&scan, error);
}

static bool add_inclusive(const struct view *view, struct error *error)
{
    struct answer answer;
    struct selection selection = *view->selection;
    selection.inclusive = true;
    bool sound = query_answer(&selection, &(struct query){.by = BY_FUNCTION}, &answer, error);
    json_t *rows = json_array();
    array_each(row, &answer.rows)
        json_array_append_new(rows, json_pack("[ooo]", json_count(row->function->id), json_count(row->calls),
                                              page_counts(&row->tally)));
    json_object_set_new(view->costs, "inclusive", rows);
    answer_clear(&answer);
    return sound;
}

/* As for `report --callers`, a stack's cost goes to the caller of a function's outermost frame. */
static bool sum_callers(struct sums *sums, const struct selection *selection, struct error *error)
{
    if (profile_has_outermost(selection->profile)) {
        struct scan scan = scan_start(selection, SCAN_OUTERMOST);
        while (scan_next(&scan))
            if (scan.cost.outermost->caller)
                add(sums, scan.cost.outermost->function->primary->id,
                    scan.cost.outermost->caller->primary->id, 0, &scan.cost.tally);
        return scan_finish(&scan, error);
    }
    struct call_tree tree;
    bool sound = call_tree_build(&tree, selection, ROOTS_AT_ENTRIES, error);
    array_each(node, &tree)
        if (node->is_used && node->parent && !tree_node_recurs(node))
            add(sums, node->function->id, node->parent->function->id, 0, &node->inclusive);
    free(tree.items);
    return sound;
}

bool view_add_functions(const struct view *view, struct error *error)
{
    struct sums callers = {0};
    bool sound = sum_callers(&callers, view->selection, error);
    put_sums(view, "callers", &callers);
    return sound && add_scopes(view, SCAN_SCOPES, "scopes", error) &&
           add_scopes(view, SCAN_CALLS_FROM, "calls", error) && add_inclusive(view, error);
}

bool view_add_frames(const struct view *view, struct error *error)
{
    struct call_tree tree;
    bool sound = call_tree_build(&tree, view->selection, ROOTS_AT_MAIN, error);
    claim_list claims = {0};
    array_each(node, &tree)
        if (node->is_used)
            *array_push(&claims) = (struct claim){view_prominence(view, &node->inclusive), 1};
    size_t used = claims.count;
    double cutoff = view_cutoff(view, &claims, MOST_FRAMES);

    /* No frame is more prominent than its parent, so every parent is kept. */
    json_t *frames = json_array();
    size_t *positions = allocate(tree.count, sizeof *positions);
    array_each(node, &tree)
        if (node->is_used && view_prominence(view, &node->inclusive) > cutoff) {
            positions[node - tree.items] = json_array_size(frames);
            json_array_append_new(
                frames,
                json_pack("[oooo]", page_id(node->parent ? &positions[node->parent - tree.items] : NULL),
                          json_count(node->function->id), json_count(node->calls),
                          page_counts(&node->inclusive)));
        }
    json_object_set_new(view->costs, "omittedFrames", json_count(used - json_array_size(frames)));
    json_object_set_new(view->costs, "frames", frames);
    free(positions);
    free(tree.items);
    return sound;
}
