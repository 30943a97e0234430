/* Which data a hot spot misses on, in what pattern, and the usual remedy. */
#include <inttypes.h>

#include "base/text.h"
#include "report/explain/internal.h"

#define MOST 0.5         /* of misses or bytes: enough to describe the whole by */
#define FREQUENT 0.1     /* of accesses */
#define RARE 0.01        /* likewise */
#define LEAST_WEIGHT 0.1 /* of a spot's traffic, for a stream to be described */

enum { MAX_STREAMS = 3, LINES_IN_A_LARGE_STRUCT = 4 };

/* The reads, or the writes, of one object with one stride. Unrolling spreads them over instructions. */
struct stream {
    const struct data_object *object;
    const struct profile_instruction *instruction; /* the first */
    bool writes, is_regular, is_chained;
    int64_t stride;
    struct data_counts counts;
    size_t instructions;
    uint64_t lowest, highest; /* of their last addresses */
};

typedef ARRAY(struct stream) stream_list;

static uint64_t accesses_of(const struct stream *stream)
{
    return tally_accesses(&stream->counts.tally);
}

static uint64_t traffic_of(const struct data_counts *counts)
{
    return counts->lines_fetched + tally_l2_data_misses(&counts->tally) + counts->tally.of[EVENT_DTLB_MISSES];
}

static void add_use(stream_list *streams, const struct data_use *use, bool is_chained)
{
    bool is_regular = data_use_is_regular(use);
    struct stream wanted = {use->object,
                            use->instruction,
                            .writes = use->counts.tally.of[EVENT_STORES],
                            .is_regular = is_regular,
                            .stride = is_regular ? use->stride.bytes : 0,
                            .lowest = UINT64_MAX};
    struct stream *stream = NULL;
    array_each(known, streams)
        if (known->object == wanted.object && known->writes == wanted.writes &&
            known->is_regular == is_regular && known->stride == wanted.stride)
            stream = known;
    if (!stream)
        *(stream = array_push(streams)) = wanted;
    data_counts_add(&stream->counts, &use->counts);
    stream->is_chained |= is_chained;
    stream->instructions++;
    stream->lowest = MIN(stream->lowest, use->last_address);
    stream->highest = MAX(stream->highest, use->last_address);
}

static int heaviest_first(const void *left, const void *right)
{
    const struct stream *a = left, *b = right;
    if (traffic_of(&a->counts) != traffic_of(&b->counts))
        return traffic_of(&a->counts) > traffic_of(&b->counts) ? -1 : 1;
    return a->instruction->id != b->instruction->id ? (a->instruction->id < b->instruction->id ? -1 : 1)
                                                    : a->writes - b->writes;
}

/* N instructions that are evenly spaced, and each step over all N, are one walk that was unrolled. */
static void undo_unrolling(struct stream *stream)
{
    int64_t copies = stream->instructions, step = stream->stride / copies;
    if (stream->stride % copies == 0 &&
        stream->highest - stream->lowest == (uint64_t)llabs(step) * (copies - 1))
        stream->stride = step;
}

static stream_list find_streams(const struct data *data, const struct hot_spot *spot,
                                const struct profile_instruction *chained_load)
{
    stream_list streams = {0};
    struct map members = {0};
    array_each(member, &spot->members)
        map_put(&members, (*member)->instruction->id, (void *)*member);
    array_each(use, &data->uses)
        if (map_get(&members, use->instruction->id))
            add_use(&streams, use, use->instruction == chained_load);
    map_clear(&members);
    array_each(stream, &streams)
        undo_unrolling(stream);
    array_sort(&streams, heaviest_first);
    return streams;
}

/* A block has no name but the line that asked for it. The caller frees the result. */
static char *name_object(struct explanation *explanation, const struct data_object *object)
{
    const struct source_text *source =
        object->line.file ? sources_get(&explanation->sources, object->line.file) : NULL;
    if (!source || source->state != SOURCE_CURRENT)
        return text_copy(object->name);
    const char *line = source_text_line(source, object->line.number);
    return text_format("%s, `%s`,", object->name, line + strspn(line, " "));
}

