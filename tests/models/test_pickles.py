"""Pickles that the first release wrote still load. They stand for users' files, so never write them anew."""

import io
import pickle
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from sklearn.base import clone

import evoframe

FOLDER = Path(__file__).with_name("release_pickles")
EXPECTED = pd.read_csv(FOLDER / "rows.csv")
X = EXPECTED[["x", "colour"]]


def load(name):
    return pickle.loads((FOLDER / f"{name}.pickle").read_bytes())


def as_in_the_release(name):
    return pytest.approx(EXPECTED[name].to_numpy(), rel=1e-5)


def test_they_predict_the_same():
    classifier = load("classifier")
    assert (classifier.predict(X).tolist(), classifier.threshold_) == (EXPECTED["label"].tolist(), None)
    assert classifier.predict_proba(X)[:, 0] == as_in_the_release("high")
    assert load("regressor").predict(X) == as_in_the_release("amount")
    assert load("model").predict(X)["prediction"].to_numpy() == as_in_the_release("amount")


@pytest.mark.parametrize("name", ["classifier", "regressor"])
def test_later_parameters_have_their_defaults(name):
    estimator = load(name)
    assert clone(estimator).get_params() == estimator.get_params()
    assert "teacher" not in repr(estimator)


def test_an_estimator_can_become_a_model_file(tmp_path):
    load("regressor").save(tmp_path / "m.json")
    assert evoframe.load(tmp_path / "m.json").predict(X)["prediction"].to_numpy() == as_in_the_release("amount")


def test_nothing_needs_to_be_imported_first():
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer))"
    pickled = (FOLDER / "model.pickle").read_bytes()
    assert b"<regression model" in subprocess.check_output([sys.executable, "-c", code], input=pickled)


def test_the_modules_that_todays_pickles_name_stay_or_are_listed_as_moved():
    named = set()

    class Watching(pickle.Unpickler):
        def find_class(self, module, name):
            named.add(module)
            return super().find_class(module, name)

    options = {"hidden": 2, "teacher": False, "epochs": 1}
    rounded = evoframe.EvolvedRegressor(max_bytes=400, population=1, generations=1, options=options, random_state=0)
    _, copy = Watching(io.BytesIO(pickle.dumps([load("model"), rounded.fit(X, EXPECTED["amount"])]))).load()
    assert (copy.predict(X) == rounded.predict(X)).all()
    assert {module.removeprefix("evoframe.") for module in named if module.startswith("evoframe")} == {
        *("api.trained_model", "estimators", "pipeline.single_fit", "tables.notation", "tables.options"),
        *("networks.integer.input_codes", "networks.integer.network", "networks.integer.units"),
        *("networks.network", "networks.topology"),
        *("preparation.inputs", "preparation.profile", "preparation.steps", "preparation.target"),
    }, "Add the old name of a module that has moved to evoframe/pickles.py."
