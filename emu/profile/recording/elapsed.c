#include "profile/recording/elapsed.h"

static int by_slot(const void *left, const void *right)
{
    const struct occupancy_edge *a = left, *b = right;
    return a->slot != b->slot ? (a->slot < b->slot ? -1 : 1) : b->change - a->change;
}

static void settle(struct occupancy *occupancy, uint64_t until)
{
    array_sort(&occupancy->edges, by_slot);
    size_t kept = 0;
    array_each(edge, &occupancy->edges) {
        if (edge->slot > until) {
            occupancy->edges.items[kept++] = *edge;
            continue;
        }
        uint64_t slot = MAX(edge->slot, occupancy->since);
        occupancy->slots += occupancy->depth > 0 ? slot - occupancy->since : 0;
        occupancy->since = slot;
        occupancy->depth += edge->change;
    }
    occupancy->edges.count = occupancy->unsettled = kept;
}

void occupancy_add(struct occupancy *occupancy, uint64_t slot, int change, uint64_t settled)
{
    enum { FEW = 8 };
    *array_push(&occupancy->edges) = (struct occupancy_edge){slot, change};
    if (occupancy->edges.count >= 2 * occupancy->unsettled + FEW)
        settle(occupancy, settled);
}

uint64_t occupancy_finish(struct occupancy *occupancy)
{
    settle(occupancy, UINT64_MAX);
    free(occupancy->edges.items);
    *occupancy = (struct occupancy){.slots = occupancy->slots};
    return occupancy->slots;
}
