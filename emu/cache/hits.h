/* The usual hits, in the language of jit/staged.h. Each follows a hint, and marks as used what that points
 * to. */
#pragma once

#include "cache/hierarchy.h"

#define HINT(hint, member) MEMBER(hint, struct way_hint, member)

STAGED value hits_next_stamp(struct hierarchy *hierarchy)
{
    value stamp = plus(get(CELL(hierarchy->clock)), STAMP_STEP);
    set(CELL(hierarchy->clock), stamp);
    return stamp;
}

/* Returns the hint for the address. Sets `misleads` to hold unless the access only needs hits_use_data. */
STAGED value hits_find_data(struct hierarchy *hierarchy, value address, unsigned size, bool write,
                            struct test *misleads)
{
    value line = shift_right(address, hierarchy->line_bits);
    value hint =
        add(multiply(mask(line, WAY_HINTS - 1), sizeof(struct way_hint)), pointer_to(hierarchy->hints));
    if (hierarchy->classifier) {
        *misleads = always();
        return hint;
    }
    value last_line = size > 1 ? shift_right(plus(address, size - 1), hierarchy->line_bits) : line;
    value other_line = differing_bits(last_line, get(write ? HINT(hint, dirty_line) : HINT(hint, line)));
    value version = get(ITEM(hierarchy->tlb.versions, get(HINT(hint, tlb_slot))));
    *misleads = is_unequal(either_bits(other_line, differing_bits(version, get(HINT(hint, tlb_version)))),
                           constant(0));
    return hint;
}

STAGED void hits_use_data(struct hierarchy *hierarchy, value hint)
{
    struct cache *l1d = &hierarchy->levels[LEVEL_L1D].cache;
    value stamp = hits_next_stamp(hierarchy);
    set(ITEM(hierarchy->tlb.first.stamps, get(HINT(hint, tlb_slot))), stamp);
    if (l1d->policy != POLICY_FIFO)
        set(ITEM(l1d->stamps, get(HINT(hint, slot))), stamp);
}

STAGED struct test hits_lack_code(struct hierarchy *hierarchy, uint64_t line)
{
    return is_unequal(get(CELL(hierarchy->code_hints[line % WAY_HINTS].line)), constant(line));
}

/* If they lacked it, hierarchy_fetch comes first. */
STAGED void hits_use_code(struct hierarchy *hierarchy, uint64_t line)
{
    value stamp = hits_next_stamp(hierarchy);
    set(cell_at(get(CELL(hierarchy->code_hints[line % WAY_HINTS].stamp)), sizeof(uint64_t)), stamp);
}
