"""Where a search's winner came from, and what each operator gained."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import PercentFormatter

from evoframe.evaluation.operator_gains import operator_gains
from evoframe.report.experiment_view import ExperimentView
from evoframe.report.figures import canvas
from evoframe.report.figures.canvas import BLUE, GREY, INK, MOST_VECTOR_SHAPES, ORANGE, Drawing, Look
from evoframe.store.candidate_files import with_plain_cells
from evoframe.tables.messages import counted

_MOST_OPERATORS = 20
_ROW, _PANEL, _GAP = 0.2, 1.15, 0.18  # inches


def _ancestry(candidates: pd.DataFrame, winner: int) -> pd.DataFrame:
    """The winner and all that it descends from, by id. `main_line` marks those that it reaches by first parents."""
    ancestors, main_line = {winner}, {winner}
    for candidate, parents in candidates["parents"].sort_index(ascending=False).items():  # A parent is the elder.
        ancestors.update(parents if candidate in ancestors else ())
        main_line.update(parents[:1] if candidate in main_line else ())
    found = candidates[candidates.index.isin(ancestors)]
    return found.assign(main_line=found.index.isin(main_line))


def lineage(experiment: ExperimentView, label: str) -> Drawing | None:
    name, whose = experiment.shown_search(label)
    candidates = experiment.candidates(label, name).set_index("id")
    if not candidates["winner"].any():
        return None
    winner = candidates.loc[candidates["winner"], "cost"].idxmin()
    ancestry = _ancestry(candidates, winner)
    line, figure = ancestry[ancestry["main_line"]], canvas.new_figure()
    steps = line.explode("operators").dropna(subset="operators")
    names = list(steps["operators"].unique()[:_MOST_OPERATORS])
    height = _ROW * max(len(names), 1)
    strip = canvas.panel(figure, 2.9, height)
    for place, column in enumerate(("connections", "error")):
        axes = canvas.panel(figure, 2.9, _PANEL, bottom=height + _GAP + place * (_PANEL + _GAP))
        axes.sharex(strip)
        entries = _descent(axes, ancestry, column)
    canvas.legend(axes, entries)
    steps = steps[steps["operators"].isin(names)]
    many = len(steps) > MOST_VECTOR_SHAPES
    strip.plot(steps["generation"], steps["operators"].map(names.index), "s", color=BLUE, ms=4, rasterized=many)
    canvas.name_rows(strip, names or [""], 24)
    canvas.count_along(strip.xaxis)
    strip.set_xlabel("generation")
    strip.grid(axis="y")
    caption = (
        f"{whose} was won by candidate {winner:,}, which has {counted(len(ancestry) - 1, 'ancestor')}. "
        "Below, the operators that made each step of its line."
    )
    numbers = ancestry[["generation", "parents", "operators", "error", "cost", "connections", "main_line"]]
    return Drawing("The winner's lineage", caption, figure, with_plain_cells(numbers.reset_index()))


def _descent(axes: Axes, ancestry: pd.DataFrame, column: str) -> dict[str, Artist]:
    """Each is joined to its parents."""
    points, main_line = ancestry[["generation", column]].astype(float), ancestry["main_line"]
    ring: Look = {"color": INK, "markerfacecolor": "none", "markersize": 10, "zorder": 4}
    entries: dict[str, Artist] = {"winner": axes.plot(*points.iloc[-1], "o", **ring)[0]}
    many = len(points) > MOST_VECTOR_SHAPES / 3
    (line,) = axes.plot(*points[main_line].to_numpy().T, "o-", color=BLUE, markersize=3.5, zorder=3, rasterized=many)
    entries["its line" if main_line.all() else "by first parents"] = line
    if not main_line.all():
        parents = ancestry["parents"].explode().dropna()
        links = np.stack([points.loc[parents.index], points.reindex(parents.astype(int))], axis=1)
        axes.add_collection(LineCollection(list(links), color=GREY, linewidth=0.5, alpha=0.6, rasterized=many))
        others = points[~main_line].to_numpy().T
        (entries["other ancestors"],) = axes.plot(*others, "o", color=GREY, markersize=2.5, rasterized=many)
    axes.margins(0.06, 0.12)
    if column == "connections":
        canvas.count_along(axes.yaxis)
    canvas.log_if_wide(axes, "y", points[column])
    axes.set_ylabel(column)
    axes.tick_params(labelbottom=False)
    axes.grid(axis="y")
    return entries


def operators(experiment: ExperimentView, label: str) -> Drawing | None:
    gains = operator_gains(experiment.candidates(label))
    if gains.empty:
        return None
    numbers = gains[gains["children"].rank(ascending=False, method="first") <= _MOST_OPERATORS].reset_index(drop=True)
    figure, height, rows = canvas.new_figure(), _ROW * (len(numbers) + 1), numbers.index
    parents, rivals = canvas.panel(figure, 1.3, height), canvas.panel(figure, 1.7, height, left=2.05)
    parents.barh(rows, numbers["beat_parents"], 0.65, color=GREY, alpha=0.6)
    colours = np.select([numbers["low"] > 0.5, numbers["high"] < 0.5], [BLUE, ORANGE], GREY).tolist()
    rivals.axvline(0.5, color=INK, linewidth=0.8)
    rivals.hlines(rows, numbers["low"], numbers["high"], colours)
    rivals.scatter(numbers["beat_rivals"], rows, 20, colours, zorder=3, clip_on=False)
    for axes, title, counts in ((parents, "beat their parents", "children"), (rivals, "beat their rivals", "compared")):
        canvas.name_rows(axes, list(numbers["operator"]), 24)
        axes.set(xlim=(0, 1), xticks=[0, 0.5, 1], xlabel=title)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        beside: Look = {"transform": axes.get_yaxis_transform(), "ha": "right", "color": GREY}
        place = 1 + 0.45 / axes.get_position().width
        axes.text(place, -0.5, counts, va="bottom", **beside)
        for row, count in enumerate(numbers[counts]):
            axes.text(place, row, f"{count:,}", va="center", **beside)
    rivals.set_yticks([])
    for row in rows[numbers["compared"] == 0]:
        rivals.text(0.54, row, "no rivals", va="center", color=GREY)
    caption = (
        "The children that each operator changed, in all searches. Left: the share whose cost fell below their "
        "parents' mean. Cuts and further training move that too, so on the right each child's gain is set against "
        "those of its generation's children without the operator. 50% is no effect, and lines are 95% intervals."
    )
    if len(gains) > len(numbers):
        caption += f" The {len(numbers)} commonest of {len(gains):,} operators are shown."
    return Drawing("What each operator gained", caption, figure, numbers)
