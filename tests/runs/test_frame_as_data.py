"""An experiment on a data frame is the experiment on the same table as a file."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pytest

import evoframe

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame({"x": RNG.normal(size=40).round(3), "shop": RNG.choice(["north", "south"], 40), "secret": 314159})
FRAME["y"] = (2 * FRAME["x"] + (FRAME["shop"] == "north") + RNG.normal(size=40)).round(3)


def run(out=None, **data):
    experiment = {"data": {"target": "y", **data}, "splitter": "holdout", "models": {"linear": {}}}
    return evoframe.run({"experiments": {"e": experiment}}, out=out, workers=1)


def test_scores_and_models_are_those_of_the_file(tmp_path):
    FRAME.to_csv(tmp_path / "t.csv", index=False)
    expected = run(path=str(tmp_path / "t.csv"), drop="secret")
    for frame in (FRAME, pl.DataFrame(FRAME), FRAME.set_index("x")):
        results = run(frame=frame, drop="secret")
        pd.testing.assert_frame_equal(results.predictions("e"), expected.predictions("e"))
        predicted = results.model("e", "linear").predict(frame)
        np.testing.assert_array_equal(predicted, expected.model("e", "linear").predict(FRAME))


def test_the_journal_goes_by_the_content_and_the_folder_holds_no_cell(tmp_path):
    run(tmp_path, frame=FRAME)
    assert "40 rows and 4 columns" in (tmp_path / "report.html").read_text()
    assert "314159" not in (tmp_path / "results.json").read_text()

    def journal():
        with closing(sqlite3.connect(tmp_path / "journal.sqlite")) as connection:
            return set(connection.iterdump())

    first = journal()
    run(tmp_path, frame=FRAME.copy())
    assert journal() == first
    run(tmp_path, frame=FRAME.assign(x=FRAME["x"].mask(FRAME.index == 0, 9)))
    assert journal() != first


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"frame": "t.csv"}, "set `path`"),
        ({"frame": FRAME, "path": "t.csv"}, "either"),
        ({"frame": FRAME[:0]}, "no rows"),
    ],
)
def test_mistakes_are_named(data, message):
    with pytest.raises(evoframe.UsageError, match=message):
        run(**data)
