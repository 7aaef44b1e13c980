import numpy as np
import pandas as pd
import pytest

import evoframe
from evoframe import EvolvedClassifier, UsageError
from evoframe.api import Outcome
from evoframe.evaluation.thresholds import ThresholdGoal, choose_threshold
from evoframe.preparation.target import Target
from tests.samples import QUICK, run_one, write_table


def patients(rows, seed=0):
    rng = np.random.default_rng(seed)
    is_sick = rng.random(rows) < 0.2
    level = (rng.normal(size=rows) + 1.5 * is_sick).round(4)
    return pd.DataFrame({"level": level, "state": np.where(is_sick, "sick", "well")})


def held_out(scores, is_positive):
    return [Outcome(np.asarray(is_positive, int), np.zeros(1), np.column_stack([1 - scores, scores]), positive=1)]


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("threshold", [0, 1e-20, 0.1, 0.3, 0.5, 0.7, 1])
def test_a_tie_goes_to_the_positive_class(positive, threshold):
    target = Target(task="classification", names=("y",), classes=("a", "b")).with_threshold(threshold, "ab"[positive])
    given = np.array([0, threshold * (1 - 1e-7), threshold, 1])
    predicted, _ = target.decode(np.column_stack([1 - given, given])[:, :: 1 if positive else -1])
    assert (predicted == positive).tolist() == (given >= threshold).tolist()


@pytest.mark.parametrize(
    ("goal", "threshold", "is_doubted"),
    [
        ({"recall": 0.6}, 0.55, False),  # 3 of the 4 rows and one more
        ({"recall": 0.7}, 0.25, False),
        ({"recall": 0.9}, 0.25, True),
        ({"precision": 0.6}, 0.55, False),
        ({"precision": 0.5}, 0.25, False),
        ({"precision": 0.9}, 0.75, True),
    ],
)
def test_worked_goals(goal, threshold, is_doubted):
    settled = choose_threshold(ThresholdGoal(**goal), held_out(np.arange(1, 10) / 10, [0, 0, 1, 0, 0, 1, 0, 1, 1]))
    assert (settled.threshold, bool(settled.notice)) == (pytest.approx(threshold), is_doubted)


def test_a_goal_for_recall_holds_on_new_rows():
    rng = np.random.default_rng(0)
    thresholds = [
        choose_threshold(ThresholdGoal(recall=0.9), held_out(rng.random(25), np.ones(25))).threshold for _ in range(400)
    ]
    assert 0.9 < 1 - np.mean(thresholds) < 0.96


def test_without_a_positive_row_it_says_so():
    assert choose_threshold(ThresholdGoal(recall=0.9), held_out(np.array([0.1]), [0])) == choose_threshold(
        ThresholdGoal(recall=0.9), []
    )
    assert "0.5 stands in" in choose_threshold(ThresholdGoal(recall=0.9), []).notice


def test_folds_and_saved_models_decide_by_the_recorded_threshold(tmp_path):
    models = {"linear": {}, "fixed": {"use": "linear", "threshold": 0.3}, "evolved": {**QUICK, "teacher": False}}
    experiment = {"data": write_table(tmp_path, "state", patients(600)), "models": models, "metrics": ["recall"]}
    experiment |= {"threshold": {"recall": 0.9, "folds": 2}, "splitter": {"use": "kfold", "k": 2}}
    results = evoframe.run({"experiments": {"one": experiment}})
    records = results.to_dict()["experiments"]["one"]["models"]
    for (label, fold), rows in results.predictions("one").groupby(["model", "fold"]):
        threshold = records[label]["fits"][fold - 1]["threshold"]
        assert np.array_equal(rows.prediction == "sick", rows.probability_sick >= threshold)
    for label, record in records.items():
        rows = results.model("one", label).predict(patients(500, seed=1))
        assert np.array_equal(rows.prediction == "sick", rows.probability_sick >= record["final"]["fit"]["threshold"])
    assert records["fixed"]["final"]["fit"]["threshold"] == 0.3
    assert records["fixed"]["test"]["recall"]["mean"] < 0.8 < 0.85 < records["linear"]["test"]["recall"]["mean"]
    assert records["evolved"]["fits"][0]["trainings"] > records["evolved"]["searches"][0]["trainings"]


def test_test_rows_do_not_move_the_threshold(tmp_path):
    def threshold(table):
        data = write_table(tmp_path, "state", table.assign(part=["train", "test"] * 150)) | {"positive": "sick"}
        splitter = {"use": "predefined", "column": "part", "test": "test"}
        record = run_one(data, {"linear": {}}, splitter=splitter, threshold={"recall": 0.9})
        return record["models"]["linear"]["fits"][0]["threshold"]

    table, other = patients(300), patients(300, seed=1)
    assert threshold(table) == threshold(pd.concat([table[::2], other[1::2]]).sort_index()) != threshold(other)


@pytest.mark.parametrize(
    ("target", "settings", "message"),
    [
        ("ring", {"threshold": 95}, "one.threshold\n.*between 0 and 1"),
        ("ring", {"threshold": {"recal": 0.9}}, 'Did you mean "recall"'),
        ("ring", {"threshold": {"recall": 95}}, "threshold.recall\n.*less than or equal to 1"),
        ("ring", {"threshold": {"recall": 0.9, "precision": 0.9}}, "either `recall` or `precision`"),
        ("ring", {"threshold": 0.2, "metrics": {"use": "cost", "decide": True}}, "already decide"),
        ("amount", {"threshold": 0.2}, "needs two classes, but the task is regression"),
    ],
)
def test_mistakes_are_named(target, settings, message, tmp_path):
    with pytest.raises(UsageError, match=message):
        run_one(write_table(tmp_path, target), {"linear": {}}, **settings)


def test_an_estimator_settles_and_saves_its_threshold(tmp_path):
    table, new = patients(1000), patients(3000, seed=1)
    fitted = EvolvedClassifier(threshold={"recall": 0.9}, pos_label="sick", options={"use": "linear"}, random_state=0)
    predicted = fitted.fit(table[["level"]], table.state).predict(new[["level"]])
    assert np.array_equal(predicted == "sick", fitted.predict_proba(new[["level"]])[:, 0] >= fitted.threshold_)
    assert np.mean(predicted[new.state == "sick"] == "sick") == pytest.approx(0.9, abs=0.05)
    fitted.save(tmp_path / "m.json")
    assert evoframe.load(tmp_path / "m.json").predict(new).prediction.tolist() == predicted.tolist()
    with pytest.raises(UsageError, match="`pos_label` is 'ill'"):
        fitted.set_params(pos_label="ill").fit(table[["level"]], table.state)
