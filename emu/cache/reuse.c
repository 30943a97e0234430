#include "cache/reuse.h"

enum {
    GROUP_LINES = 16,
    WORD_BITS = 64,
    MIN_WORDS = 64,
    ROOM_PER_LINE = 32, /* times, at least, after packing; so packing costs each use a fraction of a search */
};

/* A time of 0 means no mark. */
struct group {
    uint32_t times[GROUP_LINES];
};

void reuse_clear(struct reuse *reuse)
{
    map_free_values(&reuse->groups);
    free(reuse->marks);
    free(reuse->tree);
    *reuse = (struct reuse){0};
}

uint32_t *reuse_find(struct reuse *reuse, uint64_t line)
{
    struct group *group = map_get(&reuse->groups, line / GROUP_LINES);
    if (unlikely(!group)) {
        group = NEW(struct group);
        map_put(&reuse->groups, line / GROUP_LINES, group);
    }
    return &group->times[line % GROUP_LINES];
}

static uint32_t leaf_of(const struct reuse *reuse, uint32_t time)
{
    return reuse->words + time / WORD_BITS;
}

static uint64_t bit_of(uint32_t time)
{
    return UINT64_C(1) << time % WORD_BITS;
}

static uint32_t later_in_word(const struct reuse *reuse, uint32_t time)
{
    return __builtin_popcountll(reuse->marks[time / WORD_BITS] >> time % WORD_BITS >> 1);
}

/* The marks under a node's right-hand sibling, if it has one. */
static uint32_t later_in_sibling(const struct reuse *reuse, uint32_t node)
{
    return reuse->tree[node | 1] * (~node & 1);
}

static uint32_t add_mark(struct reuse *reuse)
{
    uint32_t time = ++reuse->clock;
    reuse->marks[time / WORD_BITS] |= bit_of(time);
    for (uint32_t node = leaf_of(reuse, time); node > 0; node /= 2)
        reuse->tree[node]++;
    return time;
}

static void pack(struct reuse *reuse)
{
    uint32_t lines = reuse->words ? reuse->tree[1] : 0;
    map_each(entry, &reuse->groups) {
        uint32_t *times = ((struct group *)entry->value)->times;
        for (uint32_t *time = times; time < times + GROUP_LINES; time++) {
            if (*time == 0)
                continue;
            uint32_t later = later_in_word(reuse, *time);
            for (uint32_t node = leaf_of(reuse, *time); node > 1; node /= 2)
                later += later_in_sibling(reuse, node);
            *time = lines - later;
        }
    }
    free(reuse->marks);
    free(reuse->tree);
    for (reuse->words = MIN_WORDS; reuse->words < lines / (WORD_BITS / ROOM_PER_LINE);)
        reuse->words *= 2;
    reuse->marks = allocate(reuse->words, sizeof *reuse->marks);
    reuse->tree = allocate(2 * reuse->words, sizeof *reuse->tree);
    for (reuse->clock = 0; reuse->clock < lines;)
        add_mark(reuse);
}

/* Moving a mark changes the tree only below where its two paths meet, and no later mark is outside
 * that subtree. So a line that was used a moment ago takes a step or two. */
uint32_t reuse_note(struct reuse *reuse, uint32_t *time)
{
    if (unlikely(reuse->clock + 1 >= reuse->words * WORD_BITS))
        pack(reuse);
    if (*time == 0) {
        *time = add_mark(reuse);
        return NEVER_USED;
    }
    if (*time == reuse->clock)
        return 0;

    uint32_t then = *time, now = *time = ++reuse->clock;
    uint32_t distance = later_in_word(reuse, then);
    reuse->marks[then / WORD_BITS] &= ~bit_of(then);
    reuse->marks[now / WORD_BITS] |= bit_of(now);
    for (uint32_t old = leaf_of(reuse, then), new = leaf_of(reuse, now); old != new; old /= 2, new /= 2) {
        distance += later_in_sibling(reuse, old);
        reuse->tree[old]--;
        reuse->tree[new]++;
    }
    return distance;
}
