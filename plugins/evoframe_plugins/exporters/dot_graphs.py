"""The parts of a model that a drawing shows."""

from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from evoframe.api import Matrix, TrainedModel
from evoframe.networks import Ensemble, Network, graphs_in


class Unit(NamedTuple):
    activation: str  # an output's is "linear", "sigmoid" or "softmax"
    bias: float
    sources: np.ndarray  # inputs count from 0, and the hidden units follow them
    weights: np.ndarray


def units_of(network: Network) -> list[Unit]:
    """Hidden units, then outputs."""
    topology = network.topology
    activations = [*topology.activations, *[topology.output] * topology.outputs]
    return [
        Unit(activation, row[0], reads.nonzero()[0], row[1:][reads])
        for activation, row, reads in zip(activations, network.matrix(), topology.mask, strict=True)
    ]


def graphs_of(model: TrainedModel) -> tuple[Network, ...]:
    """The networks whose mean gives the outputs, each with an output unit for every class or target."""
    return tuple(graph.without_logistic() for graph in graphs_in(model.network))


def trimmed(model: TrainedModel) -> TrainedModel:
    """Without the units, inputs and columns on which no output depends."""
    network, preparation = model.network, model.preparation
    used = np.ones(len(preparation.names), bool)
    if isinstance(network, Network | Ensemble):
        graphs = graphs_of(model)
        used = np.logical_or.reduce([graph.topology.pruned().mask[:, : len(used)].any(0) for graph in graphs])
        members = tuple(_trimmed_graph(graph, used) for graph in graphs)
        network = Ensemble(members) if isinstance(network, Ensemble) else members[0]
    matrix = preparation.matrix
    if matrix:
        weights = np.reshape(matrix.weights, (-1, len(used)))[:, used]
        names, offsets = tuple(compress(matrix.names, used)), tuple(compress(matrix.offsets, used))
        used = np.logical_or.reduce(weights != 0, axis=1)
        matrix = Matrix(names=names, weights=weights[used].tolist(), offsets=offsets) if names else None
    inputs = tuple(compress(preparation.inputs, used))
    columns = {item.column: preparation.columns[item.column] for item in inputs}
    preparation = preparation.model_copy(update={"columns": columns, "inputs": inputs, "matrix": matrix})
    return replace(model, preparation=preparation, network=network)


def _trimmed_graph(network: Network, used: np.ndarray) -> Network:
    old = network.topology
    live = np.arange(len(old.mask)) >= old.hidden
    for unit in reversed(range(old.hidden)):
        live[unit] = old.mask[live, old.inputs + unit].any()
    sources = np.concatenate([used, live[: old.hidden]])
    topology = replace(old, mask=old.mask[live][:, sources], activations=tuple(compress(old.activations, live)))
    return Network(topology, network.matrix()[live][:, [True, *sources]][topology.with_biases()])
