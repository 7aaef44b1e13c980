"""The inner loops of the teacher's kernel methods."""

from typing import NamedTuple

import numpy as np

from evoframe.kernels.jit import inlined, kernel
from evoframe.kernels.lanes import (
    WIDTH,
    Lanes,
    exp,
    fma,
    if_less,
    lane_numbers,
    load,
    maximum,
    minimum,
    splat,
    sqrt,
    store,
    total,
)
from evoframe.kernels.lines import add_multiple, clear, dot


class Batch(NamedTuple):
    """Rows run along the last axis, padded with zeros to whole vectors."""

    inputs: np.ndarray  # [input, row]
    targets: np.ndarray  # [target, row]
    noise: np.ndarray  # [row] without the padding
    kernels: np.ndarray  # [kernel, row, row]
    inverse: np.ndarray  # [row, row] of the targets' covariance
    fit: np.ndarray  # [target, row]


@inlined
def _bounded(squares: Lanes) -> Lanes:
    """Rounding may make a squared distance negative. Beyond 60, a kernel would be subnormal, and slow."""
    return minimum(splat(60.0), maximum(splat(0.0), squares))


@kernel
def from_squares(cells: np.ndarray, is_matern: bool, slopes: np.ndarray) -> None:
    """Turn squared distances into a Gaussian kernel, or into a Matérn kernel and, but for a factor, its slopes."""
    for at in range(0, len(cells), WIDTH):
        squares = _bounded(load(cells, at))
        distances = sqrt(squares) if is_matern else squares * splat(0.5)
        decay = exp(splat(0.0) - distances)
        store(cells, at, fma(distances, decay, decay) if is_matern else decay)
        if len(slopes):
            store(slopes, at, decay)


@inlined
def _fill_covariance(batch: Batch, stretches: np.ndarray, variances: np.ndarray) -> None:
    rows = len(batch.noise)
    for row in range(rows):
        clear(batch.inverse[row])
        for number in range(len(stretches)):
            for at in range(0, rows, WIDTH):
                squares = splat(0.0)
                for place in range(len(batch.inputs)):
                    stretch = stretches[number, place]
                    gap = fma(load(batch.inputs[place], at), splat(stretch), splat(-stretch * batch.inputs[place, row]))
                    squares = fma(gap, gap, squares)
                bell = exp(_bounded(squares) * splat(-0.5)) * splat(variances[number])
                store(batch.kernels[number, row], at, if_less(lane_numbers(), splat(rows - at), bell, splat(0.0)))
            add_multiple(batch.inverse[row], np.float32(1), batch.kernels[number, row])
        batch.inverse[row, row] += batch.noise[row]


@inlined
def _invert(matrix: np.ndarray, rows: int) -> bool:
    """Gauss and Jordan's elimination, in place. False if the matrix is not positive definite."""
    for pivot in range(rows):
        if not matrix[pivot, pivot] > 0:
            return False
        scale, matrix[pivot, pivot] = np.float32(1) / matrix[pivot, pivot], 1
        for row in range(rows):
            if row != pivot:
                factor = matrix[row, pivot] * scale
                add_multiple(matrix[row], -factor, matrix[pivot])
                matrix[row, pivot] = -factor
        for at in range(0, rows, WIDTH):
            store(matrix[pivot], at, load(matrix[pivot], at) * splat(scale))
    return True


@kernel
def likelihood_gradient(
    batch: Batch, stretches: np.ndarray, variances: np.ndarray, by_stretch: np.ndarray, by_entry: np.ndarray
) -> bool:
    """Of a Gaussian process's log likelihood, for each target. False if its covariance cannot be inverted.

    `by_entry` gets the gradient in the logarithm of each kernel's variance, and then that in each row's noise.
    """
    rows, pulls = len(batch.noise), batch.inverse
    _fill_covariance(batch, stretches, variances)
    if not _invert(batch.inverse, rows):
        return False
    for target in range(len(batch.targets)):
        for row in range(rows):
            batch.fit[target, row] = dot(batch.inverse[row], batch.targets[target])
    for row in range(rows):  # The inverse becomes -2 times the gradient in each entry of the covariance.
        for target in range(len(batch.targets)):
            add_multiple(pulls[row], np.float32(-batch.fit[target, row] / len(batch.targets)), batch.fit[target])
        by_entry[len(stretches) + row] = -pulls[row, row] / 2
    for number in range(len(stretches)):
        kernel_pulls, by_entry[number] = batch.kernels[number], 0
        for row in range(rows):
            by_entry[number] -= dot(kernel_pulls[row], pulls[row]) / 2
            for at in range(0, rows, WIDTH):
                store(kernel_pulls[row], at, load(kernel_pulls[row], at) * load(pulls[row], at))
        for place in range(len(batch.inputs)):
            sums = splat(0.0)
            for row in range(rows):
                for at in range(0, rows, WIDTH):
                    gap = load(batch.inputs[place], at) - splat(batch.inputs[place, row])
                    sums = fma(gap * gap, load(kernel_pulls[row], at), sums)
            by_stretch[number, place] = stretches[number, place] * total(sums) / 2
    return True
