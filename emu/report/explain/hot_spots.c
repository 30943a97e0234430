#include "report/explain/hot_spots.h"

enum {
    MAX_LOOPS = 64, /* in one function */
    RARITY = 8,     /* an instruction that runs this many times less often than a loop's jump is not in it */
    PATH_PERCENT = 90,
};

struct edge {
    size_t from, to;
};

/* The listing's flow of control. One more node than it has instructions stands for "anywhere", where
 * indirect jumps go, and leads to all that nothing falls into. */
struct graph {
    const struct listing *listing;
    size_t anywhere;
    ARRAY(struct edge) edges; /* by `from` */
    bool *is_taken;           /* by an earlier loop */
};

static uint64_t runs_of(const struct graph *graph, size_t node)
{
    return node == graph->anywhere ? UINT64_MAX
                                   : graph->listing->code.items[node].tally.of[EVENT_INSTRUCTIONS];
}

/* The instruction after this one, if it can run next. */
static size_t follower_of(const struct listing *listing, size_t at)
{
    const struct profile_instruction *instruction = listing->code.items[at].instruction;
    if (!profile_can_go_on(instruction) || instruction->is_plt || at + 1 == listing->code.count)
        return SIZE_MAX;
    /* A bookmark leaves a gap of one nop. */
    uint64_t gap =
        listing->code.items[at + 1].instruction->address - (instruction->address + instruction->size);
    return gap == 0 || instruction->flow != PROFILE_FLOW_BRANCH ? at + 1 : SIZE_MAX;
}

static void add_edge(struct graph *graph, size_t from, size_t to)
{
    if (to != SIZE_MAX)
        *array_push(&graph->edges) = (struct edge){from, to};
}

static struct graph graph_of(const struct listing *listing)
{
    size_t count = listing->code.count;
    struct graph graph = {listing, count, .is_taken = allocate(count + 1, sizeof(bool))};
    for (size_t at = 0; at < count; at++) {
        const struct profile_instruction *instruction = listing->code.items[at].instruction;
        add_edge(&graph, at, follower_of(listing, at));
        add_edge(&graph, at, listing_landing(listing, at));
        if (instruction->flow == PROFILE_FLOW_INDIRECT_JUMP && !instruction->is_plt)
            add_edge(&graph, at, graph.anywhere);
    }
    for (size_t at = 1; at < count; at++)
        if (follower_of(listing, at - 1) != at)
            add_edge(&graph, graph.anywhere, at);
    return graph;
}

/* Marks what is one or more steps from `seed`, forwards or backwards, by way of frequent instructions. */
static bool *reach(const struct graph *graph, size_t seed, bool forwards)
{
    bool *reached = allocate(graph->anywhere + 1, sizeof *reached);
    uint64_t least = runs_of(graph, seed) / RARITY + 1;
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < graph->edges.count; i++) {
            struct edge edge = graph->edges.items[forwards ? i : graph->edges.count - 1 - i];
            size_t near = forwards ? edge.from : edge.to, far = forwards ? edge.to : edge.from;
            if ((near == seed || reached[near]) && !reached[far] && runs_of(graph, far) >= least)
                grew = reached[far] = true;
        }
    }
    return reached;
}

static void add_member(struct hot_spot *spot, struct graph *graph, size_t at)
{
    const struct listed_instruction *member = &graph->listing->code.items[at];
    graph->is_taken[at] = true;
    *array_push(&spot->members) = member;
    tally_add(&spot->tally, &member->tally);
    spot->makes_calls |= member->calls.count > 0;
}

/* Where a branch goes most. If it skips a few instructions, their count says how often it does not. */
static size_t usual_successor(const struct graph *graph, const bool *is_member, size_t at)
{
    size_t onward = follower_of(graph->listing, at), landing = listing_landing(graph->listing, at);
    if (onward == SIZE_MAX || !is_member[onward])
        return landing != SIZE_MAX && is_member[landing] ? landing : SIZE_MAX;
    bool is_mostly_taken =
        landing != SIZE_MAX && is_member[landing] && 2 * runs_of(graph, onward) < runs_of(graph, at);
    return is_mostly_taken ? landing : onward;
}

static void find_path(struct hot_spot *spot, const struct graph *graph, const bool *is_member,
                      size_t closing_jump)
{
    size_t at = closing_jump;
    uint64_t least_runs = UINT64_MAX;
    do {
        at = usual_successor(graph, is_member, at);
        if (at == SIZE_MAX)
            break;
        *array_push(&spot->path) = &graph->listing->code.items[at];
        least_runs = MIN(least_runs, runs_of(graph, at));
    } while (at != closing_jump && spot->path.count < spot->members.count);

    uint64_t covered = least_runs * spot->path.count;
    if (at != closing_jump || spot->makes_calls ||
        100 * covered < PATH_PERCENT * spot->tally.of[EVENT_INSTRUCTIONS])
        spot->path.count = 0;
}

static void add_loop(hot_spot_list *spots, struct graph *graph, size_t closing_jump)
{
    bool *is_member = reach(graph, closing_jump, true), *leads_back = reach(graph, closing_jump, false);
    struct hot_spot spot = {.listing = graph->listing};
    for (size_t at = 0; at < graph->anywhere; at++) {
        is_member[at] &= leads_back[at] && leads_back[closing_jump] && !graph->is_taken[at];
        if (is_member[at]) {
            add_member(&spot, graph, at);
            spot.rounds = MAX(spot.rounds, runs_of(graph, at));
        }
    }
    if (spot.rounds) {
        find_path(&spot, graph, is_member, closing_jump);
        *array_push(spots) = spot;
    }
    free(is_member);
    free(leads_back);
}

static int most_run_first(const void *left, const void *right, void *graph)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    if (runs_of(graph, a) != runs_of(graph, b))
        return runs_of(graph, a) > runs_of(graph, b) ? -1 : 1;
    return a < b ? -1 : 1;
}

void hot_spots_find(hot_spot_list *spots, const struct listing *listing)
{
    struct graph graph = graph_of(listing);
    ARRAY(size_t) jumps = {0};
    array_each(edge, &graph.edges)
        if (edge->from != graph.anywhere && (edge->to <= edge->from || edge->to == graph.anywhere) &&
            runs_of(&graph, edge->from) > 1)
            *array_push(&jumps) = edge->from;
    array_sort_with(&jumps, most_run_first, &graph);
    for (size_t i = 0, tried = 0; i < jumps.count && tried < MAX_LOOPS; i++)
        if (!graph.is_taken[jumps.items[i]]) {
            add_loop(spots, &graph, jumps.items[i]);
            tried++;
        }

    struct hot_spot rest = {.listing = listing};
    for (size_t at = 0; at < listing->code.count; at++)
        if (!graph.is_taken[at])
            add_member(&rest, &graph, at);
    if (rest.members.count)
        *array_push(spots) = rest;
    free(jumps.items);
    free(graph.edges.items);
    free(graph.is_taken);
}

void hot_spots_clear(hot_spot_list *spots)
{
    array_each(spot, spots) {
        free(spot->members.items);
        free(spot->path.items);
    }
    free(spots->items);
    *spots = (hot_spot_list){0};
}

const struct listed_instruction *hot_spot_worst(const struct hot_spot *spot, enum event event)
{
    const struct listed_instruction *worst = spot->members.items[0];
    array_each(member, &spot->members)
        if ((*member)->tally.of[event] > worst->tally.of[event])
            worst = *member;
    return worst;
}
