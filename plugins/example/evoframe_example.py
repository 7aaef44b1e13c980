"""An evoframe plugin with one mutation."""

import numpy as np
from pydantic import Field

import evoframe


class Rewire(evoframe.Mutation):
    """Give some connections another source, so that the wiring changes and no unit reads more."""

    name = "rewire"
    moves: int = Field(3, ge=1)
    """How many connections to move."""

    def mutate(self, genome: evoframe.Genome, rng: np.random.Generator) -> evoframe.Genome:
        connections = genome.connections.copy()
        working = np.argwhere(genome.expressed())
        for unit, source in rng.permutation(working)[: self.moves]:
            free = np.flatnonzero(genome.allowed[unit] & ~connections[unit])
            if len(free):
                connections[unit, source] = False
                connections[unit, rng.choice(free)] = True
        return genome.replace(connections=connections)


@evoframe.hookimpl
def evoframe_mutations() -> list[type[evoframe.Mutation]]:
    return [Rewire]
