"""A pytest plugin, loaded with `-p evoframe.benchmarking`, that fails a benchmark which has become slower.

It counts CPU time, which waiting for a core does not lengthen. That still varies with the machine's clock and with what
shares its caches, so each round is kept as a ratio to a loop timed before and after it.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pytest

_TOLERANCE = 1.15  # halfway to the 30% that must never pass
_SECONDS = 3.0  # for each benchmark
_FEWEST_ROUNDS = 5
_FURTHER_CHANCES = 3  # a doubtful benchmark goes on for up to this many times as long
_LOOPS = 3  # on each side of a round


def _calibration_loop() -> None:
    """Like a search, it is part interpreter and part vector arithmetic."""
    values = np.ones(4096, np.float32)
    for _ in range(2000):
        np.multiply(values, values, out=values)
        sum(range(50))


def _clock() -> float:
    """The CPU time of this process and of its children that have ended. Windows counts that only in coarse ticks."""
    if sys.platform == "win32":
        return time.perf_counter()
    import resource

    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _seconds(work: Callable[[], object]) -> float:
    start = _clock()
    work()
    return _clock() - start


def _loop_seconds() -> float:
    return median(_seconds(_calibration_loop) for _ in range(_LOOPS))


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--speed-baseline", type=Path, help="A file from --benchmark-json. Fail what is 15%% slower.")


def _baseline(request: pytest.FixtureRequest) -> float:
    if (path := request.config.getoption("speed_baseline")) is None:
        return np.inf
    try:
        saved = {entry["fullname"]: entry["extra_info"] for entry in json.loads(path.read_bytes())["benchmarks"]}
        return float(saved[request.node.nodeid]["cpu_ratio"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        cause = f"{type(error).__name__}: {error}"
    pytest.fail(f"{path} has no baseline for this benchmark ({cause}). Save one with --benchmark-json.", pytrace=False)


@pytest.fixture
def timed(benchmark: Any, request: pytest.FixtureRequest) -> Callable[[Callable[[], object]], None]:
    """`timed(work)` benchmarks a function that takes no arguments."""
    baseline = _baseline(request)

    def measure(work: Callable[[], object]) -> None:
        work()  # Compile, import and fill the caches.
        rounds = max(_FEWEST_ROUNDS, round(_SECONDS / (_seconds(work) + _LOOPS * _loop_seconds())))
        loops, times = list[float](), list[float]()

        def calibrate() -> None:
            loops.append(_loop_seconds())

        def take_round() -> None:
            times.append(_seconds(work))

        def typical_ratio() -> float:
            """The fastest rounds would mislead: a short loop finds a calm moment sooner than long work does."""
            return median(2 * taken / (loops[place] + loops[place + 1]) for place, taken in enumerate(times))

        benchmark.pedantic(take_round, setup=calibrate, rounds=rounds)
        if benchmark.disabled:
            return
        calibrate()
        while (ratio := typical_ratio()) > _TOLERANCE * baseline and len(times) < (1 + _FURTHER_CHANCES) * rounds:
            take_round()
            calibrate()
        benchmark.extra_info["cpu_ratio"] = ratio
        if ratio > _TOLERANCE * baseline:
            pytest.fail(f"{ratio / baseline - 1:.0%} slower than the baseline", pytrace=False)

    return measure
