"""The activations in ONNX."""

import numpy as np
from onnx import TensorProto

from evoframe.networks import ActivationCurve
from evoframe_plugins.exporters.onnx_graph import Graph
from evoframe_plugins.exporters.parts import LARGEST_EXPONENT, LARGEST_SUM, Unit

_OPERATORS = {"tanh": "Tanh", "relu": "Relu", "abs": "Abs", "softmax": "Softmax"}


def activated(graph: Graph, unit: Unit, sums: str) -> str:
    """For the sums of units that are like `unit`."""
    if unit.curve:
        return _followed(graph, unit.curve, _within(graph, LARGEST_SUM, sums))
    match unit.activation:
        case "linear" | "identity":
            return sums
        case "sigmoid":
            # Runtimes round their own Sigmoid's small values to 0, but probabilities are ratios of them.
            falling = graph("Exp", graph("Neg", _within(graph, LARGEST_EXPONENT, sums)))
            return graph("Reciprocal", graph("Add", falling, np.float32(1)))
        case "sine":
            return graph("Sin", _within(graph, LARGEST_SUM, sums))
        case "square":
            return graph("Mul", bounded := _within(graph, LARGEST_SUM, sums), bounded)
        case "gaussian":
            return graph(
                "Exp", graph("Neg", graph("Mul", bounded := _within(graph, LARGEST_EXPONENT**0.5, sums), bounded))
            )
        case name:
            return graph(_OPERATORS[name], sums)


def _within(graph: Graph, limit: float, values: str) -> str:
    return graph("Clip", values, np.float32(-limit), np.float32(limit))


def _followed(graph: Graph, curve: ActivationCurve, sums: str) -> str:
    heights, half = np.array(curve.heights, np.float32), len(curve.heights) // 2
    place = graph("Mul", sums, np.float32(half / curve.reach))
    start = graph("Clip", graph("Floor", place), np.float32(-half), np.float32(half - 1))
    segment = graph("Cast", graph("Add", start, np.float32(half)), to=TensorProto.INT64)
    rise = graph("Mul", graph("Sub", place, start), graph("Gather", np.diff(heights), segment))
    return graph("Add", graph("Gather", heights, segment), rise)
