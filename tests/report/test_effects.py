"""What each column does: the recorded curves, their figures, and an additive model's points."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import evoframe
from evoframe import Affine, Column, Curve, Impute, TrainedModel
from evoframe.evaluation.effects import effects_of
from evoframe.networks import Network, Topology
from evoframe.networks.integer.network import RoundedNetwork
from evoframe.preparation.inputs import Input, Preparation
from evoframe.preparation.steps import Calendar
from evoframe.preparation.target import Target
from evoframe.report import points
from evoframe.report.figures import canvas, column_effects
from tests.models.made_up import MODELS, new_rows
from tests.models.test_explain import AMOUNT, assert_adds_up, on_numbers
from tests.report.reading import Page, numbers_of, words_in

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def effects(model, **values):
    table = [Column(name, "numeric", np.asarray(own, float)) for name, own in values.items()]
    return effects_of(model, table, np.arange(len(table[0].values)), [])


def drawings(found):
    experiment = SimpleNamespace(effects=lambda label: found, exposure=None)
    with canvas.styled():
        return column_effects.effects(experiment, ""), column_effects.interaction(experiment, "")


def test_the_points_of_a_run_give_its_predictions(tmp_path):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"mass": rng.integers(40, 99, 200), "kind": rng.choice(["<b>", "=x", "plain"], 200)})
    rows["cost"] = 3 * rows["mass"] + 50 * (rows["kind"] == "=x") + rng.normal(size=200)
    rows.assign(mass=rows["mass"].astype(str) + " kg").to_csv(tmp_path / "rows.csv", index=False)
    data = {"path": str(tmp_path / "rows.csv"), "target": "cost"}
    experiment = {"data": data, "splitter": "holdout", "models": {"linear": {}}}
    model = evoframe.run({"experiments": {"e": experiment}}, out=tmp_path / "run", workers=1).model("e", "linear")
    table = numbers_of(tmp_path / "run", "e/points-linear").set_index("column")
    mass, kind = table.loc["mass"], table.loc["kind"].set_index("value")["points"].rename({"'=x": "=x"})
    total = np.interp(rows["mass"], mass["value"].astype(float), mass["points"]) + rows["kind"].map(kind)
    assert np.allclose(total + table.loc["(baseline)", "points"], model.predict(rows)["prediction"], rtol=1e-4)
    assert kind["=x"] - kind["plain"] == pytest.approx(50, abs=2)
    assert {"mass (kg)", "<b>"} <= {*words_in(tmp_path / "run/figures/e/effects-linear.svg")}
    text = Page(tmp_path / "run").text
    assert "these curves are the model" in text
    assert "kind Points <b>" in text


def test_a_curve_is_tried_only_on_rows_that_have_such_a_value():
    """The model is a + 9 * relu(b - a - 1), and no row has b above a + 1."""
    topology = Topology(np.array([[1, 1, 0], [1, 0, 1]], bool), ("relu",), "linear")
    a = np.linspace(0, 10, 1000)
    found = effects(on_numbers(Network(topology, [-1, -1, 1, 0, 1, 9])), a=a, b=a)
    assert not found.is_additive
    assert np.allclose(found.columns[0].effects[0], np.array(found.columns[0].values) - 1, atol=1e-4)


def test_the_strongest_interaction_is_found_and_drawn():
    """The model is relu(b + 9 c - 9) + 0.1 * tanh(a + b), where c is 0 or 1."""
    mask = np.array([[0, 1, 1, 0, 0], [1, 1, 0, 0, 0], [0, 0, 0, 1, 1]], bool)
    model = on_numbers(Network(Topology(mask, ("relu", "tanh"), "linear"), [-9, 1, 9, 0, 1, 1, 0, 1, 0.1]))
    rng = np.random.default_rng(0)
    found = effects(model, a=rng.normal(size=500), b=rng.uniform(0, 8, 500), c=rng.integers(0, 2, 500))
    pair = found.interaction
    assert (pair.column, pair.cases, pair.effects[0].column) == ("c", [0, 1], "b")
    assert [np.ptp(effect.effects) for effect in pair.effects] == pytest.approx([0, 8], abs=0.2)
    assert pair.share == pytest.approx(0.2, abs=0.06)  # var(b) / 4 of var(b * c)
    assert {*drawings(found)[1].numbers["other_value"]} == {"0", "1"}


def test_an_additive_model_of_three_classes_has_points_for_each():
    target = Target(task="classification", names=("y",), classes=tuple("pqr"))
    model = on_numbers(Network.linear([[1, 0], [0, 2], [-1, 1]], [0, 1, 2], "softmax"), target)
    found = effects(model, a=[0, 1, 3], b=[2, 1, 5])
    sums = np.add(found.baseline, np.sum([np.array(effect.effects)[:, -1] for effect in found.columns], axis=0))
    assert np.allclose(softmax(sums), model.predict(pd.DataFrame({"a": [3], "b": [5]})).iloc[0, 1:].tolist(), atol=1e-5)


def test_a_table_of_points_keeps_the_corners():
    model = on_numbers(Network(Topology(np.eye(2, dtype=bool), ("relu",), "linear"), [-50, 1, 7, 2]))
    baseline, card = points.cards(effects(model, a=np.arange(101)))
    assert baseline.rows == [("every row", ["7.00"])]
    assert card.rows == [("0", ["0.00"]), ("50", ["0.00"]), ("100", ["100.00"])]


@pytest.mark.parametrize("name", ["graph", "regression", "matrix", "only_gaps", "logistic_rbf"])
def test_gaps_dates_and_far_values_are_drawn(name):
    table, _ = MODELS[name]._read(new_rows())
    drawing, _ = drawings(effects_of(MODELS[name], table.columns, np.arange(len(table)), []))
    assert np.isfinite(drawing.numbers["effect"]).all()
    assert "gap" in [label.get_text() for label in drawing.figure.axes[0].get_xticklabels()]


@pytest.mark.parametrize("values", [[np.nan] * 3, [1, 1, np.nan], np.geomspace(1, 1e6, 50), [0] * 9000 + [*range(30)]])
def test_any_spread_of_values_is_drawn(values):
    model = on_numbers(Network.linear([[1e-6]], [0], "linear"), AMOUNT.model_copy(update={"link": "log"}))
    found = effects(model, a=values)
    (effect,) = found.columns
    assert effect.gap_share + sum(share for _, share in effect.spread) == pytest.approx(1, abs=0.05)
    assert len(drawings(found)[0].figure.axes) == len(points.cards(found)) - 1 == 1


def test_a_dates_weekly_round_has_a_curve_of_its_own():
    source = Impute(value=19_002)  # a Monday
    steps = [(Affine(centre=19_000, scale=0.01),), (Calendar(part="weekday"), Curve(x=(4, 5), y=(0, 1)))]
    inputs = [Input(name=str(place), column="day", source=source, transforms=own) for place, own in enumerate(steps)]
    network = Network.linear([[1, 3]], [0], "linear")
    model = TrainedModel(Preparation(columns={"day": "date"}, inputs=inputs), network, AMOUNT)
    days = np.arange(18_800.0, 19_200)
    trend, weekday = effects_of(model, [Column("day", "date", days)], np.arange(400), ["day"]).columns
    assert np.allclose(trend.effects[0], (np.array(trend.values) - 19_002) / 100)
    assert (weekday.column, weekday.effects) == ("day: weekday, Monday = 0", [[0, 0, 0, 0, 0, 3, 3]])
    rounded = replace(model, network=RoundedNetwork(network.topology, network.weights, model.in_integers()))
    assert_adds_up(rounded, pd.DataFrame({"day": ["2022-01-15", "2022-03-01"]}))
