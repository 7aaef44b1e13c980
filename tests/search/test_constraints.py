"""The tables here break each constraint, so only a network that cannot break it passes."""

import numpy as np
import pandas as pd
import pytest

import evoframe
from evoframe import EvolvedClassifier, EvolvedRegressor, Search, UsageError
from evoframe.api import ActivationFunction, Curve, Mutation, Normalizer, Strategy
from evoframe.api.trained_model import read_new_rows
from evoframe.networks import Backprop, Topology
from evoframe.networks.backprop import StopFlag, TrainingRows, train

QUICK = {"teacher": False, "population": 3, "hidden": 9, "generations": 3, "epochs": 15, "learning_rate": 0.05}
QUICK |= {"activations": ["tanh", "relu", "sine"], "restarts": 1}
TAUGHT = {"teacher": "linear", "made_up_rows": 100, "child_steps": 20}
MONOTONE = {"a": "increasing", "b": "decreasing"}

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def table(rows=200, seed=0, spread=1.0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, 4)) * spread, columns=["a", "b", "c", "noise"])
    X["kind"] = rng.choice(["p", "q", "r"], rows)
    y = X.a + 2 * np.sin(3 * X.a) + X.b**2 - X.b + 2 * X.a * X.c + (X.kind == "p") + rng.normal(0, 0.1, rows)
    X.loc[::9, "b"] = np.nan
    return X, y


X, Y = table()
PROBES = pd.concat([table(500, 1)[0], table(500, 2, spread=30)[0]], ignore_index=True)


def scores(model, rows, of="probability_yes"):
    predicted = model.predict(rows)
    return predicted[of if of in predicted else predicted.columns[0]].to_numpy(float)


def worst_fall(model, column, sign, of="probability_yes"):
    """As a share of the predictions' size."""
    rng = np.random.default_rng(3)
    rows = PROBES.fillna({column: 0})
    before = scores(model, rows, of)
    after = scores(model, rows.assign(**{column: rows[column] + 10 ** rng.uniform(-2, 1, len(rows))}), of)
    return np.max(sign * (before - after) / (1 + np.abs(before)))


def assert_monotone(model):
    assert max(worst_fall(model, "a", 1), worst_fall(model, "b", -1)) < 1e-5


def interaction(model, link=np.asarray):
    """Swapping a column between two rows leaves the sum of their predictions as it is, if the model is additive."""
    one, other = PROBES[:250], PROBES[250:500].reset_index(drop=True)

    def both(first, second):
        return link(scores(model, first)) + link(scores(model, second))

    swapped = (both(one.assign(**{name: other[name]}), other.assign(**{name: one[name]})) for name in one)
    return max(np.abs(own - both(one, other)).max() for own in swapped)


def log_odds(shares):
    return np.log(shares / (1 - shares))


def fitted(y=Y, **options):
    kind = EvolvedRegressor if y.dtype == float else EvolvedClassifier
    return kind(options=QUICK | options, random_state=0).fit(X, y)


class Everything(Mutation):
    name = "everything"

    def mutate(self, genome, rng):
        return genome.replace(connections=genome.space.allowed, activations=("sine", "abs", "relu") * 3)


class Defiant(Strategy):
    """Any connection, with any weight."""

    name = "defiant"

    def ask(self, search, rng):
        cells = search.space.allowed
        weights, biases = rng.normal(size=cells.shape), np.zeros(len(cells))
        activations = ("relu", "sine", "tanh") * 3
        return [
            search.space.empty().replace(connections=cells, weights=weights, biases=biases, activations=activations)
        ]


class Bump(ActivationFunction):
    name = "bump"

    def apply(self, x):
        return x * np.exp(-x * x)


class Hard(ActivationFunction):
    name = "hard"

    def apply(self, x):
        return np.clip(x, -1, 1)


class Folded(Normalizer):
    name = "folded"
    also_turned: bool = False

    def normalize(self, values):
        turned = {" turned": [Curve(x=(-3, 3), y=(1, -1))]} if self.also_turned else {}
        return {"": [Curve(x=(-3, 0, 3), y=(1, 0, 1))]} | turned


