"""The exporter `onnx`."""

from importlib.util import find_spec

from evoframe.api import Export, Exporter, TrainedModel, UsageError


class Onnx(Exporter):
    """An ONNX graph from raw columns to predictions, with an input for each column."""

    name = "onnx"
    any_model = True

    def export(self, model: TrainedModel, file_name: str) -> Export:
        if not find_spec("onnx"):
            raise UsageError("exporting to ONNX needs the package onnx: pip install 'evoframe[onnx]'")
        if not model.preparation.columns:
            raise UsageError("this model reads no column, and an ONNX graph needs one to count the rows.")
        from evoframe_plugins.exporters.onnx_model import onnx_model

        proto = onnx_model(model)
        inputs, outputs = (", ".join(end.name for end in ends) for ends in (proto.graph.input, proto.graph.output))
        return Export({file_name: proto.SerializeToString()}, f"Inputs: {inputs}. Outputs: {outputs}.")
