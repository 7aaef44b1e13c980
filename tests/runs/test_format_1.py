"""Every later version must open these files. Never write them anew: a new format gets a folder of its own."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from evoframe.store.journal import SqliteJournal
from evoframe.store.run_folder import read_results
from tests.study import results

TODAY = """
[experiments.ring]
data = { path = "table.csv", target = "ring" }
splitter = { use = "predefined", column = "half" }
metrics = ["accuracy"]
models.linear = {}
"""


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "old")


def test_the_results_open(old):
    experiment, written = read_results(old).experiments["ring"], results(old)["experiments"]["ring"]
    assert (experiment.task, experiment.rows, list(experiment.models)) == ("classification", 24, ["evolved", "linear"])
    assert (
        experiment.models["evolved"].test["accuracy"].folds == written["models"]["evolved"]["test"]["accuracy"]["folds"]
    )


def test_the_journal_opens(old):
    with closing(sqlite3.connect(old / "journal.sqlite")) as database:
        entries = dict(database.execute("SELECT key, value FROM entries"))
    with closing(SqliteJournal(old / "journal.sqlite")) as journal:
        assert len(entries) == 3
        assert {key: journal.get(key) for key in entries} == entries


def test_a_run_takes_over_the_folder_and_its_folds_still_pair(command, old, no_report):
    before = results(old)
    (old / "today.toml").write_text(TODAY)
    assert command("run", old / "today.toml", "--out", old, "--workers", 1).status == 0
    assert results(old / "previous") == before
    assert (
        results(old)["experiments"]["ring"]["folds"][0]["digest"] == before["experiments"]["ring"]["folds"][0]["digest"]
    )
    assert command("compare", old / "previous", old).status == 0
