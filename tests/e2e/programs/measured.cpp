// A long set-up, and then kernels that begin and end in every way. The argument picks one.
#include <csetjmp>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <pthread.h>
#include <stdexcept>
#include <ucontext.h>
#include <valgrind/callgrind.h>

#include "cyclometer.h"

#define NOINLINE extern "C" __attribute__((noinline))

enum { WORDS = 1 << 16 };
static uint32_t *table;
static volatile uint64_t sink;
static jmp_buf escape;
static ucontext_t outside, inside;

static uint32_t next_random()
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return state >> 33;
}

NOINLINE void set_up(int rounds)
{
    for (int round = 0; round < rounds; round++)
        for (size_t i = 0; i < WORDS; i++)
            table[i] = next_random() % WORDS;
}

NOINLINE void walk(int steps)
{
    for (uint32_t at = 0; steps > 0; steps--)
        sink = at = table[(at + steps) % WORDS];
}

NOINLINE void branchy(int steps)
{
    for (int i = 0; i < steps; i++)
        if (table[i % WORDS] & 1)
            sink = sink + 1;
}

NOINLINE void recursive(int depth)
{
    walk(100);
    if (depth > 0)
        recursive(depth - 1);
    sink = sink + 1;
}

NOINLINE void tail_caller(int steps)
{
    walk(steps + 1);
}

NOINLINE void thrower(int steps)
{
    walk(steps);
    throw std::runtime_error("out");
}

NOINLINE void jumper(int steps)
{
    walk(steps);
    longjmp(escape, 1); // NOLINT(cert-err52-cpp)
}

NOINLINE void on_own_stack()
{
    branchy(1000);
    sink = 0;
}

NOINLINE void never_called()
{
    sink = 1;
}

static inline __attribute__((always_inline)) void only_inlined()
{
    sink = sink * 3;
}

static void *work_in_thread(void *unused)
{
    CYCLOMETER_BEGIN("threaded");
    walk(200000);
    CYCLOMETER_END("threaded");
    return unused;
}

static void run_coroutine()
{
    static char stack[1 << 16];
    getcontext(&inside);
    inside.uc_stack = {stack, 0, sizeof stack};
    inside.uc_link = &outside;
    makecontext(&inside, on_own_stack, 0);
    swapcontext(&outside, &inside);
}

static void run_threads()
{
    pthread_t threads[2];
    for (pthread_t &thread : threads)
        pthread_create(&thread, nullptr, work_in_thread, nullptr);
    for (pthread_t thread : threads)
        pthread_join(thread, nullptr);
}

static void send_requests()
{
    CALLGRIND_ZERO_STATS;
    CALLGRIND_START_INSTRUMENTATION;
    walk(20000);
    CALLGRIND_STOP_INSTRUMENTATION;
    set_up(1);
    CALLGRIND_DUMP_STATS_AT("dumped");
}

static void leave_early()
{
    try {
        thrower(5000);
    } catch (const std::exception &) {
        set_up(1);
    }
    if (!setjmp(escape)) // NOLINT(cert-err52-cpp)
        jumper(5000);
    set_up(1);
}

int main(int argc, char **argv)
{
    table = static_cast<uint32_t *>(malloc(WORDS * sizeof *table));
    CYCLOMETER_BEGIN("everything");
    set_up(argc > 1 ? atoi(argv[1]) : 2);
    for (int visit = 1; visit <= 3; visit++) {
        CYCLOMETER_BEGIN("kernel");
        branchy(10000 * visit);
        CYCLOMETER_BEGIN("inner");
        tail_caller(10000);
        CYCLOMETER_END("inner");
        CYCLOMETER_END("kernel");
        set_up(1);
    }
    recursive(20);
    only_inlined();
    leave_early();
    send_requests();
    run_coroutine();
    run_threads();
    CYCLOMETER_END("everything");
    if (argc > 2)
        never_called();
    return 7;
}
