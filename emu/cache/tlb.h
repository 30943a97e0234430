/* A two-level TLB, for data or for code. */
#pragma once

#include "cache/cache.h"
#include "cache/page_table.h"

enum { TLB_HINTS = 256 };

/* Flags of an entry of the first level: the page table has allowed a read, or a write, since it came. */
enum { ENTRY_IS_READABLE = 1 << 0, ENTRY_IS_WRITABLE = 1 << 1 };

struct tlb {
    struct cache first, own_second;
    struct cache *second;      /* its own, or another's */
    uint32_t *versions;        /* for each slot of the first level, how many entries it has had */
    uint32_t hints[TLB_HINTS]; /* where in the first level a page was last found, to save a search */
};

/* With no entries in its second level, it uses `shared`. */
void tlb_init(struct tlb *tlb, const struct tlb_shape *shape, struct cache *shared, uint64_t *clock);
void tlb_release(struct tlb *tlb);
void tlb_empty(struct tlb *tlb);

/* As Linux does when it takes pages away: a few leave one by one, and otherwise all entries go. */
void tlb_invalidate(struct tlb *tlb, uint64_t start, uint64_t end);

/* The top bit keeps the numbers of huge pages apart from those of small ones. */
static inline uint64_t tlb_page_of(uint64_t address, bool is_huge)
{
    return is_huge ? UINT64_C(1) << 63 | address >> HUGE_PAGE_BITS : address >> SMALL_PAGE_BITS;
}

uint32_t tlb_search(struct tlb *tlb, uint64_t page);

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
