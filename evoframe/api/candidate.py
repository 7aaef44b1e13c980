"""A genome that has been trained and judged, and the fronts that such candidates form."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from evoframe.api.genome import Genome
from evoframe.networks import Network, Training


@dataclass(frozen=True, eq=False, repr=False)
class Candidate:
    """Candidates sort best first."""

    genome: Genome
    error: float
    cost: float  # the error with the penalty for size; infinite if a training diverged
    id: int  # counts up through a search, and breaks ties: the elder wins
    generation: int = 1
    parents: tuple[int, ...] = ()  # their ids
    operators: tuple[str, ...] = ()  # the names of those that made it of its parents
    trainings: Sequence[Training] = ()
    _row_errors: Callable[[], np.ndarray] | None = None

    @property
    def connections(self) -> int:
        """The number of weights, biases included."""
        return self.genome.topology.connections

    @property
    def size(self) -> int:
        """What the search's ladder, cap and cost count: its connections, or under `max_bytes` its bytes."""
        return self.genome.size

    @property
    def network(self) -> Network | None:
        """With the weights of its first training. None if that diverged."""
        return self.trainings[0].network if self.trainings and not self.trainings[0].diverged else None

    @property
    def row_errors(self) -> np.ndarray:
        """[row] its network's error on each of the rows that judge, which are the same throughout a search."""
        return np.array([self.error]) if self._row_errors is None else self._row_errors()

    def __lt__(self, other: "Candidate") -> bool:
        return (self.cost, self.id) < (other.cost, other.id)

    def __repr__(self) -> str:
        return f"<candidate {self.id}: {self.connections:,} connections, error {self.error:.4g}, cost {self.cost:.4g}>"


def fronts(candidates: Iterable[Candidate]) -> Iterator[list[Candidate]]:
    """First those that no other matches in both error and size, smallest first; then the same of the rest."""
    rest = sorted(candidates, key=lambda candidate: (candidate.size, candidate.error, candidate.id))
    while rest:
        front, behind = rest[:1], list[Candidate]()
        for candidate in rest[1:]:
            (front if candidate.error < front[-1].error else behind).append(candidate)
        yield front
        rest = behind
