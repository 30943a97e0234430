/* What the mechanisms call when an access is not the usual hit, or a branch not the usual one. */
#include "base/host_cache.h"
#include "outcome/kernel.h"

enum { ACCESS_LOOKAHEAD = 8 }; /* for hierarchy_expect, in records that have no words */

enum miss_source { MISSES_OF_READ, MISSES_OF_WRITE, MISSES_OF_FETCH };

ALWAYS_INLINE void charge(struct annotator *annotator, uint32_t instruction, enum event event,
                          uint64_t amount)
{
    struct charge *added = array_append(&annotator->out->charges);
    host_will_write(added);
    *added = (struct charge){amount, annotator->outcome - annotator->out->blocks.items, instruction, event};
}

ALWAYS_INLINE void charge_misses(struct annotator *annotator, uint32_t instruction,
                                 const struct misses *misses, enum miss_source source)
{
    static const enum event first_level[] = {[MISSES_OF_READ] = EVENT_L1D_READ_MISSES,
                                             [MISSES_OF_WRITE] = EVENT_L1D_WRITE_MISSES,
                                             [MISSES_OF_FETCH] = EVENT_L1I_MISSES};
    annotator->l2_misses += misses->counts[MISS_L2];
    if (misses->counts[MISS_L2] && source != MISSES_OF_FETCH)
        charge(annotator, instruction,
               source == MISSES_OF_READ ? EVENT_L2_READ_MISSES : EVENT_L2_WRITE_MISSES,
               misses->counts[MISS_L2]);
    for (unsigned kinds = misses->kinds; kinds; kinds &= kinds - 1) {
        enum miss_kind kind = __builtin_ctz(kinds);
        charge(annotator, instruction, kind == MISS_L1 ? first_level[source] : miss_event(kind),
               misses->counts[kind]);
    }
}

static NOINLINE void charge_kernel(struct annotator *annotator, uint32_t instruction)
{
    struct kernel_cost cost = kernel_take_faults(annotator);
    charge(annotator, instruction, EVENT_PAGE_FAULTS, cost.page_faults);
    charge(annotator, instruction, EVENT_STALL_SYSTEM, cost.slots);
}

static inline void charge_faults(struct annotator *annotator, uint32_t instruction)
{
    if (unlikely(annotator->hierarchy->page_table->paging.faults))
        charge_kernel(annotator, instruction);
}

static inline void place_shared_uses(struct annotator *annotator, uint32_t instruction)
{
    struct outcomes *out = annotator->out;
    while (unlikely(annotator->placed_uses < out->caches.shared_uses.count)) {
        struct shared_use *use = &out->caches.shared_uses.items[annotator->placed_uses++];
        use->block = annotator->outcome - out->blocks.items;
        use->instruction = instruction;
    }
}

static bool writes(const struct plan_access *access)
{
    return access_kind_writes(access->kind);
}

static struct access_outcome *add_outcome(struct annotator *annotator, struct access_outcome outcome)
{
    struct access_outcome *added = array_append(&annotator->out->accesses);
    *added = outcome;
    return added;
}

static unsigned flags_of(struct access_result result)
{
    return result.misses && result.misses->counts[MISS_SPLIT] ? OUTCOME_SPLIT : 0;
}

/* A word that is not an address does no harm. */
static void expect_accesses(struct annotator *annotator)
{
    const struct record *record = MAX(annotator->expected, annotator->record);
    for (; record < MIN(annotator->end, annotator->record + ACCESS_LOOKAHEAD); record = record_after(record))
        for (size_t i = 0; i < record->word_count; i++)
            hierarchy_expect(annotator->hierarchy, record->words[i]);
    annotator->expected = record;
}

const struct way_hint *annotator_access(struct annotator *annotator, struct plan_access planned,
                                        uint64_t address)
{
    const struct plan_access *access = &planned;
    struct way_hint *hint = &annotator->slow_hint;
    struct access_result result =
        hierarchy_access(annotator->hierarchy, access->pc, address, access->size, writes(access));
    hint->fill = result.fill;
    hint->flags = flags_of(result);
    charge_faults(annotator, access->instruction);
    place_shared_uses(annotator, access->instruction);
    if (!result.misses)
        return hint;
    charge_misses(annotator, access->instruction, result.misses,
                  writes(access) ? MISSES_OF_WRITE : MISSES_OF_READ);
    if (address % ALIAS_PERIOD + access->size > ALIAS_PERIOD)
        hint->flags |= OUTCOME_SPLITS_PAGES;
    if (annotator->expected < annotator->end && result.misses->counts[MISS_L2])
        expect_accesses(annotator);
    return hint;
}

/* For the stores of a string. */
static unsigned string_flags(const struct annotator *annotator, const struct plan_access *access,
                             uint64_t address, bool is_downward)
{
    uint64_t ahead = address - annotator->string_source;
    if (!access->is_string || !writes(access))
        return 0;
    if (is_downward || !annotator->string_source)
        return is_downward ? OUTCOME_BY_ELEMENTS : 0;
    if (ahead - 1 < access->size)
        return OUTCOME_BY_ELEMENTS | OUTCOME_FEEDS_ITSELF;
    bool is_close =
        ahead - 1 < (1U << annotator->hierarchy->line_bits) - 1 ||
        (ahead % ALIAS_PERIOD > 0 && ahead % ALIAS_PERIOD < annotator->parameters->core.string_alias);
    return is_close ? OUTCOME_BY_ELEMENTS : 0;
}

