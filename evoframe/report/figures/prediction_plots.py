"""What a model said of the test rows: the confusion matrix, or predicted against actual."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize

from evoframe.report.experiment_view import ExperimentView
from evoframe.report.figures import canvas
from evoframe.report.figures.canvas import BLUE, GREY, INK, MOST_VECTOR_SHAPES, Drawing, Look
from evoframe.report.formatting import percent, shortened, shortened_apart

_MOST_NAMED_CLASSES = 40
_MOST_TARGETS = 9
_MOST_POINTS = 5000
_MOST_VECTOR_POINTS = 300
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2


def confusion(experiment: ExperimentView, label: str) -> Drawing | None:
    if experiment.record.task != "classification":
        return None
    classes, rows = np.array(experiment.record.classes, object), experiment.confusion(label)
    counts = experiment.confusion(label, experiment.weights(label))
    shares = counts / counts.sum(1, keepdims=True).clip(1e-300)
    actual, predicted = cells = rows.nonzero()
    numbers = pd.DataFrame(
        {"actual": classes[actual], "predicted": classes[predicted], "rows": rows[cells], "share": shares[cells]}
    )
    named, size = len(classes) <= _MOST_NAMED_CLASSES, 9 if len(classes) <= 12 else 7
    widest = size / 72 * 0.6 * len(str(rows.max())) + 0.05
    side = max(1.5, len(classes) * max(size / 32, widest)) if named else 6
    axes = canvas.board(figure := canvas.new_figure(), side, side)
    axes.set(xlim=(-0.5, len(classes) - 0.5), ylim=(len(classes) - 0.5, -0.5))
    squares = np.column_stack([predicted, actual])[:, None] + _SQUARE
    many = len(squares) > MOST_VECTOR_SHAPES
    colours = PolyCollection(squares, array=shares[cells], cmap="Blues", norm=Normalize(-0.08, 1), rasterized=many)
    axes.add_collection(colours)
    axes.set_axis_on()
    axes.spines[:].set(visible=True, color=canvas.PALE)
    axes.set(xlabel="predicted", ylabel="actual", xticks=[], yticks=[])
    caption = "The test rows of all folds. A cell is darker the larger its share of the actual class."
    caption += " The numbers count rows; the shares and hit rates go by their weights." * experiment.is_weighted
    if not named:
        return Drawing("Confusion matrix", f"{caption} The CSV file names the classes.", figure, numbers)
    _write_on(axes, shortened_apart(experiment.record.classes, 24), rows, shares, size)
    return Drawing("Confusion matrix", caption, figure, numbers)


def _write_on(axes: Axes, names: list[str], counts: np.ndarray, shares: np.ndarray, size: int) -> None:
    """The classes, the counts and the hit rates, in type of this size."""
    side = axes.get_position().width
    axes.set_xticks(range(len(names)), names)
    axes.set_yticks(range(len(names)), names)
    axes.tick_params(length=0, labelsize=size)
    for row, column in np.argwhere(counts):
        ink = "white" if shares[row, column] > 0.5 else INK
        axes.text(column, row, counts[row, column], color=ink, size=size, ha="center", va="center", in_layout=False)
    beside: Look = {"x": 1 + 0.06 / side, "transform": axes.get_yaxis_transform(), "size": size, "color": GREY}
    axes.text(y=-0.5, s="hit rate", va="bottom", **beside)
    for row in np.flatnonzero(counts.sum(1)).tolist():
        axes.text(y=row, s=percent(shares[row, row]), va="center", **beside)


def predicted(experiment: ExperimentView, label: str) -> Drawing | None:
    if experiment.record.task != "regression":
        return None
    if experiment.is_mostly_zero(label):
        return _by_tenths(experiment, label)
    targets, rows = experiment.record.targets, experiment.predictions(label).reset_index(drop=True)
    caption = "The test rows of all folds, in the target's units. On the line a prediction is exact."
    caption += f" The first {_MOST_TARGETS} of {len(targets)} targets are shown." * (len(targets) > _MOST_TARGETS)
    caption += " Each row is one dot, whatever its weight." * experiment.is_weighted
    if len(rows) > _MOST_POINTS:
        caption += f" A random {_MOST_POINTS:,} of the {len(rows):,} rows are shown."
        rows = rows.sample(_MOST_POINTS, random_state=0).sort_index()
    figure, parts = canvas.new_figure(), []
    dots: Look = {
        "markersize": 6 if len(rows) < 1000 else 4,
        "alpha": 0.4,
        "rasterized": len(rows) > _MOST_VECTOR_POINTS,
    }
    for place, target in enumerate(targets[:_MOST_TARGETS]):
        actual, said = values = experiment.actual_and_predicted(label, target)[:, rows.index]
        axes = canvas.panel(figure, 2.1, 2.1, bottom=place // 3 * -2.9)
        axes.plot(actual, said, ".", color=BLUE, markeredgewidth=0, **dots)
        axes.plot(*[[values.min(), values.max()]] * 2, color=INK, linewidth=0.8)
        axes.set(title=shortened(target), xlabel="actual", ylabel="predicted")
        parts.append(pd.DataFrame({"target": target, "row": rows["row"], "actual": actual, "predicted": said}))
    # Long numbers beside a panel need room.
    pitch = 2.4 - min(box.x0 for axes in figure.axes if (box := axes.yaxis.get_tightbbox())) / figure.dpi
    for place, axes in enumerate(figure.axes):
        axes.set_position(axes.get_position().translated(place % 3 * pitch, 0))
    return Drawing("Predicted against actual", caption, figure, pd.concat(parts))


def _by_tenths(experiment: ExperimentView, label: str) -> Drawing:
    """Of rare events, only means can be told."""
    (target,), weights = experiment.record.targets, experiment.weights(label)
    actual, said = experiment.actual_and_predicted(label, target)
    parts = pd.DataFrame({"actual": weights * actual, "predicted": weights * said, "weight": weights, "rows": 1})
    sums = parts.groupby(np.searchsorted(np.quantile(said, np.arange(1, 10) / 10), said)).sum()
    means = sums[["actual", "predicted"]].div(sums["weight"], axis=0)
    axes = canvas.panel(figure := canvas.new_figure(), 2.1, 2.1)
    axes.plot(*[[0, means.to_numpy().max()]] * 2, color=INK, linewidth=0.8)
    axes.plot("predicted", "actual", "o", data=means, color=BLUE)
    axes.set(title=shortened(target), xlabel="mean predicted", ylabel="mean actual")
    caption = "Most rows are 0, so each dot is a tenth of the test rows, by their prediction. On the line it is right."
    numbers = means.assign(rows=sums["rows"], target=target)[["target", "rows", "actual", "predicted"]]
    return Drawing("Predicted against actual", caption + experiment.weight_note, figure, numbers)
