/* The outcomes of accesses that are not the usual hit. */
#include "outcome/internal.h"

static void charge(struct annotator *annotator, uint32_t instruction, enum event event, uint64_t amount)
{
    if (amount)
        *array_append(&annotator->out->charges) = (struct charge){amount, event, instruction};
}

void annotator_charge_misses(struct annotator *annotator, uint32_t instruction, const struct misses *misses,
                             enum miss_source source)
{
    static const enum event first_level[] = {[MISSES_OF_READ] = EVENT_L1D_READ_MISSES,
                                             [MISSES_OF_WRITE] = EVENT_L1D_WRITE_MISSES,
                                             [MISSES_OF_FETCH] = EVENT_L1I_MISSES};
    annotator->l2_misses += misses->counts[MISS_L2];
    charge(annotator, instruction, first_level[source], misses->counts[MISS_L1]);
    if (source != MISSES_OF_FETCH)
        charge(annotator, instruction,
               source == MISSES_OF_READ ? EVENT_L2_READ_MISSES : EVENT_L2_WRITE_MISSES,
               misses->counts[MISS_L2]);
    for (enum miss_kind kind = MISS_L2; kind < (annotator->classifies ? MISS_KIND_COUNT : MISS_L1D_COLD);
         kind++)
        charge(annotator, instruction, miss_event(kind), misses->counts[kind]);
}

static bool writes(const struct plan_access *access)
{
    return access_kind_writes(access->kind);
}

static uint64_t pc_of(const struct annotator *annotator, const struct plan_access *access)
{
    return annotator->block->instructions[access->instruction].address;
}

static struct access_outcome *add_outcome(struct annotator *annotator, struct access_outcome outcome)
{
    struct access_outcome *added = array_append(&annotator->out->accesses);
    *added = outcome;
    return added;
}

static struct access_outcome *add_result(struct annotator *annotator, struct access_result result)
{
    uint16_t flags = result.has_transfers ? OUTCOME_TRANSFERS : 0;
    flags |= result.misses && result.misses->counts[MISS_SPLIT] ? OUTCOME_SPLIT : 0;
    return add_outcome(annotator, (struct access_outcome){result.hit, .flags = flags});
}

/* Once lines that came early have taken every way of a set, the rest must come one at a time. */
static bool crowds_its_set(struct annotator *annotator, uint64_t address, const struct misses *misses)
{
    uint64_t previous = recent_stores_last_address(&annotator->stores);
    uint32_t ways = hierarchy_l1d_ways(annotator->hierarchy);
    bool joins = misses->counts[MISS_L1] && hierarchy_same_l1d_set(annotator->hierarchy, address, previous);
    annotator->crowded_stores = joins ? MIN(annotator->crowded_stores, ways) + 1 : 0;
    return annotator->crowded_stores > ways;
}

static void load_or_store(struct annotator *annotator, const struct plan_access *access, uint64_t address)
{
    struct access_result result = hierarchy_access(annotator->hierarchy, pc_of(annotator, access), address,
                                                   access->size, writes(access));
    struct access_outcome *outcome = add_result(annotator, result);
    if (result.misses)
        annotator_charge_misses(annotator, access->instruction, result.misses,
                                writes(access) ? MISSES_OF_WRITE : MISSES_OF_READ);
    if (!writes(access)) {
        annotator_load(annotator, address, access->size, outcome);
        return;
    }
    if (result.misses && crowds_its_set(annotator, address, result.misses))
        outcome->flags |= OUTCOME_CROWDED;
    annotator_store(annotator, address, access->size, outcome);
}

/* A long span goes a line at a time, so that it counts as no split access. */
static void move_span(struct annotator *annotator, const struct plan_access *access, uint64_t address,
                      uint64_t length, struct misses *misses)
{
    struct hierarchy *hierarchy = annotator->hierarchy;
    uint64_t pc = pc_of(annotator, access), line_size = UINT64_C(1) << hierarchy->line_bits;
    bool by_lines = access->is_string || length > line_size;
    for (uint64_t end = address + length, size; address != end; address += size) {
        size = by_lines ? MIN(end - address, line_size - address % line_size) : length;
        struct access_result result = access->kind == ACCESS_WRITE_STREAMING
                                          ? hierarchy_stream(hierarchy, pc, address, size)
                                          : hierarchy_access(hierarchy, pc, address, size, writes(access));
        struct access_outcome *piece = add_result(annotator, result);
        piece->size = size;
        piece->flags |= (by_lines ? OUTCOME_IN_STRING : 0) | (address + size == end ? OUTCOME_ENDS_SPAN : 0);
        for (enum miss_kind kind = 0; result.misses && kind < MISS_KIND_COUNT; kind++)
            misses->counts[kind] += result.misses->counts[kind];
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
    annotator_charge_misses(annotator, access->instruction, &misses,
                            writes(access) ? MISSES_OF_WRITE : MISSES_OF_READ);
    if (writes(access) && !access->is_string)
        recent_stores_add_unseen(&annotator->stores);
    return words;
}

static void take_hint(struct annotator *annotator, const struct plan_access *access, uint64_t address)
{
    if (access->kind == ACCESS_FLUSH)
        hierarchy_flush(annotator->hierarchy, address);
    else
        hierarchy_prefetch(annotator->hierarchy, pc_of(annotator, access), address,
                           access->kind == ACCESS_PREFETCH_L1 ? LEVEL_L1D : LEVEL_L2);
    add_outcome(annotator, (struct access_outcome){.flags = OUTCOME_TRANSFERS});
}

const uint64_t *annotator_access_slow(struct annotator *annotator, const struct plan_access *access,
                                      const uint64_t *words)
{
    if (access->spans || access->kind == ACCESS_WRITE_STREAMING)
        return move_pieces(annotator, access, words);
    if (*words == NO_ADDRESS && access->may_be_absent)
        add_outcome(annotator, (struct access_outcome){.flags = OUTCOME_ABSENT});
    else if (access->kind == ACCESS_READ || access->kind == ACCESS_WRITE)
        load_or_store(annotator, access, *words);
    else
        take_hint(annotator, access, *words);
    return words + 1;
}
