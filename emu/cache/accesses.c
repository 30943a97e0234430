/* What a hierarchy does for each load, store, fetch and prefetch. */
#include "cache/lines.h"

enum { STREAM_LOOKAHEAD = 3 }; /* lines, for hierarchy_expect */

static const enum miss_kind miss_at[LEVEL_COUNT] = {MISS_L1, MISS_L1, MISS_L2, MISS_L3};

/* What the other stages are told */

static inline fill_id id_of(const struct hierarchy *hierarchy, uint64_t fill)
{
    return hierarchy->fills - fill < YOUNG_FILLS ? fill % FILL_IDS : OLD_FILL;
}

/* The result is good until the next. */
ALWAYS_INLINE struct transfer *list(struct hierarchy *hierarchy, enum transfer_kind kind)
{
    struct transfer *transfer = array_append(&hierarchy->log->transfers);
    host_will_write(transfer);
    *transfer = (struct transfer){.kind = kind};
    return transfer;
}

static void end_transfers(struct hierarchy *hierarchy)
{
    transfer_list *transfers = &hierarchy->log->transfers;
    transfers->items[transfers->count - 1].flags |= TRANSFER_IS_LAST;
    if (unlikely(hierarchy->fills >= hierarchy->hints_until))
        hierarchy_forget_hints(hierarchy);
}

static inline void count(struct hierarchy *hierarchy, const struct request *request, enum miss_kind kind)
{
    hierarchy->misses.counts[kind]++;
    hierarchy->misses.kinds |= 1U << kind;
    if (unlikely(hierarchy->classifier) && request_is_data(request))
        classifier_count(hierarchy->classifier, kind, request->line);
}

/* Returns flags for its transfer. */
static inline unsigned count_miss(struct hierarchy *hierarchy, const struct level *level,
                                  const struct request *request)
{
    if (request->kind == REQUEST_PREFETCH)
        return 0;
    count(hierarchy, request, miss_at[level->name]);
    if (!level->below && level->name != LEVEL_L3 && !hierarchy->snoop.had_copy)
        count(hierarchy, request, MISS_L3);
    if (!classifies(hierarchy, level) || !request_is_data(request))
        return 0;
    enum miss_kind class = classifier_data_miss(hierarchy->classifier, level->name, request);
    if (hierarchy->snoop.is_miss)
        return 0;
    count(hierarchy, request, class);
    return class == MISS_L1D_CONFLICT  ? TRANSFER_L1D_CONFLICT
           : class == MISS_L2_CONFLICT ? TRANSFER_L2_CONFLICT
                                       : 0;
}

/* Lines entering and leaving */

static uint32_t place(struct hierarchy *hierarchy, struct level *level, const struct request *request,
                      struct cache_line line, enum cache_level filled);

/* Sends an evicted line down to `level`, or to memory, if it is wanted there. */
static void write_back(struct hierarchy *hierarchy, struct level *level, const struct request *request,
                       struct cache_line line, enum cache_level filled)
{
    unsigned dirty = line.state & LINE_IS_DIRTY;
    if (dirty) {
        struct transfer *transfer = list(hierarchy, TRANSFER_WRITE_BACK);
        transfer->level = filled;
        transfer->other = level ? level->name : LEVEL_MEMORY;
    }
    if (!level || (!dirty && level->inclusion != INCLUSION_VICTIM))
        return;
    uint32_t slot = cache_find(&level->cache, line.number);
    line.state &= ~(uint64_t)LINE_IS_UNUSED_PREFETCH;
    if (slot == NO_SLOT)
        place(hierarchy, level, request, line, filled);
    else
        level->cache.lines[slot].state |= dirty;
}

