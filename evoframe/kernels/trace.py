"""Both passes of a trained network over a sample of rows, with every unit's values kept for `surgery`."""

from typing import NamedTuple

import numpy as np

from evoframe.kernels.activations import activate, through
from evoframe.kernels.jit import expanded, kernel
from evoframe.kernels.lanes import WIDTH, fma, load, splat, store
from evoframe.kernels.lines import add_multiple, clear, dot

DAMPING = 1e-3


class Trace(NamedTuple):
    """The rows fill whole vectors. A dead unit has no bias, and its lines are never touched."""

    cells: np.ndarray  # bool[hidden + outputs, bias + inputs + hidden]
    weights: np.ndarray  # like `cells`
    inputs: np.ndarray  # [bias + input, row]
    values: np.ndarray  # [unit, row] for an output, its sum
    curvatures: np.ndarray  # [unit, row] of the loss, in the unit's sum
    deltas: np.ndarray  # [unit, row] the loss's slope in the unit's sum


@expanded
def values_of(trace: Trace, source: int) -> np.ndarray:
    return trace.inputs[source] if source < len(trace.inputs) else trace.values[source - len(trace.inputs)]


@kernel
def trace_forward(trace: Trace, activations: np.ndarray, curves: np.ndarray, slopes: np.ndarray) -> None:
    for unit in range(len(trace.cells)):
        if trace.cells[unit, 0]:
            sums = trace.values[unit]
            clear(sums)
            for source in range(trace.cells.shape[1]):
                if trace.cells[unit, source]:
                    add_multiple(sums, trace.weights[unit, source], values_of(trace, source))
            for at in range(0, len(sums) if unit < len(activations) else 0, WIDTH):
                activate(activations[unit], load(sums, at), curves, sums, slopes[unit], at)


@kernel
def trace_backward(trace: Trace, activations: np.ndarray, slopes: np.ndarray, shares: np.ndarray) -> None:
    """The outputs' lines hold their deltas, and in `curvatures` a probe whose square is on average the curvature."""
    for lines in (trace.curvatures, trace.deltas):
        for unit in range(len(activations) - 1, -1, -1):
            if trace.cells[unit, 0]:
                own, source = lines[unit], len(trace.inputs) + unit
                clear(own)
                for reader in range(unit + 1, len(trace.cells)):
                    if trace.cells[reader, source]:
                        add_multiple(own, trace.weights[reader, source], lines[reader])
                for at in range(0, len(own), WIDTH):
                    store(own, at, through(activations[unit], load(own, at), trace.values[unit], slopes[unit], at))
    for unit in range(len(trace.cells)):
        if trace.cells[unit, 0]:
            probe, deltas = trace.curvatures[unit], trace.deltas[unit]
            # Where a unit has no say, it should still change little. This also keeps numbers from going subnormal.
            floor = splat(DAMPING * dot(probe, probe) / len(probe) + 1e-12)
            for at in range(0, len(probe), WIDTH):
                store(probe, at, fma(load(probe, at), load(probe, at), floor) * load(shares, at))
                store(deltas, at, load(deltas, at) * load(shares, at))
