"""Survivals choose who lives on among parents and children."""

from collections.abc import Iterable, Sequence

import numpy as np
from pydantic import Field

from evoframe.api import Candidate, Survival, fronts, hookimpl


def _distinct(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Best first. Of equal costs the later stays, so that changes to dead units can drift."""
    return sorted({candidate.id: candidate for candidate in candidates}.values())


class Generational(Survival):
    """The children replace their parents, but for an elite."""

    name = "generational"
    elite: int = Field(1, ge=0)
    """How many of the best parents stay, in place of the worst children."""

    def survive(self, parents: Sequence[Candidate], children: Sequence[Candidate], count: int) -> list[Candidate]:
        elite = sorted(parents)[: min(self.elite, count - 1)]
        return (elite + sorted(children))[:count] or list(parents)[:count]


class Plus(Survival):
    """The best of parents and children together, each genome once."""

    name = "plus"

    def survive(self, parents: Sequence[Candidate], children: Sequence[Candidate], count: int) -> list[Candidate]:
        return _distinct([*parents, *children])[:count]


def _by_crowding(front: list[Candidate]) -> list[Candidate]:
    """The two ends first, the more accurate leading; then those whose neighbours are furthest apart."""
    points = np.nan_to_num([(np.log(candidate.size), candidate.error) for candidate in front], posinf=1e30)
    room = np.full(len(front), np.inf)
    room[1:-1] = (np.abs(points[2:] - points[:-2]) / np.ptp(points, axis=0).clip(1e-30)).sum(1)
    return [front[place] for place in np.lexsort((points[:, 1], -room))]


class Nsga2(Survival):
    """Keep the best trade-offs of error against connections, well spread."""

    name = "nsga2"

    def survive(self, parents: Sequence[Candidate], children: Sequence[Candidate], count: int) -> list[Candidate]:
        return self._ordered([*parents, *children])[:count]

    def standing(self, population: Sequence[Candidate]) -> np.ndarray:
        places = {candidate.id: place for place, candidate in enumerate(self._ordered(population))}
        return np.array([places[candidate.id] for candidate in population], float)

    def _ordered(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        ordered = [candidate for front in fronts(_distinct(candidates)) for candidate in _by_crowding(front)]
        return sorted(ordered, key=lambda candidate: candidate.error == np.inf)  # being small does not excuse diverging


@hookimpl
def evoframe_survivals() -> list[type[Survival]]:
    return [Generational, Plus, Nsga2]
