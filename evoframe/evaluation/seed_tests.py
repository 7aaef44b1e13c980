"""Compare models over the seeds of a fixed split: Mann and Whitney's test, and Vargha and Delaney's effect size."""

from collections.abc import Mapping, Sequence

import numpy as np

from evoframe.evaluation.scores import summarise
from evoframe.evaluation.significance import holm, outcome
from evoframe.records import FoldRecord, ModelRecord, SeedComparison

_ALL_BUT_CONSTANT = 0.1  # one model's range of scores over the other's


def compare_seeds(
    models: Mapping[str, ModelRecord],
    metrics: Mapping[str, bool],
    folds: Sequence[FoldRecord],
    pairs: Sequence[tuple[str, str]],
) -> list[SeedComparison]:
    """Nothing, unless all repeats have the same folds. Each metric's comparisons are one family."""
    repeats: dict[int, list[int]] = {}
    for place, fold in enumerate(folds):
        repeats.setdefault(fold.repeat, []).append(place)
    if len(repeats) < 2 or len({frozenset(folds[place].digest for place in own) for own in repeats.values()}) > 1:
        return []
    comparisons = []
    for metric, higher in metrics.items():
        scores = {label: _by_repeat(model.test[metric].folds, repeats) for label, model in models.items()}
        gains = {label: own if higher else -own for label, own in scores.items()}
        defined = [(a, b) for a, b in pairs if min(len(scores[a]), len(scores[b])) > 1]
        for (a, b), p in zip(defined, holm([rank_test(gains[a], gains[b]) for a, b in defined]), strict=True):
            comparisons.append(
                SeedComparison(
                    metric=metric,
                    model=a,
                    against=b,
                    repeats=min(len(scores[a]), len(scores[b])),
                    medians=(float(np.median(scores[a])), float(np.median(scores[b]))),
                    a12=(a12 := effect_size(gains[a], gains[b])),
                    p=1.0 if p is None else p,
                    outcome=outcome(a12 - 0.5, p),
                )
            )
    return comparisons


def _by_repeat(scores: Sequence[float | None], repeats: Mapping[int, list[int]]) -> np.ndarray:
    """The mean over each repeat's folds, where it has one. A rounding error must not break a tie."""
    means = (summarise(scores[place] for place in places).mean for places in repeats.values())
    return np.array([float(f"{mean:.12g}") for mean in means if mean is not None])


def effect_size(a: np.ndarray, b: np.ndarray) -> float:
    """The chance that one of `a` is above one of `b`, with a tie as a half."""
    return float(np.mean(np.sign(a[:, None] - b) + 1) / 2)


def rank_test(a: np.ndarray, b: np.ndarray) -> float:
    """Two-sided. Against a model that no seed changes, the rank sum finds too many differences, so signs are tested."""
    from scipy import stats

    narrow, wide = sorted((a, b), key=np.ptp)
    if np.ptp(narrow) > _ALL_BUT_CONSTANT * np.ptp(wide):
        return float(stats.mannwhitneyu(a, b).pvalue)
    above, below = int(np.sum(wide > np.median(narrow))), int(np.sum(wide < np.median(narrow)))
    return float(stats.binomtest(above, above + below).pvalue) if above + below else 1.0
