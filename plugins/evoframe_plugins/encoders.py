"""Encoders turn a nominal column into numbers. The core adds an input that marks gaps."""

import numpy as np
from pydantic import Field

from evoframe.api import Column, Encoder, Lookup, Targets, UsageError, hookimpl

_MOST_OUTPUTS = 16  # that get a learnt number
_SURE = 0.03  # times a class's share of all rows: the least share that it has in a level


def _numbered(column: Column, numbers: dict[str, float]) -> Lookup:
    """An unseen level, or a gap, gets the mean number of the rows."""
    counts = dict(zip(column.levels, column.counts().tolist(), strict=True))
    mean = sum(number * counts.get(level, 0) for level, number in numbers.items()) / max(1, sum(counts.values()))
    return Lookup(values=numbers, default=mean)


def _indicators(column: Column, counts: np.ndarray, most: int) -> dict[str, Lookup]:
    commonest = np.sort(np.argsort(-counts, kind="stable")[:most])
    return {f"={column.levels[i]}": Lookup(values={column.levels[i]: 1}) for i in commonest if counts[i]}


class OneHot(Encoder):
    """An input for each level, 1 where the row has it. An unseen level gives all zeros."""

    name = "one_hot"
    max_levels: int = Field(100, ge=1)
    """Only the commonest this many get an input; the others count as unseen."""

    def encode(self, column: Column) -> dict[str, Lookup]:
        return _indicators(column, column.counts(), self.max_levels)


class TargetMeans(Encoder):
    """`one_hot` for few levels. For many, each level's count and mean target, which is shrunk and cross-fitted."""

    name = "target"
    max_levels: int = Field(16, ge=0)
    """A column with at most this many levels is `one_hot`. No column gets more indicators."""
    least_share: float = Field(0.05, ge=0)
    """Among more levels, only one with this share of the rows gets an indicator."""

    def encode(self, column: Column) -> dict[str, Lookup]:
        counts = column.counts()
        if np.count_nonzero(counts) <= self.max_levels:
            return _indicators(column, counts, self.max_levels)
        common = _indicators(column, counts * (counts >= self.least_share * len(column.values)), self.max_levels)
        logs = {level: np.log(count) for level, count in zip(column.levels, counts.tolist(), strict=True) if count > 1}
        return common | {" count": Lookup(values=logs)}

    def learn(self, column: Column, targets: Targets) -> dict[str, Lookup]:
        if np.count_nonzero(column.counts()) <= self.max_levels:
            return {}
        effects = targets.effects(column)
        chosen = np.sort(np.argsort(-(column.counts() @ effects**2), kind="stable")[:_MOST_OUTPUTS])
        if targets.are_classes:  # A network adds up log odds.
            shares = np.average(targets.values, axis=0, weights=targets.weights).clip(1e-6, 1 - 1e-6).astype(float)
            own = (shares + effects).clip(_SURE * shares, 1 - _SURE * (1 - shares))
            effects = np.log(own / shares) - np.log((1 - own) / (1 - shares))
        lookups = {}
        for output in chosen:
            numbers = zip(column.levels, effects[:, output].round(5).tolist(), strict=True)
            if values := {level: number for level, number in numbers if number}:
                ending = f" on {targets.names[output]}" if targets.names[1:] else ""
                lookups[f" effect{ending}"] = Lookup(values=values)
        return lookups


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
    return [OneHot, TargetMeans, Ordinal, Binary, Frequency, Mapping]
