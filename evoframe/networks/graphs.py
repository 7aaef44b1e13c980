"""Translate a topology into the lists that the kernels read."""

import numpy as np

from evoframe.kernels import activations, passes, wiring
from evoframe.kernels.compiling import HAS_REGISTERS_FOR_TILES
from evoframe.kernels.lanes import WIDTH
from evoframe.networks.activations import COMPILED, SEGMENTS
from evoframe.networks.topology import Topology

_OUTPUTS = {
    "linear": activations.LINEAR,
    "sigmoid": activations.SIGMOID,
    "softmax": activations.SOFTMAX,
    "logistic": activations.LOGISTIC,
}
_CODES = {name: compiled.code for name, compiled in COMPILED.items()}


def graph_of(topology: Topology) -> passes.Graph:
    mask, inputs, hidden, outputs = topology.mask, topology.inputs, topology.hidden, topology.outputs
    readers, seat = np.add.reduce(mask, 0), np.zeros(len(mask), np.uint32)
    if HAS_REGISTERS_FOR_TILES:
        wiring.seat_tiles(mask, hidden, seat)
    columns = readers[:inputs].nonzero()[0]
    codes = _CODES | {curve.name: activations.CURVE + number for number, curve in enumerate(topology.curves)}
    last = _OUTPUTS["linear" if topology.output == "softmax" else topology.output]
    source, outgoing, target, order = np.zeros((4, topology.connections), np.uint32)
    graph = passes.Graph(
        hidden=hidden,
        outputs=outputs,
        output=_OUTPUTS[topology.output],
        activation=np.array([codes[name] for name in topology.activations] + [last] * outputs, np.uint32),
        curves=np.array([curve.table for curve in topology.curves], np.float32).reshape(-1, SEGMENTS + 2),
        seat=seat,
        column=columns.astype(np.uint32) * WIDTH,
        first=_starts(np.add.reduce(mask, 1) + 1),
        source=source,
        first_out=_starts(readers[inputs:]),
        outgoing=outgoing,
        target=target,
        order=order,
    )
    sources = np.concatenate([columns, np.arange(inputs, inputs + hidden)])
    wiring.list_connections(mask, sources, graph, np.zeros(hidden, np.int64))
    return graph


def _starts(lengths: np.ndarray) -> np.ndarray:
    starts = np.zeros(len(lengths) + 1, np.uint32)
    starts[1:] = lengths.cumsum()
    return starts


def unit_cells(graph: passes.Graph) -> int:
    return (1 + len(graph.column) + graph.hidden + graph.outputs) * WIDTH
