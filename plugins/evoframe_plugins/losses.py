"""Losses say what a regression predicts: the mean, the median or a quantile."""

import math

from pydantic import Field

from evoframe.api import Loss, hookimpl


class SquaredError(Loss):
    """Predicts the mean, and is the default in regression. For classes, each gets a sigmoid output."""

    name = "squared_error"

    def value(self, prediction: float, target: float) -> float:
        return (prediction - target) ** 2


class CrossEntropy(Loss):
    """For classes only, and their default."""

    name = "cross_entropy"

    def value(self, prediction: float, target: float) -> float:
        return -target * math.log(prediction)


class AbsoluteError(Loss):
    """Predicts the median, which outliers hardly move."""

    name = "absolute_error"

    def value(self, prediction: float, target: float) -> float:
        return abs(prediction - target)


class Huber(Loss):
    """The squared error for small misses, and the absolute error for large ones."""

    name = "huber"
    delta: float = Field(1.0, gt=0)
    """The miss at which the one becomes the other, in the target's units."""

    def value(self, prediction: float, target: float) -> float:
        miss = abs(prediction - target)
        return miss**2 / 2 if miss < self.delta else self.delta * (miss - self.delta / 2)


class Quantile(Loss):
    """Predicts a quantile, by the pinball loss."""

    name = "quantile"
    level: float = Field(0.5, gt=0, lt=1)
    """The share of the targets that lie below their predictions."""

    def value(self, prediction: float, target: float) -> float:
        miss = target - prediction
        return self.level * miss if miss > 0 else (self.level - 1) * miss


class Poisson(Loss):
    """Predicts the mean of counts. Has the log link."""

    name = "poisson"
    link = "log"

    def value(self, prediction: float, target: float) -> float:
        return prediction - target * math.log(prediction)


class Gamma(Loss):
    """Predicts the mean of amounts above 0 whose errors grow in proportion. Has the log link."""

    name = "gamma"
    link = "log"

    def value(self, prediction: float, target: float) -> float:
        return target / prediction - math.log(target / prediction)


class Tweedie(Loss):
    """Predicts the mean of amounts that are often exactly 0, as a policy's claims are. Has the log link."""

    name = "tweedie"
    link = "log"
    power: float = Field(1.5, gt=1, lt=2)
    """The variance grows with this power of the mean: near 1 as for `poisson`, and near 2 as for `gamma`."""

    def value(self, prediction: float, target: float) -> float:
        return prediction ** (1 - self.power) * (prediction / (2 - self.power) + target / (self.power - 1))


@hookimpl
def evoframe_losses() -> list[type[Loss]]:
    return [SquaredError, CrossEntropy, AbsoluteError, Huber, Quantile, Poisson, Gamma, Tweedie]
