/* A fully associative LRU cache that only knows which lines it holds. Each step takes constant time. */
#pragma once

#include "base/map.h"

struct shadow_entry {
    uint64_t line;
    struct shadow_entry *newer, *older;
};

struct shadow_lru {
    struct shadow_entry
        ends; /* closes the ring: its `older` is the newest entry, and its `newer` the oldest */
    struct shadow_entry *entries;
    uint32_t used, capacity;
    struct map by_line;
};

/* The twin must not move afterwards. */
void shadow_lru_init(struct shadow_lru *lru, uint32_t capacity);
void shadow_lru_release(struct shadow_lru *lru);
void shadow_lru_empty(struct shadow_lru *lru);

static inline bool shadow_lru_holds(const struct shadow_lru *lru, uint64_t line)
{
    return map_get(&lru->by_line, line);
}

/* Makes `line` the newest. `hint` is NULL, or what this returned for the line before. */
struct shadow_entry *shadow_lru_use(struct shadow_lru *lru, uint64_t line, struct shadow_entry *hint);

void shadow_lru_remove(struct shadow_lru *lru, uint64_t line);
