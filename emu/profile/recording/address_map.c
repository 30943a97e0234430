#include "profile/recording/address_map.h"

#include <string.h>

enum { WORD = 8, PAGE = 4096, WORDS_PER_PAGE = PAGE / WORD };

/* A shadow page has an owner for each word, with this bit added where a block starts. */
#define BLOCK_START (UINT32_C(1) << 31)

void address_map_clear(struct address_map *address_map)
{
    free(address_map->ranges.items);
    map_free_values(&address_map->shadows);
    *address_map = (struct address_map){0};
}

/* The index of the first range that ends after `address`. */
static size_t range_from(const struct address_map *address_map, uint64_t address)
{
    size_t low = 0, high = address_map->ranges.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (address_map->ranges.items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void wipe_shadow(uint32_t *shadow, uint64_t page, struct owned_range range)
{
    uint64_t start = MAX(range.start, page * PAGE), end = MIN(range.end, (page + 1) * PAGE);
    if (shadow && start < end)
        memset(shadow + start % PAGE / WORD, 0, (end - start) / WORD * sizeof *shadow);
}

static void wipe_shadows(struct address_map *address_map, struct owned_range range)
{
    if ((range.end - range.start) / PAGE > address_map->shadows.count) {
        map_each(entry, &address_map->shadows)
            wipe_shadow(entry->value, entry->key, range);
        return;
    }
    for (uint64_t page = range.start / PAGE; page * PAGE < range.end; page++)
        wipe_shadow(map_get(&address_map->shadows, page), page, range);
}

void address_map_assign(struct address_map *address_map, struct owned_range owned)
{
    wipe_shadows(address_map, owned);
    size_t count = address_map->ranges.count, first = range_from(address_map, owned.start), after = first;
    const struct owned_range *old = address_map->ranges.items;
    while (after < count && old[after].start < owned.end)
        after++;

    struct owned_range pieces[3];
    size_t piece_count = 0;
    if (first < after && old[first].start < owned.start)
        pieces[piece_count++] = (struct owned_range){old[first].start, owned.start, old[first].owner};
    pieces[piece_count++] = owned;
    if (first < after && old[after - 1].end > owned.end)
        pieces[piece_count++] = (struct owned_range){owned.end, old[after - 1].end, old[after - 1].owner};

    array_extend(&address_map->ranges, count + piece_count);
    struct owned_range *ranges = address_map->ranges.items;
    memmove(ranges + first + piece_count, ranges + after, (count - after) * sizeof *ranges);
    memcpy(ranges + first, pieces, piece_count * sizeof *ranges);
    address_map->ranges.count = first + piece_count + (count - after);
}

struct owned_range address_map_range_at(const struct address_map *address_map, uint64_t address)
{
    const struct owned_range *ranges = address_map->ranges.items;
    size_t at = range_from(address_map, address);
    if (at < address_map->ranges.count && ranges[at].start <= address)
        return ranges[at];
    return (struct owned_range){.start = at ? ranges[at - 1].end : 0,
                                .end = at < address_map->ranges.count ? ranges[at].start : UINT64_MAX};
}

static uint32_t *shadow_of(const struct address_map *address_map, uint64_t address)
{
    uint32_t *shadow = map_get(&address_map->shadows, address / PAGE);
    return shadow ? shadow + address % PAGE / WORD : NULL;
}

void address_map_add_block(struct address_map *address_map, struct owned_range block)
{
    for (uint64_t address = block.start; address < block.end; address += WORD) {
        if (!shadow_of(address_map, address))
            map_put(&address_map->shadows, address / PAGE, allocate(WORDS_PER_PAGE, sizeof(uint32_t)));
        *shadow_of(address_map, address) = block.owner | (address == block.start ? BLOCK_START : 0);
    }
}

void address_map_remove_block(struct address_map *address_map, uint64_t start)
{
    uint32_t *word = shadow_of(address_map, start);
    if (!word || !(*word & BLOCK_START))
        return;
    uint32_t owner = *word &= ~BLOCK_START;
    for (uint64_t address = start; word && *word == owner; word = shadow_of(address_map, address += WORD))
        *word = 0;
}

uint32_t address_map_block_owner(const struct address_map *address_map, uint64_t address)
{
    const uint32_t *word = shadow_of(address_map, address);
    return word ? *word & ~BLOCK_START : 0;
}
