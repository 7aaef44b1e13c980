import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evoframe
from evoframe import EvolvedRegressor, UsageError
from evoframe.preparation.intervals import margins, ranked_residuals
from tests.models.made_up import MODELS, new_rows
from tests.samples import write_table


def quantities(rows, seed=0):
    x, noise, skewed = np.random.default_rng(seed).normal(size=(3, rows)).round(3)
    return pd.DataFrame({"x": x, "a": x + noise, "b": 100 * (x + np.exp(skewed))})


def margin(errors, level, rows=None, weights=None):
    rows = np.arange(len(errors)) if rows is None else rows
    return margins(ranked_residuals(np.reshape(errors, (-1, 1)), rows, weights), level)[0]


@pytest.mark.parametrize(("count", "level", "rank"), [(9, 0.9, 9), (19, 0.9, 18), (20, 0.9, 19), (9999, 0.95, 9500)])
def test_the_margin_has_the_conformal_rank(count, level, rank):
    assert margin(-np.random.default_rng(0).permutation(count) - 1.0, level) == rank


def test_repeats_add_no_rows():
    with pytest.raises(UsageError, match=r"5 residuals allow an interval of at most 0\.833"):
        margin(np.arange(50.0), 0.9, rows=np.arange(50) % 5)


def test_weights_count():
    errors = np.arange(1000.0)
    assert margin(errors, 0.9, weights=np.where(errors < 500, 1, 1e-9)) == pytest.approx(450, abs=2)


@pytest.mark.parametrize("targets", [["a"], ["a", "b"]])
def test_a_runs_model_covers_new_rows(targets, command, tmp_path):
    data = write_table(tmp_path, targets, quantities(1500)[["x", *targets]])
    results = evoframe.run({"experiments": {"one": {"data": data, "models": {"linear": {}}, "repeats": 2}}})
    (new := quantities(4000, seed=1)).to_csv("new.csv", index=False)
    done = command("predict", results.folder / "models/one/linear.json", "new.csv", "--interval", 0.9)
    found = pd.read_csv(io.StringIO(done.out))
    pd.testing.assert_frame_equal(found, results.model("one", "linear").predict(new, interval=0.9))
    for target in targets:
        ending = f"_{target}" * (len(targets) > 1)
        assert 0.88 < new[target].between(found[f"lower{ending}"], found[f"upper{ending}"]).mean() < 0.93


def test_an_estimator_uses_rows_that_it_did_not_see(tmp_path):
    """Forty useless columns make the errors on its own 80 rows far too small."""
    rng = np.random.default_rng(0)
    X, y = pd.DataFrame(rng.normal(size=(2080, 40))).add_prefix("x"), rng.normal(size=2080)
    fitted = EvolvedRegressor(interval_folds=20, options={"use": "linear"}, random_state=0).fit(X[:80], y[:80])
    lower, upper = fitted.predict_interval(X[80:], 0.8)
    assert np.mean((lower <= y[80:]) & (y[80:] <= upper)) == pytest.approx(0.8, abs=0.1)
    fitted.save(tmp_path / "m.json")
    assert np.array_equal(evoframe.load(tmp_path / "m.json").predict(X[80:], interval=0.8).upper, upper)
    with pytest.raises(UsageError, match="no residuals"):
        fitted.set_params(interval_folds=None).fit(X[:80], y[:80]).predict_interval(X)


@pytest.mark.parametrize(
    ("name", "level", "message"),
    [("regression", 0.9, "has no residuals"), ("regression", 90, "between 0 and 1"), ("graph", 0.9, "for regression")],
)
def test_a_model_without_intervals_says_so(name, level, message, command, saved):
    new_rows().to_csv("new.csv", index=False)
    done = command("predict", saved(MODELS[name]), "new.csv", "--interval", level)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


@pytest.mark.parametrize("residuals", [[[1, 2]], [[1], [1, 2]], [[2, 1], [1, 2]], [[], []], [[-1], [1]]])
def test_damaged_residuals_are_refused(residuals, saved):
    content = json.loads(Path(path := saved(MODELS["regression"])).read_text()) | {"checksum": None}
    content["target"]["residuals"] = residuals
    path.write_text(json.dumps(content))
    with pytest.raises(UsageError, match=r"damaged.*residuals"):
        evoframe.load(path)


def test_intervals_follow_the_size_of_the_errors():
    rng = np.random.default_rng(0)
    size = rng.lognormal(0, 0.8, (22_000, 1))
    y = size[:, 0] * rng.lognormal(0, 0.3, len(size))
    options = {"use": "linear", "normalizer": "z_score"}
    model = EvolvedRegressor(interval_folds=3, options=options, random_state=0).fit(size[:2000], y[:2000])
    lower, upper = model.predict_interval(size[2000:])
    held = ((lower <= y[2000:]) & (y[2000:] <= upper))[np.argsort(size[2000:, 0])]
    assert held.reshape(10, -1).mean(1) == pytest.approx(0.9, abs=0.06)


@pytest.mark.parametrize("spreads", [[[[0, 1]]], [[[0, 1]], []], [[[0, 1]], [[0, 0]]], [[[0, 1]], [[1, 1], [0, 1]]]])
def test_damaged_spreads_are_refused(spreads, saved):
    content = json.loads(Path(path := saved(MODELS["regression"])).read_text()) | {"checksum": None}
    content["target"]["spreads"] = spreads
    path.write_text(json.dumps(content))
    with pytest.raises(UsageError, match=r"damaged.*spreads"):
        evoframe.load(path)
