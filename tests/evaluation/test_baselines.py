import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss, mean_squared_error

from tests.samples import mixed_table, run_one, write_table

LAST_THIRD = {"splitter": {"use": "predefined", "column": "part", "test": "test"}, "normalizer": "none"}
TABLE = mixed_table()[["x", "y"]].assign(part=np.repeat(["learn", "test"], [100, 50]))
LEARN, TEST, INPUTS = slice(100), slice(100, None), TABLE[["x", "y"]]


@pytest.mark.parametrize("classes", [2, 3])
def test_linear_is_logistic_regression_and_majority_gives_the_shares(tmp_path, classes):
    labels = np.digitize(TABLE.x + np.sin(9 * TABLE.y), [-0.5, 1][: classes - 1])
    data = write_table(tmp_path, "label", TABLE.assign(label=labels))
    models = run_one(data, {"linear": {}, "majority": {}}, **LAST_THIRD)["models"]
    twin = LogisticRegression().fit(INPUTS[LEARN], labels[LEARN])
    expected = {"linear": twin.predict_proba(INPUTS[TEST]), "majority": [np.bincount(labels[LEARN]) / 100] * 50}
    for label, probabilities in expected.items():
        assert models[label]["test"]["log_loss"]["mean"] == pytest.approx(
            log_loss(labels[TEST], probabilities), rel=1e-3
        )


def test_linear_is_ridge_regression_and_mean_is_the_training_mean(tmp_path):
    amount = 500 + 30 * TABLE.x + 10 * TABLE.y**2
    data = write_table(tmp_path, "amount", TABLE.assign(amount=amount))
    models = run_one(data, {"linear": {"ridge": 5}, "mean": {}}, metrics="mse", **LAST_THIRD)["models"]
    twin = Ridge(5).fit(INPUTS[LEARN], amount[LEARN])
    for label, predicted in {"linear": twin.predict(INPUTS[TEST]), "mean": [amount[LEARN].mean()] * 50}.items():
        assert models[label]["test"]["mse"]["mean"] == pytest.approx(
            mean_squared_error(amount[TEST], predicted), rel=1e-4
        )
    assert [model["verdict"]["beats_mean"] for model in models.values()] == [True, False]


@pytest.mark.parametrize(("scale", "normalizer"), [(1, "none"), (1e6, "none"), (1e6, "robust")])
def test_a_solver_that_stops_short_gives_a_notice_and_no_warning(tmp_path, recwarn, scale, normalizer):
    data = write_table(tmp_path, "target", load_wine(as_frame=True).frame.eval(f"proline = proline * {scale}"))
    notices = run_one(data, {"linear": {}}, splitter="holdout", normalizer=normalizer)["models"]["linear"]["notices"]
    assert any("stopped short" in notice for notice in notices) == (normalizer == "none")
    assert not [warning for warning in recwarn if "converge" in str(warning.message)]


@pytest.mark.filterwarnings("error:.*ill-conditioned")
def test_ridge_regression_takes_inputs_of_very_different_sizes_quietly(tmp_path):
    data = write_table(tmp_path, "amount", TABLE.assign(x=TABLE.x * 1e12, amount=TABLE.x + TABLE.y))
    assert run_one(data, {"linear": {}}, **LAST_THIRD)["models"]["linear"]["test"]["r2"]["mean"] > 0.99


@pytest.mark.parametrize("target", ["ring", "amount", ["amount", "y"]])
def test_trees_learn_what_no_line_can(tmp_path, target):
    table = mixed_table(300)[["x", "y", "ring"]].assign(amount=lambda rows: rows.x.abs(), z=lambda rows: rows.y)
    data = write_table(tmp_path, target, table) | {"drop": ["amount" if target == "ring" else "ring"], "keep": "z"}
    models = {"linear": {}, "boosted_trees": {"trees": 30}, "random_forest": {"trees": 10}}
    metric = "accuracy" if target == "ring" else "r2"
    scores = run_one(data, models, splitter="holdout", metrics=metric)["models"].values()
    linear, *trees = (model["test"][metric]["mean"] for model in scores)
    assert min(trees) > linear + 0.1


@pytest.fixture
def rare_sickness(tmp_path):
    sick = np.arange(400) < 20
    x = np.random.default_rng(0).normal(1.2 * sick).round(3)
    return write_table(tmp_path, "y", pd.DataFrame({"x": x, "y": np.where(sick, "sick", "healthy")}))


@pytest.mark.parametrize("use", ["linear", "mlp"])
def test_class_weights_raise_the_rare_classs_hit_rate(rare_sickness, use):
    weights = {"plain": None, "balanced": "balanced", "given": {"sick": 19}}
    models = {label: {"use": use, "class_weight": weight} for label, weight in weights.items()}
    results = run_one(rare_sickness, models, metrics="class_accuracy")["models"].values()
    plain, *weighted = (model["details"]["class_accuracy"]["sick"] for model in results)
    assert min(weighted) > plain + 0.3


def test_costs_steer_the_decision_only_if_asked(rare_sickness):
    def cost(decide):
        metric = {"use": "cost", "matrix": {"sick": {"healthy": 40}}, "decide": decide}
        return run_one(rare_sickness, {"majority": {}}, metrics=metric)["models"]["majority"]["test"]["cost"]["mean"]

    assert (cost(False), cost(True)) == pytest.approx((40 * 0.05, 0.95), abs=0.01)
