"""Mouret and Clune's MAP-Elites: the most accurate network of each kind, in place of one best."""

from collections.abc import Sequence
from math import log

import numpy as np
from pydantic import Field

from evoframe.api import Candidate, Genome, SearchState, Strategy

_LEAST_KEPT = 0.3  # of a child's size, when it is cut


class MapElites(Strategy):
    """Keep the most accurate network of each size and depth, and breed from all of them. The run saves these elites."""

    name = "map_elites"
    ratio: float = Field(2.0, gt=1)
    """The largest size in a cell of the archive is this many times the smallest."""
    cut_rate: float = Field(0.6, ge=0, le=1)
    """The chance that a child loses some of its least useful connections, which moves it to another cell."""
    _elites: dict[tuple[int, int], Candidate] = {}

    def ask(self, search: SearchState, rng: np.random.Generator) -> list[Genome]:
        if not (elites := list(self._elites.values())):
            return search.draw(search.population)
        children = [search.breed([elites[place]], 1)[0] for place in rng.integers(len(elites), size=search.population)]
        return [
            search.cut(child, int(child.size * rng.uniform(_LEAST_KEPT, 1))) if rng.random() < self.cut_rate else child
            for child in children
        ]

    def tell(self, search: SearchState, candidates: Sequence[Candidate]) -> None:
        for candidate in candidates:
            cell = int(log(candidate.size, self.ratio)), candidate.genome.topology.depth
            if candidate.error < (self._elites[cell].error if cell in self._elites else np.inf):
                self._elites[cell] = candidate
        search.keep(self._elites.values())
        search.record(cells=len(self._elites))
