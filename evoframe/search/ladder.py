"""The sizes that a search tries, one in each generation. A small network learns best by shrinking from a large one."""

from collections.abc import Iterator

_LARGE = 500  # connections. Above it there are many to spare, and a step can be longer.
_LONG_STEP, _STEP = 0.6, 0.75
_NEAR_THE_CAP, _GENERATIONS_NEAR_THE_CAP = 2.5, 2
_GENERATIONS_AT_THE_END = 4


def rungs(top: int, outputs: int, cap: int | None) -> Iterator[int]:
    """From `top` down to about one connection for each output. None passes over the cap."""
    size = top
    while size > 2 * outputs or size == cap:
        yield size
        lower = int(size * (_LONG_STEP if size > _LARGE else _STEP))
        size = cap if cap is not None and size > cap > 0.9 * lower else lower


def ladder(top: int, outputs: int, cap: int | None) -> list[int | None]:
    """None is the size of the best network so far. The plan depends on no budget, so a longer search begins alike."""
    sizes: list[int | None] = []
    for size in rungs(top, outputs, cap):
        is_near = cap is not None and cap <= size <= _NEAR_THE_CAP * cap
        sizes += [size] * (_GENERATIONS_NEAR_THE_CAP if is_near else 1)
    return [*sizes, *[None] * _GENERATIONS_AT_THE_END]
