#include "cache/classifier.h"

#include "base/host_cache.h"
#include "cache/reuse.h"
#include "cache/shadow_lru.h"

/* Where the line in one slot is in the other structures, to spare searches. */
struct resident {
    uint32_t *last_use; /* NULL until it has had a load or store in this slot */
    struct shadow_entry *shadow;
};

struct classifier {
    struct classified_cache {
        struct resident *residents;
        struct shadow_lru
            shadow; /* a fully associative cache of the same size, which sees the same requests */
    } caches[CLASSIFIED_COUNT];
    struct reuse reuse; /* of loads and stores alone */
    uint32_t line_bits;
    bool is_first_use; /* of the line that the running access has reached */
    cache_event_list *events;
};

static enum classified_level classified(enum cache_level level)
{
    return level == LEVEL_L1D ? CLASSIFIED_L1D : CLASSIFIED_L2;
}

struct classifier *classifier_open(const struct hierarchy_config *config)
{
    struct classifier *classifier = NEW(struct classifier);
    classifier->line_bits = __builtin_ctz(config->line_size);
    for (enum cache_level level = LEVEL_L1D; level_is_classified(level); level++) {
        struct classified_cache *cache = &classifier->caches[classified(level)];
        uint32_t lines = config->levels[level].size / config->line_size;
        shadow_lru_init(&cache->shadow, lines);
        cache->residents = allocate(lines, sizeof *cache->residents);
    }
    return classifier;
}

void classifier_close(struct classifier *classifier)
{
    if (!classifier)
        return;
    reuse_clear(&classifier->reuse);
    for (enum classified_level level = 0; level < CLASSIFIED_COUNT; level++) {
        shadow_lru_release(&classifier->caches[level].shadow);
        free(classifier->caches[level].residents);
    }
    free(classifier);
}

void classifier_write_to(struct classifier *classifier, cache_event_list *events)
{
    classifier->events = events;
}

/* The caller fills in the rest. */
ALWAYS_INLINE struct cache_event *emit(struct classifier *classifier, enum cache_event_kind kind)
{
    struct cache_event *event = array_append(classifier->events);
    host_will_write(event);
    event->kind = kind;
    event->level = CLASSIFIED_L1D;
    return event;
}

ALWAYS_INLINE struct cache_event *emit_for_slot(struct classifier *classifier, enum cache_event_kind kind,
                                                enum cache_level level, uint32_t slot)
{
    struct cache_event *event = emit(classifier, kind);
    event->level = classified(level);
    event->slot = slot;
    return event;
}

static uint64_t address_of(const struct classifier *classifier, const struct request *request)
{
    return (request->line << classifier->line_bits) + request->offset;
}

static uint32_t reuse_distance(struct classifier *classifier, uint32_t *last_use)
{
    uint32_t distance = reuse_note(&classifier->reuse, last_use);
    classifier->is_first_use = distance == NEVER_USED;
    return distance;
}

/* Returns the reuse distance. */
ALWAYS_INLINE uint32_t use_in_l1d(struct classifier *classifier, uint32_t slot, uint64_t line)
{
    struct classified_cache *l1d = &classifier->caches[CLASSIFIED_L1D];
    struct resident *resident = &l1d->residents[slot];
    resident->shadow = shadow_lru_use(&l1d->shadow, line, resident->shadow);
    if (unlikely(!resident->last_use))
        resident->last_use = reuse_find(&classifier->reuse, line);
    return reuse_distance(classifier, resident->last_use);
}

void classifier_hit_again(struct classifier *classifier, uint64_t pc, uint64_t address, uint64_t size,
                          bool write, uint32_t slot)
{
    uint32_t distance = use_in_l1d(classifier, slot, address >> classifier->line_bits);
    struct cache_event *event = emit_for_slot(classifier, CACHE_ACCESS_HIT, LEVEL_L1D, slot);
    event->usage = write ? USAGE_WRITE : USAGE_READ;
    event->size = size;
    event->distance = distance;
    event->pc = pc;
    event->address = address;
}

