"""Arithmetic on lines of floats that fill whole vectors."""

import numpy as np

from evoframe.kernels.jit import inlined
from evoframe.kernels.lanes import WIDTH, fma, load, splat, store, total


@inlined
def dot(a: np.ndarray, b: np.ndarray) -> float:
    sums = splat(0.0)
    for at in range(0, len(a), WIDTH):
        sums = fma(load(a, at), load(b, at), sums)
    return total(sums)


@inlined
def add_multiple(sums: np.ndarray, factor: float, values: np.ndarray) -> None:
    for at in range(0, len(sums), WIDTH):
        store(sums, at, fma(splat(factor), load(values, at), load(sums, at)))


@inlined
def clear(values: np.ndarray) -> None:
    for at in range(0, len(values), WIDTH):
        store(values, at, splat(0.0))
