"""Bring a genome down to a number of connections."""

from bisect import bisect_left

import numpy as np

from evoframe.api import Genome
from evoframe.networks.topology import frozen, of_live_units, without_fewest, working_units

_NOISE = 0.3  # in the logarithm of a harm, so that siblings try different cuts
_MOST_UNTRAINED = 0.25  # of the connections that stay; more would wreck what was inherited


def cut(genome: Genome, size: int, rng: np.random.Generator) -> Genome:
    while genome._size > size and genome._working[1] > genome.space.outputs:
        choose = _cut_least_harmful if genome.harms.any() else _cut_at_random
        genome = genome.replace(connections=choose(genome, size, rng))
    return genome


def _cut_least_harmful(genome: Genome, size: int, rng: np.random.Generator) -> np.ndarray:
    connections = genome.expressed()
    cells, harms = np.flatnonzero(connections), genome.harms_of(connections)
    harms *= rng.lognormal(0, _NOISE, len(cells))
    if measure := genome.space._measure:  # The readers of an input share its price.
        prices = np.pad(measure.input_prices, (0, genome.space.hidden)) / np.maximum(1, connections.sum(0))
        harms /= 1 + prices[cells % len(prices)]
    harms[rng.permutation(np.flatnonzero(genome.harms.flat[cells] == 0))[1 + int(_MOST_UNTRAINED * size) :]] = 0
    order = cells[np.argsort(harms, kind="stable")]
    order = order[: genome._size - size]  # Each cut takes at least its own weight.
    if measure is None:
        return without_fewest(connections, genome.space.hidden, order, size)

    def without(count: int) -> np.ndarray:
        rest = connections.copy()
        rest.flat[order[:count]] = False
        return rest

    def fits(count: int) -> bool:
        space, rest = genome.space, frozen(without(count))
        live, _ = working_units(rest, space.hidden)
        return measure.size(of_live_units(rest, genome.activations, space.output, space.curves, live)) <= size

    return without(1 + bisect_left(range(1, len(order)), True, key=fits))


def _cut_at_random(genome: Genome, size: int, rng: np.random.Generator) -> np.ndarray:
    """Units, then connections: cutting connections alone would leave little but biases and broken paths."""
    connections, live, excess = genome.expressed(), np.flatnonzero(genome.live), genome._size - size
    share = excess / genome._size
    if len(live) > 1 and (units := int(len(live) * share / 2 + rng.random())):
        connections[:, genome.space.inputs + rng.choice(live, min(units, len(live) - 1), replace=False)] = False
    else:
        cells = np.flatnonzero(connections)
        connections.flat[rng.choice(cells, min(len(cells), (excess + 1) // 2), replace=False)] = False
    return connections
