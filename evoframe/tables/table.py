"""A table whose columns know what they are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from evoframe.tables.cells.dates import spell_date
from evoframe.tables.cells.labels import plain_level
from evoframe.tables.cells.numbers import spell_number
from evoframe.tables.cells.text import tidy
from evoframe.tables.notation import Notation

# Inputs are float32 and get multiplied by weights: this leaves room for that.
LARGEST_INPUT = 1e30

ColumnKind = Literal["numeric", "nominal", "date", "text"]


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers and dates (days since 1970) are float64 with NaN for a gap; the others index `levels`, with -1."""

    name: str
    kind: ColumnKind
    values: np.ndarray
    levels: tuple[str, ...] = ()
    declared: bool = False  # the file gave the levels and their order; otherwise they are sorted
    case_merged: bool = False  # letter case does not tell its levels apart
    unit: str = ""  # what its numbers were written with, such as "kg"
    # In a column declared to be categories, for each number or truth value as it is written: the input's level.
    spellings: Mapping[str, str] = field(default_factory=dict)
    notation: Notation = field(default_factory=Notation)

    @property
    def has_levels(self) -> bool:
        return self.kind in ("nominal", "text")

    @property
    def missing(self) -> np.ndarray:
        return self.values < 0 if self.has_levels else np.isnan(self.values)

    def counts(self) -> np.ndarray:
        """The number of rows at each level."""
        counts = np.zeros(len(self.levels) + 1, np.intp)  # The last is for gaps.
        np.add.at(counts, self.values, 1)  # Unlike bincount, it makes no wide copy of the indices.
        return counts[:-1]

    def level_for(self, written: str) -> str:
        """How an input's `levels` spell this value, whether or not a row has it: "1.0" is "1", and "TRUE" "true"."""
        written = tidy(written)
        return self.spellings.get(written) or plain_level(written.casefold() if self.case_merged else written)

    def cells(self) -> np.ndarray:
        """The values as users know them: levels in place of their indices."""
        return np.array([*self.levels, ""], object)[self.values] if self.has_levels else self.values

    def spelt(self, value: float) -> str:
        """One of its `values`, for a reader."""
        if self.has_levels:
            return self.levels[int(value)]
        return spell_date(value).replace("T", " ") if self.kind == "date" else spell_number(float(value))

    def take(self, rows: np.ndarray | slice) -> "Column":
        return replace(self, values=self.values[rows])

    def without_unused_levels(self) -> "Column":
        used = self.counts() > 0
        if used.all():
            return self
        codes = np.append(used.cumsum() - 1, -1).astype(self.values.dtype)
        levels = tuple(level for level, keep in zip(self.levels, used, strict=True) if keep)
        return replace(self, values=codes[self.values], levels=levels)


def relabel(column: Column, labels: Sequence[str | None]) -> Column:
    """Give each level a new label. Equal labels merge, and None or "" is a gap."""
    levels = dict.fromkeys(filter(None, labels))
    if len(levels) == len(labels):
        return replace(column, levels=tuple(levels))
    places = {level: place for place, level in enumerate(levels)}
    codes = np.array([*(places[label] if label else -1 for label in labels), -1], column.values.dtype)
    return replace(column, values=codes[column.values], levels=tuple(levels))


@dataclass(frozen=True, eq=False)
class Table:
    source: str  # how messages name it
    columns: tuple[Column, ...]
    lines: np.ndarray  # [row] its line in the file, from 1
    reading: dict[str, str] = field(default_factory=dict)  # what was chosen or guessed: encoding, separator, ...
    notices: tuple[str, ...] = ()
    header: tuple[str, ...] = ()  # the names of all the file's columns, where only some were read
    weights: np.ndarray | None = None  # [row] if the file gives them outside its columns

    def __len__(self) -> int:
        return len(self.lines)
