"""The CPU time and peak memory of a default search, at ten times the rows and at ten times the columns."""

import time
import tracemalloc

from sklearn.datasets import make_friedman1

from benchmarks.quality.searches import warm_up
from evoframe import EvolvedRegressor

SIZES = {"base": (1_000, 10), "ten times the rows": (10_000, 10), "ten times the columns": (1_000, 100)}


def cost(rows: int, columns: int) -> tuple[float, float]:
    """CPU seconds, and MB. Tracing the memory is slow, so it has a fit of its own."""
    table, estimator = make_friedman1(rows, columns, noise=1, random_state=0), EvolvedRegressor(random_state=0)
    started = time.process_time()
    estimator.fit(*table)
    seconds = time.process_time() - started
    tracemalloc.start()
    estimator.fit(*table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


if __name__ == "__main__":
    warm_up()
    costs = {name: cost(*size) for name, size in SIZES.items()}
    for name, (seconds, memory) in costs.items():
        more_time, more_memory = seconds / costs["base"][0], memory / costs["base"][1]
        print(f"{name}: {seconds:.1f} s ({more_time:.1f}x), {memory:.0f} MB ({more_memory:.1f}x)")
