"""What the models' probabilities are worth: what each threshold would give, and whether they come true."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from evoframe.report.experiment_view import ExperimentView
from evoframe.report.figures import canvas
from evoframe.report.figures.canvas import COLOURS, GREY, Drawing
from evoframe.report.formatting import shortened, shortened_apart

_MOST_MODELS = 5
_POINTS_OF_A_CURVE = 200
_FEWEST_ROWS_IN_A_BIN = 5
_ROWS_FOR_TEN_BINS = 500


class _Rate(NamedTuple):
    column: str
    title: str


_RECALL = _Rate("recall", "recall: positive rows found")
_PRECISION = _Rate("precision", "precision: alarms that are right")
_FALSE_ALARMS = _Rate("false_alarm_rate", "false alarms among the other rows")


def precision_recall(experiment: ExperimentView) -> Drawing | None:
    return _trade_off(experiment, "Precision and recall", _RECALL, _PRECISION)


def roc(experiment: ExperimentView) -> Drawing | None:
    return _trade_off(experiment, "ROC curve", _FALSE_ALARMS, _RECALL)


def _labels(experiment: ExperimentView) -> list[str]:
    return experiment.in_order(experiment.contenders[:_MOST_MODELS])


def _trade_off(experiment: ExperimentView, title: str, x: _Rate, y: _Rate) -> Drawing | None:
    record = experiment.record
    if record.task != "classification" or len(record.classes) != 2:
        return None
    labels = _labels(experiment)
    totals = experiment.confusion(labels[0], experiment.weights(labels[0])).sum(1)
    if not totals.all():
        return None
    numbers = pd.concat(_rates(experiment, label) for label in labels)
    numbers = numbers[["model", "threshold", x.column, y.column, "decides"]]
    axes, entries = _square(figure := canvas.new_figure(), x.title, y.title), dict[str, Artist]()
    for label in labels:
        own, look = numbers[numbers["model"] == label], canvas.look(experiment, label)
        curve, decision = own[~own["decides"]], own[own["decides"]]
        # Between two thresholds, precision does not change along a straight line.
        axes.plot(x.column, y.column, data=curve, color=look["color"], ds="steps-pre" if y is _PRECISION else "default")
        (entries[label],) = axes.plot(x.column, y.column, data=decision, mec="white", ms=7, zorder=3, **look)
    guess = [totals[experiment.positive] / totals.sum()] * 2 if y is _PRECISION else [0, 1]
    (entries["(guessing)"],) = axes.plot([0, 1], guess, "--", color=GREY, linewidth=0.8)
    _legend(axes, entries)
    caption = (
        f"What each threshold on the probability of “{shortened(record.classes[experiment.positive])}” would give, "
        "on the test rows of all folds. A marker is what the model decides."
    )
    return Drawing(title, caption + experiment.weight_note, figure, numbers)


def _rates(experiment: ExperimentView, label: str) -> pd.DataFrame:
    """From the highest threshold down, and last at the model's own decisions."""
    from sklearn.metrics import roc_curve

    yes, weights = experiment.positive, experiment.weights(label)
    is_positive, given = experiment.classes(label, "actual") == yes, experiment.probabilities(label)[:, yes]
    false, found, thresholds = roc_curve(is_positive, given, sample_weight=weights, drop_intermediate=False)
    counts = experiment.confusion(label, weights)
    positives, negatives = counts[yes].sum(), counts[1 - yes].sum()
    rates = pd.DataFrame(
        {
            "threshold": [np.nan, *thresholds[1:], np.nan],
            "recall": [*found, counts[yes, yes] / positives],
            "false_alarm_rate": [*false, counts[1 - yes, yes] / negatives],
            "decides": np.arange(len(found) + 1) == len(found),
        }
    )
    hits = rates["recall"] * positives
    rates = rates.assign(model=label, precision=hits / (hits + rates["false_alarm_rate"] * negatives))
    # Evenly along the curve, so that its steep part keeps as many points as its flat one.
    steps = np.floor((found + false) / 2 * _POINTS_OF_A_CURVE)
    return rates[np.append(np.diff(steps, prepend=-1) > 0, True)]


