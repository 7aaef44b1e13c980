"""Metrics of regressors, in the target's own units. With several targets, each is the mean over them."""

import numpy as np

from evoframe.api import Metric, Outcome


class _OfNumbers(Metric):
    tasks = ("regression",)
    higher_is_better = False


def _means(values: np.ndarray, outcome: Outcome) -> np.ndarray:
    """[target] over the rows."""
    return np.average(values, axis=0, weights=outcome.weights)


def _mean_squares(outcome: Outcome) -> np.ndarray:
    return _means((outcome.actual - outcome.predicted) ** 2, outcome)


class Mse(_OfNumbers):
    """The mean over rows of the squared difference."""

    name = "mse"

    def score(self, outcome: Outcome) -> float:
        return float(_mean_squares(outcome).mean())


class Rmse(_OfNumbers):
    """The square root of the mean squared difference."""

    name = "rmse"

    def score(self, outcome: Outcome) -> float:
        return float(np.sqrt(_mean_squares(outcome)).mean())


class Mae(_OfNumbers):
    """The mean absolute difference."""

    name = "mae"

    def score(self, outcome: Outcome) -> float:
        return float(_means(np.abs(outcome.actual - outcome.predicted), outcome).mean())


class R2(_OfNumbers):
    """The share of the target's variance that is explained; undefined where it does not vary."""

    name = "r2"
    higher_is_better = True

    def score(self, outcome: Outcome) -> float | None:
        if not np.ptp(outcome.actual, axis=0).all():
            return None
        variances = _means((outcome.actual - _means(outcome.actual, outcome)) ** 2, outcome)
        return float(np.mean(1 - _mean_squares(outcome) / variances))


METRICS: list[type[Metric]] = [Mse, Rmse, Mae, R2]
