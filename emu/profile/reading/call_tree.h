/* The call paths of a selection, with their own and inclusive costs. Paths that read the same are one. */
#pragma once

#include "profile/reading/selection.h"

enum tree_roots {
    ROOTS_AT_ENTRIES,  /* whole stacks */
    ROOTS_AT_MAIN,     /* A path through `main` starts there. */
    ROOTS_AT_FUNCTION, /* Paths start at the selection's function, whoever called it. */
};

struct tree_node {
    const struct profile_function *function; /* a primary */
    struct tree_node *parent;                /* earlier in the array, or NULL */
    bool inlined, out_of_line;
    bool is_used;     /* It, or a node below it, has a cost or a call in the selection. */
    bool is_selected; /* It lies in the selection, and does not merely lead there. */
    uint64_t calls;
    struct tally own, inclusive;
};

struct call_tree {
    struct tree_node *items;
    size_t count;
};

/* Free `tree->items` afterwards, even after a failure. */
bool call_tree_build(struct call_tree *tree, const struct selection *selection, enum tree_roots roots,
                     struct error *error);

/* Whether its function is also further out on its path. */
static inline bool tree_node_recurs(const struct tree_node *node)
{
    const struct tree_node *outer = node->parent;
    while (outer && outer->function != node->function)
        outer = outer->parent;
    return outer;
}

/* "main;a;b", for the caller to free. A semicolon within a name becomes a comma. */
char *tree_node_path(const struct tree_node *node);
