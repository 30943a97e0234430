/* A benchmark written for Callgrind and Cachegrind. */
#include <pthread.h>
#include <valgrind/callgrind.h>

/* cachegrind.h came with Valgrind 3.22. */
enum { CACHEGRIND_START = 0x43470000, CACHEGRIND_STOP };

static volatile int data;

__attribute__((noinline)) void store(int times)
{
    while (times-- > 0)
        data = times;
}

static void *store_in_thread(void *unused)
{
    store(7);
    return unused;
}

int main(void)
{
    store(1);
    CALLGRIND_START_INSTRUMENTATION;
    store(20);
    CALLGRIND_STOP_INSTRUMENTATION;

    VALGRIND_DO_CLIENT_REQUEST_STMT(CACHEGRIND_START, 0, 0, 0, 0, 0);
    store(300);
    VALGRIND_DO_CLIENT_REQUEST_STMT(CACHEGRIND_STOP, 0, 0, 0, 0, 0);

    CALLGRIND_ZERO_STATS;
    CALLGRIND_START_INSTRUMENTATION;
    store(50000);
    CALLGRIND_STOP_INSTRUMENTATION;
    store(600000);
    CALLGRIND_DUMP_STATS_AT("named");

    CALLGRIND_START_INSTRUMENTATION;
    pthread_t thread;
    pthread_create(&thread, NULL, store_in_thread, NULL);
    pthread_join(thread, NULL);
    CALLGRIND_DUMP_STATS;

    CALLGRIND_TOGGLE_COLLECT;
    store(4000);
    CALLGRIND_TOGGLE_COLLECT;
    store(80);
    CALLGRIND_DUMP_STATS_AT("collected");
    CALLGRIND_STOP_INSTRUMENTATION;
    return 0;
}
