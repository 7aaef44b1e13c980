import numpy as np
import pandas as pd
import pytest

from tests.samples import mixed_table, run_one, write_table

PLUGIN = """
import numpy as np
from evoframe.api import Metric, Model, hookimpl

class Picky:
    def predict(self, inputs):
        if not np.allclose(inputs[:, 0], inputs[:, 1]):
            raise ValueError("no such row exists")
        return inputs[:, :1]

class Fussy(Model):
    name = "fussy"
    def fit(self, design, train, context):
        return Picky()

class Width(Metric):
    name = "width"
    def score(self, outcome):
        return outcome.inputs.shape[1]

@hookimpl
def evoframe_models():
    return [Fussy]

@hookimpl
def evoframe_metrics():
    return [Width]
"""


def sums(rows=400):
    """y = 3a + b, and 4 more where the colour is red."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(rows, 3)).round(3), columns=["noise", "b", "a"])
    table["colour"] = rng.choice(["red", "green", "blue", "pink"], rows)
    return table.assign(y=3 * table.a + table.b + 4 * (table.colour == "red"))


def importance(tmp_path, table, model="linear", data=(), **settings):
    record = run_one(write_table(tmp_path, "y", table) | dict(data), {model: {}}, **settings)
    return record["models"][model]["importance"]


@pytest.mark.parametrize("reducer", ["none", {"use": "pca", "components": 6}])
def test_a_shuffle_costs_twice_the_variance_that_a_column_explains(tmp_path, reducer):
    found = importance(tmp_path, table := sums(), metrics="mse", reducer=reducer)
    terms = {"a": 3 * table.a, "colour": 4 * (table.colour == "red"), "b": table.b, "noise": 0 * table.noise}
    assert list(found) == list(terms)
    for name, term in terms.items():
        assert found[name]["mean"] == pytest.approx(2 * term.var(), rel=0.2, abs=0.01)
    assert 0 < found["a"]["sd"] < found["a"]["mean"] / 2
    assert found["a"]["read"] == 1


@pytest.mark.parametrize("metric", ["accuracy", "log_loss", "roc_auc"])
def test_a_loss_is_positive_whichever_way_the_metric_points(tmp_path, metric):
    table = sums().assign(y=lambda rows: np.where(rows.a > 0, "yes", "no"))
    found = importance(tmp_path, table, metrics=["confusion", metric])
    assert found["a"]["mean"] > 0.3 > 10 * abs(found["noise"]["mean"])


def test_a_network_that_reads_nothing_loses_nothing(tmp_path):
    assert list(importance(tmp_path, sums(), "mean").values()) == [{"mean": 0, "sd": 0, "read": 0}] * 4


def test_trees_have_importance_but_no_wiring_and_one_fold_has_no_spread(tmp_path):
    name, found = next(iter(importance(tmp_path, sums(), "boosted_trees", splitter="holdout").items()))
    assert (name, found["mean"] > 2, found["sd"], found["read"]) == ("a", True, None, None)


def test_rows_count_by_their_weights(tmp_path):
    table = sums().assign(w=lambda rows: np.where(rows.a.abs() > 1.5, 100, 1))
    plain, weighted = (importance(tmp_path, table, data=d, metrics="mse") for d in ({"drop": "w"}, {"weight": "w"}))
    assert weighted["a"]["mean"] > 1.5 * plain["a"]["mean"]
    assert "w" not in weighted


def test_shuffled_rows_are_decided_by_the_threshold(tmp_path):
    table = sums().assign(y=lambda rows: np.where(rows.a + 3 * rows.noise > 0, "yes", "no")).drop(columns="noise")
    usual, always = (importance(tmp_path, table, metrics="recall", threshold=t)["a"]["mean"] for t in (0.5, 0.001))
    assert usual > 0.03
    assert always == 0


def test_a_wide_table_is_measured_on_some_of_its_rows(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 80)).round(2)).add_prefix("x")
    found = importance(tmp_path, table.assign(y=table.x7 + table.x8 / 2), metrics="rmse")
    assert (list(found)[:2], len(found)) == (["x7", "x8"], 80)


def test_clusters_and_single_test_rows_have_none(tmp_path):
    assert importance(tmp_path, sums(12), splitter={"use": "kfold", "k": 12}) == {}
    assert run_one(write_table(tmp_path, None, mixed_table()), {"kmeans": {}})["models"]["kmeans"]["importance"] == {}


def test_plugins_that_cannot_take_made_up_rows_still_run(tmp_path):
    (plugin := tmp_path / "fussy.py").write_text(PLUGIN)
    table = sums()[["a", "y"]].assign(twice=lambda rows: 2 * rows.a)
    record = run_one(write_table(tmp_path, "y", table), {"fussy": {}}, plugins=[plugin], metrics="width")
    assert (record["models"]["fussy"]["importance"], record["models"]["fussy"]["verdict"]["beats_guess"]) == ({}, None)