def lift(experiment: ExperimentView) -> Drawing | None:
    """For two classes a line is a model, and for more it is a class under the best model."""
    record, labels = experiment.record, _labels(experiment)
    if record.task != "classification":
        return None
    if is_binary := len(record.classes) == 2:
        lines = {label: (label, experiment.positive) for label in labels}
    else:
        lines = {name: (experiment.ranked[0], place) for place, name in enumerate(record.classes[: len(COLOURS)])}
    curves = {name: found for name, line in lines.items() if (found := _lifts(experiment, *line)) is not None}
    if not curves:
        return None
    axes, entries = canvas.panel(figure := canvas.new_figure(), 2.4, 2.4), dict[str, Artist]()
    for (name, curve), colour in zip(curves.items(), COLOURS, strict=False):
        colour = canvas.look(experiment, name)["color"] if is_binary else colour
        (entries[name],) = axes.plot("share_of_rows", "lift", data=curve, color=colour)
    (entries["(guessing)"],) = axes.plot([0, 1], [1, 1], "--", color=GREY, linewidth=0.8)
    axes.set(xlabel="rows taken, the likeliest first", ylabel="lift", xticks=np.linspace(0, 1, 5), ylim=(0, None))
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.grid()
    _legend(axes, entries)
    what = f"“{shortened(record.classes[experiment.positive])}”" if is_binary else "a class"
    who = "a model" if is_binary else shortened(experiment.ranked[0])
    caption = f"How many times commoner {what} is among the test rows that {who} ranks first than among all."
    return Drawing("Lift", caption + experiment.weight_note, figure, pd.concat(curves.values()))


def _lifts(experiment: ExperimentView, label: str, place: int) -> pd.DataFrame | None:
    """Rows of equal probability are taken in proportion."""
    weights = experiment.weights(label)
    hits = weights * (experiment.classes(label, "actual") == place)
    if not hits.any():
        return None
    ranks = np.unique(-experiment.probabilities(label)[:, place], return_inverse=True)[1]
    taken, found = (np.append(0, np.bincount(ranks, own).cumsum() / own.sum()) for own in (weights, hits))
    held = np.interp(shares := np.arange(1, 21) / 20, taken, found)
    name = experiment.record.classes[place]
    return pd.DataFrame({"model": label, "class": name, "share_of_rows": shares, "found": held, "lift": held / shares})


def calibration(experiment: ExperimentView) -> Drawing | None:
    record = experiment.record
    if record.task != "classification":
        return None
    numbers = pd.concat(_bins(experiment, label) for label in _labels(experiment))
    if numbers.empty:
        return None
    is_binary = len(record.classes) == 2
    subject = f"“{shortened(record.classes[experiment.positive], 20)}”" if is_binary else "the likeliest class"
    highest = numbers[["probability", "observed"]].to_numpy().max()
    end = next((end for end in (0.04, 0.08, 0.2, 0.4, 0.6) if highest <= end), 1)  # A rare class would fill one corner.
    axes = _square(figure := canvas.new_figure(), f"probability given to {subject}", "share that came true", end)
    entries: dict[str, Artist] = {}
    for label, bins in numbers.groupby("model", sort=False):
        look = canvas.look(experiment, str(label))
        (entries[str(label)],) = axes.plot("probability", "observed", data=bins, linewidth=1, ms=4, **look)
    (entries["(exact)"],) = axes.plot([0, end], [0, end], "--", color=GREY, linewidth=0.8)
    _legend(axes, entries)
    caption = (
        "Test rows in bins of equal size, by their probability. On the dashed line, probabilities mean what they say; "
        "below it they are too high."
    )
    return Drawing("Calibration", caption + experiment.weight_note, figure, numbers)


def _bins(experiment: ExperimentView, label: str) -> pd.DataFrame:
    probabilities, weights = experiment.probabilities(label), experiment.weights(label)
    named = np.full(len(weights), experiment.positive) if probabilities.shape[1] == 2 else probabilities.argmax(1)
    given, came_true = probabilities[np.arange(len(named)), named], experiment.classes(label, "actual") == named
    count = 10 if experiment.record.rows >= _ROWS_FOR_TEN_BINS else 5
    parts = {"weight": weights, "probability": weights * given, "observed": weights * came_true, "rows": 1}
    edges = np.quantile(given, np.arange(1, count) / count)  # Equal probabilities share a bin.
    sums = pd.DataFrame(parts).groupby(np.searchsorted(edges, given)).sum()
    bins = sums[["probability", "observed"]].div(sums["weight"], axis=0).assign(model=label, rows=sums["rows"])
    return bins.loc[bins["rows"] >= _FEWEST_ROWS_IN_A_BIN, ["model", "probability", "observed", "rows"]]


def _square(figure: Figure, x: str, y: str, end: float = 1) -> Axes:
    axes = canvas.panel(figure, 2.4, 2.4)
    axes.set(xlim=(limits := (-0.03 * end, 1.03 * end)), ylim=limits, xlabel=x, ylabel=y)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(np.linspace(0, end, 5))
        axis.set_major_formatter(PercentFormatter(1, 0))
    axes.grid()
    return axes


def _legend(axes: Axes, entries: dict[str, Artist]) -> None:
    """Below the panel, so that the three figures fit side by side."""
    names = shortened_apart(entries)
    columns = 2 if max(map(len, names)) <= 14 else 1
    axes.legend(entries.values(), names, loc="upper left", bbox_to_anchor=(0, -0.2), ncols=columns, borderaxespad=0)
