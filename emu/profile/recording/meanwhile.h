/* What other threads do while a function is under way: all that runs while some paused thread is in it, and
 * the running one is not. So a function's inclusive cost and this never overlap. */
#pragma once

#include "profile/recording/family.h"
#include "profile/recording/stack.h"

typedef ARRAY(struct family *) family_list;

/* Empty when zeroed, but for the first two. */
struct meanwhile {
    struct families *families;
    struct stacks *stacks;
    size_t paused_threads;
    uint64_t mark;
};

/* A thread stops at `path`, and later goes on. `held` is its own, and empty while it runs. */
void meanwhile_hold(struct meanwhile *meanwhile, family_list *held, const struct path *path);
void meanwhile_release(struct meanwhile *meanwhile, family_list *held);

/* These go around a stretch in which one thread runs. */
void meanwhile_begin_turn(struct meanwhile *meanwhile);
void meanwhile_end_turn(struct meanwhile *meanwhile);
