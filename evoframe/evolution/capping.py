"""Cut a genome down to a number of connections."""

import numpy as np

from evoframe.api import Genome
from evoframe.digests import generator


def capped(genome: Genome, most: int) -> Genome:
    """Remove units, then connections: cutting at random alone would leave little but biases and broken paths."""
    if genome.topology.connections <= most:
        return genome
    rng, space = generator(genome.topology.digest), genome.space
    while (excess := genome.topology.connections - most) > 0 and genome.connections.any():
        connections, live = genome.expressed(), np.flatnonzero(genome.live)
        share = excess / genome.topology.connections
        if len(live) > 1 and (units := int(len(live) * share / 2 + rng.random())):
            connections[:, space.inputs + rng.choice(live, min(units, len(live) - 1), replace=False)] = False
        else:
            cells = np.flatnonzero(connections)
            connections.flat[rng.choice(cells, min(len(cells), (excess + 1) // 2), replace=False)] = False
        genome = genome.replace(connections=connections)
    return genome
