"""The regression gate."""

import copy
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import stats

from evoframe.evaluation.run_comparison import compare_runs
from evoframe.records import ResultsRecord
from tests.samples import run_one

NOISE = np.array([0.01, -0.01, 0.02, -0.02, 0.0])


@pytest.fixture(scope="module")
def experiment():
    splitter = {"use": "kfold", "k": 5}
    return run_one({"builtin": "iris"}, {"linear": {}}, splitter=splitter, metrics=["accuracy", "log_loss"])


@pytest.fixture
def new(experiment):
    """A copy to change."""
    return copy.deepcopy(experiment)


@pytest.fixture
def compare(command, experiment):
    def against_the_old(*flags, **new):
        Path("old.json").write_text(json.dumps(results_of(iris=experiment)))
        Path("new.json").write_text(json.dumps(results_of(**new)))
        return command("compare", "old.json", "new.json", *flags)

    return against_the_old


def results_of(failures=(), **experiments):
    return {"format": 1, "experiments": experiments, "failures": dict(failures), "run": {"seconds": 1}}


def shift(experiment, metric, by):
    summary = experiment["models"]["linear"]["test"][metric]
    summary["folds"] = (np.array(summary["folds"]) + by).tolist()


def changes(old, new):
    return compare_runs(*(ResultsRecord(**results_of(iris=experiment)) for experiment in (old, new)))


def test_a_real_regression_closes_the_gate_and_its_reverse_does_not(command, no_report):
    for use in ("linear", "majority"):
        Path("a.toml").write_text(f'[experiments.iris]\ndata.builtin = "iris"\nmodels."[b]".use = "{use}"')
        assert command("run", "a.toml", "--workers", 1).status == 0
    worse, better = command("compare", "runs/a/previous", "runs/a"), command("compare", "runs/a", "runs/a/previous")
    assert (worse.status, better.status) == (1, 0)
    assert 'iris.models.[b]: "linear" -> "majority"' in worse.out
    assert "better" in better.out


def test_equal_runs_pass(compare, new):
    ending = compare(iris=new)
    assert (ending.status, ending.out) == (0, "Scores: 2 unchanged, 0 changed, 0 significantly worse.\n")


@pytest.mark.parametrize(
    ("metric", "by", "outcome"),
    [
        ("accuracy", -0.1, "worse"),
        ("accuracy", 0.1, "better"),
        ("accuracy", -0.01, "undecided"),
        ("log_loss", 0.1, "worse"),
        ("log_loss", -0.1, "better"),
    ],
)
def test_only_a_significant_change_in_the_wrong_direction_fails(compare, new, metric, by, outcome):
    shift(new, metric, by + NOISE)
    ending = compare(iris=new)
    (row,) = (line.split() for line in ending.out.splitlines() if metric in line)
    assert (row[-1], ending.status) == (outcome, int(outcome == "worse"))


def test_p_is_the_corrected_t_tests_and_allows_for_the_other_changed_scores(experiment, new):
    shift(new, "log_loss", NOISE / 10 + 0.01)  # too small a loss for the rows to decide
    alone = 2 * stats.t.sf(0.1 / np.sqrt((1 / 5 + 30 / 120) * NOISE.var(ddof=1)), 4)
    assert changes(experiment, new).changed[0].p == pytest.approx(alone)
    shift(new, "accuracy", NOISE)
    assert changes(experiment, new).changed[1].p == pytest.approx(2 * alone)


def test_folds_pair_by_digest_and_not_by_place(compare, new):
    model = new["models"]["linear"]
    for listed in (new, *model["test"].values()):
        listed["folds"].reverse()
    new["folds"][0]["digest"], model["test"]["accuracy"]["folds"][0] = "another", 0.0
    ending = compare(iris=new)
    assert "all but the 4 folds" in ending.out
    assert "2 unchanged, 0 changed" in ending.out


def test_repeats_of_one_fold_pair_in_order(new):
    for fold in new["folds"]:
        fold["digest"] = "the same"
    old = copy.deepcopy(new)
    shift(new, "log_loss", [0.5, 0, 0, 0, 0])
    (change,) = changes(old, new).changed
    assert -change.score.gain == pytest.approx(0.1)


def test_repeats_of_one_fold_are_one_piece_of_evidence(new):
    for fold in new["folds"]:
        fold["digest"] = "the same"
    old = copy.deepcopy(new)
    shift(new, "log_loss", NOISE / 100 + 0.01)
    (change,) = changes(old, new).changed
    assert (change.p, change.outcome) == (None, "undecided")


def holdout(table, use, seed=0, **settings):
    return run_one({"builtin": table}, {"m": {"use": use}}, seed, workers=1, **{"splitter": "holdout"} | settings)


def as_earlier(experiment):
    """As earlier versions stored it."""
    models = {label: model | {"jackknife": {}} for label, model in experiment["models"].items()}
    return experiment | {"models": models, "digest": None}