static void describe_pattern(struct explanation *explanation, const struct stream *stream)
{
    char *name = name_object(explanation, stream->object);
    char *pattern = !stream->is_regular ? text_copy("in no regular order")
                    : stream->stride
                        ? text_format("%swith a %llu-byte stride", stream->stride < 0 ? "backwards " : "",
                                      llabs(stream->stride))
                        : text_copy("mostly at the same address");
    const struct data_counts *counts = &stream->counts;
    say(explanation, "It %s %s %s (%s): %s miss L1D, and %s of each line fetched is used.",
        stream->writes ? "writes" : "reads", name, pattern, phrase_of_place(stream->instruction).text,
        share_percent(share_of(tally_l1d_misses(&counts->tally), accesses_of(stream))).text,
        share_percent(data_line_use(explanation->data, counts)).text);
    free(pattern);
    free(name);
}

static uint64_t misses_at(const struct stream *stream, enum classified_level level)
{
    return level == CLASSIFIED_L1D ? tally_l1d_misses(&stream->counts.tally)
                                   : tally_l2_data_misses(&stream->counts.tally);
}

static uint64_t conflicts_at(const struct stream *stream, enum classified_level level)
{
    return stream->counts.tally.of[level == CLASSIFIED_L1D ? EVENT_L1D_CONFLICT : EVENT_L2_CONFLICT];
}

static bool has_conflicts(const struct stream *stream, enum classified_level level)
{
    return share_of(conflicts_at(stream, level), misses_at(stream, level)) > MOST &&
           share_of(conflicts_at(stream, level), accesses_of(stream)) >= FREQUENT;
}

/* Whether its lines fall in under half as many sets as they could. */
static bool is_crowded(const struct data *data, const struct stream *stream, enum classified_level level)
{
    const struct data_counts *counts = &stream->counts;
    return 2 * counts->window_sets[level] <
           MIN(counts->window_lines, counts->windows * data->caches.items[level].sets);
}

static void describe_conflicts(const struct explanation *explanation, const struct stream *stream,
                               enum classified_level level)
{
    const struct data_cache *cache = &explanation->data->caches.items[level];
    const struct data_counts *counts = &stream->counts;
    const struct data_object *evictor = stream->object->evictor;
    char *reason =
        is_crowded(explanation->data, stream, level)
            ? text_format(": each %.0f lines that it touches fall in only %.0f of the %" PRIu64
                          " sets, and a set holds %" PRIu64,
                          share_of(counts->window_lines, counts->windows),
                          share_of(counts->window_sets[level], counts->windows), cache->sets, cache->ways)
        : level == CLASSIFIED_L1D && evictor
            ? text_format(": its lines are evicted most by %s", evictor->name)
            : text_copy("");
    say(explanation, "%s of its %s misses are conflict misses%s.",
        share_percent(share_of(conflicts_at(stream, level), misses_at(stream, level))).text,
        level == CLASSIFIED_L1D ? "L1D" : "L2", reason);
    free(reason);
}