/* `filled` is the level whose fill began this chain of evictions. Returns the line's slot. */
static uint32_t place(struct hierarchy *hierarchy, struct level *level, const struct request *request,
                      struct cache_line line, enum cache_level filled)
{
    struct cache_placement placement = cache_place(&level->cache, line.number);
    struct cache_line *held = &level->cache.lines[placement.slot], victim = *held;
    *held = line;
    if (placement.evicts) {
        note_departure(hierarchy, level, request, placement.slot, victim);
        if (level->inclusion == INCLUSION_INCLUSIVE && level->name >= LEVEL_L2)
            victim.state |=
                hierarchy_invalidate(hierarchy, request, victim.number, level->name) & FOUND_DIRTY;
    }
    if (classifies(hierarchy, level))
        classifier_entered(hierarchy->classifier, level->name, request, placement.slot, *held);
    if (placement.evicts)
        write_back(hierarchy, level->below, request, victim, filled);
    return placement.slot;
}

/* Uses the line in `slot`, as the source of `transfer`. */
ALWAYS_INLINE void hit(struct hierarchy *hierarchy, struct level *level, const struct request *request,
                       uint32_t slot, struct transfer *transfer)
{
    struct cache_line *line = &level->cache.lines[slot];
    transfer->source = id_of(hierarchy, line_fill(*line));
    transfer->flags |= line->state & LINE_IS_UNUSED_PREFETCH ? TRANSFER_USES_PREFETCH : 0;
    if (classifies(hierarchy, level))
        classifier_hit(hierarchy->classifier, level->name, request, slot, *line);
    cache_touch(&level->cache, slot);
    line->state &= ~(uint64_t)LINE_IS_UNUSED_PREFETCH;
}

/* Another core gives the line. If that only shares it, this is as quick as L3. */
static void take_from_core(const struct hierarchy *hierarchy, const struct request *request,
                           struct transfer *transfer)
{
    bool is_slow = hierarchy->snoop.was_taken || !l3_of(hierarchy);
    transfer->flags |= is_slow ? TRANSFER_FROM_CORE : 0;
    transfer->source = is_slow ? line_hash(request->line) : OLD_FILL;
}

/* Returns a copy, for `level`, of the line that it lacks. That is dirty if it was so in a victim cache, which
 * has given it up. `transfer` learns where it came from. */
static struct cache_line miss(struct hierarchy *hierarchy, struct level *level, const struct request *request,
                              struct transfer *transfer)
{
    transfer->flags |= count_miss(hierarchy, level, request);
    struct cache_line line = line_filled(request->line, ++hierarchy->fills);
    struct level *below = level->below;
    transfer->other = below ? below->name : LEVEL_MEMORY;
    if (unlikely(hierarchy->snoop.had_copy) && level->name == LEVEL_L2) {
        take_from_core(hierarchy, request, transfer);
        return line;
    }
    if (!below)
        return line;

    bool keeps_copy = below->inclusion != INCLUSION_VICTIM;
    uint32_t slot = cache_find(&below->cache, request->line);
    if (slot != NO_SLOT) {
        hit(hierarchy, below, request, slot, transfer);
        if (unlikely(hierarchy->directory) && below->name == LEVEL_L3) /* Its fill may be another core's. */
            transfer->source = OLD_FILL;
        line.state |= keeps_copy ? 0 : remove_line(hierarchy, below, request, slot);
        return line;
    }
    struct cache_line outer = miss(hierarchy, below, request, transfer);
    if (keeps_copy)
        place(hierarchy, below, request, outer, below->name);
    else
        line.state |= outer.state & LINE_IS_DIRTY;
    return line;
}

static bool is_in_l2(const struct hierarchy *hierarchy, uint64_t line)
{
    return cache_find(&hierarchy->levels[LEVEL_L2].cache, line) != NO_SLOT;
}

