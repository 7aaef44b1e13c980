"""Translate a topology into the lists that the kernels read."""

import numpy as np

from evoframe.kernels import passes
from evoframe.kernels.lanes import WIDTH
from evoframe.networks.topology import Topology

_CODES = {
    "tanh": passes.TANH,
    "sigmoid": passes.SIGMOID,
    "relu": passes.RELU,
    "linear": passes.LINEAR,
    "softmax": passes.SOFTMAX,
}


def graph_of(topology: Topology) -> passes.Graph:
    hidden, outputs = topology.hidden, topology.outputs
    cells = topology.with_biases()
    used = np.logical_or.reduce(cells)
    used[1 + topology.inputs :] = True
    columns = used[1 : 1 + topology.inputs].nonzero()[0]
    unit, source = cells[:, used].nonzero()
    first_hidden = 1 + len(columns)
    by_source = source.argsort(kind="stable")
    first_out = source[by_source].searchsorted(np.arange(first_hidden, first_hidden + hidden + 1))
    last = "linear" if topology.output == "softmax" else topology.output
    arrays = (
        [_CODES[name] for name in (*topology.activations, *[last] * outputs)],
        columns * WIDTH,
        unit.searchsorted(np.arange(hidden + outputs + 1)),
        source * WIDTH,
        first_out,
        by_source,
        (first_hidden + unit[by_source]) * WIDTH,
    )
    return passes.Graph(hidden, outputs, _CODES[topology.output], *(np.array(a, np.uint32) for a in arrays))


def unit_cells(graph: passes.Graph) -> int:
    return (1 + len(graph.column) + graph.hidden + graph.outputs) * WIDTH
