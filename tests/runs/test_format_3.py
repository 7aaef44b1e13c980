"""Every later version must open these files. Never write them anew: a new format gets a folder of its own."""

import json
import pickle
import shutil
from pathlib import Path

import pandas as pd
import pytest

import evoframe
from tests.runs.test_format_2 import holds

FOLDER = Path(__file__).with_name("format_3")
EXPECTED = pd.read_csv(FOLDER / "expected.csv", parse_dates=["day"])


def as_stored(name):
    return pytest.approx(EXPECTED[name].to_numpy(), rel=1e-5)


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(FOLDER, tmp_path / "old")


def test_the_results_open_whole_with_their_candidates(old):
    results = evoframe.open_run(old / "out")
    assert holds(results.to_dict(), json.loads((old / "out/results.json").read_text("utf-8")))
    kept = results.candidates("grade", "evolved").query("search == 'final' and kept").iloc[0]
    assert results.model("grade", "evolved", candidate=kept["id"]).network.connections == kept["connections"]


def test_the_models_predict_the_same(old):
    results, rows = evoframe.open_run(old / "out"), EXPECTED[["size", "shop", "day", "load", "years"]]
    for label in "evolved", "chip":
        assert results.model("grade", label).predict(rows)["probability_high"].to_numpy() == as_stored(label)
    claims = results.model("claims", "small").predict(rows, interval=0.8)
    assert (claims["prediction"].to_numpy(), claims["upper"].to_numpy()) == (as_stored("small"), as_stored("upper"))


def test_a_log_s_model_predicts_the_same(old):
    found = (
        evoframe.open_run(old / "out").model("log", "chip").predict(pd.read_csv(old / "log.csv").drop(columns="state"))
    )
    expected = pd.read_csv(old / "expected_log.csv")
    assert found["probability_still"].to_numpy() == pytest.approx(expected["probability_still"].to_numpy(), rel=1e-5)


def test_the_pickles_predict_the_same():
    rows = EXPECTED[["size", "shop", "day", "load"]]
    classifier, regressor = (pickle.loads((FOLDER / f"{n}.pickle").read_bytes()) for n in ("classifier", "regressor"))
    assert classifier.predict_proba(rows)[:, 0] == as_stored("classifier")
    assert regressor.predict(rows) == as_stored("regressor")
    assert classifier.connections_ in classifier.front_["connections"].tolist()


def test_the_experiment_file_is_still_valid(command, old):
    assert command("run", old / "study.toml", "--dry-run").status == 0
