"""Growth from minimal networks, with the species and shared fitness of Stanley and Miikkulainen's NEAT."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from evoframe.api import Candidate, Genome, SearchState, Space, Strategy

_SURVIVING_SHARE = 0.5
_NEW_UNITS = 0.3  # at most, as a share of the live ones; at least one


@dataclass
class Species:
    members: list[Candidate]  # best first
    improved: int  # the generation in which its best was born


class Speciation(Strategy):
    """Grow networks that start with no hidden unit. As in NEAT, species give a new structure time to prove itself."""

    name = "speciation"
    threshold: float = Field(0.4, gt=0, le=1)
    """A genome joins a species if at most this share of its and the champion's genes differs."""
    split_rate: float = Field(0.6, ge=0, le=1)
    """The chance that a child gets new units, each beside one of its connections."""
    cut_rate: float = Field(0.25, ge=0, le=1)
    """The chance that a child loses its least useful connections instead."""
    stagnation: int = Field(6, ge=1)
    """A species that has not improved for this many generations dies out, unless it is the best."""
    _species: list[Species] = []
    _innovations: dict[tuple[int, int], int] = {}  # the unit that was put beside each connection

    def ask(self, search: SearchState, rng: np.random.Generator) -> list[Genome]:
        if not self._species:
            return [_minimal(search.space, rng) for _ in range(search.population)]
        counts = _offspring(self._species, search.population)
        return [
            self._reshaped(child, search, rng)
            for species, count in zip(self._species, counts, strict=True)
            for child in search.breed(species.members, count)
        ]

    def tell(self, search: SearchState, candidates: Sequence[Candidate]) -> None:
        for species in self._species:
            del species.members[1:]  # Only its champion lives on.
        for candidate in sorted(candidates):
            self._join(candidate, search.generation)
        for species in self._species:
            del species.members[1 + int(_SURVIVING_SHARE * (len(species.members) - 1)) :]
        ranked = sorted(self._species, key=lambda species: species.members[0])
        lively = [species for species in ranked[1:] if search.generation - species.improved < self.stagnation]
        self._species = [*ranked[:1], *lively][: max(1, search.population // 2)]

    def _join(self, candidate: Candidate, generation: int) -> None:
        for species in self._species:
            if _distance(candidate.genome, species.members[0].genome) <= self.threshold:
                species.improved = generation if candidate < species.members[0] else species.improved
                species.members = sorted([*species.members, candidate])
                return
        self._species.append(Species([candidate], generation))

    def _reshaped(self, genome: Genome, search: SearchState, rng: np.random.Generator) -> Genome:
        if rng.random() < self.cut_rate:
            return search.cut(genome, int(genome.topology.connections * rng.uniform(0.6, 0.9)))
        if rng.random() < self.split_rate:
            for _ in range(1 + int(rng.random() * (1 + _NEW_UNITS * genome.live.sum()))):
                genome = self._split(genome, rng)
        return genome

    def _split(self, genome: Genome, rng: np.random.Generator) -> Genome:
        """The old connection stays and the new path starts at zero, so the child begins as good as its parent."""
        space, connections = genome.space, genome.expressed()
        if not connections.any():
            return genome
        harms = np.sqrt(genome.harms_of(connections))
        reader, source = rng.choice(np.argwhere(connections), p=harms / harms.sum()).tolist()
        between = range(max(0, source - space.inputs + 1), min(reader, space.hidden))
        if not (free := [unit for unit in between if not genome.live[unit]]):
            return genome
        # The same split takes the same unit in every genome, so a cell of `connections` is an innovation number.
        unit = self._innovations.setdefault((reader, source), int(rng.choice(free)))
        unit = unit if unit in free else int(rng.choice(free))
        connections[unit, source] = connections[reader, space.inputs + unit] = True
        activations = list(genome.activations)
        activations[unit] = space.activations[rng.integers(len(space.activations))]
        biases = None if genome.biases is None else np.where(np.arange(len(connections)) == unit, np.nan, genome.biases)
        return genome.replace(connections=connections, activations=activations, biases=biases)


def _minimal(space: Space, rng: np.random.Generator) -> Genome:
    """The outputs read most of the plain inputs."""
    connections, chosen = np.zeros_like(space.allowed), rng.random((space.outputs, space.inputs)) < rng.uniform(0.7, 1)
    connections[space.hidden :, : space.inputs] = chosen & ~np.array(space.refines, bool)
    return space.empty().replace(connections=connections)


def _distance(a: Genome, b: Genome) -> float:
    """The share of their connections and units that they do not have in common."""
    first, second, alike = a.expressed(), b.expressed(), np.array(a.activations) == np.array(b.activations)
    shared = (first & second).sum() + (a.live & b.live & alike).sum()
    return 1 - (shared + 1) / ((first | second).sum() + (a.live | b.live).sum() + 1)


def _offspring(species: Sequence[Species], count: int) -> list[int]:
    """Members share their fitness, so a species breeds by their mean and gains nothing by being large.

    A fitness comes from the rank, since a cost may be negative or infinite.
    """
    ids = [member.id for member in sorted(member for one in species for member in one.members)]
    shared = np.array([np.mean([1 / (1 + ids.index(m.id)) for m in one.members]) for one in species])
    return np.diff(np.round(count * shared.cumsum() / shared.sum()), prepend=0).astype(int).tolist()
