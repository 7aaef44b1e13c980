"""What to cut, what to add and how to make up for a cut, as in Hassibi and Stork's Optimal Brain Surgeon.

The loss is taken as a parabola in one unit's weights at a time. Its curvature is then a weighted covariance of what the
unit reads, so every question here is one of least squares. Results are laid out like `Trace.cells`.
"""

from typing import NamedTuple

import numpy as np

from evoframe.kernels.jit import called, inlined, kernel
from evoframe.kernels.lanes import WIDTH, load, store
from evoframe.kernels.lines import add_multiple, clear, dot
from evoframe.kernels.trace import DAMPING, Trace, values_of

MOST_SOURCES = 64  # of a unit; beyond them, only its bias makes up for a cut, as the cost is cubic


class Basis(NamedTuple):
    """Room for the sources of one unit that make up for its other ones. The bias is the first."""

    sources: np.ndarray  # [MOST_SOURCES]
    weighted: np.ndarray  # [MOST_SOURCES + 1, row] their values times the unit's curvature; the last line is spare
    inverse: np.ndarray  # [MOST_SOURCES, MOST_SOURCES] of the loss's curvature in their weights
    vectors: np.ndarray  # [2, MOST_SOURCES] spare


@inlined
def _weigh(trace: Trace, unit: int, source: int, weighted: np.ndarray) -> None:
    for at in range(0, len(weighted), WIDTH):
        store(weighted, at, load(values_of(trace, source), at) * load(trace.curvatures[unit], at))


@called
def _fill(basis: Basis, trace: Trace, unit: int, reads: np.ndarray, most: int) -> int:
    """Return the number of sources: all that the unit `reads`, or if they are more than `most`, the bias alone."""
    count, inverse = 0, basis.inverse
    for source in range(len(reads)):
        if reads[source]:
            basis.sources[min(count, MOST_SOURCES - 1)] = source
            count += 1
    count = count if count <= most else 1
    for a in range(count):
        _weigh(trace, unit, basis.sources[a], basis.weighted[a])
        for b in range(a + 1):
            inverse[a, b] = inverse[b, a] = dot(basis.weighted[a], values_of(trace, basis.sources[b]))
        # Damped, since sources may be constant or copies of each other. The bias is all but spared.
        inverse[a, a] += DAMPING * inverse[a, a] * (a > 0) + 1e-6 * inverse[0, 0] + 1e-30
    for pivot in range(count):  # Gauss and Jordan's elimination, in place
        scale = 1 / inverse[pivot, pivot]
        inverse[pivot, pivot] = 1
        for a in range(count):
            if a != pivot:
                factor = inverse[a, pivot] * scale
                inverse[a, pivot] = 0
                _subtract(inverse[a], factor, inverse[pivot], count)
        for b in range(count):
            inverse[pivot, b] *= scale
    return count


@called
def _subtract(line: np.ndarray, factor: float, other: np.ndarray, count: int) -> None:
    for place in range(count):
        line[place] -= factor * other[place]


@inlined
def _project(basis: Basis, count: int, values: np.ndarray) -> float:
    """Put in `vectors[0]` the weights with which the sources best imitate `values`, and return what they explain."""
    solution, explained = basis.vectors[0], 0.0
    for a in range(count):
        solution[a] = 0
    for a in range(count):
        shared = basis.vectors[1, a] = np.float64(dot(basis.weighted[a], values))
        _subtract(solution, -shared, basis.inverse[a], count)
    for a in range(count):
        explained += solution[a] * basis.vectors[1, a]
    return explained


@inlined
def _unexplained(trace: Trace, unit: int, source: int, basis: Basis, count: int) -> tuple[float, float]:
    """The loss's curvature in a source's weight: as far as the basis cannot stand in for it, and whole."""
    _weigh(trace, unit, source, basis.weighted[MOST_SOURCES])
    whole = np.float64(dot(basis.weighted[MOST_SOURCES], values_of(trace, source)))
    return max(0.0, whole - _project(basis, count, values_of(trace, source))), whole


