import os

import pytest


def work(rounds):
    value = 3
    for _ in range(rounds):
        value = value * 3 & 0xFF
    return value


def test_multiplies(benchmark):
    benchmark(work, int(os.environ.get("MULTIPLIES", "1000")))


@pytest.mark.parametrize("rounds", range(100, 900, 100))
def test_sized(benchmark, rounds):
    benchmark(work, rounds)


def test_set_up(benchmark):
    benchmark.pedantic(lambda: work(200), setup=lambda: work(2000) and None, rounds=4)
