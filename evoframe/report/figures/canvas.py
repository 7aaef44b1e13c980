"""What the figures share: one style, panels of a fixed size, and the way to SVG."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, MaxNLocator, NullLocator, ScalarFormatter

from evoframe.report.experiment_view import ExperimentView
from evoframe.report.formatting import shortened_apart

INK, GREY, PALE = "#22272e", "#7d8590", "#e4e7eb"
BLUE, ORANGE = "#0072b2", "#d55e00"
# Okabe and Ito's colours, which the colour-blind can tell apart, and four darker ones. Markers differ too, for print.
COLOURS = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#8c6d31", "#882255", "#555555")
_MARKERS = "osD^vPX"
MOST_VECTOR_SHAPES = 1000  # more become one image inside the SVG
_LABEL_GAP = 6  # points between the labels along an axis, which leaves room for a viewer's wider font

_STYLE = {
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "font.size": 9,
    "text.parse_math": False,  # a `$` in a name is a dollar
    "svg.fonttype": "none",
    "svg.hashsalt": "evoframe",  # the same results give the same bytes
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlesize": 9,
    "axes.titley": 1.0,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-5, 10),
    "grid.color": PALE,
    "legend.frameon": False,
    "lines.linewidth": 1.5,
    "lines.markersize": 5,
    **dict.fromkeys(["axes.edgecolor", "xtick.color", "ytick.color"], GREY),
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], INK),
}


Look = dict[str, Any]  # keyword arguments for matplotlib


class Drawing(NamedTuple):
    title: str
    caption: str
    figure: Figure
    numbers: pd.DataFrame


class _Thousands(ScalarFormatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        text = super().__call__(x, pos)
        return re.sub(r"^(\D?)(\d{4,})", lambda found: f"{found[1]}{int(found[2]):,}", text)


@contextmanager
def styled() -> Iterator[None]:
    """The user's own matplotlib settings neither apply nor change."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")  # the viewer's fonts draw
        yield


def new_figure() -> Figure:
    """One inch square, so that its coordinates are inches. Saving fits it around whatever was drawn.

    Long names then widen a figure rather than squeeze its panels, and no layout engine has to run.
    """
    figure = Figure(figsize=(1, 1), dpi=72)
    FigureCanvasSVG(figure)
    return figure


def panel(figure: Figure, width: float = 3.2, height: float = 2.1, left: float = 0, bottom: float = 0) -> Axes:
    axes = figure.add_axes((left, bottom, width, height))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(5, min_n_ticks=3, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(_Thousands())
    return axes


def board(figure: Figure, width: float, height: float) -> Axes:
    """A panel without axes whose data coordinates are inches, from the top left."""
    axes = figure.add_axes((0, 0, width, height), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    return axes


def colour_bar(axes: Axes, colours: ScalarMappable, label: str, gap: float = 0.15) -> Colorbar:
    place = axes.get_position()
    height = min(1.6, max(place.height, 0.8))
    strip = axes.figure.add_axes((place.x1 + gap, place.y1 - height, 0.1, height))
    bar = axes.figure.colorbar(colours, strip, label=label, ticks=MaxNLocator(4))
    bar.outline.set_visible(False)
    return bar


def look(experiment: ExperimentView, label: str) -> Look:
    """A model's colour and marker, the same in all of an experiment's figures."""
    place = list(experiment.record.models).index(label)
    return {"color": COLOURS[place % len(COLOURS)], "marker": _MARKERS[place % len(_MARKERS)]}


def legend(axes: Axes, entries: dict[str, Artist], title: str | None = None) -> None:
    names = shortened_apart(entries)
    place: Look = {"loc": "upper left", "bbox_to_anchor": (1.02, 1), "borderaxespad": 0}
    axes.legend(entries.values(), names, title=title, alignment="left", handlelength=1.6, **place)


def name_rows(axes: Axes, names: Sequence[str], longest: int = 36) -> None:
    axes.set_yticks(range(len(names)), shortened_apart(names, longest))
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def count_along(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))


def log_if_wide(axes: Axes, which: str, values: Iterable[float]) -> None:
    """Use a logarithmic scale for positive values that differ over tenfold."""
    numbers = np.fromiter(values, float)
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers) or not 0 < numbers.min() < numbers.max() / 10:
        return
    axes.set(**{f"{which}scale": "log"})
    axis, decades = getattr(axes, f"{which}axis"), np.ptp(np.log10(numbers))
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if decades < 1.7 else (1, 3) if decades < 3 else (1,), numticks=8))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))  # the usual one needs mathtext
    axis.set_minor_locator(NullLocator())


def _keep_labels_apart(axes: Axes) -> None:
    """Along the bottom. Names are slanted, and numbers are thinned out."""
    low, high = sorted(axes.get_xlim())
    labels = [label for label in axes.get_xticklabels() if low <= label.get_position()[0] <= high]
    if len(labels) < 2 or labels[0].get_rotation():
        return
    sides = np.array([label.get_window_extent().intervalx for label in labels])
    fitting = (step for step in range(1, len(labels)) if (sides[step:, 0] - sides[:-step, 1]).min() >= _LABEL_GAP)
    if (step := next(fitting, len(labels))) == 1:
        return
    if isinstance(axes.xaxis.get_major_locator(), FixedLocator):
        for label in labels:
            label.set(rotation=45, ha="right", rotation_mode="anchor")
    else:
        places = [label.get_position()[0] for label in labels]
        axes.set_xticks(places[places.index(0) % step if 0 in places else 0 :: step])


def to_svg(figure: Figure) -> tuple[bytes, float, float]:
    """With its width and height in inches."""
    for axes in figure.axes:
        if axes.axison:
            _keep_labels_apart(axes)
    bounds, file = figure.get_tightbbox().padded(0.06), io.BytesIO()
    anonymous = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    figure.savefig(file, format="svg", bbox_inches=bounds, dpi=200, metadata=anonymous)
    return file.getvalue(), bounds.width, bounds.height
