"""`evoframe predict` and `evoframe export`, on made-up models."""

import csv
import io
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from evoframe.networks import Network
from tests.models.made_up import MODELS, new_rows, with_texts

ROW = "x,mass,when,region\n1,2,2022-01-08,EU\n"


@pytest.fixture
def predict(command, saved):
    def predict(content, *flags, model=MODELS["graph"]):
        Path("new.csv").write_text(content, encoding="utf-8")
        return command("predict", saved(model), "new.csv", *flags)

    return predict


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("graph", ["prediction", "probability_no", "probability_yes", "probability_007"]),
        ("regression", ["prediction_a", "prediction_b"]),
        ("map", ["unit", "cluster", "label"]),
    ],
)
def test_a_file_is_predicted_like_a_frame(name, columns, predict):
    rows = new_rows().assign(unrelated="text")
    done = predict(rows.to_csv(index=False), model=MODELS[name])
    found = pd.read_csv(io.StringIO(done.out), dtype={"prediction": str})
    assert list(found) == columns
    pd.testing.assert_frame_equal(found, MODELS[name].predict(rows), rtol=1e-6)


def test_missing_columns_are_named(predict):
    done = predict("x,when\n1,2022-01-08\n")
    assert (done.status, done.out) == (2, "")
    assert 'new.csv lacks 2 columns: "mass", "region"' in done.err


def test_unknown_categories_are_counted(predict):
    done = predict(ROW + "1,2,,UK\n1,2,,UK\n1,2,,eu\n1,2,,NA\n1,2,,\n")
    assert done.err == 'In column "region", the model does not know "UK" (2 rows).\n'


def test_skipped_rows_leave_line_numbers(predict):
    content = ROW + "low,2,,EU\n3,2,,EU\n"
    refused = predict(content)
    assert refused.status == 2
    assert 'line 3, column "x": "low" is not a number' in refused.err
    assert pd.read_csv(io.StringIO(predict(content, "--bad-rows", "skip").out))["line"].tolist() == [2, 4]
    assert pd.read_csv(io.StringIO(predict(ROW + ",,,\n3,2,,EU\n").out))["line"].tolist() == [2, 4]


def test_labels_come_back_as_written_and_never_as_formulas(predict):
    labels = ("007", "+1", "NA", 'a,"b"', "größe", "=1+1", "@cmd")
    model, rows = with_texts(labels)
    header, *body = csv.reader(io.StringIO(predict(rows.to_csv(index=False), model=model).out))
    assert header == ["prediction", *(f"probability_{label}" for label in labels)]
    assert {row[0] for row in body} >= {"007", "NA", 'a,"b"', "größe", "'=1+1", "'@cmd"}


def test_overflow_is_refused(predict):
    network = MODELS["regression"].network
    huge = replace(MODELS["regression"], network=Network(network.topology, [3e38] * network.connections))
    done = predict(ROW, model=huge)
    assert (done.status, done.out) == (2, "")
    assert "overflow for row 1" in done.err


@pytest.mark.parametrize("out", ["new.csv", "model.json", "."])
def test_predictions_replace_no_input(out, predict):
    assert predict(ROW, "--out", out).status == 2
    assert Path("new.csv").read_text() == ROW
    assert Path("model.json").read_text().startswith("{")


@pytest.mark.parametrize(
    ("flags", "files"),
    [
        (["--out", "to/net.c"], ["net.c", "net.h"]),
        (["--out", "to/net.ONNX"], ["net.ONNX"]),
        (["--out", "to/net.gv", "--format", "dot"], ["net.gv"]),
    ],
)
def test_export_reports_each_files_size(flags, files, command, saved):
    done = command("export", saved(MODELS["graph"]), *flags)
    assert sorted(path.name for path in Path("to").iterdir()) == files
    for path in Path("to").iterdir():
        assert f"Wrote {path} ({path.stat().st_size:,} bytes)." in done.out


def test_the_prefix_begins_every_public_name(command, saved):
    command("export", saved(MODELS["graph"]), "--format", "c", "--out", "net.c", "--prefix", "pump")
    assert "void pump_predict(const pump_row *row, pump_result *result);" in Path("net.h").read_text()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--out", "a.txt"], "Give --format: arduino, c, c_int, dot, formula, onnx, sql."),
        (["--out", "a", "--format", "onxx"], 'Did you mean "onnx"?'),
        (["--out", "a.c", "--prefix", "a; b"], "--prefix: a prefix is a letter followed by"),
        (["--out", "a.dot", "--prefix", "a"], "the format dot has no prefix"),
        (["--out", "it's.c"], "Choose a plainer name"),
        (["--out", "model.json", "--format", "c"], "would destroy"),
    ],
)
def test_a_wrong_export_writes_nothing(flags, message, command, saved):
    done = command("export", saved(MODELS["graph"]), *flags)
    assert done.status == 2
    assert message in done.err
    assert [path.name for path in Path().iterdir()] == ["model.json"]


@pytest.mark.parametrize(("name", "status"), [("file_name", 0), ("'../elsewhere'", 1)])
def test_a_plugin_file_adds_a_format(name, status, command, saved):
    Path("mine.py").write_text(f"""
import evoframe

class Size(evoframe.Exporter):
    "The number of connections."
    name = "size"
    def export(self, model, file_name):
        return evoframe.Export({{{name}: str(model.network.connections).encode()}})

@evoframe.hookimpl
def evoframe_exporters():
    return [Size]
""")
    assert command("export", saved(MODELS["map"]), "--out", "to/a.size", "--plugin", "mine.py").status == status
    assert [path.read_text() for path in Path().glob("to/*")] == ([] if status else ["72"])


def test_help_imports_nothing_heavy():
    arguments = [sys.executable, "-X", "importtime", "-m", "evoframe", "predict", "--help"]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "--separator" in done.stdout
    assert imported & {"typer", "numpy", "numba", "pandas", "sklearn"} == {"typer"}
