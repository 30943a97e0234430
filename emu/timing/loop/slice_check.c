#include "timing/loop/slice_check.h"

static bool transfer_is_sound(const struct transfer *transfer, const struct hierarchy_config *config)
{
    bool names_line = transfer->kind == TRANSFER_UPGRADE || transfer->flags & TRANSFER_FROM_CORE;
    if (transfer->kind > TRANSFER_UPGRADE || transfer->level >= LEVEL_COUNT ||
        transfer->other > LEVEL_MEMORY || transfer->source > (names_line ? LINE_HASHES - 1 : OLD_FILL))
        return false;
    enum cache_level level = transfer->level;
    while (transfer->kind == TRANSFER_FILL && level != transfer->other && level != LEVEL_MEMORY)
        level = hierarchy_config_below(config, level);
    return transfer->kind != TRANSFER_FILL || level == transfer->other;
}

/* Counts the lists of transfers that it calls for. */
static bool pass_access(const struct slice *slice, const struct plan_access *access, size_t *at,
                        size_t *lists)
{
    for (bool is_last = false; !is_last; ++*at) {
        if (*at == slice->accesses.count)
            return false;
        const struct access_outcome *outcome = &slice->accesses.items[*at];
        bool is_absent = outcome->flags & OUTCOME_ABSENT, has_transfers = outcome->fill == NOT_A_HIT;
        if (outcome->fill > NOT_A_HIT ||
            (is_absent ? has_transfers : access->kind > ACCESS_WRITE_STREAMING && !has_transfers))
            return false;
        *lists += has_transfers;
        is_last = is_absent || !access_has_pieces(access);
    }
    return true;
}

bool slice_is_sound(const struct slice *slice, const struct hierarchy_config *config)
{
    size_t at = 0, lists = 0;
    array_each(block, &slice->blocks) {
        lists += block->fetch_misses;
        for (uint32_t i = 0; i < block->plan->access_count; i++)
            if (!pass_access(slice, &block->plan->accesses[i], &at, &lists))
                return false;
    }
    array_each(transfer, &slice->transfers) {
        if (!transfer_is_sound(transfer, config))
            return false;
        lists -= (transfer->flags & TRANSFER_IS_LAST) != 0;
    }
    return at == slice->accesses.count && lists == 0;
}
