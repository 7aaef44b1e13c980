"""The models side by side: their scores, their differences, each fold, and score against size."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist

from evoframe.report.experiment_view import ExperimentView, mean_at
from evoframe.report.figures import canvas
from evoframe.report.figures.canvas import BLUE, GREY, INK, MOST_VECTOR_SHAPES, ORANGE, Drawing
from evoframe.report.formatting import shortened, shortened_apart
from evoframe.tables.messages import some

_MOST_ROWS = 30
_MOST_NAMED_FOLDS = 12
_MOST_DOTS = 150
_POINTS_OF_A_LINE = 24
_ROW = 0.26  # inches
_OUTCOMES = {"better": BLUE, "worse": ORANGE, "undecided": GREY}


def _omitted(experiment: ExperimentView, labels: list[str]) -> str:
    others = [shortened(label) for label in experiment.ranked if label not in labels]
    return f" Left out: {some(others)}." if others else ""


def scores(experiment: ExperimentView) -> Drawing | None:
    metric, models = experiment.metric, experiment.record.models
    if not experiment.best(metric):
        return None
    labels = experiment.ranked[:_MOST_ROWS]
    numbers = (
        pd.DataFrame(
            (label, fold, *pair)
            for label in labels
            for fold, pair in enumerate(
                zip(models[label].train[metric].folds, models[label].test[metric].folds, strict=True), 1
            )
        )
        .set_axis(["model", "fold", "train", "test"], axis=1)
        .astype({"train": float, "test": float})
    )
    axes = canvas.panel(figure := canvas.new_figure(), height=_ROW * (len(labels) + 1))
    rows, means = range(len(labels)), numbers.groupby("model", sort=False)[["train", "test"]].mean()
    places, many = np.repeat(rows, len(experiment.record.folds)), len(numbers) > MOST_VECTOR_SHAPES
    (each,) = axes.plot(numbers["test"], places, "|", color=BLUE, alpha=0.5, markersize=10, rasterized=many)
    (train,) = axes.plot(means["train"], rows, "o", color=INK, markerfacecolor="white", markersize=6)
    (test,) = axes.plot(means["test"], rows, "o", color=BLUE)
    canvas.name_rows(axes, labels)
    canvas.legend(axes, {"test": test, "one fold": each, "training": train})
    axes.set_xlabel(shortened(experiment.metric_with_direction, 60))
    axes.grid(axis="y")
    caption = "Means over the folds, best first. A wide gap between training and test rows is overfitting."
    return Drawing("Scores", caption + _omitted(experiment, labels), figure, numbers)


def differences(experiment: ExperimentView) -> Drawing | None:
    tests = [test for test in experiment.record.comparisons if test.metric == experiment.metric and test.p is not None]
    if not tests:
        return None
    total = len(tests)
    if total > _MOST_ROWS:
        tests = sorted(tests, key=lambda test: experiment.ranked[0] not in (test.model, test.against))[:_MOST_ROWS]
    numbers = pd.DataFrame(
        [(t.model, t.against, t.difference, *(t.interval or (np.nan,) * 2), t.p, t.outcome) for t in tests],
        columns=["model", "against", "difference", "low", "high", "p", "outcome"],
    )
    axes = canvas.panel(figure := canvas.new_figure(), height=_ROW * (len(numbers) + 1))
    axes.axvline(0, color=INK, linewidth=0.8)
    entries: dict[str, Artist] = {}
    for outcome, rows in numbers.groupby("outcome"):
        axes.hlines(rows.index, rows["low"], rows["high"], color=_OUTCOMES[outcome])
        (entries[outcome],) = axes.plot(rows["difference"], rows.index, "o", color=_OUTCOMES[outcome])
    if numbers["against"].nunique() == 1:
        names, against = numbers["model"], f" from {shortened(tests[0].against)}"
    else:
        short = dict(zip(experiment.ranked, shortened_apart(experiment.ranked, 24), strict=True))
        names, against = numbers["model"].map(short) + " \N{MINUS SIGN} " + numbers["against"].map(short), ""
    canvas.name_rows(axes, list(names), longest=52)
    canvas.legend(axes, entries)
    axes.set_xlabel(f"difference in {shortened(experiment.metric)}{against}")
    axes.grid(axis="y")
    caption = (
        "Each with its own 95% interval. The colour is the corrected t-test's conclusion, after Holm's correction."
    )
    caption += " A difference that is the same on every fold has no interval." * any(not t.interval for t in tests)
    caption += f" Of {total}, {len(tests)} are shown, the best model's first." * (total > len(tests))
    return Drawing("Differences", caption, figure, numbers)


def folds(experiment: ExperimentView) -> Drawing | None:
    record, metric, labels = experiment.record, experiment.metric, experiment.overlaid
    if not labels or len(record.folds) < 2:
        return None
    turns = experiment.turns or {(str(place + 1),): [place] for place in range(len(record.folds))}
    numbers = pd.DataFrame(
        [
            (
                label,
                *turn,
                mean_at(record.models[label].train[metric], at),
                mean_at(record.models[label].test[metric], at),
            )
            for label in labels
            for turn, at in turns.items()
        ],
        columns=["model", *(["rotation", "orientation"] if experiment.turns else ["fold"]), "train", "test"],
    ).astype({"train": float, "test": float})
    figure, places = canvas.new_figure(), np.arange(1, len(turns) + 1)
    learning, generalisation = canvas.panel(figure, 3), canvas.panel(figure, 3, left=3.2)
    generalisation.sharey(learning)
    generalisation.tick_params(labelleft=False)
    entries: dict[str, Artist] = {}
    for axes, part, title in (
        (learning, "train", "learning: training rows"),
        (generalisation, "test", "generalisation: test rows"),
    ):
        for place, (label, rows) in enumerate(numbers.groupby("model", sort=False)):
            beside = 0.6 * ((place + 0.5) / len(labels) - 0.5)
            (entries[label],) = axes.plot(
                places + beside,
                rows[part],
                linestyle="",
                markersize=4,
                rasterized=len(numbers) > MOST_VECTOR_SHAPES,
                **canvas.look(experiment, label),
            )
        if len(turns) <= _MOST_NAMED_FOLDS:
            axes.set_xticks(places, ["\n".join(shortened(name, 8) for name in turn) for turn in turns])
            axes.vlines(places[1:] - 0.5, 0, 1, color=canvas.PALE, linewidth=0.8, transform=axes.get_xaxis_transform())
        else:
            canvas.count_along(axes.xaxis)
        axes.set(
            title=title, xlabel="rotation and orientation" if experiment.turns else "fold", xlim=(0.5, len(turns) + 0.5)
        )
    learning.set_ylabel(shortened(metric))
    canvas.legend(generalisation, entries)
    caption = "All models see the same folds."
    if experiment.turns:
        caption = (
            "The rotation names the rows that the topology was designed on; the orientation, training > test rows."
        )
    return Drawing("Learning and generalisation", caption + _omitted(experiment, labels), figure, numbers)


def mean_front(points: pd.DataFrame) -> pd.Series:
    """By size, the mean test score of each fold's largest network within that size. The folds' own sizes differ."""
    scores = points.pivot_table("test", index="connections", columns="front_of_fold").ffill().dropna()
    if scores.empty:
        return pd.Series(dtype=float)
    steps = np.geomspace(max(scores.index[0], 1), max(scores.index[-1], 1), _POINTS_OF_A_LINE).round()
    return scores.mean(axis=1).reindex(np.unique(steps), method="ffill")


def sizes(experiment: ExperimentView) -> Drawing | None:
    metric, labels = experiment.metric, experiment.overlaid
    models = {label: experiment.record.models[label] for label in labels}
    means = [
        (label, None, model.connections and model.connections.mean, model.test[metric].mean, model.test[metric].sd)
        for label, model in models.items()
    ]
    fronts = [
        (label, fold, point.connections, point.test.get(metric), None)
        for label, model in models.items()
        for fold, fit in enumerate(model.fits, 1)
        for point in fit.front
    ]
    numbers = pd.DataFrame([*means, *fronts], columns=["model", "front_of_fold", "connections", "test", "sd"])
    numbers = numbers.astype({"front_of_fold": "Int64", "connections": float, "test": float, "sd": float})
    if len(numbers) < 2 or numbers["connections"].isna().all():
        return None
    axes = canvas.panel(figure := canvas.new_figure(), *((4.6, 2.8) if fronts else ()))
    # The dots of several models would hide their lines.
    dotted = len({label for label, *_ in fronts}) == 1 and len(fronts) <= _MOST_DOTS
    entries: dict[str, Artist] = {}
    for label, rows in numbers.groupby("model", sort=False):
        look, mean, front = canvas.look(experiment, label), rows.iloc[0], rows.iloc[1:]
        if np.isnan(size := mean["connections"]):
            entries[label] = axes.axhline(mean["test"], color=look["color"], linestyle="--", linewidth=1)
            continue
        if len(front):
            line = mean_front(front)
            axes.plot(line.index, line, color=look["color"], linewidth=1.2, alpha=0.8)
            if dotted:
                axes.plot(front["connections"], front["test"], ".", color=look["color"], alpha=0.3, markeredgewidth=0)
        axes.plot(
            [size, size], [mean["test"] - mean["sd"], mean["test"] + mean["sd"]], color=look["color"], linewidth=1
        )
        (entries[label],) = axes.plot(
            size, mean["test"], linestyle="", markersize=7, markeredgecolor="white", zorder=3, **look
        )
    axes.margins(0.05 if fronts else 0.1)
    canvas.log_if_wide(axes, "x", numbers["connections"])
    if not experiment.record.higher_is_better[metric]:  # The smallest networks' errors would flatten the rest.
        canvas.log_if_wide(axes, "y", [*numbers["test"], *(numbers["test"] - numbers["sd"])])
    axes.set(xlabel="connections, biases included", ylabel=f"test {shortened(metric)}")
    axes.grid()
    canvas.legend(axes, entries)
    caption = "Markers are means over the folds, with their standard deviations."
    if fronts:
        caption += (
            " A search's marker is the network that it chose. It also keeps networks of other sizes:"
            " its line is the mean score of each fold's largest network up to that size."
        )
    caption += " Small dots are those networks, from every fold." * dotted
    caption += " A dashed line is a model that has no connections to count." * bool(numbers["connections"].isna().any())
    return Drawing("Score against size", caption + _omitted(experiment, labels), figure, numbers)
