"""Measure whole searches: the share of the kernels and the journal, scaling, and two large tables."""

import time
import tracemalloc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated
from unittest.mock import patch

import typer

import evoframe
from benchmarks.speed.workloads import WORKLOADS, fastest, fitting
from evoframe.kernels import descent
from evoframe.pipeline.search_stages import SearchStages
from evoframe.store.journal import SqliteJournal
from evoframe.training import trainer

THOUSAND_ROWS, LARGE = ("concrete.csv", "credit-g.arff"), ("adult-train.csv", "letter.arff")
TARGETS = {"concrete.csv": "strength", "credit-g.arff": "class", "adult-train.csv": 15, "letter.arff": "class"}


@contextmanager
def clocked(owner: object, name: str, clock=time.thread_time) -> Iterator[list[float]]:
    """Collect the time that each call of a function takes."""
    function, times = getattr(owner, name), []

    def timed(*arguments):
        start = clock()
        result = function(*arguments)
        times.append(clock() - start)
        return result

    with patch.object(owner, name, timed):
        yield times


def run(table: Path, workers: int, **settings) -> evoframe.Results:
    experiment = {
        "data": {"path": str(table), "target": TARGETS[table.name]},
        "models": {"evolved": {}},
        "final": False,
        **settings,
    }
    return evoframe.run({"experiments": {"one": experiment}}, workers=workers)


def one_search(table: Path, workers: int, clock=time.perf_counter) -> float:
    """Its design and its fit, on nine tenths of the rows."""
    with clocked(SearchStages, "design", clock) as design, clocked(SearchStages, "fit", clock) as fit:
        run(table, workers, splitter={"use": "holdout", "test": 0.1})
    return sum(design + fit)


def shares(table: Path) -> None:
    one_search(table, 1)  # imports, and loads the kernels
    with clocked(descent, "train") as kernel:
        whole = one_search(table, 1, time.process_time)
    print(f"{table.name}: {whole:.2f} s of CPU, {sum(kernel) / whole:.0%} in the training kernel")
    with (
        clocked(SqliteJournal, "flush") as writing,
        clocked(SqliteJournal, "get") as reading,
        clocked(trainer, "_to_bytes") as packing,
    ):
        start, used = time.perf_counter(), time.process_time()
        run(table, 2)
        seconds, share = time.perf_counter() - start, sum(writing + reading + packing) / (time.process_time() - used)
    print(f"  ten folds: {seconds:.1f} s, {share:.1%} of its CPU time in the journal")


def training_on_many_rows() -> None:
    times = []
    for rows in (100_000, 1_000_000):
        workload = WORKLOADS["small"]._replace(rows=rows, epochs=3)
        inputs, targets = workload.data()
        times.append(fastest(fit := fitting(workload.mlp(restarts=16), inputs, targets), 3))
    tracemalloc.start()
    fit()
    memory = tracemalloc.get_traced_memory()[1] / (inputs.nbytes + targets.nbytes)
    tracemalloc.stop()
    print(f"Ten times the rows: {times[1] / times[0]:.1f}x the time; training takes {memory:.1f}x the table's memory")


def main(data: Annotated[Path, typer.Argument(exists=True, help="The folder that holds tables/.")]) -> None:
    for name in THOUSAND_ROWS:
        shares(data / "tables" / name)
    training_on_many_rows()
    for name in LARGE:
        print(f"{name}: one search in {one_search(data / 'tables' / name, 2):.0f} s")


if __name__ == "__main__":
    typer.run(main)
