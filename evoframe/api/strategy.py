"""Strategies propose the genomes of a search. The framework trains them, keeps the budget and fits the winner."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar, Protocol

import numpy as np

from evoframe.api.candidate import Candidate
from evoframe.api.component import Component
from evoframe.api.genome import Genome, Space


class SearchState(Protocol):
    """Where a search stands, and the operators that its options name."""

    space: Space
    population: int  # how many genomes a generation should have
    generation: int  # from 1
    size: int  # a larger genome is cut to this before it trains
    max_connections: int | None  # the cap on sizes: a larger genome may be a parent, but cannot win
    on_ladder: bool  # whether `size` changes from generation to generation

    @property
    def best(self) -> Candidate | None:
        """The candidate that would win now."""

    def draw(self, count: int) -> list[Genome]:
        """New genomes, from the `initializer`."""

    def breed(self, parents: Sequence[Candidate], count: int) -> list[Genome]:
        """Children, by `selection`, `crossover` and each `mutation`."""

    def survive(self, parents: Sequence[Candidate], children: Sequence[Candidate]) -> list[Candidate]:
        """The next parents, by `survival`, best first."""

    def cut(self, genome: Genome, size: int) -> Genome:
        """Without the connections that do least, or if it has never been trained, without random ones."""

    def record(self, **figures: float) -> None:
        """Add numbers of your own to this generation's entry in the history."""

    def keep(self, candidates: Iterable[Candidate]) -> None:
        """Have these saved with the run, in place of those that you kept before."""


class Strategy(Component):
    # Whether `size` starts large and falls, so that trained networks are shrunk step by step. Otherwise it is the cap.
    follows_ladder: ClassVar[bool] = False

    @abstractmethod
    def ask(self, search: SearchState, rng: np.random.Generator) -> list[Genome]:
        """The genomes to train in this generation. None at all ends the search."""

    def tell(self, search: SearchState, candidates: Sequence[Candidate]) -> None:
        """Learn how they fared, in the same order. Those that the budget no longer covered are left out."""
