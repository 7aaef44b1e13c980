"""A search, generation by generation: its costs, its strategy's own figures, its diversity and its front."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.ticker import PercentFormatter

from evoframe.report.experiment_view import ExperimentView
from evoframe.report.figures import canvas
from evoframe.report.figures.canvas import BLUE, GREY, ORANGE, Drawing, Look
from evoframe.report.formatting import shortened_apart
from evoframe.store.result_csvs import history_of

_COSTS: dict[str, tuple[str, Look]] = {
    "mean_cost": ("the generation's mean", {"color": GREY, "linewidth": 1, "linestyle": ":"}),
    "min_cost": ("the generation's best", {"color": ORANGE, "linewidth": 1}),
    "best_cost": ("best so far", {"color": BLUE}),
}
_OWN = "figure_"
_MOST_OWN_FIGURES = 4
_STRIP, _GAP = 0.55, 0.28  # inches
_MOMENTS = 5


def course(experiment: ExperimentView, label: str) -> Drawing | None:
    name, whose = experiment.shown_search(label)
    history = history_of(experiment.record.models[label].named_searches[name].history).set_index("generation")
    if history["min_cost"].isna().all():
        return None
    own = [column for column in history if column.startswith(_OWN)]
    shown = own[:_MOST_OWN_FIGURES]
    numbers = history[[*reversed(_COSTS), *shown]].astype(float)
    dots: Look = {"marker": "o", "markersize": 2.5, "markevery": len(numbers) // 50 + 1}
    axes = costs = canvas.panel(figure := canvas.new_figure(), 2.75)
    lines = {title: costs.plot(numbers[column], **look, **dots)[0] for column, (title, look) in _COSTS.items()}
    canvas.log_if_wide(costs, "y", numbers[list(_COSTS)].to_numpy().ravel())
    canvas.legend(costs, dict(reversed(lines.items())))
    costs.set_ylabel("cost")
    costs.grid(axis="y")
    for place, title in enumerate(shortened_apart([column.removeprefix(_OWN) for column in shown])):
        axes.tick_params(labelbottom=False)
        axes = canvas.panel(figure, 2.75, _STRIP, bottom=-(place + 1) * (_STRIP + _GAP))
        axes.sharex(costs)
        axes.plot(numbers[shown[place]].dropna(), color=BLUE, **dots)
        axes.set_title(title, loc="left", pad=3)
        axes.locator_params(axis="y", nbins=2, min_n_ticks=2)
    canvas.count_along(axes.xaxis)
    axes.set_xlabel("generation")
    caption = f"{whose}. The best so far cannot rise, but a generation's own best can."
    if (numbers["min_cost"] < numbers["best_cost"]).any():
        caption += " It can also be lower, with a network that is over the cap."
    if own:
        caption += " Below it, what the strategy has recorded"
        caption += "." if shown == own else f": {len(shown)} of {len(own):,} figures."
    return Drawing("The course of the search", caption, figure, numbers.reset_index())


def diversity(experiment: ExperimentView) -> Drawing | None:
    courses = {}
    for label in experiment.overlaid_searches:
        steps = pd.concat(history_of(s.history) for s in experiment.record.models[label].searches if s.history)
        if len(means := steps["diversity"].astype(float).groupby(steps["generation"]).mean().dropna()):
            courses[label] = means
    if not courses:
        return None
    axes = canvas.panel(figure := canvas.new_figure())
    entries: dict[str, Artist] = {}
    for label, means in courses.items():
        look: Look = dict(canvas.look(experiment, label), markersize=3.5, markevery=len(means) // 20 + 1)
        (entries[label],) = axes.plot(means, clip_on=False, **look)
    axes.set(xlabel="generation", ylabel="connections not in common", ylim=(0, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")
    canvas.count_along(axes.xaxis)
    canvas.legend(axes, entries)
    caption = "How much two genomes of a generation differ: at 0% all are wired alike. Means over the folds' searches."
    if len(experiment.searched) > len(courses):
        caption += f" {len(courses)} of {len(experiment.searched)} models are shown."
    return Drawing("Diversity", caption, figure, pd.concat(courses, names=["model"]).reset_index())


def fronts(experiment: ExperimentView, label: str) -> Drawing | None:
    name, whose = experiment.shown_search(label)
    candidates = experiment.candidates(label, name)
    candidates = candidates[~candidates["over_cap"] & np.isfinite(candidates["error"])]
    if candidates.empty:
        return None
    ranked = candidates.sort_values(["connections", "error", "id"])
    moments = np.linspace(ranked["generation"].min(), ranked["generation"].max(), _MOMENTS).round().astype(int).tolist()
    found = {moment: _front(ranked[ranked["generation"] <= moment]) for moment in moments}
    numbers = pd.concat(found, names=["generation"]).reset_index(level=0)
    axes = canvas.panel(figure := canvas.new_figure(), 2.75)
    entries: dict[str, Artist] = {}
    for age, (moment, front) in enumerate(reversed(found.items())):
        # The older are drawn later and thinner, so that a point that has stayed shows in each.
        look: Look = {"color": colormaps["viridis"](0.22 * age), "linewidth": 2.2 - 0.35 * age, "markersize": 6 - age}
        (entries[f"generation {moment:,}"],) = axes.step("connections", "error", "o-", where="post", data=front, **look)
    axes.margins(0.08)
    canvas.count_along(axes.xaxis)
    canvas.log_if_wide(axes, "x", numbers["connections"])
    canvas.log_if_wide(axes, "y", numbers["error"])
    axes.set(xlabel="connections, biases included", ylabel="error")
    axes.grid()
    canvas.legend(axes, dict(reversed(entries.items())))
    caption = f"{whose}: the candidates so far that no other beat in both error and connections."
    return Drawing("The front over time", caption, figure, numbers)


def _front(ranked: pd.DataFrame) -> pd.DataFrame:
    """Of candidates that are sorted by size and then by error."""
    errors = ranked["error"]
    return ranked.loc[errors < errors.cummin().shift(fill_value=np.inf), ["id", "connections", "error"]]
