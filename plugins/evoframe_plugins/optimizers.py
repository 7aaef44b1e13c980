"""Optimizers train one network. The kernels hold `adam` and `sgd`, and run in their place when either is named."""

from collections.abc import Iterator

import numpy as np
from pydantic import Field

from evoframe.api import Objective, Optimizer, hookimpl


class Sgd(Optimizer):
    """Stochastic gradient descent with momentum."""

    name = "sgd"

    def train(self, weights: np.ndarray, objective: Objective, rng: np.random.Generator) -> Iterator[np.ndarray]:
        settings, velocity = objective.settings, np.zeros_like(weights)
        while True:
            for batch in objective.batches(rng):
                velocity = settings.momentum * velocity + objective(weights, batch)[1]
                weights -= settings.learning_rate * (velocity + settings.weight_decay * weights * ~objective.is_bias)
            yield weights


class Adam(Optimizer):
    """AdamW: each weight's steps are scaled by the size of its recent gradients."""

    name = "adam"

    def train(self, weights: np.ndarray, objective: Objective, rng: np.random.Generator) -> Iterator[np.ndarray]:
        settings, mean, square, steps = objective.settings, np.zeros_like(weights), np.zeros_like(weights), 0
        while True:
            for batch in objective.batches(rng):
                gradient, steps = objective(weights, batch)[1], steps + 1
                mean += (1 - settings.momentum) * (gradient - mean)
                square += 0.01 * (gradient**2 - square)
                direction = mean / (1 - settings.momentum**steps) / np.sqrt(square / (1 - 0.99**steps) + 1e-16)
                weights -= settings.learning_rate * (direction + settings.weight_decay * weights * ~objective.is_bias)
            yield weights


class Rprop(Optimizer):
    """Resilient back-propagation (iRprop-). Once in an epoch, each weight takes its own step against its gradient."""

    name = "rprop"
    first_step: float = Field(0.01, gt=0)
    """It takes the place of `learning_rate`."""
    largest_step: float = Field(1.0, gt=0)
    """No step grows beyond this."""
    grow: float = Field(1.2, gt=1)
    """Multiplies a step while its gradient keeps its sign."""
    shrink: float = Field(0.5, gt=0, lt=1)
    """Multiplies a step when the sign changes."""

    def train(self, weights: np.ndarray, objective: Objective, rng: np.random.Generator) -> Iterator[np.ndarray]:
        steps, last = np.full_like(weights, self.first_step), np.zeros_like(weights)
        while True:
            signs = np.sign(objective(weights)[1])
            turns = signs * last
            steps *= np.where(turns > 0, self.grow, np.where(turns < 0, self.shrink, 1))
            steps = steps.clip(1e-8, self.largest_step)
            last = np.where(turns < 0, 0, signs)  # A weight that has overshot waits for one epoch.
            weights -= steps * last
            yield weights


class NoTraining(Optimizer):
    """Leaves the weights as they are, for a strategy that evolves them itself."""

    name = "none"

    def train(self, weights: np.ndarray, objective: Objective, rng: np.random.Generator) -> Iterator[np.ndarray]:
        yield weights


@hookimpl
def evoframe_optimizers() -> list[type[Optimizer]]:
    return [Adam, Sgd, Rprop, NoTraining]
