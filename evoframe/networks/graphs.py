"""Translate a topology into the lists that the kernels read."""

import numpy as np

from evoframe.kernels import activations, passes, wiring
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
    mask, inputs, hidden = topology.mask, topology.inputs, topology.hidden
    columns = np.flatnonzero(mask[:, :inputs].any(0))
    sources = np.concatenate([columns, np.arange(inputs, inputs + hidden)])
    source, outgoing, target, order = np.zeros((4, topology.connections), np.uint32)
    seat, first, first_out = np.zeros((3, len(mask) + 1), np.uint32)
    graph = passes.Graph(
        hidden=hidden,
        outputs=topology.outputs,
        output=_OUTPUTS[topology.output],
        activation=activation_codes(topology),
        curves=curve_tables(topology),
        seat=seat,
        column=columns.astype(np.uint32) * WIDTH,
        first=first,
        source=source,
        first_out=first_out,
        outgoing=outgoing,
        target=target,
        order=order,
    )
    wiring.list_connections(mask, sources, graph, np.zeros(hidden, np.int64))
    return graph


def activation_codes(topology: Topology) -> np.ndarray:
    """[hidden + outputs]"""
    codes = _CODES | {curve.name: activations.CURVE + number for number, curve in enumerate(topology.curves)}
    last = _OUTPUTS["linear" if topology.output == "softmax" else topology.output]
    return np.array([codes[name] for name in topology.activations] + [last] * topology.outputs, np.uint32)


def curve_tables(topology: Topology) -> np.ndarray:
    return np.array([curve.table for curve in topology.curves], np.float32).reshape(-1, SEGMENTS + 2)


def unit_cells(graph: passes.Graph) -> int:
    return (1 + len(graph.column) + graph.hidden + graph.outputs) * WIDTH
