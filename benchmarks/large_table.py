"""Read and prepare a table of 1,000,000 rows by 20 columns, against `pandas.read_csv` alone.

    python -m benchmarks.large_table

"Read and prepared" is all that a run does before it trains a hold-out fold: read and check the table, split it, fit
the preparation on the training rows, and compute the inputs of every row. Each measurement has a fresh process, and
takes CPU time, so other load disturbs it little; imports are not counted. The exit status is 1 if a target is missed.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import chardet  # noqa: F401
import clevercsv  # noqa: F401
import numpy as np
import pandas as pd

import evoframe_plugins  # noqa: F401
from evoframe.config.plan import Plan
from evoframe.pipeline.prepared_rows import prepare
from evoframe.pipeline.run import read_and_split

ROWS, ROUNDS = 1_000_000, 3
MOST_TIMES, MOST_BYTES = 5, 2e9


def write_table(path: Path) -> None:
    """15 numeric columns, a third of them with gaps; 4 nominal ones; and a class."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({f"number {i}": rng.normal(10 * i, 1 + i, ROWS).round(4) for i in range(15)})
    for name in table.columns[::3]:
        table.loc[rng.random(ROWS) < 0.02, name] = np.nan
    for levels in (2, 3, 5, 12):
        table[f"one of {levels}"] = rng.choice([f"kind {level}" for level in range(levels)], ROWS)
    table["class"] = np.where(table["number 1"] + rng.normal(size=ROWS) > 10, "yes", "no")
    table.to_csv(path, index=False)


def read_and_prepare(path: Path, normalizer: str) -> None:
    experiment = {"data": {"path": str(path), "target": "class"}, "splitter": "holdout", "normalizer": normalizer}
    (setup,) = read_and_split(Plan({"experiments": {"large": experiment}}))
    ((_, fold),) = setup.folds
    prepared = prepare(setup.data, fold.search, setup.models[0], setup.columns, np.random.default_rng(0))
    parts = [prepared.rows(rows) for rows in (fold.train, fold.test)]
    assert sum(map(len, parts)) == ROWS


def measured(work: Callable[..., object], *arguments: Any) -> tuple[float, int]:
    """CPU seconds, and the process's peak of resident bytes."""
    import resource

    start = time.process_time()
    work(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time() - start, peak if sys.platform == "darwin" else 1024 * peak


def in_fresh_process(work: Callable[..., object], *arguments: Any) -> tuple[float, int]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measured, work, *arguments).result()


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        in_fresh_process(write_table, path := Path(folder, "large.csv"))
        print(f"{ROWS:,} rows, {path.stat().st_size / 1e6:.0f} MB; the fastest of {ROUNDS} rounds")
        contenders = {
            "pandas.read_csv": (pd.read_csv, path),
            "evoframe, robust": (read_and_prepare, path, "robust"),
            "evoframe, bins": (read_and_prepare, path, "bins"),
        }
        rounds = [[in_fresh_process(*call) for call in contenders.values()] for _ in range(ROUNDS)]
    seconds, peaks = np.min(rounds, axis=0)[:, 0], np.max(rounds, axis=0)[:, 1]
    for name, taken, peak in zip(contenders, seconds, peaks, strict=True):
        print(f"{name:18} {taken:5.2f} s of CPU {taken / seconds[0]:5.1f} times {peak / 1e9:5.2f} GB")
    return int(seconds.max() > MOST_TIMES * seconds[0] or peaks.max() > MOST_BYTES)


if __name__ == "__main__":
    sys.exit(main())
