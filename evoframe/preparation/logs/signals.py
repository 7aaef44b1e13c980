"""The closed set of signals. Each has a 16-bit integer for every sample of a window, and looks at no other window."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from evoframe.preparation.steps import Stored

LARGEST = 32767
FINE_BITS = 3  # A filter's state has so many more than its signal.
# Of a resonator's `band`. It turns `low` back once (low - value) * pitch is 2^28, so that product stays below 2^31.
LARGEST_STATE = 2**21


class Channel(Stored):
    """A column of the log, as the sensor's integers."""

    signal: Literal["channel"] = "channel"
    column: str

    @property
    def sources(self) -> tuple["Signal", ...]:
        return ()


class _Filter(Stored):
    of: "Signal"

    @property
    def sources(self) -> tuple["Signal", ...]:
        return (self.of,)


class Delay(_Filter):
    """The value `lag` samples ago, or the window's first."""

    signal: Literal["delay"] = "delay"
    lag: int = Field(ge=1, le=255)

    def apply(self, values: np.ndarray) -> np.ndarray:
        return _limited(values[(np.arange(len(values)) - self.lag).clip(0)])


class Smooth(_Filter):
    """A running mean over about 2^`bits` samples. It starts at the window's first."""

    signal: Literal["smooth"] = "smooth"
    bits: int = Field(ge=1, le=14)

    def apply(self, values: np.ndarray) -> np.ndarray:
        smooth = np.empty_like(values)
        state = values[0] << 14
        for time, value in enumerate(values):
            state += (value << 14) - state >> self.bits
            smooth[time] = state >> 14
        return _limited(smooth)


class Band(_Filter):
    """What a resonator lets through. It loses 2^-`bits` of its energy at each sample, so more bits make it narrower."""

    signal: Literal["band"] = "band"
    pitch: int = Field(ge=1, le=255)  # 256 * sin(pi * cycles per sample)
    bits: int = Field(ge=1, le=8)

    def apply(self, values: np.ndarray) -> np.ndarray:
        passed = np.empty_like(values)
        low, band = values[0] << FINE_BITS, np.zeros_like(values[0])
        for time, value in enumerate(values << FINE_BITS):
            band = _limited(band + ((value - low) * self.pitch >> 7) - (band >> self.bits), LARGEST_STATE)
            low += band * self.pitch >> 7
            passed[time] = band
        return _limited(passed >> self.bits + FINE_BITS - 1)


class _Pair(Stored):
    of: "Signal"
    other: "Signal"

    @property
    def sources(self) -> tuple["Signal", ...]:
        return self.of, self.other


class Difference(_Pair):
    """of - other."""

    signal: Literal["difference"] = "difference"

    def apply(self, values: np.ndarray, others: np.ndarray) -> np.ndarray:
        return _limited(values - others)


class Magnitude(_Pair):
    """Within 12% of sqrt(of^2 + other^2): the larger size, and half of the smaller."""

    signal: Literal["magnitude"] = "magnitude"

    def apply(self, values: np.ndarray, others: np.ndarray) -> np.ndarray:
        values, others = np.abs(values), np.abs(others)
        return _limited(np.maximum(values, others) + (np.minimum(values, others) >> 1))


Signal = Annotated[Channel | Delay | Smooth | Band | Difference | Magnitude, Field(discriminator="signal")]


def _limited(values: np.ndarray, most: int = LARGEST) -> np.ndarray:
    return values.clip(np.int32(-most), np.int32(most))
