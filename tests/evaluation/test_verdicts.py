import numpy as np
import pandas as pd
import pytest

from evoframe.evaluation.dependence import Evidence
from evoframe.evaluation.verdicts import classifier_verdict, clustering_verdict, regressor_verdict
from tests.evaluation.simulation import CASES, NOISE, UNEQUAL, rates
from tests.samples import mixed_table, run_one, write_table

ACTUAL = np.repeat([0, 1, 3], [60, 20, 10])


def hitting(hits):
    return np.where(np.arange(90) < hits, ACTUAL, 2)


def rows(count, times=1):
    return Evidence(np.ones(count * times, bool), [np.tile(np.arange(count), times)])


@pytest.mark.parametrize(
    ("hits", "beats", "text"),
    [
        (6, (False, False), "Accuracy 6.7% does not beat the majority class (66.7%)."),
        (60, (True, False), "class (66.7%). It does beat its own predictions in random order (44.4%)."),
        (64, (True, False), "is above the majority class (66.7%), but by no more than luck could give."),
        (65, (True, True), "Accuracy 72.2% beats the majority class (66.7%)."),
    ],
)
def test_a_classifier_must_beat_chance_and_the_majority_by_more_than_luck(hits, beats, text):
    verdict = classifier_verdict(ACTUAL, hitting(hits), rows(90))
    assert (verdict.beats_chance, verdict.beats_majority) == beats
    assert text in verdict.text


def test_testing_rows_again_is_no_more_evidence():
    assert "luck" in classifier_verdict(np.tile(ACTUAL, 50), np.tile(hitting(63), 50), rows(90, 50)).text


def test_a_regressor_must_beat_the_training_mean_with_every_target_counting_equally():
    actual, means = np.tile([[-1.0, -1000], [1, 1000]], (5, 1)), np.zeros((10, 2))
    verdict = regressor_verdict(actual, actual / 2, means, rows(10))
    assert verdict.text == "Beats the mean: its squared error is 25.0% of the mean's."
    assert not regressor_verdict(actual, means, means, rows(10)).beats_mean
    assert not regressor_verdict(actual, actual * [-1, 1], means, rows(10)).beats_mean
    assert "luck" in regressor_verdict(actual, actual / 2, means, rows(2, 5)).text


def test_one_huge_target_does_not_hide_a_perfect_model():
    actual = np.append(np.arange(49.0), 1e6)[:, None]
    assert regressor_verdict(actual, actual, np.full_like(actual, actual.mean()), rows(50)).beats_mean


DEPENDENT = [title for title, case in CASES.items() if case.draw.__name__ != "independent"]


@pytest.mark.parametrize("title", DEPENDENT)
def test_rows_that_depend_on_each_other_do_not_make_noise_significant(title):
    """Few tables measure a rate roughly: a true 5% gives up to 10 of 100. The manual has the rates over many."""
    assert rates(CASES[title], True, NOISE, tables=100).max() <= 0.1


@pytest.mark.parametrize("title", ["`three_partition`", "`grouped`, 30 groups", "`time_series`, drifting rows"])
def test_a_real_effect_is_found(title):
    assert rates(CASES[title], False, UNEQUAL, tables=10)[0] >= 0.9


def test_a_run_counts_groups_and_not_rows(tmp_path):
    """Forty rows of each of six patients. The input tells the class, but with six patients that may be luck."""
    patient = np.arange(240) % 6
    table = pd.DataFrame({"patient": patient, "x": (patient < 2) + np.arange(240) / 1e3, "y": patient < 2})
    splitter = {"use": "grouped", "column": "patient", "k": 6}
    experiment = run_one(write_table(tmp_path, "y", table), {"linear": {}}, splitter=splitter, metrics="accuracy")
    verdict = experiment["models"]["linear"]["verdict"]
    assert not verdict["beats_majority"]
    assert "Accuracy 100.0%" in verdict["text"]
    assert "luck" in verdict["text"]


@pytest.mark.parametrize("target", [lambda noise: noise > 0, lambda noise: noise], ids=["classes", "numbers"])
def test_repeated_rows_are_neither_evidence_nor_a_leak(tmp_path, target):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 21)).round(3)).add_prefix("x")
    towns = [f"town {row}" for row in range(40)]
    table = pd.concat([table.assign(x0=target(table.x0), town=towns)] * 4)
    splitter = {"use": "kfold", "duplicates": "apart"}
    experiment = run_one(write_table(tmp_path, "x0", table), {"linear": {}}, splitter=splitter)
    assert "luck could give. 100% of the test rows are copies" in experiment["models"]["linear"]["verdict"]["text"]
    assert not [notice for notice in experiment["data"]["notices"] if "given away" in notice]
    assert min(fold["copy_factor"] for fold in experiment["folds"]) > 2


def test_rows_that_are_equal_by_coincidence_are_evidence(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).choice(["p", "q"], (100, 2)), columns=["a", "b"])
    data = write_table(tmp_path, "y", table.assign(y=(table.a == "p") & (table.b == "p")))
    experiment = run_one(data, {"linear": {}}, splitter={"use": "time_series", "k": 1})
    assert experiment["models"]["linear"]["verdict"]["beats_majority"]
    assert experiment["folds"][0]["copy_factor"] == 1
    assert not [notice for notice in experiment["data"]["notices"] if "cop" in notice]


def test_clusters_are_checked_against_the_labels_fold_by_fold():
    labels, folds = np.tile([0, 0, 0, 1, 1, 1], 2), np.repeat([0, 1], 6)
    assert "labels: 1.00" in clustering_verdict(labels, labels ^ folds, folds).text
    assert "6 groups cannot agree well with 2 labels" in clustering_verdict(labels, np.arange(12), folds).text
    assert "not their weights" in clustering_verdict(labels, labels, folds, is_weighted=True).text
    assert "no labels" in clustering_verdict(np.full(12, -1), labels, folds).text


def test_a_verdict_needs_neither_a_baseline_nor_accuracy(tmp_path):
    data = write_table(tmp_path, "ring", mixed_table().assign(ring=["no", "no", "yes"] * 50))
    verdict = run_one(data, {"majority": {}}, metrics="confusion")["models"]["majority"]["verdict"]
    assert (verdict["beats_chance"], verdict["beats_majority"]) == (False, False)
