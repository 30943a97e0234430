// Benchmarks as any project might have them: Google Benchmark, and nothing of Cyclometer.
#include <benchmark/benchmark.h>

#include <map>
#include <random>
#include <unordered_map>

template <class Map> static void lookup(benchmark::State &state)
{
    Map map;
    for (int key = 0; key < state.range(0); key++)
        map[key] = key;
    std::minstd_rand random;
    unsigned mask = state.range(0) - 1;
    for (auto _ : state)
        benchmark::DoNotOptimize(map.find(random() & mask));
}

BENCHMARK(lookup<std::map<unsigned, int>>)->Name("tree")->Arg(256)->Arg(16384);
BENCHMARK(lookup<std::unordered_map<unsigned, int>>)->Name("hash")->Arg(256)->Arg(16384);
BENCHMARK_MAIN();
