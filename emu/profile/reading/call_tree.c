#include "profile/reading/call_tree.h"

#include "base/map.h"
#include "base/text.h"
#include "profile/reading/scan.h"

static bool is_root(const struct selection *selection, enum tree_roots roots,
                    const struct profile_function *function)
{
    if (roots == ROOTS_AT_FUNCTION && selection->functions)
        return selection_names(selection, function);
    return roots != ROOTS_AT_ENTRIES && function->module && function->module->is_program &&
           text_equal(function->name, "main");
}

static struct tree_node *node_for(struct call_tree *tree, struct map *by_parent_and_function,
                                  struct tree_node *parent, const struct profile_function *function)
{
    uint64_t key = pair_key(parent ? parent - tree->items + 1 : 0, function->primary->id);
    struct tree_node *node = map_get(by_parent_and_function, key);
    if (!node) {
        node = &tree->items[tree->count++];
        *node = (struct tree_node){function->primary, .parent = parent};
        map_put(by_parent_and_function, key, node);
    }
    node->inlined |= function->inlined;
    node->out_of_line |= !function->inlined;
    return node;
}

/* "FUNCTION;[other paths]", for the part of its inclusive cost that has no path. */
static struct tree_node *node_for_rest(struct call_tree *tree, struct map *by_parent_and_function,
                                       const struct selection *selection)
{
    const struct profile_function *function = selection->profile->functions.items;
    while (!selection_names(selection, function))
        function++;
    struct tree_node *root = node_for(tree, by_parent_and_function, NULL, function);
    struct tree_node *rest = node_for(tree, by_parent_and_function, root, selection->profile->other_paths);
    root->is_selected = rest->is_selected = true;
    return rest;
}

/* Returns the node of each path, by id, and after those the one for costs with no path. */
static struct tree_node **make_nodes(struct call_tree *tree, const struct scan *scan, enum tree_roots roots)
{
    const struct profile *profile = scan->selection->profile;
    struct tree_node **nodes = allocate(profile->paths.count + 1, sizeof *nodes);
    bool *is_rooted = allocate(profile->paths.count, sizeof(bool));
    struct map by_parent_and_function = {0};
    tree->items = allocate(profile->paths.count + 2, sizeof *tree->items);

    array_each(path, &profile->paths) {
        bool below_root = path->parent && is_rooted[path->parent->id];
        bool starts_over = !below_root && is_root(scan->selection, roots, path->function);
        is_rooted[path->id] = below_root || starts_over;
        struct tree_node *parent = path->parent && !starts_over ? nodes[path->parent->id] : NULL;
        struct tree_node *node = node_for(tree, &by_parent_and_function, parent, path->function);
        node->is_selected |= scan->paths[path->id];
        nodes[path->id] = node;
    }
    if (scan->owed)
        nodes[profile->paths.count] = node_for_rest(tree, &by_parent_and_function, scan->selection);
    map_clear(&by_parent_and_function);
    free(is_rooted);
    return nodes;
}

bool call_tree_build(struct call_tree *tree, const struct selection *selection, enum tree_roots roots,
                     struct error *error)
{
    *tree = (struct call_tree){0};
    struct scan scan = scan_start(selection, SCAN_PATHS);
    struct tree_node **nodes = make_nodes(tree, &scan, roots);
    while (scan_next(&scan)) {
        struct tree_node *node = nodes[scan.cost.path ? scan.cost.path->id : selection->profile->paths.count];
        node->is_used = true;
        node->calls += scan.cost.calls;
        tally_add(&node->own, &scan.cost.tally);
    }
    free(nodes);

    for (size_t i = tree->count; i--;) {
        struct tree_node *node = &tree->items[i];
        tally_add(&node->inclusive, &node->own);
        if (node->parent && node->is_used) {
            node->parent->is_used = true;
            tally_add(&node->parent->inclusive, &node->inclusive);
        }
    }
    return scan_finish(&scan, error);
}

char *tree_node_path(const struct tree_node *node)
{
    size_t size = 0;
    for (const struct tree_node *frame = node; frame; frame = frame->parent)
        size += strlen(frame->function->name) + 1;

    char *path = allocate(size, 1), *end = path + size - 1;
    for (const struct tree_node *frame = node; frame; frame = frame->parent) {
        const char *name = frame->function->name;
        for (size_t i = strlen(name); i--;)
            *--end = name[i] == ';' ? ',' : name[i];
        if (frame->parent)
            *--end = ';';
    }
    return path;
}
