/* A few rounds of a hot spot as they ran, and the pressure on each port. */
#include "report/explain/study.h"
#include "timing/clock.h"

enum { USUAL_ROUNDS = 4, USUAL_ROWS = 32, MAX_ROWS = 96 };

struct timeline {
    const struct study *study;
    const struct slice *slice;
    passage_list passages;
    size_t head; /* the id of the instruction that begins a round */
};

static size_t id_of(const struct timeline *timeline, const struct block_outcome *block, size_t index)
{
    return timeline->study->explanation->slices.code.items[block->block_id].instructions.items[index];
}

static bool is_own(const struct timeline *timeline, const struct passage *passage)
{
    const struct subject *subject = &timeline->study->subject;
    return subject_has_block(subject, timeline->slice, passage->block - timeline->slice->blocks.items) &&
           subject->instructions[id_of(timeline, passage->block, passage->instruction)];
}

static bool begins_round(const struct timeline *timeline, const struct passage *passage)
{
    return is_own(timeline, passage) &&
           id_of(timeline, passage->block, passage->instruction) == timeline->head;
}

/* The first of its instructions that runs in most rounds, and has a passage of its own. */
static size_t find_head(const struct timeline *timeline)
{
    struct map runs = {0};
    uintptr_t most = 0;
    array_each(passage, &timeline->passages) {
        size_t id = id_of(timeline, passage->block, passage->instruction);
        uintptr_t count = (uintptr_t)map_get(&runs, id) + is_own(timeline, passage);
        if (count)
            map_put(&runs, id, (void *)count);
        most = MAX(most, count);
    }
    const struct listed_instruction *const *member = timeline->study->spot->members.items;
    while (2 * (uintptr_t)map_get(&runs, (*member)->instruction->id) < most)
        member++;
    map_clear(&runs);
    return (*member)->instruction->id;
}

static void add_event(json_t *events, const char *event)
{
    json_t *last = json_array_get(events, json_array_size(events) - 1);
    if (!last || strcmp(json_string_value(last), event) != 0)
        json_array_append_new(events, json_string(event));
}

static void add_misses(json_t *events, const struct transfer *transfer, const struct transfer *end)
{
    static const char *const sources[] = {
        [LEVEL_L2] = "from L2", [LEVEL_L3] = "from L3", [LEVEL_MEMORY] = "from memory"};
    for (; transfer < end; transfer++) {
        if (transfer->flags & TRANSFER_IS_PREFETCH)
            continue;
        if (transfer->kind == TRANSFER_SECOND_TLB_HIT || transfer->kind == TRANSFER_PAGE_WALK)
            add_event(events, transfer->kind == TRANSFER_PAGE_WALK ? "page walk" : "TLB miss");
        else if (transfer->flags & TRANSFER_FROM_CORE || transfer->kind == TRANSFER_UPGRADE)
            add_event(events, "from another core");
        else if (transfer->kind == TRANSFER_FILL && sources[transfer->other])
            add_event(events, sources[transfer->other]);
        if (transfer->flags & TRANSFER_USES_PREFETCH)
            add_event(events, "prefetched");
    }
}

static json_t *events_of(const struct timeline *timeline, const struct block_outcome *block, size_t index)
{
    struct outcome_cursor cursor = {timeline->slice->accesses.items, timeline->slice->transfers.items};
    for (const struct block_outcome *earlier = timeline->slice->blocks.items; earlier < block; earlier++)
        outcome_cursor_pass_block(&cursor, earlier);
    outcome_cursor_pass_fetches(&cursor, block);

    json_t *events = json_array();
    if (index == 0 && block->fetch_misses)
        add_event(events, "L1I miss");
    for (uint32_t i = 0; i < block->plan->access_count; i++) {
        struct outcome_cursor before = cursor;
        outcome_cursor_pass(&cursor, &block->plan->accesses[i]);
        if (block->plan->accesses[i].instruction != index)
            continue;
        add_misses(events, before.transfer, cursor.transfer);
        if (before.access->flags & OUTCOME_SPLIT)
            add_event(events, "split");
    }
    if (index == block->plan->last_instruction && block->flags & BLOCK_MISPREDICTED)
        add_event(events, "mispredicted");
    return events;
}

