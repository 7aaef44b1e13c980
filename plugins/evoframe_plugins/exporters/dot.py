"""The exporter `dot`."""

from collections.abc import Iterator, Sequence

import numpy as np

from evoframe.api import Export, Exporter, TrainedModel
from evoframe.networks import Codebook, Network, RbfNetwork
from evoframe_plugins.exporters.dot_graphs import graphs_of, trimmed, units_of

_LONGEST_LABEL = 80
_POSITIVE, _NEGATIVE = "#0072b2", "#d55e00"
_SHADES = 12  # in Graphviz's colour scheme "set312"


class Dot(Exporter):
    """A drawing for Graphviz. Blue connections are positive and orange ones negative; wider ones weigh more."""

    name = "dot"
    reads_logs = True
    any_model = True

    def export(self, model: TrainedModel, file_name: str) -> Export:
        network = model.network
        lines = _codebook(network, model.target.unit_labels) if isinstance(network, Codebook) else _flow(trimmed(model))
        body = "".join(f"  {line}\n" for line in ["node [fontname=Helvetica, fontsize=11]", *lines])
        return Export({file_name: f"digraph model {{\n{body}}}\n".encode()}, "Draw it with Graphviz: dot -Tsvg -O FILE")


def _label(*lines: str) -> str:
    """Graphviz reads backslashes and HTML entities in a label, and refuses a very long one."""
    short = (line if len(line) <= _LONGEST_LABEL else line[:_LONGEST_LABEL] + "..." for line in lines)
    printable = ("".join(sign if sign.isprintable() else " " for sign in line) for line in short)
    escaped = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in printable)
    return 'label="' + "\\n".join(escaped) + '"'


def _flow(model: TrainedModel) -> Iterator[str]:
    network, preparation, target = model.network, model.preparation, model.target
    yield "graph [rankdir=LR, ranksep=1.2, nodesep=0.06, splines=line, outputorder=edgesfirst, fontname=Helvetica]"
    yield "node [style=filled, fillcolor=white, height=0.3]"
    yield "edge [arrowhead=none, color=gray60, tailport=e]"
    sources = [f"input{place}" for place in range(len(preparation.names))]
    yield from _boxes(sources, preparation.names, "same" if preparation.matrix else "source")
    if preparation.matrix:
        wide = [f"wide{place}" for place in range(len(preparation.inputs))]
        yield from _boxes(wide, [item.name for item in preparation.inputs], "source")
        yield from (f"{wide[old]} -> {sources[new]}" for old, new in np.argwhere(preparation.matrix.weights))
    if isinstance(network, RbfNetwork):
        centres = [f"centre{place}" for place in range(len(network.layer.widths))]
        for centre, width in zip(centres, network.layer.widths, strict=True):
            yield f"{centre} [{_label(f'width {width:.3g}')}]"
            yield f"{{{' '.join(sources)}}} -> {centre}"
        sources = centres
    names = target.classes if target.task == "classification" else target.names
    graphs = graphs_of(model)
    if all(map(_is_logistic, graphs)):
        names = names[1:]
    outputs = [f"output{place}" for place in range(len(names))]
    yield from _boxes(outputs, names, "sink")
    if len(graphs) == 1:
        yield from _graph(graphs[0], "", sources, outputs)
        return
    for number, graph in enumerate(graphs, 1):
        own = [f"member{number}_{output}" for output in outputs]
        yield f"subgraph cluster{number} {{ {_label(f'member {number}')}; color=gray80"
        yield from _boxes(own, names, "same")
        yield from (f"member{number}_hidden{unit}" for unit in range(graph.topology.hidden))
        yield "}"
        yield from _graph(graph, f"member{number}_", sources, own)
        yield from (f"{node} -> {output} [style=dashed]" for node, output in zip(own, outputs, strict=True))


def _is_logistic(network: Network) -> bool:
    """A logistic output reaches exporters as a softmax pair whose first unit has no bias and no connection."""
    topology = network.topology
    is_pair = topology.output == "softmax" and topology.outputs == 2
    return is_pair and not topology.mask[-2].any() and network.matrix()[-2, 0] == 0


def _boxes(nodes: Sequence[str], names: Sequence[str], rank: str) -> Iterator[str]:
    yield f"{{ rank={rank}"
    yield from (f"  {node} [shape=box, {_label(name)}]" for node, name in zip(nodes, names, strict=True))
    yield "}"


def _graph(network: Network, prefix: str, inputs: list[str], outputs: list[str]) -> Iterator[str]:
    units, hidden = units_of(network), [f"{prefix}hidden{unit}" for unit in range(network.topology.hidden)]
    del units[len(hidden) : -len(outputs)]  # the idle unit beside a logistic output
    sources, largest = inputs + hidden, float(max(np.abs(unit.weights).max(initial=1e-30) for unit in units))
    yield from (f"{node} [{_label(unit.activation)}]" for node, unit in zip(hidden, units, strict=False))
    for node, unit in zip(hidden + outputs, units, strict=True):
        yield f'{node} [tooltip="bias {unit.bias:.4g}"]'
        for source, weight in zip(unit.sources, unit.weights.tolist(), strict=True):
            colour, width = _POSITIVE if weight > 0 else _NEGATIVE, 0.2 + 2.8 * abs(weight) / largest
            yield f'{sources[source]} -> {node} [color="{colour}", penwidth={width:.2f}, tooltip="{weight:.4g}"]'


def _codebook(codebook: Codebook, labels: Sequence[str]) -> Iterator[str]:
    """A map's units stand where they do on its lattice, coloured by cluster."""
    lattice = codebook.lattice
    shape = "circle" if not lattice else "hexagon, orientation=30" if lattice.kind == "hexagonal" else "square"
    yield "layout=neato"
    yield f"node [shape={shape}, regular=true, fixedsize=true, width=1.2, style=filled, colorscheme=set312]"
    places = 1.25 * (lattice.places() if lattice else np.arange(len(codebook.vectors))[:, None] * [1, 0])
    for unit, (cluster, (x, y)) in enumerate(zip(codebook.clusters, places, strict=True)):
        label = _label(f"unit {unit}", f"cluster {cluster}", *labels[unit : unit + 1])
        yield f'unit{unit} [{label}, fillcolor={cluster % _SHADES + 1}, pos="{x:.3f},{-y:.3f}!"]'
