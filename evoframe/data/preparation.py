"""A fitted preparation: how raw columns become a network's inputs."""

from collections.abc import Mapping
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from evoframe.data.steps import Impute, Lookup, Matrix, Source, Stored, Transform
from evoframe.data.table import Column

# Inputs are float32 and get multiplied by weights: this leaves room for that.
LARGEST_INPUT = 1e30
_CELLS_AT_ONCE = 1 << 20


class Input(Stored):
    """One number computed from one column."""

    name: str
    column: str
    source: Source
    transforms: tuple[Transform, ...] = ()

    def apply(self, column: Column) -> np.ndarray:
        values = self.source.apply(column)
        for transform in self.transforms:
            values = transform.apply(values)
        return values


class Preparation(Stored):
    columns: dict[str, Literal["numeric", "nominal", "date"]]  # the raw columns that it reads
    inputs: tuple[Input, ...]
    matrix: Matrix | None = None

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        for item in self.inputs:
            if item.column not in self.columns:
                raise ValueError(f'input "{item.name}" reads an unlisted column')
            if isinstance(item.source, Impute if self.columns[item.column] == "nominal" else Lookup):
                raise ValueError(f'input "{item.name}" cannot be computed from a {self.columns[item.column]} column')
        if self.matrix and len(self.matrix.weights) != len(self.inputs):
            raise ValueError("the matrix needs a row of weights for each input")
        return self

    @property
    def names(self) -> tuple[str, ...]:
        return self.matrix.names if self.matrix else tuple(item.name for item in self.inputs)

    def apply(self, columns: Mapping[str, Column], rows: np.ndarray) -> np.ndarray:
        """Return float32[row, input]. Works through slices of rows, so float64 copies stay small."""
        prepared = np.empty((len(rows), len(self.names)), np.float32)
        step = max(4096, _CELLS_AT_ONCE // max(1, len(self.inputs)))
        for start in range(0, len(rows), step):
            chosen = rows[start : start + step]
            taken = {name: columns[name].take(chosen) for name in self.columns}
            values = np.empty((len(chosen), len(self.inputs)), order="F")
            with np.errstate(over="ignore"):
                for place, item in enumerate(self.inputs):
                    np.clip(item.apply(taken[item.column]), -LARGEST_INPUT, LARGEST_INPUT, out=values[:, place])
            if self.matrix:
                values = self.matrix.apply(values).clip(-LARGEST_INPUT, LARGEST_INPUT)
            prepared[start : start + step] = values
        return prepared
