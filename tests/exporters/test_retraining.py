"""Calling code keeps its meaning, whichever columns and levels a retrained model reads."""

import re

import numpy as np
import pandas as pd
import pytest

import evoframe
from evoframe.inference.export import exported
from evoframe_plugins.exporters import C, CInt
from evoframe_plugins.exporters.c_text import member_names

NAMES = ["город", "температура", "a b", "влажность", "a-b"]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """One reads every column, and the other only a late level and a late number."""
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("models") / "m.json"
    rows = pd.DataFrame(rng.normal(size=(90, 5)), columns=NAMES).assign(город=rng.choice([*"pqr"], 90))
    y, found = 3 * rows["a-b"] + 6 * (rows["город"] == "r") + rng.normal(0, 0.1, 90), []
    for options in ({}, {"reducer": {"use": "select", "inputs": 2}}):
        evoframe.EvolvedRegressor(options={"use": "linear", "normalizer": "z_score"} | options).fit(rows, y).save(path)
        found.append(evoframe.load(path))
    assert [list(model.preparation.columns) for model in found] == [NAMES, ["город", "a-b"]]
    return found


@pytest.mark.parametrize(
    ("exporter", "pattern", "count"),
    [(C, r'(\w+); /\* "(.*?)"', 5), (CInt, r"#define (M_X_\w+|M_\w+_is_\w+|M_OTHER_\w+|M_COLUMNS) (\d+)", 10)],
)
def test_names_places_and_codes_follow_the_table(models, exporter, pattern, count):
    first, second = (re.findall(pattern, exported(exporter(), model, "m.c").files["m.h"].decode()) for model in models)
    assert (first, len(first)) == (second, count)
    assert [coding.column for coding in models[1].in_integers().codings] == NAMES


def test_a_name_never_passes_to_another_column():
    columns = [*NAMES, "a_b", "A B", "температура C", "влажность C", "%", "#", "x" * 60 + "1", "x" * 60 + "2", "Fare"]
    every = member_names(columns)
    assert (len(set(every.values())), every["Fare"]) == (len(columns), "fare")
    for left_out in columns:
        fewer = member_names(name for name in columns if name != left_out)
        assert all(member == every[name] or member not in every.values() for name, member in fewer.items())
