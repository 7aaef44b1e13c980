"""Kernels that other processes compile for a first run."""

import subprocess
import sys
from unittest.mock import MagicMock

import pytest
from sklearn.datasets import make_friedman1

import evoframe
from evoframe.executors import compilers
from evoframe.kernels import covariance, descent, surgery, trace
from evoframe.kernels.jit import is_cached
from tests.samples import QUICK, write_table


@pytest.fixture
def started(monkeypatch):
    """As with an empty cache, but no process starts."""
    monkeypatch.setattr(compilers, "is_cached", lambda kernel: False)
    monkeypatch.setattr(compilers, "subprocess", stand_in := MagicMock())
    return stand_in.Popen


@pytest.mark.parametrize(("model", "workers", "count"), [("evolved", 2, 2), ("evolved", 1, 0), ("linear", 2, 0)])
def test_they_start_for_a_search_on_several_cores_and_end_with_the_run(tmp_path, started, model, workers, count):
    models = {model: QUICK if model == "evolved" else {}}
    experiment = {"data": write_table(tmp_path), "splitter": "holdout", "final": False, "models": models}
    evoframe.run({"experiments": {"one": experiment}}, workers=workers)
    assert started.call_count == started.return_value.kill.call_count == count


def test_they_compile_what_a_search_calls_and_then_start_no_more(started, monkeypatch):
    with compilers.compiling_ahead(2):
        call = started.call_args
    assert call.args[0][0] == sys.executable
    for _, job in compilers.JOBS:
        job()
    subprocess.run(*call.args, **call.kwargs, check=True)
    kernels = [descent.train, covariance.from_squares, covariance.likelihood_gradient, trace.trace_forward]
    kernels += [trace.trace_backward, surgery.find_gains, surgery.find_harms, surgery.compensate]
    assert [len(kernel.signatures) for kernel in kernels] == [1] * len(kernels)
    monkeypatch.setattr(compilers, "is_cached", is_cached)
    evoframe.EvolvedRegressor(generations=2, random_state=0, n_jobs=2).fit(*make_friedman1(60, 5, random_state=0))
    assert started.call_count == 2
    assert [len(kernel.signatures) for kernel in kernels] == [1] * len(kernels)