@inlined
def _rank_cuts(weights: np.ndarray, basis: Basis, count: int, harms: np.ndarray) -> None:
    """Cut the least harmful weight, let the others make up for it, and repeat. The bias stays."""
    inverse, sources, left, worst = basis.inverse, basis.sources, basis.vectors[0], 0.0
    for a in range(count):
        left[a] = weights[sources[a]]
    for _ in range(count - 1):
        cut, least = 0, np.inf
        for a in range(1, count):
            harm = left[a] ** 2 / (2 * inverse[a, a])
            if sources[a] and not harm >= least:
                cut, least = a, harm
        worst = max(worst, least)  # Never falling, so that sorting by harm repeats this order.
        harms[sources[cut]], sources[cut] = worst, 0
        for a in range(1, count):
            if sources[a]:
                share = inverse[a, cut] / inverse[cut, cut]
                left[a] -= share * left[cut]
                _subtract(inverse[a], share, inverse[cut], count)


@kernel
def find_harms(trace: Trace, basis: Basis, harms: np.ndarray) -> None:
    """The rise in the loss when a connection is cut, after the less harmful ones of its unit."""
    for unit in range(len(trace.cells)):
        count = _fill(basis, trace, unit, trace.cells[unit], np.int64(MOST_SOURCES))
        _rank_cuts(trace.weights[unit], basis, count, harms[unit])
        for source in range(1, trace.cells.shape[1] if count == 1 else 0):
            if trace.cells[unit, source]:
                curvature, _ = _unexplained(trace, unit, source, basis, count)
                harms[unit, source] = trace.weights[unit, source] ** 2 * curvature / 2


@kernel
def find_gains(trace: Trace, basis: Basis, most: int, gains: np.ndarray, curvatures: np.ndarray) -> float:
    """For each missing connection, its gradient squared and its curvature, beyond what the unit's sources can do.

    Returns the mean of their whole curvatures.
    """
    inputs, mass, missing = len(trace.inputs), 0.0, 0
    for unit in range(len(trace.cells)):
        count = _fill(basis, trace, unit, trace.cells[unit], most)
        for a in range(count):  # The present sources' gradients wait in their own cells.
            gains[unit, basis.sources[a]] = dot(trace.deltas[unit], values_of(trace, basis.sources[a]))
        for source in range(min(inputs + unit, trace.cells.shape[1]) if count else 0):
            if not trace.cells[unit, source] and (source < inputs or trace.cells[source - inputs, 0]):
                left, whole = _unexplained(trace, unit, source, basis, count)
                gradient = np.float64(dot(trace.deltas[unit], values_of(trace, source)))
                for a in range(count):
                    gradient -= gains[unit, basis.sources[a]] * basis.vectors[0, a]
                gains[unit, source], curvatures[unit, source] = gradient**2, left + DAMPING * whole
                mass, missing = mass + whole, missing + 1
        for a in range(count):
            gains[unit, basis.sources[a]] = 0
    return mass / max(1, missing)


@kernel
def compensate(trace: Trace, basis: Basis, cells: np.ndarray, changes: np.ndarray) -> None:
    """What must be added to the weights in `cells`, so that they do the work of those outside it."""
    lost = basis.weighted[MOST_SOURCES]
    for unit in range(len(cells)):
        has_lost = False
        clear(lost)
        for source in range(cells.shape[1] if cells[unit, 0] else 0):
            if trace.cells[unit, source] and not cells[unit, source]:
                add_multiple(lost, trace.weights[unit, source], values_of(trace, source))
                has_lost = True
        if has_lost:
            count = _fill(basis, trace, unit, cells[unit], np.int64(MOST_SOURCES))
            _project(basis, count, lost)
            for a in range(count):
                changes[unit, basis.sources[a]] = basis.vectors[0, a]
