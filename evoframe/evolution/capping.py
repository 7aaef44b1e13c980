"""Bring genomes under a cap on connections. Parents may exceed it for a while: training shows what to cut."""

from collections.abc import Sequence

import numpy as np

from evoframe.api import Genome
from evoframe.digests import generator

_FIRST_SLACK = 8  # times the cap
_SLACK_GENERATIONS = 10  # not a share of `generations`, so that a longer search begins like a shorter one
_STRICT_EVERY = 4
_OVERSIZE_PENALTY = 0.3


def loosely_capped(genomes: Sequence[Genome], most: int, generation: int) -> list[Genome]:
    """The first, and every fourth after it, is within the cap, so that there is a winner whenever the search ends."""
    loose = int(most * _FIRST_SLACK ** max(0, 1 - (generation - 1) / _SLACK_GENERATIONS))
    return [capped(genome, loose if place % _STRICT_EVERY else most) for place, genome in enumerate(genomes)]


def with_surcharge(cost: float, connections: int, most: int) -> float:
    # Dividing a negative cost makes it worse too.
    return cost * max(1, connections / most) ** (_OVERSIZE_PENALTY if cost >= 0 else -_OVERSIZE_PENALTY)


def capped(genome: Genome, most: int) -> Genome:
    if genome.topology.connections <= most:
        return genome
    rng = generator(genome.topology.digest)
    while (excess := genome.topology.connections - most) > 0 and genome.connections.any():
        cut = _cut_at_random(genome, excess, rng) if genome.strengths is None else _cut_weakest(genome, excess)
        genome = genome.replace(connections=cut)
    return genome


def _cut_weakest(genome: Genome, excess: int) -> np.ndarray:
    """Half the excess, since a cut may take whole units with it."""
    connections = genome.expressed()
    weakest = np.argsort(genome.strengths_of(connections), kind="stable")[: (excess + 1) // 2]
    connections.flat[np.flatnonzero(connections)[weakest]] = False
    return connections


def _cut_at_random(genome: Genome, excess: int, rng: np.random.Generator) -> np.ndarray:
    """Units, then connections: cutting connections alone would leave little but biases and broken paths."""
    connections, live = genome.expressed(), np.flatnonzero(genome.live)
    share = excess / genome.topology.connections
    if len(live) > 1 and (units := int(len(live) * share / 2 + rng.random())):
        connections[:, genome.space.inputs + rng.choice(live, min(units, len(live) - 1), replace=False)] = False
    else:
        cells = np.flatnonzero(connections)
        connections.flat[rng.choice(cells, min(len(cells), (excess + 1) // 2), replace=False)] = False
    return connections
