#include "sim/feed.h"

#include <string.h>

/* Readers write far more than usual for a batch with strings this long, so only one is in the ring at a time.
 */
enum { HEAVY_STRING_BYTES = 1 << 20 };

static void start_batch(struct feed *feed)
{
    feed->batch = ring_take_batch(feed->ring);
    feed->batch->from = feed->trace.instructions;
    feed->batch->core = feed->core;
    feed->events_before_batch = feed->trace.events;
    feed->trace.record = batch_first(feed->batch);
    feed->trace.limit = (const char *)(feed->batch->words + BATCH_WORDS);
}

static void publish(struct feed *feed, struct batch *batch, enum treatment treatment)
{
    bool is_heavy = batch->string_bytes >= HEAVY_STRING_BYTES && treatment != TREAT_SKIM;
    batch->treatment = treatment;
    ring_publish(feed->ring, batch);
    if (is_heavy)
        ring_drain(feed->ring);
}

static void drop_blocks(struct feed *feed, struct batch *batch)
{
    feed->has_dropped |= batch->to > batch->from;
    publish(feed, batch, TREAT_SKIM);
}

/* Moves the records from `first` on, which start at `position`, to a batch of their own. */
static struct batch *split(struct feed *feed, struct batch *batch, struct record *first, uint64_t position)
{
    struct batch *rest = ring_take_batch(feed->ring);
    memcpy(rest, batch, offsetof(struct batch, words));
    rest->end = mempcpy(rest->words, first, (char *)batch->end - (char *)first);
    rest->turn_start = 0;
    batch->end = first;
    batch->to = rest->from = position;
    return rest;
}

/* The same for the records that start at `position` or later. NULL if there can be none. */
static struct batch *split_at(struct feed *feed, struct batch *batch, uint64_t position)
{
    if (batch->to < position)
        return NULL;
    struct record *record = batch_first(batch);
    uint64_t at = batch->from;
    for (; at < position; record = (struct record *)record_after(record))
        at += record->kind == RECORD_BLOCK ? block_completed_instructions(record->block) : 0;
    return split(feed, batch, record, at);
}

static void publish_timed(struct feed *feed, struct batch *batch)
{
    for (struct batch *rest; batch; batch = rest) {
        if (batch->from >= feed->chunk_end) {
            feed->chunk++;
            feed->chunk_end = batch->from + feed->chunk_size;
        }
        batch->chunk = feed->chunk;
        batch->ends_chunk = batch->from >= feed->chunk_end - CHUNK_WARM_UP;
        rest = split_at(feed, batch, feed->chunk_end - (batch->ends_chunk ? 0 : CHUNK_WARM_UP));
        publish(feed, batch, TREAT_TIME);
    }
}

/* The oldest batch's blocks are dropped before `warm_from`, and timed from `time_from` on. */
static void release_oldest(struct feed *feed, uint64_t warm_from, uint64_t time_from)
{
    struct batch *batch = feed->oldest_held, *rest;
    feed->oldest_held = batch->next;
    if (batch->from < warm_from) {
        rest = split_at(feed, batch, warm_from);
        drop_blocks(feed, batch);
        batch = rest;
    }
    if (batch && batch->from < time_from) {
        rest = split_at(feed, batch, time_from);
        publish(feed, batch, TREAT_WARM);
        batch = rest;
    }
    if (batch)
        publish_timed(feed, batch);
}

/* Where the last so many instructions begin. */
static uint64_t start_of_last(const struct feed *feed, uint64_t instructions)
{
    return feed->trace.instructions - MIN(feed->trace.instructions, instructions);
}

/* Keeps a batch for as long as what happens next could change what becomes of it. */
static void hold(struct feed *feed, struct batch *batch)
{
    batch->next = NULL;
    *(feed->oldest_held ? &feed->newest_held->next : &feed->oldest_held) = batch;
    feed->newest_held = batch;

    uint64_t undecided = start_of_last(feed, feed->warm_up == WARM_UP_ALL ? PIPELINE_WARM_UP : feed->warm_up);
    while (feed->oldest_held && feed->oldest_held->to < undecided)
        release_oldest(feed, start_of_last(feed, feed->warm_up), UINT64_MAX);
}

static void flush(void *context)
{
    struct feed *feed = context;
    struct batch *batch = feed->batch;
    batch->end = feed->trace.record;
    batch->to = feed->trace.instructions;
    batch->has_events = feed->trace.events != feed->events_before_batch;
    batch->string_bytes = feed->trace.string_bytes;
    if (!feed->is_skipping) {
        publish_timed(feed, batch);
    } else if (feed->skip_start) {
        struct batch *skipped = split(feed, batch, feed->skip_start, feed->skipping_from);
        feed->skip_start = NULL;
        publish_timed(feed, batch);
        hold(feed, skipped);
    } else {
        hold(feed, batch);
    }
    start_batch(feed);
}

void feed_open(struct feed *feed, struct ring *ring, uint64_t warm_up, uint64_t chunk_size)
{
    *feed = (struct feed){.trace = {.flush = flush, .flush_context = feed},
                          .ring = ring,
                          .warm_up = warm_up,
                          .chunk_size = chunk_size,
                          .chunk_end = chunk_size};
    start_batch(feed);
}

void feed_close(struct feed *feed)
{
    if (!feed->batch)
        return;
    trace_flush(&feed->trace);
    while (feed->oldest_held)
        release_oldest(feed, UINT64_MAX, UINT64_MAX);
    ring_drain(feed->ring);
    ring_discard(feed->ring, feed->batch);
    feed->batch = NULL;
}

static void warm_up(struct feed *feed)
{
    uint64_t timed = MIN(feed->warm_up, (uint64_t)PIPELINE_WARM_UP);
    if (feed->skip_start && feed->trace.instructions - feed->skipping_from <= timed)
        return; /* All of it is in the running batch, and can stay there. */
    trace_flush(&feed->trace);
    while (feed->oldest_held)
        release_oldest(feed, start_of_last(feed, feed->warm_up), start_of_last(feed, timed));
    feed->warm_up_was_short |= feed->has_dropped;
}

void feed_set_skipping(struct feed *feed, bool skipping)
{
    if (skipping == feed->is_skipping)
        return;
    if (skipping) {
        trace_emit(&feed->trace, RECORD_SKIP, (struct trace_event){0});
        feed->is_skipping = true;
        feed->has_dropped = false;
        feed->skipping_from = feed->trace.instructions;
        feed->skip_start = feed->trace.record;
    } else {
        warm_up(feed);
        feed->is_skipping = false;
        trace_emit(&feed->trace, RECORD_COUNT, (struct trace_event){0});
    }
}

void feed_begin_turn(struct feed *feed, unsigned core, uint64_t cycle)
{
    if (feed->trace.record != batch_first(feed->batch))
        trace_flush(&feed->trace);
    feed->batch->core = feed->core = core;
    feed->batch->turn_start = cycle;
}

void feed_extend_chunk(struct feed *feed)
{
    if (feed->is_skipping || feed->chunk_size == ENDLESS_CHUNK)
        return;
    trace_flush(&feed->trace);
    feed->chunk_end = feed->trace.instructions + feed->chunk_size;
}

void feed_sync(struct feed *feed)
{
    if ((!feed->is_skipping && feed->trace.record != batch_first(feed->batch)) || feed->skip_start)
        trace_flush(&feed->trace);
    ring_drain(feed->ring);
}
