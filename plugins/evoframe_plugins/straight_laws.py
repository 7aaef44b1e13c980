"""Which columns the target follows in a straight line."""

from collections.abc import Callable

import numpy as np

from evoframe.api import Targets

_CLEAR_SLOPE = 4  # standard errors
_CHANCE = 0.001  # that a straight law looks bent
_SLIGHT = 0.02  # A bend that explains less than this times what the slope does leaves the line straight.
_MOST_INPUTS = 500
_ROUNDING = 1e-10  # the noise of 32 bits, and more


def are_straight(
    numbers: np.ndarray, others: np.ndarray, targets: Targets, bends: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """[column] whether some target has a clear slope in it, and none a bend. `bends` gives [row, curve] of values."""
    from scipy.stats import chi2

    rows, count = numbers.shape
    if (width := count + others.shape[1] + 1) > min(_MOST_INPUTS, rows - 3):
        return np.zeros(count, bool)
    roots = np.sqrt(targets.weights, dtype=float)[:, None]
    design = np.column_stack([_standardised(numbers), _standardised(others.astype(float)), np.ones(rows)]) * roots
    inverse = np.linalg.inv(design.T @ design + 1e-8 * rows * np.eye(width))
    slopes = inverse @ design.T @ (targets.values * roots)
    misses = targets.values * roots - design @ slopes
    noise = np.square(misses).sum(0) / (rows - width) + _ROUNDING
    explained = slopes[:count] ** 2 / inverse.diagonal()[:count, None]  # [column, target] by it alone
    straight = (explained > _CLEAR_SLOPE**2 * noise).any(1)
    for column in np.flatnonzero(straight):
        curves = bends(numbers[:, column]) * roots
        curves -= design @ (inverse @ (design.T @ curves))
        basis, sizes, _ = np.linalg.svd(curves, full_matrices=False)
        basis = basis[:, sizes > 1e-4 * rows**0.5]
        bent = np.square(basis.T @ misses).sum(0)
        rest = (np.square(misses).sum(0) - bent) / max(1, rows - width - basis.shape[1]) + _ROUNDING
        allowed = np.maximum(chi2.isf(_CHANCE, max(1, basis.shape[1])) * rest, _SLIGHT * explained[column])
        straight[column] = (bent <= allowed).all()
    return straight


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(0)) / np.where(np.ptp(values, axis=0) > 0, values.std(0), 1).clip(1e-300)
