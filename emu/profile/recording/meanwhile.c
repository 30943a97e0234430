#include "profile/recording/meanwhile.h"

/* The path's family, unless the walk that has the latest mark has met it already. */
static struct family *meet(struct meanwhile *meanwhile, const struct path *path)
{
    struct family *family = family_of(meanwhile->families, path->function);
    bool is_new = family->mark != meanwhile->mark;
    family->mark = meanwhile->mark;
    return is_new ? family : NULL;
}

void meanwhile_hold(struct meanwhile *meanwhile, family_list *held, const struct path *path)
{
    meanwhile->paused_threads += path != NULL;
    for (meanwhile->mark++; path; path = path->parent) {
        struct family *family = meet(meanwhile, path);
        if (!family)
            continue;
        *array_push(held) = family;
        if (!family->meanwhile)
            family->meanwhile = POOL_NEW(&meanwhile->families->pool, struct counts);
        if (family->holders++ == 0)
            counts_subtract(family->meanwhile, &meanwhile->stacks->total);
    }
}

void meanwhile_release(struct meanwhile *meanwhile, family_list *held)
{
    meanwhile->paused_threads -= held->count > 0;
    array_each(family, held)
        if (--(*family)->holders == 0)
            counts_add((*family)->meanwhile, &meanwhile->stacks->total);
    held->count = 0;
}

void meanwhile_begin_turn(struct meanwhile *meanwhile)
{
    struct paths *paths = &meanwhile->stacks->paths;
    paths->is_watching = meanwhile->paused_threads > 0;
    paths->generation += paths->is_watching;
}

/* Held families got all of the turn's cost. This takes back what the running thread spent inside them. */
void meanwhile_end_turn(struct meanwhile *meanwhile)
{
    struct paths *paths = &meanwhile->stacks->paths;
    array_each(watched, &paths->watched) {
        struct counts spent = {0};
        counts_add_small(&spent, &watched->account->counts, &paths->overflows);
        counts_subtract(&spent, &watched->before);
        meanwhile->mark++;
        for (const struct path *path = watched->account->path; path; path = path->parent) {
            struct family *family = meet(meanwhile, path);
            if (family && family->holders)
                counts_subtract(family->meanwhile, &spent);
        }
    }
    paths->watched.count = 0;
    paths->is_watching = false;
}
