#include "cache/tlb.h"

void tlb_init(struct tlb *tlb, const struct tlb_shape *shape, struct cache *shared, uint64_t *clock)
{
    *tlb = (struct tlb){.second = shape->l2_entries ? &tlb->own_second : shared};
    if (!shape->l1_entries)
        return;
    cache_init(&tlb->first, shape->l1_entries / shape->l1_ways, shape->l1_ways, POLICY_LRU, 0, clock);
    if (shape->l2_entries)
        cache_init(&tlb->own_second, shape->l2_entries / shape->l2_ways, shape->l2_ways, POLICY_LRU, 0,
                   clock);
    tlb->versions = allocate(shape->l1_entries, sizeof *tlb->versions);
}

void tlb_release(struct tlb *tlb)
{
    cache_release(&tlb->first);
    cache_release(&tlb->own_second);
    free(tlb->versions);
}

void tlb_empty(struct tlb *tlb)
{
    cache_empty(&tlb->first);
    cache_empty(&tlb->own_second);
}

static void remove_page(struct cache *level, uint64_t page)
{
    uint32_t slot = level->sets ? cache_find(level, page) : NO_SLOT;
    if (slot != NO_SLOT)
        cache_remove(level, slot);
}

void tlb_invalidate(struct tlb *tlb, uint64_t start, uint64_t end)
{
    enum { MOST_ONE_BY_ONE = 33 };
    if ((end - start) >> SMALL_PAGE_BITS > MOST_ONE_BY_ONE) {
        tlb_empty(tlb);
        return;
    }
    for (uint64_t page = start >> SMALL_PAGE_BITS; page < end >> SMALL_PAGE_BITS; page++) {
        remove_page(&tlb->first, page);
        remove_page(&tlb->own_second, page);
    }
}

static uint32_t enter(struct cache *level, uint64_t page, uint64_t fill)
{
    uint32_t slot = cache_place(level, page).slot;
    level->lines[slot] = line_filled(page, fill);
    return slot;
}

uint32_t tlb_search(struct tlb *tlb, uint64_t page)
{
    uint32_t slot = cache_find(&tlb->first, page);
    if (slot != NO_SLOT)
        cache_stamp(&tlb->first, tlb->hints[page % TLB_HINTS] = slot);
    return slot;
}

struct tlb_refill tlb_refill(struct tlb *tlb, uint64_t page, uint64_t fill)
{
    uint32_t slot = tlb->hints[page % TLB_HINTS] = enter(&tlb->first, page, fill);
    tlb->versions[slot]++;
    uint32_t second_slot = cache_find(tlb->second, page);
    if (second_slot == NO_SLOT) {
        enter(tlb->second, page, fill);
        return (struct tlb_refill){slot, PAGE_WALK};
    }
    cache_stamp(tlb->second, second_slot);
    return (struct tlb_refill){slot, line_fill(tlb->second->lines[second_slot])};
}
