#include "profile/recording/usage.h"

#include "base/host_cache.h"

enum { MASK_BITS = 64 };

void usage_clear(struct usage *usage)
{
    pattern_clear(&usage->pattern);
    map_free_values(&usage->evictions);
}

void usage_tracker_init(struct usage_tracker *tracker, const struct hierarchy_config *config)
{
    struct cache_geometry *geometry = &tracker->geometry;
    geometry->line_bits = __builtin_ctz(config->line_size);
    tracker->grain_bits = MAX((int)geometry->line_bits - __builtin_ctz(MASK_BITS), 0);
    for (enum classified_level level = 0; level < CLASSIFIED_COUNT; level++) {
        geometry->sets[level] = hierarchy_config_sets(config, LEVEL_L1D + level);
        tracker->line_counts[level] = config->levels[LEVEL_L1D + level].size / config->line_size;
    }
    usage_tracker_switch_core(tracker, 0);
}

void usage_tracker_switch_core(struct usage_tracker *tracker, unsigned core)
{
    tracker->core = core;
    tracker->lines = tracker->of_cores[core];
    for (enum classified_level level = 0; level < CLASSIFIED_COUNT; level++)
        tracker->lines[level] =
            tracker->lines[level] ?: allocate(tracker->line_counts[level], sizeof(struct line_owners));
}

void usage_tracker_release(struct usage_tracker *tracker)
{
    for (unsigned core = 0; core < MAX_CORES; core++) {
        for (enum classified_level level = 0; level < CLASSIFIED_COUNT; level++)
            free(tracker->of_cores[core][level]);
        free(tracker->owned_slots[core].items);
    }
}

static inline struct line_owners *line_of(struct usage_tracker *tracker, const struct cache_event *event)
{
    struct line_owners *line = &tracker->lines[event->level][event->slot];
    if (unlikely(!line->is_listed)) {
        line->is_listed = true;
        *array_append(&tracker->owned_slots[tracker->core]) = line;
    }
    return line;
}

static inline void begin_access(struct usage_tracker *tracker, const struct cache_event *event,
                                usage_finder *find, void *context)
{
    tracker->usage = find ? find(context, event->pc, event->address, event->usage) : NULL;
    if (!tracker->usage || event->usage == USAGE_PREFETCH)
        return;
    tracker->accesses++;
    pattern_add(&tracker->usage->pattern, event->address, &tracker->geometry);
}

static inline void note_reuse(const struct usage_tracker *tracker, const struct cache_event *event)
{
    if (tracker->usage)
        reuse_histogram_add(tracker->usage->histogram, event->distance, 1);
}

static inline void note_bytes(struct usage_tracker *tracker, const struct cache_event *event)
{
    if (!tracker->usage)
        return;
    struct line_owners *line = line_of(tracker, event);
    uint32_t offset = event->address % (1U << tracker->geometry.line_bits);
    uint32_t first = offset >> tracker->grain_bits, last = (offset + event->size - 1) >> tracker->grain_bits;
    line->used |= UINT64_MAX << first & UINT64_MAX >> (MASK_BITS - 1 - last);
    if (!line->user)
        line->user = tracker->usage;
}

static void note_miss(struct usage_tracker *tracker, const struct cache_event *event)
{
    if (!tracker->usage)
        return;
    tracker->usage->misses[event->miss]++;
    if (event->miss < MISS_L1D_COLD)
        return;
    enum classified_level level = (event->miss - MISS_L1D_COLD) / CLASS_COUNT;
    uint32_t sets = tracker->geometry.sets[level];
    uint32_t band =
        set_of_line(event->address >> tracker->geometry.line_bits, sets) / pressure_band_sets(sets);
    pressure_add(&tracker->pressures[level], tracker->accesses, band,
                 (event->miss - MISS_L1D_COLD) % CLASS_COUNT == CLASS_CONFLICT);
}

static void note_prefetch_used(struct line_owners *line, bool late)
{
    if (line->prefetcher)
        ++*(late ? &line->prefetcher->late_prefetches : &line->prefetcher->useful_prefetches);
    line->prefetcher = NULL;
}

static void settle(const struct usage_tracker *tracker, struct line_owners *line)
{
    if (line->prefetcher)
        line->prefetcher->wasted_prefetches++;
    if (line->used) {
        line->user->lines_fetched++;
        line->user->bytes_used += __builtin_popcountll(line->used) << tracker->grain_bits;
    }
    *line = (struct line_owners){.is_listed = line->is_listed};
}

static void settle_all(struct usage_tracker *tracker, unsigned core)
{
    array_each(line, &tracker->owned_slots[core]) {
        settle(tracker, *line);
        (*line)->is_listed = false;
    }
    tracker->owned_slots[core].count = 0;
}

static void count_eviction(struct usage *evictor, uint32_t victim, enum classified_level level)
{
    struct eviction *eviction = map_get(&evictor->evictions, victim);
    if (!eviction) {
        eviction = NEW(struct eviction);
        eviction->victim = victim;
        map_put(&evictor->evictions, victim, eviction);
    }
    eviction->lines[level]++;
}

static void note_departure(struct usage_tracker *tracker, const struct cache_event *event)
{
    struct line_owners *line = line_of(tracker, event);
    struct usage *owner = line->user ? line->user : line->prefetcher;
    if (event->level == CLASSIFIED_L1D)
        tracker->displaced = owner;
    if (event->kind == CACHE_EVICTED && owner && tracker->usage)
        count_eviction(tracker->usage, owner->object, event->level);
    settle(tracker, line);
}

void usage_tracker_read(struct usage_tracker *tracker, struct usage_cursor *cursor, usage_finder *find,
                        void *context)
{
    if (!find)
        tracker->usage = NULL;
    while (cursor->event != cursor->end) {
        const struct cache_event *event = cursor->event++;
        host_will_read(event);
        switch (event->kind) {
        case CACHE_ACCESS:
            begin_access(tracker, event, find, context);
            break;
        case CACHE_ACCESS_HIT:
            begin_access(tracker, event, find, context);
            /* fall through */
        case CACHE_HIT:
            note_bytes(tracker, event);
            /* fall through */
        case CACHE_REUSE:
            note_reuse(tracker, event);
            break;
        case CACHE_MISS:
            note_miss(tracker, event);
            break;
        case CACHE_PREFETCH_USED:
            note_prefetch_used(line_of(tracker, event), cursor->late && *cursor->late++);
            break;
        case CACHE_ENTERED_DATA:
            if (event->level == CLASSIFIED_L1D)
                note_bytes(tracker, event);
            else
                line_of(tracker, event)->user = tracker->usage;
            break;
        case CACHE_ENTERED_CODE:
            break;
        case CACHE_ENTERED_PREFETCH:
            line_of(tracker, event)->prefetcher = tracker->usage;
            break;
        case CACHE_ENTERED_VICTIM:
            line_of(tracker, event)->user = tracker->displaced;
            break;
        case CACHE_EVICTED:
        case CACHE_LEFT:
            note_departure(tracker, event);
            break;
        case CACHE_EMPTIED:
            settle_all(tracker, tracker->core);
            break;
        case CACHE_END_OF_BLOCK:
            return;
        }
    }
}

void usage_tracker_finish(struct usage_tracker *tracker)
{
    for (unsigned core = 0; core < MAX_CORES; core++)
        settle_all(tracker, core);
    for (enum classified_level level = 0; level < CLASSIFIED_COUNT; level++)
        pressure_reach(&tracker->pressures[level], tracker->accesses);
}
