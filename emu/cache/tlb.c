#include "cache/tlb.h"

/* Keeps the numbers of huge pages apart from those of small ones. */
#define HUGE_PAGE_MARK (UINT64_C(1) << 63)

void tlb_init(struct tlb *tlb, const struct tlb_config *config, uint64_t *clock)
{
    *tlb = (struct tlb){0};
    cache_init(&tlb->first, config->l1_entries / config->l1_ways, config->l1_ways, POLICY_LRU, 0, clock);
    cache_init(&tlb->second, config->l2_entries / config->l2_ways, config->l2_ways, POLICY_LRU, 0, clock);
    tlb->versions = allocate(config->l1_entries, sizeof *tlb->versions);
}

void tlb_release(struct tlb *tlb)
{
    cache_release(&tlb->first);
    cache_release(&tlb->second);
    free(tlb->versions);
    free(tlb->huge.items);
}

void tlb_empty(struct tlb *tlb)
{
    cache_empty(&tlb->first);
    cache_empty(&tlb->second);
}

static int compare_starts(const void *a, const void *b)
{
    const struct address_range *left = a, *right = b;
    return (left->start > right->start) - (left->start < right->start);
}

bool tlb_set_huge(struct tlb *tlb, struct address_range range, bool huge)
{
    bool changed = huge;
    typeof(tlb->huge) ranges = {0};
    array_each(old, &tlb->huge) {
        if (old->end < range.start || old->start > range.end) {
            *array_push(&ranges) = *old;
        } else if (huge) {
            range = (struct address_range){MIN(old->start, range.start), MAX(old->end, range.end)};
        } else {
            changed = true;
            if (old->start < range.start)
                *array_push(&ranges) = (struct address_range){old->start, range.start};
            if (old->end > range.end)
                *array_push(&ranges) = (struct address_range){range.end, old->end};
        }
    }
    if (huge)
        *array_push(&ranges) = range;
    array_sort(&ranges, compare_starts);
    free(tlb->huge.items);
    tlb->huge = ranges;
    return changed;
}

static int compare_with_range(const void *key, const void *item)
{
    const struct address_range *page = key, *range = item;
    return page->start < range->start ? -1 : page->end > range->end;
}

uint64_t tlb_page_among_huge(const struct tlb *tlb, uint64_t address)
{
    uint64_t start = align_down(address, 1 << HUGE_PAGE_BITS);
    struct address_range page = {start, start + (1 << HUGE_PAGE_BITS)};
    if (bsearch(&page, tlb->huge.items, tlb->huge.count, sizeof page, compare_with_range))
        return HUGE_PAGE_MARK | address >> HUGE_PAGE_BITS;
    return address >> SMALL_PAGE_BITS;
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
    uint32_t second_slot = cache_find(&tlb->second, page);
    if (second_slot == NO_SLOT) {
        enter(&tlb->second, page, fill);
        return (struct tlb_refill){slot, PAGE_WALK};
    }
    cache_stamp(&tlb->second, second_slot);
    return (struct tlb_refill){slot, line_fill(tlb->second.lines[second_slot])};
}
