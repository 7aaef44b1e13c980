"""How many genomes a generation has. A rung that cannot hold the winner only passes weights on, and needs few."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evoframe.api import Candidate
from evoframe.search.schedules import NEAR_THE_CAP, Ladder

_FIRST, _FEW = 3, 2
_LEAST_PENALTY = 0.04  # Under a cap the penalty is too small to tell which rungs are far from the best.


class Point(NamedTuple):
    size: int
    cost: float


@dataclass(frozen=True)
class Pace:
    ladder: Ladder
    population: int
    penalty: float

    def genomes(self, leaders: Sequence[Point], best: Candidate | None) -> int:
        """`leaders` has the most accurate candidate of each generation so far."""
        if not (leaders and best):
            return _FIRST
        if len(leaders) > len(self.ladder.descent):
            return self.population
        size, cap = self.ladder.descent[len(leaders) - 1], self.ladder.cap
        if cap and size >= cap:
            return _FEW if size > NEAR_THE_CAP * cap else self.population
        if len(leaders) == 1 or self._error_stood_still(*leaders[-2:]):
            return _FEW
        is_past_the_best = leaders[-1].cost > best.cost * 2 ** max(self.penalty, _LEAST_PENALTY)
        return _FEW if is_past_the_best else self.population

    def _error_stood_still(self, above: Point, below: Point) -> bool:
        """Whether it took back less than half of what the smaller size saved."""
        return below.size < above.size and below.cost < above.cost * (below.size / above.size) ** (self.penalty / 2)
