"""How much a score owes to the luck of the test rows, by a jackknife that can be paired between models and runs."""

from collections.abc import Sequence
from contextlib import suppress
from math import hypot, sqrt

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from evoframe.api import Metric, Outcome
from evoframe.errors import PluginError
from evoframe.evaluation.dependence import Evidence
from evoframe.evaluation.scores import of_rows, score

BATCHES = 20
_MOST_CELLS, _FEWEST_ROWS = 40_000, 1000


def row_keys(tested: np.ndarray, evidence: Evidence) -> np.ndarray:
    """[test row] a hash that it shares with its copies or its group, and that no seed changes."""
    clusters = next((c for c in evidence.clusterings[::-1] if len(np.unique(c)) >= BATCHES), evidence.clusterings[0])
    # Stored results are paired by it, so the hash must not change.
    return pd.util.hash_array(pd.Series(tested).groupby(clusters).transform("min").to_numpy(np.uint64) + np.uint64(1))


def jackknife(metrics: Sequence[Metric], outcome: Outcome, keys: np.ndarray) -> dict[str, list[float]]:
    """[batch] each score's change without these rows, scaled so that the squares add up to the score's variance."""
    most = max(_FEWEST_ROWS, _MOST_CELLS // max(1, len(outcome.classes)))
    sample = np.flatnonzero(keys <= np.sort(keys)[:most][-1])
    batches = keys[sample] % np.uint64(BATCHES)
    if len(np.unique(batches)) < 2:
        return {}
    scores: dict[str, list[float | None]] = {metric.name: [] for metric in metrics}
    for batch in range(BATCHES):
        rest = of_rows(outcome, sample[batches != batch])
        for metric in metrics:
            with suppress(PluginError):  # A plugin's metric may need the inputs or the predictor.
                scores[metric.name].append(score([metric], rest).numbers.get(metric.name))
    scale = sqrt((1 - 1 / BATCHES) * len(sample) / len(keys))
    return {
        name: [float(f"{change * scale:.4g}") for change in found - np.sum(found / BATCHES)]
        for name, values in scores.items()
        if len(found := np.array(values, float)) == BATCHES and np.isfinite(found).all()
    }


def reach(changes: Sequence[float]) -> float:
    """From a score to either end of its 95% interval."""
    return float(stdtrit(BATCHES - 1, 0.975)) * standard_error(changes)


def standard_error(changes: Sequence[float], minus: Sequence[float] = (0,) * BATCHES) -> float:
    """Of one score, or of the difference of two. It is 0 if either has no jackknife."""
    return hypot(*(a - b for a, b in zip(changes, minus, strict=False)))
