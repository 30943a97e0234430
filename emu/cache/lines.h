/* What the files of a hierarchy share: how lines come into its levels, and leave them. */
#pragma once

#include "base/host_cache.h"
#include "cache/hierarchy.h"

#define NO_LINE UINT64_MAX

/* A fill keeps its id until it is this old. A hint keeps an id for as long again, which is still short of
 * the id's coming round. */
enum { YOUNG_FILLS = FILL_IDS / 2 - 256 };

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define each_core(name, hierarchy)                                            \
    for (struct hierarchy *name = hierarchy_next_core(hierarchy, NULL); name; \
         name = hierarchy_next_core(hierarchy, name))
/* NOLINTEND(bugprone-macro-parentheses) */

struct hierarchy *hierarchy_next_core(struct hierarchy *hierarchy, const struct hierarchy *previous);

/* The first leaves those for code. */
void hierarchy_forget_hints(struct hierarchy *hierarchy);
void hierarchy_forget_all_hints(struct hierarchy *hierarchy);

/* Caches hold tagged lines. Hints and prefetchers go by the program's own. */

static inline uint64_t tagged(const struct hierarchy *hierarchy, uint64_t line)
{
    if (likely(!hierarchy->has_tags))
        return line;
    uint64_t tag = page_table_tag(hierarchy->page_table, line << hierarchy->line_bits);
    return line ^ tag << (PAGE_TAG_SHIFT - hierarchy->line_bits);
}

static inline uint64_t untagged(const struct hierarchy *hierarchy, uint64_t line)
{
    return line & hierarchy->untagged_bits;
}

/* TLBs go by the address space, whoever has the page. */
static inline uint64_t in_space(const struct hierarchy *hierarchy, uint64_t address)
{
    return address + ((uint64_t)hierarchy->space << PAGE_TAG_SHIFT);
}

/* Or NULL. */
static inline struct level *l3_of(const struct hierarchy *hierarchy)
{
    return hierarchy->levels[LEVEL_L2].below;
}

static inline bool classifies(const struct hierarchy *hierarchy, const struct level *level)
{
    return unlikely(hierarchy->classifier) && level_is_classified(level->name);
}

static inline void forget_hint_for(struct hierarchy *hierarchy, uint64_t line)
{
    struct way_hint *hint = &hierarchy->hints[line % WAY_HINTS];
    if (hint->line == untagged(hierarchy, line))
        hint->line = hint->dirty_line = NO_LINE;
}

ALWAYS_INLINE void note_departure(struct hierarchy *hierarchy, const struct level *level,
                                  const struct request *request, uint32_t slot, struct cache_line line)
{
    struct code_hint *code_hint = &hierarchy->code_hints[line.number % WAY_HINTS];
    if (level->name == LEVEL_L1D)
        forget_hint_for(hierarchy, line.number);
    if (level->name == LEVEL_L1I && code_hint->line == untagged(hierarchy, line.number))
        code_hint->line = NO_LINE;
    if (classifies(hierarchy, level))
        classifier_left(hierarchy->classifier, level->name, request, slot, line);
}

/* What a search of some levels found. The second is also a flag of a line. */
enum { FOUND_DIRTY = LINE_IS_DIRTY, FOUND_LINE = 1 << LINE_FLAG_BITS };

/* Returns LINE_IS_DIRTY or 0. */
static inline unsigned remove_line(struct hierarchy *hierarchy, struct level *level,
                                   const struct request *request, uint32_t slot)
{
    struct cache_line line = cache_remove(&level->cache, slot);
    note_departure(hierarchy, level, request, slot, line);
    return line.state & LINE_IS_DIRTY;
}

/* coherence.c. Each returns what it found. */

/* Takes a line out of the levels before `end`. Past L2, that is out of every core. */
unsigned hierarchy_invalidate(struct hierarchy *hierarchy, const struct request *request, uint64_t line,
                              enum cache_level end);

/* Makes the other cores give up the line for a write, or else share it. Sets `hierarchy->snoop`. */
unsigned hierarchy_snoop(struct hierarchy *hierarchy, const struct request *request);
