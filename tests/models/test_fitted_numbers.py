"""The count of fitted numbers has all that a model needs, and nothing that it does not read."""

import numpy as np
import pandas as pd
import pytest

from evoframe import Affine, Curve, EvolvedRegressor, Impute, Lookup, Matrix, SoftClip, TrainedModel
from evoframe.networks import Network, Topology
from evoframe.preparation.inputs import Input, Preparation
from evoframe.preparation.target import Target
from tests.samples import run_one

MEDIAN, TARGET = Impute(value=3), Target(task="regression", names=("y",), scales=(Affine(centre=1, scale=2),))
INPUTS = (
    Input(name="x", column="x", source=MEDIAN, transforms=(Affine(centre=3, scale=2), SoftClip(limit=4))),
    Input(name="x bin", column="x", source=MEDIAN, transforms=(Curve(x=(1, 2), y=(-0.5, 0.5)),)),
    Input(name="c=a", column="c", source=Lookup(values={"a": 1})),
    Input(name="c effect", column="c", source=Lookup(values={f"n{n}": n / 7 for n in range(1, 501)})),
)


def count(reads, matrix=None):
    network = Network(Topology(np.array([reads], bool), (), "linear"), np.ones(sum(reads) + 1, np.float32))
    preparation = Preparation(columns={"x": "numeric", "c": "nominal"}, inputs=INPUTS, matrix=matrix)
    return TrainedModel(preparation, network, TARGET).fitted_numbers - network.connections - 2


@pytest.mark.parametrize(
    ("reads", "numbers"),
    [([0, 0, 0, 0], 0), ([1, 0, 0, 0], 3), ([1, 1, 0, 0], 5), ([0, 0, 1, 0], 0), ([0, 1, 1, 1], 503)],
)
def test_only_the_inputs_that_are_read_count(reads, numbers):
    assert count(reads) == numbers


def test_a_reducers_weights_count():
    matrix = Matrix(names=("a", "b"), weights=((0.5, 0), (0.2, 0), (0, 0), (0, 1)), offsets=(0.1, 0))
    assert (count([1, 0], matrix), count([0, 1], matrix)) == (5 + 3, 500)


def test_runs_and_estimators_report_it():
    rng, codes = np.random.default_rng(0), np.arange(1200) % 150
    table = pd.DataFrame({"item": [f"n{code}" for code in codes]})
    y = rng.normal(size=150)[codes] + rng.normal(0, 0.5, 1200)
    estimator = EvolvedRegressor(options={"use": "linear", "encoder": "target"}).fit(table, y)
    assert estimator.fitted_numbers_ == estimator.model_.fitted_numbers > 150 > 10 * estimator.connections_
    data = {"frame": table.assign(y=y), "target": "y"}
    record = run_one(data, {"linear": {"encoder": "target"}}, workers=1, final=True)["models"]["linear"]
    assert record["final"]["fit"]["fitted_numbers"] == estimator.fitted_numbers_
    assert record["fitted_numbers"]["mean"] == np.mean([fit["fitted_numbers"] for fit in record["fits"]])
