/* The tree of call paths, with recursion folded. See the table `path` in schema.sql.
 *
 * The first MAX_PATHS are listed in the profile. Later ones are just as exact while they run, but transient:
 * from time to time their costs are summed up by function, and moved to shortened paths. */
#pragma once

#include "profile/recording/code.h"
#include "profile/recording/small_counts.h"

enum { MAX_PATHS = 250000, MAX_TRANSIENT_PATHS = 100000 };

/* What a path itself has cost in one context. */
struct path_account {
    struct path *path;
    uint32_t context;
    uint32_t watched_in; /* the last generation in which it was put in `watched` */
    uint64_t calls;
    struct small_counts counts;
};

struct path {
    uint32_t id;
    uint32_t distinct; /* how many different functions are on it */
    struct path *parent;
    struct function *function;
    struct path_account *account; /* the latest */
    bool is_transient, is_in_use;
};

struct path_accounts {
    ARRAY(struct path_account *) all;
    struct map earlier; /* those that have lost their place as the latest, by path and context */
    struct pool pool;
};

/* Empty when zeroed, but for `code`. */
struct paths {
    struct code *code;
    ARRAY(struct path *) listed;
    struct map steps;       /* by the ids of a path and the function that it goes on to */
    struct function *other; /* "[other paths]", once the limit has been met */
    struct path_accounts accounts;
    struct overflows overflows;
    struct pool pool;

    struct {
        ARRAY(struct path *) all, spare;
        ARRAY(uint64_t) steps; /* keys */
        struct path_accounts accounts;
    } transient;

    /* Pointers to transient paths and to accounts last for one generation. While `is_watching`, each account
     * is noted as it is first asked for in one. */
    uint32_t generation;
    bool is_watching;
    ARRAY(struct watched_account {
        const struct path_account *account;
        struct counts before;
    }) watched;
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
void paths_watch_account(struct paths *paths, struct path_account *account);

/* Opens the account if need be. */
static inline struct path_account *paths_account(struct paths *paths, struct path *path, uint32_t context)
{
    if (unlikely(!path->account || path->account->context != context))
        paths_switch_account(paths, path, context);
    if (unlikely(paths->is_watching) && path->account->watched_in != paths->generation)
        paths_watch_account(paths, path->account);
    return path->account;
}

static inline bool paths_are_crowded(const struct paths *paths)
{
    return MAX(paths->transient.steps.count, paths->transient.accounts.all.count) >= MAX_TRANSIENT_PATHS;
}

/* Has the path outlast the next paths_shorten. It may be NULL. */
void path_keep(struct path *path);

/* Moves the costs of transient paths to shortened ones, drops those not kept, and starts a generation. */
void paths_shorten(struct paths *paths);
