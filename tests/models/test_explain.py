"""Contributions add up to the prediction, are Shapley values, and come from the model file alone."""

import io
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import evoframe
from evoframe import Affine, Impute, Lookup, TrainedModel, UsageError
from evoframe.evaluation.link_scale import LinkScale
from evoframe.networks import Network, Topology
from evoframe.networks.integer.network import RoundedNetwork
from evoframe.preparation.inputs import Input, Preparation
from evoframe.preparation.profile import Profile
from evoframe.preparation.target import Target
from tests.models.made_up import MODELS, graph, new_rows, with_texts

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
AMOUNT = Target(task="regression", names=("y",), scales=(Affine(),))
ROWS = new_rows(60).assign(x=lambda rows: rows["x"].clip(-9, 9), mass=lambda rows: rows["mass"].clip(-99, 99))


def on_numbers(network, target=AMOUNT, names="abcdefghijkl"):
    """Every column's median is 1."""
    names = names[: network.topology.inputs]
    inputs = [Input(name=name, column=name, source=Impute(value=1)) for name in names]
    columns = dict.fromkeys([*names, *filter(None, [target.exposure])], "numeric")
    return TrainedModel(Preparation(columns=columns, inputs=inputs), network, target)


def numbers(model, count=6):
    columns = list(model.preparation.columns)
    return pd.DataFrame(np.random.default_rng(0).normal(size=(count, len(columns))), columns=columns)


