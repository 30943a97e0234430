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

struct tlb_result {
    enum { TLB_HIT, TLB_SECOND_HIT, TLB_WALK } outcome;
    uint32_t slot;   /* in the first level */
    uint64_t source; /* the fill that brought the entry that was hit */
};

/* `fill` numbers any entry that it makes. */
struct tlb_result tlb_translate(struct tlb *tlb, uint64_t address, uint64_t fill);
