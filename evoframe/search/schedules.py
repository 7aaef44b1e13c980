"""The size to which each generation's genomes are cut."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import ClassVar

_LARGE = 500  # Above this size there are many connections to spare, and a step can be longer.
_LONG_STEP, _STEP = 0.6, 0.75
NEAR_THE_CAP, _GENERATIONS_NEAR_THE_CAP = 2.5, 2
_ROUNDS, _ROUNDS_UNDER_A_CAP = 4, 10
_ROOM = 1.3  # times the size, so that new connections can train before they must displace old ones


@dataclass(frozen=True)
class Ladder:
    """A small network learns best by shrinking from a large one.

    So sizes go down the rungs, and then come rounds at the best size: one generation with room to grow, and one cut
    back. The plan depends on no budget, so a longer search begins alike.
    """

    changes: ClassVar[bool] = True
    top: int
    outputs: int
    cap: int | None
    first: int  # the size of the first generation

    def below(self, largest: int) -> "Ladder":
        """Starting no higher than the largest genome of the first generation."""
        return replace(self, top=min(self.top, largest))

    @cached_property
    def descent(self) -> list[int]:
        """The size of each generation on the way down."""
        return [size for size in self._rungs(self.top) for _ in range(self._generations_at(size))]

    @property
    def generations(self) -> int:
        return 1 + len(self.descent) + 2 * (_ROUNDS if self.cap is None else _ROUNDS_UNDER_A_CAP)

    def size(self, generation: int, best: int) -> int:
        """From the second generation on. `best` is the size of the best candidate so far."""
        if (step := generation - 2) < len(self.descent):
            return self.descent[step]
        size = self.cap if self.cap is not None and 2 * best > self.cap else best
        return size if (step - len(self.descent)) % 2 else ceil(_ROOM * size)

    def untried(self, generation: int, size: int) -> list[int]:
        """The rungs from this size down, if a search that ends in this generation has not come down them."""
        return list(self._rungs(size)) if generation <= len(self.descent) else []

    def _rungs(self, size: int) -> Iterator[int]:
        """Down to about one connection for each output. None passes over the cap."""
        while size > 2 * self.outputs or (self.cap is not None and size >= self.cap):
            yield size
            lower = int(size * (_LONG_STEP if size > _LARGE else _STEP))
            size = self.cap if self.cap is not None and size > self.cap > 0.9 * lower else lower

    def _generations_at(self, size: int) -> int:
        is_near = self.cap is not None and self.cap <= size <= NEAR_THE_CAP * self.cap
        return _GENERATIONS_NEAR_THE_CAP if is_near else 1


@dataclass(frozen=True)
class FixedCap:
    """Every generation has the same room, and the strategy or the mutations choose the sizes within it."""

    changes: ClassVar[bool] = False
    first: int
    generations: int

    def below(self, largest: int) -> "FixedCap":
        return self

    def size(self, generation: int, best: int) -> int:
        return self.first

    def untried(self, generation: int, size: int) -> list[int]:
        return []


Schedule = Ladder | FixedCap
