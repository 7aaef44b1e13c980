"""Predict a million rows of a frame, reading and preparation included, against default CatBoost on one core.

    python -m benchmarks.speed.predicting DATA [TABLE...]

Both are fitted on a few thousand rows of a modern table, and predict rows drawn from all of it. Times are CPU time.
Memory is the peak of what a call allocates, its result included. The exit status is 1 if a target is missed.
"""

import time
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

import pandas as pd
import pyarrow as pa
import typer

import evoframe
from benchmarks.quality.peers import default_catboost
from benchmarks.quality.problems import Trial, modern

TABLES = ("protein", "adult", "amazon_employee_access")  # numbers, a mixture, categories of many levels
FITTED_ROWS, ROWS = 2000, 1_000_000
FEWEST_TIMES, MOST_MEMORY = 3, 2
_pools = []  # Each must outlive what was allocated from it.


def cpu_seconds(predict: Callable, rows: pd.DataFrame) -> float:
    predict(rows[:FITTED_ROWS])  # loads the kernels
    start = time.process_time()
    predict(rows)
    return time.process_time() - start


def peak_bytes(predict: Callable, rows: pd.DataFrame) -> int:
    """tracemalloc does not see pandas' strings, which are Arrow's."""
    _pools.append(pa.proxy_memory_pool(usual := pa.default_memory_pool()))
    pa.set_memory_pool(_pools[-1])
    tracemalloc.start()
    predict(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    pa.set_memory_pool(usual)
    return peak + _pools[-1].max_memory()


def race(trial: Trial) -> Iterator[dict]:
    kind = evoframe.EvolvedClassifier if trial.classify else evoframe.EvolvedRegressor
    ours = kind(random_state=0).fit(trial.inputs.iloc[trial.train], trial.target[trial.train])
    theirs, as_text = default_catboost(trial)
    categories = list(trial.inputs.select_dtypes(exclude="number"))
    frames = {"category" if categories else "none": as_text.astype(dict.fromkeys(categories, "category"))}
    if categories:
        frames["text"] = as_text
    calls = {"CatBoost": lambda rows: theirs.predict(rows, thread_count=1), "estimator": ours.predict}
    calls["model"] = ours.model_.predict
    for form, frame in frames.items():
        rows = frame.sample(ROWS, replace=True, random_state=0, ignore_index=True)
        seconds = {name: cpu_seconds(call, rows) for name, call in calls.items()}
        size = rows.memory_usage(deep=True).sum()
        for name in ("estimator", "model"):
            yield {
                "table": trial.problem,
                "categories": form,
                "MB": size / 1e6,
                "connections": ours.connections_,
                "predict of": name,
                "seconds": seconds[name],
                "times faster": seconds["CatBoost"] / seconds[name],
                "memory / table": peak_bytes(calls[name], rows) / size,
            }


def main(
    data: Annotated[Path, typer.Argument(exists=True, help="The folder that holds modern/.")],
    tables: Annotated[list[str] | None, typer.Argument()] = None,
) -> None:
    warnings.simplefilter("ignore", UserWarning)  # of levels that the fitted rows lack
    trials = (trial for trial in modern(data, FITTED_ROWS) if trial.problem in (tables or TABLES) and not trial.number)
    figures = pd.DataFrame(row for trial in trials for row in race(trial))
    print(figures.round(2).to_string(index=False))
    raise typer.Exit(int(figures["times faster"].min() < FEWEST_TIMES or figures["memory / table"].max() > MOST_MEMORY))


if __name__ == "__main__":
    typer.run(main)
