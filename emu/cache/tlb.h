/* A two-level data TLB, and the ranges of addresses that have huge pages. A walk does not pass through the
 * caches. */
#pragma once

#include "cache/cache.h"

enum { SMALL_PAGE_BITS = 12, HUGE_PAGE_BITS = 21, TLB_HINTS = 256 };

struct address_range {
    uint64_t start, end;
};

struct tlb {
    struct cache first, second;
    uint32_t *versions;               /* for each slot of the first level, how many entries it has had */
    uint32_t hints[TLB_HINTS];        /* where in the first level a page was last found, to save a search */
    ARRAY(struct address_range) huge; /* in order, and not touching */
};

void tlb_init(struct tlb *tlb, const struct tlb_config *config, uint64_t *clock);
void tlb_release(struct tlb *tlb);
void tlb_empty(struct tlb *tlb);

/* A page is huge if all of it lies in ranges so marked. Returns whether anything may have changed. */
bool tlb_set_huge(struct tlb *tlb, struct address_range range, bool huge);

/* The slow halves of the next two. */
uint64_t tlb_page_among_huge(const struct tlb *tlb, uint64_t address);
uint32_t tlb_search(struct tlb *tlb, uint64_t page);

static inline uint64_t tlb_page_of(const struct tlb *tlb, uint64_t address)
{
    return tlb->huge.count ? tlb_page_among_huge(tlb, address) : address >> SMALL_PAGE_BITS;
}

/* Uses the page's entry in the first level, and returns its slot; or NO_SLOT. */
static inline uint32_t tlb_use(struct tlb *tlb, uint64_t page)
{
    uint32_t *hint = &tlb->hints[page % TLB_HINTS];
    if (!cache_holds(&tlb->first, *hint, page))
        return tlb_search(tlb, page);
    cache_stamp(&tlb->first, *hint);
    return *hint;
}

/* No fill has this number. */
enum { PAGE_WALK = 0 };

struct tlb_refill {
    uint64_t slot;   /* in the first level */
    uint64_t source; /* the fill that brought it to the second; or PAGE_WALK */
};

/* For a page that the first level lacks. `fill` numbers the entries that it makes. */
struct tlb_refill tlb_refill(struct tlb *tlb, uint64_t page, uint64_t fill);
