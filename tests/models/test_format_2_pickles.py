"""Pickles of the second release, with text, dates and gaps. They stand for users' files, so never write them anew."""

import pickle
from pathlib import Path

import pandas as pd
import pytest
from sklearn.base import clone

import evoframe

FOLDER = Path(__file__).with_name("format_2_pickles")
EXPECTED = pd.read_csv(FOLDER / "rows.csv", parse_dates=["day"])
X = EXPECTED[["size", "colour", "day", "load"]]


def load(name):
    return pickle.loads((FOLDER / f"{name}.pickle").read_bytes())


def as_in_the_release(name):
    return pytest.approx(EXPECTED[name].to_numpy(), rel=1e-5)


def test_they_predict_the_same():
    classifier, regressor = load("classifier"), load("regressor")
    assert (classifier.predict(X).tolist(), classifier.threshold_) == (EXPECTED["label"].tolist(), 0.4)
    assert classifier.predict_proba(X)[:, 0] == as_in_the_release("high")
    assert regressor.predict(X) == as_in_the_release("amount")
    assert regressor.predict_interval(X, 0.8) == (as_in_the_release("lower"), as_in_the_release("upper"))
    assert load("rounded").predict(X) == as_in_the_release("rounded")
    assert load("model").predict(X)["prediction"].to_numpy() == as_in_the_release("model")


@pytest.mark.parametrize(("name", "connections"), [("classifier", 11), ("regressor", 8), ("rounded", 2)])
def test_they_keep_their_parameters_and_sizes(name, connections):
    estimator = load(name)
    assert clone(estimator).get_params() == estimator.get_params()
    assert (estimator.population, estimator.connections_) == (3, connections)


@pytest.mark.parametrize(("name", "column"), [("regressor", "amount"), ("rounded", "rounded")])
def test_an_estimator_can_become_a_model_file(name, column, tmp_path):
    load(name).save(tmp_path / "m.json")
    assert evoframe.load(tmp_path / "m.json").predict(X)["prediction"].to_numpy() == as_in_the_release(column)
