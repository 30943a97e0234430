/* Which data a hot spot misses on, in what pattern, and the remedies for that. */
#include <inttypes.h>

#include "base/text.h"
#include "report/explain/study.h"

#define MOST 0.5         /* of misses or bytes: enough to describe the whole by */
#define FREQUENT 0.1     /* of accesses */
#define RARE 0.01        /* likewise */
#define LEAST_WEIGHT 0.1 /* of a spot's traffic, for a stream to be described */

enum { MAX_STREAMS = 3, LINES_IN_A_LARGE_STRUCT = 4 };

/* The reads, or the writes, of one object with one stride. Unrolling spreads them over instructions. */
struct stream {
    const struct data_object *object;
    const struct profile_instruction *instruction; /* the first */
    bool writes, is_regular;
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

static void add_use(stream_list *streams, const struct data_use *use)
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

static stream_list find_streams(const struct study *study)
{
    stream_list streams = {0};
    array_each(use, &study->explanation->data.uses)
        if (study->members[use->instruction->id])
            add_use(&streams, use);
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
        share_percent(data_line_use(&explanation->data, counts)).text);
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
    const struct data_cache *cache = &explanation->data.caches.items[level];
    const struct data_counts *counts = &stream->counts;
    const struct data_object *evictor = stream->object->evictor;
    char *reason =
        is_crowded(&explanation->data, stream, level)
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
            phrase_of_size(data_cache_size(explanation->data.caches.items)).text);
    if (share_of(prefetches, counts->lines_fetched) >= FREQUENT)
        say(explanation, "Of its %s prefetches, %s came in time, %s late, and %s were never used.",
            text_grouped(prefetches).text,
            share_percent(share_of(counts->useful_prefetches, prefetches)).text,
            share_percent(share_of(counts->late_prefetches, prefetches)).text,
            share_percent(share_of(counts->wasted_prefetches, prefetches)).text);
    if (share_of(tally->of[EVENT_DTLB_MISSES], accesses_of(stream)) > MOST)
        say(explanation, "%s of the accesses also miss the first-level TLB.",
            share_percent(share_of(tally->of[EVENT_DTLB_MISSES], accesses_of(stream))).text);
}

/* For the instructions that use the object more than any other. */
static change_list changes_for(const struct study *study, const struct data_object *object, unsigned ideals)
{
    change_list changes = {0};
    const struct data *data = &study->explanation->data;
    for (const struct data_use *first = data->uses.items, *use = first, *end = first + data->uses.count;
         first < end; first = use) {
        const struct data_use *busiest = first;
        for (; use < end && use->instruction == first->instruction; use++)
            busiest =
                tally_accesses(&use->counts.tally) > tally_accesses(&busiest->counts.tally) ? use : busiest;
        if (busiest->object == object && study->members[first->instruction->id])
            *array_push(&changes) = (struct change){first->instruction->id, .ideals = ideals};
    }
    return changes;
}

static struct phrase advice_for_conflicts(const struct data *data, const struct stream *stream)
{
    uint64_t line_size = data->caches.items->line_size, stride = llabs(stream->stride);
    bool is_narrow = false;
    for (enum classified_level level = 0; level < CLASSIFIED_COUNT; level++)
        is_narrow |= has_conflicts(stream, level) && is_crowded(data, stream, level);
    if (is_narrow && stride > line_size)
        return phrase_of("padding each row by a line, from %" PRIu64 " bytes to %" PRIu64
                         "; or interchanging the loops, or working in tiles",
                         stride, stride + line_size);
    return phrase_of("padding what is used together, so that each part starts a line or more further on, in "
                     "different sets");
}

/* How often one call of the function, or one visit to the region, fetches all of the stream's object. */
static double passes_of(const struct study *study, const struct stream *stream)
{
    const struct selection *selection = study->explanation->selection;
    uint64_t calls = MAX(study->spot->listing->code.items[0].tally.of[EVENT_INSTRUCTIONS],
                         selection->region ? selection->region->visits : 1);
    return share_of(stream->counts.lines_fetched * study->explanation->data.caches.items->line_size,
                    stream->object->bytes * calls);
}

/* Its advice is empty for data that is read once, whole and in order. */
static struct remedy remedy_for_misses(const struct study *study, const struct stream *stream)
{
    enum { MANY_PASSES = 4 };
    const struct data *data = &study->explanation->data;
    bool wastes_lines = data_line_use(data, &stream->counts) < MOST;
    struct phrase members = wastes_lines ? explain_layout(study, stream->object) : (struct phrase){0};
    if (*members.text)
        return (struct remedy){
            "layout", .advice = phrase_of(
                          "keeping %s apart from the members that it does not use, as in a struct of arrays",
                          members.text)};
    if (!stream->is_regular && wastes_lines)
        return (struct remedy){"locality",
                               .advice = {"a smaller table or smaller elements, sorting the accesses by "
                                          "address, or prefetching a few rounds ahead"}};
    if ((uint64_t)llabs(stream->stride) > LINES_IN_A_LARGE_STRUCT * data->caches.items->line_size)
        return (struct remedy){
            "interchange",
            .advice = {
                "interchanging the loops, so that the inner one walks along a row; or working in tiles"}};
    if (wastes_lines)
        return (struct remedy){
            "layout", .advice = {"packing the bytes that it uses together, as in a struct of arrays"}};
    if (passes_of(study, stream) >= MANY_PASSES)
        return (struct remedy){"tile", .advice = {"working in tiles, or fusing the passes, so that more is "
                                                  "done to each part while it is in the cache"}};
    return (struct remedy){.name = "stream"};
}

