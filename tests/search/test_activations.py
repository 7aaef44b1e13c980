import math

import numpy as np
import pandas as pd
import pytest

import evoframe
from evoframe.api.component import settings_of
from evoframe.contracts import check_component
from evoframe.registry import Registry
from tests.samples import QUICK

PLUGIN = """
import math
import evoframe

class Wave(evoframe.ActivationFunction):
    name = "wave"
    speed: float = 1.0

    def apply(self, x):
        return math.cos(self.speed * x)

@evoframe.hookimpl
def evoframe_activations():
    return [Wave]
"""


def activation(apply, **members):
    body = {"name": "mine", "__module__": __name__, "apply": lambda self, x: apply(x), **members}
    return type("Mine", (evoframe.ActivationFunction,), body)


def settled(**options):
    return settings_of(Registry().build(evoframe.Model, {"use": "evolved", **options}))


@pytest.mark.parametrize(
    "model", [{"use": "mlp", "activation": "wave"}, {**QUICK, "use": "evolved", "activations": "wave"}]
)
def test_an_outside_activation_learns_and_is_saved_without_its_plugin(model, tmp_path, no_report):
    x = np.random.default_rng(0).uniform(-2, 2, 300)
    (table := pd.DataFrame({"x": x, "y": np.cos(2 * x)})).to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "wave.py").write_text(PLUGIN)
    experiment = {
        "data": {"path": str(tmp_path / "t.csv"), "target": "y"},
        "splitter": "holdout",
        "models": {"m": model},
    }
    evoframe.run({"plugins": [str(tmp_path / "wave.py")], "experiments": {"e": experiment}}, out=tmp_path / "run")
    saved = evoframe.load(tmp_path / "run/models/e/m.json")
    assert set(saved.network.topology.activations) == {"wave"}
    assert np.sqrt(np.mean((saved.predict(table).prediction - table.y) ** 2)) < 0.1


@pytest.mark.parametrize("apply", [math.atan, np.arctan, lambda x: np.where(x > 0, x, 0.1 * x), lambda x: x > 0.01])
def test_any_plain_function_becomes_a_close_curve(apply):
    sums = np.array([-15.9, -1.23, 0.4, 2.0, 7.77])
    np.testing.assert_allclose(activation(apply)().curve().apply(sums), [float(apply(x)) for x in sums], atol=4e-4)


def test_a_curve_goes_straight_on_beyond_its_reach():
    np.testing.assert_allclose(activation(abs, reach=2)().curve().apply(np.array([-50.0, 90.0])), [50, 90])


@pytest.mark.parametrize(
    ("broken", "complaint"),
    [
        (activation(math.log), "raised ValueError: math domain error"),
        (activation(np.log), "a finite number for x = -16.0"),
        (activation(str), "a finite number"),
        (activation(lambda x: 10**x), "heights must be within"),
        (activation(lambda x: 1), "it is constant"),
        (activation(lambda x: math.sin(40 * x)), "smaller `reach`"),
        (activation(math.atan, name="tanh"), "would run in its place"),
    ],
)
def test_the_contract_catches_a_broken_activation(broken, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_component(broken)


def test_the_contract_passes_a_sound_one():
    check_component(activation(math.atan))


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ("sin", 'no activation is named "sin"'),
        (activation(math.log)(), "math domain error"),
        (activation(math.atan, name="tanh")(), "which is compiled"),
        ([activation(math.atan)(), activation(abs)()], "two sets of options"),
    ],
)
def test_no_activation_runs_as_another(given, complaint):
    with pytest.raises(evoframe.UsageError, match=complaint):
        evoframe.EvolvedRegressor(activations=given).fit([[1], [2], [3]], [1, 2, 4])


@pytest.mark.parametrize("others", [{}, {"teacher": False, "inherit": False}])
def test_default_stands_for_the_usual_list(others):
    usual, found = settled(**others), settled(**others, mutation=["flip", "default"], activations=["default", "abs"])
    assert found["mutation"] == [*settled(mutation="flip")["mutation"], *usual["mutation"]]
    assert found["activations"] == [*usual["activations"], "abs"]
    assert settled(**others, mutation="default") == usual
