/* Which of an address space's pages the kernel has put in place, and the faults that it takes to do so. It
 * follows Linux with every file in the page cache, and huge pages only where they are asked for. */
#pragma once

#include "base/map.h"
#include "base/ranges.h"

enum { SMALL_PAGE_BITS = 12, HUGE_PAGE_BITS = 21 };

enum backing { NOT_MAPPED, BACKED_BY_ZEROS, BACKED_BY_FILE, BACKED_BY_SHARING };

/* Caches go by the program's addresses. A tag in the bits above those stands for the physical page: two
 * spaces have the same page if they have the same tag at the same address. */
typedef uint16_t page_tag;
enum { PAGE_TAG_SHIFT = 47 };

/* What the kernel has had to do. */
struct paging {
    uint64_t faults;
    uint64_t new_pages, huge_pages; /* cleared or copied */
    uint64_t file_pages;            /* only mapped */
    uint64_t inherited_pages;       /* whose entries fork has copied */
};

/* Empty when zeroed. */
struct page_table {
    page_tag tag;         /* of the pages that it makes */
    size_t *family;       /* how many live tables stem from the same one by fork; NULL until it has forked */
    range_list mappings;  /* owned by a backing with its tag */
    range_list huge;      /* where they have been asked for */
    struct map leaves;    /* by the number of the huge page that each could be */
    struct paging paging; /* since its reader last zeroed it */
    bool has_retagged;    /* likewise */
    uint64_t resident, most_resident;
};

void page_table_clear(struct page_table *table);

/* Fills in an empty table but for its tag. Both then copy a private page on writing it. */
void page_table_fork(struct page_table *table, struct page_table *child);

/* Each of these two leaves the range with no page in place. `tag` is that of the backing's own pages. */
void page_table_map(struct page_table *table, uint64_t start, uint64_t end, enum backing backing,
                    page_tag tag);
void page_table_discard(struct page_table *table, uint64_t start, uint64_t end);

void page_table_allow_huge(struct page_table *table, uint64_t start, uint64_t end, bool huge);

void page_table_move(struct page_table *table, uint64_t start, uint64_t end, uint64_t destination);

/* Returns whether the page can now be written with no further fault. An address that is not mapped takes
 * none. */
bool page_table_touch(struct page_table *table, uint64_t address, bool writes);
void page_table_touch_range(struct page_table *table, uint64_t start, uint64_t end, bool writes);

enum backing page_table_backing(const struct page_table *table, uint64_t address);
page_tag page_table_tag(const struct page_table *table, uint64_t address);
uint64_t page_table_count(const struct page_table *table, uint64_t start, uint64_t end); /* those in place */

/* Only a whole one can be had. */
static inline bool page_table_is_huge(const struct page_table *table, uint64_t address)
{
    if (!table->huge.count)
        return false;
    struct owned_range range = ranges_at(&table->huge, address >> HUGE_PAGE_BITS << HUGE_PAGE_BITS);
    return range.owner && range.end >> HUGE_PAGE_BITS > address >> HUGE_PAGE_BITS;
}
