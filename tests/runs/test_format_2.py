"""Every later version must open these files. Never write them anew: a new format gets a folder of its own."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import evoframe
from evoframe.store.journal import SqliteJournal
from evoframe.store.run_folder import read_results
from tests.study import results


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format_2"), tmp_path / "old")


def holds(found, written):
    """Whether all that was written is found. A later format may have more keys."""
    if isinstance(written, dict):
        return all(key in found and holds(found[key], value) for key, value in written.items())
    if isinstance(written, list):
        return len(found) == len(written) and all(map(holds, found, written))
    return found == written


def test_the_results_open_whole(old):
    assert holds(read_results(old).model_dump(mode="json")["experiments"], results(old)["experiments"])


def test_the_journal_opens(old):
    with closing(sqlite3.connect(old / "journal.sqlite")) as database:
        entries = dict(database.execute("SELECT key, value FROM entries"))
    with closing(SqliteJournal(old / "journal.sqlite")) as journal:
        assert entries
        assert {key: journal.get(key) for key in entries} == entries


def test_the_models_predict_the_same(old):
    rows = pd.read_csv(old / "expected.csv")
    expected = {name: pytest.approx(rows.pop(name).tolist(), rel=1e-5) for name in ("high", "price")}
    grades = evoframe.load(old / "models/grade/evolved.json").predict(rows)
    assert grades.filter(like="high").iloc[:, 0].tolist() == expected["high"]
    assert evoframe.load(old / "models/price/small.json").predict(rows)["prediction"].tolist() == expected["price"]


def test_the_experiment_file_runs_into_the_folder_and_its_folds_still_pair(command, old, no_report):
    before = results(old)
    study = (old / "study.toml").read_text("utf-8")
    (old / "study.toml").write_text(study.replace("linear = {}", 'linear = { normalizer = "robust" }'))  # as it had
    assert command("run", old / "study.toml", "--out", old, "--workers", 1).status == 0
    for name, experiment in results(old)["experiments"].items():
        assert [fold["digest"] for fold in experiment["folds"]] == [
            fold["digest"] for fold in before["experiments"][name]["folds"]
        ]
    linear = [run["experiments"]["grade"]["models"]["linear"]["test"] for run in (before, results(old))]
    assert linear[0]["accuracy"]["folds"] == linear[1]["accuracy"]["folds"]
