/* The ways to gather a selection's costs into rows. query.c sorts, cuts and names what they gather. */
#pragma once

#include "base/map.h"
#include "profile/reading/call_tree.h"

struct gathered_row {
    struct row row;
    size_t arrival;               /* breaks ties, so that the order is the same everywhere */
    const struct tree_node *node; /* if the row is a path */
};

struct gathering {
    const struct selection *selection;
    struct answer *answer; /* It starts as adding up to the selection's total; a gatherer may change that. */
    enum grouping by;
    struct map by_key;
    ARRAY(struct gathered_row *) rows;
    struct call_tree tree;
};

/* Keys that no id can equal. */
#define KEY_OF_SELF UINT64_MAX
#define KEY_OF_OTHER_THREADS (UINT64_MAX - 1)

/* The row for `key`, zeroed when it is new. */
struct gathered_row *gathering_row(struct gathering *gathering, uint64_t key);

/* A gatherer sets each row's tally and what the row stands for. It may leave the name to query.c. */
typedef bool gatherer(struct gathering *gathering, struct error *error);

gatherer gather_nothing, gather_functions, gather_lines, gather_instructions, gather_modules, gather_regions,
    gather_paths, gather_threads, gather_visits, gather_periods, gather_data, gather_sharing, gather_callers,
    gather_callees, gather_tree;
