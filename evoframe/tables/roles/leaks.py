"""Inputs that give the target away."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evoframe.tables.messages import columns_named
from evoframe.tables.table import Column

_ROWS_SAMPLED = 5000
_FEWEST_ROWS = 20
_FEW_VALUES = 10


def leak_warnings(inputs: Sequence[Column], targets: Sequence[Column]) -> list[str]:
    if not (leaks := _leaking_columns(inputs, targets)):
        return []
    return [
        f"Warning: the target is given away by {columns_named(leaks)}, which alone predicts it almost perfectly. "
        "`drop` an input that will not be known when predicting."
    ]


def _leaking_columns(inputs: Sequence[Column], targets: Sequence[Column]) -> list[str]:
    """A row that comes again is no more evidence, unless the table has so few distinct rows that most must."""
    suspects = [(column, target) for column in inputs for target in targets if _gives_away(column, target)]
    if suspects:
        rows = pd.DataFrame(dict(enumerate(column.values for column in (*inputs, *targets))))
        if len(distinct := np.flatnonzero(~rows.duplicated())) >= _FEWEST_ROWS and len(inputs) > 1:
            suspects = [pair for pair in suspects if _gives_away(*(column.take(distinct) for column in pair))]
    return list(dict.fromkeys(column.name for column, _ in suspects))


def _gives_away(column: Column, target: Column) -> bool:
    """Whether this input alone predicts the target all but perfectly."""
    count = len(column.values)
    if count < _FEWEST_ROWS:
        return False
    rows = np.linspace(0, count - 1, min(count, _ROWS_SAMPLED)).astype(np.int64)
    given, wanted = column.values[rows], target.values[rows]
    values, groups = np.unique(given, return_inverse=True)
    if not (column.has_levels or _are_codes(values, target)):
        # A measurement that comes again with the same target is a repeated row, which is no more evidence.
        distinct = ~pd.DataFrame({"given": given, "wanted": wanted}).duplicated().to_numpy()
        given, wanted, groups = given[distinct], wanted[distinct], groups[distinct]
    if 4 * len(values) <= len(given) and _groups_decide(groups, wanted, target.has_levels):
        return True
    if column.has_levels or np.isnan(given).mean() > 0.5:
        return False
    filled = ~np.isnan(given)
    groups, wanted = groups[filled], wanted[filled]
    return _thresholds_decide(groups, wanted) if target.has_levels else _ranks_agree(groups, wanted)


def _are_codes(values: np.ndarray, target: Column) -> bool:
    """Whether these distinct numbers are few, or count things off, and so may name categories."""
    values = values[~np.isnan(values)]
    are_few = len(values) <= max(_FEW_VALUES, len(target.levels))
    return are_few or bool(not (values % 1).any() and values[-1] < values[0] + 1.25 * len(values))


def _groups_decide(groups: np.ndarray, wanted: np.ndarray, classes: bool) -> bool:
    if classes:
        cells = np.zeros((groups.max() + 1, wanted.max() + 1), np.int64)
        np.add.at(cells, (groups, wanted), 1)
        errors, errors_of_majority = len(wanted) - cells.max(1).sum(), len(wanted) - cells.sum(0).max()
        return bool(errors_of_majority >= 5 and errors <= 0.01 * errors_of_majority)
    ranks = pd.Series(wanted).rank().to_numpy()
    means = np.bincount(groups, ranks) / np.bincount(groups)
    return bool(np.var(ranks - means[groups]) < 0.002 * np.var(ranks))


def _thresholds_decide(groups: np.ndarray, classes: np.ndarray) -> bool:
    """Each class has a range of the input to itself."""
    ranges = pd.Series(groups).groupby(classes).agg(["min", "max", "size"]).sort_values("min").to_numpy()
    apart = (ranges[1:, 0] > ranges[:-1, 1]).all()
    return bool(apart and ranges[:, 2].sum() - ranges[:, 2].max() >= 5)


def _ranks_agree(groups: np.ndarray, wanted: np.ndarray) -> bool:
    if np.ptp(groups) == 0 or wanted.min() == wanted.max():
        return False
    return bool(abs(np.corrcoef(pd.Series(groups).rank(), pd.Series(wanted).rank())[0, 1]) > 0.999)
