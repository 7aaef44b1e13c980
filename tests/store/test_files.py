"""What the run folder's JSON and CSV files hold."""

import json
from pathlib import Path

import pandas as pd
import pytest

from evoframe.store.files import write_atomically, writing
from evoframe.store.json_files import json_bytes
from tests.study import results

RELEASED = Path(__file__).parents[1] / "runs/format_1"


@pytest.mark.parametrize("name", ["results.json", "models/ring/evolved.json"])
def test_json_is_laid_out_as_in_the_first_release(name):
    written = (RELEASED / name).read_bytes()
    assert json_bytes(json.loads(written)) == written


def test_json_refuses_a_number_that_it_cannot_spell():
    with pytest.raises(ValueError, match="JSON"):
        json_bytes({"curve": [1.0, float("nan")]})


def test_curves_mark_the_epoch_that_was_kept(unbroken):
    fits = results(unbroken)["experiments"]["second"]["models"]["evolved"]["fits"]
    kept = pd.read_csv(unbroken / "curves.csv").query("model == 'evolved' and kept and fold != 'final'")
    assert kept.epoch.tolist() == [fit["curve"]["kept"] for fit in fits]
    assert kept.training_error.tolist() == [fit["curve"]["training"][fit["curve"]["kept"] - 1] for fit in fits]


def test_two_writers_of_one_file_do_not_share_a_draft(tmp_path):
    with writing({tmp_path / "best.json": b"slow"}):
        write_atomically(tmp_path / "best.json", b"quick")
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"best.json": b"slow"}
