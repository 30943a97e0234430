#include "cache/page_table.h"

enum {
    PAGE = 1 << SMALL_PAGE_BITS,
    LEAF_PAGES = 1 << (HUGE_PAGE_BITS - SMALL_PAGE_BITS),
    LEAF_BYTES = PAGE * LEAF_PAGES
};

/* A fault on a file maps the aligned stretch of this size around it. */
enum { FAULT_AROUND = 64 << 10 };

/* A page that has only been read is the file's own, or the one page of zeros that all share. */
enum __attribute__((packed)) page_state { ABSENT, READABLE, WRITABLE };

struct leaf {
    enum page_state pages[LEAF_PAGES];
};

void page_table_clear(struct page_table *table)
{
    free(table->mappings.items);
    free(table->huge.items);
    map_free_values(&table->leaves);
}

static enum page_state *state_of(struct page_table *table, uint64_t address)
{
    struct leaf *leaf = map_get(&table->leaves, address / LEAF_BYTES);
    if (unlikely(!leaf))
        map_put(&table->leaves, address / LEAF_BYTES, leaf = NEW(struct leaf));
    return &leaf->pages[address / PAGE % LEAF_PAGES];
}

static void discard_in_leaf(struct leaf *leaf, uint64_t number, uint64_t start, uint64_t end)
{
    start = MAX(start, number * LEAF_BYTES);
    end = MIN(end, (number + 1) * LEAF_BYTES);
    if (leaf && start < end)
        memset(&leaf->pages[start / PAGE % LEAF_PAGES], ABSENT, (end - start) / PAGE);
}

void page_table_discard(struct page_table *table, uint64_t start, uint64_t end)
{
    if ((end - start) / LEAF_BYTES > table->leaves.count) {
        map_each(entry, &table->leaves)
            discard_in_leaf(entry->value, entry->key, start, end);
        return;
    }
    for (uint64_t number = start / LEAF_BYTES; number * LEAF_BYTES < end; number++)
        discard_in_leaf(map_get(&table->leaves, number), number, start, end);
}

void page_table_map(struct page_table *table, uint64_t start, uint64_t end, enum backing backing)
{
    ranges_assign(&table->mappings, (struct owned_range){start, end, backing});
    page_table_discard(table, start, end);
}

/* A range joins its neighbours, since a huge page can lie across them. */
void page_table_allow_huge(struct page_table *table, uint64_t start, uint64_t end, bool huge)
{
    struct owned_range before = ranges_at(&table->huge, start - 1), after = ranges_at(&table->huge, end);
    ranges_assign(&table->huge, (struct owned_range){huge && before.owner ? before.start : start,
                                                     huge && after.owner ? after.end : end, huge});
}

void page_table_copy(struct page_table *table, uint64_t start, uint64_t end, uint64_t destination)
{
    for (uint64_t address = start; address < end; address += PAGE) {
        if (map_get(&table->leaves, address / LEAF_BYTES))
            *state_of(table, address - start + destination) = *state_of(table, address);
        else
            address = align_down(address, LEAF_BYTES) + LEAF_BYTES - PAGE;
    }
}

static void map_around(struct page_table *table, uint64_t address, struct owned_range mapping)
{
    uint64_t start = align_down(address, FAULT_AROUND);
    for (uint64_t at = MAX(start, mapping.start); at < MIN(start + FAULT_AROUND, mapping.end); at += PAGE) {
        enum page_state *state = state_of(table, at);
        table->paging.file_pages += *state == ABSENT;
        *state = MAX(*state, READABLE);
    }
}

static void fault(struct page_table *table, uint64_t address, bool writes, enum page_state *state)
{
    struct owned_range mapping = ranges_at(&table->mappings, address);
    table->paging.faults += mapping.owner != NOT_MAPPED;
    if (mapping.owner == NOT_MAPPED) {
        *state = WRITABLE;
    } else if (mapping.owner == BACKED_BY_ZEROS && page_table_is_huge(table, address)) {
        memset(state_of(table, align_down(address, LEAF_BYTES)), writes ? WRITABLE : READABLE, LEAF_PAGES);
        table->paging.huge_pages += writes;
    } else if (mapping.owner == BACKED_BY_FILE && !writes) {
        map_around(table, address, mapping);
    } else {
        *state = writes ? WRITABLE : READABLE;
        table->paging.new_pages += writes;
    }
}

bool page_table_touch(struct page_table *table, uint64_t address, bool writes)
{
    enum page_state *state = state_of(table, address);
    if (unlikely(*state < READABLE + writes))
        fault(table, address, writes, state);
    return *state == WRITABLE;
}

void page_table_touch_range(struct page_table *table, uint64_t start, uint64_t end, bool writes)
{
    for (uint64_t address = align_down(start, PAGE); start < end && address < end; address += PAGE)
        page_table_touch(table, address, writes);
}