/* Brings a line into the level that first wanted it. Returns its slot. A write has snooped already. */
ALWAYS_INLINE uint32_t fill(struct hierarchy *hierarchy, struct level *level, const struct request *request)
{
    bool is_prefetch = request->kind == REQUEST_PREFETCH, was_dirty = false;
    if (unlikely(hierarchy->directory) && request->kind != REQUEST_WRITE) {
        hierarchy->snoop = (struct snoop){0};
        was_dirty = !is_in_l2(hierarchy, request->line) && hierarchy_snoop(hierarchy, request) & FOUND_DIRTY;
    }
    struct transfer *transfer = list(hierarchy, TRANSFER_FILL);
    transfer->level = level->name;
    transfer->set = cache_set_of(&level->cache, request->line);
    transfer->flags = is_prefetch ? TRANSFER_IS_PREFETCH : 0;
    transfer->fill = (hierarchy->fills + 1) % FILL_IDS;
    struct cache_line line = miss(hierarchy, level, request, transfer);
    line.state |= is_prefetch ? LINE_IS_UNUSED_PREFETCH : 0;
    if (was_dirty)
        write_back(hierarchy, l3_of(hierarchy), request, (struct cache_line){line.number, LINE_IS_DIRTY},
                   level->name);
    return place(hierarchy, level, request, line, level->name);
}

/* Prefetching */

static void train_stream(struct hierarchy *hierarchy, const struct request *request);

static void prefetch(struct hierarchy *hierarchy, uint64_t pc, enum cache_level into,
                     struct prefetch_plan plan)
{
    struct level *level = &hierarchy->levels[into];
    struct request request = {.kind = REQUEST_PREFETCH, .pc = pc};
    for (; plan.count > 0; plan.count--, plan.address += plan.step) {
        request.line = tagged(hierarchy, plan.address >> hierarchy->line_bits);
        if (cache_find(&level->cache, request.line) != NO_SLOT)
            continue;
        fill(hierarchy, level, &request);
        if (into == LEVEL_L1D)
            train_stream(hierarchy, &request);
        else
            hierarchy_expect(hierarchy, plan.address + STREAM_LOOKAHEAD * plan.step);
    }
}

static void train_stream(struct hierarchy *hierarchy, const struct request *request)
{
    if (!hierarchy->prefetchers.config.enabled)
        return;
    struct prefetch_plan plan =
        prefetch_by_stream(&hierarchy->prefetchers, untagged(hierarchy, request->line));
    if (plan.count)
        prefetch(hierarchy, request->pc, LEVEL_L2, plan);
}

static void train_stride(struct hierarchy *hierarchy, const struct request *request)
{
    if (!hierarchy->prefetchers.config.enabled)
        return;
    uint64_t address = (untagged(hierarchy, request->line) << hierarchy->line_bits) + request->offset;
    struct prefetch_plan plan = prefetch_by_stride(&hierarchy->prefetchers, request->pc, address);
    if (plan.count)
        prefetch(hierarchy, request->pc, LEVEL_L1D, plan);
}

/* Code mostly runs straight on. */
static void prefetch_code(struct hierarchy *hierarchy, uint64_t line)
{
    const struct prefetch_config *config = &hierarchy->prefetchers.config;
    int64_t size = INT64_C(1) << hierarchy->line_bits;
    if (config->enabled)
        prefetch(
            hierarchy, 0, LEVEL_L2,
            (struct prefetch_plan){.address = (line + 1) * size, .step = size, .count = config->code_lines});
}

/* Accesses */

/* Returns the translation's slot in the first level. */
ALWAYS_INLINE uint32_t translate_by(struct hierarchy *hierarchy, struct tlb *tlb,
                                    const struct request *request)
{
    uint64_t address = request->line << hierarchy->line_bits;
    uint64_t page =
        tlb_page_of(in_space(hierarchy, address), page_table_is_huge(hierarchy->page_table, address));
    uint32_t slot = tlb_use(tlb, page);
    if (slot != NO_SLOT) {
        list(hierarchy, TRANSFER_TLB_HIT)->source = id_of(hierarchy, line_fill(tlb->first.lines[slot]));
        return slot;
    }
    struct tlb_refill refill = tlb_refill(tlb, page, ++hierarchy->fills);
    if (request->kind != REQUEST_FETCH)
        count(hierarchy, request, MISS_TLB);
    struct transfer *transfer =
        list(hierarchy, refill.source == PAGE_WALK ? TRANSFER_PAGE_WALK : TRANSFER_SECOND_TLB_HIT);
    transfer->fill = hierarchy->fills % FILL_IDS;
    transfer->source = id_of(hierarchy, refill.source);
    return refill.slot;
}

