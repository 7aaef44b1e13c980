"""The units of an integer network, and what they do with their sums."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from evoframe.networks.integer.input_codes import MIDDLE
from evoframe.preparation.steps import Stored

TOP = 65535  # of a value
ON = 16384  # an indicator, and just above a ramp's top, so that they vary about as much as other values do
Value = Annotated[int, Field(ge=0, le=TOP)]


class Shape(Stored):
    """What a unit does with its shifted sum: limit it to 0..TOP, or fold it into that range; and then shape it."""

    kind: Literal["clip", "ramp", "parabolas", "table"]
    folds: bool = False
    heights: tuple[Value, ...] = ()  # of a table, at the ends of 64 or 256 equal segments

    @model_validator(mode="after")
    def _check_heights(self) -> Self:
        if len(self.heights) not in ((65, 257) if self.kind == "table" else (0,)):
            raise ValueError("a table has 65 or 257 heights, and any other shape has none")
        if self.folds and self.kind not in ("parabolas", "table"):
            raise ValueError("only parabolas and tables fold")
        return self

    @property
    def top(self) -> int:
        return {"ramp": ON - 1, "parabolas": TOP // 2}.get(self.kind, TOP)

    @property
    def segment_bits(self) -> int:
        return 17 - len(self.heights).bit_length()

    def apply(self, sums: np.ndarray) -> np.ndarray:
        values = np.where(sums & (TOP + 1), ~sums, sums) & TOP if self.folds else sums.clip(0, TOP)
        if self.kind == "parabolas":
            rise = np.square(np.minimum(values, TOP - values)) >> 16
            return np.where(values < MIDDLE, rise, self.top - rise)
        if self.kind == "table":
            heights, length = np.array(self.heights), 1 << self.segment_bits
            segment, along = np.divmod(values, length)
            return (heights[segment] * (length - along) + heights[segment + 1] * along) // length
        return np.minimum(values, self.top)


class Unit(Stored):
    shape: int = Field(ge=0)  # its place in `shapes`
    shift: int = Field(ge=0, le=14)
    bias: int
    sources: tuple[int, ...]  # rising; the values are the numbers, then the indicators, then the units
    weights: tuple[int, ...]
