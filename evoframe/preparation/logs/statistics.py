"""A feature as data: one integer for a window, which a chip can update sample by sample."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from evoframe.preparation.logs.signals import Channel, Signal
from evoframe.preparation.steps import Stored

SIXTEENTHS = 16
OCTAVE_BITS = 10
STARTS = {"max": -65536, "sum": 0, "min": 65536}  # the results for a part with no sample


class Statistic(Stored):
    """It takes a number from each sample, and reduces those of a window to one. Without `other`, that is 0."""

    of: Signal
    other: Signal | None = None
    # of - other; its size; 1 where it is positive; or the product of the two signs
    take: Literal["difference", "distance", "above", "agreement"] = "difference"
    reduce: Literal["sum", "max", "min"] = "sum"
    part: tuple[int, int] = (0, SIXTEENTHS)  # from and to, in sixteenths of the window
    log: bool = False  # about 1024 * log2(1 + the result); 0 for a negative one

    @model_validator(mode="after")
    def _check_the_part(self) -> Self:
        if not 0 <= self.part[0] < self.part[1] <= SIXTEENTHS:
            raise ValueError(f"a part is two rising numbers from 0 to {SIXTEENTHS}")
        return self

    @property
    def sources(self) -> tuple[Signal, ...]:
        return (self.of, self.other) if self.other else (self.of,)

    def apply(self, values: np.ndarray, others: np.ndarray | None = None) -> np.ndarray:
        """From int32[sample, window]."""
        part = slice(*(-(-end * len(values) // SIXTEENTHS) for end in self.part))
        taken, other = values[part], 0 if others is None else others[part]
        match self.take:
            case "difference":
                taken = taken - other
            case "distance":
                taken = np.abs(taken - other)
            case "above":
                taken = taken > other
            case "agreement":
                taken = np.sign(taken * other)
        result = getattr(taken.astype(np.int32, copy=False), self.reduce)(0, initial=STARTS[self.reduce])
        return _logarithm(result) if self.log else result


def _logarithm(values: np.ndarray) -> np.ndarray:
    """Straight between the powers of two."""
    fraction, exponent = np.frexp(values.clip(0) + 1)
    return (exponent - 2 << OCTAVE_BITS) + (fraction * 2 ** (OCTAVE_BITS + 1)).astype(np.int64)


def signals_of(readers: Iterable[Statistic | Signal]) -> list[Signal]:
    """All that they need, each once and after its own sources."""
    found: dict[Signal, None] = {}
    for reader in readers:
        for source in reader.sources:
            if source not in found:
                found |= dict.fromkeys([*signals_of([source]), source])
    return list(found)


def computed(statistics: Sequence[Statistic], channels: Mapping[str, np.ndarray]) -> list[np.ndarray]:
    """[statistic][window], from each channel's int32[sample, window]."""
    readers = Counter(source for reader in (*statistics, *signals_of(statistics)) for source in reader.sources)
    kept: dict[Signal, np.ndarray] = {}

    def values(signal: Signal) -> np.ndarray:
        if isinstance(signal, Channel):
            return channels[signal.column]
        if signal not in kept:
            kept[signal] = signal.apply(*map(values, signal.sources))
        readers[signal] -= 1
        return kept[signal] if readers[signal] else kept.pop(signal)

    return [statistic.apply(*map(values, statistic.sources)) for statistic in statistics]
