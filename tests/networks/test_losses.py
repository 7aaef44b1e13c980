"""A plugin's loss or optimizer, in the trainer."""

import math

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize

import evoframe
from evoframe import Backprop, Job
from evoframe.contracts.cases import ROWS, plain_plan, prepared_for
from evoframe.errors import PluginError
from evoframe.networks import Network, Topology, elementary
from evoframe.training.resources import NoJournal, Resources
from evoframe.training.trainer import PoolTrainer
from evoframe_plugins.losses import Gamma, Poisson, Quantile, SquaredError
from evoframe_plugins.optimizers import Adam, NoTraining, Rprop, Sgd

RNG = np.random.default_rng(0)
REGRESSION, CLASSES = (
    prepared_for(task, plain_plan(), np.arange(ROWS), RNG).rows(np.arange(ROWS)).replace(weights=RNG.random(ROWS))
    for task in ("regression", "classification")
)
COUNTS = REGRESSION.replace(
    targets=RNG.poisson(2, (ROWS, 2)).astype("f"), _scales=(), _link="log", exposures=RNG.uniform(0.5, 2, ROWS)
)
SPLIT = [(np.arange(70), np.arange(70, ROWS))]
SCALE = 1.0


class Journal(dict):
    put = dict.__setitem__


def topology_for(rows, output="linear"):
    return Topology.layered(
        [rows.inputs.shape[1], 3, 1 if output == "logistic" else rows.targets.shape[1]], "tanh", output
    )


def trained(rows, output="linear", splits=(), start=None, journal=None, code="", **settings):
    with Resources(1, NoJournal() if journal is None else journal) as resources:
        job = Job(topology_for(rows, output), Backprop(**settings), weights=start)
        return PoolTrainer(rows, splits, "seed", resources, code).train([job])[0][0]


def start_for(rows, output="linear"):
    return np.cos(np.arange(topology_for(rows, output).connections)) / 3


def test_the_elementary_functions_are_the_librarys():
    for x in [0.0, -0.0, 1e-9, -1e-6, 1e-3, 0.5**0.5, 1.0, -3.0, 2.5, 700.0, -750.0, 1e300, np.inf, -np.inf, np.nan]:
        with np.errstate(all="ignore"):
            for name in ("exp", "log", "log1p", "expm1", "cosh", "tanh"):
                assert getattr(elementary, name)(x) == pytest.approx(getattr(np, name)(x), 1e-7, 0, True), (name, x)
            for y in (0.0, 2.0, 3.0, -0.5) if np.isfinite(x) and x else (0.0, 1.5) if x == 0 else ():
                assert elementary.power(x, y) == pytest.approx(np.power(x, y), 1e-7, 0, True), (x, y)


def test_the_squared_error_as_a_plugin_trains_as_the_kernels_does():
    rows = REGRESSION.replace(weights=np.ones(ROWS))
    usual, plugged = (
        trained(rows, splits=SPLIT, epochs=20, batch_size=50, loss=loss) for loss in (None, SquaredError())
    )
    assert plugged.weights == pytest.approx(usual.weights, abs=1e-3)
    assert plugged.curve == pytest.approx(usual.curve, rel=1e-3)


def test_a_loss_sees_predictions_and_targets_with_their_exposures():
    """The error is the deviance as a share of the best constant rate's, and one step of SGD follows half its slope."""
    start, exposures = start_for(COUNTS), COUNTS.exposures[:, None]
    counts, weights = COUNTS.targets * exposures, COUNTS.weights / COUNTS.exposures

    def deviances(rates):
        predicted = rates * exposures
        return weights @ (predicted - counts + counts * np.log(counts.clip(1e-30) / predicted))

    def error(own):
        rates = np.exp(Network(topology_for(COUNTS), own).predict(COUNTS.inputs), dtype=float)
        return sum(deviances(rates) / deviances(weights @ counts / (weights @ exposures)))

    done = trained(COUNTS, start=start, loss=Poisson(), optimizer="sgd", learning_rate=0.1, batch_size=ROWS, epochs=1)
    assert done.training_error == pytest.approx(error(done.weights), rel=1e-3)
    assert (start - done.weights) / 0.1 == pytest.approx(approx_fprime(start, error, 1e-3) / 2, abs=0.01)


def test_a_loss_that_is_not_finite_names_the_target():
    with pytest.raises(evoframe.UsageError, match='"gamma" is not a finite number for a target of 0'):
        trained(COUNTS, loss=Gamma())


def test_rows_must_be_prepared_for_the_link():
    with pytest.raises(evoframe.UsageError, match="has the log link, but the rows"):
        trained(REGRESSION, loss=Poisson())


def scaled(miss):
    return SCALE * math.log(math.cosh(miss))


