/* Who owns each guest address. Owners are numbers from 1; 0 is no one. Empty when zeroed.
 *
 * Mappings and large blocks are few, and are kept as ranges. Small blocks can be millions, so they are
 * painted on a shadow of the pages that hold them, which lies over the ranges. */
#pragma once

#include "base/map.h"
#include "base/ranges.h"

/* A block is small if it is under the first, and its owner is under the second. */
enum { LARGE_BLOCK = 8 << 10, MANY_OWNERS = 1 << 22 };

struct address_map {
    range_list ranges;
    struct map shadows; /* by page */
};

void address_map_clear(struct address_map *address_map);
void address_map_copy(struct address_map *copy,
                      const struct address_map *address_map); /* into an empty one */

/* Replaces whatever was there, small blocks included. */
void address_map_assign(struct address_map *address_map, struct owned_range owned);

/* It takes no notice of small blocks. */
static inline struct owned_range address_map_range_at(const struct address_map *address_map, uint64_t address)
{
    return ranges_at(&address_map->ranges, address);
}

/* A small block is taken to fill whole 8-byte words. */
void address_map_add_block(struct address_map *address_map, struct owned_range block);
void address_map_remove_block(struct address_map *address_map, uint64_t start);

/* As far as the word with `address`. It has no owner if there is no small block. */
struct owned_range address_map_block_at(const struct address_map *address_map, uint64_t address);