/* For a load or store, which may fault. It tags the request's line. */
ALWAYS_INLINE uint32_t translate(struct hierarchy *hierarchy, struct request *request)
{
    struct page_table *table = hierarchy->page_table;
    uint32_t slot = translate_by(hierarchy, &hierarchy->tlb, request);
    uint64_t *state = &hierarchy->tlb.first.lines[slot].state;
    bool writes = request->kind != REQUEST_READ;
    if (!(*state & (writes ? ENTRY_IS_WRITABLE : ENTRY_IS_READABLE))) {
        bool is_writable = page_table_touch(table, request->line << hierarchy->line_bits, writes);
        *state |= ENTRY_IS_READABLE | is_writable * ENTRY_IS_WRITABLE;
        if (unlikely(table->has_retagged))
            each_core(core, hierarchy)
                hierarchy_forget_all_hints(core);
        table->has_retagged = false;
    }
    request->line = tagged(hierarchy, request->line);
    return slot;
}

static inline bool is_writable(const struct hierarchy *hierarchy, uint32_t tlb_slot)
{
    return hierarchy->tlb.first.lines[tlb_slot].state & ENTRY_IS_WRITABLE;
}

/* Before a store, to the line in `slot` of L1D if that has it. An instruction that loads and stores asks for
 * its line only once. Returns whether the core has a copy, and must wait to make it the only one. */
static NOINLINE bool ask_to_write(struct hierarchy *hierarchy, const struct request *request, uint32_t slot)
{
    const struct request *last = &hierarchy->last_taking;
    if (slot != NO_SLOT && hierarchy->levels[LEVEL_L1D].cache.lines[slot].state & LINE_IS_DIRTY)
        return false;
    hierarchy_snoop(hierarchy, request);
    if (last->pc == request->pc && last->line == request->line && slot != NO_SLOT)
        hierarchy->snoop = (struct snoop){0};
    return hierarchy->snoop.was_taken && (slot != NO_SLOT || is_in_l2(hierarchy, request->line));
}

/* After a load or store. A contended line gets no hint, so that its next use comes here too. */
static NOINLINE void note_sharing(struct hierarchy *hierarchy, const struct request *request, bool upgrades)
{
    bool missed = hierarchy->snoop.is_miss,
         is_contended = directory_is_contended(hierarchy->directory, request->line);
    if (upgrades)
        list(hierarchy, TRANSFER_UPGRADE)->source = line_hash(request->line);
    if (missed)
        count(hierarchy, request, MISS_COHERENCE);
    if (is_contended)
        forget_hint_for(hierarchy, request->line);
    if (missed || is_contended)
        *array_append(&hierarchy->log->shared_uses) = (struct shared_use){
            .address = (untagged(hierarchy, request->line) << hierarchy->line_bits) + request->offset,
            .size = request->size,
            .writes = request->kind == REQUEST_WRITE,
            .missed = missed,
            .is_contended = is_contended,
        };
    hierarchy->last_taking =
        hierarchy->snoop.was_taken && request->kind == REQUEST_READ ? *request : (struct request){0};
}

ALWAYS_INLINE void load_or_store_line(struct hierarchy *hierarchy, struct request *request)
{
    uint64_t own_line = request->line;
    struct level *l1d = &hierarchy->levels[LEVEL_L1D];
    uint32_t tlb_slot = translate(hierarchy, request);
    uint32_t slot = cache_find(&l1d->cache, request->line);
    bool missed = slot == NO_SLOT;
    bool prefetched = !missed && l1d->cache.lines[slot].state & LINE_IS_UNUSED_PREFETCH;
    hierarchy->snoop = (struct snoop){0};
    bool upgrades = unlikely(hierarchy->directory) && request->kind == REQUEST_WRITE &&
                    ask_to_write(hierarchy, request, slot);
    if (missed)
        slot = fill(hierarchy, l1d, request);
    else
        hit(hierarchy, l1d, request, slot, list(hierarchy, TRANSFER_L1D_HIT));
    struct cache_line *line = &l1d->cache.lines[slot];
    line->state |= request->kind == REQUEST_WRITE ? LINE_IS_DIRTY : 0;

    hierarchy->hints[own_line % WAY_HINTS] = (struct way_hint){
        .line = own_line,
        .dirty_line = line->state & LINE_IS_DIRTY && is_writable(hierarchy, tlb_slot) ? own_line : NO_LINE,
        .slot = slot,
        .tlb_slot = tlb_slot,
        .tlb_version = hierarchy->tlb.versions[tlb_slot],
        .fill = id_of(hierarchy, MAX(line_fill(*line), line_fill(hierarchy->tlb.first.lines[tlb_slot]))),
    };
    if (unlikely(hierarchy->directory))
        note_sharing(hierarchy, request, upgrades);
    if (missed)
        train_stream(hierarchy, request);
    if (missed || prefetched)
        train_stride(hierarchy, request);
}