/* A long span goes a line at a time, so that it counts as no split access. */
static void move_span(struct annotator *annotator, const struct plan_access *access, uint64_t address,
                      uint64_t length, struct misses *misses)
{
    struct hierarchy *hierarchy = annotator->hierarchy;
    uint64_t pc = access->pc, line_size = UINT64_C(1) << hierarchy->line_bits;
    unsigned flags = string_flags(annotator, access, address, length & SPAN_DOWNWARD);
    length &= ~SPAN_DOWNWARD;
    flags |= access->is_string || length > line_size ? OUTCOME_IN_STRING : 0;
    annotator->string_source = access->is_string && !writes(access) ? address : 0;
    for (uint64_t end = address + length, size; address != end; address += size) {
        size = flags & OUTCOME_IN_STRING ? MIN(end - address, line_size - address % line_size) : length;
        struct access_result result = access->kind == ACCESS_WRITE_STREAMING
                                          ? hierarchy_stream(hierarchy, pc, address, size)
                                          : hierarchy_access(hierarchy, pc, address, size, writes(access));
        struct access_outcome *piece =
            add_outcome(annotator, (struct access_outcome){result.fill, flags_of(result), .size = size});
        piece->flags |= flags | (address + size == end ? OUTCOME_ENDS_SPAN : 0);
        for (enum miss_kind kind = 0; result.misses && kind < MISS_KIND_COUNT; kind++)
            misses->counts[kind] += result.misses->counts[kind];
        misses->kinds |= result.misses ? result.misses->kinds : 0;
    }
}

/* Pieces take no data from earlier stores, and give none to later loads. */
static const uint64_t *move_pieces(struct annotator *annotator, const struct plan_access *access,
                                   const uint64_t *words)
{
    struct misses misses = {0};
    if (access->spans) {
        for (uint64_t count = *words++; count > 0; count--, words += 2)
            move_span(annotator, access, words[0], words[1], &misses);
    } else {
        move_span(annotator, access, *words++, access->size, &misses);
    }
    add_outcome(annotator, (struct access_outcome){.flags = OUTCOME_ABSENT});
    charge_faults(annotator, access->instruction);
    place_shared_uses(annotator, access->instruction);
    charge_misses(annotator, access->instruction, &misses, writes(access) ? MISSES_OF_WRITE : MISSES_OF_READ);
    if (writes(access) && !access->is_string) {
        annotator->stores.newest++;
        annotator->stores.last_stretch = 0;
    }
    return words;
}

static void take_hint(struct annotator *annotator, const struct plan_access *access, uint64_t address)
{
    if (access->kind == ACCESS_FLUSH)
        hierarchy_flush(annotator->hierarchy, address);
    else
        hierarchy_prefetch(annotator->hierarchy, access->pc, address,
                           access->kind == ACCESS_PREFETCH_L1 ? LEVEL_L1D : LEVEL_L2);
    add_outcome(annotator, (struct access_outcome){.fill = NOT_A_HIT});
}

const uint64_t *annotator_access_specially(struct annotator *annotator, const struct plan_access *access,
                                           const uint64_t *words)
{
    if (access->spans || access->kind == ACCESS_WRITE_STREAMING)
        return move_pieces(annotator, access, words);
    if (*words == NO_ADDRESS)
        add_outcome(annotator, (struct access_outcome){.flags = OUTCOME_ABSENT});
    else
        take_hint(annotator, access, *words);
    return words + 1;
}

void annotator_fetch(struct annotator *annotator, uint64_t line, uint64_t instruction)
{
    const struct misses *misses = hierarchy_fetch(annotator->hierarchy, line);
    charge_faults(annotator, instruction);
    if (!misses)
        return;
    charge_misses(annotator, instruction, misses, MISSES_OF_FETCH);
    annotator->outcome->fetch_misses++;
}

void annotator_end_events(struct annotator *annotator)
{
    array_append(&annotator->out->caches.events)->kind = CACHE_END_OF_BLOCK;
}

static inline uint64_t charge_prediction(struct annotator *annotator, uint64_t instruction, unsigned flags)
{
    if (flags & BLOCK_MISPREDICTED)
        charge(annotator, instruction, EVENT_MISPREDICTS, 1);
    return flags;
}

uint64_t annotator_judge(struct annotator *annotator, uint64_t name, uint64_t instruction, uint64_t taken)
{
    return charge_prediction(annotator, instruction, predictor_judge(&annotator->predictor, name, taken));
}

/* `expected` is the wrong target that the return stack gave, or 0. */
uint64_t annotator_judge_target(struct annotator *annotator, uint64_t name, uint64_t instruction,
                                uint64_t expected)
{
    return charge_prediction(
        annotator, instruction,
        expected ? BLOCK_MISPREDICTED
                 : predictor_judge_target(&annotator->predictor, name, annotator->record->next));
}

/* After a mispredict, the front end tries the op cache first. */
uint64_t annotator_miss_op_cache(struct annotator *annotator, struct block_state *state, uint64_t taken)
{
    struct block_outcome *outcome = annotator->outcome;
    unsigned before = outcome > annotator->out->blocks.items ? outcome[-1].flags : annotator->earlier_flags;
    annotator->fetch_buffers.op_cache.arrivals += taken * state->plan->fetch.taken_waste;
    fifo_use(&annotator->fetch_buffers.op_cache, &state->op_cache, state->plan->fetch.places);
    outcome->leaves_op_cache = !(before & BLOCK_IS_DECODED) || before & BLOCK_MISPREDICTED;
    return BLOCK_IS_DECODED;
}

uint64_t annotator_miss_near_targets(struct annotator *annotator, struct block_state *state)
{
    struct fetch_buffers *buffers = &annotator->fetch_buffers;
    fifo_use(&buffers->near_targets, &state->near_targets, 1);
    return fifo_use(&buffers->targets, &state->targets, 1) ? BLOCK_FAR_TARGET : BLOCK_UNKNOWN_TARGET;
}
