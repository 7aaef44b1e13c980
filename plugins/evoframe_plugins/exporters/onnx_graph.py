"""Write an ONNX graph as nested calls."""

from collections.abc import Collection
from itertools import count
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

# Old enough for most runtimes.
_OPSETS = {"": 17, "ai.onnx.ml": 2}
_IR_VERSION = 8
SECOND_AXIS = np.array([1], np.int64)


class Graph:
    """`graph("Add", a, 1.0)` adds a node and returns its value's name. What is not a name becomes a constant."""

    def __init__(self, columns: Collection[str]) -> None:
        self._columns = columns
        self._free_names = (name for number in count() if (name := f"v{number}") not in columns)
        self._nodes: list[NodeProto] = []
        self._constants: dict[tuple, TensorProto] = {}
        self._inputs: list[ValueInfoProto] = []
        self._outputs: list[ValueInfoProto] = []

    def __call__(self, operator: str, *operands: Any, **attributes: Any) -> str:
        inputs = [operand if isinstance(operand, str) else self._constant(operand) for operand in operands]
        self._nodes.append(helper.make_node(operator, inputs, [name := next(self._free_names)], **attributes))
        return name

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        if (key := (array.dtype, array.shape, array.tobytes())) not in self._constants:
            self._constants[key] = numpy_helper.from_array(array, next(self._free_names))
        return self._constants[key].name

    def input(self, column: str, element: int, about: str) -> None:
        self._inputs.append(helper.make_tensor_value_info(column, element, ["rows"], about))

    def output(self, name: str, value: str, element: int, *width: int) -> None:
        while name in self._columns:
            name += "_"
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, element, ["rows", *width]))

    def finished(self, metadata: dict[str, str]) -> ModelProto:
        """Without the nodes and constants that reach no output, of which runtimes would warn."""
        needed, nodes = {output.name for output in self._outputs}, []
        for node in reversed(self._nodes):
            if node.output[0] in needed:
                needed.update(node.input)
                nodes.append(node)
        constants = [constant for constant in self._constants.values() if constant.name in needed]
        domains = {node.domain for node in nodes}
        proto = helper.make_model(
            helper.make_graph(nodes[::-1], "evoframe", self._inputs, self._outputs, constants),
            opset_imports=[helper.make_opsetid(*opset) for opset in _OPSETS.items() if opset[0] in domains],
            ir_version=_IR_VERSION,
            producer_name="evoframe",
        )
        helper.set_model_props(proto, metadata)
        return proto
