import tracemalloc
from functools import partial

import numpy as np
import pytest
from minisom import MiniSom
from sklearn import metrics as sk

from evoframe.api import Outcome
from evoframe.evaluation.scores import combined_details, score, summarise
from evoframe.networks import Codebook, Lattice
from evoframe.registry import Registry

METRICS = Registry().components("metric")


def number(name, outcome, **options):
    return score([METRICS[name](**options)], outcome).numbers[name]


def details(name, *folds):
    metrics = [METRICS[name]()]
    return combined_details(metrics, [score(metrics, fold) for fold in folds])[name]


def diagnoses():
    """TN = 5, FP = 1, FN = 2 and TP = 2."""
    actual, predicted = np.repeat([[0, 0, 1, 1], [0, 1, 0, 1]], [5, 1, 2, 2], axis=1)
    return Outcome(actual, predicted, np.eye(2)[predicted] * 0.6 + 0.2, ("healthy", "sick"), positive=1)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("accuracy", 0.7),
        ("balanced_accuracy", (5 / 6 + 2 / 4) / 2),
        ("f1", 4 / 7),
        ("precision", 2 / 3),
        ("recall", 2 / 4),
        ("average_precision", 0.5 * 2 / 3 + 0.5 * 0.4),
        ("brier", 0.7 * 0.2**2 + 0.3 * 0.8**2),
        ("log_loss", -0.7 * np.log(0.8) - 0.3 * np.log(0.2)),
        ("roc_auc", (2 * 5 + (2 * 1 + 2 * 5) / 2) / 24),  # of 24 pairs, 10 are in order and 12 tie
        ("cost", 0.3),
    ],
)
def test_a_worked_classification(name, expected):
    assert number(name, diagnoses()) == pytest.approx(expected)


def test_costs_are_by_actual_then_predicted():
    assert number("cost", diagnoses(), matrix={"sick": {"healthy": 5}}) == pytest.approx((2 * 5 + 1) / 10)


def test_confusions_and_hit_rates_are_summed_over_folds():
    other = Outcome(np.array([1]), np.array([1]), classes=("healthy", "sick"))
    assert details("confusion", diagnoses(), other) == {"classes": ["healthy", "sick"], "matrix": [[5, 1], [2, 3]]}
    assert details("class_accuracy", diagnoses(), other) == {"healthy": 5 / 6, "sick": 3 / 5}
    assert details("class_accuracy", other) == {"healthy": None, "sick": 1}


@pytest.mark.parametrize(("classes", "positive"), [(2, 0), (2, 1), (5, None)])
def test_classification_agrees_with_scikit_learn(classes, positive):
    rng = np.random.default_rng(0)
    actual, given = rng.integers(classes, size=200), rng.dirichlet(np.ones(classes), 200)
    predicted = given.argmax(1)
    outcome = Outcome(actual, predicted, given, tuple("abcde"[:classes]), positive)
    averaging = {"average": "macro"} if classes > 2 else {"pos_label": positive}
    is_class, scored = np.eye(classes)[actual], slice(None) if classes > 2 else positive
    expected = {
        "accuracy": sk.accuracy_score(actual, predicted),
        "balanced_accuracy": sk.balanced_accuracy_score(actual, predicted),
        "f1": sk.f1_score(actual, predicted, **averaging),
        "precision": sk.precision_score(actual, predicted, **averaging),
        "recall": sk.recall_score(actual, predicted, **averaging),
        "average_precision": sk.average_precision_score(is_class[:, scored], given[:, scored]),
        "brier": sum(map(sk.brier_score_loss, is_class.T, given.T)) / (2 if classes == 2 else 1),
        "log_loss": sk.log_loss(actual, given),
        "roc_auc": sk.roc_auc_score(actual, given if classes > 2 else given[:, 1], multi_class="ovr"),
    }
    assert {name: number(name, outcome) for name in expected} == pytest.approx(expected)
    assert details("confusion", outcome)["matrix"] == sk.confusion_matrix(actual, predicted).tolist()


@pytest.mark.parametrize(("name", "expected"), [("mse", 3), ("rmse", 3**0.5), ("mae", 1), ("r2", 1 - 9 / 8)])
def test_a_worked_regression(name, expected):
    assert number(name, Outcome(np.array([[1.0], [3], [5]]), np.array([[1.0], [3], [2]]))) == pytest.approx(expected)


