"""What is learnt where, and that nothing is learnt from test rows."""

import numpy as np
import pandas as pd
import pytest

from tests.samples import QUICK, mixed_table, run_one, write_table

SPY = """
import evoframe
from evoframe.networks import Network

class Spy(evoframe.Model):
    name = "spy"

    def design(self, search, context):
        context.record(rows=search.inputs[:, 0].tolist())
        return {"rows": search.inputs[:, 0].tolist()}

    def fit(self, design, train, context):
        context.record(designed_on=design["rows"], rows=train.inputs[:, 0].tolist())
        return Network.linear([[0.0]], [0.0], "linear")

@evoframe.hookimpl
def evoframe_models():
    return [Spy]
"""


def test_three_partition_designs_three_times_and_fits_six_on_other_rows(tmp_path):
    (tmp_path / "spy.py").write_text(SPY)
    data = write_table(tmp_path, "y", pd.DataFrame({"x": np.arange(30) + 0.5, "y": np.sin(np.arange(30))}))
    settings = {"splitter": "three_partition", "normalizer": "none", "final": True}
    spy = run_one(data, {"spy": {}}, plugins=[tmp_path / "spy.py"], **settings)["models"]["spy"]
    a, b, c = (search["facts"]["rows"] for search in spy["searches"])
    assert [search["folds"] for search in spy["searches"]] == [[1, 2], [3, 4], [5, 6]]
    assert sorted(a + b + c) == spy["final"]["fit"]["facts"]["rows"] == (np.arange(30) + 0.5).tolist()
    seen = [(fit["facts"]["designed_on"], fit["facts"]["rows"]) for fit in spy["fits"]]
    assert seen == [(a, b), (a, c), (b, a), (b, c), (c, a), (c, b)]


def test_three_partition_reports_learning_and_generalising_per_rotation_and_overall(tmp_path):
    model = run_one(write_table(tmp_path, "amount"), {"evolved": QUICK}, splitter="three_partition")["models"][
        "evolved"
    ]
    for rows in ("train", "test"):
        folds = model[rows]["rmse"]["folds"]
        means = [model["rotations"][name][rows]["rmse"] for name in "ABC"]
        assert means == pytest.approx(np.reshape(folds, (3, 2)).mean(1))
        assert (model[rows]["rmse"]["mean"], model[rows]["rmse"]["sd"]) == pytest.approx(
            (np.mean(folds), np.std(folds, ddof=1))
        )
    assert all(fit["curve"]["training"] for fit in model["fits"])


@pytest.mark.parametrize(
    ("target", "preparation"),
    [
        ("ring", {}),
        ("ring", {"encoder": "frequency", "normalizer": "quantile", "reducer": {"use": "select", "inputs": 3}}),
        ("amount", {"encoder": "ordinal", "normalizer": "min_max", "reducer": "pca"}),
        ("amount", {"encoder": "binary", "normalizer": "z_score"}),
    ],
)
def test_changing_the_test_rows_changes_nothing_that_is_learnt(tmp_path, target, preparation):
    def learnt(table):
        splitter = {"use": "predefined", "column": "part", "test": 1}
        model = run_one(write_table(tmp_path, target, table), {"evolved": QUICK}, splitter=splitter, **preparation)
        model = model["models"]["evolved"]
        for point in model["fits"][0]["front"]:
            del point["test"]
        return [model[key] for key in ("searches", "fits", "train")], model["test"]

    table = mixed_table().assign(part=np.arange(150) >= 100).astype({"part": int})
    other = table.copy()
    other.loc[100:, ["x", "noise", "amount"]] *= -50
    other.loc[100:, ["colour", "ring"]] = "amber", "yes"
    other.loc[120:, "y"] = np.nan
    (before, scores), (after, other_scores) = learnt(table), learnt(other)
    assert before == after
    assert scores != other_scores


def test_shuffled_labels_score_at_chance_even_after_selecting_from_many_inputs(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(120, 150)).round(3)).add_prefix("x").assign(y=["a", "b"] * 60)
    models = run_one(write_table(tmp_path, "y", table), {"linear": {}, "evolved": QUICK}, reducer="select")["models"]
    assert models["linear"]["train"]["accuracy"]["mean"] > 0.7
    for model in models.values():
        assert model["test"]["accuracy"]["mean"] == pytest.approx(0.5, abs=0.14)  # three standard errors


@pytest.mark.parametrize("rare", ["a", "z"])
def test_a_class_with_fewer_rows_than_folds_is_a_warning(tmp_path, rare):
    table = mixed_table(60).drop(columns="amount")
    table.loc[0, "ring"] = rare
    models = {"linear": {}, "majority": {}, "random_forest": {"trees": 3}, "boosted_trees": {"trees": 3}, "mlp": {}}
    experiment = run_one(write_table(tmp_path, "ring", table), models, metrics=["roc_auc", "log_loss", "confusion"])
    assert any(f'so some folds lack them: "{rare}" (1)' in notice for notice in experiment["data"]["notices"])
    for model in experiment["models"].values():
        assert None not in model["test"]["log_loss"]["folds"]
        assert np.sum(model["details"]["confusion"]["matrix"]) == 60
