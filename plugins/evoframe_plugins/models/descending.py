"""What the models that train by back-propagation share."""

from collections.abc import Sequence
from math import isnan
from typing import Literal

import numpy as np
from pydantic import Field

from evoframe.api import Backprop, Context, Problem, Rows, Training, UsageError, limits
from evoframe.networks import Network
from evoframe_plugins.models.baselines import constant_network
from evoframe_plugins.models.weighting import Weighted


class Descending(Weighted):
    loss: Literal["cross_entropy", "squared_error"] | None = None
    """By default cross-entropy over a softmax for classes. With squared error, classes get sigmoid outputs."""
    optimizer: Literal["adam", "sgd"] = "adam"
    """AdamW, or stochastic gradient descent with momentum."""
    learning_rate: float = Field(0.01, gt=0)
    """The size of a step. A search varies it, and the weight decay, from genome to genome."""
    momentum: float = Field(0.9, ge=0, lt=1)
    """For Adam, the memory of its first moment."""
    weight_decay: float = Field(0.0, ge=0)
    """Each step shrinks the weights, but not the biases, by this times the learning rate."""
    lasso: float = Field(0.0, ge=0)
    """This times the weights' absolute sum joins the loss summed over the rows, driving idle weights to zero."""
    label_smoothing: float = Field(0.0, ge=0, lt=1)
    """This share of each desired output is spread evenly over the classes."""
    averaging: float = Field(0.0, ge=0, le=1)
    """Validate and keep the running mean of the weights over about this share of the steps so far."""
    batch_size: int = Field(64, ge=1)
    """Multiples of 64 are fastest."""
    epochs: int = Field(300, ge=1, le=limits.EPOCHS.most)
    """The most passes over the rows."""
    patience: int = Field(20, ge=0)
    """Stop after this many epochs without a lower validation error. 0 never stops early."""

    def check(self, problem: Problem) -> None:
        super().check(problem)
        if self.loss == "cross_entropy" and not problem.classes:
            raise UsageError('`loss` is "cross_entropy", which is for classification. Choices: squared_error.')

    def output(self, rows: Rows) -> Literal["linear", "sigmoid", "softmax"]:
        return "linear" if not rows.classes else "sigmoid" if self.loss == "squared_error" else "softmax"

    def backprop(self) -> Backprop:
        return Backprop(**{name: getattr(self, name) for name in Descending.model_fields if hasattr(Backprop, name)})


def best_of(trainings: Sequence[Training]) -> Training:
    return min(trainings, key=lambda t: t.training_error if isnan(t.validation_error) else t.validation_error)


def record_curve(training: Training, context: Context) -> None:
    held = not np.isnan(training.curve[:, 1]).all()
    context.record_curve(training.curve[:, 0], training.curve[:, 1] if held else None, training.epoch)


def after_divergence(rows: Rows, context: Context) -> Network:
    context.notify("Training diverged, so a constant prediction stands in. Lower `learning_rate`, or use a normalizer.")
    return constant_network(rows)
