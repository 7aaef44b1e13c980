"""Actual against expected on the test rows, for the levels or the ranges of a column."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from evoframe.api import Metric, Outcome
from evoframe.errors import PluginError
from evoframe.evaluation.scores import of_rows, score
from evoframe.evaluation.value_grids import rounded
from evoframe.records import Segment
from evoframe.tables.table import Column

_RANGES, _FEW_VALUES, _MOST_SEGMENTS, _MOST_OUTPUTS = 5, 12, 1000, 10


class Cut(NamedTuple):
    names: list[str]
    places: np.ndarray  # [test row] into `names`


def cut(column: Column, *, by_value: bool = False) -> Cut:
    """`column` has the test rows. Many numbers are cut into ranges of about equally many rows, unless `by_value`."""
    known = column.values[~column.missing]
    values, counts = np.unique(known, return_counts=True)
    if column.has_levels or by_value or len(values) <= _FEW_VALUES:
        values = values[np.sort(np.argsort(-counts, kind="stable")[:_MOST_SEGMENTS])]
        names = [*map(column.spelt, values), "(others)"]
        places = np.where(np.isin(column.values, values), values.searchsorted(column.values), len(values))
    else:
        edges = np.unique(np.quantile(known, np.arange(1, _RANGES) / _RANGES, method="higher"))
        if edges[0] == values[0]:  # Many rows have the least value, which then gets a range of its own.
            edges = np.union1d(edges[1:], values[1:2])
        finest = np.diff([values[0], *edges]).min() / 10
        edges = np.unique(rounded(edges, finest, are_dates=column.kind == "date"))
        ends, below = list(map(column.spelt, edges)), "before" if column.kind == "date" else "under"
        names = [
            f"{below} {ends[0]}",
            *(f"{low} to {below} {high}" for low, high in pairwise(ends)),
            f"from {ends[-1]}",
        ]
        places = edges.searchsorted(column.values, "right")
    return Cut([*names, "(gap)"], np.where(column.missing, len(names), places))


def segments(parts: Cut, outcome: Outcome, tested: np.ndarray, metrics: Sequence[Metric]) -> list[Segment]:
    """Scored by the first metric. A row that several folds test counts once, by its mean prediction."""
    if outcome.probabilities is None:
        actual, expected = outcome.actual[:, :_MOST_OUTPUTS], outcome.predicted[:, :_MOST_OUTPUTS]
    else:
        classes = np.arange(len(outcome.classes))[:_MOST_OUTPUTS] if outcome.positive is None else [outcome.positive]
        actual, expected = outcome.actual[:, None] == classes, outcome.probabilities[:, classes]
    once = 1 / np.bincount(tested)[tested]
    weights = np.ones(len(tested)) if outcome.weights is None else outcome.weights / outcome.weights.max()
    sizes, order = weights if outcome.exposures is None else weights * outcome.exposures, parts.places.argsort()
    found = []
    for rows in np.split(order, np.flatnonzero(np.diff(parts.places[order])) + 1):
        shares, value = weights[rows] / (once[rows] @ sizes[rows]), None
        with suppress(PluginError):  # A plugin's metric may need the inputs or the predictor.
            value = next(iter(score(metrics[:1], of_rows(outcome, np.sort(rows))).numbers.values()), None)
        # Without an event among few rows, the misses alone would promise too much.
        squares = (actual[rows] - expected[rows]) ** 2
        if outcome.probabilities is not None:
            squares = np.maximum(squares, expected[rows] * (1 - expected[rows]))
        segment = Segment(
            name=parts.names[parts.places[rows[0]]],
            rows=round(once[rows].sum()),
            actual=((once[rows] * shares) @ actual[rows]).tolist(),
            expected=((once[rows] * shares) @ expected[rows]).tolist(),
            error=np.nan_to_num(np.sqrt((once[rows] * shares**2) @ squares)).tolist(),
            score=value,
        )
        found.append(segment)
    return found
