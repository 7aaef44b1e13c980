"""The exporter `c`."""

from typing import Any

from evoframe.api import Export, TrainedModel
from evoframe.networks import ActivationCurve, Codebook, RbfNetwork
from evoframe_plugins.exporters.c_files import CExporter
from evoframe_plugins.exporters.c_preparation import CPreparation
from evoframe_plugins.exporters.c_text import Tables, member_names
from evoframe_plugins.exporters.parts import (
    LARGEST_EXPONENT,
    LARGEST_INPUT,
    LARGEST_SUM,
    graphs_of,
    trimmed,
    units_of,
    words_of,
)

_BOUNDED = f"within({LARGEST_SUM}f, sum)"
_ACTIVATED = {
    **dict.fromkeys(["identity", "linear", "softmax"], "sum"),
    "tanh": "tanhf(sum)",
    "sigmoid": f"1 / (1 + expf(-within({LARGEST_EXPONENT}f, sum)))",
    "relu": "sum > 0 ? sum : 0",
    "sine": f"sinf({_BOUNDED})",
    "gaussian": f"expf(-fminf(sum * sum, {LARGEST_EXPONENT}f))",
    "square": f"fminf(sum * sum, {LARGEST_SUM**2}f)",
    "abs": "fabsf(sum)",
}
# What code and library take on a Cortex-M0, with 64-bit and with 32-bit floats. Measured with gcc 12.2 and newlib.
_LEAST_CODE, _CODE_OF_AN_INPUT = (3000, 1800), (41, 26)
_CODE_OF_CALLS = {
    "bounded(": (5800, 1900),
    "soft_clip(": (1600, 800),
    "signed_log(": (2100, 1400),
    "curve(": (1000, 200),
    "tanhf(": (200, 400),
    "expf(": (4800, 2600),
    "sinf(": (4600, 4700),
}


class C(CExporter):
    """C99 source and its header: constant tables, no heap, and no library but math.h and string.h."""

    name = "c"
    float32: bool = False
    """Use 32-bit floats throughout, also for the columns and the preparation."""

    def export(self, model: TrainedModel, file_name: str) -> Export:
        prefix, small, tables = self._prefix(file_name), trimmed(model), Tables("float" if self.float32 else "double")
        every = member_names(model.preparation.all_columns)
        members = {name: member for name, member in every.items() if name in small.preparation.columns}
        preparation, network = CPreparation(small, members, words_of(model), tables), _network(small, tables)
        _add_target_tables(small, tables)
        facts = {
            "model": small,
            "levels": model.levels,
            "target": model.target,
            "members": every,
            "read": members,
            "kinds": model.preparation.all_columns,
            "preparation": preparation,
            "real": tables.real,
            "f": "f" * self.float32,
            "tables": tables.definitions,
            "LARGEST_INPUT": LARGEST_INPUT,
        }
        files = self._files(file_name, "model", facts | network)
        stack = _stack_bytes(small, network, 4 if self.float32 else 8)
        linked = tables.bytes + _code_bytes(next(iter(files.values())).decode(), len(preparation.inputs), self.float32)
        summary = (
            f"{prefix}_predict reads {len(members):,} of {len(every):,} columns. Besides its code, "
            f"it takes {tables.bytes:,} bytes of constant tables and {stack:,} bytes of arrays on the stack. "
            f"Linked for a Cortex-M0, with software floating point, it takes about {linked / 1000:,.0f} kB of flash."
        )
        return Export(files, summary)


def _network(model: TrainedModel, tables: Tables) -> dict[str, Any]:
    """Add the network's tables, and return the sizes that the template needs."""
    network, graphs = model.network, graphs_of(model)
    inputs, centres = len(model.preparation.names), 0
    if isinstance(network, Codebook):
        centres = len(network.vectors)
        tables.floats("centres", network.vectors)
        tables.counts("clusters", network.clusters.tolist())
        return {"inputs": inputs, "centres": centres, "graphs": 0, "values": inputs}
    if isinstance(network, RbfNetwork):
        centres = len(network.layer.centres)
        tables.floats("centres", network.layer.centres)
        tables.floats("decays", 0.5 / network.layer.widths.astype(float) ** 2)
    units = [unit for graph in graphs for unit in units_of(graph)]
    activations = list(dict.fromkeys(unit.curve or unit.activation for unit in units))
    cases = [_activated(activation, place, tables) for place, activation in enumerate(activations)]
    sizes = [len(graph.topology.mask) for graph in graphs]
    tables.counts("sizes", sizes)
    tables.counts("activations", [activations.index(unit.curve or unit.activation) for unit in units])
    tables.counts("fan_in", [len(unit.sources) for unit in units])
    tables.counts("sources", [source for unit in units for source in unit.sources.tolist()])
    tables.floats("weights", [weight for unit in units for weight in (unit.bias, *unit.weights)])
    values = (centres or inputs) + max(sizes)
    counts = {"inputs": inputs, "centres": centres, "graphs": len(graphs), "values": values}
    return counts | {"activations": activations, "cases": cases}


def _activated(activation: str | ActivationCurve, place: int, tables: Tables) -> str:
    if isinstance(activation, str):
        return _ACTIVATED[activation]
    half, heights = len(activation.heights) // 2, tables.floats(f"curve_{place}", activation.heights)
    return f"follow({heights}, {half}, {_BOUNDED} * {half / activation.reach}f)"


def _add_target_tables(model: TrainedModel, tables: Tables) -> None:
    target = model.target
    if target.task == "regression":
        tables.reals("scales", [(step.offset, step.scale, step.centre) for step in target.scales])
    elif target.task == "classification":
        tables.texts("labels", target.classes)
        if target.costs:
            tables.reals("costs", target.costs)
    elif target.unit_labels:
        labels = sorted(set(target.unit_labels))
        tables.texts("labels", labels)
        tables.counts("unit_labels", list(map(labels.index, target.unit_labels)))


def _code_bytes(source: str, inputs: int, float32: bool) -> int:
    calls = sum(sizes[float32] for call, sizes in _CODE_OF_CALLS.items() if call in source)
    return _LEAST_CODE[float32] + inputs * _CODE_OF_AN_INPUT[float32] + calls


def _stack_bytes(model: TrainedModel, sizes: dict[str, Any], real: int) -> int:
    floats = sizes["values"] + (sizes["inputs"] if isinstance(model.network, RbfNetwork) else 0)
    return 4 * floats + (real * len(model.preparation.inputs) if model.preparation.matrix else 0)
