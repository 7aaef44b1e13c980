"""All that a model must know to turn a log into the columns that it reads."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Self

import numpy as np
from pydantic import Field, model_validator

from evoframe import limits
from evoframe.errors import UsageError
from evoframe.preparation.logs.signals import LARGEST, Channel
from evoframe.preparation.logs.statistics import Statistic, computed, signals_of
from evoframe.preparation.profile import Profile
from evoframe.preparation.steps import Stored
from evoframe.tables.messages import counted, literal, quoted
from evoframe.tables.table import Column, ColumnKind, Table

if TYPE_CHECKING:
    from evoframe.preparation.logs.cutting import Stretches

_WINDOWS_AT_ONCE, _SAMPLES_AT_ONCE = 2048, 1 << 21
_ENDS = {16: (-(2**15), 2**15 - 1), 32: (1 - 2**30, 2**30 - 1)}  # of a sample of so many bits
_OTHER_RATE = 1.25  # times as fast or as slow


class Sensor(Stored):
    """A column's value * scale + offset, rounded, is the sensor's integer."""

    scale: float = 1.0
    offset: float = 0.0
    # Integers of more than 16 bits become (integer >> shift) - centre.
    shift: int = Field(default=0, ge=0, le=17)
    centre: int = Field(default=0, gt=-(2**30), lt=2**30)
    profile: Profile = Profile()

    @classmethod
    def of(cls, column: Column, scaling: tuple[float, float] | None) -> Self:
        profile = Profile.of(column).model_copy(update={"gaps": True})  # A gap only ends a stretch.
        ends = np.array(profile.range or (0, 0))
        scale, offset = scaling or (_usual_scale(column, float(np.abs(ends).max())), 0.0)
        low, high = np.sort(np.floor(ends * scale + offset + 0.5))
        if max(-low, high) >= 2**30 or (low == high and np.ptp(ends)):
            fault = "does not fit in 31 bits" if low < high else "is the same whole number throughout"
            raise UsageError(f"with a `scaling` of {literal([scale, offset])}, {quoted(column.name)} {fault}.")
        if low >= -LARGEST - 1 and high <= LARGEST:
            return cls(scale=scale, offset=offset, profile=profile)
        shift = max(0, int(high - low).bit_length() - 15)  # with room for new values on both sides
        return cls(scale=scale, offset=offset, shift=shift, centre=int(low + high) >> shift + 1, profile=profile)

    @property
    def is_wide(self) -> bool:
        return bool(self.shift or self.centre)


def _usual_scale(column: Column, largest: float) -> float:
    """The power of ten that makes the values whole or, if 16 bits have no room for that, the largest round number."""
    if largest < 2**30 and not (column.values % 1 > 0).any():
        return 1.0
    room, values = LARGEST / 2 / max(largest, 1e-290), column.values[:: 1 + len(column.values) // 100_000]
    highest = math.floor(math.log10(room))
    for scale in (10.0**power for power in range(1, highest + 1)):
        if not (np.abs(values * scale - np.rint(values * scale)) > 1e-6 * scale * largest).any():
            return scale
    return max(scale for digit in (1, 2, 5) if (scale := float(f"{digit}e{highest}")) <= room or digit == 1)


class Windows(Stored):
    length: int = Field(ge=2, le=limits.WINDOW.most)
    hop: int = Field(ge=1, lt=2**30)
    recording: dict[str, ColumnKind] = {}
    time: dict[str, ColumnKind] = {}  # one column at most
    step: float | None = None  # in that column, from one sample to the next; seconds for a date
    channels: dict[str, Sensor] = Field(min_length=1)
    features: dict[str, Statistic]

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        for signal in signals_of(self.features.values()):
            if isinstance(signal, Channel) and signal.column not in self.channels:
                raise ValueError(f"a feature reads {quoted(signal.column)}, which is no channel")
        return self

    @property
    def sample_bits(self) -> int:
        return 32 if any(sensor.is_wide for sensor in self.channels.values()) else 16

    def integers(self, channel: str, values: np.ndarray) -> np.ndarray:
        """As the sensor gives them."""
        sensor, ends = self.channels[channel], _ENDS[self.sample_bits]
        with np.errstate(over="ignore"):
            return np.floor(values * sensor.scale + sensor.offset + 0.5).clip(*ends).astype(np.int32)

    def _signal(self, channel: str, values: np.ndarray) -> np.ndarray:
        integers, sensor = self.integers(channel, values), self.channels[channel]
        if self.sample_bits == 16:
            return integers
        return ((integers >> sensor.shift) - sensor.centre).clip(-LARGEST, LARGEST)

    def rows_of(self, stretches: "Stretches", starts: np.ndarray) -> Iterator[np.ndarray]:
        """[sample, window] of the windows that start at these places, some at a time."""
        step = min(_WINDOWS_AT_ONCE, _SAMPLES_AT_ONCE // self.length)
        for first in range(0, len(starts), step):
            yield stretches.rows[np.arange(self.length)[:, None] + starts[first : first + step]]

    def columns(
        self, log: Mapping[str, Column], stretches: "Stretches", starts: np.ndarray, names: Sequence[str]
    ) -> list[Column]:
        """These features."""
        limits.FEATURE_CELLS.check(len(starts) * len(names))
        statistics, done = [self.features[name] for name in names], 0
        read = {signal.column for signal in signals_of(statistics) if isinstance(signal, Channel)}
        columns = [Column(name, "numeric", np.empty(len(starts))) for name in names]
        for rows in self.rows_of(stretches, starts):
            channels = {name: self._signal(name, log[name].values[rows]) for name in read}
            for column, values in zip(columns, computed(statistics, channels), strict=True):
                column.values[done : done + len(values)] = values
            done += rows.shape[1]
        return columns

    def stretches(self, log: Table) -> "Stretches":
        """Of a new log, which may lack the columns of its recordings and its time."""
        from evoframe.preparation.logs.cutting import stretches_of

        columns = {column.name: column for column in log.columns}
        recording, time = (
            [columns[name] for name in names if name in columns] for names in (self.recording, self.time)
        )
        found = stretches_of([columns[name] for name in self.channels], recording, next(iter(time), None))
        if found.step and self.step and not 1 / _OTHER_RATE < found.step / self.step < _OTHER_RATE:
            raise UsageError(
                f"{log.source}: by {quoted(time[0].name)}, its samples are {found.step:.3g} apart, but in training "
                f"they were {self.step:.3g} apart. Resample it or, if only the unit differs, convert that column."
            )
        return found

    def starts(self, stretches: "Stretches", source: str) -> tuple[np.ndarray, np.ndarray]:
        """As `Stretches.windows`, of which there must be one."""
        if (longest := stretches.sizes.max(initial=0)) < self.length:
            raise UsageError(
                f"{source} has no window of {self.length:,} samples. Between the ends of recordings, gaps in time and "
                f"empty cells it has at most {counted(int(longest), 'sample')}."
            )
        return stretches.windows(self.length, self.hop)

    def table(self, log: Table, names: Collection[str]) -> tuple[Table, np.ndarray]:
        """These features of a new log's windows, and the row of the log with which each window ends."""
        stretches = self.stretches(log)
        _, starts = self.starts(stretches, log.source)
        starts = starts[stretches.rows[starts + self.length - 1].argsort()]
        ends = stretches.rows[starts + self.length - 1]
        by_name = {column.name: column for column in log.columns}
        columns = self.columns(by_name, stretches, starts, list(names))
        return Table(log.source, tuple(columns), log.lines[ends], notices=log.notices, header=log.header), ends
