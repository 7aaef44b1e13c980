"""What a user waits for: a first run against a second, and two workers against one. It needs two idle cores.

    python -m benchmarks.speed.waiting DATA

The table is concrete, and the search the default one. The exit status is 1 if a target is missed.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.speed.searches import TARGETS, one_search, run

MOST_FOR_A_FIRST_RUN, LEAST_FOR_A_SEARCH, LEAST_FOR_TEN_FOLDS = 2.5, 1.7, 1.85
_ONE_SEARCH = """
[experiments.a]
data = {{ path = '{path}', target = '{target}' }}
splitter = "holdout"
models.evolved = {{}}
final = false
"""


def first_and_second_run(table: Path) -> list[float]:
    """Of the whole command, with a cache that is empty at first."""
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.toml").write_text(_ONE_SEARCH.format(path=table.resolve(), target=TARGETS[table.name]), "utf-8")
        for out in ("first", "second"):
            command = [sys.executable, "-m", "evoframe", "run", "a.toml", "--out", out, "--workers", "2"]
            start, environment = time.perf_counter(), os.environ | {"NUMBA_CACHE_DIR": folder}
            subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
            seconds.append(time.perf_counter() - start)
    return seconds


def ten_folds(table: Path, workers: int) -> float:
    """A worker process's start counts."""
    start = time.perf_counter()
    assert not run(table, workers, splitter={"use": "kfold", "k": 10}).failures
    return time.perf_counter() - start


def ratio(title: str, slow: float, fast: float) -> float:
    print(f"{title}: {slow:.1f} s against {fast:.1f} s, {slow / fast:.2f} times", flush=True)
    return slow / fast


def main(data: Annotated[Path, typer.Argument(exists=True, help="The folder that holds tables/.")]) -> None:
    table = data / "tables" / "concrete.csv"
    one_search(table, 2)  # Import, and let Python compile its modules.
    first = ratio("A first run against a second", *first_and_second_run(table))
    rounds = [(one_search(table, 1), one_search(table, 2)) for _ in range(2)]
    search = ratio("One search, one worker against two", *map(min, zip(*rounds, strict=True)))
    folds = ratio("Ten folds, one worker against two", ten_folds(table, 1), ten_folds(table, 2))
    raise typer.Exit(int(first > MOST_FOR_A_FIRST_RUN or search < LEAST_FOR_A_SEARCH or folds < LEAST_FOR_TEN_FOLDS))


if __name__ == "__main__":
    typer.run(main)
