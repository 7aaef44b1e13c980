"""The indicators and the units as the words that the exported C reads.

An indicator is two words: its place in x, and its code. A unit is a word for its shape and its first source, two for
its bias, a word for each connection, and a last one for its shift. A connection's low bits are its weight, and its
high bits say how far its source lies past the previous one. So dense and sparse units are stored alike, and narrower
weights leave room for longer skips. Weights of 0 bridge what is further.
"""

from collections.abc import Sequence
from itertools import count
from typing import Literal, NamedTuple

import numpy as np

from evoframe.networks.integer.input_codes import GAP
from evoframe.networks.integer.units import Shape, Unit

Bits = Literal[4, 5, 6, 7, 12]
WIDE: Bits = 12


def word_bits(bits: int) -> int:
    return 16 if bits == WIDE else 8


def skip_bits(bits: int) -> int:
    return word_bits(bits) - bits


def quantum(bits: int) -> int:
    """Weights are multiples of it. Narrow ones are read into the high bits of a byte, which lets a ramp be steep."""
    return 1 if bits == WIDE else 2 ** skip_bits(bits)


def levels(bits: int) -> int:
    """On each side of 0."""
    return 2 ** (bits - 1) - 1


def bias_shift(bits: int, biases: list[int]) -> int:
    """The low bits that every bias must do without."""
    return max(0, max(map(abs, biases)).bit_length() + 1 - 2 * word_bits(bits))


def codes_of(are_ramps: Sequence[bool]) -> list[int]:
    """For each shape. Only a ramp's has the bit 2, by which the C shifts the top of its values."""
    others = (code for code in count() if not (code & 2 and any(are_ramps)))
    return [2 if is_ramp else next(others) for is_ramp in are_ramps]


class Layout(NamedTuple):
    bits: int
    shape_bits: int
    start_shift: int  # A unit starts at a multiple of 2 to this power.

    @classmethod
    def of(cls, bits: int, codes: Sequence[int], values: int) -> "Layout":
        shape_bits = max(codes).bit_length()
        return cls(bits, shape_bits, max(0, (values - 1).bit_length() + shape_bits - word_bits(bits)))

    @property
    def longest_skip(self) -> int:
        return 2 ** skip_bits(self.bits) - 1

    def words(self, units: int, readers: np.ndarray, sources: np.ndarray) -> int:
        """Of the units, whose connections are given in order."""
        is_first = np.diff(readers, prepend=-1) > 0
        skips = np.where(is_first, sources % 2**self.start_shift, np.diff(sources, prepend=0))
        return 5 * units - int(is_first.sum()) + int(np.maximum(1, -(-skips // self.longest_skip)).sum())


class Program(NamedTuple):
    indicators: list[int]
    units: list[list[int]]
    codes: list[int]  # [shape]
    word_bits: int
    shape_bits: int
    start_shift: int
    bias_shift: int


def check(bits: int, units: Sequence[Unit]) -> None:
    step, dropped = quantum(bits), 2 ** bias_shift(bits, [unit.bias for unit in units])
    for unit in units:
        if unit.bias % dropped or any(w % step or abs(w) > step * levels(bits) for w in unit.weights):
            raise ValueError(f"an integer unit has a weight or a bias that {bits} bits cannot hold")


def _link(bits: int, skip: int, weight: int) -> int:
    return skip << bits | (weight + 2 ** (bits - 1) if bits == WIDE else weight // quantum(bits) % 2**bits)


def of(
    bits: int, indicators: Sequence[tuple[int, int]], shapes: Sequence[Shape], units: Sequence[Unit], values: int
) -> Program:
    codes = codes_of([shape.kind == "ramp" for shape in shapes])
    layout = Layout.of(bits, codes, values)
    size, dropped = 2 ** word_bits(bits), bias_shift(bits, [unit.bias for unit in units])
    longest, written = layout.longest_skip, []
    for unit in units:
        start = min(unit.sources, default=0) >> layout.start_shift
        words = [start << layout.shape_bits | codes[unit.shape], *divmod((unit.bias >> dropped) + size**2 // 2, size)]
        skips = np.diff([start << layout.start_shift, *unit.sources]).tolist()
        for skip, weight in zip(skips or [0], unit.weights or [0], strict=True):
            bridges = max(0, skip - 1) // longest
            words += [_link(bits, longest, 0)] * bridges + [_link(bits, skip - bridges * longest, weight)]
        written.append([*words, unit.shift])
    tests = [word for place, code in indicators for word in (place, size - 1 if code == GAP else code)]
    return Program(tests, written, codes, word_bits(bits), *layout[1:], dropped)
