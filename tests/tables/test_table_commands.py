import json
import sys
import tomllib

import pytest
import typer
from typer.testing import CliRunner

from evoframe.cli.init_command import init
from evoframe.cli.inspect_command import inspect
from evoframe.errors import UsageError
from evoframe.pipeline.table_loader import load_dataset
from evoframe.tables.options import DataOptions


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app = typer.Typer()
    app.command()(inspect)
    app.command()(init)
    return lambda *arguments: CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def test_inspect_as_json(run, save):
    save("x,y,z\n1,a,\n2,b,\n?,a,\n")
    summary = json.loads(run("inspect", "table.csv", "--json"))
    x, y, z = summary["columns"]
    assert (summary["rows"], x["name"], x["kind"], x["missing"], x["mean"]) == (3, "x", "numeric", 1, 1.5)
    assert (y["levels"], z["mean"], z["reason"]) == ({"a": 2, "b": 1}, None, "empty")


def test_inspect_shows_names_as_text(run, save):
    save("[/b],y\n1,[red]\n2,\x1b[2J\n")
    shown = run("inspect", "table.csv", "--encoding", "utf-8")
    assert "[/b]" in shown
    assert "[red]" in shown
    assert "\x1b[2J" not in shown


def test_every_option_has_a_flag():
    app = typer.Typer()
    app.command()(inspect)
    flags = {parameter.name for parameter in typer.main.get_command(app).params}
    assert set(DataOptions.model_fields) - flags == {"path", "builtin", "frame", "windows", "scaling"}


def test_a_remedy_can_be_followed_with_flags(run, save):
    save("x,y\n1,a\n2,b,c\n3,a\n")
    with pytest.raises(UsageError, match="--bad-rows skip"):
        run("inspect", "table.csv")
    with pytest.raises(UsageError, match="--bad-rows: "):
        run("inspect", "table.csv", "--bad-rows", "maybe")
    assert json.loads(run("inspect", "table.csv", "--bad-rows", "skip", "--json"))["rows"] == 2


def test_init_writes_a_file_that_reads_the_table_again(run, save, readers, tmp_path):
    target = 'a "b" \\ {c} 🙂'
    save('x;"a ""b"" \\ {c} 🙂"\n1,234;p\n2;q\n4;p\n', "my.data [1].csv")
    (tmp_path / "study").mkdir()
    run("init", "my.data [1].csv", "--target", "2", "--decimal", ",", "--out", "study/e.toml")
    (experiment,) = tomllib.loads((tmp_path / "study/e.toml").read_text("utf-8"))["experiments"].values()
    dataset = load_dataset(DataOptions(**experiment["data"]), readers, tmp_path / "study")
    assert (dataset.targets[0].name, dataset.inputs[0].values[0]) == (target, 1.234)
    assert experiment["splitter"]["k"] == 3


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a file's name is always text")
def test_init_refuses_a_name_that_toml_cannot_hold(run, save, tmp_path):
    name = save("x,y\n1,a\n2,b\n", "caf\udce9.csv").name
    with pytest.raises(UsageError, match="Rename the file"):
        run("init", name)
    assert not (tmp_path / "experiments.toml").exists()


def test_init_overwrites_nothing(run, save):
    save("x,y\n1,a\n2,b\n")
    existing = save("mine", "experiments.toml")
    with pytest.raises(UsageError, match="already exists"):
        run("init", "table.csv")
    assert existing.read_text() == "mine"
