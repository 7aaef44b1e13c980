import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import MinMaxScaler, QuantileTransformer, StandardScaler

from tests.samples import mixed_table, run_one, write_table

NORMALIZERS = ["min_max", "z_score", "robust", "quantile", "bins", "clipped_bins", "none"]
VALUES = np.random.default_rng(0).lognormal(size=60).round(4)


@pytest.mark.parametrize(
    ("normalizer", "reference"),
    [
        ('"min_max"', MinMaxScaler()),
        ('{ use = "min_max", low = -1, high = 3 }', MinMaxScaler((-1, 3))),
        ('"z_score"', StandardScaler()),
        ('"quantile"', QuantileTransformer(n_quantiles=33)),
    ],
)
def test_normalizers_agree_with_scikit_learn_fitted_without_the_test_rows(prepared, normalizer, reference):
    expected = reference.fit(VALUES[:40, None]).transform(VALUES[:, None])[:, 0]
    assert prepared({"x": VALUES}, f"normalizer = {normalizer}", tested=20)["x"] == pytest.approx(expected, abs=1e-5)


def test_the_default_withstands_outliers(prepared):
    values = np.random.default_rng(0).normal(100, 5, 200).round(2)
    values[[0, -1]] = 1e9, -1e30
    inputs = np.array(prepared({"x": values}, data=', numeric = ["x"]')["x"])
    assert inputs[[0, -1]] == pytest.approx([4, -4])
    assert 0.8 < inputs[1:-1].std() < 1.2
    assert (np.diff(inputs[values.argsort()]) >= 0).all()


def test_robust_keeps_a_rare_value_apart(prepared):
    inputs = prepared({"x": [1e-6] + [0] * 99})["x"]
    assert inputs[0] - inputs[1] > 1


def test_bins_are_ramps_beside_the_robust_value(prepared):
    values = {"x": [0, 10, 20, 60, 100, 500]}
    inputs = prepared(values, 'normalizer = { use = "bins", count = 2 }')
    assert list(inputs) == ["x", "x bin 1", "x bin 2"]
    assert inputs["x"] == prepared(values)["x"]
    assert np.subtract(inputs["x bin 1"], inputs["x bin 1"][0]) == pytest.approx([0, 0.5, 1, 1, 1, 1])
    assert np.subtract(inputs["x bin 2"], inputs["x bin 2"][0]) == pytest.approx([0, 0, 0, 0.5, 1, 1])


def test_a_gap_gets_the_training_median_and_a_mark(prepared):
    inputs = prepared({"x": [1, None, 2, 9, 1000, None]}, 'normalizer = "none"', tested=2)
    assert inputs == {"x": [1, 2, 2, 9, 1000, 2], "x is missing": [0, 1, 0, 0, 0, 1]}


def test_dates_become_days(prepared):
    dates = {"day": ["1970-01-02", "1971-01-01", "1970-02-01", "1969-12-31"]}
    assert prepared(dates, 'normalizer = "none"') == {"day": [1, 365, 31, -1]}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("normalizer", NORMALIZERS)
def test_degenerate_columns_give_finite_inputs(prepared, normalizer):
    columns = {
        "constant_with_a_gap": [0.1, 0.1, None, 0.1, 0.1],
        "constant_in_training": [7, 7, 7, 7, 8],
        "empty_in_training": [None, None, None, None, 3.5],
        "empty_labels": [None, None, None, None, "late"],
        "huge": [1e308, -1e308, 1.5e308, 1.7e308, 5],
        "tiny": [1e-320, 0, 3e-320, 0, 1],
    }
    inputs = prepared(columns, f'normalizer = "{normalizer}"')
    assert isinstance(inputs, dict), inputs
    assert np.isfinite(pd.DataFrame(inputs)).all(axis=None)


def test_a_constant_column_with_one_gap_trains_normally(tmp_path):
    table = mixed_table()[["x", "y"]].assign(constant=[None] + [5] * 149, side=lambda rows: rows.x > 0)
    model = run_one(write_table(tmp_path, "side", table), {"mlp": {"epochs": 60}}, normalizer="z_score")["models"][
        "mlp"
    ]
    assert model["test"]["accuracy"]["mean"] > 0.85


def test_targets_are_scaled_for_training_and_scored_in_their_own_units(tmp_path):
    def errors(unit):
        table = mixed_table()[["x", "y"]].assign(a=lambda rows: unit * (50 + rows.x), b=lambda rows: unit * rows.y**2)
        data = write_table(tmp_path, ["a", "b"], table) | {"keep": "x"}
        model = run_one(data, {"mlp": {"epochs": 60}})["models"]["mlp"]
        assert model["verdict"]["beats_mean"]
        return np.array(model["test"]["rmse"]["folds"])

    assert errors(2**30) == pytest.approx(2**30 * errors(1), rel=1e-2)


def test_a_target_too_large_to_score_is_refused(prepared):
    assert 'the target "y" reaches -1.797e+308' in prepared({"x": [3, 1, 2, 5], "y": [0.5, 1.5, 2, -1.797e308]})
