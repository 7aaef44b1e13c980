"""Inputs that are fitted to the target: a level's number, steps and straight lines; and a date's parts."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score, roc_auc_score

import evoframe
from evoframe import EvolvedClassifier, EvolvedRegressor
from evoframe.preparation.level_effects import level_effects
from evoframe.preparation.steps import Calendar
from evoframe_plugins.models import baselines
from tests.samples import run_one

LEARNT = {"use": "linear", "encoder": "target", "normalizer": "learnt"}
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def shop(levels, rows, seed=0):
    rng = np.random.default_rng(seed)
    codes = rng.integers(levels, size=rows)
    table = pd.DataFrame({"item": [f"item {code}" for code in codes], "x": rng.normal(size=rows)})
    return table, rng.normal(size=levels)[codes], rng


def names(estimator):
    return estimator.model_.preparation.names


def test_the_shrinkage_is_that_of_the_true_variances():
    rng = np.random.default_rng(0)
    codes = np.arange(8000) % 2000
    target = rng.normal(0, 1, 2000)[codes] + rng.normal(0, 2, 8000)
    found = level_effects(codes, 2001, target[:, None], np.full(8000, 7.0))[:, 0]
    means = np.bincount(codes, target - target.mean()) / 4
    assert found[:-1] == pytest.approx(means * 4 / (4 + 2**2 / 1**2), rel=0.08)
    assert found[-1] == 0


@pytest.mark.parametrize("options", [{"use": "linear"}, LEARNT, LEARNT | {"reducer": "select"}])
def test_no_level_is_lumped(options):
    table, effect, rng = shop(250, 3000)
    y = effect + 0.3 * table.x + rng.normal(0, 0.2, 3000)
    model = EvolvedRegressor(options=options).fit(table[:2000], y[:2000])
    assert r2_score(y[2000:], model.predict(table[2000:])) > 0.9


def test_each_class_gets_its_number():
    table, effect, rng = shop(100, 2000)
    y = np.array(["low", "mid", "top"])[np.digitize(effect + rng.normal(0, 0.1, 2000), [-0.5, 0.5])]
    model = EvolvedClassifier(options=LEARNT).fit(table[:1500], y[:1500])
    assert [name for name in names(model) if "effect" in name] == [f"item effect on {c}" for c in ("low", "mid", "top")]
    assert model.score(table[1500:], y[1500:]) > 0.85


@pytest.mark.parametrize("share", [0.5, 0.03])
def test_a_shuffled_target_teaches_nothing(share):
    table, _, rng = shop(5000, 10_000)
    model = EvolvedClassifier(options=LEARNT).fit(table, y := rng.random(10_000) < share)
    assert not [name for name in names(model) if "effect" in name or ">" in name]
    assert roc_auc_score(y, model.predict_proba(table)[:, 1]) < 0.6  # The levels' own means would reach 0.9.


class RawMeans(evoframe.Encoder):
    """It would give every row's target away."""

    name = "raw_means"

    def encode(self, column):
        return {}

    def learn(self, column, targets):
        means = np.bincount(column.values, targets.values[:, 0]) / column.counts()
        return {" mean": evoframe.Lookup(values=dict(zip(column.levels, means, strict=True)))}


@pytest.mark.parametrize("reducer", ["none", "pca"])
@pytest.mark.parametrize("copies", [1, 2])
def test_a_plugins_numbers_are_cross_fitted_with_copies_together(reducer, copies):
    table, _, rng = shop(1000, 2000)
    y = np.tile(table.x + rng.normal(size=2000), copies)
    options = {"use": "linear", "encoder": RawMeans(), "reducer": reducer}
    model = EvolvedRegressor(options=options).fit(pd.concat([table] * copies), y)
    new = table.assign(x=rng.normal(size=2000))
    assert "item" in model.model_.preparation.columns
    assert r2_score(new.x, model.predict(new)) > 0.98


class OneDict(evoframe.Normalizer):
    name = "one_dict"

    def normalize(self, values):
        return {"": []}

    def learn(self, columns, others, targets):
        return {"": []}


def test_a_normalizer_that_learns_must_answer_for_each_column():
    with pytest.raises(evoframe.EvoframeError, match=r"OneDict\.learn .* must return a list that has a dict"):
        EvolvedRegressor(options={"use": "linear", "normalizer": OneDict()}).fit([[1], [2], [4]], [1, 5, 2])


def test_levels_within_groups_get_no_number():
    table, effect, _ = shop(100, 1000)
    model = EvolvedRegressor(options=LEARNT).fit(table, effect + table.x, groups=table["item"])
    assert "item effect" not in names(model)


