"""The models that any other must beat. They are networks with no hidden unit, so they can be saved and exported."""

from typing import Any

import numpy as np
from pydantic import Field

from evoframe.api import Context, Design, Model, Rows
from evoframe.networks import Network
from evoframe_plugins.models.class_weights import Weighted

_ABSENT = -30.0  # the logit of a class that no training row has
_MOST_STEPS = 2000
_STEEP = 0.01  # a hundred times the slope at which the solver is content


def linear_network(rows: Rows, ridge: float, context: Context) -> Network:
    from sklearn.linear_model import LogisticRegression, Ridge

    inputs, outputs = rows.inputs.astype(float), rows.targets.shape[1]
    if not rows.classes:
        fitted = Ridge(ridge).fit(inputs, rows.targets, rows.weights)
        return Network.linear(fitted.coef_.reshape(outputs, -1), fitted.intercept_, "linear")
    if len(present := np.unique(rows.labels)) < 2:
        return rows.constant_network()
    # scikit-learn 1.10 replaces C with its inverse.
    penalty = {"alpha": ridge} if "alpha" in LogisticRegression().get_params() else {"C": 1 / ridge}
    fitted = LogisticRegression(**penalty, max_iter=_MOST_STEPS).fit(inputs, rows.labels, rows.weights)
    weights, biases = np.zeros((outputs, inputs.shape[1])), np.full(outputs, _ABSENT)
    biases[present] = 0
    # For two classes scikit-learn fits only the second one's logit.
    fitted_classes = present[-len(fitted.coef_) :]
    weights[fitted_classes], biases[fitted_classes] = fitted.coef_, fitted.intercept_
    if fitted.n_iter_.max() >= _MOST_STEPS or _stalled(fitted, inputs, rows, ridge):
        context.notify("Logistic regression stopped short of its best weights. Use a normalizer, or raise `ridge`.")
    return Network.linear(weights, biases, "softmax")


def _stalled(fitted: Any, inputs: np.ndarray, rows: Rows, ridge: float) -> bool:
    """Inputs of very different sizes make the solver report success where the loss still falls steeply."""
    misses = (fitted.predict_proba(inputs) - rows.targets[:, fitted.classes_])[:, -len(fitted.coef_) :]
    slopes = ((misses.T * rows.weights) @ inputs + ridge * fitted.coef_) / rows.weights.sum()
    sizes = np.maximum(inputs.max(0), -inputs.min(0)).clip(1)
    return bool((np.abs(slopes) > _STEEP * sizes).any())


class Majority(Model):
    """Always the commonest class of the training rows."""

    name = "majority"
    is_constant = True
    tasks = ("classification",)

    def fit(self, design: Design, train: Rows, context: Context) -> Network:
        return train.constant_network()


class Mean(Model):
    """Always the mean of the training rows."""

    name = "mean"
    is_constant = True
    tasks = ("regression",)

    def fit(self, design: Design, train: Rows, context: Context) -> Network:
        return train.constant_network()


class Linear(Weighted):
    """Logistic regression, or ridge regression."""

    name = "linear"
    default_normalizer = "straight"
    ridge: float = Field(1.0, gt=0)
    """The penalty on the squares of the weights."""

    def fit(self, design: Design, train: Rows, context: Context) -> Network:
        return linear_network(train.weighted(self.class_weight), self.ridge, context)