static void stream_line(struct hierarchy *hierarchy, struct request *request)
{
    translate(hierarchy, request);
    for (size_t i = 0; i < COMBINING_BUFFERS; i++) {
        if (hierarchy->combining[i] == request->line) {
            list(hierarchy, TRANSFER_COMBINE);
            return;
        }
    }
    hierarchy->combining[hierarchy->next_combining++ % COMBINING_BUFFERS] = request->line;
    hierarchy->snoop = (struct snoop){0};
    hierarchy_invalidate(hierarchy, request, request->line, LEVEL_COUNT);
    for (struct level *level = &hierarchy->levels[LEVEL_L1D]; level; level = level->below)
        count_miss(hierarchy, level, request);
    list(hierarchy, TRANSFER_STREAM);
}

ALWAYS_INLINE struct access_result access_lines(struct hierarchy *hierarchy, enum request_kind kind,
                                                uint64_t pc, uint64_t address, uint64_t size)
{
    uint32_t line_size = 1 << hierarchy->line_bits;
    struct request request = {
        .kind = kind, .pc = pc, .line = address >> hierarchy->line_bits, .offset = address % line_size};
    hierarchy->misses = (struct misses){0};
    if (unlikely(hierarchy->classifier))
        classifier_access(hierarchy->classifier, pc, address,
                          kind == REQUEST_READ ? USAGE_READ : USAGE_WRITE);
    if (request.offset + size > line_size)
        count(hierarchy, &request, MISS_SPLIT);

    for (uint64_t line = request.line; size > 0; size -= request.size, request.offset = 0) {
        request.line = line++;
        request.size = MIN(size, line_size - request.offset);
        if (kind == REQUEST_STREAM)
            stream_line(hierarchy, &request);
        else
            load_or_store_line(hierarchy, &request);
    }
    end_transfers(hierarchy);
    return (struct access_result){NOT_A_HIT, .misses = hierarchy->misses.kinds ? &hierarchy->misses : NULL};
}

static NOINLINE struct access_result search(struct hierarchy *hierarchy, uint64_t pc, uint64_t address,
                                            uint64_t size, bool write)
{
    transfer_list *transfers = &hierarchy->log->transfers;
    size_t before = transfers->count;
    struct access_result result =
        access_lines(hierarchy, write ? REQUEST_WRITE : REQUEST_READ, pc, address, size);
    if (result.misses || transfers->items[before + 1].flags & TRANSFER_USES_PREFETCH)
        return result;
    /* It lacked only a hint, and a hit says the same as its two transfers. */
    transfers->count = before;
    return (struct access_result){.fill =
                                      hierarchy->hints[(address >> hierarchy->line_bits) % WAY_HINTS].fill};
}

