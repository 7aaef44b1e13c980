"""The flash that an export in integers takes on a Cortex-M0, known without a compiler.

The tables are counted exactly. The code depends only on which parts a network has, and each part has a price in bytes.
`python -m benchmarks.devices.prices` measures them, and must be run after any change to the C.
"""

from collections.abc import Sequence
from typing import NamedTuple

from evoframe.networks.integer import program
from evoframe.networks.integer.units import Shape

# With arm-none-eabi-gcc 12.2, and a margin.
PRICES = {
    "base": 109,
    "wide": 13,
    "numbers": 7,
    "more numbers": 10,
    "places": 2,
    "more places": 12,
    "places and rescalings": 14,
    "indicators": 10,
    "more indicators": 19,
    "more units": 9,
    "gaps": 20,
    "gaps and indicators": 21,
    "rescalings": 37,
    "more rescalings": 39,
    "numbers and indicators": 7,
    "shapes": 21,
    "three shapes": 9,
    "parabolas": 17,
    "folds": 38,
    "tables": 44,
    "threshold": 8,
    "highest": 22,
    "cheapest": 60,
    "30 values": 4,
    "125 values": 9,
    "250 values": 28,
    "30 inputs": 1,
    "125 inputs": 4,
}
RESCALING = 12  # bytes of its table
_STACK = 72  # bytes, besides the values


def bytes_of_a_place(columns: int) -> int:
    return 1 if columns <= 256 else 2


class Footprint(NamedTuple):
    """At least the bytes that an export takes on a Cortex-M0."""

    flash: int
    ram: int


class Outline(NamedTuple):
    """All that the size depends on, but the units' words."""

    bits: int
    numbers: int
    indicators: int
    units: int
    shapes: Sequence[Shape]
    rule: str  # of the decision
    tests_gaps: bool
    place_bytes: int = 0  # for each number, if a table gives its place in x
    rescalings: int = 0
    costs: int = 0

    @property
    def values(self) -> int:
        return self.numbers + self.indicators + self.units

    @property
    def ram(self) -> int:
        return _STACK + 2 * self.values

    def parts(self) -> dict[str, int]:
        """How often the code has each."""
        kinds = [shape.kind for shape in self.shapes]
        return {
            "base": 1,
            "wide": self.bits == program.WIDE,
            "numbers": self.numbers > 0,
            "more numbers": self.numbers > 1,
            "places": self.place_bytes > 0 and self.numbers > 0,
            "more places": self.place_bytes > 0 and self.numbers > 1,
            "places and rescalings": self.place_bytes > 0 and self.rescalings > 0,
            "indicators": self.indicators > 0,
            "more indicators": self.indicators > 1,
            "more units": self.units > 1,
            "gaps": self.tests_gaps,
            "gaps and indicators": self.tests_gaps and self.indicators > 1,
            "rescalings": self.rescalings > 0,
            "more rescalings": self.rescalings > 1,
            "numbers and indicators": self.numbers > 0 and self.indicators > 0,
            "shapes": len(kinds) > 1,
            "three shapes": len(kinds) > 2,
            "parabolas": "parabolas" in kinds,
            "folds": sum(shape.folds for shape in self.shapes),
            "tables": kinds.count("table"),
            "threshold": self.rule in ("at_least", "below"),
            "highest": self.rule == "highest",
            "cheapest": self.rule == "cheapest",
            # An instruction holds only small offsets.
            "30 values": self.values > 30,
            "125 values": self.values > 125,
            "250 values": self.values > 250,
            "30 inputs": self.numbers + self.indicators > 30,
            "125 inputs": self.numbers + self.indicators > 125,
        }

    def tables(self, words: int) -> int:
        heights = sum(len(shape.heights) for shape in self.shapes)
        word = program.word_bits(self.bits) // 8
        inputs = self.place_bytes * self.numbers + 2 * word * self.indicators + RESCALING * self.rescalings
        return inputs + word * words + 2 * (heights + self.costs)

    def bytes(self, words: int) -> int:
        return self.tables(words) + sum(PRICES[part] * count for part, count in self.parts().items())
