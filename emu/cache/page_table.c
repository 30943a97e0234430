#include "cache/page_table.h"

enum {
    PAGE = 1 << SMALL_PAGE_BITS,
    LEAF_PAGES = 1 << (HUGE_PAGE_BITS - SMALL_PAGE_BITS),
    LEAF_BYTES = PAGE * LEAF_PAGES
};

/* A fault on a file maps the aligned stretch of this size around it. */
enum { FAULT_AROUND = 64 << 10 };

/* A page that has only been read is the file's own, or the one page of zeros that all share. One that was
 * written before a fork is inherited, in parent and child alike. */
enum __attribute__((packed)) page_state { ABSENT, READABLE, INHERITED, WRITABLE };

struct page {
    enum page_state state;
    page_tag tag;
};

struct leaf {
    struct page pages[LEAF_PAGES];
};

enum { BACKING_BITS = 2 };

static enum backing backing_of(struct owned_range mapping)
{
    return mapping.owner % (1 << BACKING_BITS);
}

void page_table_clear(struct page_table *table)
{
    if (table->family && --*table->family == 0)
        free(table->family);
    free(table->mappings.items);
    free(table->huge.items);
    map_free_values(&table->leaves);
    *table = (struct page_table){0};
}

static struct page *page_at(struct page_table *table, uint64_t address)
{
    struct leaf *leaf = map_get(&table->leaves, address / LEAF_BYTES);
    if (unlikely(!leaf))
        map_put(&table->leaves, address / LEAF_BYTES, leaf = NEW(struct leaf));
    return &leaf->pages[address / PAGE % LEAF_PAGES];
}

static void set_page(struct page_table *table, struct page *page, struct page value)
{
    table->resident += (value.state != ABSENT) - (page->state != ABSENT);
    table->most_resident = MAX(table->most_resident, table->resident);
    table->has_retagged |= page->state != ABSENT && value.state != ABSENT && page->tag != value.tag;
    *page = value;
}

static void discard_in_leaf(struct page_table *table, struct leaf *leaf, uint64_t number, uint64_t start,
                            uint64_t end)
{
    for (uint64_t at = MAX(start, number * LEAF_BYTES); leaf && at < MIN(end, (number + 1) * LEAF_BYTES);
         at += PAGE)
        set_page(table, &leaf->pages[at / PAGE % LEAF_PAGES], (struct page){0});
}

void page_table_discard(struct page_table *table, uint64_t start, uint64_t end)
{
    if ((end - start) / LEAF_BYTES > table->leaves.count) {
        map_each(entry, &table->leaves)
            discard_in_leaf(table, entry->value, entry->key, start, end);
        return;
    }
    for (uint64_t number = start / LEAF_BYTES; number * LEAF_BYTES < end; number++)
        discard_in_leaf(table, map_get(&table->leaves, number), number, start, end);
}

void page_table_map(struct page_table *table, uint64_t start, uint64_t end, enum backing backing,
                    page_tag tag)
{
    ranges_assign(&table->mappings,
                  (struct owned_range){start, end, backing ? backing | tag << BACKING_BITS : 0});
    page_table_discard(table, start, end);
}

/* A range joins its neighbours, since a huge page can lie across them. */
void page_table_allow_huge(struct page_table *table, uint64_t start, uint64_t end, bool huge)
{
    struct owned_range before = ranges_at(&table->huge, start - 1), after = ranges_at(&table->huge, end);
    ranges_assign(&table->huge, (struct owned_range){huge && before.owner ? before.start : start,
                                                     huge && after.owner ? after.end : end, huge});
}

void page_table_move(struct page_table *table, uint64_t start, uint64_t end, uint64_t destination)
{
    for (uint64_t address = start; address < end; address += PAGE) {
        if (!map_get(&table->leaves, address / LEAF_BYTES)) {
            address = align_down(address, LEAF_BYTES) + LEAF_BYTES - PAGE;
            continue;
        }
        struct page moved = *page_at(table, address);
        set_page(table, page_at(table, address), (struct page){0});
        set_page(table, page_at(table, address - start + destination), moved);
    }
}

