#include "profile/recording/paths.h"

#include "profile/format.h"

/* A shortened path keeps only its first few functions: enough to reach main and a little beyond. Should even
 * those paths grow too many, it keeps none. */
enum { KEPT_FUNCTIONS = 6, MAX_SHORTENED_PATHS = MAX_PATHS / 5 };

#define FIRST_TRANSIENT_ID (UINT32_C(1) << 31)

static void clear_accounts(struct path_accounts *accounts)
{
    free(accounts->all.items);
    map_clear(&accounts->earlier);
    pool_clear(&accounts->pool);
    *accounts = (struct path_accounts){0};
}

void paths_clear(struct paths *paths)
{
    free(paths->listed.items);
    map_clear(&paths->steps);
    clear_accounts(&paths->accounts);
    overflows_clear(&paths->overflows);
    pool_clear(&paths->pool);
    free(paths->transient.all.items);
    free(paths->transient.spare.items);
    free(paths->transient.steps.items);
    clear_accounts(&paths->transient.accounts);
    free(paths->watched.items);
}

static bool holds(const struct path *path, const struct function *function)
{
    while (path && path->function != function)
        path = path->parent;
    return path;
}

/* The frame of `function` to which `from` can be cut back with no function lost, or NULL. */
static struct path *fold(struct path *from, const struct function *function)
{
    for (struct path *path = from; path && path->distinct == from->distinct; path = path->parent)
        if (path->function == function)
            return path;
    return NULL;
}

static uint64_t step_key(const struct path *from, const struct function *function)
{
    return pair_key(from ? from->id : 0, function->id);
}

static struct path *attach(struct path *path, struct path *parent, struct function *function)
{
    path->distinct = (parent ? parent->distinct : 0) + !holds(parent, function);
    path->parent = parent;
    path->function = function;
    return path;
}

/* The listed child of `parent`, whatever the limit. */
static struct path *extend(struct paths *paths, struct path *parent, struct function *function)
{
    struct path *path = map_get(&paths->steps, step_key(parent, function));
    if (path)
        return path;
    path = *array_push(&paths->listed) = POOL_NEW(&paths->pool, struct path);
    path->id = paths->listed.count;
    map_put(&paths->steps, step_key(parent, function), path);
    return attach(path, parent, function);
}

static struct path *take_transient(struct paths *paths)
{
    if (paths->transient.spare.count)
        return paths->transient.spare.items[--paths->transient.spare.count];
    struct path *path = *array_push(&paths->transient.all) = POOL_NEW(&paths->pool, struct path);
    path->id = FIRST_TRANSIENT_ID + paths->transient.all.count;
    path->is_transient = true;
    return path;
}

struct path *paths_add_step(struct paths *paths, struct path *from, struct function *function)
{
    struct path *path = fold(from, function);
    if (!path && paths->listed.count < MAX_PATHS)
        return extend(paths, from, function);
    if (!path && !paths->other)
        paths->other = code_add_placeholder(paths->code, OTHER_PATHS);
    if (!path)
        path = attach(take_transient(paths), from, function);
    if (paths->other)
        *array_push(&paths->transient.steps) = step_key(from, function);
    map_put(&paths->steps, step_key(from, function), path);
    return path;
}

struct path *paths_step_inside(struct paths *paths, struct path *outer_path, const struct scope *scope)
{
    if (!scope->parent)
        return outer_path;
    return paths_step(paths, paths_step_inside(paths, outer_path, scope->parent), scope->function);
}

void paths_switch_account(struct paths *paths, struct path *path, uint32_t context)
{
    struct path_accounts *accounts = path->is_transient ? &paths->transient.accounts : &paths->accounts;
    if (path->account)
        map_put(&accounts->earlier, pair_key(path->id, path->account->context), path->account);
    path->account = map_get(&accounts->earlier, pair_key(path->id, context));
    if (!path->account) {
        path->account = POOL_NEW(&accounts->pool, struct path_account);
        *path->account = (struct path_account){.path = path, .context = context};
        *array_push(&accounts->all) = path->account;
    }
}

void paths_watch_account(struct paths *paths, struct path_account *account)
{
    struct watched_account *watched = array_push(&paths->watched);
    watched->account = account;
    counts_add_small(&watched->before, &account->counts, &paths->overflows);
    account->watched_in = paths->generation;
}

void path_keep(struct path *path)
{
    for (; path && path->is_transient && !path->is_in_use; path = path->parent)
        path->is_in_use = true;
}

static struct path *shortened(struct paths *paths, const struct path *path)
{
    uint32_t kept = paths->listed.count < MAX_PATHS + MAX_SHORTENED_PATHS ? KEPT_FUNCTIONS : 0;
    struct path *start = path->parent;
    while (start && (start->is_transient || start->distinct > kept))
        start = start->parent;
    return extend(paths, extend(paths, start, paths->other), path->function);
}

void paths_shorten(struct paths *paths)
{
    assert(!paths->is_watching);
    array_each(each, &paths->transient.accounts.all) {
        struct path_account *from = *each,
                            *to = paths_account(paths, shortened(paths, from->path), from->context);
        to->calls += from->calls;
        small_counts_move(&to->counts, &from->counts, &paths->overflows);
    }
    clear_accounts(&paths->transient.accounts);

    /* A path that is kept cannot be found again, but a twin beside it does no harm. */
    array_each(key, &paths->transient.steps)
        map_remove(&paths->steps, *key);
    paths->transient.steps.count = paths->transient.spare.count = 0;
    array_each(path, &paths->transient.all) {
        if (!(*path)->is_in_use)
            *array_push(&paths->transient.spare) = *path;
        (*path)->is_in_use = false;
        (*path)->account = NULL;
    }
    paths->generation++;
}
