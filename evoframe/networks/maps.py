"""The checked front of the Kohonen kernels."""

from collections.abc import Iterator

import numpy as np

from evoframe.kernels import kohonen
from evoframe.kernels.blocks import unpack
from evoframe.networks.codebook import Codebook, Lattice
from evoframe.networks.matrices import checked_matrix, to_blocks


def train_map(
    inputs: np.ndarray,
    lattice: Lattice,
    rng: np.random.Generator,
    *,
    epochs: int,
    radius: tuple[float, float],
    learning_rate: tuple[float, float] | None,
) -> Iterator[Codebook]:
    """Yield the map after each epoch, starting from randomly chosen rows.

    The neighbourhood's radius, and the learning rate, fall geometrically from the first value to the second.
    With a learning rate the map learns online, one row at a time; without, in batches of all rows.
    """
    inputs, places = checked_matrix(inputs, "inputs"), checked_matrix(lattice.places(), "places")
    if not inputs.size or min(radius) <= 0 or not all(0 < rate <= 1 for rate in learning_rate or ()):
        raise ValueError("a map needs rows, a positive radius and a learning rate in (0, 1]")
    (rows, columns), units = inputs.shape, np.arange(lattice.units)
    current = Codebook(inputs[rng.choice(rows, len(units), replace=rows < len(units))], units, lattice)
    codebook, grid = to_blocks(current.vectors), to_blocks(places)
    for epoch in range(epochs):
        if learning_rate:
            first, last = np.log([radius, learning_rate]).T
            elapsed = (epoch + np.arange(1, rows + 1)[:, None] / rows) / epochs
            steps = np.exp(first + elapsed * (last - first), dtype=np.float32)
            kohonen.online_epoch(codebook, grid, places, inputs, rng.permutation(rows), steps)
        else:
            won = current.nearest(inputs).unit
            sums = np.column_stack([np.bincount(won, values, len(units)) for values in (*inputs.T, None)])
            reach = radius[0] * (radius[1] / radius[0]) ** ((epoch + 1) / epochs)
            kohonen.batch_epoch(codebook, grid, places, checked_matrix(sums, "inputs"), float(reach))
        current = Codebook(unpack(codebook, len(units), columns).copy(), units, lattice)
        yield current
