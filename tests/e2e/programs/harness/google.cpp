#include <benchmark/benchmark.h>

#include <chrono>

#include "multiply.h"

/* Each iteration goes on from the last, so that they cannot overlap. */
static void multiplies(benchmark::State &state)
{
    unsigned long value = add(3, 5000000);
    for (auto _ : state)
        value = multiply(value, MULTIPLIES);
}
BENCHMARK(multiplies);

static void adds(benchmark::State &state)
{
    unsigned long value = 3;
    for (auto _ : state)
        value = add(value, 1000);
}
BENCHMARK(adds)->Unit(benchmark::kMicrosecond)->Repetitions(2);

static void sized(benchmark::State &state)
{
    unsigned long value = 3;
    for (auto _ : state)
        value = multiply(value, (int)state.range(0));
}
BENCHMARK(sized)->Arg(10)->Arg(100)->Arg(10000)->Arg(1000000);
BENCHMARK(sized)->Arg(2000)->Threads(3);

static void paused(benchmark::State &state)
{
    for (auto _ : state) {
        state.PauseTiming();
        multiply(3, 30000);
        state.ResumeTiming();
        multiply(3, 10000);
    }
}
BENCHMARK(paused);

static void manual(benchmark::State &state)
{
    for (auto _ : state) {
        auto start = std::chrono::steady_clock::now();
        multiply(3, 10000);
        state.SetIterationTime(
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
}
BENCHMARK(manual)->UseManualTime();

static void fixed(benchmark::State &state)
{
    unsigned long value = 3;
    for (auto _ : state)
        value = multiply(value, 1000);
}
BENCHMARK(fixed)->Iterations(50);

#ifdef SKIPS
static void skipped(benchmark::State &state)
{
    state.SkipWithError("no <input>");
}
BENCHMARK(skipped);
#endif

BENCHMARK_MAIN();
