"""The exporter `c`."""

import re
from pathlib import PurePath
from typing import Any

from pydantic import field_validator

from evoframe.api import Export, Exporter, TrainedModel, UsageError
from evoframe.networks import ActivationCurve, Codebook, RbfNetwork
from evoframe_plugins.exporters.c_preparation import CPreparation
from evoframe_plugins.exporters.c_text import Tables, comment, identifier, member_names
from evoframe_plugins.exporters.parts import (
    ACTIVATIONS,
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


class C(Exporter):
    """C99 source and its header: constant tables, no heap, and no library but math.h and string.h."""

    name = "c"
    known_activations = ACTIVATIONS
    prefix: str | None = None
    """How every public name begins. By default it is the file's stem."""

    @field_validator("prefix")
    @classmethod
    def _check_prefix(cls, prefix: str | None) -> str | None:
        if prefix is not None and not re.fullmatch(r"[A-Za-z]\w*", prefix, re.ASCII):
            raise ValueError("a prefix is a letter followed by letters, digits and underscores")
        return prefix and prefix.rstrip("_")

    def export(self, model: TrainedModel, file_name: str) -> Export:
        import jinja2

        if not file_name.isprintable() or re.search(r"""["'\\]|\?\?""", file_name):
            raise UsageError(f"C cannot include a header named after {file_name!r}. Choose a plainer name.")
        path = PurePath(file_name)
        header = path.with_suffix(".h").name
        source = path.with_suffix(".c").name if path.suffix.lower() == ".h" else file_name
        prefix, small, tables = self.prefix or identifier(path.stem, "model"), trimmed(model), Tables()
        members = member_names(name for name in model.preparation.columns if name in small.preparation.columns)
        preparation, network = CPreparation(small, members, words_of(model), tables), _network(small, tables)
        _add_target_tables(small, tables)

        templates = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        templates.filters["comment"] = comment
        templates.globals.update(network, LARGEST_INPUT=LARGEST_INPUT)
        facts = {
            "model": small,
            "levels": model.levels,
            "target": model.target,
            "members": members,
            "preparation": preparation,
        }
        names = {"prefix": prefix, "PREFIX": prefix.upper(), "header": header}
        files = {
            name: templates.get_template(template).render(facts | names, tables=tables.definitions).encode()
            for name, template in ((source, "model.c.jinja"), (header, "model.h.jinja"))
        }
        stack = _stack_bytes(small, network)
        summary = (
            f"{prefix}_predict reads {len(members):,} of {len(model.preparation.columns):,} columns. Besides its code, "
            f"it takes {tables.bytes:,} bytes of constant tables and {stack:,} bytes of arrays on the stack."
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
        tables.doubles("scales", [(step.offset, step.scale, step.centre) for step in target.scales])
    elif target.task == "classification":
        tables.texts("labels", target.classes)
        if target.costs:
            tables.doubles("costs", target.costs)
    elif target.unit_labels:
        labels = sorted(set(target.unit_labels))
        tables.texts("labels", labels)
        tables.counts("unit_labels", list(map(labels.index, target.unit_labels)))


def _stack_bytes(model: TrainedModel, sizes: dict[str, Any]) -> int:
    floats = sizes["values"] + (sizes["inputs"] if isinstance(model.network, RbfNetwork) else 0)
    return 4 * floats + (8 * len(model.preparation.inputs) if model.preparation.matrix else 0)
