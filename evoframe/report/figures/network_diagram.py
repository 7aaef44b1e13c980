"""Draw a network: named inputs on the left, hidden units by depth, named outputs on the right."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from evoframe.api import TrainedModel
from evoframe.report.figures import canvas
from evoframe.report.figures.canvas import BLUE, GREY, INK, ORANGE, Drawing, Look
from evoframe.report.figures.network_outline import MOST_NAMES, Wiring, wiring_of
from evoframe.report.formatting import shortened_apart
from evoframe.tables.messages import counted

_ROW = 0.15  # inches
_STRENGTHS = 5
_UNITS = {
    "tanh": ("o", "white"),
    "sigmoid": ("D", "#c5e8dc"),
    "relu": ("s", "#fbe3a8"),
    "identity": ("o", "#d9dde2"),
    "sine": ("v", "#bcdcf2"),
    "gaussian": ("p", "#e9cfe0"),
    "square": ("P", "#f6c9ae"),
    "abs": ("X", "#fbe3a8"),
    "radial": ("h", "#e9cfe0"),
}


def network(model: TrainedModel) -> Drawing | None:
    if (wiring := wiring_of(model)) is None:
        return None
    depths = wiring.depths()
    crowds = np.bincount(depths)
    width, height = min(6, 1.6 + 1.1 * depths.max()), _ROW * np.clip(crowds.max(), 14, MOST_NAMES)
    axes, places = canvas.board(figure := canvas.new_figure(), width, height), _places(wiring, depths) * (width, height)
    sources, targets, weights = wiring.strongest()
    entries = _draw_lines(
        axes, _curves(places[sources], places[targets], depths[targets] - depths[sources] > 1), weights
    )
    entries |= _draw_units(axes, wiring, places, height / crowds[depths[(depths > 0) & (depths < depths.max())]])
    if entries:
        axes.legend(entries.values(), entries, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=6, columnspacing=1.2)
    caption = [
        f"The saved model has {counted(model.network.connections, 'connection')}.",
        *wiring.notes,
        f"It has {counted(len(wiring.activations), 'hidden unit')}.",
        "Thicker lines are larger weights; biases are not drawn.",
    ]
    if len(weights) < (lines := np.count_nonzero(wiring.weights)):
        caption.append(f"Of {lines:,} lines, the {len(weights)} that matter most to their units are drawn.")
    names = np.array(wiring.names, object)
    numbers = pd.DataFrame({"source": names[sources], "target": names[targets], "weight": weights})
    return Drawing("Network", " ".join(caption), figure, numbers)


def _places(wiring: Wiring, depths: np.ndarray) -> np.ndarray:
    """[unit, x or y] from 0 to 1. Hidden units are sorted by where their sources stand, so that fewer lines cross."""
    heights = np.zeros(len(depths))
    for depth in np.unique(depths):
        units = np.flatnonzero(depths == depth)
        if 0 < depth < depths.max():
            pulls = np.abs(wiring.weights[units - len(wiring.inputs)])
            units = units[np.argsort(pulls @ heights[: pulls.shape[1]] / pulls.sum(1).clip(1e-30), kind="stable")]
        heights[units] = (np.arange(len(units)) + 0.5) / len(units)
    return np.column_stack([depths / depths.max(), heights])


def _curves(starts: np.ndarray, ends: np.ndarray, shortcuts: np.ndarray) -> np.ndarray:
    """[line, control point, x or y]. A shortcut sags, or it would seem to pass through the units that it skips."""
    lead, sag = (ends - starts) * (0.4, 0), np.outer(shortcuts, (0, _ROW))
    return np.stack([starts, starts + lead + sag, ends - lead + sag, ends], axis=1)


def _draw_lines(axes: Axes, curves: np.ndarray, weights: np.ndarray) -> dict[str, Artist]:
    """One path for each sign and strength: a path for each line would make the file several times larger."""
    if not len(weights):
        return {}
    strengths = np.ceil(_STRENGTHS * np.abs(weights) / np.quantile(np.abs(weights), 0.98)).clip(1, _STRENGTHS)
    boldness = np.clip(150 / len(weights), 0.55, 1)
    entries: dict[str, Artist] = {}
    for strength in range(1, _STRENGTHS + 1):
        share = strength / _STRENGTHS
        for name, colour, signed in (("positive", BLUE, weights > 0), ("negative", ORANGE, weights < 0)):
            if len(chosen := curves[signed & (strengths == strength)]):
                path = Path(chosen.reshape(-1, 2), [Path.MOVETO, *[Path.CURVE4] * 3] * len(chosen))
                look = {"color": colour, "linewidth": boldness * (0.2 + 1.6 * share**1.5), "alpha": 0.25 + 0.6 * share}
                axes.add_artist(PathPatch(path, fill=False, in_layout=False, clip_on=False, snap=False, **look))
                (entries[name],) = axes.plot([], [], color=colour)
    return entries


def _draw_units(axes: Axes, wiring: Wiring, places: np.ndarray, room: np.ndarray) -> dict[str, Artist]:
    """`room` is the height in inches that each hidden unit has."""
    inputs, hidden, outputs = np.split(places, np.cumsum([len(wiring.inputs), len(wiring.activations)]))
    dots: Look = {"linestyle": "", "clip_on": False, "markeredgecolor": INK, "markeredgewidth": 0.6}
    sizes = np.clip(55 * room, 2.5, 8)
    entries: dict[str, Artist] = {}
    for kind, size in sorted(set(zip(wiring.activations, sizes, strict=True))):
        marker, colour = _UNITS.get(kind.removeprefix("parabolic_"), ("^", "white"))
        chosen = np.equal(wiring.activations, kind) & (sizes == size)
        (entries[kind],) = axes.plot(*hidden[chosen].T, marker=marker, color=colour, markersize=size, **dots)
    for names, ends, side, shift in ((wiring.inputs, inputs, "right", -0.09), (wiring.outputs, outputs, "left", 0.09)):
        named = len(names) <= MOST_NAMES
        if names:
            axes.plot(*ends.T, marker="o", color=GREY, markersize=5 if named else 2, **dots)
        texts = zip(shortened_apart(names), ends, strict=True) if named else [(f"{len(names)} outputs", ends.mean(0))]
        for name, (x, y) in texts:
            axes.text(x + shift, y, name, ha=side, va="center", size=8)
    return entries
