#include "profile/recording/inclusive.h"

/* A path on the way to some account of the context in hand. */
struct node {
    const struct path *path;
    const struct path_account *account; /* or NULL */
    struct node *first_child, *next_sibling;
};

/* A node that the walk is inside. */
struct level {
    struct node *next_child;
    struct function *function;
    struct outermost *outermost; /* NULL if the function is further out too */
    struct counts sum;
};

struct walk {
    struct inclusive *inclusive;
    struct families *families;
    const struct overflows *overflows;
    uint32_t context;
    struct node root;
    struct map nodes; /* by the id of their path */
    struct pool pool;
    ARRAY(struct level) levels;
};

void inclusive_clear(struct inclusive *inclusive)
{
    array_each(outermost, &inclusive->all)
        map_clear(&(*outermost)->relatives);
    free(inclusive->all.items);
    map_clear(&inclusive->roots);
    ledger_clear(&inclusive->of_outermost);
    ledger_clear(&inclusive->of_modules);
    pool_clear(&inclusive->pool);
}

static void add_nodes(struct walk *walk, const struct path_account *account)
{
    struct node *child = NULL;
    for (const struct path *path = account->path;; path = path->parent) {
        struct node *known = path ? map_get(&walk->nodes, path->id) : &walk->root, *node = known;
        if (!known) {
            node = POOL_NEW(&walk->pool, struct node);
            node->path = path;
            map_put(&walk->nodes, path->id, node);
        }
        if (child) {
            child->next_sibling = node->first_child;
            node->first_child = child;
        } else {
            node->account = account;
        }
        if (known)
            return;
        child = node;
    }
}

static struct outermost *outermost_for(struct inclusive *inclusive, const struct path *path,
                                       struct outermost *relative)
{
    for (const struct outermost *outer = relative; outer; outer = outer->relative)
        if (outer->function == path->function)
            return NULL;
    const struct function *caller = path->parent ? path->parent->function : NULL;
    struct map *siblings = relative ? &relative->relatives : &inclusive->roots;
    uint64_t key = pair_key(path->function->id, caller ? caller->id : 0);
    struct outermost *outermost = map_get(siblings, key);
    if (!outermost) {
        outermost = *array_push(&inclusive->all) = POOL_NEW(&inclusive->pool, struct outermost);
        *outermost = (struct outermost){inclusive->all.count, path->function, caller, .relative = relative};
        map_put(siblings, key, outermost);
    }
    return outermost;
}

static void enter(struct walk *walk, const struct node *node)
{
    struct level *level = array_push(&walk->levels);
    struct family *family = family_of(walk->families, node->path->function);
    level->next_child = node->first_child;
    level->function = node->path->function;
    level->outermost = outermost_for(walk->inclusive, node->path, family->open);
    if (level->outermost)
        family->open = level->outermost;
    level->function->module->open_frames++;
    if (node->account)
        counts_add_small(&level->sum, &node->account->counts, walk->overflows);
}

static void leave(struct walk *walk)
{
    struct inclusive *inclusive = walk->inclusive;
    struct level *level = &walk->levels.items[--walk->levels.count];
    struct module *module = level->function->module;
    if (level->outermost) {
        counts_add(&ledger_account(&inclusive->of_outermost, level->outermost->id, walk->context)->counts,
                   &level->sum);
        level->function->family->open = level->outermost->relative;
    }
    if (--module->open_frames == 0)
        counts_add(&ledger_account(&inclusive->of_modules, module->id, walk->context)->counts, &level->sum);
    counts_add(&level[-1].sum, &level->sum);
}

/* Depth first; then it forgets the nodes. */
static void walk_nodes(struct walk *walk)
{
    array_push(&walk->levels)->next_child = walk->root.first_child;
    for (;;) {
        struct level *level = &walk->levels.items[walk->levels.count - 1];
        const struct node *child = level->next_child;
        if (child) {
            level->next_child = child->next_sibling;
            enter(walk, child);
        } else if (walk->levels.count > 1) {
            leave(walk);
        } else {
            break;
        }
    }
    free(walk->levels.items);
    map_clear(&walk->nodes);
    pool_clear(&walk->pool);
}

static int by_context_and_path(const void *left, const void *right)
{
    const struct path_account *a = *(struct path_account *const *)left,
                              *b = *(struct path_account *const *)right;
    if (a->context != b->context)
        return a->context < b->context ? -1 : 1;
    return (a->path->id > b->path->id) - (a->path->id < b->path->id);
}

static bool is_shortened(const struct path *path)
{
    return !path->is_transient && path->id > MAX_PATHS;
}

void inclusive_add(struct inclusive *inclusive, struct families *families, struct path_accounts *accounts,
                   const struct overflows *overflows)
{
    array_sort(&accounts->all, by_context_and_path);
    for (size_t i = 0; i < accounts->all.count;) {
        struct walk walk = {inclusive, families, overflows, .context = accounts->all.items[i]->context};
        for (; i < accounts->all.count && accounts->all.items[i]->context == walk.context; i++)
            if (!is_shortened(accounts->all.items[i]->path))
                add_nodes(&walk, accounts->all.items[i]);
        walk_nodes(&walk);
    }
}
