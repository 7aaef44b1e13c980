"""Columns that make poor inputs: those that say nothing, and those that say too much."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from evoframe.tables.layout.column_names import is_default_name
from evoframe.tables.messages import columns_named
from evoframe.tables.table import LARGEST_INPUT, Column

EMPTY, CONSTANT, IDENTIFIER, FREE_TEXT = "empty", "constant", "identifier", "free text"

_IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|key|index|idx|no|nr|number|row)\W*$|^id[\W_]|^unnamed|^#$|^row ?names$)|[a-z]I[dD]$"
)
_GLANCE = 200
_ROWS_SAMPLED = 5000
_FEWEST_ROWS = 20
_FEW_VALUES = 10


def why_useless(column: Column, *, kind_was_set: bool) -> str | None:
    if column.kind == "text":
        one_word = all(" " not in level for level in column.levels[:_GLANCE])
        return IDENTIFIER if one_word and not kind_was_set else FREE_TEXT
    if (column.values[:_GLANCE] == column.values[0]).all() or column.take(np.arange(1)).missing[0]:
        if column.missing.all():
            return EMPTY
        if (column.values == column.values[0]).all():
            return CONSTANT
    return IDENTIFIER if column.kind == "numeric" and not kind_was_set and _numbers_rows(column) else None


def _numbers_rows(column: Column) -> bool:
    """Whole numbers that count the rows, or that rarely repeat and are named like an identifier."""
    values = column.values
    if len(values) < 4 or (values[:_GLANCE] % 1 > 0).any():
        return False
    if _IDENTIFIER_NAME.search(column.name) and len(pd.unique(values)) >= 0.9 * len(values):
        return True
    if len(values) < _FEWEST_ROWS or (1800 <= values[0] <= 2100 and not is_default_name(column.name)):  # years
        return False
    # Skipped rows leave a few holes in the count.
    steps = np.diff(values)
    return bool((steps > 0).all() and (steps == 1).mean() >= 0.9)


def extreme_sizes(inputs: Sequence[Column], *, has_options: bool = True) -> Iterator[str]:
    """Notices on numbers that a network's 32-bit inputs cannot hold as they are."""
    ends = {
        column.name: float(max(np.nanmin(column.values), np.nanmax(column.values), key=abs))
        for column in inputs
        if column.kind == "numeric" and not column.missing.all()
    }
    if huge := [name for name, end in ends.items() if abs(end) > LARGEST_INPUT]:
        remedy = "list it in `missing`" if has_options else "replace it with NaN"
        yield (
            f"In {columns_named(huge)}, numbers reach {ends[huge[0]]}. Those that the normalizer leaves beyond "
            f"{LARGEST_INPUT:g} are clipped. If that value means a gap, {remedy}."
        )
    if tiny := [name for name, end in ends.items() if 0 < abs(end) < 1 / LARGEST_INPUT]:
        yield f"In {columns_named(tiny)}, numbers are below {1 / LARGEST_INPUT:g}. Without a normalizer they act as 0."


def leaking_columns(inputs: Sequence[Column], targets: Sequence[Column]) -> list[str]:
    """A row that comes again is no more evidence, unless the table has so few distinct rows that most must."""
    suspects = [(column, target) for column in inputs for target in targets if gives_away(column, target)]
    if suspects:
        rows = pd.DataFrame(dict(enumerate(column.values for column in (*inputs, *targets))))
        if len(distinct := np.flatnonzero(~rows.duplicated())) >= _FEWEST_ROWS and len(inputs) > 1:
            suspects = [pair for pair in suspects if gives_away(*(column.take(distinct) for column in pair))]
    return list(dict.fromkeys(column.name for column, _ in suspects))


def gives_away(column: Column, target: Column) -> bool:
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
