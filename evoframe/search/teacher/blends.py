"""Made-up rows for a log. Its features are many and alike, so rows that swap cells are like no real window.

A network that reads few features could not tell what the teacher says of those. So here all cells move together.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from evoframe.api import Column

_FAR_SHARE = 0.5  # of the rows, which also move up to halfway to any other row
_OWN_NOISE = 0.25  # of each cell, as a share of the way to the neighbour
_BORROWED = 0.4  # the spread of a move along the way from some other row to its neighbour


def blending(first: np.ndarray, neighbours: np.ndarray, rng: np.random.Generator) -> Callable[[Column], Column]:
    """From a real column to that of rows which start at `first`. `neighbours` is [real row, neighbour]."""
    count, far, lender = len(first), rng.permutation(first), rng.permutation(first)
    near, lent = (neighbours[rows, rng.integers(neighbours.shape[1], size=count)] for rows in (first, lender))
    to_near, borrowed = rng.uniform(-0.3, 0.7, count), rng.normal(0, _BORROWED, count)
    to_far = np.where(rng.random(count) < _FAR_SHARE, rng.uniform(-0.1, 0.5, count), 0)

    def blended(column: Column) -> Column:
        real = column.values
        values = real[first] + (to_near + rng.normal(0, _OWN_NOISE, count)) * (real[near] - real[first])
        values += to_far * (real[far] - values) + borrowed * (real[lender] - real[lent])
        return replace(column, values=values.clip(real.min(), real.max()))

    return blended