/* Linux copies the entries of written pages, and leaves the child to fault on the rest. */
void page_table_fork(struct page_table *table, struct page_table *child)
{
    if (!table->family)
        *(table->family = NEW(size_t)) = 1;
    ++*(child->family = table->family);
    ranges_copy(&child->mappings, &table->mappings);
    ranges_copy(&child->huge, &table->huge);
    map_each(entry, &table->leaves) {
        struct leaf *leaf = entry->value;
        for (size_t i = 0; i < LEAF_PAGES; i++) {
            uint64_t address = entry->key * LEAF_BYTES + i * PAGE;
            struct page *page = &leaf->pages[i];
            if (page->state < INHERITED)
                continue;
            set_page(child, page_at(child, address), (struct page){INHERITED, page->tag});
            if (page_table_backing(table, address) != BACKED_BY_SHARING) {
                page->state = INHERITED;
                table->paging.inherited_pages++;
            }
        }
    }
}

static page_tag tag_in(const struct page_table *table, struct owned_range mapping)
{
    return backing_of(mapping) >= BACKED_BY_FILE ? mapping.owner >> BACKING_BITS : table->tag;
}

static void map_around(struct page_table *table, uint64_t address, struct owned_range mapping)
{
    uint64_t start = align_down(address, FAULT_AROUND);
    for (uint64_t at = MAX(start, mapping.start); at < MIN(start + FAULT_AROUND, mapping.end); at += PAGE) {
        struct page *page = page_at(table, at);
        table->paging.file_pages += page->state == ABSENT;
        if (page->state == ABSENT)
            set_page(table, page, (struct page){READABLE, tag_in(table, mapping)});
    }
}

static void fault(struct page_table *table, uint64_t address, bool writes, struct page *page)
{
    struct owned_range mapping = ranges_at(&table->mappings, address);
    enum backing backing = backing_of(mapping);
    struct page fresh = {writes ? WRITABLE : READABLE,
                         backing == BACKED_BY_SHARING ? tag_in(table, mapping) : table->tag};
    table->paging.faults += backing != NOT_MAPPED;
    if (backing == NOT_MAPPED) {
        set_page(table, page, (struct page){WRITABLE, table->tag});
    } else if (page->state == INHERITED && (backing == BACKED_BY_SHARING || *table->family == 1)) {
        page->state = WRITABLE;
    } else if (page->state != INHERITED && backing == BACKED_BY_ZEROS && page_table_is_huge(table, address)) {
        struct page *first = page_at(table, align_down(address, LEAF_BYTES));
        for (size_t i = 0; i < LEAF_PAGES; i++)
            set_page(table, first + i, fresh);
        table->paging.huge_pages += writes;
    } else if (backing != BACKED_BY_ZEROS && !writes) {
        map_around(table, address, mapping);
    } else {
        set_page(table, page, fresh);
        table->paging.new_pages += writes;
    }
}

bool page_table_touch(struct page_table *table, uint64_t address, bool writes)
{
    struct page *page = page_at(table, address);
    if (unlikely(page->state < (writes ? WRITABLE : READABLE)))
        fault(table, address, writes, page);
    return page->state == WRITABLE;
}

void page_table_touch_range(struct page_table *table, uint64_t start, uint64_t end, bool writes)
{
    for (uint64_t address = align_down(start, PAGE); start < end && address < end; address += PAGE)
        page_table_touch(table, address, writes);
}

enum backing page_table_backing(const struct page_table *table, uint64_t address)
{
    return backing_of(ranges_at(&table->mappings, address));
}

static struct page peek(const struct page_table *table, uint64_t address)
{
    const struct leaf *leaf = map_get(&table->leaves, address / LEAF_BYTES);
    return leaf ? leaf->pages[address / PAGE % LEAF_PAGES] : (struct page){0};
}

page_tag page_table_tag(const struct page_table *table, uint64_t address)
{
    struct page page = peek(table, address);
    return page.state != ABSENT ? page.tag : tag_in(table, ranges_at(&table->mappings, address));
}

uint64_t page_table_count(const struct page_table *table, uint64_t start, uint64_t end)
{
    if (start == 0 && end >> PAGE_TAG_SHIFT)
        return table->resident;
    uint64_t count = 0;
    for (uint64_t address = start; address < end; address += PAGE)
        count += peek(table, address).state != ABSENT;
    return count;
}
