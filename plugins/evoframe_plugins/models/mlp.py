"""The multilayer perceptron."""

from dataclasses import replace
from math import isnan

import numpy as np
from pydantic import Field, PositiveInt

from evoframe.api import (
    AnyActivation,
    AnyLoss,
    AnyOptimizer,
    Backprop,
    Context,
    Design,
    Job,
    Loss,
    OneOrMore,
    Problem,
    Rows,
    limits,
)
from evoframe.networks import Network, Topology
from evoframe_plugins.models.class_weights import Weighted

_SHARE_HELD_OUT = 1 / 5
_SHARE_FITTED = 1 / 5  # of the weights, in effect, when training stops early
_WORK_IN_A_JOB = 400_000_000  # connections times rows times epochs: enough to outweigh a job's overhead
_FEWEST_JOBS = 4


class Mlp(Weighted):
    """Fully connected layers. With `patience`, a fifth of the training rows is held out for early stopping."""

    name = "mlp"
    hidden: OneOrMore[PositiveInt] = [16]
    """The units in each hidden layer."""
    activation: AnyActivation = "tanh"
    """Of every hidden unit."""
    restarts: int = Field(1, ge=1, le=limits.REPLICATES.most)
    """Train this many from fresh weights, and keep the best."""
    density: float = Field(1.0, gt=0, le=1)
    """Keep a random share of the connections."""
    loss: AnyLoss | None = None
    """By default `cross_entropy` for classes, and `squared_error` in regression."""
    optimizer: AnyOptimizer = "adam"
    """Trains the weights."""
    learning_rate: float = Field(0.01, gt=0)
    """The size of a step."""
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
        problem.check_loss(self.loss)
        limits.HIDDEN_UNITS.check(sum(self.hidden))

    def fit(self, design: Design, train: Rows, context: Context) -> Network:
        rows, topology = train.weighted(self.class_weight), self._topology(train, context)
        backprop = Backprop(**{name: getattr(self, name) for name in Mlp.model_fields if hasattr(Backprop, name)})
        splits = context.splits(rows, round(1 / _SHARE_HELD_OUT))[:1] if self.patience else []
        work = topology.connections * len(rows) * self.epochs
        together = max(1, min(_WORK_IN_A_JOB // work, self.restarts // _FEWEST_JOBS))
        restarts = range(self.restarts)
        jobs = [Job(topology, backprop, restarts[first : first + together]) for first in restarts[::together]]
        trainings = [training for done in context.trainer(rows, splits).train(jobs) for training in done]
        best = min(trainings, key=lambda t: t.training_error if isnan(t.validation_error) else t.validation_error)
        training, validation = best.curve.T
        context.record_curve(training, None if np.isnan(validation).all() else validation, best.epoch)
        if best.diverged:
            context.notify(
                "Training diverged, so a constant prediction stands in. Lower `learning_rate`, or use a normalizer."
            )
        network = rows.constant_network() if best.diverged else best.network
        fitted = network.connections * (_SHARE_FITTED if splits else 1)
        return self.loss.calibrated(network, rows, fitted) if isinstance(self.loss, Loss) else network

    def _topology(self, rows: Rows, context: Context) -> Topology:
        sizes = [rows.inputs.shape[1], *self.hidden, rows.targets.shape[1]]
        dense = Topology.layered(
            sizes,
            self.activation if isinstance(self.activation, str) else self.activation.curve(),
            "linear" if not rows.classes else "sigmoid" if self.loss == "squared_error" else "softmax",
        )
        if self.density == 1:
            return dense
        mask, cells = np.zeros_like(dense.mask), np.flatnonzero(dense.mask)
        mask.flat[context.rng("density").choice(cells, round(self.density * len(cells)), replace=False)] = True
        return replace(dense, mask=mask).pruned()
