"""Which columns matter to a model."""

import pandas as pd

from evoframe.report.experiment_view import ExperimentView
from evoframe.report.figures import canvas
from evoframe.report.figures.canvas import BLUE, GREY, INK, Drawing, Look
from evoframe.report.formatting import shortened

_MOST_COLUMNS = 15
_ROW = 0.2  # inches


def importance(experiment: ExperimentView, label: str) -> Drawing | None:
    columns = experiment.record.models[label].importance
    matter = [(name, c.mean, c.sd, c.read) for name, c in columns.items() if c.mean or (c.read and c.mean is not None)]
    if not (matter and experiment.metric):
        return None
    numbers = pd.DataFrame(matter[:_MOST_COLUMNS], columns=["column", "mean", "sd", "read"])
    numbers = numbers.astype({"sd": float, "read": float})
    axes = canvas.panel(figure := canvas.new_figure(), 2.6, _ROW * (len(numbers) + 1))
    axes.barh(numbers.index, numbers["mean"], 0.65, color=BLUE, alpha=0.75)
    axes.hlines(numbers.index, numbers["mean"] - numbers["sd"], numbers["mean"] + numbers["sd"], INK, linewidth=0.8)
    axes.axvline(0, color=GREY, linewidth=0.8)
    canvas.name_rows(axes, list(numbers["column"]), 28)
    axes.set_xlabel(f"{shortened(experiment.metric)} worsens by")
    axes.use_sticky_edges = False
    caption = "What shuffling a column among the test rows costs"
    caption += ", ± one standard deviation over the folds." if numbers["sd"].notna().any() else "."
    if numbers["read"].notna().all():
        beside: Look = {"x": 1.2, "transform": axes.get_yaxis_transform(), "ha": "right", "color": GREY}
        axes.text(y=-0.5, s="read in", va="bottom", **beside)
        for row, share in enumerate(numbers["read"]):
            axes.text(y=row, s=f"{share:.0%}", va="center", **beside)
        caption += " On the right, the share of folds whose network reads it."
    caption += " Columns that tell the same can hide each other."
    if len(columns) > len(numbers):
        caption += f" {len(numbers)} of {len(columns):,} columns are shown."
    return Drawing("Which columns matter", caption, figure, numbers)
