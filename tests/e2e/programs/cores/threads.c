/* Each case gives its work to a thread for every CPU, or to as many as the second argument says. */
#define _GNU_SOURCE
#include <cyclometer.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { MOST_THREADS = 64, MULTIPLIES = 4000000, STREAM = 32 << 20, ROUNDS = 3000, HAND_OVERS = 50 };

static long threads;
static pthread_barrier_t start;

static _Alignas(64) struct statistics {
    long limit;
    volatile long produced, consumed;
} statistics;
static _Alignas(64) atomic_long total, turn;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static long guarded;
static char *memory;

static struct worker {
    long id;
    volatile long steps;
} * workers;

static void multiply(long self)
{
    long value = self + 3;
    for (long i = 0; i < MULTIPLIES / threads; i++) {
        value *= value;
        __asm__ volatile("" : "+r"(value));
    }
}

static void stream(long self)
{
    for (long i = self * (STREAM / threads); i < (self + 1) * (STREAM / threads); i += 64)
        (void)*(volatile char *)&memory[i];
}

static void members(long self)
{
    for (int i = 0; i < 10 * ROUNDS; i++) {
        if (self)
            statistics.consumed++; /* consumer */
        else
            statistics.produced++; /* producer */
    }
}

static void elements(long self)
{
    struct worker *own = &workers[self];
    for (int i = 0; i < 10 * ROUNDS; i++)
        own->steps++;
}

static void same(long self)
{
    for (int i = 0; i < ROUNDS; i++)
        for (long seen = total; !atomic_compare_exchange_weak(&total, &seen, seen + self + 1);)
            continue;
}

static void locked(long self)
{
    for (int i = 0; i < ROUNDS; i++) {
        pthread_mutex_lock(&mutex);
        guarded += self + 1;
        pthread_mutex_unlock(&mutex);
    }
}

static void hand_over(long self)
{
    for (int i = 0; i < HAND_OVERS; i++) {
        while (turn % threads != self)
            continue;
        turn++;
    }
}

static void pinned(long self)
{
    cpu_set_t cpus = {0};
    CPU_SET(0, &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
    multiply(self);
    total += sched_getcpu();
}

/* No thread may read a time before one that another has published. */
static void clocks(__attribute__((unused)) long self)
{
    for (int i = 0; i < ROUNDS / 10; i++) {
        long seen = turn;
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        total += now.tv_sec * 1000000000 + now.tv_nsec < seen;
        turn = now.tv_sec * 1000000000 + now.tv_nsec;
    }
}

static void sleeper(long self)
{
    if (self)
        multiply(self);
    else
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
}

static void print_cpus(void)
{
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    printf("%d %ld", CPU_COUNT(&cpus), sysconf(_SC_NPROCESSORS_CONF));
    for (long cpu = threads; cpu >= threads - 1; cpu--) {
        CPU_ZERO(&cpus);
        CPU_SET(cpu, &cpus);
        int failure = sched_setaffinity(0, sizeof cpus, &cpus) ? errno : 0;
        printf(" %d", failure ? -failure : sched_getcpu());
    }
    putchar('\n');
}

static const struct work {
    const char *name;
    void (*run)(long self);
} works[] = {{"multiply", multiply}, {"stream", stream},  {"members", members},     {"elements", elements},
             {"same", same},         {"locked", locked},  {"hand_over", hand_over}, {"pinned", pinned},
             {"clocks", clocks},     {"sleeper", sleeper}},
  *work;

static void *run(void *self)
{
    pthread_barrier_wait(&start);
    CYCLOMETER_BEGIN("work");
    work->run((long)self);
    CYCLOMETER_END("work");
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t ids[MOST_THREADS] = {0};
    threads = argc > 2 ? strtol(argv[2], NULL, 10) : sysconf(_SC_NPROCESSORS_ONLN);
    if (strcmp(argv[1], "cpus") == 0) {
        print_cpus();
        return 0;
    }
    for (work = works; strcmp(work->name, argv[1]) != 0;)
        work++;
    workers = aligned_alloc(64, MOST_THREADS * sizeof *workers);
    if (work->run == stream) {
        memory = mmap(NULL, STREAM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        madvise(memory, STREAM, MADV_HUGEPAGE);
        madvise(memory, STREAM, MADV_POPULATE_WRITE);
    }
    pthread_barrier_init(&start, NULL, threads);
    for (long i = 1; i < threads; i++)
        pthread_create(&ids[i], NULL, run, (void *)i);
    run(NULL);
    for (long i = 1; i < threads; i++)
        pthread_join(ids[i], NULL);
    printf("%ld\n", total + guarded);
    return 0;
}
