/* Taking lines out of caches, and what one core does to the others' copies. */
#include "cache/lines.h"

static unsigned remove_from(struct hierarchy *hierarchy, struct level *level, const struct request *request,
                            uint64_t line)
{
    uint32_t slot = cache_find(&level->cache, line);
    return slot == NO_SLOT ? 0 : FOUND_LINE | remove_line(hierarchy, level, request, slot);
}

static unsigned remove_before(struct hierarchy *hierarchy, const struct request *request, uint64_t line,
                              enum cache_level end)
{
    unsigned found = 0;
    for (struct level *level = hierarchy->levels; level < hierarchy->levels + end; level++)
        found |= remove_from(hierarchy, level, request, line);
    return found;
}

static core_set other_users(const struct hierarchy *hierarchy, uint64_t line)
{
    return hierarchy->directory ? directory_add_user(hierarchy->directory, hierarchy->core, line) : 0;
}

static struct hierarchy *first_of(const struct hierarchy *hierarchy, core_set cores)
{
    return hierarchy->directory->cores[__builtin_ctzll(cores)];
}

unsigned hierarchy_invalidate(struct hierarchy *hierarchy, const struct request *request, uint64_t line,
                              enum cache_level end)
{
    unsigned found = remove_before(hierarchy, request, line, MIN(end, LEVEL_L3));
    for (core_set others = end > LEVEL_L2 ? other_users(hierarchy, line) : 0; others; others &= others - 1)
        found |= remove_before(first_of(hierarchy, others), &(struct request){REQUEST_FLUSH, .line = line},
                               line, LEVEL_L3);
    if (end > LEVEL_L3 && l3_of(hierarchy))
        found |= remove_from(hierarchy, l3_of(hierarchy), request, line);
    return found;
}

/* Leaves the core's copies clean. */
static unsigned downgrade(struct hierarchy *other, uint64_t line)
{
    unsigned found = 0;
    for (struct level *level = other->levels; level < other->levels + LEVEL_L3; level++) {
        uint32_t slot = cache_find(&level->cache, line);
        if (slot == NO_SLOT)
            continue;
        found |= FOUND_LINE | (level->cache.lines[slot].state & LINE_IS_DIRTY);
        level->cache.lines[slot].state &= ~(uint64_t)LINE_IS_DIRTY;
    }
    if (found & FOUND_DIRTY)
        forget_hint_for(other, line);
    return found;
}

static unsigned take_from_all(struct hierarchy *hierarchy, const struct request *request, core_set others)
{
    unsigned found = 0;
    core_set losers = 0;
    for (; others; others &= others - 1) {
        unsigned there = remove_before(first_of(hierarchy, others), request, request->line, LEVEL_L3);
        losers |= there ? others & -others : 0;
        found |= there;
    }
    if (losers)
        directory_add_losers(hierarchy->directory, losers, request->line);
    return found;
}

/* The first copy settles it, as a dirty one is the only one. */
static unsigned share_with_any(struct hierarchy *hierarchy, uint64_t line, core_set others)
{
    unsigned found = 0;
    for (; others && !found; others &= others - 1)
        found = downgrade(first_of(hierarchy, others), line);
    return found;
}

unsigned hierarchy_snoop(struct hierarchy *hierarchy, const struct request *request)
{
    core_set others = other_users(hierarchy, request->line);
    bool writes = request->kind == REQUEST_WRITE;
    unsigned found =
        writes ? take_from_all(hierarchy, request, others) : share_with_any(hierarchy, request->line, others);
    bool was_taken = writes ? found : found & FOUND_DIRTY;
    bool had_lost = others && directory_take_loser(hierarchy->directory, hierarchy->core, request->line);
    hierarchy->snoop = (struct snoop){found, was_taken, was_taken || had_lost};
    if (hierarchy->snoop.is_miss)
        directory_note_move(hierarchy->directory, request->line);
    return found;
}
