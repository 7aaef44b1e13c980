"""Features of a log's windows. The search reads few of them, and a chip computes only those."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations
from typing import Annotated

from pydantic import Field

from evoframe.api import (
    Band,
    Channel,
    Delay,
    Difference,
    Feature,
    Magnitude,
    OneOrMore,
    Signal,
    Smooth,
    Statistic,
    hookimpl,
)

Offered = Iterator[tuple[str, Statistic]]
_NEIGHBOURS = 5  # A channel is compared with so many that follow it.
_BANDS_IN_ALL, _MOST_BANDS, _SAMPLES_FOR_A_BAND = 48, 32, 8


def _level(signal: Signal, length: int) -> Smooth:
    """Its mean over about the last quarter of a window."""
    return Smooth(of=signal, bits=max(1, length.bit_length() - 3))


def _change(signal: Signal, lag: int) -> Difference:
    return Difference(of=signal, other=Delay(of=signal, lag=lag))


def _size(signal: Signal, other: Signal | None = None) -> Statistic:
    """Sizes span orders of magnitude, and their logarithms let a network compare them by ratio."""
    return Statistic(of=signal, other=other, take="distance", log=True)


def _peak(signal: Signal, other: Signal | None = None) -> Statistic:
    return Statistic(of=signal, other=other, take="distance", reduce="max", log=True)


def _pairs(channels: Sequence[Channel]) -> list[tuple[int, int]]:
    return [pair for pair in combinations(range(len(channels)), 2) if pair[1] - pair[0] <= _NEIGHBOURS]


class _OfEachChannel(Feature):
    def offer(self, channels: Sequence[Channel], length: int) -> dict[str, Statistic]:
        return {f"{channel.column} {name}": own for channel in channels for name, own in self._of(channel, length)}

    @abstractmethod
    def _of(self, channel: Channel, length: int) -> Offered: ...


class Sums(_OfEachChannel):
    """A channel's sum, and its spread around its running mean."""

    name = "sums"

    def _of(self, channel: Channel, length: int) -> Offered:
        yield "sum", Statistic(of=channel)
        yield "spread", _size(channel, _level(channel, length))


class Extremes(_OfEachChannel):
    """A channel's highest and lowest value, and its furthest from its running mean."""

    name = "extremes"

    def _of(self, channel: Channel, length: int) -> Offered:
        level = _level(channel, length)
        yield "max", Statistic(of=channel, reduce="max")
        yield "min", Statistic(of=channel, reduce="min")
        yield "rise", Statistic(of=channel, other=level, reduce="max")
        yield "fall", Statistic(of=channel, other=level, reduce="min")
        yield "peak", _peak(channel, level)


class Changes(_OfEachChannel):
    """How far a channel moves over several lags, its largest step, and how much it bends."""

    name = "changes"
    lags: OneOrMore[Annotated[int, Field(ge=1, le=255)]] = [1, 2, 4, 8, 16]
    """In samples. Each keeps so many samples in RAM."""

    def _of(self, channel: Channel, length: int) -> Offered:
        for lag in self.lags:
            if 2 * lag <= length:
                yield f"change {lag}", _size(channel, Delay(of=channel, lag=lag))
        yield "jump", _peak(channel, Delay(of=channel, lag=1))
        yield "bend", _size(step := _change(channel, 1), Delay(of=step, lag=1))


class Crossings(_OfEachChannel):
    """How seldom a channel crosses its running mean or turns, and how often it rises or lies above that mean."""

    name = "crossings"

    def _of(self, channel: Channel, length: int) -> Offered:
        level = _level(channel, length)
        for name, signal in ("crossings", Difference(of=channel, other=level)), ("turns", _change(channel, 1)):
            yield name, Statistic(of=signal, other=Delay(of=signal, lag=1), take="agreement")
        yield "above", Statistic(of=channel, other=level, take="above")
        for lag in 1, 4:
            yield f"rising {lag}", Statistic(of=channel, other=Delay(of=channel, lag=lag), take="above")


