"""Guard the defaults against regressions, on scikit-learn's bundled tables. Exit 1 if they have become worse."""

import dataclasses
import sys
import tempfile
from pathlib import Path

from scipy.stats import gmean

from benchmarks.quality.measure import measure
from benchmarks.quality.peers import sklearn_mlp
from benchmarks.quality.problems import bundled
from benchmarks.quality.searches import search
from benchmarks.quality.summary import error_ratio, markdown, means
from evoframe.training.workshop import available_cores

# Beyond what other seeds and CPUs give: see docs/quality.md.
MOST_ERROR_RATIO, MOST_CONNECTIONS = 1.15, 350


def main(seed: int = 0) -> bool:
    trials = [dataclasses.replace(trial, repeat=seed) for trial in bundled()]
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
    sys.exit(not main(*map(int, sys.argv[1:])))
