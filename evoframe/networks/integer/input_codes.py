"""How a column's cell becomes one of the 16-bit numbers that an integer network reads."""

import math
from typing import Self

import numpy as np
from pydantic import Field

from evoframe.errors import UsageError
from evoframe.preparation.steps import Calendar, Stored
from evoframe.tables.table import Column

LARGEST, GAP = 32767, -32768
MIDDLE = 32768  # A number is kept as this much more, so that all values are unsigned.
_LEAST_FACTOR = 64  # It is then right to within 1%, and leaves x 500 steps on each side.


class Rescaling(Stored):
    """From a user's own scaling to the network's: (x * factor + offset) >> shift, within 16 bits."""

    factor: int = Field(gt=-(2**15), lt=2**15)  # beyond 14 bits, only without a shift
    offset: int = Field(gt=-3 * 2**29, lt=3 * 2**29)
    shift: int = Field(ge=0, le=14)


def entry_name(column: str, calendar: Calendar | None) -> str:
    """Of an entry of x. No column's name holds a tab."""
    return f"{column}\t{calendar.part}" if calendar else column


class Coding(Stored):
    """A number becomes (value - centre) * scale, rounded. A category becomes its place among `levels`."""

    column: str
    levels: tuple[str, ...] | None = None
    centre: float = 0.0
    scale: float = 1.0
    gap: int = Field(default=0, ge=GAP, le=LARGEST)
    rescaling: Rescaling | None = None
    dropped: int = Field(default=0, ge=0, le=15)  # low bits of a log's feature, before all else
    calendar: Calendar | None = None  # 16 bits cannot hold a date finely enough to give its parts, so each has an x

    @property
    def name(self) -> str:
        return entry_name(self.column, self.calendar)

    @property
    def other(self) -> int:
        """The code of a category that is not among `levels`."""
        return self.gap + 1

    def apply(self, column: Column) -> np.ndarray:
        if self.levels is not None:
            codes = {level: code for code, level in enumerate(self.levels)}
            return np.array([*(codes.get(level, self.other) for level in column.levels), self.gap])[column.values]
        with np.errstate(over="ignore"):
            values = self.calendar.apply(column.values) if self.calendar else column.values
            values = values - values % 2**self.dropped if self.dropped else values
            scaled = ((values - self.centre) * self.scale).clip(-LARGEST, LARGEST)
        return np.where(column.missing, self.gap, np.floor(scaled + 0.5)).astype(int)

    def whole(self) -> Self:
        """Nearly the same for a whole number, but with no fraction anywhere: ((value >> dropped) - centre) * factor."""
        needed = max(math.log2(_LEAST_FACTOR / self.scale), math.log2(abs(self.centre) / LARGEST + 1e-9))
        dropped = min(max(0, math.ceil(needed)), 15)
        step = 2**dropped
        centre = min(max(round((self.centre - (step - 1) / 2) / step), -LARGEST), LARGEST)
        factor = min(max(round(self.scale * step), 1), LARGEST)
        return self.model_copy(update={"centre": float(centre * step), "scale": factor / step, "dropped": dropped})

    @property
    def whole_terms(self) -> tuple[int, int, int]:
        """The `dropped`, the centre and the factor of `whole`."""
        return self.dropped, round(self.centre / 2**self.dropped), round(self.scale * 2**self.dropped)

    def fixed(self, scale: float, offset: float) -> Self:
        """For x = value * scale + offset."""
        gain, usual = self.scale / scale, self.centre * scale + offset
        given = f'with x = {scale:g} * value + {offset:g}, the column "{self.column}"'
        if not abs(usual) <= LARGEST:
            raise UsageError(f"{given} does not fit in 16 bits: its usual value, {self.centre:g}, is {usual:,.0f}.")
        if not 2**-8 <= abs(gain) < LARGEST + 0.5:
            coarse = "has too few steps" if abs(gain) > 1 else "does not fit in 16 bits"
            raise UsageError(f"{given} {coarse}. Its own scale is {self.scale:.3g}.")
        shift = min(14, max(0, math.floor(math.log2((2**14 - 1) / abs(gain)))))
        factor = round(gain * 2**shift)
        rescaling = Rescaling(factor=factor, offset=round((MIDDLE + 0.5) * 2**shift - usual * factor), shift=shift)
        gap = GAP if self.gap == GAP else round(usual)
        return self.model_copy(update={"centre": -offset / scale, "scale": scale, "gap": gap, "rescaling": rescaling})

    @property
    def span(self) -> tuple[float, float]:
        """The least and the greatest value that x can hold."""
        return self.centre - LARGEST / abs(self.scale), self.centre + LARGEST / abs(self.scale)
