"""`evoframe predict --keep`."""

import csv
import io
from pathlib import Path

import pandas as pd
import pytest

from tests.models.made_up import MODELS

HEADER, ROW = "x,mass,when,region", "1.50,2,2022-01-08,EU"


@pytest.fixture
def predict(command, saved):
    def predict(name, content, *flags):
        if content:
            Path(name).write_text(content, encoding="utf-8")
        done = command("predict", saved(MODELS["graph"]), name, *flags)
        done.rows = list(csv.reader(io.StringIO(done.out)))
        return done

    return predict


@pytest.mark.parametrize(
    "written",
    [
        ["007", "1.50", "1e5", "NA", "", "?", "TRUE", "a  b ", 'say "a, b"', "two\nlines", "01/02/2024", "é"],
        ["-A12", "@name", "+44 20 7946 0958", "+1 (555) 010-0199", "-5"],
        [str(10**19 + number) for number in range(50)],
        [*(f"{number}.10" for number in range(600)), "007", "NA"],
    ],
)
def test_cells_come_out_as_written(written, predict):
    cells = ('"' + cell.replace('"', '""') + '"' for cell in written)
    content = f"{HEADER},id\n" + "".join(f"{ROW},{cell}\n" for cell in cells)
    done = predict("new.csv", content, "--keep", "id", "--keep", "x")
    assert [row[:2] for row in done.rows] == [["id", "x"], *([cell, "1.50"] for cell in written)]
    assert [row[2:] for row in done.rows] == predict("new.csv", content).rows


def test_they_stay_with_their_rows(predict):
    content = f"Title\n\n{HEADER},Id\n{ROW},01\n{ROW}\n,,,,\nword,2,2022-01-08,EU,02\n{HEADER},Id\n{ROW},03\n"
    done = predict("new.csv", content, "--keep", "id", "--keep", "5", "--bad-rows", "skip")
    assert [(row[0], row[-1]) for row in done.rows] == [("Id", "line"), ("01", "4"), ("03", "9")]


def test_arff_keeps_its_spelling(predict):
    types = {"x": "real", "mass": "real", "when": "date yyyy-MM-dd", "region": "{EU}", "id": "integer"}
    header = "@relation r\n" + "".join(f"@attribute {name} {kind}\n" for name, kind in types.items())
    done = predict("new.arff", f"{header}@data\n{ROW},007\n{ROW},?\n", "--keep", "id", "--keep", "when")
    assert [row[:2] for row in done.rows] == [["id", "when"], ["007", "2022-01-08"], ["", "2022-01-08"]]


def test_stored_values_come_out_plain(predict):
    rows = pd.read_csv(io.StringIO(f"{HEADER}\n{ROW}\n{ROW}"), parse_dates=["when"])
    rows.assign(long=[2**62 + 1, 2], gap=[7, None]).to_parquet("new.parquet")
    done = predict("new.parquet", "", "--keep", "long", "--keep", "gap", "--keep", "when")
    assert [row[:3] for row in done.rows[1:]] == [[str(2**62 + 1), "7", "2022-01-08"], ["2", "", "2022-01-08"]]


@pytest.mark.parametrize("cell", ["=A1", "@SUM(A1)", "-2+3", "+cmd|x!A1"])
def test_a_formula_stays_text_with_a_notice(cell, predict):
    done = predict("new.csv", f"{HEADER},id\n{ROW},{cell}\n", "--keep", "id")
    assert done.rows[1][0] == f"'{cell}"
    assert "a spreadsheet would run 1 cell" in done.err


@pytest.mark.parametrize(
    ("column", "message"), [("regin", 'Did you mean "region"'), ("prediction", 'its own column "prediction"')]
)
def test_a_wrong_column_is_named(column, message, predict):
    done = predict("new.csv", f"{HEADER},prediction\n{ROW},a\n", "--keep", column)
    assert (done.status, done.out) == (2, "")
    assert message in done.err
