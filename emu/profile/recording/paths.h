/* The tree of call paths, with recursion folded. See the table `path` in schema.sql. */
#pragma once

#include "profile/recording/code.h"
#include "profile/recording/small_counts.h"

enum { MAX_PATHS = 250000 };

/* What a path itself has cost in one context. */
struct path_account {
    uint32_t path, context; /* their ids */
    uint64_t calls;
    struct small_counts counts;
};

struct path {
    uint32_t id;
    uint32_t distinct; /* how many different functions are on it */
    struct path *parent;
    struct function *function;
    struct path_account *account; /* the latest */
};

/* Empty when zeroed, but for `code`. */
struct paths {
    struct code *code;
    ARRAY(struct path *) all;
    struct map steps;       /* by the ids of a path and the function that it goes on to */
    struct function *other; /* "[other paths]", once the limit has been met */
    ARRAY(struct path_account *) accounts;
    struct map earlier_accounts; /* those that have lost their place as the latest, by path and context */
    struct overflows overflows;
    struct pool pool;
};

void paths_clear(struct paths *paths);

struct path *paths_add_step(struct paths *paths, struct path *from, struct function *function);

/* The path that `from` becomes on entering `function`. `from` is NULL at the bottom of a stack. */
static inline struct path *paths_step(struct paths *paths, struct path *from, struct function *function)
{
    struct path *path = map_get(&paths->steps, pair_key(from ? from->id : 0, function->id));
    return likely(path) ? path : paths_add_step(paths, from, function);
}

/* The path of code in `scope`, whose outer function is running with path `outer_path`. */
struct path *paths_step_inside(struct paths *paths, struct path *outer_path, const struct scope *scope);

void paths_switch_account(struct paths *paths, struct path *path, uint32_t context);

/* Opens the account if need be. It never moves. */
static inline struct path_account *paths_account(struct paths *paths, struct path *path, uint32_t context)
{
    if (unlikely(!path->account || path->account->context != context))
        paths_switch_account(paths, path, context);
    return path->account;
}
