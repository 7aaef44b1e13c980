"""Metrics of regressors, in the target's own units. With several targets, each is the mean over them."""

import numpy as np

from evoframe.api import Metric, Outcome


class _OfNumbers(Metric):
    tasks = ("regression",)
    higher_is_better = False


def _mean_squares(outcome: Outcome) -> np.ndarray:
    return np.mean((outcome.actual - outcome.predicted) ** 2, axis=0)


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
        return float(np.abs(outcome.actual - outcome.predicted).mean())


class R2(_OfNumbers):
    """The share of the target's variance that is explained; undefined where it does not vary."""

    name = "r2"
    higher_is_better = True

    def score(self, outcome: Outcome) -> float | None:
        if not np.ptp(outcome.actual, axis=0).all():
            return None
        return float(np.mean(1 - _mean_squares(outcome) / outcome.actual.var(0)))


METRICS: list[type[Metric]] = [Mse, Rmse, Mae, R2]
