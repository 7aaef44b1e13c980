"""What a search costs on a Dask cluster beyond its own work, and how many cores one client can keep busy.

    python -m benchmarks.cluster_overhead

It starts a scheduler and two workers on loopback. All figures are CPU time, so other load disturbs them little.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
from distributed import Client

import evoframe

REPEATS, FOLDS, ROUNDS = 10, 10, 3
# Hardly any training, but as many generations, and so as many progress events, as a default search.
TINY = {"population": 2, "trainings": 1, "epochs": 1, "hidden": 2, "teacher": False, "generations": 30}
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def run(options: dict, splitter: dict, repeats: int = 1, scheduler: str | None = None) -> None:
    experiment = {"data": {"builtin": "breast_cancer"}, "splitter": splitter, "repeats": repeats, "final": False}
    document = {"experiments": {"overhead": experiment | {"models": {"evolved": options}}}}
    assert not evoframe.run(document, workers=1, scheduler=scheduler).failures


@contextmanager
def cluster() -> Iterator[Client]:
    with ExitStack() as stack:
        file = Path(stack.enter_context(tempfile.TemporaryDirectory()), "scheduler.json")
        worker = ["worker", "--no-nanny", "--nthreads", "1"]
        for role in (["scheduler", "--port", "0"], worker, worker):
            command = [sys.executable, "-m", "dask", *role, *LOOPBACK, "--scheduler-file", str(file)]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
        client = stack.enter_context(Client(scheduler_file=str(file)))
        client.wait_for_workers(2, timeout=120)
        yield client


def clocks(client: Client) -> np.ndarray:
    """CPU seconds so far: of this process, of the scheduler and of the workers together."""
    workers = sum(client.run(time.process_time).values())
    return np.array([time.process_time(), client.run_on_scheduler(lambda: time.process_time()), workers])


def per_search(client: Client, scheduler: str | None) -> np.ndarray:
    """The median of some rounds, after one that imports and compiles."""
    splitter, costs = {"use": "kfold", "k": FOLDS}, []
    run(TINY, splitter, 1, scheduler)
    for _ in range(ROUNDS):
        before = clocks(client)
        run(TINY, splitter, REPEATS, scheduler)
        costs.append((clocks(client) - before) / (REPEATS * FOLDS))
    return np.median(costs, axis=0)


def main() -> None:
    with cluster() as client:
        local = per_search(client, None)[0]
        own, scheduler, workers = per_search(client, client.scheduler.address)
    before = time.process_time()
    run({}, {"use": "holdout"})
    default = time.process_time() - before
    print(f"A tiny search, locally: {local:.3f} s")
    print(f"On the cluster: client {own:.3f} s, scheduler {scheduler:.3f} s, worker {workers:.3f} s")
    print(f"Overhead in all: {own + scheduler + workers - local:.3f} s")
    print(f"A default search: {default:.1f} s, which keeps about {default / max(own, scheduler):.0f} cores busy")


if __name__ == "__main__":
    main()
