"""The gate's logic, on a clock that only the work moves."""

import pytest

pytest_plugins = ["pytester"]

SUITE = """
import os
from types import SimpleNamespace
import pytest
from evoframe import benchmarking

@pytest.fixture
def benchmark(monkeypatch):
    load, cost = float(os.environ["LOAD"]), float(os.environ["COST"])
    monkeypatch.setattr(benchmarking, "_seconds", lambda work: load * (cost if work is dict else 1))
    stats = SimpleNamespace(stats=SimpleNamespace(min=load * cost))
    return SimpleNamespace(pedantic=lambda work, setup, rounds: setup(), disabled=False, stats=stats, extra_info={})

def test_work(timed):
    timed(dict)
"""


@pytest.mark.parametrize(
    ("load", "cost", "name", "message"),
    [
        (1, 2.1, "test_work", "1 passed"),
        (3, 2.0, "test_work", "1 passed"),
        (0.5, 2.6, "test_work", "30% slower than the baseline"),
        (1, 2.0, "test_other", "has no baseline for this benchmark"),
    ],
    ids=["unchanged", "a slower machine", "slower work on a faster machine", "a new benchmark"],
)
def test_the_gate_compares_ratios(pytester, monkeypatch, load, cost, name, message):
    pytester.makepyfile(test_suite=SUITE)
    entry = f'{{"fullname": "test_suite.py::{name}", "extra_info": {{"ratio": 2.0}}}}'
    pytester.makefile(".json", baseline=f'{{"benchmarks": [{entry}]}}')
    monkeypatch.setenv("LOAD", str(load))
    monkeypatch.setenv("COST", str(cost))
    flags = ["-p", "evoframe.benchmarking", "-p", "no:benchmark", "--speed-baseline=baseline.json"]
    assert message in pytester.runpytest_subprocess(*flags).stdout.str()


BURST = """
from itertools import chain, repeat
from types import SimpleNamespace
import pytest
from evoframe import benchmarking

@pytest.fixture
def benchmark():
    stats = SimpleNamespace(stats=SimpleNamespace(min=2.0))
    return SimpleNamespace(pedantic=lambda work, setup, rounds: setup(), disabled=False, stats=stats, extra_info={})

@pytest.mark.parametrize("disturbed_loops", [0, 10])
def test_work(timed, benchmark, monkeypatch, disturbed_loops):
    loops = chain(repeat(1.5, disturbed_loops), repeat(1.0))
    monkeypatch.setattr(benchmarking, "_seconds", lambda work: 2.0 if work is dict else next(loops))
    timed(dict)
    assert benchmark.extra_info["ratio"] == 2.0
"""


def test_a_burst_that_meets_only_the_loop_does_not_lower_a_baseline(pytester):
    pytester.makepyfile(test_suite=BURST)
    pytester.runpytest_subprocess("-p", "evoframe.benchmarking", "-p", "no:benchmark").assert_outcomes(passed=2)
