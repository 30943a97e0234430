/* Two-thread kernels, in pairs: one in which the threads share something, and one in which each has its own.
 * Prints a line for each pair: its name, and the nanoseconds that the two took. The argument is how many
 * times to run each; it keeps the median. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum { ROUNDS = 100000, APART = 64, SLOTS = 256, TABLE = 2048, STREAM = 48 << 20 };

static _Alignas(512) volatile long plain[2 * APART];
static _Alignas(512) atomic_long atomic[2 * APART];
static _Alignas(512) volatile long table[2][TABLE];
static struct {
    _Alignas(512) pthread_mutex_t mutex;
    atomic_int flag;
    long count;
} locks[2];
static struct {
    _Alignas(512) atomic_long head;
    _Alignas(512) atomic_long tail;
    _Alignas(512) long items[SLOTS];
} queues[2];
static char *streams[2];

static long work(long value, int times)
{
    for (int i = 0; i < times; i++) {
        value *= value;
        __asm__ volatile("" : "+r"(value));
    }
    return value;
}

static void counters(int self, bool shares)
{
    for (int i = 0; i < 4 * ROUNDS; i++)
        plain[shares ? self : self * APART]++;
}

static void busy_counters(int self, bool shares)
{
    long value = 3;
    for (int i = 0; i < ROUNDS / 4; i++)
        plain[shares ? self : self * APART] += value = work(value, 20);
}

static void atomic_counters(int self, bool shares)
{
    for (int i = 0; i < ROUNDS; i++)
        atomic[shares ? self : self * APART]++;
}

static void one_counter(int self, bool shares)
{
    long value = 3;
    for (int i = 0; i < ROUNDS / 10; i++)
        atomic[shares ? 0 : self * APART] += value = work(value, 100);
}

static void reader_beside_writer(int self, bool shares)
{
    for (long i = 0; i < 4L * ROUNDS; i++)
        if (self)
            plain[0] = i;
        else
            (void)plain[shares ? 1 : APART];
}

static void read_only(int self, bool shares)
{
    for (int i = 0; i < 4 * ROUNDS; i++)
        (void)table[shares ? 0 : self][i % TABLE];
}

/* Apart, each thread is both ends of its own. */
static void queue(int self, bool shares)
{
    __typeof__(queues[0]) *own = &queues[shares ? 0 : self];
    for (long i = 0; i < ROUNDS / 4; i++) {
        if (!shares || self) {
            long head = atomic_load_explicit(&own->head, memory_order_relaxed);
            while (head - atomic_load_explicit(&own->tail, memory_order_acquire) == SLOTS)
                continue;
            own->items[head % SLOTS] = i;
            atomic_store_explicit(&own->head, head + 1, memory_order_release);
        }
        if (!shares || !self) {
            long tail = atomic_load_explicit(&own->tail, memory_order_relaxed);
            while (atomic_load_explicit(&own->head, memory_order_acquire) == tail)
                continue;
            work(own->items[tail % SLOTS], 1);
            atomic_store_explicit(&own->tail, tail + 1, memory_order_release);
        }
    }
}

static void mutex(int self, bool shares)
{
    __typeof__(locks[0]) *own = &locks[shares ? 0 : self];
    for (int i = 0; i < ROUNDS / 4; i++) {
        pthread_mutex_lock(&own->mutex);
        own->count++;
        pthread_mutex_unlock(&own->mutex);
    }
}

static void spin_lock(int self, bool shares)
{
    __typeof__(locks[0]) *own = &locks[shares ? 0 : self];
    long value = 3;
    for (int i = 0; i < ROUNDS / 10; i++) {
        while (atomic_exchange(&own->flag, 1))
            while (atomic_load(&own->flag))
                continue;
        own->count++;
        atomic_store_explicit(&own->flag, 0, memory_order_release);
        value = work(value, 50);
    }
}

