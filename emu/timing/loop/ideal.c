#include "timing/loop/ideal.h"

static bool is_translation(const struct transfer *transfer)
{
    return transfer->kind <= TRANSFER_PAGE_WALK;
}

/* What is left of a transfer. False if nothing is. `is_hit` says whether its line has become one. */
static bool make_ideal(struct transfer *transfer, unsigned ideals, bool *is_hit)
{
    if (is_translation(transfer)) {
        *is_hit = ideals & IDEAL_IN_L1;
        if (ideals & (IDEAL_IN_L1 | IDEAL_HUGE_PAGES))
            *transfer = (struct transfer){TRANSFER_TLB_HIT, .source = OLD_FILL};
        return true;
    }
    if (transfer->kind == TRANSFER_WRITE_BACK || transfer->flags & TRANSFER_IS_PREFETCH)
        return !*is_hit;
    *is_hit |= (ideals & IDEAL_NO_CONFLICTS && transfer->flags & TRANSFER_L1D_CONFLICT) ||
               (ideals & IDEAL_UNSHARED &&
                (transfer->flags & TRANSFER_FROM_CORE || transfer->kind == TRANSFER_UPGRADE));
    if (*is_hit) {
        *transfer = (struct transfer){TRANSFER_L1D_HIT, .source = OLD_FILL};
    } else if (ideals & IDEAL_NO_CONFLICTS && transfer->flags & TRANSFER_L2_CONFLICT &&
               transfer->level == LEVEL_L1D) {
        transfer->other = LEVEL_L2;
        transfer->source = OLD_FILL;
    }
    return true;
}

/* Returns whether nothing in them takes time. */
static bool add_transfers(struct rewriting *rewriting, unsigned ideals)
{
    transfer_list *transfers = &rewriting->outcomes.caches.transfers;
    size_t first = transfers->count;
    bool is_hit = false, is_idle = true;
    for (const struct transfer *end = transfers_end(rewriting->from.transfer);
         rewriting->from.transfer < end;) {
        struct transfer transfer = *rewriting->from.transfer++;
        if (!make_ideal(&transfer, ideals, &is_hit) && transfers->count > first)
            continue;
        transfer.flags &= ~TRANSFER_IS_LAST;
        is_idle &= (transfer.kind == TRANSFER_TLB_HIT || transfer.kind == TRANSFER_L1D_HIT) &&
                   transfer.source == OLD_FILL;
        *array_append(transfers) = transfer;
    }
    transfers->items[transfers->count - 1].flags |= TRANSFER_IS_LAST;
    return is_idle;
}

static void free_from_store(const struct rewriting *rewriting, struct access_outcome *load, unsigned size,
                            unsigned ideals)
{
    unsigned stored = rewriting->store_sizes[(rewriting->stores - 1 - load->stores_since) % MAX_STORE_QUEUE];
    bool overlaps = load_overlaps_store(load, size, stored),
         is_whole = load->distance >= 0 && load->distance + (int64_t)size <= stored;
    if (ideals & IDEAL_INDEPENDENT ||
        (overlaps ? ideals & IDEAL_FORWARDED && !is_whole : ideals & IDEAL_UNALIASED))
        load->stores_since = NO_EARLIER_STORE;
}

static void add_outcome(struct rewriting *rewriting, const struct plan_access *access, unsigned ideals)
{
    struct access_outcome outcome = *rewriting->from.access++;
    size_t transfers = rewriting->outcomes.caches.transfers.count;
    if (ideals & IDEAL_ALIGNED)
        outcome.flags &= ~(OUTCOME_SPLIT | OUTCOME_SPLITS_PAGES);
    if (outcome.fill != NOT_A_HIT) {
        outcome.fill = ideals & IDEAL_IN_L1 ? OLD_FILL : outcome.fill;
    } else if (add_transfers(rewriting, ideals) && ideals && access->kind <= ACCESS_WRITE &&
               !(outcome.flags & OUTCOME_SPLIT)) {
        rewriting->outcomes.caches.transfers.count = transfers;
        outcome.fill = OLD_FILL;
    }
    if (access->kind == ACCESS_READ && !access->spans)
        free_from_store(rewriting, &outcome, access->size, ideals);
    *array_append(&rewriting->outcomes.accesses) = outcome;
}

void rewriting_add(struct rewriting *rewriting, struct block_outcome block, const uint16_t *ideals)
{
    const struct plan *plan = block.plan;
    if (ideals[plan->last_instruction] & IDEAL_PREDICTED)
        block.flags &= ~BLOCK_MISPREDICTED;
    if (*ideals & IDEAL_FETCH) {
        outcome_cursor_pass_fetches(&rewriting->from, &block);
        block.unusual_start = 0;
        block.flags &= BLOCK_MISPREDICTED;
    }
    for (unsigned lines = block.fetch_misses; lines > 0; lines--)
        add_transfers(rewriting, 0);
    *array_append(&rewriting->outcomes.blocks) = block;

    for (const struct plan_access *access = plan->accesses; access < plan->accesses + plan->access_count;
         access++) {
        bool is_absent;
        do {
            is_absent = rewriting->from.access->flags & OUTCOME_ABSENT;
            add_outcome(rewriting, access, ideals[access->instruction]);
        } while (!is_absent && access_has_pieces(access));
        if (access_is_queued_store(access, is_absent))
            rewriting->store_sizes[rewriting->stores++ % MAX_STORE_QUEUE] = access->size;
    }
}
