"""Features of a log as the tables that the exported C steps through for each sample, and what that costs.

A signal is three words: its kind and its bits, the place of its source, and a second source, a lag or a pitch. A
statistic is four: its flags, the places of its two sources, and its part. Place 0 holds 0, and the channels follow.
`python -m benchmarks.devices.stream_prices` measures the prices, and must be run after any change to the C.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from evoframe.networks.integer.flash_estimate import Footprint
from evoframe.preparation.logs.signals import Band, Channel, Delay, Difference, Magnitude, Signal, Smooth
from evoframe.preparation.logs.statistics import SIXTEENTHS, Statistic, signals_of
from evoframe.preparation.logs.windows import Windows

TAKES, REDUCES = ("difference", "distance", "above", "agreement"), ("max", "sum", "min")
# Bytes of code, once for each part that is there at all. With arm-none-eabi-gcc 12.2, and a margin.
FLASH = {
    "base": 53,
    "features": 185,
    "more features": 77,
    "signals": 65,
    "three features": 3,
    "three signals": 4,
    "more kinds": 9,
    "delay": 67,
    "difference": 13,
    "band": 83,
    "smooth": 36,
    "magnitude": 37,
    "distance": 16,
    "above": 8,
    "agreement": 22,
    "extremes": 25,
    "part": 29,
    "log": 37,
    "overlap": 33,
    "wide samples": 36,
    "large state": 7,
}
# For each sample of each window, and each time that the part is there.
INSTRUCTIONS = {
    "base": 10,
    "channels": 12,
    "features": 21,
    "signals": 38,
    "delay": 22,
    "band": 40,
    "smooth": 6,
    "tests": 4,
}
_STACK = 124  # bytes, besides the signals


class Price(NamedTuple):
    """Of a feature and its signals, without the code that all features share."""

    flash: int
    ram: int
    instructions: int  # for each sample


class StreamOutline(NamedTuple):
    """All that the prices depend on."""

    windows: Windows
    counts: Mapping[str, int]  # of what `_needs` names; 0 for the rest

    @property
    def open_windows(self) -> int:
        """Each of those that overlap has its own state."""
        return -(-self.windows.length // self.windows.hop)

    @property
    def places(self) -> int:
        return 1 + len(self.windows.channels) + self.counts["signals"]

    @property
    def word_bits(self) -> int:
        return 8 if self.places <= 256 else 16

    @property
    def kept(self) -> int:
        """The bytes that an open window keeps of its samples."""
        return 4 * self.counts["cells"] + 2 * self.counts["past"]

    def around(self, flash: int, values: int) -> Footprint:
        """With a network of so much flash and so many values, which take the place of the window that has ended."""
        window = 4 + 4 * -(-max(self.kept, 2 * values) // 4)
        return Footprint(flash + self.flash, 8 + self.open_windows * window + _STACK + 2 * self.places)

    def parts(self) -> dict[str, bool]:
        counts, has_features = self.counts, self.counts["features"] > 0
        return {part: counts[part] > 0 for part in FLASH} | {
            "base": True,
            "more features": counts["features"] > 1,
            "three features": counts["features"] > 2,
            "three signals": counts["signals"] > 2,
            "more kinds": sum(counts[kind] > 0 for kind in Stream.KINDS) > 1,
            "extremes": counts["max"] + counts["min"] > 0,
            "overlap": self.open_windows > 1,
            "wide samples": has_features and self.windows.sample_bits > 16,
            "large state": self.open_windows * self.kept > 240,  # An instruction holds only small offsets.
        }

    @property
    def tables(self) -> int:
        counts, narrowing = self.counts, 8 * len(self.windows.channels) * self.parts()["wide samples"]
        return (
            (3 * counts["signals"] + 4 * counts["features"]) * self.word_bits // 8 + 4 * counts["features"] + narrowing
        )

    @property
    def flash(self) -> int:
        return self.tables + sum(FLASH[part] for part, is_there in self.parts().items() if is_there)

    @property
    def price(self) -> Price:
        idle = self._replace(counts=Counter()).instructions
        return Price(self.tables, self.open_windows * self.kept + 2 * self.counts["signals"], self.instructions - idle)

    def steps(self) -> dict[str, int]:
        """How often each part runs for a sample of one window."""
        counts, parts = self.counts, self.parts()
        tests = sum(parts[part] for part in ("distance", "above", "agreement", "extremes", "part"))
        own = {
            "base": 1,
            "channels": len(self.windows.channels) * parts["features"],
            "calls": parts["features"],
            "tests": tests * counts["features"],
        }
        return {part: own[part] if part in own else counts[part] for part in INSTRUCTIONS}

    @property
    def instructions(self) -> int:
        """About so many for each sample, on a Cortex-M0 and without the network."""
        each = sum(INSTRUCTIONS[part] * count for part, count in self.steps().items())
        return round(each * self.windows.length / self.windows.hop)


def _needs(step: Signal | Statistic) -> Counter[str]:
    """The parts of the code that it runs, and the 32-bit `cells` and the 16-bit `past` values that it keeps."""
    if isinstance(step, Statistic):
        flags = {"log": int(step.log), "part": int(step.part != (0, SIXTEENTHS))}
        return Counter({"features": 1, "cells": 1, step.reduce: 1} | flags | {step.take: int(step.take != TAKES[0])})
    past = 2 ** (step.lag - 1).bit_length() if isinstance(step, Delay) else 0
    return Counter({"signals": 1, step.signal: 1, "cells": {"smooth": 1, "band": 2}.get(step.signal, 0), "past": past})


def _computed(statistics: Iterable[Statistic]) -> list[Signal]:
    return [signal for signal in signals_of(statistics) if not isinstance(signal, Channel)]


class Stream:
    """For the features of these names, in their order."""

    KINDS = ("delay", "difference", "band", "smooth", "magnitude")

    def __init__(self, windows: Windows, names: Iterable[str]) -> None:
        self.names = list(names)
        self._statistics = [windows.features[name] for name in self.names]
        self._signals = _computed(self._statistics)
        self.outline = StreamOutline(windows, sum(map(_needs, [*self._signals, *self._statistics]), Counter()))
        given = [None, *(Channel(column=name) for name in windows.channels)]
        self._places = {signal: place for place, signal in enumerate([*given, *self._signals])}

    def price(self, name: str) -> Price:
        return Stream(self.outline.windows, [name]).outline.price

    @property
    def signal_words(self) -> list[tuple[int, int, int]]:
        return list(map(self._words, self._signals))

    @property
    def statistic_words(self) -> list[tuple[int, int, int, int]]:
        """The low four bits of the flags are free."""
        return [
            (
                TAKES.index(own.take) << 6 | REDUCES.index(own.reduce) << 4,
                *(self._places[own.of], self._places[own.other]),
                own.part[0] << 4 | own.part[1] - own.part[0] - 1,
            )
            for own in self._statistics
        ]

    def _words(self, signal: Signal) -> tuple[int, int, int]:
        match signal:
            case Delay(lag=last):
                bits = (last - 1).bit_length()
            case Smooth(bits=bits):
                last = 0
            case Band(bits=bits, pitch=last):
                pass
            case Difference(other=other) | Magnitude(other=other):
                bits, last = 0, self._places[other]
        return self.KINDS.index(signal.signal) << 4 | bits, self._places[signal.sources[0]], last


class Bank:
    """The outline of any choice among these features, quickly enough for a search."""

    def __init__(self, windows: Windows, names: Sequence[str]) -> None:
        statistics = [windows.features[name] for name in names]
        steps = {step: place for place, step in enumerate(dict.fromkeys([*statistics, *_computed(statistics)]))}
        self._windows, self._counted = windows, list(dict.fromkeys([*FLASH, "max", "min", "cells", "past"]))
        self._counts = np.array([[_needs(step)[name] for name in self._counted] for step in steps], float)
        self._takes = np.zeros((len(names), len(steps)), bool)  # [feature, step]
        for takes, statistic in zip(self._takes, statistics, strict=True):
            takes[[steps[step] for step in (statistic, *_computed([statistic]))]] = True

    def outline(self, chosen: np.ndarray) -> StreamOutline:
        counts = (self._takes[chosen].any(0) @ self._counts).astype(int).tolist()
        return StreamOutline(self._windows, dict(zip(self._counted, counts, strict=True)))

    def by_worth(self, harms: np.ndarray) -> list[int]:
        """The features that have a finite harm, from the least for the RAM that their going would free."""
        cells, past, signals = (self._counts[:, self._counted.index(n)] for n in ("cells", "past", "signals"))
        ram = self.outline(np.arange(0)).open_windows * (4 * cells + 2 * past) + 2 * signals
        left, order = np.flatnonzero((harms > 0) & (harms < np.inf)), list[int]()
        while len(left):
            takes = self._takes[left]
            worths = harms[left] / (takes @ (ram / takes.sum(0).clip(1)))  # A signal's readers share its price.
            going = worths.argsort(kind="stable")[: 1 + len(left) // 16]
            order, left = [*order, *left[going]], np.delete(left, going)
        return order

    def kinds(self) -> list[np.ndarray]:
        """For each part of the code that only some features need, bool[feature] which those are."""
        needs = dict(zip(self._counted, (self._takes @ self._counts > 0).T, strict=True))
        needs["extremes"] = needs["max"] | needs["min"]
        return [needs[part] for part in FLASH if needs[part].any() and not needs[part].all()]

    def prices(self) -> list[Price]:
        return [self.outline(np.array([feature])).price for feature in range(len(self._takes))]
