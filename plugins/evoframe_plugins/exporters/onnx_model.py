"""A model's inputs, outputs and decision in ONNX."""

import json

import numpy as np
from onnx import ModelProto, TensorProto

from evoframe.api import TrainedModel
from evoframe.networks import Codebook
from evoframe_plugins.exporters.onnx_graph import SECOND_AXIS, Graph
from evoframe_plugins.exporters.onnx_operations import Values, squared_distances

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
    lowered, network, target = model.lowered(), model.network, model.target
    outputs = Values(graph, lowered, ones).of(
        lowered.outputs, np.float32 if isinstance(network, Codebook) else np.float64
    )
    if isinstance(network, Codebook):
        _add_clusters(graph, model, network, squared_distances(graph, outputs, network.vectors))
    elif target.task == "regression":
        graph.output("prediction", outputs, TensorProto.DOUBLE, target.outputs)
    else:
        _add_classes(graph, model, outputs)
    return graph.finished({"targets": json.dumps(target.names), "classes": json.dumps(target.classes)})


def _named(graph: Graph, numbers: str, names: tuple[str, ...]) -> str:
    return graph("LabelEncoder", numbers, domain="ai.onnx.ml", keys_int64s=range(len(names)), values_strings=names)


def _add_classes(graph: Graph, model: TrainedModel, probabilities: str) -> None:
    target = model.target
    if target.costs is None:
        chosen = graph("ArgMax", probabilities, axis=1, keepdims=0)
    else:
        chosen = graph("ArgMin", graph("MatMul", probabilities, target.costs), axis=1, keepdims=0)
    graph.output("prediction", _named(graph, chosen, target.classes), TensorProto.STRING)
    graph.output("probabilities", probabilities, TensorProto.DOUBLE, target.outputs)


def _add_clusters(graph: Graph, model: TrainedModel, codebook: Codebook, squares: str) -> None:
    unit = graph("ArgMin", squares, axis=1, keepdims=0)
    graph.output("unit", unit, TensorProto.INT64)
    graph.output("cluster", graph("Gather", codebook.clusters, unit), TensorProto.INT64)
    if labels := model.target.unit_labels:
        graph.output("label", _named(graph, unit, labels), TensorProto.STRING)
