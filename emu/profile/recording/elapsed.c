#include "profile/recording/elapsed.h"

static int by_cycle(const void *left, const void *right)
{
    const struct occupancy_edge *a = left, *b = right;
    return a->cycle != b->cycle ? (a->cycle < b->cycle ? -1 : 1) : b->change - a->change;
}

static void settle(struct occupancy *occupancy, uint64_t until)
{
    array_sort(&occupancy->edges, by_cycle);
    size_t kept = 0;
    array_each(edge, &occupancy->edges) {
        if (edge->cycle > until) {
            occupancy->edges.items[kept++] = *edge;
            continue;
        }
        uint64_t cycle = MAX(edge->cycle, occupancy->since);
        occupancy->cycles += occupancy->depth > 0 ? cycle - occupancy->since : 0;
        occupancy->since = cycle;
        occupancy->depth += edge->change;
    }
    occupancy->edges.count = occupancy->unsettled = kept;
}

void occupancy_add(struct occupancy *occupancy, uint64_t cycle, int change, uint64_t settled)
{
    enum { FEW = 8 };
    *array_push(&occupancy->edges) = (struct occupancy_edge){cycle, change};
    if (occupancy->edges.count >= 2 * occupancy->unsettled + FEW)
        settle(occupancy, settled);
}

uint64_t occupancy_finish(struct occupancy *occupancy)
{
    settle(occupancy, UINT64_MAX);
    free(occupancy->edges.items);
    *occupancy = (struct occupancy){.cycles = occupancy->cycles};
    return occupancy->cycles;
}
