"""Translate a topology into the lists that the kernels read."""

from itertools import pairwise

import numpy as np

from evoframe.kernels import passes
from evoframe.kernels.compiling import HAS_REGISTERS_FOR_TILES
from evoframe.kernels.lanes import WIDTH
from evoframe.networks.topology import Topology

_CODES = {
    "tanh": passes.TANH,
    "sigmoid": passes.SIGMOID,
    "relu": passes.RELU,
    "linear": passes.LINEAR,
    "softmax": passes.SOFTMAX,
}


def graph_of(topology: Topology, tiled: bool = HAS_REGISTERS_FOR_TILES) -> passes.Graph:
    hidden, outputs = topology.hidden, topology.outputs
    cells = topology.with_biases()
    used = np.logical_or.reduce(cells)
    used[1 + topology.inputs :] = True
    columns = used[1 : 1 + topology.inputs].nonzero()[0]
    unit, source = cells[:, used].nonzero()
    first_hidden = 1 + len(columns)
    first = unit.searchsorted(np.arange(hidden + outputs + 1))
    seat = _seats(topology) if tiled else np.zeros(hidden + outputs, int)
    # Sorting a tile's units as one interleaves their connections.
    leader = np.arange(hidden + outputs) - np.maximum(seat - 1, 0)
    order = (leader[unit] * len(used) + source).argsort(kind="stable")
    unit, source = unit[order], source[order]
    inner = (source >= first_hidden).nonzero()[0]
    outgoing = inner[(leader[source[inner] - first_hidden] * len(leader) + unit[inner]).argsort(kind="stable")]
    first_out = np.bincount(source[inner] - first_hidden + 1, minlength=hidden + 1).cumsum()
    last = "linear" if topology.output == "softmax" else topology.output
    arrays = (
        [_CODES[name] for name in (*topology.activations, *[last] * outputs)],
        seat,
        columns * WIDTH,
        first,
        source * WIDTH,
        first_out,
        outgoing,
        (first_hidden + unit[outgoing]) * WIDTH,
        order,
    )
    return passes.Graph(hidden, outputs, _CODES[topology.output], *(np.array(a, np.uint32) for a in arrays))


def _seats(topology: Topology) -> np.ndarray:
    """Cut each run of units that have the same sources and the same readers into tiles."""
    mask, hidden = topology.mask, topology.hidden
    differs, readers = (mask[1:] != mask[:-1]).any(1), mask[:, topology.inputs :]
    if hidden:
        differs[: hidden - 1] |= (readers[:, 1:] != readers[:, :-1]).any(0)
        differs[hidden - 1] = True
    seat, starts = np.zeros(len(mask), int), [0, *(differs.nonzero()[0] + 1).tolist(), len(mask)]
    for start, end in pairwise(starts):
        if tiles := (end - start) // passes.TILE:
            seat[start : start + tiles * passes.TILE] = [*range(1, passes.TILE + 1)] * tiles
    return seat


def unit_cells(graph: passes.Graph) -> int:
    return (1 + len(graph.column) + graph.hidden + graph.outputs) * WIDTH
