"""Distances from rows, a block at a time, to a few vectors. No rows-by-vectors matrix is built to find the nearest."""

import numpy as np

from evoframe.kernels.jit import inlined, kernel
from evoframe.kernels.lanes import WIDTH, Lanes, exp, flush, fma, if_less, load, maximum, minimum, splat, store


@inlined
def squared_distances(cells: np.ndarray, block: int, vectors: np.ndarray, vector: int) -> Lanes:
    """From each of the WIDTH entries of a block to vectors[vector]."""
    columns, squares = vectors.shape[1], splat(0.0)
    for column in range(columns):
        gap = load(cells, (block * columns + column) * WIDTH) - splat(vectors[vector, column])
        squares = fma(gap, gap, squares)
    return squares


@kernel
def nearest(cells: np.ndarray, vectors: np.ndarray, results: np.ndarray) -> None:
    """`results` has three columns: the nearest vector, the second nearest, and the squared distance to the first."""
    for block in range(len(results) // (3 * WIDTH)):
        first, second, closest, next_closest = splat(0.0), splat(0.0), splat(np.inf), splat(np.inf)
        for vector in range(len(vectors)):
            squares, number = squared_distances(cells, block, vectors, vector), splat(vector)
            second = if_less(squares, closest, first, if_less(squares, next_closest, number, second))
            next_closest = minimum(maximum(squares, closest), next_closest)
            first = if_less(squares, closest, number, first)
            closest = minimum(squares, closest)
        store(results, 3 * block * WIDTH, first)
        store(results, (3 * block + 1) * WIDTH, second)
        store(results, (3 * block + 2) * WIDTH, closest)


@inlined
def bell(squares: Lanes, width: float) -> Lanes:
    return flush(exp(maximum(squares * splat(-0.5 / (width * width)), splat(-60.0))))


@kernel
def bells(cells: np.ndarray, centres: np.ndarray, widths: np.ndarray, results: np.ndarray) -> None:
    """`results` has a column for each centre: exp(-distance^2 / (2 width^2))."""
    for block in range(len(results) // (len(centres) * WIDTH)):
        for centre in range(len(centres)):
            squares = squared_distances(cells, block, centres, centre)
            store(results, (block * len(centres) + centre) * WIDTH, bell(squares, widths[centre]))
