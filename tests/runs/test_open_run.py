"""`Results` give their own run's files, whenever and wherever they are asked."""

import gc
import pickle
import shutil
from pathlib import Path

import pandas as pd
import pytest

import evoframe
from tests.samples import write_table
from tests.study import results

STORED = Path(__file__).parent


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", ["format_1", "format_2"])
def test_a_stored_run_opens_whole_and_is_left_as_it_was(name):
    before, run = sorted((STORED / name).rglob("*")), evoframe.open_run(STORED / name)
    rows = pd.read_csv(STORED / name / "table.csv")
    for title, experiment in results(STORED / name)["experiments"].items():
        assert len(run.predictions(title)) == len(rows) * len(experiment["models"])
        for label, model in experiment["models"].items():
            scores = run.summary.query("experiment == @title and model == @label")
            assert scores.test.tolist() == [score["mean"] for score in model["test"].values()]
            stored = evoframe.load(STORED / name / model["final"]["file"])
            assert run.model(title, label).predict(rows).equals(stored.predict(rows))
    assert all(len(table) for table in (run.scores, run.history, run.curves))
    assert sorted((STORED / name).rglob("*")) == before


def test_a_folder_without_results_is_refused(tmp_path):
    with pytest.raises(evoframe.UsageError, match="not the folder of a finished run"):
        evoframe.open_run(tmp_path)


@pytest.fixture
def run_with(tmp_path, monkeypatch, no_report):
    monkeypatch.chdir(tmp_path)
    experiment = {"data": write_table(tmp_path, "amount"), "splitter": "holdout"}
    return lambda ridge, **options: evoframe.run(
        {"experiments": {"one": experiment | {"models": {"linear": {"ridge": ridge}}}}}, workers=1, **options
    )


def own(run):
    return run.predictions("one").prediction.tolist(), run.model("one", "linear").network.weights.tolist()


def test_later_runs_into_the_folder_change_nothing(run_with, monkeypatch):
    first, opened = run_with(1, out="out"), evoframe.open_run("out")
    before = own(first)
    assert before != own(run_with(1e3, out="out")) != own(run_with(1e6, out="out"))
    monkeypatch.chdir("out")
    assert own(first) == own(opened) == own(pickle.loads(pickle.dumps(first))) == before
    shutil.rmtree("previous")
    with pytest.raises(evoframe.UsageError, match="changed or removed"):
        first.model("one", "linear")


def test_a_pickle_outlives_a_temporary_folder(run_with):
    run = run_with(1)
    before, folder, pickled = own(run), run.folder, pickle.dumps(run)
    del run
    gc.collect()
    assert (folder.exists(), own(pickle.loads(pickled))) == (False, before)
