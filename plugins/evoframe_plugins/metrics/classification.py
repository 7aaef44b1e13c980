"""Metrics of classifiers."""

from collections.abc import Callable, Sequence

import numpy as np

from evoframe.api import Details, Metric, Outcome, Problem
from evoframe_plugins.class_names import check_classes


class _OfClasses(Metric):
    tasks = ("classification",)


def _mean(values: np.ndarray, outcome: Outcome) -> float:
    return float(np.average(values, weights=outcome.weights))


def _confusion(outcome: Outcome) -> np.ndarray:
    """[actual, predicted] the number of rows, or their weight."""
    count = len(outcome.classes)
    cells = outcome.actual.astype(np.int64) * count + outcome.predicted
    return np.bincount(cells, outcome.weights, minlength=count**2).reshape(count, count)


def _scored_classes(outcome: Outcome) -> list[int]:
    """The positive class or, if there is none, all; but only those that some row has."""
    return [
        place for place in np.flatnonzero(np.bincount(outcome.actual)).tolist() if outcome.positive in (None, place)
    ]


def _mean_against_the_rest(area: Callable[[np.ndarray, np.ndarray], np.ndarray], outcome: Outcome) -> float | None:
    """`area` gets the true and the false alarms, [class, row], as the threshold falls from row to row.

    scikit-learn's areas spend milliseconds on checks, and importance asks for a score for every column.
    """
    assert outcome.probabilities is not None
    if outcome.actual.min() == outcome.actual.max():
        return None
    scored = np.array(_scored_classes(outcome))
    order = (given := -outcome.probabilities.T[scored]).argsort()
    is_true, weights = (
        outcome.actual[order] == scored[:, None],
        1 if outcome.weights is None else outcome.weights[order],
    )
    alarms = np.cumsum([weights * is_true, weights * ~is_true], axis=2, dtype=float)
    # Rows of equal probability all take the counts of the last of them.
    alarms[..., :-1][:, np.diff(np.sort(given)) == 0] = np.inf
    return float(area(*np.minimum.accumulate(alarms[..., ::-1], axis=2)[..., ::-1]).mean())


def _rises(counts: np.ndarray) -> np.ndarray:
    """As shares of the last."""
    return np.diff(counts, prepend=0) / counts[:, -1:]


class Accuracy(_OfClasses):
    """The share of rows whose class is predicted."""

    name = "accuracy"

    def score(self, outcome: Outcome) -> float:
        return _mean(outcome.actual == outcome.predicted, outcome)


class BalancedAccuracy(_OfClasses):
    """The mean hit rate of the classes that are present."""

    name = "balanced_accuracy"

    def score(self, outcome: Outcome) -> float:
        matrix = _confusion(outcome)
        present = matrix.any(1)
        return float(np.mean(matrix.diagonal()[present] / matrix.sum(1)[present]))


class ClassAccuracy(_OfClasses):
    """The hit rate of each class over all folds; with two, TP / (TP + FN) and TN / (FP + TN)."""

    name = "class_accuracy"

    def score(self, outcome: Outcome) -> Details:
        matrix = _confusion(outcome)
        return {"classes": outcome.classes, "hits": matrix.diagonal(), "rows": matrix.sum(1)}

    def combine(self, details: Sequence[Details]) -> Details:
        hits, rows = (np.sum([fold[key] for fold in details], axis=0) for key in ("hits", "rows"))
        return {name: hits[i] / rows[i] if rows[i] else None for i, name in enumerate(details[0]["classes"])}


class Confusion(_OfClasses):
    """The confusion matrix, summed over the folds. Its rows are the actual classes."""

    name = "confusion"

    def score(self, outcome: Outcome) -> Details:
        return {"classes": outcome.classes, "matrix": _confusion(outcome)}

    def combine(self, details: Sequence[Details]) -> Details:
        matrix = np.sum([fold["matrix"] for fold in details], axis=0)
        return {"classes": details[0]["classes"], "matrix": [list(map(_readable, row)) for row in matrix.tolist()]}


def _readable(total: float) -> float:
    """A sum of weights is shown as a count is, so it loses its long tail of decimals."""
    return round(total) if total >= 1e5 or total == round(total) else float(f"{total:.6g}")


