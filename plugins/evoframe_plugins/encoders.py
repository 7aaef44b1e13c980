"""Encoders turn a nominal column into numbers. The core adds an input that marks gaps."""

import numpy as np
from pydantic import Field

from evoframe.api import Column, Encoder, Lookup, UsageError, hookimpl


def _numbered(column: Column, numbers: dict[str, float]) -> Lookup:
    """An unseen level, or a gap, gets the mean number of the rows."""
    counts = dict(zip(column.levels, column.counts().tolist(), strict=True))
    mean = sum(number * counts.get(level, 0) for level, number in numbers.items()) / max(1, sum(counts.values()))
    return Lookup(values=numbers, default=mean)


class OneHot(Encoder):
    """An input for each level, 1 where the row has it. An unseen level gives all zeros."""

    name = "one_hot"
    max_levels: int = Field(100, ge=1)
    """Only the commonest this many get an input; the others count as unseen."""

    def encode(self, column: Column) -> dict[str, Lookup]:
        counts = column.counts()
        commonest = np.sort(np.argsort(-counts, kind="stable")[: self.max_levels])
        return {f"={column.levels[i]}": Lookup(values={column.levels[i]: 1}) for i in commonest if counts[i]}


class Ordinal(Encoder):
    """One input: 0, 1, 2, ... in the order that the file declares, or else in sorted order."""

    name = "ordinal"

    def encode(self, column: Column) -> dict[str, Lookup]:
        return {"": _numbered(column, {level: place for place, level in enumerate(column.levels)})}


class Binary(Encoder):
    """The level's number, from 1, in binary digits. An unseen level gives all zeros."""

    name = "binary"

    def encode(self, column: Column) -> dict[str, Lookup]:
        return {
            f" bit {bit}": Lookup(values={level: 1 for place, level in enumerate(column.levels, 1) if place >> bit & 1})
            for bit in range(len(column.levels).bit_length())
        }


class Frequency(Encoder):
    """One input: the share of the rows that have the level. An unseen level gives 0."""

    name = "frequency"

    def encode(self, column: Column) -> dict[str, Lookup]:
        return {"": Lookup(values=dict(zip(column.levels, column.counts() / len(column.values), strict=True)))}


class Mapping(Encoder):
    """One input: your own number for each level."""

    name = "mapping"
    values: dict[str, float]
    """As in { low = 0, high = 1 }."""
    other: float | None = None
    """The number for a gap and for levels not listed. Without it, every level of the table must be listed."""

    def encode(self, column: Column) -> dict[str, Lookup]:
        numbers: dict[str, float] = {}
        for written, number in self.values.items():
            if numbers.setdefault(level := column.level_for(written), number) != number:
                raise UsageError(f'the mapping of "{column.name}" has two numbers for "{level}". Keep one.')
        if self.other is not None:
            return {"": Lookup(values=numbers, default=self.other)}
        if unlisted := [level for level in column.without_unused_levels().levels if level not in numbers]:
            listed = ", ".join(f'"{level}"' for level in unlisted[:10]) + (", ..." if unlisted[10:] else "")
            raise UsageError(f'the mapping of "{column.name}" has no number for {listed}. List them, or set `other`.')
        return {"": _numbered(column, numbers)}


@hookimpl
def evoframe_encoders() -> list[type[Encoder]]:
    return [OneHot, Ordinal, Binary, Frequency, Mapping]
