"""The strategies that go down the ladder of sizes: the default, and its two controls."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evoframe.api import Candidate, Genome, SearchState, Strategy


class Genetic(Strategy):
    """Breed each generation from the last one's survivors, with the search's operators."""

    name = "genetic"
    follows_ladder = True
    _parents: list[Candidate] = []
    _size: int = 0

    def ask(self, search: SearchState, rng: np.random.Generator) -> list[Genome]:
        if not self._parents:
            return search.draw(search.population)
        if search.size > self._size and search.best:  # The ladder has ended, and returns to the best size.
            self._parents = _rivals(search, [search.best])
        # On a new rung the best is also cut unchanged, in case every mutation does harm.
        elite = [self._parents[0].genome] if self._parents[0].size > search.size else []
        return elite + search.breed(self._parents, search.population - len(elite))

    def tell(self, search: SearchState, candidates: Sequence[Candidate]) -> None:
        children, parents = _rivals(search, candidates), [p for p in self._parents if p.size <= search.size]
        if self._parents and not parents:  # The best one's cut stands in for them.
            parents, children = children[:1], children[1:]
        self._parents, self._size = search.survive(parents, children) if parents else sorted(children), search.size


def _rivals(search: SearchState, candidates: Sequence[Candidate]) -> list[Candidate]:
    """On a rung only the error counts, or a network that is small already would end the lines that are shrinking."""
    return [replace(c, cost=c.error) if search.on_ladder and c.cost < np.inf else c for c in candidates]


class Random(Strategy):
    """A control: every generation is drawn anew. Under a cap, no training is spent above it."""

    name = "random"
    follows_ladder = True

    def ask(self, search: SearchState, rng: np.random.Generator) -> list[Genome]:
        return [search.cut(genome, search.max_connections or search.size) for genome in search.draw(search.population)]


class Pruning(Strategy):
    """A control: cut and retrain, and never add a connection. It tries as many cuts as `genetic` tries children."""

    name = "pruning"
    follows_ladder = True
    _best: dict[int, list[Candidate]] = {}  # two for each size of the ladder

    def ask(self, search: SearchState, rng: np.random.Generator) -> list[Genome]:
        if not self._best:
            return search.draw(search.population)
        # The best two of this size train on. The other trainings go to new cuts of the best on the rung above.
        own = self._best.get(search.size, [])
        above = self._best[min((size for size in self._best if size > search.size), default=max(self._best))]
        chosen = [*own, *above * search.population][: search.population]
        if search.on_ladder:
            return [candidate.genome for candidate in chosen]
        return [search.cut(c.genome, int(c.size * rng.uniform(0.6, 1))) for c in chosen]

    def tell(self, search: SearchState, candidates: Sequence[Candidate]) -> None:
        self._best[search.size] = sorted([*self._best.get(search.size, []), *_rivals(search, candidates)])[:2]
