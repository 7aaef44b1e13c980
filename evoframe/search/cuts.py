"""Bring a genome down to a size."""

from bisect import bisect_left

import numpy as np

from evoframe.api import Genome
from evoframe.networks.topology import frozen, of_live_units, working_units

NOISE = 0.3  # in the logarithm of a harm, so that siblings try different cuts
_MOST_UNTRAINED = 0.25  # of the connections that stay; more would wreck what was inherited


def cut(genome: Genome, size: int, rng: np.random.Generator) -> Genome:
    """Or down to the connections that are required."""
    measure = genome.space.measure
    smaller = measure.without_spare_inputs(genome, size, rng) if measure and genome.size > size else genome
    while smaller.size > size and len(_removable(smaller.expressed(), genome)):
        choose = _cut_least_harmful if smaller.harms.any() else _cut_at_random
        smaller = smaller.replace(connections=choose(smaller, size, rng))
    return smaller.made_by("cut", genome)


def _removable(connections: np.ndarray, genome: Genome) -> np.ndarray:
    return np.flatnonzero(connections > genome.space.required)


def _cut_least_harmful(genome: Genome, size: int, rng: np.random.Generator) -> np.ndarray:
    connections = genome.expressed()
    cells, harms = _removable(connections, genome), genome.harms_of(connections > genome.space.required)
    harms *= rng.lognormal(0, NOISE, len(cells))
    if measure := genome.space.measure:  # The readers of an input share its price.
        prices = np.pad(measure.input_prices, (0, genome.space.hidden)) / np.maximum(1, connections.sum(0))
        harms /= 1 + prices[cells % len(prices)]
    harms[rng.permutation(np.flatnonzero(genome.harms.flat[cells] == 0))[1 + int(_MOST_UNTRAINED * size) :]] = 0
    order = cells[np.argsort(harms, kind="stable")]

    def without(count: int) -> np.ndarray:
        rest = connections.copy()
        rest.put(order[:count], False)
        return frozen(rest)

    # A cut may take whole units with it, so the fewest that will do are sought.
    enough = range(1, min(len(cells), genome.size - size))
    return without(1 + bisect_left(enough, True, key=lambda count: _size(without(count), genome) <= size))


def _size(connections: np.ndarray, genome: Genome) -> int:
    """As the genome's with these connections, but quicker."""
    space = genome.space
    live, weights = working_units(connections, space.hidden)
    if space.measure is None:
        return weights
    return space.measure.size(of_live_units(connections, genome.activations, space.output, space.curves, live))


def _cut_at_random(genome: Genome, size: int, rng: np.random.Generator) -> np.ndarray:
    """Units, then connections: cutting connections alone would leave little but biases and broken paths."""
    connections, live, excess = genome.expressed(), np.flatnonzero(genome.live), genome.size - size
    share = excess / genome.size
    if len(live) > 1 and (units := int(len(live) * share / 2 + rng.random())):
        connections[:, genome.space.inputs + rng.choice(live, min(units, len(live) - 1), replace=False)] = False
    else:
        cells = _removable(connections, genome)
        connections.flat[rng.choice(cells, min(len(cells), (excess + 1) // 2), replace=False)] = False
    return connections
