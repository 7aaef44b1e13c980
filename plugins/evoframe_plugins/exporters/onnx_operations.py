"""A model's operations in ONNX. Those that are alike and equally deep are computed together, as one matrix."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from onnx import helper

from evoframe.operations import Call, Distance, Interpolate, IsGap, Level, Lowered, Number, Operation, RawColumn, Sum
from evoframe_plugins.exporters.onnx_graph import SECOND_AXIS, Graph

_OPERATORS = {"subtract": "Sub", "multiply": "Mul", "divide": "Div", "minimum": "Min", "maximum": "Max"}


class Values:
    """Each operation's values are a column of some matrix. `ones` is float[rows, 1]."""

    def __init__(self, graph: Graph, lowered: Lowered, ones: str) -> None:
        self._graph, self._ones, self._raw = graph, ones, lowered.columns
        self._read = {name: _read(graph, name, raw) for name, raw in lowered.columns.items()}
        self._places: dict[Operation, tuple[str, int]] = {}
        self._shapes: dict[str, tuple[type, int]] = {}  # each matrix's type and width
        depths, batches = dict[Operation, int](), defaultdict(list)
        for own, stage in lowered.operations.items():
            depths[own] = 1 + max((depths[source] for source in own.sources), default=0)
            batches[depths[own], np.float32 if stage == "network" else np.float64, _likeness(own)].append(own)
        for (_, kind, _), batch in sorted(batches.items(), key=lambda pair: pair[0][0]):
            self._shapes[matrix := self._computed(batch, kind)] = kind, len(batch)
            self._places |= {own: (matrix, place) for place, own in enumerate(batch)}

    def of(self, operations: Sequence[Operation], kind: type) -> str:
        """[rows, operations]"""
        graph, parts = self._graph, []
        for matrix, run in groupby(map(self._places.__getitem__, operations), lambda place: place[0]):
            places, (own, width) = [place for _, place in run], self._shapes[matrix]
            part = matrix if places == [*range(width)] else graph("Gather", matrix, np.array(places, np.int64), axis=1)
            parts.append(part if own is kind else self._cast(part, kind))
        return graph("Concat", *parts, axis=1) if parts[1:] else parts[0]

    def _cast(self, values: str, kind: type) -> str:
        return self._graph("Cast", values, to=helper.np_dtype_to_tensor_dtype(np.dtype(kind)))

    def _computed(self, batch: list[Any], kind: type) -> str:
        graph = self._graph
        match batch[0]:
            case Number(column, fill):
                values, gaps = self._read[column]
                return graph("Where", gaps, fill, values)
            case IsGap(column):
                return self._cast(self._read[column][1], kind)
            case Level(column, numbers, default) as own:
                codes, raw = self._read[column][0], self._raw[column]
                if len(numbers) != 1:
                    return graph("Gather", raw.by_code(own), codes)
                # A table for each one-hot input would grow with the levels' square.
                [(level, number)] = numbers.items()
                return graph("Where", graph("Equal", codes, np.int64(raw.codes[level])), number, default)
            case Sum():
                return self._sums(batch, kind)
            case Distance(sources):
                return squared_distances(graph, self.of(sources, kind), np.array([own.centre for own in batch], kind))
            case Interpolate(_, x, y):
                return _interpolated(graph, self.of([own.source for own in batch], kind), *np.array([x, y], kind))

        def primitive(name: str, *operands: Any) -> str:
            typed = (operand if isinstance(operand, str) else np.asarray(operand, kind) for operand in operands)
            return graph(_OPERATORS.get(name, name.title()), *typed)

        arguments = zip(*(own.arguments for own in batch), strict=True)
        given = (np.array(same) if isinstance(same[0], float) else self.of(same, kind) for same in arguments)
        return batch[0].function.expand(primitive, *given)

    def _sums(self, batch: list[Sum], kind: type) -> str:
        sources = sorted({source for own in batch for source in own.sources}, key=self._places.__getitem__)
        rows, weights = {source: row for row, source in enumerate(sources)}, np.zeros((len(sources) or 1, len(batch)))
        for column, own in zip(weights.T, batch, strict=True):
            np.add.at(column, np.array([rows[source] for source in own.sources], int), own.weights)
        values = self.of(sources, kind) if sources else self._cast(self._ones, kind)
        products = self._graph("MatMul", values, weights.astype(kind))
        return self._graph("Add", products, np.array([own.bias for own in batch], kind))


def _likeness(own: Operation) -> Hashable:
    match own:
        case Sum():
            return Sum
        case Call(function, arguments):
            return function, *(isinstance(argument, float) for argument in arguments)
        case Interpolate(_, x, y):
            return x, y
        case Distance(sources):
            return sources
    return own


def _read(graph: Graph, column: str, raw: RawColumn) -> tuple[str, str]:
    """[rows, 1]: the column's numbers or codes, and where its gaps are."""
    values = graph("Unsqueeze", column, SECOND_AXIS)
    if raw.kind == "nominal":
        codes = raw.codes or {"": raw.gap}  # A runtime needs at least one.
        table = {"keys_strings": list(codes), "values_int64s": list(codes.values())}
        values = graph("LabelEncoder", values, domain="ai.onnx.ml", default_int64=raw.other, **table)
        return values, graph("Equal", values, np.int64(raw.gap))
    gaps = graph("IsNaN", values)
    for number in raw.gaps:
        gaps = graph("Or", gaps, graph("Equal", values, number))
    return values, gaps


def squared_distances(graph: Graph, inputs: str, vectors: np.ndarray) -> str:
    differences = graph("Sub", graph("Unsqueeze", inputs, SECOND_AXIS), vectors)
    return graph("ReduceSumSquare", differences, axes=[2], keepdims=0)


def _interpolated(graph: Graph, values: str, x: np.ndarray, y: np.ndarray) -> str:
    """A binary search finds each value's stretch."""
    values, bits = graph("Clip", values, x[0], x[-1]), (len(x) - 2).bit_length()
    starts, stretch = np.pad(x[:-1], (0, 2**bits), constant_values=np.inf), None
    for bit in reversed(range(bits)):
        trial = graph("Add", stretch or np.int64(0), np.int64(2**bit))
        is_reached = graph("GreaterOrEqual", values, graph("Gather", starts, trial))
        stretch = graph("Where", is_reached, trial, stretch or np.int64(0))
    left, run, low, rise = (
        graph("Gather", table, stretch) if stretch else table[0] for table in (x, np.diff(x), y, np.diff(y))
    )
    return graph("Add", graph("Mul", graph("Div", graph("Sub", values, left), run), rise), low)
