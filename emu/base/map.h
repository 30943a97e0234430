/* A hash map from 64-bit keys to pointers, empty when zeroed. It does not own the values, and
 * NULL stands for "absent". */
#pragma once

#include "base/common.h"

struct map_entry {
    uint64_t key;
    void *value;
};

struct map {
    struct map_entry *entries;
    size_t count, capacity; /* The capacity is zero or a power of two. */
};

static inline size_t map_home(const struct map *map, uint64_t key)
{
    return (key * 0x9e3779b97f4a7c15U) >> 32 & (map->capacity - 1);
}

/* The entry that holds `key`, or the free one where it would go. The map must have room. */
static inline struct map_entry *map_probe(const struct map *map, uint64_t key)
{
    size_t at = map_home(map, key);
    while (map->entries[at].key != key && map->entries[at].value)
        at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

static inline void *map_get(const struct map *map, uint64_t key)
{
    return map->capacity ? map_probe(map, key)->value : NULL;
}

void map_put(struct map *map, uint64_t key, void *value);

/* Returns the value that was there, or NULL. */
void *map_remove(struct map *map, uint64_t key);

/* Leaves the map empty. The second also calls free() on each value. */
void map_clear(struct map *map);
void map_free_values(struct map *map);

/* Visits the entries in no useful order. The map must not change meanwhile. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define map_each(entry, map) \
    for (struct map_entry *entry = map_next(map, NULL); entry; entry = map_next(map, entry))
/* NOLINTEND(bugprone-macro-parentheses) */

struct map_entry *map_next(const struct map *map, const struct map_entry *previous);

/* A map key made of two ids. */
static inline uint64_t pair_key(uint32_t first, uint32_t second)
{
    /* The map's hash takes most from a key's low half, so both ids must show there. */
    const uint32_t odd_scatter = 0x9e3779b1;
    return (uint64_t)second << 32 | (uint32_t)(first + second * odd_scatter);
}
