"""The regression suite. One worker each, since two share a noisy machine unevenly."""

import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, make_friedman1

import evoframe
from benchmarks.speed.workloads import WORKLOADS, fitting
from evoframe.config.plan import Plan
from evoframe.pipeline.run import read_and_split
from evoframe_plugins.models.clusterings import Kohonen
from tests.samples import mixed_table

SMALL = WORKLOADS["small"]


@pytest.mark.parametrize("density", [1.0, 0.3])
@pytest.mark.parametrize("name", WORKLOADS)
def test_training(timed, name, density):
    workload = WORKLOADS[name]
    timed(fitting(workload.mlp(restarts=16, density=density), *workload.data(), workers=1))


@pytest.mark.parametrize(
    ("scale", "options"),
    [(1, {}), (1e-41, {}), (1, {"learning_rate": 1.0}), (1, {"weight_decay": 30.0})],
    ids=["ordinary", "subnormal inputs", "dead units", "vanishing weights"],
)
def test_relu_training(timed, scale, options):
    inputs, targets = SMALL.data()
    timed(fitting(SMALL.mlp(restarts=16, activation="relu", **options), inputs * np.float32(scale), targets, workers=1))


class Softsign(evoframe.ActivationFunction):
    name = "softsign"

    def apply(self, x):
        return x / (1 + abs(x))


@pytest.mark.parametrize("name", WORKLOADS)
@pytest.mark.parametrize("activation", ["tanh", "sine", "gaussian", Softsign()], ids=lambda a: getattr(a, "name", a))
def test_activation(timed, activation, name):
    workload = WORKLOADS[name]
    timed(fitting(workload.mlp(restarts=16, activation=activation), *workload.data(), workers=1))


def test_prediction(timed):
    network = fitting(SMALL.mlp(restarts=1), *SMALL.data())()
    inputs, _ = SMALL._replace(rows=200_000).data()
    timed(lambda: network.predict(inputs))


@pytest.fixture(scope="module")
def estimator():
    """An `mlp`, whose size no change to the search can move, on a search's kinds of input."""
    inputs = mixed_table(500)
    options = {"use": "mlp", "hidden": 2, "restarts": 1, "normalizer": "bins"}
    return evoframe.EvolvedClassifier(options=options, random_state=0).fit(inputs.drop(columns="ring"), inputs["ring"])


@pytest.mark.parametrize("labels", ["category", "str"])
@pytest.mark.parametrize("owner", ["estimator", "model"])
def test_prediction_of_a_frame(timed, estimator, owner, labels):
    rows = mixed_table(500).drop(columns="ring").sample(200_000, replace=True, random_state=0)
    rows = rows.astype(dict.fromkeys(rows.select_dtypes(exclude="number"), labels))
    timed(partial((estimator if owner == "estimator" else estimator.model_).predict, rows))


@pytest.mark.parametrize("training", ["online", "batch"])
def test_map(timed, training):
    inputs, targets = SMALL.data()
    timed(fitting(Kohonen(shape=(15, 15), training=training), inputs, targets[:, :0], workers=1))


@pytest.mark.parametrize(
    "options",
    [{"generations": 1}, {"teacher": False}, {}, {"max_connections": 50}, {"max_bytes": 512}],
    ids=["mostly the teacher", "no teacher", "default", "under a cap", "in bytes"],
)
def test_search(timed, options):
    inputs, target = load_breast_cancer(return_X_y=True)
    timed(lambda: evoframe.EvolvedClassifier(options=options, random_state=0).fit(inputs, target))


@pytest.mark.parametrize("rows", [500, 2000], ids=["every member", "members on trial"])
def test_search_for_a_regression(timed, rows):
    inputs, target = make_friedman1(rows, noise=1, random_state=0)
    timed(lambda: evoframe.EvolvedRegressor(random_state=0).fit(inputs, target))


def test_loading(timed, tmp_path):
    mixed_table(50_000).to_csv(path := tmp_path / "table.csv", index=False)
    timed(lambda: read_and_split(Plan({"experiments": {"a": {"data": {"path": str(path), "target": "ring"}}}})))


@pytest.mark.parametrize("command", ["--help", "plugins"])
def test_start(timed, command):
    timed(lambda: subprocess.run([sys.executable, "-m", "evoframe", command], check=True, capture_output=True))
