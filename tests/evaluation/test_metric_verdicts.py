import numpy as np
import pandas as pd
import pytest

from evoframe.api import Outcome
from evoframe.evaluation.dependence import Evidence
from evoframe.evaluation.verdicts import with_first_metric
from evoframe.records import ExperimentRecord, Verdict
from evoframe.registry import Registry
from tests.samples import run_one, write_table

METRICS = Registry().components("metric")
ROWS = 400


def verdict(name, signal, seed=0, is_new=True, groups=ROWS, weights=None):
    rng = np.random.default_rng(seed)
    actual = (rng.random(ROWS) < 0.2).astype(int)
    given = 1 / (1 + np.exp(1.4 - rng.normal(size=ROWS) - signal * (2 * actual - 1)))
    outcome = Outcome(actual, 1 * (given > 0.3), np.column_stack([1 - given, given]), ("no", "yes"), 1, weights=weights)
    evidence = Evidence(np.full(ROWS, is_new), [np.arange(ROWS) % groups])
    return with_first_metric(Verdict(text="Usual."), [METRICS[name]()], outcome, evidence)


@pytest.mark.parametrize(
    ("name", "rival"),
    [
        ("balanced_accuracy", "guessing (0.5)"),
        ("roc_auc", "guessing (0.5)"),
        ("log_loss", "guessing (0."),
        ("f1", 'always predicting "yes"'),
        ("precision", 'always predicting "yes"'),
        ("recall", "its own predictions in random order"),
    ],
)
def test_a_signal_beats_the_best_guess_and_noise_does_not(name, rival):
    assert verdict(name, 2).text.startswith(f"By {name}, it beats {rival}")
    assert [verdict(name, 0, seed).beats_guess for seed in range(12)] == [False] * 12


def test_copies_and_a_single_group_prove_nothing():
    assert "100% of the test rows are copies" in verdict("roc_auc", 2, is_new=False).text
    assert verdict("roc_auc", 2, groups=1).beats_guess is False


def test_rows_count_by_their_weights():
    is_right = np.arange(ROWS) % 2 == 0
    found = [verdict("roc_auc", np.where(is_right, 2, -2), weights=w) for w in (None, np.where(is_right, 20.0, 1))]
    assert [each.beats_guess for each in found] == [False, True]


def test_the_best_model_by_cost_is_not_blamed_for_its_accuracy(tmp_path):
    x, noise = np.random.default_rng(0).normal(size=(2, 600))
    data = write_table(tmp_path, "y", pd.DataFrame({"x": x, "y": np.where(x + noise > 1.8, "sick", "well")}))
    cost = {"use": "cost", "matrix": {"sick": {"well": 10}}, "decide": True}
    linear, majority = (
        m["verdict"] for m in run_one(data, {"linear": {}, "majority": {}}, metrics=[cost])["models"].values()
    )
    assert (linear["beats_guess"], linear["beats_majority"], majority["beats_guess"]) == (True, False, False)
    assert "not beat" not in linear["text"]


def test_absolute_errors_are_set_against_the_median(tmp_path):
    x = np.random.default_rng(0).normal(size=200)
    data = write_table(tmp_path, "y", pd.DataFrame({"x": x, "y": np.exp(x / 2)}))
    linear, mean = (m["verdict"] for m in run_one(data, {"linear": {}, "mean": {}}, metrics="mae")["models"].values())
    assert linear["text"].startswith("By mae, it beats always predicting the median")
    assert mean["beats_guess"] is False


def rare_failures(weight=1):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(1000, 3)).round(3), columns=["heat", "speed", "noise"])
    failed = rng.random(1000) < 1 / (1 + np.exp(3.6 - table.heat))
    return table.assign(w=weight * rng.integers(1, 4, 1000), y=np.where(failed, "yes", "no"))


@pytest.mark.filterwarnings("ignore:.*`class_weight` bends")
def test_by_default_a_sound_model_of_a_rare_class_wins_beats_guessing_and_shows_its_cause(tmp_path):
    models = {"majority": {}, "linear": {}, "bent": {"use": "linear", "class_weight": "balanced"}}
    record = ExperimentRecord(**run_one(write_table(tmp_path, "y", rare_failures().drop(columns="w")), models))
    majority, linear, bent = (model.verdict for model in record.models.values())
    assert max(record.models, key=record.gains(record.headline).get) == "linear"
    assert (linear.beats, linear.beats_majority, majority.beats, majority.beats_chance) == (True, False, False, False)
    assert (bent.beats_guess, bent.beats_by_auc, bent.beats) == (False, True, True)
    heat, speed, noise = (record.models["linear"].importance[name].mean for name in ("heat", "speed", "noise"))
    assert heat > 5 * max(abs(speed), abs(noise))


def test_a_weighted_row_stays_one_observation(tmp_path):
    tables = (rare_failures(weight)[:150] for weight in (1, 1024))
    light, heavy = (
        run_one(write_table(tmp_path, "y", t) | {"weight": "w"}, {"majority": {}, "linear": {}}) for t in tables
    )
    assert heavy["models"]["linear"]["verdict"] == light["models"]["linear"]["verdict"]
    assert heavy["models"]["linear"]["verdict"]["beats_guess"] is False
    assert heavy["comparisons"][0]["interval"] == pytest.approx(light["comparisons"][0]["interval"], rel=0.01)
