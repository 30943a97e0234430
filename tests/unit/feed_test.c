/* The feed and the ring behind it. CI also runs this under ThreadSanitizer. */
#include "test.h"

#include "base/hash.h"
#include "base/memory.h"
#include "sim/feed.h"

enum { RECORDS = 400000 }; /* several times around the ring */

struct reader {
    uint64_t count, out_of_order;
    uint64_t *counts; /* by slot: the first reader leaves its count there after each batch */
};

static void read_in_order(struct reader *reader, const struct batch *batch)
{
    for (const struct record *record = batch_first(batch); record != batch->end;
         record = record_after(record))
        reader->out_of_order += record_event(record)->value != reader->count++;
}

static void read_first(void *context, const struct batch *batch, size_t slot)
{
    struct reader *reader = context;
    read_in_order(reader, batch);
    reader->counts[slot] = reader->count;
}

static void read_later(void *context, const struct batch *batch, size_t slot)
{
    struct reader *reader = context;
    read_in_order(reader, batch);
    reader->out_of_order += reader->counts[slot] != reader->count;
}

static void write_and_sync(unsigned threads)
{
    uint64_t counts[USUAL_RING_SLOTS], seed = 3;
    struct reader first = {.counts = counts}, second = first, beside = first, last = first;
    struct ring *ring = ring_open(threads, USUAL_RING_SLOTS);
    ring_add_reader(ring, 0, read_first, &first);
    ring_add_reader(ring, 1, read_later, &second);
    ring_add_reader(ring, 1, read_later, &beside);
    ring_add_reader(ring, 2, read_later, &last);
    struct feed feed;
    feed_open(&feed, ring, 0, CHUNK_INSTRUCTIONS);
    for (uint64_t i = 0; i < RECORDS; i++) {
        trace_emit(&feed.trace, RECORD_THREAD, (struct trace_event){.value = i});
        if (i < RECORDS / 2 && random_next(&seed) % 20000 == 0) {
            feed_sync(&feed);
            assert_int_equal(second.count + beside.count + last.count, 3 * (i + 1));
        }
    }
    feed_close(&feed);
    ring_close(ring);
    assert_int_equal(last.count, RECORDS);
    assert_int_equal(first.out_of_order + second.out_of_order + beside.out_of_order + last.out_of_order, 0);
}

TEST(each_reader_gets_every_record_once_and_after_the_one_before)
{
    write_and_sync(1);
    write_and_sync(3);
}

TEST(so_they_do_with_no_second_thread)
{
    write_and_sync(0);
}

/* Blocks of one instruction, each with its number for `next`. */

enum fate { DROPPED, WARMED, TIMED };

struct fates {
    uint8_t of[RECORDS];
    uint64_t events;
};

static void note_fates(void *context, const struct batch *batch, UNUSED size_t slot)
{
    struct fates *fates = context;
    for (const struct record *record = batch_first(batch); record != batch->end;
         record = record_after(record)) {
        if (record->kind == RECORD_BLOCK)
            fates->of[record->next] = batch->treatment == TREAT_TIME   ? TIMED
                                      : batch->treatment == TREAT_WARM ? WARMED
                                                                       : DROPPED;
        fates->events += record->kind == RECORD_MAP;
    }
}

static void write_blocks(struct feed *feed, uint64_t count, uint64_t *seed)
{
    static const struct block one = {.count = 1};
    for (; count > 0; count--) {
        trace_append_block(&feed->trace, &one, feed->trace.instructions, 0, feed->trace.record->words);
        trace_make_room(&feed->trace);
        if (feed->trace.instructions % 1000 == 0)
            trace_emit(&feed->trace, RECORD_MAP, (struct trace_event){0});
        if (random_next(seed) % 3000 == 0) /* as a progress line does, at times that depend on the host */
            feed_sync(feed);
    }
}

static void check_fates(uint64_t warm_up, uint64_t seed)
{
    enum { VISIT = 700 };
    static const uint64_t gaps[] = {90000, 0, 3, 900, 9999, 10001, 40000, 120000};
    struct fates *fates = NEW(struct fates);
    struct ring *ring = ring_open(1, USUAL_RING_SLOTS);
    ring_add_reader(ring, 0, note_fates, fates);
    struct feed feed;
    feed_open(&feed, ring, warm_up, CHUNK_INSTRUCTIONS);
    for (size_t i = 0; i < COUNT_OF(gaps); i++) {
        feed_set_skipping(&feed, true);
        write_blocks(&feed, gaps[i], &seed);
        feed_set_skipping(&feed, false);
        write_blocks(&feed, VISIT, &seed);
    }
    feed_close(&feed);
    ring_close(ring);

    const uint8_t *fate = fates->of;
    for (size_t i = 0; i < COUNT_OF(gaps); i++) {
        for (uint64_t left = gaps[i]; left > 0; left--)
            assert_int_equal(*fate++, left > warm_up ? DROPPED : left > PIPELINE_WARM_UP ? WARMED : TIMED);
        for (size_t j = 0; j < VISIT; j++)
            assert_int_equal(*fate++, TIMED);
    }
    assert_int_equal(fates->events, (fate - fates->of) / 1000);
    assert_int_equal(feed.warm_up_was_short, warm_up < 120000);
    free(fates);
}

TEST(the_warm_up_is_the_last_so_many_instructions_wherever_batches_end)
{
    static const uint64_t warm_ups[] = {0, 2, 5000, 30000, 120000, WARM_UP_ALL};
    for (size_t i = 0; i < COUNT_OF(warm_ups); i++)
        check_fates(warm_ups[i], i);
}

static void check_chunk(void *context, const struct batch *batch, UNUSED size_t slot)
{
    uint64_t *misplaced = context;
    for (const struct record *record = batch_first(batch); record != batch->end;
         record = record_after(record))
        *misplaced +=
            record->kind == RECORD_BLOCK &&
            (batch->chunk != record->next / CHUNK_INSTRUCTIONS ||
             batch->ends_chunk != (record->next % CHUNK_INSTRUCTIONS >= CHUNK_INSTRUCTIONS - CHUNK_WARM_UP));
}

TEST(chunks_are_cut_by_counts_of_instructions_wherever_batches_end)
{
    uint64_t misplaced = 0, seed = 1;
    struct ring *ring = ring_open(1, USUAL_RING_SLOTS);
    ring_add_reader(ring, 0, check_chunk, &misplaced);
    struct feed feed;
    feed_open(&feed, ring, 0, CHUNK_INSTRUCTIONS);
    write_blocks(&feed, 3 * CHUNK_INSTRUCTIONS + 1, &seed);
    feed_close(&feed);
    ring_close(ring);
    assert_int_equal(feed.chunk, 3);
    assert_int_equal(misplaced, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_reader_gets_every_record_once_and_after_the_one_before),
        cmocka_unit_test(so_they_do_with_no_second_thread),
        cmocka_unit_test(the_warm_up_is_the_last_so_many_instructions_wherever_batches_end),
        cmocka_unit_test(chunks_are_cut_by_counts_of_instructions_wherever_batches_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