@pytest.mark.parametrize(
    ("table", "guess", "metric"),
    [
        ("breast_cancer", "majority", "accuracy"),
        ("breast_cancer", "majority", "roc_auc"),
        ("iris", "majority", "log_loss"),
        ("diabetes", "mean", "rmse"),
        ("diabetes", "mean", "r2"),
    ],
)
def test_on_one_fold_a_wrecked_model_fails_and_another_seed_passes(table, guess, metric):
    old, reseeded = (holdout(table, "linear", seed, metrics=metric) for seed in (0, 1))
    wrecked = holdout(table, guess, metrics=metric)
    for before, stored in ((old, dict), (as_earlier(old), dict), (as_earlier(old), as_earlier)):
        assert [change.outcome for change in changes(before, stored(wrecked)).changed] == ["worse"]
        assert [change.outcome for change in changes(stored(wrecked), before).changed] == ["better"]
        assert [change.outcome for change in changes(before, stored(reseeded)).changed] in ([], ["undecided"])


def test_a_wrecked_model_fails_under_another_seed_too():
    assert changes(holdout("wine", "linear"), holdout("wine", "majority", seed=1)).worse


def test_errors_that_rise_on_every_fold_of_two_small_tables_fail():
    """Neither table has the rows to show it alone."""
    old = run_one({"builtin": "iris"}, {"linear": {}}, metrics="accuracy", workers=1)
    shift(new := copy.deepcopy(old), "accuracy", [-0.02, -0.02, -0.06])
    new["models"]["linear"]["jackknife"] = {}
    assert not changes(old, new).worse
    assert len(compare_runs(*(ResultsRecord(**results_of(a=run, b=run)) for run in (old, new))).worse) == 2


@pytest.mark.parametrize("other", [{"rows": 151}, {"digest": "of other targets"}, {"settings": {}}])
def test_runs_on_other_rows_or_with_another_splitter_are_not_compared(compare, new, other):
    ending = compare(iris=new | other | {"folds": [fold | {"digest": "another"} for fold in new["folds"]]})
    assert ending.status == 2
    assert "no fold in common" in ending.out
    assert "no score can be compared" in ending.err


@pytest.mark.parametrize(
    ("by", "flags", "status"),
    [
        (-0.01, ["--tolerance", 0.005], 1),
        (-0.1, ["--tolerance", 0.2], 0),
        (0.01, ["--tolerance", 0], 0),
        (0, ["--exact"], 0),
        (1e-9, ["--exact"], 1),
        (0, ["--tolerance", "nan"], 2),
        (0, ["--tolerance", -1], 2),
        (0, ["--tolerance", 0, "--exact"], 2),
    ],
)
def test_a_tolerance_or_exactness_replaces_the_tests(compare, new, by, flags, status):
    shift(new, "accuracy", by)
    assert compare(*flags, iris=new).status == status


def test_exactness_asks_for_every_old_score_defined_or_not(command, compare, new):
    assert compare("--exact", iris=new, added=new).status == 0
    assert command("compare", "new.json", "old.json", "--exact").status == 1
    new["models"]["linear"]["test"]["log_loss"]["folds"][0] = None
    assert compare("--exact", iris=new).status == 1
    assert command("compare", "new.json", "new.json", "--exact").status == 0


def test_what_only_one_run_has_is_named(compare, new):
    new["models"]["extra"] = new["models"]["linear"]
    new["models"]["linear"]["test"]["log_loss"]["folds"] = [None] * 5
    ending = compare(iris=new, wine=new)
    assert ending.status == 0
    assert "the experiment wine is only in the new run" in ending.out
    assert "the model extra is only in the new run" in ending.out
    assert "the log_loss of linear is not defined in both runs" in ending.out


def test_an_experiment_that_now_fails_closes_the_gate(compare):
    ending = compare(failures={"iris": "out of ideas"})
    assert ending.status == 1
    assert "iris failed in the new run" in ending.out


def test_a_missing_run_is_a_usage_error(command):
    ending = command("compare", "nowhere", ".")
    assert ending.status == 2
    assert "cannot read nowhere" in ending.err


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(st.data())
def test_damaged_results_never_give_a_traceback(compare, experiment, data):
    new = copy.deepcopy(experiment)
    holder, key = new, data.draw(st.sampled_from(["models", "folds", "settings", "higher_is_better"]))
    while isinstance(inner := holder[key], dict | list) and inner and data.draw(st.integers(0, 5)):
        holder, key = inner, data.draw(st.sampled_from(list(inner) if isinstance(inner, dict) else range(len(inner))))
    holder[key] = data.draw(st.sampled_from([None, 0, -1, 1e30, "text", [], {}]))
    ending = compare(iris=new)
    assert "Scores:" in ending.out or (ending.status == 2 and "new.json is damaged" in ending.err)
