/* Feeds the trace to the ring. It passes on all that is counted, and fast-forwards through the rest: of that
 * it keeps only the latest stretch, to warm the caches and predictors when counting begins again. Events
 * always get through.
 *
 * It cuts the trace by counts of instructions, never by where a batch happens to end, so readers see the same
 * on any host. */
#pragma once

#include "profile/coverage.h"
#include "sim/ring.h"

/* Of the warm-up, so many instructions at the end go through the pipeline too. That is far more than it
 * holds. */
enum { PIPELINE_WARM_UP = 10000 };

/* The trace is timed in chunks of so many instructions, each by a fresh pipeline that has first had the end
 * of the chunk before. So chunks can be timed side by side. */
enum { CHUNK_INSTRUCTIONS = 200000, CHUNK_WARM_UP = 4000 };
#define ENDLESS_CHUNK INT64_MAX

struct feed {
    struct trace trace; /* for the engine to write */
    struct ring *ring;
    uint64_t warm_up; /* instructions, or WARM_UP_ALL */

    struct batch *batch; /* that the trace is being written to */
    uint64_t events_before_batch;
    unsigned core;
    uint64_t chunk_size;       /* in instructions */
    uint64_t chunk, chunk_end; /* its number, and the instructions by its end */
    bool is_skipping;
    uint64_t skipping_from;    /* in instructions */
    struct record *skip_start; /* that place, if it is in `batch` */
    struct batch *oldest_held, *newest_held;
    bool has_dropped;       /* some blocks, since skipping began */
    bool warm_up_was_short; /* Counting has begun again after that. */
};

/* It starts out counting. The feed must not move, and the ring must outlive it. */
void feed_open(struct feed *feed, struct ring *ring, uint64_t warm_up, uint64_t chunk_size);

/* Lets the readers finish. The trace takes no more records. */
void feed_close(struct feed *feed);

/* Call these between blocks. */
void feed_set_skipping(struct feed *feed, bool skipping);
void feed_begin_turn(struct feed *feed, unsigned core, uint64_t cycle);

/* Lets the chunk run for its full length from here, so that what follows is cut alike whatever came before.
 */
void feed_extend_chunk(struct feed *feed);

/* Returns once the readers have had all that was counted. */
void feed_sync(struct feed *feed);
