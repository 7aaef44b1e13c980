"""Conformal prediction intervals: a new row's error is like those of the rows that a fit did not see.

Errors are measured in spreads, and the spread is a curve over the prediction, so intervals widen where errors do.
"""

from math import ceil, floor
from numbers import Real
from typing import NamedTuple

import numpy as np

from evoframe.errors import UsageError

Residuals = tuple[tuple[float, ...], ...]  # [target][rank] absolute errors in rising order
Spreads = tuple[tuple[tuple[float, float], ...], ...]  # [target][point] a prediction, and the size of errors there
_MOST_PARTS, _FEWEST_ROWS = 20, 60  # in a part
_LEVELS = np.linspace(0.8, 0.95, 7)  # A spread is the mean of these quantiles, near the levels that people ask for.
_LEAST_SPREAD = 0.01  # of that of all rows
_MOST = 999  # that are kept, which gives a rank to every level in steps of 0.1%
_ROUNDING = 1e-9
_NO_RESIDUALS = (
    "the model has no residuals from rows that its fit did not see, so it gives no intervals. The final models of a "
    "new run have them, but not the points of a front. An estimator needs interval_folds=5."
)


class Intervals(NamedTuple):
    residuals: Residuals
    spreads: Spreads  # With none, every spread is 1 in the target's units.


def fit_intervals(actual: np.ndarray, predicted: np.ndarray, rows: np.ndarray, weights: np.ndarray | None) -> Intervals:
    """From [prediction, target] for rows that the fits did not see. `rows` says whose each is."""
    shares, errors = np.ones(len(rows)) if weights is None else weights / weights.max(), np.abs(actual - predicted)
    count = _effective_count(rows, shares)
    parts = int(min(_MOST_PARTS, count**0.5 / 4, count / _FEWEST_ROWS))
    pairs = zip(predicted.T, errors.T, strict=True)
    spreads = tuple(_spread_curve(own, misses, shares, parts) for own, misses in pairs) if parts > 1 else ()
    return Intervals(ranked_residuals(errors / spreads_at(spreads, predicted), rows, weights), spreads)


def spreads_at(spreads: Spreads, predicted: np.ndarray) -> np.ndarray:
    """[row, target]"""
    if not spreads:
        return np.ones_like(predicted)
    return np.column_stack(
        [np.interp(own, *np.transpose(curve)) for own, curve in zip(predicted.T, spreads, strict=True)]
    )


def _spread_curve(
    predicted: np.ndarray, errors: np.ndarray, shares: np.ndarray, parts: int
) -> tuple[tuple[float, float], ...]:
    """A point for each part of the predictions by size, and one more at either end."""

    def quantiles(values: np.ndarray, levels: np.ndarray | float, rows: np.ndarray | slice) -> np.ndarray:
        return np.quantile(values[rows], levels, weights=shares[rows], method="inverted_cdf")

    overall = quantiles(errors, _LEVELS, slice(None)).mean() or errors.max() or 1
    part_of = np.searchsorted(quantiles(predicted, np.arange(1, parts) / parts, slice(None)), predicted)
    members = [part_of == part for part in np.unique(part_of)]
    x = np.array([quantiles(predicted, 0.5, rows) for rows in members])
    y = np.array([quantiles(errors, _LEVELS, rows).mean() for rows in members]).clip(_LEAST_SPREAD * overall)
    points = dict(zip(x, y, strict=True))
    if len(x) > 1:
        # The outer parts are wide. Their spreads follow the trend of their half of the curve, but never below half.
        for end, outer, inner in ((predicted.min(), 0, len(x) // 2), (predicted.max(), -1, -1 - len(x) // 2)):
            slope = (y[outer] - y[inner]) / (x[outer] - x[inner])
            points[end] = max(y[outer] + slope * (end - x[outer]), y[outer] / 2)
    return tuple((float(at), float(f"{spread:.6g}")) for at, spread in sorted(points.items()))


def _effective_count(rows: np.ndarray, shares: np.ndarray) -> float:
    by_row = np.bincount(rows, shares)
    return float(by_row.sum() ** 2 / np.square(by_row).sum())


def ranked_residuals(errors: np.ndarray, rows: np.ndarray, weights: np.ndarray | None) -> Residuals:
    """Of n residuals, the k-th is at least a new row's with a chance of k / (n + 1).

    `errors` are [prediction, target], and `rows` says whose they are. A row that was predicted several times counts
    once, and unequal weights count as fewer rows (Kish's effective number).
    """
    shares = np.ones(len(rows)) if weights is None else weights / weights.max()
    count = _effective_count(rows, shares)
    kept = min(_MOST, floor(count + _ROUNDING * count))
    levels = np.arange(1, kept + 1) / (kept + 1) * (count + 1) / count - _ROUNDING
    ranked = np.quantile(np.abs(errors), levels.clip(0, 1), axis=0, weights=shares, method="inverted_cdf")
    return tuple(tuple(float(f"{residual:.6g}") for residual in column) for column in ranked.T)


def margins(residuals: Residuals, level: float) -> np.ndarray:
    """[target] how many spreads an interval that holds this share of new rows reaches to either side."""
    if not isinstance(level, Real) or not 0 < level < 1:
        raise UsageError(f"an interval holds a share of the rows between 0 and 1, such as 0.9, not {level!r}.")
    if not residuals:
        raise UsageError(_NO_RESIDUALS)
    count = len(residuals[0])
    if (rank := ceil(level * (count + 1) - _ROUNDING)) > count:
        most = floor(1000 * count / (count + 1)) / 1000
        raise UsageError(f"the model's {count} residuals allow an interval of at most {most:g}, not {level:g}.")
    return np.array(residuals)[:, max(rank, 1) - 1]
