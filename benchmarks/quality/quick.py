"""Guard the defaults against regressions, on scikit-learn's bundled tables. Exit 1 if they have become worse."""

import dataclasses
import sys
import tempfile
from math import ceil
from pathlib import Path

from scipy.stats import gmean

from benchmarks.quality.measure import measure
from benchmarks.quality.peers import sklearn_mlp
from benchmarks.quality.problems import Trial, bundled
from benchmarks.quality.searches import search
from benchmarks.quality.summary import error_ratio, markdown, means
from evoframe.training.workshop import available_cores

REPEATS = 3  # one seed alone moves the error ratio by a tenth
MOST_ROWS = 300  # to train on; all the digits would take minutes
# Beyond what other seeds and CPUs give: see docs/quality.md.
MOST_ERROR_RATIO, MOST_CONNECTIONS = 1.35, 240


def _thinned(trial: Trial) -> Trial:
    return dataclasses.replace(trial, train=trial.train[:: ceil(len(trial.train) / MOST_ROWS)])


def holds_up(first_seed: int = 0) -> bool:
    repeats = range(first_seed, first_seed + REPEATS)
    trials = [dataclasses.replace(_thinned(trial), repeat=repeat) for trial in bundled() for repeat in repeats]
    with tempfile.TemporaryDirectory() as folder:
        records = measure(
            {"sklearn_mlp": sklearn_mlp, "evolved": search}, trials, Path(folder, "log"), available_cores()
        )
    errors = means(records, "error")
    ratio, size = error_ratio(errors.evolved, errors.sklearn_mlp), gmean(means(records, "connections").evolved)
    print(markdown(errors.round(3)))
    print(f"Error against the MLP's: {ratio:.2f} (at most {MOST_ERROR_RATIO}).")
    print(f"Connections: {size:.0f} (at most {MOST_CONNECTIONS}).")
    return ratio <= MOST_ERROR_RATIO and size <= MOST_CONNECTIONS


if __name__ == "__main__":
    sys.exit(not holds_up(*map(int, sys.argv[1:])))