/* `index` is the passage's own, or that of a branch which fused with it. */
static json_t *row_of(const struct timeline *timeline, const struct passage *passage, size_t index,
                      uint64_t origin)
{
    const struct explanation *explanation = timeline->study->explanation;
    const struct profile_instruction *instruction =
        &explanation->profile->instructions.items[id_of(timeline, passage->block, index)];
    json_t *ports = json_array();
    for (unsigned port = 0; index == passage->instruction && port < model_ports(explanation->model)->count;
         port++)
        if (passage->port_cycles[port])
            json_array_append_new(ports, json_string(model_ports(explanation->model)->names[port]));
    return json_pack("{so so sb so so so so so so}", "text", json_text(instruction->text), "place",
                     json_text(phrase_of_place(instruction).text), "begins_round",
                     index == passage->instruction && begins_round(timeline, passage), "renamed",
                     json_count(passage->renamed - origin), "started", json_count(passage->started - origin),
                     "finished", json_count(passage->finished - origin), "retired",
                     json_count(passage->retired - origin), "ports", ports, "events",
                     events_of(timeline, passage->block, index));
}

/* The first round from the middle of the slice on, where the pipeline has long been full; or else the last.
 */
static const struct passage *find_start(const struct timeline *timeline)
{
    const struct passage *start = NULL, *middle = timeline->passages.items + timeline->passages.count / 2;
    array_each(passage, &timeline->passages)
        if ((!start || start < middle) && begins_round(timeline, passage))
            start = passage;
    return start;
}

static json_t *list_rows(const struct timeline *timeline, const struct passage *first)
{
    json_t *rows = json_array();
    size_t rounds = 0;
    for (const struct passage *passage = first, *end = timeline->passages.items + timeline->passages.count;
         passage < end; passage++) {
        size_t count = json_array_size(rows);
        if (count >= MAX_ROWS || (begins_round(timeline, passage) &&
                                  (++rounds > USUAL_ROUNDS || (rounds > 2 && count >= USUAL_ROWS))))
            break;
        size_t next = passage + 1 < end && passage[1].block == passage->block
                          ? passage[1].instruction
                          : passage->block->plan->last_instruction + 1;
        for (size_t index = passage->instruction; index < next; index++)
            json_array_append_new(rows, row_of(timeline, passage, index, first->renamed));
    }
    return rows;
}

static json_t *list_pressure(const struct timeline *timeline)
{
    const struct ports *ports = model_ports(timeline->study->explanation->model);
    uint64_t cycles[MAX_PORTS] = {0}, rounds = 0, time = 0;
    array_each(passage, &timeline->passages) {
        if (!is_own(timeline, passage))
            continue;
        rounds += begins_round(timeline, passage);
        time += passage > timeline->passages.items ? time_beyond(passage->retired, passage[-1].retired) : 0;
        for (unsigned port = 0; port < ports->count; port++)
            cycles[port] += passage->port_cycles[port];
    }
    json_t *pressure = json_array();
    for (unsigned port = 0; port < ports->count; port++)
        json_array_append_new(pressure,
                              json_pack("{ss so so}", "name", ports->names[port], "cycles_per_round",
                                        json_rounded(share_of(cycles[port], rounds)), "busy",
                                        json_rounded(MIN(share_of(cycles[port], time), 1))));
    return pressure;
}

void explain_timeline(const struct study *study)
{
    if (!study->slices.count)
        return;
    struct timeline timeline = {study, .slice = &study->slices.items[0]->slice};
    trials_watch(study->explanation->trials, timeline.slice, &timeline.passages);
    timeline.head = find_head(&timeline);
    const struct passage *first = find_start(&timeline);
    if (first)
        json_object_set_new(study->explanation->finding, "timeline",
                            json_pack("{so so}", "instructions", list_rows(&timeline, first), "ports",
                                      list_pressure(&timeline)));
    free(timeline.passages.items);
}