@pytest.mark.parametrize("targets", [1, 3])
def test_regression_agrees_with_scikit_learn(targets):
    pair = np.random.default_rng(0).normal(size=(2, 50, targets)) * [1, 10, 100][:targets]
    duplicate_groups = {
        "mse": sk.mean_squared_error,
        "rmse": sk.root_mean_squared_error,
        "mae": sk.mean_absolute_error,
        "r2": sk.r2_score,
    }
    assert [number(name, Outcome(*pair)) for name in duplicate_groups] == pytest.approx(
        [twin(*pair) for twin in duplicate_groups.values()]
    )


def test_a_worked_clustering():
    # The centres (0, 0), (3, 0) and (0, 4) are 3, 4 and 5 apart.
    inputs, clusters = np.array([[-1, 0], [1, 0], [3, 2], [3, -2], [0, 4]], np.float32), np.array([0, 0, 2, 2, 7])
    outcome = Outcome(np.full(5, -1), clusters, inputs=inputs)
    assert details("cohesion", outcome)["folds"] == [{"overall": 1.2, "groups": {"0": 1, "2": 2, "7": 0}}]
    assert (number("cohesion", outcome), number("separation", outcome)) == pytest.approx((1.2, 4))
    assert number("silhouette", outcome) == pytest.approx(sk.silhouette_score(inputs, clusters))


def mapped(vectors, lattice, inputs):
    codebook = Codebook(np.asarray(vectors, np.float32), np.arange(len(vectors)), lattice)
    inputs = np.asarray(inputs, np.float32)
    return Outcome(np.full(len(inputs), -1), codebook.predict(inputs), inputs=inputs, predictor=codebook)


def test_a_worked_map():
    # The chain 0, 10, 1 is folded: its ends are each other's nearest, but do not touch.
    outcome = mapped([[0], [10], [1]], Lattice((1, 3), "rectangular"), [[0.25], [9], [12], [7]])
    assert number("quantization_error", outcome) == pytest.approx((0.25 + 1 + 2 + 3) / 4)
    assert number("topographic_error", outcome) == 0.25


@pytest.mark.parametrize("kind", ["rectangular", "hexagonal"])
def test_an_11_by_7_map_agrees_with_minisom(kind):
    inputs = np.random.default_rng(0).random((300, 3))
    som = MiniSom(7, 11, 3, sigma=1.5, topology=kind, random_seed=0)
    som.train(inputs, 600)
    # MiniSom indexes by column, then row, and shifts its even rows to the left.
    outcome = mapped(som.get_weights().transpose(1, 0, 2).reshape(77, 3), Lattice((11, 7), kind), inputs)
    assert number("quantization_error", outcome) == pytest.approx(som.quantization_error(inputs), rel=1e-5)
    assert 0 < number("topographic_error", outcome) == pytest.approx(som.topographic_error(inputs))


@pytest.mark.parametrize("name", ["cohesion", "separation", "quantization_error", "topographic_error"])
def test_no_metric_builds_a_rows_by_units_matrix(name):
    draw = partial(np.random.default_rng(0).random, dtype=np.float32)
    outcome = mapped(draw((900, 2)), Lattice((30, 30), "hexagonal"), draw((10_000, 2)))
    tracemalloc.start()
    number(name, outcome)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000 * 900 / 2


def test_undefined_scores_are_none_and_left_out_of_the_mean():
    one_class = Outcome(np.zeros(3, int), np.zeros(3, int), np.full((3, 2), 0.5), ("a", "b"), 1, np.eye(3))
    names = ("roc_auc", "average_precision", "f1", "precision", "recall", "separation", "silhouette")
    assert {number(name, one_class) for name in (*names, "topographic_error")} == {None}
    assert number("r2", Outcome(np.full((3, 1), 0.1), np.ones((3, 1)))) is None
    assert summarise([1, None, 3]).model_dump() == {"mean": 2, "sd": pytest.approx(2**0.5), "folds": [1, None, 3]}


def test_scores_that_differ_only_by_rounding_have_no_spread():
    assert summarise([1 / 3] * 10).sd == summarise([0.1 + 0.2, 0.3]).sd == 0
    assert summarise([1e-20, 3e-20]).sd == pytest.approx(2**0.5 * 1e-20, rel=1e-9, abs=0)
