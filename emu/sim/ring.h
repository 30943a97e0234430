/* The ring that carries batches of records from the thread that runs the guest to those that read them.
 *
 * Each batch goes through the readers in turn. Other threads do the reading, and the writer lends a hand when
 * it gets ahead, so different readers can run at once. */
#pragma once

#include "engine/trace.h"

/* The threads meet once a batch, which is a thousand records or so. The ring is long enough to ride out a
 * burst of work on either side. */
enum { BATCH_WORDS = 6144, USUAL_RING_SLOTS = 32, MAX_RING_SLOTS = 256 };

enum treatment {
    TREAT_SKIM, /* Only its events count, and the pages that it touches. */
    TREAT_WARM, /* It goes through the caches and predictors. */
    TREAT_TIME,
};

struct batch {
    struct record *end;
    enum treatment treatment;
    bool ends_chunk;    /* It is near enough to the end to warm up the next chunk's pipeline. */
    uint64_t chunk;     /* if it is timed */
    struct batch *next; /* in a list of the writer's, while it is not in the ring */
    uint64_t from, to;  /* the instructions that ran before it, and by its end */
    bool has_events;
    unsigned core;         /* that ran all of it */
    uint64_t turn_start;   /* the cycle of the run at which that core's turn began with it, or else 0 */
    uint64_t string_bytes; /* as in struct trace */
    uint64_t words[BATCH_WORDS + sizeof(struct record) + MAX_RECORD_WORDS];
};

static inline struct record *batch_first(const struct batch *batch)
{
    return (struct record *)batch->words;
}

/* Gets every batch once and in order, never on two threads at a time. No other batch has its `slot` until the
 * last reader is done with this one, so readers can keep their results by that. */
typedef void ring_reader(void *context, const struct batch *batch, size_t slot);

struct ring;

/* With no `threads` of its own, the writer does all the reading. Readers see the same either way. */
struct ring *ring_open(unsigned threads, size_t slots);
void ring_close(struct ring *ring); /* after a last ring_drain */

/* Before the first batch: adds a reader that gets each once all those of earlier stages have had it. Stages
 * come in order, from 0, and the last has one reader. */
void ring_add_reader(struct ring *ring, unsigned stage, ring_reader *reader, void *context);

/* The rest are the writer's. It gives each batch that it takes back to one of the next two. */
struct batch *ring_take_batch(struct ring *ring);
void ring_publish(struct ring *ring, struct batch *batch);
void ring_discard(struct ring *ring, struct batch *batch);

/* Returns once the readers have had everything. Their state may be used until the next batch. */
void ring_drain(struct ring *ring);
