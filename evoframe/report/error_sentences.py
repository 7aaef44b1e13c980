"""The errors that a model made on the test rows, in counts and plain words."""

import numpy as np

from evoframe.report.experiment_view import ExperimentView
from evoframe.report.formatting import number, percent
from evoframe.tables.messages import counted, quoted

_MOST_TARGETS = 3


def error_sentences(experiment: ExperimentView, label: str) -> list[str]:
    """Where rows have weights, the first sentence goes by them, as the scores do, and plain counts say so."""
    if experiment.record.task == "clustering":
        return []
    rows = experiment.predictions(label)
    # A row that several folds test counts once, so that the counts are those of the table.
    once = 1 / rows.groupby("row")["row"].transform("size").to_numpy()
    weights = once * experiment.weights(label)
    if experiment.record.task == "regression" and experiment.is_mostly_zero(label):
        sentences = [_of_totals(experiment, label, weights)]
    elif experiment.record.task == "regression":
        targets = experiment.record.targets[:_MOST_TARGETS]
        sentences = [s for target in targets for s in _of_numbers(experiment, label, target, weights)]
    else:
        counts = experiment.confusion(label, once)
        first, *rest = sentences = (_of_two_classes if len(counts) == 2 else _of_many_classes)(experiment, counts)
        if experiment.is_weighted:
            plain = f"Without the weights, {first[0].lower()}{first[1:]}"
            sentences = [_by_weight(experiment, experiment.confusion(label, weights)), plain, *rest]
    return sentences + ["A row that was tested several times counts once, by its average."] * bool(once.min() < 1)


def _by_weight(experiment: ExperimentView, weights: np.ndarray) -> str:
    if len(weights) != 2 or not weights[yes := experiment.positive].any():
        wrong = weights - np.diag(weights.diagonal())
        return f"By the rows' weights, it gets {percent(wrong.sum() / weights.sum())} wrong."
    found, alarms, positive = weights[yes, yes], weights[:, yes].sum(), quoted(experiment.record.classes[yes])
    right = f", and {percent(found / alarms)} of its alarms are right" if alarms else ""
    return f"By the rows' weights, it finds {percent(found / weights[yes].sum())} of the {positive} rows{right}."


def _of_two_classes(experiment: ExperimentView, counts: np.ndarray) -> list[str]:
    names, yes = experiment.record.classes, experiment.positive
    positives, negatives, missed, false = (
        round(count) for count in (counts[yes].sum(), counts[1 - yes].sum(), counts[yes, 1 - yes], counts[1 - yes, yes])
    )
    found, positive, negative = positives - missed, quoted(names[yes]), quoted(names[1 - yes])
    return [
        f"It misses {missed:,} of the {counted(positives, f'{positive} {experiment.row}')}, and finds {found:,}"
        + (f" ({percent(found / positives)})." if positives else "."),
        f"It raises {counted(false, 'false alarm')} among the {counted(negatives, f'{negative} {experiment.row}')}"
        + (f", so {percent(found / (found + false))} of its alarms are right." if found + false else "."),
    ]


def _of_many_classes(experiment: ExperimentView, counts: np.ndarray) -> list[str]:
    names, wrong = list(map(quoted, experiment.record.classes)), counts - np.diag(counts.diagonal())
    rows = counted(round(counts.sum()), experiment.row)
    if not wrong.any():
        return [f"It gets all {rows} right."]
    actual, predicted = divmod(int(wrong.argmax()), len(names))
    hardest = int((wrong.sum(1) / counts.sum(1).clip(0.5)).argmax())
    return [
        f"It gets {wrong.sum():,.0f} of the {rows} wrong ({percent(wrong.sum() / counts.sum())}).",
        f"Most often it takes {names[actual]} for {names[predicted]}: {counted(round(wrong.max()), 'time')}.",
        f"The hardest class is {names[hardest]}, where it misses "
        f"{wrong[hardest].sum():,.0f} of {counted(round(counts[hardest].sum()), experiment.row)}.",
    ]


def _of_totals(experiment: ExperimentView, label: str, weights: np.ndarray) -> str:
    """Of rare events, every single prediction is off."""
    (target,), rows = experiment.record.targets, counted(experiment.predictions(label)["row"].nunique(), experiment.row)
    actual, expected = experiment.actual_and_predicted(label, target) @ weights
    return (
        f"Over the {rows}{', by their weights' * experiment.is_weighted}, it expects {quoted(target)} to add up to "
        f"{number(expected)}, and the actual total is {number(actual)}."
    )


def _of_numbers(experiment: ExperimentView, label: str, target: str, weights: np.ndarray) -> list[str]:
    actual, predicted = experiment.actual_and_predicted(label, target)
    misses = np.abs(actual - predicted)
    half, most = np.quantile(misses, [0.5, 0.9], weights=weights, method="inverted_cdf")
    rows = f"the {counted(experiment.predictions(label)['row'].nunique(), experiment.row)}"
    far = weights[misses > most].sum()
    if experiment.is_weighted:
        rows, beyond = f"{rows}, by their weights", f"{percent(far / weights.sum())} of the weight" if far else ""
    else:
        beyond = counted(round(far), experiment.row) if round(far) else ""
    return [
        f"For half of {rows}, it is off by at most {number(half)}, "
        f"where {quoted(target)} runs from {number(actual.min())} to {number(actual.max())}.",
        *[f"For {beyond} it is off by over {number(most)}, and at worst by {number(misses.max())}."] * bool(beyond),
    ]
