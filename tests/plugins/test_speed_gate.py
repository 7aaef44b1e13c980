"""The gate's logic, on a clock that only the work moves; and what its real clock counts."""

import json
import subprocess
import sys
import time
from itertools import chain, repeat
from types import SimpleNamespace

import pytest

from evoframe import benchmarking
from evoframe.benchmarking import timed  # noqa: F401

pytest_plugins = ["pytester"]


@pytest.fixture
def benchmark():
    def pedantic(work, setup, rounds):
        for _ in range(rounds):
            setup()
            work()

    return SimpleNamespace(pedantic=pedantic, disabled=False, extra_info={})


@pytest.fixture
def gate(request, monkeypatch, tmp_path):
    """Time work against a baseline of 2 loops, when the work and the loops take these seconds in turn."""

    def run(works, loops, name=request.node.nodeid):
        path = tmp_path / "baseline.json"
        path.write_text(json.dumps({"benchmarks": [{"fullname": name, "extra_info": {"cpu_ratio": 2.0}}]}))
        monkeypatch.setattr(request.config.option, "speed_baseline", path, raising=False)
        monkeypatch.setattr(benchmarking, "_seconds", lambda work: next(works if work is dict else loops))
        request.getfixturevalue("timed")(dict)
        return request.getfixturevalue("benchmark").extra_info["cpu_ratio"]

    return run


@pytest.mark.parametrize(
    ("works", "loops", "ratio"),
    [
        pytest.param(repeat(2.1), repeat(1), 2.1, id="unchanged"),
        pytest.param(repeat(6), repeat(3), 2, id="a slower machine"),
        pytest.param(chain([3] * 8, repeat(2)), repeat(1), 2.0, id="a burst meets only the work"),
        pytest.param(repeat(2), chain([1.5] * 9, repeat(1)), 2, id="a burst meets only the loop"),
        pytest.param(repeat(2), chain([1] * 7, [0.8] * 3, repeat(1)), 2, id="only a loop finds a calm moment"),
    ],
)
def test_unchanged_work_passes(gate, works, loops, ratio):
    assert gate(works, loops) == ratio


def test_slower_work_fails_on_a_faster_machine_too(gate):
    with pytest.raises(pytest.fail.Exception, match="30% slower than the baseline"):
        gate(repeat(1.3), repeat(0.5))


def test_a_new_benchmark_needs_a_baseline(gate):
    with pytest.raises(pytest.fail.Exception, match="has no baseline for this benchmark"):
        gate(repeat(2), repeat(1), "another")


@pytest.mark.skipif(sys.platform == "win32", reason="uses the wall's clock")
def test_the_clock_counts_a_childs_work_and_no_waiting():
    assert benchmarking._seconds(lambda: time.sleep(0.2)) < 0.1
    busy = [sys.executable, "-Sc", "import time\nwhile time.process_time() < 0.1: pass"]
    assert benchmarking._seconds(lambda: subprocess.run(busy, check=True)) > 0.09


def test_the_plugin_offers_its_flag_and_its_fixture(pytester):
    pytester.makepyfile("def test_work(timed):\n    timed(dict)")
    result = pytester.runpytest_inprocess("-p", "evoframe.benchmarking", "--benchmark-disable", "--speed-baseline=none")
    assert "has no baseline for this benchmark" in result.stdout.str()
