"""Make up rows that lie between and around the real ones, as in Buciluă, Caruana and Niculescu-Mizil's MUNGE.

They are made from the table's own columns and then prepared, so that indicators, bins and components stay consistent.
"""

from dataclasses import replace
from math import ceil
from typing import NamedTuple

import numpy as np

from evoframe.api import Column, Rows
from evoframe.search.teacher.blends import blending

_NEIGHBOURS = 10
_FAR_SHARE = 0.3  # of the rows, whose partner is any row and not a neighbour
_MOST_DISCRETE = 8  # A numeric column with so few values keeps to them.
_ROWS_TO_COMPARE = 3_000  # Neighbours are sought within random parts, so that the time is linear in the rows.


class MadeUp(NamedTuple):
    inputs: np.ndarray  # [row, input]
    columns: dict[str, Column]  # that they were prepared from


def make_up(rows: Rows, count: int, rng: np.random.Generator) -> MadeUp:
    """Each starts as a real row. Some of its cells move towards, or past, those of a partner."""
    first = rng.choice(len(rows), count, p=rows.weights / rows.weights.sum(dtype=float).clip(1e-300))
    neighbours, is_far = _neighbours(rows, rng), rng.random(count) < _FAR_SHARE
    second = np.where(is_far, rng.permutation(first), neighbours[first, rng.integers(neighbours.shape[1], size=count)])
    swapped, along = rng.random(count) * np.where(is_far, 0.5, 1), rng.uniform(-0.3, 0.7, count)

    def mixed(column: Column) -> Column:
        a, b = column.values[first], column.values[second]
        values = np.where(rng.random(count) < swapped, b, a)
        if not column.has_levels and len(known := np.unique(column.values[~column.missing])) > _MOST_DISCRETE:
            with np.errstate(all="ignore"):
                between = (a + (along + rng.normal(0, 0.3, count)) * (b - a)).clip(known[0], known[-1])
            values = np.where(is_far | np.isnan(between), values, between)
        return replace(column, values=values)

    if rows._raw is None:  # A model has changed the inputs, so they are all that is known.
        inputs = [mixed(Column("", "numeric", values)).values for values in rows.inputs.T]
        return MadeUp(np.column_stack(inputs).astype(np.float32), {})
    mix = blending(first, neighbours, rng) if rows._raw.preparation.windows else mixed
    columns = {column.name: mix(column) for column in rows._raw.columns()}
    return MadeUp(rows._raw.preparation.apply(columns, np.arange(count)), columns)


def _neighbours(rows: Rows, rng: np.random.Generator) -> np.ndarray:
    """[row, neighbour] by the plain inputs."""
    inputs = rows.inputs[:, ~np.array(rows.refines)].clip(-1e9, 1e9)
    inputs -= inputs.mean(0)
    parts = np.array_split(rng.permutation(len(rows)), ceil(len(rows) / _ROWS_TO_COMPARE))
    count = min(_NEIGHBOURS, len(parts[-1]) - 1)
    neighbours = np.empty((len(rows), count), np.int64)
    for part in parts:
        distances = inputs[part] @ (-2 * inputs[part].T)
        distances += np.square(inputs[part]).sum(1)
        np.fill_diagonal(distances, np.inf)
        neighbours[part] = part[np.argpartition(distances, count - 1)[:, :count]]
    return neighbours
