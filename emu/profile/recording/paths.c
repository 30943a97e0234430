#include "profile/recording/paths.h"

/* Past the limit, a new path keeps only its first few functions: enough to reach main and a little
 * beyond. Should even those paths grow too many, it keeps none. */
enum { KEPT_FUNCTIONS = 6, MAX_SHORTENED_PATHS = MAX_PATHS / 5 };

void paths_clear(struct paths *paths)
{
    free(paths->all.items);
    map_clear(&paths->steps);
    free(paths->accounts.items);
    map_clear(&paths->earlier_accounts);
    overflows_clear(&paths->overflows);
    pool_clear(&paths->pool);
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

/* The child of `parent`, whatever the limit. */
static struct path *extend(struct paths *paths, struct path *parent, struct function *function)
{
    uint64_t key = pair_key(parent ? parent->id : 0, function->id);
    struct path *path = map_get(&paths->steps, key);
    if (path)
        return path;
    path = POOL_NEW(&paths->pool, struct path);
    *path = (struct path){
        .id = paths->all.count + 1,
        .distinct = (parent ? parent->distinct : 0) + !holds(parent, function),
        .parent = parent,
        .function = function,
    };
    *array_push(&paths->all) = path;
    map_put(&paths->steps, key, path);
    return path;
}

static struct path *shorten(struct paths *paths, struct path *from, struct function *function)
{
    if (!paths->other)
        paths->other = code_add_placeholder(paths->code, "[other paths]");
    if (!from || !from->parent || from->parent->function != paths->other) {
        uint32_t kept = paths->all.count < MAX_PATHS + MAX_SHORTENED_PATHS ? KEPT_FUNCTIONS : 0;
        while (from && from->distinct > kept)
            from = from->parent;
        return extend(paths, extend(paths, from, paths->other), function);
    }
    return extend(paths, from->parent, function);
}

struct path *paths_add_step(struct paths *paths, struct path *from, struct function *function)
{
    struct path *path = fold(from, function);
    if (!path && paths->all.count < MAX_PATHS)
        return extend(paths, from, function);
    if (!path)
        path = shorten(paths, from, function);
    map_put(&paths->steps, pair_key(from ? from->id : 0, function->id), path);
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
    if (path->account)
        map_put(&paths->earlier_accounts, pair_key(path->id, path->account->context), path->account);
    path->account = map_get(&paths->earlier_accounts, pair_key(path->id, context));
    if (!path->account) {
        path->account = POOL_NEW(&paths->pool, struct path_account);
        *path->account = (struct path_account){.path = path->id, .context = context};
        *array_push(&paths->accounts) = path->account;
    }
}