def test_the_probes_catch_a_free_network():
    model = fitted().model_
    assert min(worst_fall(model, "a", 1), worst_fall(model, "b", -1)) > 0.01
    assert interaction(model) > 0.1


@pytest.mark.parametrize(
    "options",
    [
        {},
        TAUGHT | {"max_connections": 25},
        {"inherit": False, "crossover": "uniform"},
        {"ensemble": 2},
        {"strategy": "speciation"},
        {"strategy": "map_elites"},
        {"mutation": Everything()},
        {"strategy": Defiant(), "optimizer": "none"},
        {"optimizer": "rprop"},
        {"activations": [Bump(), Hard()]},
        {"normalizer": Folded(also_turned=True)},
    ],
    ids=lambda options: "-".join(options),
)
def test_the_winner_and_the_front_are_monotone(options):
    estimator = fitted(monotone=MONOTONE, **options)
    for one in (estimator, *estimator.front_["estimator"]):
        assert_monotone(one.model_)
    assert np.ptp(estimator.predict(X)) > 0.1


def test_constraints_still_let_a_network_learn():
    y = np.tanh(3 * X.a) - np.minimum(X.b.fillna(0), 0) + np.sin(2 * X.c)
    assert fitted(y, monotone=MONOTONE, additive=True, epochs=60).score(X, y) > 0.95


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_the_direction_is_that_of_the_positive_class(positive):
    y = np.where(Y.gt(Y.median()) == (positive == "yes"), "yes", "no")
    estimator = EvolvedClassifier(monotonic_cst=[1, -1, 0, 0, 0], pos_label=positive, options=QUICK, random_state=0)
    model, of = estimator.fit(X, y).model_, f"probability_{positive}"
    assert max(worst_fall(model, "a", 1, of), worst_fall(model, "b", -1, of)) < 1e-5
    assert worst_fall(model, "a", -1, of) > 0.05


@pytest.mark.parametrize("activations", [["tanh", "relu", "sine"], [Hard()]], ids=["compiled", "table"])
def test_integers_are_monotone_exactly(activations):
    model = fitted(**TAUGHT, monotone=MONOTONE, max_bytes=1500, activations=activations).model_
    assert max(worst_fall(model, "a", 1), worst_fall(model, "b", -1)) <= 0
    assert worst_fall(model, "a", -1) > 0.05


@pytest.mark.parametrize("options", [{"ensemble": 2}, {"activations": [Hard()]}], ids=list)
def test_a_model_of_floats_stays_monotone_in_integers(options):
    model = fitted(monotone=MONOTONE, **options).model_
    integer = model.in_integers()
    rows = read_new_rows(PROBES[:3], model.preparation, model.reading, 1)
    every_code = np.repeat(integer.encode(rows.columns, np.arange(3)), 2**16 - 1, axis=0)
    every_code[:, 0] = np.tile(np.arange(1 - 2**15, 2**15), 3)
    rises = np.diff(integer.scores(every_code).reshape(3, -1).astype(int))
    assert rises.min() >= 0 < rises.max()


@pytest.mark.parametrize("options", [{}, {"mutation": Everything()}, {"strategy": Defiant()}], ids=list)
def test_an_additive_network_has_no_interaction(options):
    estimator = fitted(additive=True, floor=False, normalizer="robust", **options)  # Without bins, curves need units.
    assert max(interaction(one.model_) for one in (estimator, *estimator.front_["estimator"])) < 1e-3
    assert any(one.model_.network.topology.hidden for one in estimator.front_["estimator"])


def test_an_ensemble_of_classifiers_is_additive_in_its_log_odds():
    y = pd.Series(np.where(Y + np.random.default_rng(0).normal(0, 3, len(Y)) > 1, "yes", "no"))
    model = fitted(y, additive=True, monotone=MONOTONE, ensemble=3).model_
    assert interaction(model, log_odds) < 1e-2
    assert_monotone(model)