static void consider_object(struct study *study, const struct stream *stream)
{
    const struct data_object *object = stream->object;
    struct remedy remedy = remedy_for_misses(study, stream);
    remedy.breadth = BREADTH_WIDE;
    remedy.ideal = phrase_of("with %s in L1", object->name);
    remedy.changes = changes_for(study, object, IDEAL_IN_L1);
    if (*remedy.advice.text)
        study_consider(study, remedy);
    else
        free(remedy.changes.items);
}

static void describe_stream(struct study *study, const struct stream *stream)
{
    bool conflicts = false;
    describe_pattern(study->explanation, stream);
    for (enum classified_level level = 0; level < CLASSIFIED_COUNT; level++)
        if (has_conflicts(stream, level)) {
            describe_conflicts(study->explanation, stream, level);
            conflicts = true;
        }
    describe_supply(study->explanation, stream, conflicts);
}

static void explain_streams(struct study *study)
{
    stream_list streams = find_streams(study);
    uint64_t traffic = 0;
    array_each(stream, &streams)
        traffic += traffic_of(&stream->counts);
    const struct stream *conflicting = NULL;
    for (size_t i = 0; i < MIN(streams.count, (size_t)MAX_STREAMS); i++) {
        const struct stream *stream = &streams.items[i], *first = streams.items;
        if (share_of(traffic_of(&stream->counts), traffic) < LEAST_WEIGHT ||
            share_of(traffic_of(&stream->counts), accesses_of(stream)) < RARE)
            continue;
        bool conflicts = has_conflicts(stream, CLASSIFIED_L1D) || has_conflicts(stream, CLASSIFIED_L2);
        conflicting = conflicts && !conflicting ? stream : conflicting;
        if (!study->kind && (i == 0 || conflicts ||
                             share_of(stream->counts.tally.of[EVENT_STALL_MEMORY],
                                      study->spot->tally.of[EVENT_STALL_MEMORY]) >= LEAST_WEIGHT))
            describe_stream(study, stream);
        while (first->object != stream->object)
            first++;
        if (first == stream && !study_is_of_runtime(study))
            consider_object(study, stream);
    }
    if (conflicting)
        study_consider(study, (struct remedy){"conflicts", .ideal = {"with no conflict misses"},
                                              advice_for_conflicts(&study->explanation->data, conflicting),
                                              study_change_all(study, IDEAL_NO_CONFLICTS)});
    free(streams.items);
}

static const struct {
    const char *name;
    enum event event; /* that it needs some of */
    enum ideal ideal;
    const char *as, *advice;
} hindrances[] = {
    {"huge_pages", EVENT_DTLB_MISSES, IDEAL_HUGE_PAGES, "with no TLB misses",
     "huge pages, with madvise(MADV_HUGEPAGE) on data aligned to 2M. To see the effect: --set "
     "memory.page_size=2M"},
    {"sharing", EVENT_COHERENCE_MISSES, IDEAL_UNSHARED, "with no other core using its lines",
     "keeping what each thread writes on lines of its own"},
    {"alignment", EVENT_SPLIT_ACCESSES, IDEAL_ALIGNED, "with no access spanning two lines",
     "aligning the data, with alignas or aligned_alloc"},
    {"forwarding", EVENT_STORES, IDEAL_FORWARDED,
     "with no load waiting for a store that has only part of its bytes",
     "storing and loading in the same width, or building the value in registers: a load cannot be forwarded "
     "from several stores"},
    {"aliasing", EVENT_STORES, IDEAL_UNALIASED,
     "with no load waiting for a store at the same place in another page",
     "offsetting the arrays, so that they are not a multiple of 4K apart"},
};

void explain_accesses(struct study *study)
{
    for (size_t i = 0; i < COUNT_OF(hindrances); i++)
        if (study->spot->tally.of[hindrances[i].event] && !study_is_of_runtime(study))
            study_consider(study,
                           (struct remedy){hindrances[i].name, .ideal = phrase_of("%s", hindrances[i].as),
                                           phrase_of("%s", hindrances[i].advice),
                                           study_change_all(study, hindrances[i].ideal)});

    struct remedy in_l1 = {"in_l1",
                           BREADTH_WIDE,
                           {"with all of its data in L1"},
                           .changes = study_change_all(study, IDEAL_IN_L1)};
    bool has_data = profile_has_data(study->explanation->profile);
    if (!has_data)
        in_l1.advice = phrase_of("recording with --explain, to learn which data misses and why");
    double share = study_consider(study, in_l1),
           waiting = study_share(study, (double)study->tally.of[EVENT_STALL_MEMORY]);
    if (has_data && MAX(share, waiting) >= WORTHWHILE)
        explain_streams(study);
}
