"""Initializers make the genomes of the first generation."""

from itertools import cycle, islice

import numpy as np
from pydantic import Field

from evoframe.api import Genome, Initializer, Space, hookimpl

_MOST_IN_A_LAYER = 20_000  # connections
_MOST_INPUTS_WITH_BINS = 1_000
_ROUND = 3  # genomes


class Dense(Initializer):
    """Wide, full layers of mixed activations, for the ladder to prune: two layers, or in every third genome one."""

    name = "dense"
    _made: int = 0

    def create(self, space: Space, rng: np.random.Generator) -> Genome:
        self._made += 1
        # Later rounds are narrower, and may do without bins.
        is_first_round = self._made <= _ROUND
        width = 1 if is_first_round else rng.uniform(0.25, 0.75)
        reads_bins = space.inputs <= _MOST_INPUTS_WITH_BINS and (is_first_round or rng.random() < 0.5)
        sources = inputs = np.flatnonzero(~np.array(space.refines, bool) | reads_bins)
        first = min(width * space.hidden / 2, max(4, _MOST_IN_A_LAYER / len(inputs)))
        sizes = [first, width * space.hidden / 4] if self._made % _ROUND else [first * 0.75]
        connections, start = np.zeros_like(space.allowed), 0
        for size in sizes:
            units = np.arange(start, start := min(space.hidden, start + int(np.ceil(size))))
            connections[np.ix_(units, sources)] = True
            sources = space.inputs + units
        connections[space.hidden :, np.concatenate([inputs, space.inputs + np.arange(start)])] = True
        # Pruning then chooses among the activations unit by unit.
        activations = tuple(islice(cycle(space.activations), space.hidden))
        return space.empty().replace(connections=connections, activations=activations)


class Layered(Initializer):
    """Hidden layers of random widths and density, or now and then none; each genome with its own settings."""

    name = "layered"
    layers: int = Field(2, ge=1)
    """The most hidden layers."""

    def create(self, space: Space, rng: np.random.Generator) -> Genome:
        connections, refines = np.zeros_like(space.allowed), np.array(space.refines, bool)
        inputs = np.flatnonzero(~refines | (rng.random() < 0.7))
        depth = 0 if rng.random() < 0.12 else min(int(rng.integers(1, self.layers + 1)), space.hidden)
        # Each layer has its own band of units, so that crossover joins like with like.
        bands = np.array_split(np.arange(space.hidden), max(1, min(self.layers, space.hidden)))
        width, density = np.exp(rng.uniform(np.log(0.15), 0)), rng.uniform(0.5, 1.0)
        sources, outputs = inputs, np.arange(space.hidden, len(connections))
        for band in bands[:depth]:
            units = band[: int(np.ceil(width * len(band) * rng.uniform(0.6, 1)))]
            connections[np.ix_(units, sources)] = rng.random((len(units), len(sources))) < density
            connections[units, rng.choice(sources, len(units))] = True
            sources = space.inputs + units
        connections[np.ix_(outputs, sources)] = True
        if rng.random() < 0.3:
            connections[np.ix_(outputs, inputs)] = True
        return space.empty().replace(
            connections=connections,
            activations=(space.activations[rng.integers(len(space.activations))],) * space.hidden,
            learning_rate=space.learning_rate * np.exp(rng.normal(0, 0.5)),
            weight_decay=space.weight_decay * np.exp(rng.normal(0, 1.0)),
        )


class Random(Initializer):
    """Every feed-forward connection is present by chance."""

    name = "random"
    density: float = Field(0.1, ge=0, le=1)
    """That chance."""

    def create(self, space: Space, rng: np.random.Generator) -> Genome:
        activations = tuple(space.activations[i] for i in rng.integers(len(space.activations), size=space.hidden))
        connections = space.allowed & (rng.random(space.allowed.shape) < self.density)
        return space.empty().replace(connections=connections, activations=activations)


class Minimal(Initializer):
    """No hidden unit: the outputs read the inputs, and mutation has to grow the rest."""

    name = "minimal"
    density: float = Field(0.8, ge=0, le=1)
    """The chance of each connection."""

    def create(self, space: Space, rng: np.random.Generator) -> Genome:
        connections = np.zeros_like(space.allowed)
        chosen = rng.random((space.outputs, space.inputs)) < self.density
        connections[space.hidden :, : space.inputs] = chosen & ~np.array(space.refines, bool)
        return space.empty().replace(connections=connections)


@hookimpl
def evoframe_initializers() -> list[type[Initializer]]:
    return [Dense, Layered, Random, Minimal]
