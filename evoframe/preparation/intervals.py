"""Conformal prediction intervals: a new row's error is like those of the rows that a fit did not see."""

from math import ceil, floor
from numbers import Real

import numpy as np

from evoframe.errors import UsageError

Residuals = tuple[tuple[float, ...], ...]  # [target][rank] absolute errors in rising order, in the target's units
_MOST = 999  # that are kept, which gives a rank to every level in steps of 0.1%
_ROUNDING = 1e-9
_NO_RESIDUALS = (
    "the model has no residuals from rows that its fit did not see, so it gives no intervals. The final models of a "
    "new run have them, but not the points of a front. An estimator needs interval_folds=5."
)


def ranked_residuals(errors: np.ndarray, rows: np.ndarray, weights: np.ndarray | None) -> Residuals:
    """Of n residuals, the k-th is at least a new row's with a chance of k / (n + 1).

    `errors` are [prediction, target], and `rows` says whose they are. A row that was predicted several times counts
    once, and unequal weights count as fewer rows (Kish's effective number).
    """
    shares = np.ones(len(rows)) if weights is None else weights / weights.max()
    by_row = np.bincount(rows, shares)
    count = by_row.sum() ** 2 / np.square(by_row).sum()
    kept = min(_MOST, floor(count + _ROUNDING * count))
    levels = np.arange(1, kept + 1) / (kept + 1) * (count + 1) / count - _ROUNDING
    ranked = np.quantile(np.abs(errors), levels.clip(0, 1), axis=0, weights=shares, method="inverted_cdf")
    return tuple(tuple(float(f"{residual:.6g}") for residual in column) for column in ranked.T)


def margins(residuals: Residuals, level: float) -> np.ndarray:
    """[target] how far an interval that holds this share of new rows reaches to either side."""
    if not isinstance(level, Real) or not 0 < level < 1:
        raise UsageError(f"an interval holds a share of the rows between 0 and 1, such as 0.9, not {level!r}.")
    if not residuals:
        raise UsageError(_NO_RESIDUALS)
    count = len(residuals[0])
    if (rank := ceil(level * (count + 1) - _ROUNDING)) > count:
        most = floor(1000 * count / (count + 1)) / 1000
        raise UsageError(f"the model's {count} residuals allow an interval of at most {most:g}, not {level:g}.")
    return np.array(residuals)[:, max(rank, 1) - 1]
