"""The search under a plugin's loss or optimizer."""

import numpy as np
import pandas as pd
import pytest

import evoframe
from evoframe import EvolvedRegressor, UsageError
from evoframe.contracts import check_component
from evoframe.search.teacher.perceptrons import Perceptron
from evoframe_plugins.losses import Quantile
from tests.samples import QUICK, run_one, write_table

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.uniform(0, 1, (6000, 2)), columns=["level", "spread"])
Y = 100 + 20 * X.level + (1 + 20 * X.spread) * RNG.normal(size=len(X))
SEEN, NEW = slice(1000), slice(1000, None)
HIGH = {"use": "quantile", "level": 0.9}
SMALL = QUICK | {"made_up_rows": 2000, "child_steps": 200, "generations": 6}


@pytest.fixture(autouse=True)
def _small_teacher(monkeypatch):
    monkeypatch.setattr("evoframe.search.teacher._BUILT_IN", [Perceptron((8,), "tanh", True, 0.05, 0, 0, steps=200)])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"teacher": "linear"},
        {"teacher": False},
        {"fitness": "validation_error"},
        {"fitness": "training_error"},
        {"ensemble": 2},
        {"max_bytes": 600},
        {"optimizer": "rprop"},
    ],
    ids=str,
)
def test_nine_in_ten_targets_lie_below_whatever_the_noise(options):
    """A shifted mean would hold nearly all of the calm rows, and four fifths of the wild ones."""
    model = EvolvedRegressor(loss=HIGH, options=SMALL | options, random_state=0).fit(X[SEEN], Y[SEEN])
    below = pd.Series(Y[NEW] < model.predict(X[NEW]))
    assert below.mean() == pytest.approx(0.9, abs=0.03)
    assert below.groupby(X.spread[NEW] > 0.5).mean().tolist() == pytest.approx([0.9, 0.9], abs=0.05)


@pytest.mark.parametrize(
    ("loss", "teacher"), [("gamma", True), ("tweedie", "linear"), ("poisson", {"use": "mlp", "loss": "poisson"})]
)
def test_amounts_add_up(loss, teacher):
    usual = 50 * np.exp(3 * X.level)
    y = usual * np.random.default_rng(0).gamma(2, 0.5, len(X))
    model = EvolvedRegressor(loss=loss, teacher=teacher, options=SMALL, random_state=0).fit(X[SEEN], y[SEEN])
    assert model.predict(X[SEEN]).sum() == pytest.approx(y[SEEN].sum(), rel=1e-3)
    assert np.median(abs(model.predict(X[NEW]) / usual[NEW] - 1)) < 0.12


def test_the_median_ignores_outliers():
    y = (100 + 20 * X.level + X.spread.sample(frac=1, random_state=0).to_numpy()).mask(X.index % 20 == 0, 1e7)
    model = EvolvedRegressor(loss="absolute_error", options=SMALL, random_state=0).fit(X[SEEN], y[SEEN])
    assert np.median(abs(model.predict(X[NEW]) - y[NEW])) < 1


def test_real_rows_judge_by_the_loss():
    options = SMALL | {"teacher": False, "fitness": "training_error", "patience": 0}
    search = evoframe.Search(X[:200], Y[:200], loss=HIGH, **options)
    search.step()
    candidate = search.population[0]
    outputs, scale = candidate.network.predict, search.model(candidate).target.scales[0]
    predicted = scale.invert(outputs(search.model(candidate).transform(X[:200]).to_numpy())[:, 0].astype(float))
    losses = np.vectorize(Quantile(level=0.9).value)
    wanted = losses(predicted, Y[:200]) / losses(np.quantile(Y[:200], 0.9), Y[:200]).mean()
    assert candidate.row_errors == pytest.approx(wanted, abs=0.01)
    assert candidate.error == pytest.approx(wanted.mean(), rel=0.01)


def test_without_an_optimizer_the_weights_are_the_strategys():
    class Constant(evoframe.Strategy):
        name = "constant"

        def ask(self, search, rng):
            [genome] = search.draw(1)
            return [genome.replace(weights=0.25 * genome.connections, biases=np.full(len(genome.connections), 0.25))]

    search = evoframe.Search(X[:200], Y[:200], strategy=Constant(), optimizer="none", teacher=False, **QUICK)
    search.run()
    assert search.model().network.weights == pytest.approx(0.25)


def test_a_class_that_is_written_anew_is_not_answered_from_the_journal(tmp_path):
    def run(price):
        class Shortage(evoframe.Loss):
            name = "shortage"

            def value(self, prediction, target):
                return max(prediction - target, price * (target - prediction))

        model = {"use": "mlp", "loss": Shortage, "epochs": 5}
        experiment = {"data": data, "models": {"a": model}, "splitter": "holdout", "final": False}
        results = evoframe.run({"experiments": {"one": experiment}}, out=tmp_path / "run", workers=1)
        return results.predictions("one").eval("actual < prediction").mean()

    data = write_table(tmp_path, "y", X[:600].assign(y=Y))
    assert run(9) > 0.8 > 0.2 > run(1 / 9)


def test_a_loss_for_numbers_is_refused_for_classes(tmp_path):
    with pytest.raises(UsageError, match='"huber", which is for regression'):
        run_one(write_table(tmp_path), {"evolved": {"loss": "huber"}})


@pytest.mark.parametrize(
    ("base", "members", "message"),
    [
        (evoframe.Loss, {"value": lambda self, prediction, target: prediction - target}, "rise towards both sides"),
        (evoframe.Loss, {"value": lambda self, prediction, target: {}.get(1, 0.0)}, "cannot be compiled"),
        (evoframe.Loss, {"value": lambda self, prediction, target: None}, "must return a number"),
        (evoframe.Optimizer, {"train": lambda self, weights, *_: iter([9 * weights])}, "raised the error"),
    ],
)
def test_a_broken_one_fails_its_contract(base, members, message):
    with pytest.raises(AssertionError, match=message):
        check_component(type("Broken", (base,), {"name": "broken", "__module__": __name__, **members}))
