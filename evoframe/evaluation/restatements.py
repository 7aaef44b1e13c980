"""Inputs that only restate the target. A score that rests on one says nothing."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from evoframe.evaluation.copies import equal_rows
from evoframe.tables.dataset import Dataset
from evoframe.tables.table import Column

_GLANCE = 300
_FEWEST_DISTINCT_ROWS = 20
_FEWEST_OTHERS = 5  # rows outside the largest class
_FEWEST_ON_A_LINE = 10
_ODDS = 1000  # against any of a table's inputs matching the target by luck
_MOST_DECIMALS = 9


def restatements(suspects: Sequence[Column], dataset: Dataset) -> dict[str, str]:
    """How each of these inputs that restates a target does so, by its name."""
    inputs, targets = dataset.inputs, dataset.targets
    found: dict[str, str] = {}
    distinct = None
    for target in targets:
        if len(targets) > 1 and np.isin(target.values, (0, 1)).all():
            continue  # It marks one class of several, and a class may well have a sure sign.
        for column in suspects:
            if not _how(column, target, len(inputs)):
                continue
            if distinct is None:
                distinct = np.unique(equal_rows([*inputs, *targets]), return_index=True)[1]
            # A row that comes again is no more evidence, unless the table has so few distinct rows that most must.
            rows = distinct if len(distinct) >= _FEWEST_DISTINCT_ROWS else np.arange(len(target.values))
            if how := _how(column.take(rows), target.take(rows), len(inputs)):
                found[column.name] = how
    return found


def _how(column: Column, target: Column, inputs: int) -> str | None:
    if (gaps := column.missing).all():
        return None
    given, wanted = (column.values[~gaps], target.values[~gaps]) if gaps.any() else (column.values, target.values)
    if gaps.any() and _gaps_tell(gaps, target) and _is_beyond_luck(gaps, inputs):
        return "has gaps that tell the target"
    if not (column.has_levels or target.has_levels):
        if len(given) >= _FEWEST_ON_A_LINE and np.array_equal(given, wanted) and np.ptp(given):
            return "is a copy of the target"
        if inputs == 1 or column.kind == "date":  # The x of a curve, which may be a straight one.
            return None
        if _is_rescaled(given, wanted):
            return "is the target on another scale"
        if (given[:_GLANCE] % 1).any():  # These are no codes.
            return None
    is_relabelled = _match(given[:_GLANCE], wanted[:_GLANCE]) and _match(given, wanted)
    # Where most rows are gaps, the others may hold only some of the classes, each with a value of its own.
    if is_relabelled and (gaps.mean() < 0.5 or np.isin(target.values, wanted).all()):
        return "is the target under other labels" if _is_beyond_luck(wanted, inputs) else None
    return None


def _gaps_tell(gaps: np.ndarray, target: Column) -> bool:
    """Whether the rows with a gap, or those without, are just the rows of one class or one number."""
    return any(np.array_equal(side, target.values == target.values[side.argmax()]) for side in (gaps, ~gaps))


def _match(given: np.ndarray, wanted: np.ndarray) -> bool:
    """Whether each value of the one always meets the same value of the other."""
    return np.array_equal(pd.factorize(given)[0], pd.factorize(wanted)[0])


def _is_beyond_luck(labels: np.ndarray, inputs: int) -> bool:
    """Whether the rows could be dealt into groups of these sizes in very many ways."""
    sizes = np.unique(labels, return_counts=True)[1]
    orders = [*sizes, *np.unique(sizes, return_counts=True)[1]]  # within a group, and among groups of one size
    ways = math.lgamma(len(labels) + 1) - sum(math.lgamma(count + 1) for count in orders)
    return len(labels) >= max(2 * len(sizes), sizes.max() + _FEWEST_OTHERS) and ways > math.log(_ODDS * inputs)


def _is_rescaled(given: np.ndarray, wanted: np.ndarray) -> bool:
    """Whether the points lie on a line, but for the rounding of the columns."""
    with np.errstate(all="ignore"):
        if len(given) < _FEWEST_ON_A_LINE or abs(np.corrcoef(given[:_GLANCE], wanted[:_GLANCE])[0, 1]) < 0.99:
            return False
        x, y = given - given.mean(), wanted - wanted.mean()
        if not abs(np.corrcoef(x, y)[0, 1]) > 0.9999 or len(np.unique(given)) < 5:
            return False
    slope = x @ y / (x @ x)
    errors = y - slope * x
    precision = _precision(wanted) + abs(slope) * _precision(given)
    if np.ptp(errors) <= precision:
        return True
    steps, width = np.array([_step(wanted), abs(slope) * _step(given)]), _narrowest_band(x, errors) - precision
    return any(_are_from_rounding(errors, width, steps[rounded]) for rounded in ([0], [1], [0, 1]))


def _are_from_rounding(errors: np.ndarray, width: float, steps: np.ndarray) -> bool:
    """Each rounding fills a band of one step evenly. Noise leaves that band, or gathers in its middle."""
    if not 0 < steps.sum() >= width:
        return False
    errors, steps, luck = errors / steps.sum(), steps / steps.sum(), 1 / math.sqrt(len(errors))
    variance, kurtosis = steps @ steps / 12, 3 - 1.2 * (steps**4).sum() / (steps @ steps) ** 2
    is_wide = errors.std() > (0.9 - luck) * math.sqrt(variance)
    return bool(is_wide and np.mean(errors**4) / errors.var() ** 2 < kurtosis + 0.25 + 3 * luck)


def _precision(values: np.ndarray) -> float:
    is_single = (values % 1).any() and np.abs(values).max() < 1e38 and (values.astype(np.float32) == values).all()
    return float(np.abs(values).max() * (3e-7 if is_single else 1e-13))


def _step(values: np.ndarray) -> float:
    """The unit of the last decimal that is written, or 0."""
    return next((10.0**-n for n in range(_MOST_DECIMALS + 1) if (values.round(n) == values).all()), 0.0)


def _narrowest_band(x: np.ndarray, errors: np.ndarray) -> float:
    from scipy.optimize import minimize_scalar

    tilt = x * (2 * np.ptp(errors) / np.ptp(x))
    best = minimize_scalar(lambda share: np.ptp(errors - share * tilt), bounds=(-1, 1), options={"xatol": 1e-12})
    return float(best.fun) * (1 - 1e-6)  # It is found only so nearly.
