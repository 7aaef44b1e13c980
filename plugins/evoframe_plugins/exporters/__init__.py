"""Exporters write a model, with its preparation, for use without evoframe."""

from evoframe.api import Exporter, hookimpl
from evoframe_plugins.exporters.arduino import Arduino
from evoframe_plugins.exporters.c import C
from evoframe_plugins.exporters.c_int import CInt
from evoframe_plugins.exporters.dot import Dot
from evoframe_plugins.exporters.formula import Formula
from evoframe_plugins.exporters.onnx import Onnx
from evoframe_plugins.exporters.sql import Sql


@hookimpl
def evoframe_exporters() -> list[type[Exporter]]:
    return [Onnx, C, CInt, Arduino, Sql, Formula, Dot]
