/* Which of the program's pages the kernel has put in place, and the faults that it takes to do so. It follows
 * Linux with every file in the page cache, and huge pages only where they are asked for. */
#pragma once

#include "base/map.h"
#include "base/ranges.h"

enum { SMALL_PAGE_BITS = 12, HUGE_PAGE_BITS = 21 };

enum backing { NOT_MAPPED, BACKED_BY_ZEROS, BACKED_BY_FILE };

/* What the kernel has had to do. */
struct paging {
    uint64_t faults;
    uint64_t new_pages, huge_pages; /* cleared or copied */
    uint64_t file_pages;            /* only mapped */
};

/* Empty when zeroed. */
struct page_table {
    range_list mappings;  /* owned by an enum backing */
    range_list huge;      /* where they have been asked for */
    struct map leaves;    /* by the number of the huge page that each could be */
    struct paging paging; /* since its reader last zeroed it */
};

void page_table_clear(struct page_table *table);

/* Each of these two leaves the range with no page in place. */
void page_table_map(struct page_table *table, uint64_t start, uint64_t end, enum backing backing);
void page_table_discard(struct page_table *table, uint64_t start, uint64_t end);

void page_table_allow_huge(struct page_table *table, uint64_t start, uint64_t end, bool huge);

/* Puts the pages in place at `destination` as they are at `start`. */
void page_table_copy(struct page_table *table, uint64_t start, uint64_t end, uint64_t destination);

/* Returns whether the page can now be written with no further fault. An address that is not mapped takes
 * none. */
bool page_table_touch(struct page_table *table, uint64_t address, bool writes);
void page_table_touch_range(struct page_table *table, uint64_t start, uint64_t end, bool writes);

/* Only a whole one can be had. */
static inline bool page_table_is_huge(const struct page_table *table, uint64_t address)
{
    if (!table->huge.count)
        return false;
    struct owned_range range = ranges_at(&table->huge, address >> HUGE_PAGE_BITS << HUGE_PAGE_BITS);
    return range.owner && range.end >> HUGE_PAGE_BITS > address >> HUGE_PAGE_BITS;
}