def assert_adds_up(model, rows):
    predicted, target = model.predict(rows), model.target
    for name in target.classes or target.names:
        total = model.explain(rows, of=name).sum(axis=1)
        column = f"probability_{name}" if target.classes else "prediction" + f"_{name}" * (len(target.names) > 1)
        assert np.allclose(expit(total) if target.classes else total, predicted[column], rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("name", [name for name, model in MODELS.items() if model.target.task != "clustering"])
def test_contributions_add_up_for_every_kind_of_model(name):
    assert_adds_up(MODELS[name], ROWS)


@pytest.mark.parametrize("name", ["logistic", "graph", "regression"])
def test_a_model_in_integers_is_explained_by_its_integers(name):
    network = (model := MODELS[name]).network
    assert_adds_up(replace(model, network=RoundedNetwork(network.topology, network.weights, model.in_integers())), ROWS)


def test_stored_models_of_earlier_formats_add_up():
    files = Path(__file__).parents[1].glob("*/format_[12]/**/*.json")
    models = [evoframe.load(file) for file in files if file.name != "results.json"]
    models = [model for model in models if model.target.task != "clustering"]
    assert len(models) > 4
    for model in models:
        cells = {"numeric": [0.3, None], "date": ["2020-05-06", None], "nominal": ["other", None]}
        rows = pd.DataFrame({name: cells[kind] for name, kind in model.preparation.columns.items()})
        assert_adds_up(
            model, rows.assign(**{name: [levels[0], None] for name, levels in model.levels.items() if levels})
        )


@pytest.mark.parametrize("density", [0.25, 0.9])
def test_they_are_the_mean_over_every_order_of_the_columns(density):
    model = on_numbers(graph(4, 1, "linear", hidden=4, density=density, seed=4))
    rows, expected = numbers(model).to_numpy(), np.zeros((6, 4))
    for order in permutations(range(4)):
        mixed = np.ones((6, 4))
        for column in order:
            before, mixed[:, column] = model.network.predict(mixed)[:, 0], rows[:, column]
            expected[:, column] += (model.network.predict(mixed)[:, 0] - before) / 24
    assert np.allclose(model.explain(numbers(model))[list("abcd")], expected, atol=1e-5)


def test_many_interacting_columns_are_close_to_exact_and_do_not_depend_on_other_rows(monkeypatch):
    model = on_numbers(graph(11, 1, "linear", hidden=3, density=0.9))
    sampled = model.explain(rows := numbers(model))
    assert_adds_up(model, rows)
    assert np.allclose(model.explain(rows[2:3]), sampled[2:3])
    monkeypatch.setattr("evoframe.evaluation.contributions._MOST_EXACT", 11)
    exact = model.explain(rows)
    assert 0 < np.abs(sampled - exact).to_numpy().mean() < 0.05 * np.abs(exact).to_numpy().mean()


def test_an_additive_model_gives_each_columns_own_term():
    mask = np.array([[1, 0, 0, 0, 0], [1, 0, 0, 1, 0], [0, 1, 0, 0, 1]], bool)
    model = on_numbers(Network(Topology(mask, ("tanh", "relu"), "linear"), [0, 1, 0, 1, 1, 5, -2, 3]))
    found = model.explain(rows := numbers(model).set_axis(list("uvwxyz")))
    assert LinkScale(model).is_additive
    assert not LinkScale(MODELS["regression"]).is_additive
    assert np.allclose(found["a"], 3 * ((rows["a"] + np.tanh(rows["a"])).clip(0) - 1 - np.tanh(1)), atol=1e-5)
    assert np.allclose(found["b"], -2 * (rows["b"] - 1), atol=1e-5)
    assert (list(found), list(found.index), found["c"].any()) == (["a", "b", "c", "baseline"], list("uvwxyz"), False)


@pytest.mark.parametrize("changes", [{"link": "log"}, {"floor": 0.0}, {}])
def test_the_link_the_floor_and_the_exposure_are_in_the_sum(changes):
    model = on_numbers(
        Network.linear([[2, -2]], [0.5], "linear"), AMOUNT.model_copy(update=changes | {"exposure": "t"})
    )
    total = model.explain(rows := numbers(model, 30).assign(t=np.arange(1, 31))).sum(axis=1)
    predicted = model.predict(rows, reasons=3)
    assert np.allclose(np.exp(total) if "link" in changes else total, predicted["prediction"], atol=1e-4)
    assert {*predicted["reason_1"], *predicted["reason_3"]} == {"a", "b", ""}


def test_two_classes_are_explained_by_the_positive_one_even_when_it_is_certain():
    target = Target(task="classification", names=("y",), classes=("bad", "good"), positive="bad")
    model = on_numbers(Network.linear([[2]], [0], "logistic"), target, ["baseline"])
    found = model.explain(pd.DataFrame({"baseline": [100]}))
    assert found.to_dict("records") == [{"baseline (column)": pytest.approx(-198), "baseline": pytest.approx(-2)}]


def test_the_commonest_level_is_the_typical_one():
    column = evoframe.Column("c", "nominal", np.array([0, 1, 1, -1, -1, -1]), ("p", "q"))
    inputs = [Input(name="c", column="c", source=Lookup(values={"p": 1, "q": 5}))]
    preparation = Preparation(columns={"c": "nominal"}, inputs=inputs, profiles={"c": Profile.of(column)})
    model = TrainedModel(preparation, Network.linear([[1]], [0], "linear"), AMOUNT)
    assert model.explain(pd.DataFrame({"c": ["p", "q", None]})).to_numpy().tolist() == [[-4, 5], [0, 5], [-5, 5]]


def test_the_command_names_the_largest_contributions(saved, command, tmp_path):
    model, rows = with_texts(("=a", "b", "c"))
    rows.to_csv(tmp_path / "new.csv", index=False)
    result = command("predict", saved(model), tmp_path / "new.csv", "--reasons", 2)
    found, parts = pd.read_csv(io.StringIO(result.out)), model.explain(rows).drop(columns="baseline")
    assert list(found)[-4:] == ["reason_1", "contribution_1", "reason_2", "contribution_2"]
    assert list(found["reason_1"]) == [name.replace("=", "'=") for name in parts.abs().idxmax(axis=1)]
    assert np.allclose(found["contribution_2"].abs(), np.sort(parts.abs())[:, -2])
    assert "the log odds of the predicted class" in result.err


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: MODELS["map"].explain(ROWS), "a clustering has no contributions"),
        (lambda: MODELS["regression"].explain(ROWS), 'Choose one with `of`: "a", "b"'),
        (lambda: MODELS["graph"].explain(ROWS, of="yas"), 'Did you mean "yes"'),
        (lambda: MODELS["graph"].predict(ROWS, reasons=0), "a whole number from 1"),
    ],
)
def test_refusals_name_the_cause(ask, message):
    with pytest.raises(UsageError, match=message):
        ask()