class Cost(_OfClasses):
    """The mean cost of a row's prediction."""

    name = "cost"
    higher_is_better = False
    matrix: dict[str, dict[str, float]] = {}
    """Actual, then predicted, as in { sick = { healthy = 5 } }. Other mistakes cost 1, and hits 0."""
    decide: bool = False
    """Make every model predict the class of least expected cost."""

    def check(self, problem: Problem) -> None:
        check_classes("matrix", [*self.matrix, *(name for row in self.matrix.values() for name in row)], problem)

    def _costs(self, classes: Sequence[str]) -> np.ndarray:
        return np.array([[self.matrix.get(a, {}).get(p, float(a != p)) for p in classes] for a in classes])

    def score(self, outcome: Outcome) -> float:
        return _mean(self._costs(outcome.classes)[outcome.actual, outcome.predicted], outcome)

    def decision_costs(self, classes: Sequence[str]) -> np.ndarray | None:
        return self._costs(classes) if self.decide else None


class F1(_OfClasses):
    """The F1 score of the positive class; with more than two, its mean over those that are present or predicted."""

    name = "f1"

    def score(self, outcome: Outcome) -> float | None:
        matrix = _confusion(outcome)
        mentions = matrix.sum(0) + matrix.sum(1)
        scored = [place for place in np.flatnonzero(mentions) if outcome.positive in (None, place)]
        return float(np.mean(2 * matrix.diagonal()[scored] / mentions[scored])) if scored else None


class Precision(_OfClasses):
    """The share of the rows predicted positive that are so; with more than two classes, its mean as in `f1`."""

    name = "precision"

    def score(self, outcome: Outcome) -> float | None:
        matrix = _confusion(outcome)
        claimed = matrix.sum(0)
        shares = matrix.diagonal() / np.where(claimed, claimed, 1)
        if outcome.positive is None:
            return float(shares[claimed + matrix.sum(1) > 0].mean())
        return float(shares[outcome.positive]) if claimed[outcome.positive] else None


class Recall(_OfClasses):
    """The share of the positive rows that are found; with more than two classes, its mean over those present."""

    name = "recall"

    def score(self, outcome: Outcome) -> float | None:
        matrix = _confusion(outcome)
        scored = _scored_classes(outcome)
        return float(np.mean(matrix.diagonal()[scored] / matrix.sum(1)[scored])) if scored else None


class Brier(_OfClasses):
    """The mean squared error of the positive class's probability; with more than two classes, their sum."""

    name = "brier"
    higher_is_better = False

    def score(self, outcome: Outcome) -> float:
        assert outcome.probabilities is not None
        misses = outcome.probabilities - (outcome.actual[:, None] == np.arange(len(outcome.classes)))
        return _mean(np.square(misses[:, 1:] if len(outcome.classes) == 2 else misses).sum(1), outcome)


class LogLoss(_OfClasses):
    """The mean of minus the natural logarithm of the actual class's probability."""

    name = "log_loss"
    higher_is_better = False

    def score(self, outcome: Outcome) -> float:
        assert outcome.probabilities is not None
        given = outcome.probabilities[np.arange(len(outcome.actual)), outcome.actual]
        return _mean(-np.log(given.clip(np.finfo(float).eps)), outcome)


class RocAuc(_OfClasses):
    """The area under the ROC curve; with more than two classes, the mean of each present one against the rest."""

    name = "roc_auc"

    def score(self, outcome: Outcome) -> float | None:
        def area(true: np.ndarray, false: np.ndarray) -> np.ndarray:
            return (_rises(false) * (true / true[:, -1:] - _rises(true) / 2)).sum(1)

        return _mean_against_the_rest(area, outcome)


class AveragePrecision(_OfClasses):
    """The area under the precision-recall curve; with more than two classes, its mean as in `roc_auc`."""

    name = "average_precision"

    def score(self, outcome: Outcome) -> float | None:
        return _mean_against_the_rest(lambda true, false: (_rises(true) * true / (true + false)).sum(1), outcome)


METRICS: list[type[Metric]] = [
    Accuracy,
    AveragePrecision,
    BalancedAccuracy,
    Brier,
    ClassAccuracy,
    Confusion,
    Cost,
    F1,
    LogLoss,
    Precision,
    Recall,
    RocAuc,
]