static void ping_pong(int self, bool shares)
{
    atomic_long *turn = &atomic[shares ? 0 : self * APART];
    for (int i = 0; i < ROUNDS / 20; i++) {
        while (*turn % 2 != self && shares)
            continue;
        ++*turn;
    }
}

/* What they share is the way to memory. Apart, one rests. */
static void stream(int self, bool shares)
{
    for (size_t i = 0; i < STREAM && (shares || self); i += 64)
        (void)*(volatile char *)&streams[self][i];
}

/* The last three were written after the model had been fitted to the others. */

static void swapped_counter(int self, bool shares)
{
    atomic_long *counter = &atomic[shares ? 0 : self * APART];
    for (int i = 0; i < ROUNDS / 4; i++)
        for (long seen = *counter; !atomic_compare_exchange_weak(counter, &seen, seen + 1);)
            continue;
}

static void histogram(int self, bool shares)
{
    unsigned long random = self + 1;
    for (int i = 0; i < ROUNDS; i++) {
        random = random * 6364136223846793005 + 1;
        table[shares ? 0 : self][(random >> 40) % SLOTS]++;
    }
}

static void buffer_in_turns(int self, bool shares)
{
    atomic_long *turn = &atomic[shares ? 0 : self * APART];
    for (int i = 0; i < ROUNDS / 200; i++) {
        while (*turn % 2 != self && shares)
            continue;
        for (int item = 0; item < TABLE / 4; item++)
            table[shares ? 0 : self][item]++;
        ++*turn;
    }
}

static const struct kernel {
    const char *name;
    void (*run)(int self, bool shares);
} kernels[] = {
    {"counters", counters},
    {"busy_counters", busy_counters},
    {"atomic_counters", atomic_counters},
    {"one_counter", one_counter},
    {"reader_beside_writer", reader_beside_writer},
    {"read_only", read_only},
    {"queue", queue},
    {"mutex", mutex},
    {"spin_lock", spin_lock},
    {"ping_pong", ping_pong},
    {"stream", stream},
    {"swapped_counter", swapped_counter},
    {"histogram", histogram},
    {"buffer_in_turns", buffer_in_turns},
};

enum { KERNELS = sizeof kernels / sizeof *kernels, MOST_REPEATS = 999 };
static long repeats, times[KERNELS][2][MOST_REPEATS];

static long meet(void)
{
    static _Alignas(512) atomic_long arrivals;
    for (long all = (arrivals++ | 1) + 1; arrivals < all;)
        continue;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void *run_all(void *argument)
{
    int self = argument != NULL;
    cpu_set_t cpu = {0};
    CPU_SET(self, &cpu);
    sched_setaffinity(0, sizeof cpu, &cpu);
    streams[self] = mmap(NULL, STREAM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(streams[self], STREAM, MADV_HUGEPAGE);
    madvise(streams[self], STREAM, MADV_POPULATE_WRITE);
    for (long repeat = 0; repeat < repeats; repeat++)
        for (int kernel = 0; kernel < KERNELS; kernel++)
            for (int shares = 0; shares < 2; shares++) {
                long start = meet();
                kernels[kernel].run(self, shares);
                long end = meet();
                if (!self)
                    times[kernel][shares][repeat] = end - start;
            }
    return NULL;
}

static int compare(const void *a, const void *b)
{
    return (*(const long *)a > *(const long *)b) - (*(const long *)a < *(const long *)b);
}

static long median(long *values)
{
    qsort(values, repeats, sizeof *values, compare);
    return values[repeats / 2];
}

int main(int argc, char **argv)
{
    repeats = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    if (repeats < 1 || repeats > MOST_REPEATS)
        return 2;
    pthread_t other;
    pthread_create(&other, NULL, run_all, &other);
    run_all(NULL);
    pthread_join(other, NULL);
    for (int kernel = 0; kernel < KERNELS; kernel++)
        printf("%s\t%ld\t%ld\n", kernels[kernel].name, median(times[kernel][1]), median(times[kernel][0]));
    return 0;
}