class Roundabout(evoframe.Loss):
    name = "roundabout"
    shares: list[float] = [1.0, 2.0]
    _power: float = 1.5

    def _above(self, miss):
        return np.clip(miss, 0, 9) ** self._power

    def value(self, prediction, target):
        miss = prediction - target
        return self.shares[1] * self._above(miss) if miss > 0 else scaled(miss)


def test_a_loss_may_use_helpers_and_is_compiled_again_when_they_change(monkeypatch):
    loss = Roundabout()
    assert loss._compile() is Roundabout()._compile()
    for scale in (1.0, 3.0):
        monkeypatch.setitem(globals(), "SCALE", scale)
        assert loss._compile()(np.array([-2.0, 3.0]), 0.5) == pytest.approx([loss.value(p, 0.5) for p in (-2.0, 3.0)])


class Lookup(evoframe.Loss):
    name = "lookup"

    def value(self, prediction, target):
        return Backprop().momentum * abs(prediction - target)


def test_a_loss_that_cannot_compile_names_its_line():
    line = Lookup.value.__code__.co_firstlineno + 1
    with pytest.raises(evoframe.UsageError, match=rf'losses.py, line {line}: the loss "lookup" cannot be .*Backprop'):
        evoframe.EvolvedRegressor(loss=Lookup()).fit(REGRESSION.inputs, REGRESSION.targets)


def test_the_journal_answers_only_for_the_same_loss_and_optimizer():
    journal = Journal()
    tried = [{}, {"loss": Quantile()}, {"loss": Quantile(level=0.9)}, {"loss": Quantile(), "code": "edited"}]
    tried += [{"optimizer": Rprop()}, {"optimizer": Rprop(grow=2)}, {"optimizer": Rprop(), "code": "edited"}]
    for settings in tried * 2:
        trained(REGRESSION, journal=journal, epochs=2, **settings)
    assert len(journal) == len(tried)


@pytest.mark.parametrize("twin", [Adam(), Sgd()])
def test_the_bundled_optimizer_is_the_kernels(twin):
    settings = {"start": start_for(CLASSES, "softmax"), "epochs": 5, "batch_size": 128, "weight_decay": 0.1, "lasso": 1}
    compiled, plain = (trained(CLASSES, "softmax", optimizer=own, **settings) for own in (twin.name, twin))
    assert plain.weights == pytest.approx(compiled.weights, abs=1e-4)
    assert plain.training_error == pytest.approx(compiled.training_error, rel=1e-3)


class Probe(evoframe.Optimizer):
    name = "probe"

    def train(self, weights, objective, rng):
        for batch in (None, *objective.batches(rng)):
            slopes = approx_fprime(weights, lambda own, batch=batch: objective(own, batch)[0], 1e-3)
            assert objective(weights, batch)[1] == pytest.approx(slopes, abs=0.01)
        yield minimize(objective, weights, jac=True, method="L-BFGS-B", options={"maxiter": 20}).x


@pytest.mark.parametrize("output", ["linear", "sigmoid", "softmax", "logistic", "log"])
def test_an_optimizer_gets_a_loss_with_its_gradient(output):
    two = CLASSES.replace(targets=np.eye(2, dtype="f")[CLASSES.labels % 2])
    rows = {"linear": REGRESSION, "logistic": two, "log": COUNTS}.get(output, CLASSES)
    output, loss = ("linear", Poisson()) if output == "log" else (output, None)
    settings = {
        "start": start_for(rows, output),
        "loss": loss,
        "lasso": 0.1,
        "label_smoothing": 0.1 * (output != "sigmoid"),
    }
    before, after = (trained(rows, output, optimizer=own, **settings) for own in (NoTraining(), Probe()))
    assert before.weights == pytest.approx(settings["start"])
    assert after.training_error < 0.9 * before.training_error


def test_an_optimizer_is_stopped_early_at_its_best_epoch():
    done = trained(COUNTS, splits=SPLIT, loss=Poisson(), optimizer=Rprop(), patience=4)
    assert len(done.curve) == done.epoch + 4
    assert done.validation_error == pytest.approx(done.curve[:, 1].min())


@pytest.mark.parametrize(
    ("train", "message"),
    [
        (lambda self, weights, objective, rng: weights, "must return a generator that yields"),
        (lambda self, weights, objective, rng: iter([]), "must return a generator that yields"),
        (lambda self, weights, objective, rng: iter([weights[1:]]), "must return a generator that yields"),
        (lambda self, weights, objective, rng: (objective([1]) for _ in "a"), r"test_losses.py, line .*shape \(1,\)"),
    ],
)
def test_a_faulty_optimizer_is_named(train, message):
    faulty = type("Faulty", (evoframe.Optimizer,), {"name": "faulty", "train": train, "__module__": __name__})
    with pytest.raises(PluginError, match=message):
        trained(REGRESSION, optimizer=faulty())


def test_weights_that_are_not_finite_have_diverged():
    assert trained(REGRESSION, optimizer=Sgd(), learning_rate=1e9).diverged
