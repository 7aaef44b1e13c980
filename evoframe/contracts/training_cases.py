"""The contracts of losses and optimizers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from evoframe.api import Backprop, Job, Loss, Optimizer, Rows, Training
from evoframe.api.faults import call
from evoframe.contracts.cases import ROWS, Case, plain_plan, prepared_for, require
from evoframe.networks import Topology
from evoframe.networks.backprop import COMPILED_LOSSES
from evoframe.tables.dataset import Task
from evoframe.training.resources import NoJournal, Resources
from evoframe.training.trainer import PoolTrainer

_TARGETS = np.array([0.5, 1.0, 3.0, 20.0])  # above 0, so that they suit either link
_FACTORS = np.array([0.01, 0.5, 0.9, 1.1, 2.0, 10.0])


def loss_cases(loss: Loss) -> Iterator[Case]:
    yield Case("predictions above and below their targets", _values)
    if loss.name not in COMPILED_LOSSES:
        yield Case("a short training", _training_by_loss)


def _values(loss: Loss, _: object) -> Iterator[object]:
    predictions, targets = np.outer(_TARGETS, _FACTORS), np.outer(_TARGETS, np.ones_like(_FACTORS))
    wanted = np.vectorize(partial(call, loss.value), [float])(predictions, targets)
    found = loss._compile()(predictions, targets)
    require(np.isfinite(wanted).all(), "it is not a finite number for all of them.")
    require(np.allclose(found, wanted, 1e-5, 1e-6), "it gives other values when compiled. Keep no state in it.")
    require(
        loss.name == "cross_entropy" or (found[:, [0, -1]].min(1) > found[:, 1:-1].min(1)).any(),
        "it does not rise towards both sides, so training would drive predictions away. A lower value is better.",
    )
    yield found


def _training_by_loss(loss: Loss, rng: np.random.Generator) -> Iterator[object]:
    rows = _rows("regression", rng)
    rows = rows.replace(targets=np.exp(rows.inputs[:, :1].clip(-1, 1)), _scales=(), _link=loss.link)
    trained = _trained(rows, 3, Backprop(loss=loss, epochs=100, learning_rate=0.03), None)
    require(not trained.diverged, "training diverged. It must be finite for every prediction that its link allows.")
    require(trained.training_error < 1, "a network did no better than a constant. It needs a slope to follow.")
    yield trained.weights


def optimizer_cases(_: Optimizer) -> Iterator[Case]:
    yield Case("a regression", partial(_training_by_optimizer, "regression", 3, False))
    yield Case("three classes", partial(_training_by_optimizer, "classification", 3, False))
    yield Case("a network of one bias", partial(_training_by_optimizer, "regression", 0, False))
    yield Case("a gradient of 0", partial(_training_by_optimizer, "regression", 3, True))


def _training_by_optimizer(
    task: Task, hidden: int, is_flat: bool, optimizer: Optimizer, rng: np.random.Generator
) -> Iterator[object]:
    rows = _rows(task, rng)
    rows = rows.replace(targets=np.zeros_like(rows.targets)) if is_flat else rows
    backprops = Backprop(learning_rate=0, epochs=1), Backprop(optimizer=optimizer, epochs=20)
    before, after = (_trained(rows, hidden, backprop, 0.0 if is_flat else 0.5) for backprop in backprops)
    require(not after.diverged, "the weights did not stay finite.")
    require(after.training_error <= before.training_error + 0.01, "it raised the error. Step against the gradient.")
    yield after.weights


def _rows(task: Task, rng: np.random.Generator) -> Rows:
    return prepared_for(task, plain_plan(), np.arange(ROWS), rng).rows(np.arange(ROWS))


def _trained(rows: Rows, hidden: int, backprop: Backprop, start: float | None) -> Training:
    sizes = [rows.inputs.shape[1], *[hidden] * (hidden > 0), rows.targets.shape[1]]
    topology = Topology.layered(sizes, "tanh", "softmax" if rows.classes else "linear")
    topology = topology if hidden else replace(topology, mask=np.zeros_like(topology.mask))
    job = Job(topology, backprop, weights=None if start is None else start * np.cos(np.arange(topology.connections)))
    with Resources(1, NoJournal()) as resources:
        return PoolTrainer(rows, [], "seed", resources).train([job])[0][0]
