"""The network and its decision in ONNX."""

import json
from collections import defaultdict

import numpy as np
from onnx import ModelProto, TensorProto

from evoframe.api import TrainedModel
from evoframe.networks import Codebook, Network, RbfNetwork
from evoframe_plugins.exporters.onnx_activations import activated
from evoframe_plugins.exporters.onnx_graph import SECOND_AXIS, Graph
from evoframe_plugins.exporters.onnx_preparation import prepared
from evoframe_plugins.exporters.parts import graphs_of, trimmed, units_of, words_of

_COLUMNS = {
    "numeric": (TensorProto.DOUBLE, "a number; NaN for a gap"),
    "date": (TensorProto.DOUBLE, "days since 1970; NaN for a gap"),
    "nominal": (TensorProto.STRING, "a category; empty for a gap"),
}


def onnx_model(model: TrainedModel) -> ModelProto:
    """It takes the same columns as `predict`, also those that the network does not read."""
    graph = Graph(columns := model.preparation.columns)
    for name, kind in columns.items():
        graph.input(name, *_COLUMNS[kind])
    ones = graph("Unsqueeze", graph("Expand", np.float32(1), graph("Shape", next(iter(columns)))), SECOND_AXIS)
    model, words = trimmed(model), words_of(model)
    network, target, inputs = model.network, model.target, prepared(graph, model, words, ones)
    if isinstance(network, Codebook):
        _add_clusters(graph, model, network, _squared_distances(graph, inputs, network.vectors))
    else:
        if isinstance(network, RbfNetwork):
            squares = _squared_distances(graph, inputs, network.layer.centres)
            inputs = graph("Exp", graph("Mul", squares, np.float32(-0.5 / network.layer.widths.astype(float) ** 2)))
        members = [_forward(graph, member, ones, inputs) for member in graphs_of(model)]
        outputs = graph("Div", graph("Cast", graph("Sum", *members), to=TensorProto.DOUBLE), float(len(members)))
        (_add_quantities if target.task == "regression" else _add_classes)(graph, model, outputs)
    return graph.finished({"targets": json.dumps(target.names), "classes": json.dumps(target.classes)})


def _squared_distances(graph: Graph, inputs: str | None, vectors: np.ndarray) -> str:
    differences = graph("Sub", graph("Unsqueeze", inputs, SECOND_AXIS), vectors)
    return graph("ReduceSumSquare", differences, axes=[2], keepdims=0)


def _layers(network: Network) -> list[list[int]]:
    """The hidden units, in groups that have one activation and read only earlier groups; then the outputs."""
    topology, layers = network.topology, defaultdict(list)
    depths = np.zeros(topology.inputs + topology.hidden, int)
    for unit, activation in enumerate(topology.activations):
        depth = depths[topology.inputs + unit] = depths[topology.mask[unit]].max(initial=0) + 1
        layers[depth, activation].append(unit)
    return [*(layers[key] for key in sorted(layers)), list(range(topology.hidden, len(topology.mask)))]


def _forward(graph: Graph, network: Network, ones: str, inputs: str | None) -> str:
    """float[rows, outputs]. `values` gains each layer's units; `held` lists them as columns of the weight matrix."""
    units, matrix, first_unit = units_of(network), network.matrix(), 1 + network.topology.inputs
    values, held = graph("Concat", ones, *filter(None, [inputs]), axis=1), list(range(first_unit))
    for layer in _layers(network):
        weights = matrix[np.ix_(layer, held)]
        read = np.union1d(0, np.flatnonzero(weights.any(0))).astype(np.int64)
        sums = graph("MatMul", graph("Gather", values, read, axis=1), weights[:, read].T)
        outputs = activated(graph, units[layer[0]], sums)
        values, held = graph("Concat", values, outputs, axis=1), [*held, *(first_unit + unit for unit in layer)]
    return outputs


def _named(graph: Graph, numbers: str, names: tuple[str, ...]) -> str:
    return graph("LabelEncoder", numbers, domain="ai.onnx.ml", keys_int64s=range(len(names)), values_strings=names)


def _add_classes(graph: Graph, model: TrainedModel, outputs: str) -> None:
    target = model.target
    probabilities = graph("Div", outputs, graph("ReduceSum", outputs, SECOND_AXIS))
    if target.costs is None:
        chosen = graph("ArgMax", probabilities, axis=1, keepdims=0)
    else:
        chosen = graph("ArgMin", graph("MatMul", probabilities, target.costs), axis=1, keepdims=0)
    graph.output("prediction", _named(graph, chosen, target.classes), TensorProto.STRING)
    graph.output("probabilities", probabilities, TensorProto.DOUBLE, target.outputs)


def _add_quantities(graph: Graph, model: TrainedModel, outputs: str) -> None:
    centres, scales, offsets = np.transpose([(step.centre, step.scale, step.offset) for step in model.target.scales])
    values = graph("Add", graph("Div", graph("Sub", outputs, offsets), scales), centres)
    graph.output("prediction", values, TensorProto.DOUBLE, model.target.outputs)


def _add_clusters(graph: Graph, model: TrainedModel, codebook: Codebook, squares: str) -> None:
    unit = graph("ArgMin", squares, axis=1, keepdims=0)
    graph.output("unit", unit, TensorProto.INT64)
    graph.output("cluster", graph("Gather", codebook.clusters, unit), TensorProto.INT64)
    if labels := model.target.unit_labels:
        graph.output("label", _named(graph, unit, labels), TensorProto.STRING)
