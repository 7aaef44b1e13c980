"""The exporter `c`."""

from evoframe.api import Export, TrainedModel
from evoframe.networks import Codebook, Stream
from evoframe_plugins.exporters.c_files import CExporter
from evoframe_plugins.exporters.c_operations import Statements
from evoframe_plugins.exporters.c_stream import about_stream, stream_facts
from evoframe_plugins.exporters.c_text import Tables, member_names

# What code and library take on a Cortex-M0, with 64-bit and with 32-bit floats. Measured with gcc 12.2 and newlib.
_LEAST_CODE, _CODE_OF_AN_OPERATION = (3000, 1800), (20, 14)
_CODE_OF_CALLS = {
    "within_": (5800, 1900),
    "sqrt": (1600, 800),
    "log": (2100, 1400),
    "interpolate_": (1000, 200),
    "tanhf(": (200, 400),
    "expf(": (4800, 2600),
    "exp(": (2000, 0),
    "sinf(": (4600, 4700),
}


class C(CExporter):
    """C99 source and its header: constant tables, no heap, and no library but math.h and string.h."""

    name = "c"
    float32: bool = False
    """Use 32-bit floats throughout, also for the columns and the preparation."""

    def export(self, model: TrainedModel, file_name: str) -> Export:
        lowered, tables = model.lowered(), Tables("float" if self.float32 else "double")
        kinds, prefix, stream = model.preparation.all_columns, self._prefix(file_name), None
        if windows := model.preparation.windows:
            kinds = {name: kind for name, kind in kinds.items() if name in lowered.columns}
            stream = Stream(windows, kinds)
        members = member_names(kinds)
        statements = Statements(lowered, members, tables)
        for kind, array in statements.arrays.items():
            if array.sources:
                tables.counts(f"sources_{kind}", array.sources)
                tables.reals(f"numbers_{kind}", array.numbers, kind)
        _add_decision_tables(model, tables)
        facts = {
            "kinds": kinds,
            "members": members,
            "read": lowered.columns,
            "statements": statements,
            "target": model.target,
            "units": len(model.network.vectors) if isinstance(model.network, Codebook) else 0,
            "real": tables.real,
            "tables": tables,
        }
        files = self._files(file_name, "model", facts | stream_facts(stream, prefix))
        stack = sum(len(array.places) * (4 if kind == "float" else 8) for kind, array in statements.arrays.items())
        stack += 4 * len(lowered.outputs) * isinstance(model.network, Codebook)
        linked = tables.bytes + self._code_bytes(statements, len(lowered.operations))
        linked += stream.outline.flash if stream else 0
        reads = f"{prefix}_predict reads {len(lowered.columns):,} of {len(members):,} columns."
        summary = (
            f"{about_stream(stream, prefix) if stream else reads} Besides "
            f"its code, it takes {tables.bytes:,} bytes of constant tables and {stack:,} bytes of arrays on the stack. "
            f"Linked for a Cortex-M0, with software floating point, it takes about {linked / 1000:,.0f} kB of flash."
        )
        return Export(files, summary)

    def _code_bytes(self, statements: Statements, operations: int) -> int:
        code = " ".join([*statements.functions.values(), *(f"{name}_" for name in statements.helpers)])
        calls = sum(sizes[self.float32] for call, sizes in _CODE_OF_CALLS.items() if call in code)
        return _LEAST_CODE[self.float32] + operations * _CODE_OF_AN_OPERATION[self.float32] + calls


def _add_decision_tables(model: TrainedModel, tables: Tables) -> None:
    network, target = model.network, model.target
    if target.task == "classification":
        tables.texts("labels", target.classes)
    if target.costs:
        tables.reals("costs", target.costs, tables.real)
    if isinstance(network, Codebook):
        tables.reals("centres", network.vectors, "float")
        tables.counts("clusters", network.clusters.tolist())
        if labels := sorted(set(target.unit_labels)):
            tables.texts("labels", labels)
            tables.counts("unit_labels", list(map(labels.index, target.unit_labels)))
