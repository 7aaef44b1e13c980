"""The closed set of fitted preparation steps. They are data, and compute in float64.

Each has `apply` for predictions, and `lowered`, the same as operations, from which every export is made.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import compress, pairwise
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from evoframe.operations import AFFINE, Function, Interpolate, IsGap, Level, Number, Operation, Sum, in_numpy
from evoframe.tables.table import Column

SIGNED_LOG = Function("signed_log", "z", "sign(z) * log(1 + abs(z))")
SOFT_CLIP = Function("soft_clip", "za", "within(z, 1e9 * a) / sqrt(1 + within(z / a, 1e9)**2)")
CALENDAR = {
    "weekday": Function("weekday", "z", "floor(z + 3) - 7 * floor((z + 3) / 7)"),
    "hour": Function("hour", "z", "floor(1440 * (z - floor(z)) + 0.01) / 60"),
    "season": Function("season", "z", "z - 365.2425 * floor(z / 365.2425)"),
}


class Stored(BaseModel):
    """A part of a model file."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def __setstate__(self, state: dict[Any, Any]) -> None:
        """A pickle lacks the fields that were added after it was written. They get their defaults."""
        super().__setstate__(state | {"__dict__": vars(self.model_construct(**state["__dict__"]))})


class Lookup(Stored):
    """A number for each level of a nominal column; `default` for any other level and for a gap."""

    step: Literal["lookup"] = "lookup"
    values: dict[str, float]
    default: float = 0.0

    def apply(self, column: Column) -> np.ndarray:
        return self.bound({level: place for place, level in enumerate(column.levels)})(column)

    def bound(self, places: Mapping[str, int]) -> Callable[[Column], np.ndarray]:
        """`apply` for columns whose levels have these places. It compares no text, however many levels there are."""
        known = [level for level in self.values if level in places]
        where, numbers = np.array([places[level] for level in known], int), np.array([self.values[k] for k in known])

        def look_up(column: Column) -> np.ndarray:
            table = np.full(len(places) + 1, self.default)  # the last is for gaps
            table[where] = numbers
            return table[column.values]

        return look_up

    def lowered(self, column: str) -> Operation:
        return Level(column, self.values, self.default)


class IsMissing(Stored):
    """1 for a gap in a column of any kind, else 0."""

    step: Literal["is_missing"] = "is_missing"

    def apply(self, column: Column) -> np.ndarray:
        return column.missing.astype(np.float64)

    def lowered(self, column: str) -> Operation:
        return IsGap(column)


class Impute(Stored):
    """A numeric column's values, with `value` for a gap."""

    step: Literal["impute"] = "impute"
    value: float

    def apply(self, column: Column) -> np.ndarray:
        gaps = column.missing
        return np.where(gaps, self.value, column.values) if gaps.any() else column.values

    def lowered(self, column: str) -> Operation:
        return Number(column, self.value)


class Affine(Stored):
    """(x - centre) * scale + offset."""

    step: Literal["affine"] = "affine"
    centre: float = 0.0
    scale: float = 1.0
    offset: float = 0.0

    def apply(self, values: np.ndarray) -> np.ndarray:
        return (values - self.centre) * self.scale + self.offset

    def invert(self, values: np.ndarray) -> np.ndarray:
        return (values - self.offset) / self.scale + self.centre

    def lowered(self, value: Operation) -> Operation:
        return AFFINE(value, self.centre, self.scale, self.offset)


def towards_one(size: float) -> float:
    """A factor that lets numbers of this size be squared. As a power of two, it changes none of their digits."""
    return 2.0 ** -max(-1000, min(math.frexp(size)[1], 1000))


class Curve(Stored):
    """Straight lines through the points (x, y), level beyond both ends."""

    step: Literal["curve"] = "curve"
    x: tuple[float, ...]
    y: tuple[float, ...]

    @model_validator(mode="after")
    def _check_points(self) -> Self:
        if not self.x or len(self.x) != len(self.y) or any(left >= right for left, right in pairwise(self.x)):
            raise ValueError("a curve needs as many x as y, at least one, and x must rise")
        return self

    def apply(self, values: np.ndarray) -> np.ndarray:
        if len(self.x) == 2:  # A ramp needs no search, which makes it several times faster.
            (left, right), (low, high) = self.x, self.y
            ramp = np.clip(values, left, right, dtype=np.float64)
            ramp -= left
            ramp /= right - left
            ramp *= high - low
            ramp += low
            return ramp
        return np.interp(values, self.x, self.y)

    def lowered(self, value: Operation) -> Operation:
        return Interpolate(value, self.x, self.y) if self.x[1:] else Sum((), (), self.y[0])


class Log1p(Stored):
    """sign(x) * log(1 + |x|)."""

    step: Literal["log1p"] = "log1p"

    def apply(self, values: np.ndarray) -> np.ndarray:
        return np.copysign(np.log1p(np.abs(values)), values)

    def lowered(self, value: Operation) -> Operation:
        return SIGNED_LOG(value)


class SoftClip(Stored):
    """x / sqrt(1 + (x / limit)^2): nearly x around 0, and never beyond the limit."""

    step: Literal["soft_clip"] = "soft_clip"
    limit: float = Field(gt=0)

    def apply(self, values: np.ndarray) -> np.ndarray:
        # Past 1e9 the result no longer changes, and the square could overflow.
        share = np.clip(values / self.limit, -1e9, 1e9)
        return self.limit * share / np.sqrt(1 + share * share)

    def lowered(self, value: Operation) -> Operation:
        return SOFT_CLIP(value, self.limit)


class Calendar(Stored):
    """Of a date: its weekday, from 0 for Monday; its hour, exact to a minute; or its day of a mean year."""

    step: Literal["calendar"] = "calendar"
    part: Literal["weekday", "hour", "season"]

    def apply(self, values: np.ndarray) -> np.ndarray:
        return CALENDAR[self.part].expand(in_numpy, values)

    def lowered(self, value: Operation) -> Operation:
        return CALENDAR[self.part](value)


class Matrix(Stored):
    """New inputs from all the old ones: inputs @ weights + offsets."""

    step: Literal["matrix"] = "matrix"
    names: tuple[str, ...]
    weights: tuple[tuple[float, ...], ...]  # [old input][new input]
    offsets: tuple[float, ...]

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        if not self.names or any(len(row) != len(self.names) for row in (*self.weights, self.offsets)):
            raise ValueError("a matrix needs one name, one offset and one column of weights for each new input")
        return self

    def apply(self, inputs: np.ndarray) -> np.ndarray:
        return inputs @ np.reshape(self.weights, (-1, len(self.names))) + self.offsets

    def lowered(self, inputs: Sequence[Operation]) -> list[Sum]:
        """Without its zeros, of which a selection has little else."""
        columns = np.reshape(self.weights, (-1, len(self.names))).T.tolist()
        return [
            Sum(tuple(compress(inputs, weights)), tuple(filter(None, weights)), offset)
            for weights, offset in zip(columns, self.offsets, strict=True)
        ]


# An input starts with a step that reads a column and leaves no gap; the others map numbers to numbers.
Source = Annotated[Lookup | IsMissing | Impute, Field(discriminator="step")]
Transform = Annotated[Affine | Curve | Log1p | SoftClip | Calendar, Field(discriminator="step")]