static void describe_supply(const struct explanation *explanation, const struct stream *stream,
                            bool conflicts)
{
    const struct data_counts *counts = &stream->counts;
    const struct tally *tally = &counts->tally;
    uint64_t misses = tally_l1d_misses(tally),
             prefetches = counts->useful_prefetches + counts->late_prefetches + counts->wasted_prefetches;
    bool mostly_misses = share_of(misses, counts->lines_fetched) > MOST;
    if (!conflicts && mostly_misses && share_of(tally->of[EVENT_L1D_COLD], misses) > MOST)
        say(explanation, "%s of those misses are cold: the line's first use.",
            share_percent(share_of(tally->of[EVENT_L1D_COLD], misses)).text);
    else if (!conflicts && mostly_misses && share_of(tally->of[EVENT_L1D_CAPACITY], misses) > MOST)
        say(explanation,
            "%s of those are capacity misses: more than L1D's %s is used before the line is used again.",
            share_percent(share_of(tally->of[EVENT_L1D_CAPACITY], misses)).text,
            phrase_of_size(data_cache_size(explanation->data->caches.items)).text);
    if (share_of(prefetches, counts->lines_fetched) >= FREQUENT)
        say(explanation, "Of its %s prefetches, %s came in time, %s late, and %s were never used.",
            text_grouped(prefetches).text,
            share_percent(share_of(counts->useful_prefetches, prefetches)).text,
            share_percent(share_of(counts->late_prefetches, prefetches)).text,
            share_percent(share_of(counts->wasted_prefetches, prefetches)).text);
    if (share_of(tally->of[EVENT_DTLB_MISSES], accesses_of(stream)) > MOST)
        say(explanation, "%s of the accesses also miss the first-level TLB, which huge pages would help.",
            share_percent(share_of(tally->of[EVENT_DTLB_MISSES], accesses_of(stream))).text);
}

static void advise_on(const struct explanation *explanation, const struct stream *stream, bool conflicts,
                      bool crowded)
{
    uint64_t line_size = explanation->data->caches.items->line_size, stride = llabs(stream->stride);
    bool wastes_lines = data_line_use(explanation->data, &stream->counts) < MOST;
    if (conflicts && crowded && stride > line_size)
        advise(explanation,
               "padding each row by a line, from %" PRIu64 " bytes to %" PRIu64 "; or working in tiles.",
               stride, stride + line_size);
    else if (conflicts)
        advise(
            explanation,
            "offsetting what is used together by a line or more each, so that it falls in different sets.");
    else if (stream->is_chained && !stream->is_regular)
        advise(explanation, "an array, or nodes allocated in the order of the walk. Each load waits for the "
                            "one before, so the misses cannot overlap.");
    else if (!stream->is_regular)
        advise(explanation,
               "smaller elements, sorting the accesses by address, or prefetching a few rounds ahead.");
    else if (stride > LINES_IN_A_LARGE_STRUCT * line_size)
        advise(explanation,
               "interchanging the loops so that the inner one walks along a row; or working in tiles.");
    else if (wastes_lines)
        advise(explanation,
               "a struct of arrays, or moving the fields that this loop does not use elsewhere.");
    else if (stride)
        advise(explanation, "moving fewer bytes, with smaller elements or by doing more to each part while "
                            "it is in the cache.");
}

void explain_accesses(struct explanation *explanation, const struct hot_spot *spot,
                      struct bound_findings findings)
{
    stream_list streams = find_streams(explanation->data, spot, findings.chained_load);
    uint64_t traffic = 0;
    array_each(stream, &streams)
        traffic += traffic_of(&stream->counts);

    for (size_t i = 0; i < MIN(streams.count, (size_t)MAX_STREAMS); i++) {
        const struct stream *stream = &streams.items[i];
        bool conflicts = has_conflicts(stream, CLASSIFIED_L1D) || has_conflicts(stream, CLASSIFIED_L2),
             crowded = false;
        if (share_of(traffic_of(&stream->counts), traffic) < LEAST_WEIGHT ||
            share_of(traffic_of(&stream->counts), accesses_of(stream)) < RARE ||
            !(findings.waits_for_memory || conflicts))
            continue;
        describe_pattern(explanation, stream);
        for (enum classified_level level = 0; level < CLASSIFIED_COUNT; level++)
            if (has_conflicts(stream, level)) {
                describe_conflicts(explanation, stream, level);
                crowded |= is_crowded(explanation->data, stream, level);
            }
        describe_supply(explanation, stream, conflicts);
        if (i == 0 || conflicts)
            advise_on(explanation, stream, conflicts, crowded);
    }
    free(streams.items);
}
