"""Compile a search's kernels in other processes while the table is read, and say when a run waits for the compiler."""

import gc
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import numba
import numpy as np
from numba.core import event

from evoframe.api import Stage
from evoframe.executors import Emit
from evoframe.kernels import covariance, descent, surgery
from evoframe.kernels.jit import CACHE_MISS, is_cached
from evoframe.networks import Network
from evoframe.networks.backprop import load_kernel
from evoframe.networks.sensitivity import Sample, Sensitivity


def _load_search_kernels() -> None:
    """Those of the teacher and of the operators, in the order in which a search needs them."""
    line, matrix, cube = (np.zeros((0,) * axes, np.float32) for axes in (1, 2, 3))
    covariance.from_squares(line, False, line)
    batch = covariance.Batch(matrix, matrix, line, cube, matrix, matrix)
    covariance.likelihood_gradient.compile(tuple(map(numba.typeof, (batch, matrix, line, matrix, line))))
    one = np.ones((1, 1), np.float32)
    network, cells = Network.linear(one, one[0], "linear"), np.ones((1, 2), bool)
    sensitivity = Sensitivity(network, Sample.of(one, one, one[0], np.random.default_rng(0)), cells)
    _ = sensitivity.gains, sensitivity.compensation(cells), sensitivity.harms


# Each is a process's work, by the kernel that tells whether it has been done. They take about as long.
JOBS = ((descent.train, load_kernel), (surgery.find_harms, _load_search_kernels))


@contextmanager
def compiling_ahead(cores: int) -> Iterator[None]:
    """They pass the kernels on through Numba's cache. What they have not begun is compiled where it is needed."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
    environment["NUMBA_CACHE_DIR"] = numba.config.CACHE_DIR
    silent: Any = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with ExitStack() as processes:
        for number, (kernel, _) in enumerate(JOBS):
            if cores > 1 and not is_cached(kernel) and not hasattr(sys, "frozen"):
                with suppress(OSError):
                    process = subprocess.Popen(
                        [sys.executable, "-Pm", __name__, str(number)], env=environment, **silent
                    )
                    processes.enter_context(process)
                    processes.callback(process.kill)
        yield


class _Watcher(event.Listener):
    def __init__(self, emit: Emit) -> None:
        self._emit = emit

    def _tell(self, hook: str, told: Any) -> None:
        if told.kind == CACHE_MISS or told.data["dispatcher"].targetoptions.get("_nrt") is False:
            self._emit(hook, Stage("compile"))

    def on_start(self, told: Any) -> None:
        self._tell("evoframe_stage_started", told)

    def on_end(self, told: Any) -> None:
        self._tell("evoframe_stage_finished", told)


@contextmanager
def announcing_compiler(emit: Emit) -> Iterator[None]:
    """Numba sends its event only when its cache has no answer."""
    with (
        event.install_listener("numba:compile", watcher := _Watcher(emit)),
        event.install_listener(CACHE_MISS, watcher),
    ):
        yield


if __name__ == "__main__":
    gc.disable()  # It would take a twelfth of the time.
    JOBS[int(sys.argv[1])][1]()