void classifier_access(struct classifier *classifier, uint64_t pc, uint64_t address, enum usage_kind usage)
{
    struct cache_event *event = emit(classifier, CACHE_ACCESS);
    event->usage = usage;
    event->pc = pc;
    event->address = address;
}

void classifier_count(struct classifier *classifier, enum miss_kind miss, uint64_t line)
{
    struct cache_event *event = emit(classifier, CACHE_MISS);
    event->miss = miss;
    event->address = line << classifier->line_bits;
}

enum miss_kind classifier_data_miss(struct classifier *classifier, enum cache_level level,
                                    const struct request *request)
{
    if (level == LEVEL_L1D) {
        uint32_t distance = reuse_distance(classifier, reuse_find(&classifier->reuse, request->line));
        emit(classifier, CACHE_REUSE)->distance = distance;
    }
    bool would_have_hit = request->kind != REQUEST_STREAM &&
                          shadow_lru_holds(&classifier->caches[classified(level)].shadow, request->line);
    enum miss_class class = classifier->is_first_use ? CLASS_COLD
                            : would_have_hit         ? CLASS_CONFLICT
                                                     : CLASS_CAPACITY;
    return MISS_L1D_COLD + classified(level) * CLASS_COUNT + class;
}

void classifier_hit(struct classifier *classifier, enum cache_level level, const struct request *request,
                    uint32_t slot, struct cache_line line)
{
    if (level == LEVEL_L1D) {
        uint32_t distance = use_in_l1d(classifier, slot, line.number);
        struct cache_event *event = emit_for_slot(classifier, CACHE_HIT, level, slot);
        event->size = request->size;
        event->distance = distance;
        event->address = address_of(classifier, request);
    } else {
        struct classified_cache *l2 = &classifier->caches[CLASSIFIED_L2];
        l2->residents[slot].shadow = shadow_lru_use(&l2->shadow, line.number, l2->residents[slot].shadow);
    }
    if (line.state & LINE_IS_UNUSED_PREFETCH)
        emit_for_slot(classifier, CACHE_PREFETCH_USED, level, slot);
}

void classifier_entered(struct classifier *classifier, enum cache_level level, const struct request *request,
                        uint32_t slot, struct cache_line line)
{
    struct classified_cache *cache = &classifier->caches[classified(level)];
    cache->residents[slot] = (struct resident){.shadow = shadow_lru_use(&cache->shadow, line.number, NULL)};
    enum cache_event_kind kind = line.state & LINE_IS_UNUSED_PREFETCH ? CACHE_ENTERED_PREFETCH
                                 : request->kind == REQUEST_FETCH     ? CACHE_ENTERED_CODE
                                 : line.number != request->line       ? CACHE_ENTERED_VICTIM
                                                                      : CACHE_ENTERED_DATA;
    struct cache_event *event = emit_for_slot(classifier, kind, level, slot);
    event->size = request->size;
    event->address = address_of(classifier, request);
}

void classifier_left(struct classifier *classifier, enum cache_level level, const struct request *request,
                     uint32_t slot, struct cache_line line)
{
    /* A line that was asked to leave would have left a fully associative cache too. */
    bool was_asked = line.number == request->line;
    if (was_asked)
        shadow_lru_remove(&classifier->caches[classified(level)].shadow, line.number);
    enum cache_event_kind kind = was_asked || request->kind == REQUEST_FETCH ? CACHE_LEFT : CACHE_EVICTED;
    emit_for_slot(classifier, kind, level, slot);
}

/* The residents are stale afterwards, but each is written again when a line enters its slot. */
void classifier_empty(struct classifier *classifier)
{
    reuse_clear(&classifier->reuse);
    for (enum classified_level level = 0; level < CLASSIFIED_COUNT; level++)
        shadow_lru_empty(&classifier->caches[level].shadow);
    emit(classifier, CACHE_EMPTIED);
}
