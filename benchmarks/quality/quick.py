"""Guard the defaults against regressions, on tables that need no download. Exit 1 if they have become worse."""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn import datasets

from benchmarks.quality.measure import measure
from benchmarks.quality.problems import Trial
from benchmarks.quality.searches import search
from benchmarks.quality.summary import FLOOR, markdown, means
from evoframe.training.resources import available_cores

# The means over several seeds, and how far above them a run may be: see docs/quality.md.
USUAL_ERROR, USUAL_CONNECTIONS = 0.2234, 25.6
ERROR_MARGIN, CONNECTIONS_MARGIN = 1.025, 1.25

SAMPLES, TRAINING_ROWS = 4, 300
_ROWS = 6_000  # so many test rows that only the search's own luck is left
# name: whether it has classes, and its maker
TABLES = {
    "friedman1": (False, partial(datasets.make_friedman1, _ROWS, noise=1.5, random_state=0)),
    "friedman2": (False, partial(datasets.make_friedman2, _ROWS, noise=60, random_state=0)),
    "friedman3": (False, partial(datasets.make_friedman3, _ROWS, noise=0.1, random_state=0)),
    "sparse": (False, partial(datasets.make_regression, _ROWS, 30, n_informative=5, noise=60, random_state=0)),
    "moons": (True, partial(datasets.make_moons, _ROWS, noise=0.35, random_state=0)),
    "clusters": (True, partial(datasets.make_classification, _ROWS, 12, n_informative=5, n_classes=3, random_state=0)),
    "shells": (True, partial(datasets.make_gaussian_quantiles, n_samples=_ROWS, n_features=5, random_state=0)),
}


def _trials(repeat: int) -> Iterator[Trial]:
    for name, (classify, make) in TABLES.items():
        inputs, target = make()
        frame, rows = pd.DataFrame(inputs).add_prefix("x"), np.arange(_ROWS)
        for number in range(SAMPLES):
            trains = rows // TRAINING_ROWS == number
            yield Trial(name, number, frame, target, classify, rows[trains], rows[~trains], repeat)


def holds_up(error: float, connections: float) -> bool:
    return error <= ERROR_MARGIN * USUAL_ERROR and connections <= CONNECTIONS_MARGIN * USUAL_CONNECTIONS


def main(seed: int = 0) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        records = measure({"evolved": search}, _trials(seed), Path(folder, "log"), available_cores())
    table = pd.DataFrame({name: means(records, name).evolved for name in ("error", "connections")})
    error, connections = gmean(table.error + FLOOR), gmean(table.connections)
    print(markdown(table.round(3)))
    print(f"Error: {error:.4f}, {error / USUAL_ERROR:.3f} of the usual (at most {ERROR_MARGIN}).")
    print(f"Connections: {connections:.1f}, {connections / USUAL_CONNECTIONS:.2f} (at most {CONNECTIONS_MARGIN}).")
    return holds_up(error, connections)


if __name__ == "__main__":
    sys.exit(not main(*map(int, sys.argv[1:])))
