"""Compare models fold by fold: Nadeau and Bengio's corrected resampled t-test, with Holm's correction."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from math import hypot, sqrt
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from evoframe.evaluation.jackknife import standard_error
from evoframe.evaluation.scores import summarise
from evoframe.records import Comparison, FoldRecord, ModelRecord

LEVEL = 0.05
_MOST_MODELS_FOR_ALL_PAIRS = 12
_LEAST_RATIO = 1 / 9  # that of ten folds; smaller folds are more alike than their ratio allows for


class Difference(NamedTuple):
    folds: int
    mean: float | None = None
    interval: tuple[float, float] | None = None
    p: float | None = None


def overlap(folds: Sequence[FoldRecord]) -> float:
    """What to add to 1 / J, the share of one fold's variance that the mean of J independent folds would have.

    Nadeau and Bengio add test rows over training rows. Alone, that finds too many differences when folds test a row
    again, or its copy, so the folds never count for more than testing each distinct row once.
    """
    tested, independent = fmean(fold.test_rows for fold in folds), 1 / len({fold.digest for fold in folds})
    share = max(independent, tested / max(fold.seen_rows + fold.test_rows for fold in folds))
    ratio = max(_LEAST_RATIO, tested / fmean(fold.train_rows for fold in folds))
    return (share + ratio) * fmean(fold.copy_factor for fold in folds) - independent


def corrected_t_test(a: Sequence[float | None], b: Sequence[float | None], ratio: float, rows: float = 0) -> Difference:
    """a - b, on the folds where both are defined.

    Folds can agree by luck, so the result is never surer than `rows`, the standard error over the test rows, allows.
    """
    differences = np.array([x - y for x, y in zip(a, b, strict=True) if x is not None and y is not None])
    count = len(differences)
    if count < 2:
        return Difference(count, float(differences[0]) if count else None)
    mean = float(differences.mean())
    error = sqrt((1 / count + ratio) / (count - 1)) * hypot(*(differences - mean))  # Its squares cannot overflow.
    # Equal differences show no variance, which is not certainty: test their signs.
    if error <= 1e-9 * abs(mean):
        return Difference(count, mean, None, max(2.0 ** (1 - count), _p_of_normal(mean, rows)) if mean else 1.0)
    reach = max(float(stdtrit(count - 1, 1 - LEVEL / 2)) * error, float(ndtri(1 - LEVEL / 2)) * rows)
    p = max(float(2 * stdtr(count - 1, -abs(mean) / error)), _p_of_normal(mean, rows))
    return Difference(count, mean, (mean - reach, mean + reach), p)


def _p_of_normal(mean: float, error: float) -> float:
    return float(2 * ndtr(-abs(mean) / error)) if error else 0.0


def holm(values: Sequence[float | None]) -> list[float | None]:
    adjusted, highest = list(values), 0.0
    rising = sorted((p, place) for place, p in enumerate(values) if p is not None)
    for rank, (p, place) in enumerate(rising):
        highest = adjusted[place] = min(1.0, max(highest, (len(rising) - rank) * p))
    return adjusted


def outcome(gain: float | None, p: float | None) -> Literal["better", "worse", "undecided"]:
    return "undecided" if p is None or p >= LEVEL or not gain else "better" if gain > 0 else "worse"


def pairs_to_compare(labels: Sequence[str], baseline: str | None) -> list[tuple[str, str]]:
    if baseline is None and len(labels) <= _MOST_MODELS_FOR_ALL_PAIRS:
        return list(combinations(labels, 2))
    against = labels[0] if baseline is None else baseline
    return [(label, against) for label in labels if label != against]


def once_per_fold(scores: Sequence[float | None], folds: Sequence[FoldRecord]) -> list[float | None]:
    """A splitter that does not shuffle repeats its folds. That steadies their scores, but adds no evidence."""
    repeats: dict[str, list[float | None]] = {}
    for fold, score in zip(folds, scores, strict=True):
        repeats.setdefault(fold.digest, []).append(score)
    return [same[0] if len(same) == 1 else summarise(same).mean for same in repeats.values()]


def compare_models(
    models: Mapping[str, ModelRecord],
    metrics: Mapping[str, bool],
    folds: Sequence[FoldRecord],
    pairs: Sequence[tuple[str, str]],
) -> list[Comparison]:
    """Each metric's comparisons are one family."""
    ratio, comparisons = overlap(folds), []
    for metric, higher in metrics.items():
        scores = {label: once_per_fold(model.test[metric].folds, folds) for label, model in models.items()}
        rows = {label: model.jackknife.get(metric, ()) for label, model in models.items()}
        tests = [corrected_t_test(scores[a], scores[b], ratio, standard_error(rows[a], rows[b])) for a, b in pairs]
        comparisons += [
            Comparison(
                metric=metric,
                model=model,
                against=against,
                folds=test.folds,
                difference=test.mean,
                interval=test.interval,
                p=p,
                outcome=outcome(test.mean and (test.mean if higher else -test.mean), p),
            )
            for (model, against), test, p in zip(pairs, tests, holm([test.p for test in tests]), strict=True)
        ]
    return comparisons
