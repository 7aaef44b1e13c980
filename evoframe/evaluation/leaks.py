"""Inputs that give the target away."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evoframe.errors import UsageError
from evoframe.evaluation.copies import equal_rows
from evoframe.evaluation.restatements import restatements
from evoframe.preparation.logs.dataset import LogDataset
from evoframe.tables.dataset import Dataset
from evoframe.tables.layout.column_names import find_column
from evoframe.tables.messages import columns_named, literal, quoted, some
from evoframe.tables.options import DataOptions
from evoframe.tables.table import Column

_ROWS_SAMPLED = 5000
_FEWEST_ROWS = 20
_FEW_VALUES = 10


def leak_warnings(dataset: Dataset, options: DataOptions | None = None) -> list[str]:
    """Without `options`, for a Python user's X and y."""
    inputs = _suspects(dataset, options)
    leaks = {*restatements(inputs, dataset), *_leaking_columns(inputs, dataset)}
    if not leaks:
        return []
    named = columns_named(column.name for column in inputs if column.name in leaks)
    warning = f"target is given away by {named}, which alone predicts it almost perfectly."
    if options is None:
        return [f"The {warning} Leave out an input that will not be known when predicting."]
    return [f"Warning: the {warning} `drop` an input that will not be known when predicting, and `keep` one that will."]


def refuse_restatements(dataset: Dataset, options: DataOptions) -> None:
    if found := restatements(_suspects(dataset, options), dataset):
        causes = some(f"column {quoted(name)} {how}" for name, how in found.items())
        raise UsageError(
            f"{causes}, so no score would mean anything.\n"
            "If that will not be known when predicting, set this in `data`:\n"
            f"  drop = {literal([*options.drop, *found])}\n"
            "If it will be known:\n"
            f"  keep = {literal([*options.keep, *found])}"
        )


def _suspects(dataset: Dataset, options: DataOptions | None) -> list[Column]:
    names, source = [column.name for column in dataset.table.columns], dataset.table.source
    kept = {names[find_column(name, names, f"{source}: keep")] for name in (options.keep if options else ())}
    if isinstance(dataset, LogDataset):  # One feature may well decide, and it is always known when predicting.
        kept |= dataset.windows.features.keys()
    return [column for column in dataset.inputs if column.name not in kept and dataset.task != "clustering"]


def _leaking_columns(inputs: Sequence[Column], dataset: Dataset) -> list[str]:
    """A row that comes again is no more evidence, unless the table has so few distinct rows that most must."""
    gaps = [Column(c.name, "nominal", c.missing.astype(np.int32), ("", "gap")) for c in inputs if c.missing.any()]
    pairs = ((column, target) for column in (*inputs, *gaps) for target in dataset.targets)
    if (suspects := [pair for pair in pairs if _gives_away(*pair)]) and len(dataset.inputs) > 1:
        distinct = np.unique(equal_rows([*dataset.inputs, *dataset.targets]), return_index=True)[1]
        if len(distinct) >= _FEWEST_ROWS:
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
