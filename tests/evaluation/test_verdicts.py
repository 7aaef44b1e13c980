import numpy as np
import pytest

from evoframe.evaluation.verdicts import classifier_verdict, clustering_verdict, regressor_verdict
from tests.samples import mixed_table, run_one, write_table

ACTUAL = np.repeat([0, 1, 3], [60, 20, 10])  # Class 2 is absent, so chance is a third.


def hitting(hits):
    return np.where(np.arange(90) < hits, ACTUAL, 2)


@pytest.mark.parametrize(
    ("hits", "beats", "text"),
    [
        (30, (False, False), "Accuracy 33.3% does not beat chance (33.3%) or the majority class (66.7%)."),
        (31, (True, False), "Accuracy 34.4% beats chance (33.3%) but does not beat the majority class (66.7%)."),
        (60, (True, False), "does not beat the majority class"),
        (61, (True, True), "and the majority class (66.7%), but by no more than luck could."),
        (80, (True, True), "Accuracy 88.9% beats chance (33.3%) and the majority class (66.7%)."),
    ],
)
def test_a_classifier_must_beat_chance_and_the_majority(hits, beats, text):
    verdict = classifier_verdict(ACTUAL, hitting(hits), 90)
    assert (verdict.beats_chance, verdict.beats_majority) == beats
    assert text in verdict.text


def test_testing_rows_again_is_no_more_evidence():
    assert "luck" in classifier_verdict(np.tile(ACTUAL, 50), np.tile(hitting(63), 50), 90).text


def test_a_regressor_must_beat_the_training_mean_with_every_target_counting_equally():
    actual, means = np.array([[-1.0, -1000], [1, 1000]]), np.zeros((2, 2))
    assert (
        regressor_verdict(actual, actual / 2, means).text == "Beats the mean: its squared error is 25.0% of the mean's."
    )
    assert not regressor_verdict(actual, means, means).beats_mean
    assert not regressor_verdict(actual, actual * [-1, 1], means).beats_mean


def test_clusters_are_checked_against_the_labels_fold_by_fold():
    labels, folds = np.tile([0, 0, 0, 1, 1, 1], 2), np.repeat([0, 1], 6)
    assert "labels: 1.00" in clustering_verdict(labels, labels ^ folds, folds).text
    assert "6 groups cannot agree well with 2 labels" in clustering_verdict(labels, np.arange(12), folds).text
    assert "no labels" in clustering_verdict(np.full(12, -1), labels, folds).text


def test_a_verdict_needs_neither_a_baseline_nor_accuracy(tmp_path):
    data = write_table(tmp_path, "ring", mixed_table().assign(ring=["no", "no", "yes"] * 50))
    verdict = run_one(data, {"majority": {}}, metrics="confusion")["models"]["majority"]["verdict"]
    assert (verdict["beats_chance"], verdict["beats_majority"]) == (True, False)
