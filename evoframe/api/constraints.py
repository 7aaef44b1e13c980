"""What every network of a search must keep to. This is about its connections; `networks.signs` is about weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evoframe.networks.signs import tied_sources

_ANY = -1  # the column of a unit that reads nothing


@dataclass(frozen=True)
class Constraints:
    trends: tuple[int, ...] = ()  # [input] 1 if the outputs must not fall with it, -1 if not rise. Empty if all are 0.
    barred: tuple[int, ...] = ()  # the inputs that no unit reads
    required: tuple[int, ...] = ()  # the inputs that every output reads
    additive: bool = False  # each hidden unit depends on one column

    def addable(self, connections: np.ndarray, rising: np.ndarray, columns: Sequence[int]) -> np.ndarray:
        """Like `connections`, which keep the constraints: the cells of which any one could be set too."""
        cells, inputs, hidden = np.ones_like(connections), len(columns), len(rising)
        cells[:, self.barred] = False
        if self.trends:
            closed = np.zeros(len(connections), bool)  # It may fall, or it leads to a unit that may.
            for unit in reversed(range(hidden)):
                closed[unit] = not rising[unit] or (connections[:, inputs + unit] & closed).any()
            cells &= ~np.outer(closed, tied_sources(connections, self.trends))
        if self.additive:
            owners = np.concatenate([columns, np.full(hidden, _ANY)])
            for unit in range(hidden):
                owners[inputs + unit] = owners[connections[unit]].max(initial=_ANY)
            own = owners[inputs:, None]
            cells[:hidden] &= (own == owners) | (own == _ANY) | (owners == _ANY)
        return cells

    def breaking(
        self, connections: np.ndarray, rising: np.ndarray, columns: Sequence[int], worth: np.ndarray, turns: np.ndarray
    ) -> np.ndarray:
        """Like `connections`: those that must go.

        In an additive network, a unit keeps the column whose cells have most `worth`. Among equals it takes the one
        with the fewest `turns[column]`, which count up.
        """
        kept, inputs = connections.copy(), len(columns)
        kept[:, self.barred] = False
        owners, tied = np.concatenate([columns, np.full(len(rising), _ANY)]), np.zeros(kept.shape[1], bool)
        tied[: len(self.trends)], turns = self.trends, turns.copy()
        for unit, reads in enumerate(kept[: len(rising)]):
            if not rising[unit]:
                reads &= ~tied
            if self.additive and (fed := reads & (owners != _ANY)).any():
                read, places = np.unique(owners[fed], return_inverse=True)
                owners[inputs + unit] = own = read[np.lexsort([turns[read], -np.bincount(places, worth[unit, fed])])[0]]
                reads &= owners == own
                turns[own] += 1
            tied[inputs + unit] = (reads & tied).any()
        return connections & ~kept
