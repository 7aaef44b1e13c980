"""The sizes that a search tries, one in each generation. A small network learns best by shrinking from a large one."""

from collections.abc import Iterator
from math import ceil

_LARGE = 500  # connections. Above it there are many to spare, and a step can be longer.
_LONG_STEP, _STEP = 0.6, 0.75
_NEAR_THE_CAP, _GENERATIONS_NEAR_THE_CAP = 2.5, 2
_ROUNDS, _ROUNDS_UNDER_A_CAP = 4, 10
_ROOM = 1.3  # times the size, so that new connections can train before they must displace old ones


def rungs(top: int, outputs: int, cap: int | None) -> Iterator[int]:
    """From `top` down to about one connection for each output. None passes over the cap."""
    size = top
    while size > 2 * outputs or (cap is not None and size >= cap):
        yield size
        lower = int(size * (_LONG_STEP if size > _LARGE else _STEP))
        size = cap if cap is not None and size > cap > 0.9 * lower else lower


class Ladder:
    """Down the rungs, and then rounds at the best size: one generation with room to grow, and one cut back.

    The plan depends on no budget, so a longer search begins alike.
    """

    def __init__(self, top: int, outputs: int, cap: int | None) -> None:
        self._cap = cap
        self.descent = [size for size in rungs(top, outputs, cap) for _ in range(self._generations_at(size))]
        self.generations = len(self.descent) + 2 * (_ROUNDS if cap is None else _ROUNDS_UNDER_A_CAP)

    def size(self, step: int, best: int) -> int:
        """`step` counts from 0, and `best` is the size of the best network so far."""
        if step < len(self.descent):
            return self.descent[step]
        size = self._cap if self._cap is not None and 2 * best > self._cap else best
        return size if (step - len(self.descent)) % 2 else ceil(_ROOM * size)

    def _generations_at(self, size: int) -> int:
        is_near = self._cap is not None and self._cap <= size <= _NEAR_THE_CAP * self._cap
        return _GENERATIONS_NEAR_THE_CAP if is_near else 1
