#include "profile/recording/address_map.h"

#include <string.h>

enum { WORD = 8, PAGE = 4096, WORDS_PER_PAGE = PAGE / WORD };

/* A shadow page has this for each word: its block's owner, above its own place in the block. */
enum { BLOCK_WORDS = LARGE_BLOCK / WORD };

void address_map_clear(struct address_map *address_map)
{
    free(address_map->ranges.items);
    map_free_values(&address_map->shadows);
    *address_map = (struct address_map){0};
}

void address_map_copy(struct address_map *copy, const struct address_map *address_map)
{
    const size_t size = WORDS_PER_PAGE * sizeof(uint32_t);
    ranges_copy(&copy->ranges, &address_map->ranges);
    map_each(entry, &address_map->shadows)
        map_put(&copy->shadows, entry->key, memcpy(allocate(size, 1), entry->value, size));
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
    ranges_assign(&address_map->ranges, owned);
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
        *shadow_of(address_map, address) = block.owner * BLOCK_WORDS + (address - block.start) / WORD;
    }
}

void address_map_remove_block(struct address_map *address_map, uint64_t start)
{
    uint32_t *word = shadow_of(address_map, start);
    if (!word || !*word || *word % BLOCK_WORDS)
        return;
    uint32_t expected = *word;
    for (uint64_t address = start; word && *word == expected && address < start + LARGE_BLOCK;
         word = shadow_of(address_map, address += WORD), expected++)
        *word = 0;
}

struct owned_range address_map_block_at(const struct address_map *address_map, uint64_t address)
{
    const uint32_t *word = shadow_of(address_map, address);
    if (!word || !*word)
        return (struct owned_range){0};
    uint64_t end = align_down(address, WORD) + WORD;
    return (struct owned_range){end - WORD - *word % BLOCK_WORDS * WORD, end, *word / BLOCK_WORDS};
}