struct access_result hierarchy_access(struct hierarchy *hierarchy, uint64_t pc, uint64_t address,
                                      uint64_t size, bool write)
{
    struct way_hint *hint = &hierarchy->hints[(address >> hierarchy->line_bits) % WAY_HINTS];
    if (hint->line != (address + size - 1) >> hierarchy->line_bits ||
        hint->tlb_version != hierarchy->tlb.versions[hint->tlb_slot] ||
        (write &&
         (!is_writable(hierarchy, hint->tlb_slot) || (hierarchy->directory && hint->dirty_line == NO_LINE))))
        return search(hierarchy, pc, address, size, write);
    if (hierarchy->classifier)
        classifier_hit_again(hierarchy->classifier, pc, address, size, write, hint->slot);

    struct cache *l1d = &hierarchy->levels[LEVEL_L1D].cache;
    if (write) {
        l1d->lines[hint->slot].state |= LINE_IS_DIRTY;
        hint->dirty_line = hint->line;
    }
    cache_touch(l1d, hint->slot);
    cache_stamp(&hierarchy->tlb.first, hint->tlb_slot);
    return (struct access_result){.fill = hint->fill};
}

struct access_result hierarchy_stream(struct hierarchy *hierarchy, uint64_t pc, uint64_t address,
                                      uint64_t size)
{
    return access_lines(hierarchy, REQUEST_STREAM, pc, address, size);
}

const struct misses *hierarchy_fetch(struct hierarchy *hierarchy, uint64_t line)
{
    struct level *l1i = &hierarchy->levels[LEVEL_L1I];
    page_table_touch(hierarchy->page_table, line << hierarchy->line_bits, false);
    struct request request = {.kind = REQUEST_FETCH, .line = tagged(hierarchy, line)};
    uint32_t slot = cache_find(&l1i->cache, request.line);
    bool missed = slot == NO_SLOT;
    if (missed) {
        hierarchy->misses = (struct misses){0};
        if (hierarchy->code_tlb.first.sets)
            translate_by(hierarchy, &hierarchy->code_tlb,
                         &(struct request){.kind = REQUEST_FETCH, .line = line});
        slot = fill(hierarchy, l1i, &request);
        if (hierarchy->misses.counts[MISS_L2])
            prefetch_code(hierarchy, line);
        end_transfers(hierarchy);
    }
    cache_touch(&l1i->cache, slot);
    uint32_t stamped = l1i->cache.policy == POLICY_FIFO ? cache_spare_slot(&l1i->cache) : slot;
    hierarchy->code_hints[line % WAY_HINTS] = (struct code_hint){line, &l1i->cache.stamps[stamped]};
    return missed ? &hierarchy->misses : NULL;
}

void hierarchy_prefetch(struct hierarchy *hierarchy, uint64_t pc, uint64_t address, enum cache_level into)
{
    struct request request = {.kind = REQUEST_PREFETCH, .line = address >> hierarchy->line_bits};
    if (hierarchy->classifier &&
        cache_find(&hierarchy->levels[into].cache, tagged(hierarchy, request.line)) == NO_SLOT)
        classifier_access(hierarchy->classifier, pc, request.line << hierarchy->line_bits, USAGE_PREFETCH);
    translate_by(hierarchy, &hierarchy->tlb, &request);
    prefetch(hierarchy, pc, into, (struct prefetch_plan){.address = address, .count = 1});
    end_transfers(hierarchy);
}

void hierarchy_flush(struct hierarchy *hierarchy, uint64_t address)
{
    struct request request = {.kind = REQUEST_FLUSH,
                              .line = tagged(hierarchy, address >> hierarchy->line_bits)};
    bool dirty = hierarchy_invalidate(hierarchy, &request, request.line, LEVEL_COUNT) & FOUND_DIRTY;
    list(hierarchy, TRANSFER_FLUSH)->other = dirty ? LEVEL_MEMORY : LEVEL_L2;
    end_transfers(hierarchy);
}

void hierarchy_expect(const struct hierarchy *hierarchy, uint64_t address)
{
    uint64_t line = address >> hierarchy->line_bits;
    if (hierarchy->hints[line % WAY_HINTS].line == line || !l3_of(hierarchy) || is_in_l2(hierarchy, line))
        return;
    cache_expect(&l3_of(hierarchy)->cache, line);
    cache_expect(&l3_of(hierarchy)->cache, cache_oldest_beside(&hierarchy->levels[LEVEL_L2].cache, line));
}
