"""One epoch of a Kohonen map. Here the lanes hold units: `codebook` and `grid` are blocks of WIDTH units."""

import numpy as np

from evoframe.kernels.distances import bell, squared_distances
from evoframe.kernels.jit import inlined, kernel
from evoframe.kernels.lanes import WIDTH, flush, fma, if_less, lane_numbers, least, load, minimum, splat, store


@inlined
def _best_unit(codebook: np.ndarray, units: int, inputs: np.ndarray, row: int) -> int:
    closest, numbers = splat(np.inf), splat(0.0)
    for block in range((units + WIDTH - 1) // WIDTH):
        number = lane_numbers() + splat(block * WIDTH)
        squares = if_less(number, splat(units), squared_distances(codebook, block, inputs, row), splat(np.inf))
        numbers = if_less(squares, closest, number, numbers)
        closest = minimum(squares, closest)
    return int(least(if_less(splat(least(closest)), closest, splat(units - 1), numbers)))


@kernel
def online_epoch(
    codebook: np.ndarray, grid: np.ndarray, places: np.ndarray, inputs: np.ndarray, order: np.ndarray, steps: np.ndarray
) -> None:
    """Pull each row's best unit and its neighbours towards it. `steps[turn]` is the radius and the learning rate."""
    columns = inputs.shape[1]
    for turn in range(len(order)):
        row = order[turn]
        best = _best_unit(codebook, len(places), inputs, row)
        for block in range(len(grid) // (2 * WIDTH)):
            pull = splat(steps[turn, 1]) * bell(squared_distances(grid, block, places, best), steps[turn, 0])
            for column in range(columns):
                at = (block * columns + column) * WIDTH
                value = load(codebook, at)
                store(codebook, at, flush(fma(pull, splat(inputs[row, column]) - value, value)))


@kernel
def batch_epoch(codebook: np.ndarray, grid: np.ndarray, places: np.ndarray, sums: np.ndarray, radius: float) -> None:
    """Move each unit to its neighbourhood's mean. `sums[unit]` is the sum of the rows that it won, then their count."""
    columns = sums.shape[1] - 1
    for block in range(len(grid) // (2 * WIDTH)):
        start, mass = block * columns * WIDTH, splat(0.0)
        for unit in range(len(places)):
            mass = fma(bell(squared_distances(grid, block, places, unit), radius), splat(sums[unit, columns]), mass)
        # A unit that is far from every winner stays where it is.
        share = if_less(splat(0.0), mass, splat(1.0) / mass, splat(0.0))
        for at in range(start, start + columns * WIDTH, WIDTH):
            store(codebook, at, if_less(splat(0.0), mass, splat(0.0), load(codebook, at)))
        for unit in range(len(places)):
            if sums[unit, columns]:
                pull = bell(squared_distances(grid, block, places, unit), radius) * share
                for column in range(columns):
                    at = start + column * WIDTH
                    store(codebook, at, fma(pull, splat(sums[unit, column]), load(codebook, at)))
