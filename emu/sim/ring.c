#include "sim/ring.h"

#include <pthread.h>
#include <signal.h>

#include "base/error.h"
#include "base/memory.h"

enum { WAKE_AT = USUAL_RING_SLOTS / 4 }; /* batches: fewer are not worth waking a thread for */

struct reader {
    ring_reader *read;
    void *context;
    unsigned stage;
    uint64_t done; /* batches */
    bool busy;
    pthread_t thread; /* that last ran it */
};

struct ring {
    size_t slot_count;
    ARRAY(pthread_t) threads;
    struct batch *spare; /* a list */

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t has_work, has_progress;
    struct batch *slots[MAX_RING_SLOTS];
    ARRAY(struct reader) readers;
    uint64_t written, reclaimed;
    bool closing;
};

/* The batches that some reader has yet to finish. */
static uint64_t backlog(const struct ring *ring)
{
    return ring->written - ring->readers.items[ring->readers.count - 1].done;
}

/* The batches that a reader could take now, one after another. */
static uint64_t waiting_for(const struct ring *ring, const struct reader *reader)
{
    uint64_t ready = ring->written;
    for (const struct reader *earlier = reader;
         earlier-- > ring->readers.items && earlier->stage + 1 >= reader->stage;)
        ready = earlier->stage < reader->stage ? MIN(ready, earlier->done) : ready;
    return reader->busy ? 0 : ready - reader->done;
}

/* How much this thread should want to run a reader; 0 if that cannot go on. One whose state is in this core's
 * cache comes first. After that, a thread of our own wants the reader that is furthest behind, so that the
 * slowest never waits; and the writer wants the last, which makes room. */
static uint64_t appeal(const struct ring *ring, const struct reader *reader, bool as_writer)
{
    uint64_t waiting = waiting_for(ring, reader), is_own = pthread_equal(reader->thread, pthread_self()) != 0;
    return waiting ? is_own << 32 | (as_writer ? reader->stage + 1 : waiting) : 0;
}

/* Takes one batch through one reader, if any can go on, with the lock released meanwhile. */
static bool read_one(struct ring *ring, bool as_writer)
{
    struct reader *chosen = NULL;
    array_each(reader, &ring->readers)
        if (appeal(ring, reader, as_writer) > (chosen ? appeal(ring, chosen, as_writer) : 0))
            chosen = reader;
    if (!chosen)
        return false;

    chosen->thread = pthread_self();
    size_t slot = chosen->done % ring->slot_count;
    const struct batch *batch = ring->slots[slot];
    chosen->busy = true;
    pthread_mutex_unlock(&ring->lock);
    chosen->read(chosen->context, batch, slot);
    pthread_mutex_lock(&ring->lock);
    chosen->busy = false;
    chosen->done++;
    return true;
}

static void *read_until_closed(void *context)
{
    struct ring *ring = context;
    pthread_mutex_lock(&ring->lock);
    while (!ring->closing) {
        if (read_one(ring, false)) {
            pthread_cond_signal(&ring->has_progress);
            pthread_cond_signal(&ring->has_work); /* for the next reader */
        } else {
            pthread_cond_wait(&ring->has_work, &ring->lock);
        }
    }
    pthread_mutex_unlock(&ring->lock);
    return NULL;
}

/* Helps to read until no more than `most` batches are left. The lock is held. */
static void catch_up(struct ring *ring, uint64_t most)
{
    for (;;) {
        if (backlog(ring) >= WAKE_AT)
            pthread_cond_signal(&ring->has_work);
        if (backlog(ring) <= most)
            break;
        if (!read_one(ring, true))
            pthread_cond_wait(&ring->has_progress, &ring->lock);
    }
    while (ring->reclaimed < ring->written - backlog(ring))
        ring_discard(ring, ring->slots[ring->reclaimed++ % ring->slot_count]);
}

void ring_publish(struct ring *ring, struct batch *batch)
{
    pthread_mutex_lock(&ring->lock);
    ring->slots[ring->written++ % ring->slot_count] = batch;
    catch_up(ring, ring->slot_count - 1);
    pthread_mutex_unlock(&ring->lock);
}

void ring_drain(struct ring *ring)
{
    pthread_mutex_lock(&ring->lock);
    catch_up(ring, 0);
    pthread_mutex_unlock(&ring->lock);
}

struct batch *ring_take_batch(struct ring *ring)
{
    struct batch *batch = ring->spare;
    if (batch)
        ring->spare = batch->next;
    else
        batch = reallocate(NULL, 1, sizeof *batch);
    memset(batch, 0, offsetof(struct batch, words));
    batch->end = batch_first(batch);
    return batch;
}

void ring_discard(struct ring *ring, struct batch *batch)
{
    batch->next = ring->spare;
    ring->spare = batch;
}

static void start_thread(struct ring *ring)
{
    /* Signals are for the writer, whose blocking calls they should interrupt. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(array_push(&ring->threads), NULL, read_until_closed, ring);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure)
        fatal("cannot start the timing thread: %s. If 'ulimit -v' is set, raise it.", strerror(failure));
}

struct ring *ring_open(unsigned threads, size_t slots)
{
    struct ring *ring = NEW(struct ring);
    *ring = (struct ring){
        .slot_count = threads ? MIN(slots, MAX_RING_SLOTS) : 1,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .has_work = PTHREAD_COND_INITIALIZER,
        .has_progress = PTHREAD_COND_INITIALIZER,
    };
    while (ring->threads.count < threads)
        start_thread(ring);
    return ring;
}

void ring_add_reader(struct ring *ring, unsigned stage, ring_reader *reader, void *context)
{
    pthread_mutex_lock(&ring->lock);
    assert(!ring->written);
    *array_push(&ring->readers) = (struct reader){.read = reader, .context = context, .stage = stage};
    pthread_mutex_unlock(&ring->lock);
}

void ring_close(struct ring *ring)
{
    if (!ring)
        return;
    assert(ring->reclaimed == ring->written);
    pthread_mutex_lock(&ring->lock);
    ring->closing = true;
    pthread_cond_broadcast(&ring->has_work);
    pthread_mutex_unlock(&ring->lock);
    array_each(thread, &ring->threads)
        pthread_join(*thread, NULL);
    while (ring->spare)
        free(ring_take_batch(ring));
    free(ring->threads.items);
    free(ring->readers.items);
    free(ring);
}
