#include "base/ranges.h"

/* The index of the first range that ends after `address`. */
static size_t range_from(const range_list *ranges, uint64_t address)
{
    size_t low = 0, high = ranges->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ranges->items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void ranges_assign(range_list *ranges, struct owned_range owned)
{
    size_t count = ranges->count, first = range_from(ranges, owned.start), after = first;
    const struct owned_range *old = ranges->items;
    while (after < count && old[after].start < owned.end)
        after++;

    struct owned_range pieces[3];
    size_t piece_count = 0;
    if (first < after && old[first].start < owned.start)
        pieces[piece_count++] = (struct owned_range){old[first].start, owned.start, old[first].owner};
    if (owned.owner)
        pieces[piece_count++] = owned;
    if (first < after && old[after - 1].end > owned.end)
        pieces[piece_count++] = (struct owned_range){owned.end, old[after - 1].end, old[after - 1].owner};

    array_extend(ranges, count + piece_count + 1);
    memmove(ranges->items + first + piece_count, ranges->items + after, (count - after) * sizeof *pieces);
    memcpy(ranges->items + first, pieces, piece_count * sizeof *pieces);
    ranges->count = first + piece_count + (count - after);
}

struct owned_range ranges_at(const range_list *ranges, uint64_t address)
{
    size_t at = range_from(ranges, address);
    if (at < ranges->count && ranges->items[at].start <= address)
        return ranges->items[at];
    return (struct owned_range){.start = at ? ranges->items[at - 1].end : 0,
                                .end = at < ranges->count ? ranges->items[at].start : UINT64_MAX};
}

void ranges_copy(range_list *copy, const range_list *ranges)
{
    array_each(range, ranges)
        *array_push(copy) = *range;
}