def test_every_network_reads_a_required_column():
    def read(network):
        return {item.column for item, used in zip(inputs, network.topology.mask.any(0), strict=False) if used}

    search = Search(X, Y, **QUICK | {"generations": None}, required=["noise", "kind"], max_connections=6).run()
    inputs = search.model().preparation.inputs
    assert search.model().network.connections <= 6
    assert all(read(search.model(point).network) >= {"noise", "kind"} for point in search.front)


def test_a_dict_takes_the_frames_own_labels_and_a_constant_column():
    frame = pd.DataFrame({"same": 1.0, " a ": X.a})
    estimator = EvolvedRegressor(monotonic_cst={" a ": -1, "same": 1}, options=QUICK, random_state=0).fit(frame, Y)
    assert np.diff(estimator.predict(frame.sort_values(" a "))).max() < 1e-5


def test_a_search_mends_the_model_that_it_starts_from():
    search = Search(X, Y, start=fitted().model_, monotonic_cst={"a": 1, "b": -1}, **QUICK)
    assert_monotone(search.run(1).model())


@pytest.mark.parametrize(
    ("options", "y", "message"),
    [
        ({"monotonic_cst": [1, 0]}, Y, "each of the 5 columns"),
        ({"monotonic_cst": [2, 0, 0, 0, 0]}, Y, "1, -1 or 0"),
        ({"monotonic_cst": {"nois": 1}}, Y, 'Did you mean "noise"'),
        ({"monotonic_cst": {"kind": 1}}, Y, '"kind" is a category'),
        ({"monotonic_cst": {"a": 1}}, X.kind, "there are 3 classes"),
        ({"monotonic_cst": {"a": 1}, "loss": "squared_error"}, Y > 0, "cross_entropy"),
        ({"monotonic_cst": {"a": 1}, "normalizer": Folded()}, Y, "no input that keeps its order"),
        ({"monotonic_cst": {"a": 1}, "use": "mlp"}, Y, "monotone"),
        ({"additive": True, "reducer": "pca"}, Y, "`additive` does not go with a `reducer`"),
        ({"required": "kind", "max_connections": 3}, Y, "more than `max_connections`"),
        ({"required": "nothing"}, Y, "nothing"),
    ],
)
def test_what_cannot_be_guaranteed_is_refused(options, y, message):
    with pytest.raises(UsageError, match=message):
        Search(X, y, **options)


def test_the_kernel_refuses_a_unit_that_may_fall():
    rows = TrainingRows(np.zeros((1, 1)), np.zeros((1, 1)), np.ones(1), [(np.arange(1), np.arange(0))])
    with pytest.raises(ValueError, match="never falls"):
        train(Topology.layered([1, 1, 1], "sine", "linear"), Backprop(trends=(1,)), rows, [(0, 0)], StopFlag())


def experiment(**changes):
    frame = X.assign(grade=np.where(Y > 2, "high", "low"))
    own = {"data": {"frame": frame, "target": "grade", "positive": "high"}, "splitter": {"use": "kfold", "k": 2}}
    own |= {"columns": {"a": {"monotone": "increasing"}, "noise": {"required": True}}}
    return {"experiments": {"x": own | changes}}


def test_a_run_hands_the_constraints_of_columns_to_its_search(tmp_path):
    models = {"evolved": QUICK | {"monotone": {"B": "decreasing"}}, "majority": {}}
    model = evoframe.run(experiment(models=models), out=tmp_path).model("x", "evolved")
    assert max(worst_fall(model, "a", 1, "probability_high"), worst_fall(model, "b", -1, "probability_high")) < 1e-5
    assert worst_fall(model, "a", -1, "probability_high") > 0.05


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"models": {"linear": {}}}, '"linear" cannot guarantee'),
        ({"baseline": "linear"}, '"linear" cannot guarantee'),
        ({"models": {"evolved": {"monotone": {"a": "decreasing"}}}}, "both increasing and decreasing"),
        ({"data": {"frame": X.assign(grade=np.where(Y > 2, "high", "low")), "target": "grade"}}, 'positive = "high"'),
    ],
)
def test_a_run_refuses_before_any_training(changes, message, tmp_path):
    with pytest.raises(UsageError, match=message):
        evoframe.run(experiment(**changes), out=tmp_path)
