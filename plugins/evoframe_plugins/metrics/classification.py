"""Metrics of classifiers. The predicted class is the output with the highest activation."""

from collections.abc import Sequence

import numpy as np

from evoframe.api import Details, Metric, Outcome, Problem
from evoframe_plugins.classes import check_classes


class _OfClasses(Metric):
    tasks = ("classification",)


def _confusion(outcome: Outcome) -> np.ndarray:
    """[actual, predicted]."""
    count = len(outcome.classes)
    cells = outcome.actual.astype(np.int64) * count + outcome.predicted
    return np.bincount(cells, minlength=count**2).reshape(count, count)


class Accuracy(_OfClasses):
    """The share of rows whose class is predicted."""

    name = "accuracy"

    def score(self, outcome: Outcome) -> float:
        return float(np.mean(outcome.actual == outcome.predicted))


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
        return {"classes": details[0]["classes"], "matrix": np.sum([fold["matrix"] for fold in details], axis=0)}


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
        return float(self._costs(outcome.classes)[outcome.actual, outcome.predicted].mean())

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


class LogLoss(_OfClasses):
    """The mean of minus the natural logarithm of the actual class's probability."""

    name = "log_loss"
    higher_is_better = False

    def score(self, outcome: Outcome) -> float:
        assert outcome.probabilities is not None
        given = outcome.probabilities[np.arange(len(outcome.actual)), outcome.actual]
        return float(-np.log(given.clip(np.finfo(float).eps)).mean())


class RocAuc(_OfClasses):
    """The area under the ROC curve; with more than two classes, the mean of each present one against the rest."""

    name = "roc_auc"

    def score(self, outcome: Outcome) -> float | None:
        from sklearn.metrics import roc_auc_score

        assert outcome.probabilities is not None
        if len(present := np.unique(outcome.actual)) < 2:
            return None
        scored = present if outcome.positive is None else [outcome.positive]
        return float(np.mean([roc_auc_score(outcome.actual == i, outcome.probabilities[:, i]) for i in scored]))


METRICS: list[type[Metric]] = [Accuracy, BalancedAccuracy, ClassAccuracy, Confusion, Cost, F1, LogLoss, RocAuc]
