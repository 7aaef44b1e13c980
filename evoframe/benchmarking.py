"""A pytest plugin, loaded with `-p evoframe.benchmarking`, that fails a benchmark which has become slower.

Seconds vary with the machine's load and clock, so each benchmark is kept as a ratio to a loop timed beside it.
"""

import json
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

_TOLERANCE = 1.15  # halfway to the 30% that must never pass
_CALM = 1.05  # a loop that is slower than this, against the fastest so far, was disturbed
_SECONDS = 6.0  # for each benchmark
_FEWEST_ROUNDS = 5
_FURTHER_CHANCES = 3  # a doubtful benchmark goes on for up to this many times as long
_LOOPS = pytest.StashKey[list[float]]()  # the fastest beside each benchmark so far


def _calibration_loop() -> None:
    """Like a search, it is part interpreter and part vector arithmetic."""
    values = np.ones(4096, np.float32)
    for _ in range(2000):
        np.multiply(values, values, out=values)
        sum(range(50))


def _seconds(work: Callable[[], object]) -> float:
    return timeit.timeit(work, number=1)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--speed-baseline", type=Path, help="A file from --benchmark-json. Fail what is 15%% slower.")


def _baseline(request: pytest.FixtureRequest) -> float:
    if (path := request.config.getoption("speed_baseline")) is None:
        return np.inf
    try:
        saved = {entry["fullname"]: entry["extra_info"] for entry in json.loads(path.read_bytes())["benchmarks"]}
        return float(saved[request.node.nodeid]["ratio"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        cause = f"{type(error).__name__}: {error}"
    pytest.fail(f"{path} has no baseline for this benchmark ({cause}). Save one with --benchmark-json.", pytrace=False)


@pytest.fixture
def timed(benchmark: Any, request: pytest.FixtureRequest) -> Callable[[Callable[[], object]], None]:
    """`timed(work)` benchmarks a function that takes no arguments."""
    baseline, earlier = _baseline(request), request.config.stash.setdefault(_LOOPS, [])

    def measure(work: Callable[[], object]) -> None:
        work()  # Compile, import and fill the caches.
        loops: list[float] = []

        def calibrate() -> None:
            loops.extend(_seconds(_calibration_loop) for _ in range(2))

        calibrate()
        rounds = max(_FEWEST_ROUNDS, round(_SECONDS / (_seconds(work) + sum(loops))))
        benchmark.pedantic(work, setup=calibrate, rounds=rounds)
        if benchmark.disabled:
            return
        # Noise only adds time, so the fastest rounds count. A burst may hide them: of the work, which would raise a
        # false alarm now, or of the loop, which would raise one against this baseline ever after.
        fastest = benchmark.stats.stats.min
        for _ in range(_FURTHER_CHANCES * rounds):
            if fastest / min(loops) <= _TOLERANCE * baseline and min(loops) <= _CALM * min(earlier, default=np.inf):
                break
            calibrate()
            fastest = min(fastest, _seconds(work))
        earlier.append(min(loops))
        ratio = benchmark.extra_info["ratio"] = fastest / min(loops)
        if ratio > _TOLERANCE * baseline:
            pytest.fail(f"{ratio / baseline - 1:.0%} slower than the baseline", pytrace=False)

    return measure
