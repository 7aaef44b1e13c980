"""Metrics that go with the losses for quantiles, counts and amounts. With several targets, each is their mean."""

from abc import abstractmethod

import numpy as np
from pydantic import Field
from scipy.special import xlogy

from evoframe.api import Metric, Outcome

_LEAST_SHARE = 1e-6  # of the mean target: a prediction of 0 or less counts as this, so that a deviance stays finite


class Pinball(Metric):
    """The mean loss of predictions that are meant as a quantile."""

    name = "pinball"
    tasks = ("regression",)
    higher_is_better = False
    level: float = Field(0.5, gt=0, lt=1)
    """As for the loss `quantile`."""

    def score(self, outcome: Outcome) -> float:
        misses = outcome.actual - outcome.predicted
        return _mean(np.maximum(self.level * misses, (self.level - 1) * misses), outcome)


class _Deviance(Metric):
    tasks = ("regression",)
    higher_is_better = False

    def score(self, outcome: Outcome) -> float | None:
        actual = outcome.actual
        if actual.min() < 0:
            return None
        with np.errstate(all="ignore"):
            deviances = self._deviances(actual, np.maximum(outcome.predicted, _LEAST_SHARE * actual.mean(0) + 1e-300))
        return _mean(deviances, outcome) if np.isfinite(deviances).all() else None

    @abstractmethod
    def _deviances(self, actual: np.ndarray, predicted: np.ndarray) -> np.ndarray: ...


class PoissonDeviance(_Deviance):
    """The mean deviance of counts; undefined if a target is negative."""

    name = "poisson_deviance"

    def _deviances(self, actual: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return 2 * (xlogy(actual, actual / predicted) - actual + predicted)


class GammaDeviance(_Deviance):
    """The mean deviance of amounts; undefined unless every target is above 0."""

    name = "gamma_deviance"

    def _deviances(self, actual: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return 2 * (np.log(predicted / actual) + actual / predicted - 1)


class TweedieDeviance(_Deviance):
    """The mean deviance of amounts that are often 0; undefined if a target is negative."""

    name = "tweedie_deviance"
    power: float = Field(1.5, gt=1, lt=2)
    """As for the loss `tweedie`."""

    def _deviances(self, actual: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        one, two = 1 - self.power, 2 - self.power
        return 2 * (actual**two / (one * two) - actual * predicted**one / one + predicted**two / two)


class Gini(Metric):
    """How well the predictions rank the rows, for each unit of any exposure: 1 is perfect, and 0 is chance."""

    name = "gini"
    tasks = ("regression",)

    def score(self, outcome: Outcome) -> float | None:
        exposures = np.ones(len(outcome.actual)) if outcome.exposures is None else outcome.exposures
        weights = exposures if outcome.weights is None else exposures * outcome.weights
        actual, predicted = outcome.actual.T / exposures, outcome.predicted.T / exposures
        if not np.ptp(actual, axis=1).all():
            return None
        pairs = zip(actual, predicted, strict=True)
        return float(np.mean([_lift(own, order, weights) / _lift(own, own, weights) for own, order in pairs]))


def _lift(values: np.ndarray, order: np.ndarray, weights: np.ndarray) -> float:
    """The values' covariance with their ranks by `order`, to which the Lorenz curve's area is proportional."""
    # Dividing by exposures must not break ties, which share their mean rank.
    _, ties = np.unique(np.round(order / (np.abs(order).max() or 1), 12), return_inverse=True)
    shares = np.bincount(ties, weights) / weights.sum()
    return float(np.average(values * (shares.cumsum() - shares / 2 - 0.5)[ties], weights=weights))


def _mean(values: np.ndarray, outcome: Outcome) -> float:
    return float(np.average(values, axis=0, weights=outcome.weights).mean())


METRICS: list[type[Metric]] = [Pinball, PoissonDeviance, GammaDeviance, TweedieDeviance, Gini]
