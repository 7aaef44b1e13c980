"""A model's own picture, as a notebook shows it."""

import textwrap

from evoframe.api import TrainedModel
from evoframe.networks import Codebook
from evoframe.report import drawing_lock
from evoframe.report.figures import canvas, clusters, network_diagram
from evoframe.report.figures.network_outline import wiring_of
from evoframe.tables.messages import counted


def portrait(model: TrainedModel) -> str:
    """As SVG."""
    network, wiring = model.network, wiring_of(model)
    with drawing_lock, canvas.styled():
        if not isinstance(network, Codebook):
            drawing = network_diagram.network(model)
        elif network.lattice:
            drawing = clusters.Map(model, network, network.lattice).u_matrix()
        else:
            drawing = clusters.centres(model, network)
        assert drawing
        size = f"A {model.target.task} model of {counted(network.connections, 'connection')}."
        caption = textwrap.fill(" ".join([size, *(wiring.notes if wiring else [drawing.caption])]), 80)
        drawn = drawing.figure.get_tightbbox()
        drawing.figure.text(drawn.x0, drawn.y1 + 0.1, caption, color=canvas.GREY, va="bottom")
        return canvas.to_svg(drawing.figure)[0].decode()
