"""The preparation in ONNX. Every value here is double[rows, 1] until the inputs are joined."""

import numpy as np
from onnx import TensorProto

from evoframe.api import Affine, Curve, Impute, IsMissing, Log1p, Lookup, SoftClip, TrainedModel, Transform
from evoframe_plugins.exporters.onnx_graph import SECOND_AXIS, Graph
from evoframe_plugins.exporters.parts import LARGEST_INPUT, Words, gap_numbers


def prepared(graph: Graph, model: TrainedModel, words: dict[str, Words], ones: str) -> str | None:
    """float[rows, inputs], unless the network reads none. `ones` is float[rows, 1]."""
    preparation = model.preparation
    columns = {name: _read(graph, model, name, words.get(name)) for name in preparation.columns}
    inputs = []
    for item in preparation.inputs:
        value = _source(graph, item.source, *columns[item.column], model.levels.get(item.column, []))
        for step in item.transforms:
            value = _transformed(graph, step, value)
        inputs.append(value)
    joined = _bounded(graph, graph("Concat", *inputs, axis=1)) if inputs else None
    if matrix := preparation.matrix:
        first = graph("Cast", ones, to=TensorProto.DOUBLE)
        joined = graph("Concat", first, *filter(None, [joined]), axis=1)
        joined = _bounded(graph, graph("MatMul", joined, [matrix.offsets, *matrix.weights]))
    return joined and graph("Cast", joined, to=TensorProto.FLOAT)


def _bounded(graph: Graph, values: str) -> str:
    return graph("Clip", values, -LARGEST_INPUT, LARGEST_INPUT)


def _read(graph: Graph, model: TrainedModel, column: str, words: Words | None) -> tuple[str, str]:
    """The column's numbers, and where its gaps are. Known levels count from 0; then come "unknown" and "gap"."""
    values = graph("Unsqueeze", column, SECOND_AXIS)
    if words is None:
        gaps = graph("IsNaN", values)
        for number in gap_numbers(model, column):
            gaps = graph("Or", gaps, graph("Equal", values, number))
        return values, gaps
    places = {level: place for place, level in enumerate(model.levels[column])}
    unknown, gap = len(places), len(places) + 1
    places |= {text: places[level] for text, level in words.spellings.items() if level in places}
    places |= dict.fromkeys(words.gaps, gap)
    table = {"keys_strings": list(places), "values_int64s": list(places.values())}
    codes = graph("LabelEncoder", values, domain="ai.onnx.ml", default_int64=unknown, **table)
    return codes, graph("Equal", codes, np.int64(gap))


def _source(graph: Graph, step: Lookup | IsMissing | Impute, values: str, gaps: str, levels: list[str]) -> str:
    match step:
        case IsMissing():
            return graph("Cast", gaps, to=TensorProto.DOUBLE)
        case Impute():
            return graph("Where", gaps, step.value, values)
        case Lookup() if len(step.values) == 1:  # A table for each one-hot input would grow with the levels' square.
            [(level, number)] = step.values.items()
            return graph("Where", graph("Equal", values, np.int64(levels.index(level))), number, step.default)
        case Lookup():
            numbers = [step.values.get(level, step.default) for level in levels]
            return graph("Gather", [*numbers, step.default, step.default], values)


def _transformed(graph: Graph, step: Transform, x: str) -> str:
    match step:
        case Affine():
            return graph("Add", graph("Mul", graph("Sub", x, step.centre), step.scale), step.offset)
        case Log1p():
            return graph("Mul", graph("Sign", x), graph("Log", graph("Add", graph("Abs", x), 1.0)))
        case SoftClip():
            share = graph("Clip", graph("Div", x, step.limit), -1e9, 1e9)
            root = graph("Sqrt", graph("Add", graph("Mul", share, share), 1.0))
            return graph("Div", graph("Mul", share, step.limit), root)
        case Curve():
            # A sum of ramps, one for each stretch. A single point gets one that does not rise.
            runs, rises = (np.diff(step.x), np.diff(step.y)) if len(step.x) > 1 else (np.ones(1), np.zeros(1))
            ramps = graph("Clip", graph("Div", graph("Sub", x, step.x[: len(runs)]), runs), 0.0, 1.0)
            return graph("Add", graph("MatMul", ramps, rises[:, None]), step.y[0])
