#define CATCH_CONFIG_ENABLE_BENCHMARKING
#include <catch2/catch.hpp>

#include "multiply.h"

static unsigned long value = 3;

TEST_CASE("chains")
{
    BENCHMARK("multiplies")
    {
        return value = multiply(value, MULTIPLIES);
    };
    BENCHMARK("adds")
    {
        return value = add(value, 1000);
    };
    BENCHMARK_ADVANCED("set up <&>")(Catch::Benchmark::Chronometer meter)
    {
        multiply(3, 100000);
        meter.measure([] { return value = multiply(value, 10000); });
    };
}

TEST_CASE("sizes")
{
    int size = GENERATE(100, 200, 300, 400, 500, 600, 700);
    BENCHMARK("sized")
    {
        return value = multiply(value, size);
    };
}
