"""What a search reports of itself holds on new rows, and what it may not learn it does not."""

import numpy as np
import pandas as pd
import pytest

from evoframe.search.model import SearchModel
from tests.samples import QUICK, run_one, write_table
from tests.search.records import facts


@pytest.mark.parametrize(
    "options",
    [{}, {"teacher": False}, {"teacher": False, "inherit": False, "generations": 6}],
    ids=str,
)
def test_the_expected_error_is_that_on_fresh_rows(tmp_path, options):
    """200 noisy rows of 60 columns, on which a search finds much luck."""
    expected, fresh = [], []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(rng.normal(size=(2200, 60)).round(2)).add_prefix("x")
        table["label"] = np.where(table["x0"] + table["x1"] + rng.normal(0, 2, 2200) > 0, "yes", "no")
        data = write_table(tmp_path, "label", table.assign(part=np.arange(2200) >= 200))
        models = {"evolved": {"hidden": 8, "population": 4, "normalizer": "robust", **options}}
        splitter = {"use": "predefined", "column": "part", "test": True}
        (tmp_path / "brier.py").write_text(BRIER)
        found = run_one(data, models, splitter=splitter, metrics=["squared"], plugins=[tmp_path / "brier.py"])
        expected.append(facts(found["models"]["evolved"])["winner"]["expected_error"])
        fresh.append(found["models"]["evolved"]["test"]["squared"]["mean"])
    assert np.mean(expected) == pytest.approx(np.mean(fresh), abs=0.04)


BRIER = """
import numpy as np
import evoframe

class Squared(evoframe.Metric):
    name = "squared"
    tasks = ("classification",)
    higher_is_better = False

    def score(self, outcome):
        return ((outcome.probabilities - np.eye(2)[outcome.actual]) ** 2).sum(1).mean()

@evoframe.hookimpl
def evoframe_metrics():
    return [Squared]
"""


@pytest.mark.parametrize("options", [{}, {"teacher": False}, {"ensemble": 2}], ids=str)
@pytest.mark.parametrize(("splitter", "is_carried"), [("three_partition", False), ("holdout", True)])
def test_weights_reach_the_fit_only_from_its_own_rows(tmp_path, monkeypatch, options, splitter, is_carried):
    def scores():
        models = {"evolved": {**QUICK, "generations": 1, **options}}
        return run_one(write_table(tmp_path, "amount"), models, splitter=splitter)["models"]["evolved"]["test"]

    def with_other_weights(model, rows, context):
        found = design(model, rows, context)
        for blueprint in found["blueprints"]:
            blueprint["networks"] = [(weights + 1, integer) for weights, integer in blueprint["networks"]]
        return found

    before, design = scores(), SearchModel.design
    monkeypatch.setattr(SearchModel, "design", with_other_weights)
    assert (scores() != before) == is_carried


def test_training_error_is_that_of_the_real_rows_even_with_a_teacher(tmp_path):
    """Pure noise: the teacher's labels are easy to learn, and the real targets are not."""
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)).round(3), columns=["x", "y"])
    models = {"evolved": {**QUICK, "teacher": "mean", "fitness": {"use": "training_error", "penalty": 0}}}
    found = run_one(write_table(tmp_path, "y", table), models, splitter="holdout")["models"]["evolved"]
    assert 0.7 < facts(found)["winner"]["cost"] < 1.3
