"""The errors that a model made on the test rows, in counts and plain words."""

import numpy as np

from evoframe.report.experiment_view import ExperimentView
from evoframe.report.formatting import number, percent
from evoframe.tables.messages import counted, quoted

_MOST_TARGETS = 3


def error_sentences(experiment: ExperimentView, label: str) -> list[str]:
    if experiment.record.task == "clustering":
        return []
    rows = experiment.predictions(label)
    # A row that several folds test counts once, so that the counts are those of the table.
    once = 1 / rows.groupby("row")["row"].transform("size").to_numpy()
    weighted = once * experiment.weights(label) if experiment.is_weighted else None
    if experiment.record.task == "regression":
        targets = experiment.record.targets[:_MOST_TARGETS]
        sentences = [s for target in targets for s in _of_numbers(experiment, label, target, once, weighted)]
    else:
        counts = experiment.confusion(label, once)
        by_weight = None if weighted is None else experiment.confusion(label, weighted)
        describe = _of_two_classes if len(counts) == 2 else _of_many_classes
        sentences = describe(experiment, counts, by_weight)
    return sentences + ["A row that was tested several times counts once, by its average."] * bool(once.min() < 1)


def _of_two_classes(experiment: ExperimentView, counts: np.ndarray, by_weight: np.ndarray | None) -> list[str]:
    names, yes = experiment.record.classes, experiment.positive
    positives, negatives, missed, false = (
        round(count) for count in (counts[yes].sum(), counts[1 - yes].sum(), counts[yes, 1 - yes], counts[1 - yes, yes])
    )
    found, positive, negative = positives - missed, quoted(names[yes]), quoted(names[1 - yes])
    sentences = [
        f"It misses {missed:,} of the {counted(positives, f'{positive} row')}, and finds {found:,}"
        + (f" ({percent(found / positives)})." if positives else "."),
        f"It raises {counted(false, 'false alarm')} among the {counted(negatives, f'{negative} row')}"
        + (f", so {percent(found / (found + false))} of its alarms are right." if found + false else "."),
    ]
    if by_weight is not None and by_weight[yes, yes]:
        recall, precision = (by_weight[yes, yes] / total for total in (by_weight[yes].sum(), by_weight[:, yes].sum()))
        sentences.append(f"By the rows' weights, it finds {percent(recall)}, and {percent(precision)} are right.")
    return sentences


def _of_many_classes(experiment: ExperimentView, counts: np.ndarray, by_weight: np.ndarray | None) -> list[str]:
    names, wrong = list(map(quoted, experiment.record.classes)), counts - np.diag(counts.diagonal())
    rows = counted(round(counts.sum()), "row")
    if not wrong.any():
        return [f"It gets all {rows} right."]
    weighed = "" if by_weight is None else f"; {percent(1 - by_weight.trace() / by_weight.sum())} by weight"
    actual, predicted = divmod(int(wrong.argmax()), len(names))
    hardest = int((wrong.sum(1) / counts.sum(1).clip(0.5)).argmax())
    return [
        f"It gets {wrong.sum():,.0f} of the {rows} wrong ({percent(wrong.sum() / counts.sum())}{weighed}).",
        f"Most often it takes {names[actual]} for {names[predicted]}: {counted(round(wrong.max()), 'time')}.",
        f"The hardest class is {names[hardest]}, where it misses "
        f"{wrong[hardest].sum():,.0f} of {counted(round(counts[hardest].sum()), 'row')}.",
    ]


def _of_numbers(
    experiment: ExperimentView, label: str, target: str, once: np.ndarray, weighted: np.ndarray | None
) -> list[str]:
    actual, predicted = experiment.actual_and_predicted(label, target)
    misses = np.abs(actual - predicted)

    def bounds(weights: np.ndarray) -> np.ndarray:
        return np.quantile(misses, [0.5, 0.9], weights=weights, method="inverted_cdf")

    half, most = bounds(once)
    sentences = [
        f"For half of the {counted(round(once.sum()), 'row')}, it is off by at most {number(half)}, "
        f"where {quoted(target)} runs from {number(actual.min())} to {number(actual.max())}."
    ]
    if far := round(once[misses > most].sum()):
        sentences.append(
            f"For {counted(far, 'row')} it is off by over {number(most)}, and at worst by {number(misses.max())}."
        )
    if weighted is not None:
        half, most = bounds(weighted)
        sentences.append(f"By the rows' weights, half are within {number(half)} and nine tenths within {number(most)}.")
    return sentences
