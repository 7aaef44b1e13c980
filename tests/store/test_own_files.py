"""No command overwrites a file that evoframe did not write there."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.study import edit, outputs

MINE = "name,score\r\nAda,3\r\n"
MODEL = "out/models/first/linear.json"
COMMANDS = {
    "new.csv": ("predict", MODEL, "table.csv"),
    "net.c": ("export", MODEL),
    "net.onnx": ("export", MODEL),
    "net.dot": ("export", MODEL),
    "rows.csv": ("prepare", "study.toml", "--only", "first"),
}


def place(name, content=MINE):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode())


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_refused(command, name):
    before, ending = everything(), command()
    assert (ending.status, str(Path(name)) in ending.err) == (2, True)
    assert everything() == before


@pytest.mark.parametrize(
    "name",
    [
        *("results.json", "scores.csv", "summary.csv", "report.html", "predictions/first.csv", "models"),
        *("models/first/linear.json", "models/second/evolved.front/3.json", "figures/first/network-linear.svg"),
    ],
)
def test_a_run_refuses_a_users_file_before_any_work(run, name):
    place(f"out/{name}")
    assert_refused(run, f"out/{name}")


@pytest.mark.parametrize("name", ["summary.tex", "figures/first/scores.csv", "previous/scores.csv"])
def test_also_in_a_folder_that_has_had_a_run(rerun, name):
    place(f"out/{name}")
    assert_refused(rerun, f"out/{name}")


def test_another_runs_table_is_the_users_too(run, unbroken):
    shutil.copy(unbroken / "scores.csv", "scores.csv")
    assert_refused(lambda: run(out="."), "scores.csv")


def test_an_output_that_some_experiment_reads_is_not_replaced(rerun):
    edit("study.toml", "[experiments.first", '[experiments.third]\ndata.path = "out/scores.csv"\n[experiments.first')
    assert_refused(lambda: rerun("--only", "first"), "out/scores.csv")


@pytest.mark.parametrize("table", ["diary (day)", "entries (day)"])
def test_a_users_database_is_not_taken_for_the_journal(run, table):
    with closing(sqlite3.connect("journal.sqlite")) as database:
        database.execute(f"CREATE TABLE {table}")
    before = Path("journal.sqlite").read_bytes()
    assert (run(out=".").status, Path("journal.sqlite").read_bytes()) == (2, before)


def test_a_file_that_begins_as_an_output_does_is_the_users_too(rerun):
    place("out/summary.csv", "experiment,metric,statistic,mine\r\n")
    assert_refused(rerun, "out/summary.csv")


@pytest.mark.parametrize("word", ["accuracy", "experiment"])
def test_an_edited_output_is_kept_with_a_notice(rerun, unbroken, caplog, word):
    edit("out/scores.csv", word, "checked")
    assert rerun().status == 0
    assert "scores.csv has changed" in caplog.text
    assert (outputs("out"), "checked" in Path("out/previous/scores.csv").read_text()) == (outputs(unbroken), True)


@pytest.mark.parametrize("out", COMMANDS)
def test_out_replaces_only_the_commands_own_output(out, rerun, command, tmp_path, monkeypatch):
    def write():
        return command(*COMMANDS[out], "--out", out)

    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    place(out)
    assert_refused(write, out)
    place(out, "")
    assert write().status == write().status == 0
    Path(out).write_bytes(Path(out).read_bytes() + b"my note")
    assert_refused(write, out)
    shutil.rmtree("state")  # as on another machine: how the file begins counts for nothing
    assert_refused(write, out)


def test_a_users_header_stops_the_whole_export(rerun, command):
    place("net.h")
    assert_refused(lambda: command("export", MODEL, "--out", "net.c"), "net.h")


def test_a_plugins_format_replaces_its_own_output(rerun, command, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    source = """
import evoframe
class Word(evoframe.Exporter):
    name = "word"
    def export(self, model, file_name): return evoframe.Export({file_name: b"%s"})
@evoframe.hookimpl
def evoframe_exporters(): return [Word]
"""
    for word in ("one", "two"):
        place("word.py", source % word)
        assert command("export", MODEL, "--out", "a.word", "--plugin", "word.py").status == 0
        assert Path("a.word").read_text() == word
