"""A fitted preparation: how raw columns become a network's inputs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from evoframe.digests import digest
from evoframe.operations import WITHIN, Operation
from evoframe.preparation.logs.windows import Windows
from evoframe.preparation.profile import Profile
from evoframe.preparation.steps import Curve, Impute, Lookup, Matrix, Source, Stored, Transform
from evoframe.tables.table import LARGEST_INPUT, Column, ColumnKind

_CELLS_AT_ONCE = 1 << 20
Kind = Literal["numeric", "nominal", "date"]


class Input(Stored):
    """One number computed from one column."""

    name: str
    column: str
    source: Source
    transforms: tuple[Transform, ...] = ()

    def apply(self, column: Column) -> np.ndarray:
        return self.transformed(self.source.apply(column))

    def transformed(self, values: np.ndarray) -> np.ndarray:
        for transform in self.transforms:
            values = transform.apply(values)
        return values

    def without_ramp(self) -> tuple[Self, tuple[float, ...]]:
        """If its last step is a ramp, the input before that step, and the ramp's left, right, low and high."""
        match self.transforms:
            case *others, Curve(x=(_, _)) as ramp:
                return self.model_copy(update={"transforms": tuple(others)}), ramp.x + ramp.y
        return self, ()

    def lowered(self) -> Operation:
        return reduce(lambda value, step: step.lowered(value), self.transforms, self.source.lowered(self.column))


class Preparation(Stored):
    columns: dict[str, Kind]  # the raw columns that it reads
    inputs: tuple[Input, ...]
    matrix: Matrix | None = None
    profiles: dict[str, Profile] = {}  # by column; older models have none
    offered: dict[str, Kind] = {}  # all the table's inputs, if it does not read them all
    scalings: dict[str, tuple[float, float]] = {}  # by column: a chip gives its value * scale + offset
    windows: Windows | None = None  # for a log, whose features the columns are

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        for item in self.inputs:
            if item.column not in self.columns:
                raise ValueError(f'input "{item.name}" reads an unlisted column')
            if isinstance(item.source, Impute if self.columns[item.column] == "nominal" else Lookup):
                raise ValueError(f'input "{item.name}" cannot be computed from a {self.columns[item.column]} column')
        if self.windows and not self.all_columns.keys() <= self.windows.features.keys():
            raise ValueError("every column of a log must be a feature")
        if self.matrix and len(self.matrix.weights) != len(self.inputs):
            raise ValueError("the matrix needs a row of weights for each input")
        return self

    @property
    def names(self) -> tuple[str, ...]:
        return self.matrix.names if self.matrix else tuple(item.name for item in self.inputs)

    @property
    def all_columns(self) -> dict[str, Kind]:
        """The table's inputs in its order, which is the same for every model of that table."""
        return self.offered | self.columns

    def lowered(self, *, guarded: bool) -> list[Operation]:
        """The inputs. If `guarded`, they are limited as `apply` limits them."""

        def limited(values: Sequence[Operation]) -> list[Operation]:
            return [WITHIN(value, LARGEST_INPUT) for value in values] if guarded else list(values)

        inputs = limited([item.lowered() for item in self.inputs])
        return limited(self.matrix.lowered(inputs)) if self.matrix else inputs

    @property
    def of_the_file(self) -> "Preparation":
        """One whose columns are those that new rows must have: for a log, its channels."""
        if self.windows is None:
            return self
        profiles = {name: sensor.profile for name, sensor in self.windows.channels.items()}
        return Preparation(columns=dict.fromkeys(profiles, "numeric"), inputs=(), profiles=profiles)

    @property
    def optional_columns(self) -> dict[str, ColumnKind]:
        """Those that tell where a log breaks off."""
        return self.windows.recording | self.windows.time if self.windows else {}

    def encoded_levels(self) -> dict[str, list[str]]:
        """For each nominal column, the levels that some input has a number for."""
        levels: dict[str, dict[str, float]] = {name: {} for name, kind in self.columns.items() if kind == "nominal"}
        for item in self.inputs:
            if isinstance(item.source, Lookup):
                levels[item.column] |= item.source.values
        return {name: list(found) for name, found in levels.items()}

    def training_levels(self) -> dict[str, list[str]]:
        """Also those that an encoder or a reducer has lumped together."""
        return {
            name: list(dict.fromkeys([*encoded, *self.profiles.get(name, Profile()).levels]))
            for name, encoded in self.encoded_levels().items()
        }

    def reader(self, columns: Mapping[str, Column]) -> Callable[[np.ndarray | slice], Iterator[np.ndarray]]:
        """A function from some rows to each input's values before its transforms."""
        places = {name: {level: place for place, level in enumerate(columns[name].levels)} for name in self.columns}
        runs = [  # A column's bins share one reading.
            (name, source.bound(places[name]) if isinstance(source, Lookup) else source.apply, len(list(items)))
            for (name, source), items in groupby(self.inputs, attrgetter("column", "source"))
        ]

        def read(rows: np.ndarray | slice) -> Iterator[np.ndarray]:
            for name, own in groupby(runs, itemgetter(0)):
                column = columns[name].take(rows)
                if column.has_levels:  # NumPy would widen the indices for each input.
                    column = replace(column, values=column.values.astype(np.intp))
                for _, source, count in own:
                    yield from [source(column)] * count

        return read

    def apply(self, columns: Mapping[str, Column], rows: np.ndarray) -> np.ndarray:
        """Return float32[row, input]. Works through slices of rows, so float64 copies stay small."""
        prepared, read = np.empty((len(rows), len(self.names)), np.float32), self.reader(columns)
        step = max(4096, _CELLS_AT_ONCE // max(1, len(self.inputs)))
        # [input, row]. Inputs an odd number of cache lines apart do not evict each other while they are transposed.
        length = 16 * (min(step, len(rows)) // 16 + 1 | 1)
        buffer = np.empty((len(self.inputs), length), np.float64 if self.matrix else np.float32)
        for start in range(0, len(rows), step):
            chosen = rows[start : start + step]
            values = buffer[:, : len(chosen)]
            with np.errstate(over="ignore"):
                for item, raw, out in zip(self.inputs, read(chosen), values, strict=True):
                    out[:] = item.transformed(raw)
            values.clip(-LARGEST_INPUT, LARGEST_INPUT, out=values)
            prepared[start : start + step] = (
                self.matrix.apply(values.T).clip(-LARGEST_INPUT, LARGEST_INPUT) if self.matrix else values.T
            )
        return prepared


@dataclass(frozen=True, eq=False)
class RawRows:
    """Some rows of a table before their preparation. The columns are the table's own, so nothing is copied."""

    preparation: Preparation
    table: Mapping[str, Column]
    positions: np.ndarray

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, positions=self.positions[rows])

    @property
    def digest(self) -> str:
        """Levels count by their names, since rows that are not among these may have changed their numbers."""
        cells = (column.cells().tolist() if column.has_levels else column.values for column in self.columns())
        return digest(self.preparation.model_dump_json(exclude={"profiles"}), *map(digest, cells))

    def columns(self) -> Iterator[Column]:
        """Those that the preparation reads, with these rows alone."""
        return (self.table[name].take(self.positions) for name in self.preparation.columns)
