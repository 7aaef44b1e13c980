"""What was decided about the way a column is written. A model keeps it, and reads new rows by it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

import numpy as np


@dataclass(frozen=True)
class Notation:
    """None is for what the column left open, and for what an older model did not record."""

    decimal: Literal[".", ","] | None = None
    thousands: bool | None = None  # the other mark groups them
    mixed_units: bool | None = None  # numbers in other units are gaps
    # What 45:10 is beside 1:02:30. Otherwise all times are "short", like the first, or "long".
    clock: Literal["hours", "minutes", "short", "long"] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    date_numbers: bool | None = None  # plain numbers are years or spreadsheet serials
    zone: Literal["none", "utc", "offset"] | None = None


class Learnt(Protocol):
    """What a model knows of a training column."""

    @property
    def unit(self) -> str: ...
    @property
    def range(self) -> tuple[float, float] | None: ...
    @property
    def notation(self) -> Notation: ...


class Parsed(NamedTuple):
    values: np.ndarray  # [level] NaN if it does not fit
    notation: Notation
    unit: str = ""
    misfits: Mapping[str, str] = {}  # level: why this number or time does not fit the others