class Parts(_OfEachChannel):
    """A channel's sum over each part of the window, for its course in time."""

    name = "parts"
    count: int = Field(4, ge=2, le=16)
    """The number of parts."""

    def _of(self, channel: Channel, length: int) -> Offered:
        for number in range(count := min(self.count, length)):
            yield f"part {number + 1}", Statistic(of=channel, part=(16 * number // count, 16 * (number + 1) // count))


class Agreement(Feature):
    """How often two channels move or swing the same way, which of them leads, and how much they all move."""

    name = "agreement"

    def offer(self, channels: Sequence[Channel], length: int) -> dict[str, Statistic]:
        moves: list[Signal] = [_change(channel, 4) for channel in channels]
        swings: list[Signal] = [Difference(of=channel, other=_level(channel, length)) for channel in channels]
        kinds = {"moves with": (moves, moves), "swings with": (swings, swings), "leads": (swings, moves)}
        offered = {
            f"{channels[a].column} {verb} {channels[b].column}": Statistic(of=own[a], other=others[b], take="agreement")
            for a, b in _pairs(channels)
            for verb, (own, others) in kinds.items()
        }
        if 1 < len(channels) <= 2 * _NEIGHBOURS:
            motion = reduce(lambda one, other: Magnitude(of=one, other=other), swings)
            offered |= {"all channels' motion": _size(motion), "all channels' peak": _peak(motion)}
        return offered


class Contrasts(Feature):
    """How often two channels share a sign, how often one is the higher, and how far they lie apart."""

    name = "contrasts"

    def offer(self, channels: Sequence[Channel], length: int) -> dict[str, Statistic]:
        return {
            f"{channels[a].column} {words} {channels[b].column}": statistic
            for a, b in _pairs(channels)
            for words, statistic in self._of(channels[a], channels[b])
        }

    def _of(self, one: Channel, other: Channel) -> Offered:
        """They need no filter, so they are the cheapest that tell of two channels."""
        yield "has the sign of", Statistic(of=one, other=other, take="agreement")
        yield "exceeds", Statistic(of=one, other=other, take="above")
        yield "apart from", _size(one, other)
        yield "most over", Statistic(of=one, other=other, reduce="max")
        yield "least over", Statistic(of=one, other=other, reduce="min")


class Bands(Feature):
    """A channel's energy and peak in each octave, and its energy in equal bands. Names give cycles per sample."""

    name = "bands"
    octaves: int = Field(6, ge=0, le=8)
    """From the highest down, as far as a window holds a cycle."""
    count: int | None = Field(None, ge=0, le=128)
    """Of the equal bands. By default one for 8 samples of a window, up to 32, and fewer for more channels."""

    def offer(self, channels: Sequence[Channel], length: int) -> dict[str, Statistic]:
        usual = min(length // _SAMPLES_FOR_A_BAND, _MOST_BANDS, _BANDS_IN_ALL // len(channels))
        count, offered = usual if self.count is None else self.count, dict[str, Statistic]()
        for channel in channels:
            for octave in range(self.octaves):
                if (middle := 0.35 / 2**octave) * length >= 1:
                    band, name = _band(channel, middle, 1 + octave), f"{channel.column} octave {middle:.2g}"
                    offered |= {name: _size(band), f"{name} peak": _peak(band)}
            for middle in ((number + 0.5) / count / 2 for number in range(count)):
                bits = max(1, round(math.log2(count)) - 1)
                offered[f"{channel.column} band {middle:.3f}"] = _size(_band(channel, middle, bits))
        return offered


def _band(signal: Signal, cycles: float, bits: int) -> Band:
    """Damping raises a resonator's frequency, which the root undoes."""
    return Band(
        of=signal, pitch=max(1, round(256 * math.sin(math.pi * cycles) * math.sqrt(1 - 2**-bits / 2))), bits=bits
    )


@hookimpl
def evoframe_features() -> list[type[Feature]]:
    return [Sums, Extremes, Changes, Crossings, Parts, Agreement, Contrasts, Bands]
