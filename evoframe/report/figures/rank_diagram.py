"""The critical-difference diagram: mean ranks along an axis, and bars that join what the tests cannot tell apart."""

from math import ceil

import pandas as pd

from evoframe.report.experiment_view import ExperimentView, Study
from evoframe.report.figures import canvas
from evoframe.report.figures.canvas import BLUE, INK, Drawing
from evoframe.report.formatting import shortened_apart
from evoframe.report.standings import Standings

_MOST_MODELS = 30
_WIDTH, _ROW, _BAR, _OVERHANG = 3.2, 0.19, 0.08, 0.04  # inches


def ranks(experiment: ExperimentView) -> Drawing | None:
    if not experiment.metric:
        return None
    return _diagram(experiment.standings(experiment.metric), "folds", "the corrected t-test")


def ranks_across(study: Study) -> Drawing | None:
    return _diagram(study.standings, "experiments", "Wilcoxon's signed-rank test")


def _diagram(standings: Standings, cases: str, test: str) -> Drawing | None:
    count, ranked = len(standings.gains.dropna()), len(standings.order)
    if count < 2 or ranked < 2:
        return None
    means = standings.mean_ranks.sort_values(kind="stable").head(_MOST_MODELS)
    labels, left = list(means.index), ceil(len(means) / 2)
    cliques = standings.cliques(labels)
    first_row = 0.2 + _BAR * len(cliques)
    height = first_row + _ROW * (left - 0.5)
    axes = canvas.panel(figure := canvas.new_figure(), _WIDTH, height)
    axes.set(xlim=(1, ranked), ylim=(height, 0), yticks=[], xlabel=f"mean rank over {count:,} {cases}")
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set(visible=True, color=INK)
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.set_xticks(range(1, ranked + 1, ceil(ranked / 12)))
    inch = (ranked - 1) / _WIDTH
    for place, (name, rank) in enumerate(zip(shortened_apart(labels), means, strict=True)):
        # The outermost ranks get the highest rows, so that no two lines cross.
        row, edge, side = (place, 1, -1) if place < left else (len(labels) - 1 - place, ranked, 1)
        level, end = first_row + _ROW * row, edge + side * 0.12 * inch
        axes.plot([rank, rank, end], [0, level, level], color=INK, linewidth=0.8, clip_on=False)
        alignment = "right" if side < 0 else "left"
        axes.text(end + side * 0.05 * inch, level, f"{name} ({rank:.2f})", ha=alignment, va="center")
    for place, clique in enumerate(cliques):
        ends = means[clique[0]] - _OVERHANG * inch, means[clique[-1]] + _OVERHANG * inch
        axes.plot(ends, [0.12 + _BAR * place] * 2, color=BLUE, linewidth=3, solid_capstyle="butt", clip_on=False)
    bars = [" ".join(str(number) for number, clique in enumerate(cliques, 1) if label in clique) for label in labels]
    caption = f"1 is best. A bar joins models of which no two differ significantly, by {test} with Holm's correction."
    caption += f" The best {len(labels)} of {ranked} models are shown." * (ranked > len(labels))
    numbers = pd.DataFrame({"model": labels, "mean_rank": means.to_numpy(), "bars": bars})
    return Drawing("Critical differences", caption, figure, numbers)
