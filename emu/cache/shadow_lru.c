#include "cache/shadow_lru.h"

#include "base/memory.h"

#define NO_LINE UINT64_MAX

void shadow_lru_init(struct shadow_lru *lru, uint32_t capacity)
{
    *lru = (struct shadow_lru){.entries = allocate(capacity, sizeof *lru->entries), .capacity = capacity};
    shadow_lru_empty(lru);
}

void shadow_lru_release(struct shadow_lru *lru)
{
    map_clear(&lru->by_line);
    free(lru->entries);
}

void shadow_lru_empty(struct shadow_lru *lru)
{
    map_clear(&lru->by_line);
    lru->used = 0;
    lru->ends.newer = lru->ends.older = &lru->ends;
}

static void unlink_entry(struct shadow_entry *entry)
{
    entry->newer->older = entry->older;
    entry->older->newer = entry->newer;
}

static void link_between(struct shadow_entry *entry, struct shadow_entry *newer, struct shadow_entry *older)
{
    entry->newer = newer;
    entry->older = older;
    newer->older = older->newer = entry;
}

/* Returns an entry for a line that is not held, out of the ring. */
static struct shadow_entry *make_room(struct shadow_lru *lru, uint64_t line)
{
    struct shadow_entry *entry = lru->ends.newer;
    if (lru->used < lru->capacity) {
        entry = &lru->entries[lru->used++];
    } else {
        map_remove(&lru->by_line, entry->line);
        unlink_entry(entry);
    }
    entry->line = line;
    map_put(&lru->by_line, line, entry);
    return entry;
}

struct shadow_entry *shadow_lru_use(struct shadow_lru *lru, uint64_t line, struct shadow_entry *hint)
{
    struct shadow_entry *entry = hint && hint->line == line ? hint : map_get(&lru->by_line, line);
    if (entry)
        unlink_entry(entry);
    else
        entry = make_room(lru, line);
    link_between(entry, &lru->ends, lru->ends.older);
    return entry;
}

/* Its entry becomes the oldest, and so the next to be taken. */
void shadow_lru_remove(struct shadow_lru *lru, uint64_t line)
{
    struct shadow_entry *entry = map_remove(&lru->by_line, line);
    if (!entry)
        return;
    entry->line = NO_LINE;
    unlink_entry(entry);
    link_between(entry, lru->ends.newer, &lru->ends);
}