@pytest.mark.parametrize(("splitter", "cross_fitted"), [("holdout", ["item effect"]), ("three_partition", [])])
def test_only_rows_that_were_learnt_from_are_cross_fitted(splitter, cross_fitted, monkeypatch):
    table, effect, rng = shop(50, 1500)
    table["x"] = rng.integers(100, size=1500)
    table["y"] = effect + 3 * (table.x > 41) + rng.normal(0, 0.3, 1500)
    seen, fit = [], baselines.linear_network
    monkeypatch.setattr(baselines, "linear_network", lambda rows, *rest: seen.append(rows) or fit(rows, *rest))
    run_one({"frame": table, "target": "y"}, {"linear": LEARNT}, workers=1, splitter=splitter)
    rows, inputs = seen[0], np.array(seen[0].names)
    stored = rows._raw.preparation.apply(rows._raw.table, rows._raw.positions)
    assert inputs[(stored != rows.inputs).any(0)].tolist() == cross_fitted
    learnt = inputs[list(rows.learnt)].tolist()
    assert learnt[0] == "item effect"
    assert "x > 41" in learnt
    assert all(name.startswith("x > ") for name in learnt[1:])


@pytest.mark.parametrize("kind", [EvolvedRegressor, EvolvedClassifier])
def test_a_step_lies_where_the_target_changes(kind):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": rng.integers(100, size=2000), "noise": rng.normal(size=2000)})
    y = (table.age >= 42) + rng.normal(0, 0.3, 2000)
    found = names(kind(options=LEARNT).fit(table, y if kind is EvolvedRegressor else y > 0.5))
    assert "age > 41" in found
    assert not [name for name in found if name.startswith("noise >")]


@pytest.mark.parametrize(("spread", "reducer"), [(0.3, "none"), (2, "none"), (1, "pca")])
def test_linear_is_a_straight_line(spread, reducer):
    x = np.random.default_rng(0).lognormal(0, spread, (300, 1))
    model = EvolvedRegressor(options={"use": "linear", "reducer": reducer}).fit(x, np.log(x[:, 0]))
    rises = np.diff(model.predict(np.linspace(0, 3 * x.max(), 5)[:, None]))
    assert rises == pytest.approx(rises[0], rel=1e-4)


@pytest.mark.parametrize("options", [{"use": "linear"}, LEARNT])
def test_a_wild_value_does_not_flatten_the_others(options):
    x = np.random.default_rng(0).normal(size=(300, 1))
    model = EvolvedRegressor(options=options).fit(np.r_[x, [[1e7]]], np.r_[x[:, 0], 0])
    assert r2_score(x, model.predict(x)) > 0.9


def test_only_a_straight_law_goes_on_beyond_the_rows():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"line": rng.lognormal(0, 1, 400), "bend": rng.uniform(0, 5, 400), "idle": rng.random(400)})
    y = 2 * table.line + 5 * np.tanh(table.bend) + rng.normal(0, 0.1, 400)
    inputs = EvolvedRegressor(options=LEARNT).fit(table, y).model_.preparation.inputs
    far = {item.name: item.transformed(np.array(1e6)) for item in inputs}
    assert far["line"] > 1e5
    assert [name for name in far if name.endswith("bin 1")] == ["bend bin 1", "idle bin 1"]  # They would end the line.
    assert [far["bend"], far["idle"]] == pytest.approx([4, 4])


def test_the_default_search_follows_a_straight_law():
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 10, (150, 1))
    model = EvolvedRegressor(random_state=0, n_jobs=1).fit(x, 5 + 3 * x[:, 0] + rng.normal(0, 0.1, 150))
    assert model.predict([[20], [100]]) == pytest.approx([65, 305], rel=0.03)


def test_the_parts_of_a_date_are_the_calendars():
    times = pd.Timestamp("1960-01-01") + pd.to_timedelta(np.random.default_rng(0).integers(5e7, size=2000), "min")
    days = ((times - pd.Timestamp(0)) / pd.Timedelta(days=1)).to_numpy()
    assert (Calendar(part="weekday").apply(days) == times.day_of_week).all()
    assert Calendar(part="hour").apply(days) == pytest.approx(times.hour + times.minute / 60)
    assert np.abs((Calendar(part="season").apply(days) - times.day_of_year + 10) % 365.25 - 10).max() < 2.5


@pytest.mark.parametrize(
    ("step", "count", "parts"),
    [("D", 10, []), ("D", 300, ["weekday"]), ("h", 200, ["hour"]), ("W", 150, ["season"])],
)
def test_a_date_has_the_parts_that_come_round(step, count, parts):
    table = pd.DataFrame({"at": pd.date_range("2020-01-01", periods=count, freq=step)})
    found = names(EvolvedRegressor(options=LEARNT).fit(table, np.arange(count) % 3))
    assert [part for part in ("weekday", "hour", "season") if f"at {part}" in found] == parts


def test_a_pattern_of_the_calendar_goes_on():
    times = pd.date_range("2020-01-01", periods=4000, freq="7h")
    y = 2 * (times.day_of_week >= 5) + (times.hour >= 9) + np.cos(times.day_of_year / 58.13)
    table = pd.DataFrame({"at": times})
    model = EvolvedRegressor(options=LEARNT).fit(table[:3000], y[:3000])
    assert r2_score(y[3000:], model.predict(table[3000:])) > 0.97
