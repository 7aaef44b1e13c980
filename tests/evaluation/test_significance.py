import numpy as np
import pytest
from scipy import stats

from evoframe.evaluation.significance import corrected_t_test, holm, overlap, pairs_to_compare
from evoframe.pipeline.experiment_record import fold_records
from evoframe.pipeline.folds import split
from evoframe_plugins.splitters import Holdout, KFold, ThreePartition, TimeSeries
from tests.evaluation import simulation
from tests.samples import mixed_table, run_one, write_table


def test_a_worked_corrected_t_test():
    # The differences 1, 2, 3 have mean 2 and variance 1, so the squared error is 1/3 + 2/3, and t is 2.
    test = corrected_t_test([1, 4, None, 3], [0, 2, 5, 0], ratio=2 / 3)
    assert (test.folds, test.mean, test.p) == pytest.approx((3, 2, 1 - 2 / 6**0.5))
    assert test.interval == pytest.approx((2 - 4.302653, 2 + 4.302653))


def test_the_scores_unit_does_not_count():
    assert corrected_t_test([1e300, 2e300, 3e300], [0, 0, 0], 2 / 3).p == pytest.approx(1 - 2 / 6**0.5)


def test_without_overlap_it_is_the_paired_t_test():
    a, b = np.random.default_rng(0).normal(size=(2, 10))
    test, twin = corrected_t_test(a, b, 0), stats.ttest_rel(a, b)
    assert (test.p, *test.interval) == pytest.approx((twin.pvalue, *twin.confidence_interval()))


def test_too_few_folds_or_no_variance_is_not_certainty():
    assert corrected_t_test([0.9], [0.1], 0.5).p is None
    assert corrected_t_test([1, 1, 1], [1, 1, 1], 0.5).p == 1
    assert corrected_t_test([0.3, 0.4, 0.8], [0.2, 0.3, 0.7], 0.5).p == 0.25


def test_folds_that_agree_give_no_interval_or_one_as_wide_as_the_rows_leave_it():
    assert corrected_t_test([1, 1, 1], [0.5, 0.5, 0.5], 0.5).interval is None
    assert corrected_t_test([1, 1, 1], [1, 1, 1], 0.5).interval is None
    close = corrected_t_test([1, 1, 1], [0.5, 0.5, 0.501], 0.5, rows=0.5)
    assert (*close.interval, close.p) == pytest.approx((-0.48, 1.48, 0.317), abs=0.001)


def test_holm():
    assert holm([0.01, 0.04, None, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, None, 0.09, 0.025, 0.9])
    assert holm([0.6, 0.7]) == [1, 1]


def test_all_pairs_are_compared_unless_there_is_a_baseline_or_a_crowd():
    assert pairs_to_compare("abc", None) == [("a", "b"), ("a", "c"), ("b", "c")]
    assert pairs_to_compare("abc", "b") == [("a", "b"), ("c", "b")]
    assert {against for _, against in pairs_to_compare("abcdefghijklm", None)} == {"a"}


def records(splitter, repeats=1, rows=90):
    dataset = simulation.dataset(np.arange(rows, dtype=float)[:, None], np.zeros(rows), None)
    splitting = split(dataset, splitter, repeats, 0)
    return [fold for _, fold in splitting.folds], fold_records(dataset, splitting.folds, splitting.originals)


@pytest.mark.parametrize(
    ("splitter", "repeats", "share"),
    [
        (KFold(), 1, 1 / 10 + 1 / 9),
        (KFold(), 3, 1 / 10 + 1 / 9),
        (KFold(k=30), 1, 1 / 30 + 1 / 9),
        (Holdout(test=0.2), 2, 1 / 2 + 1 / 4),
        (Holdout(test=0.2), 20, 1 / 5 + 1 / 4),
        (ThreePartition(), 1, 1 / 3 + 1),
        (TimeSeries(), 1, 1 / 5 + 1 / 3),
    ],
)
def test_folds_never_count_for_more_than_testing_each_row_once(splitter, repeats, share):
    folds, stored = records(splitter, repeats)
    assert 1 / len(folds) + overlap(stored) == pytest.approx(share)


@pytest.mark.parametrize(("splitter", "repeats"), [(ThreePartition(), 1), (ThreePartition(), 3), (KFold(), 3)])
def test_equal_models_differ_in_at_most_5_percent_of_tables_where_the_plain_test_fails(splitter, repeats):
    """Two lines, each through one of two equally informative inputs."""
    rng, (folds, stored), errors = np.random.default_rng(0), records(splitter, repeats), []
    inputs = rng.normal(size=(90, 1000, 2))  # [row, table, model]
    target = inputs.sum(2, keepdims=True) + rng.normal(size=(90, 1000, 1))
    for fold in folds:
        slopes = (inputs * target)[fold.train].sum(0) / (inputs[fold.train] ** 2).sum(0)
        errors.append(((slopes * inputs - target)[fold.test] ** 2).mean(0))
    corrected, plain = (
        np.mean([corrected_t_test(*table, ratio).p < 0.05 for table in np.transpose(errors, (1, 2, 0))])
        for ratio in (overlap(stored), 0)
    )
    assert 0 < corrected <= 0.05
    assert plain > 0.18


@pytest.mark.parametrize(
    ("splitter", "ratio"), [("three_partition", 1 + 1 / 3 - 1 / 12), ({"use": "kfold", "k": 5}, 1 / 4 + 1 / 5 - 1 / 10)]
)
def test_a_run_compares_with_its_splitters_ratio_and_holms_correction(tmp_path, splitter, ratio):
    table = mixed_table()[["x", "y"]].assign(z=lambda rows: rows.x + np.sin(9 * rows.y))
    models = {"mean": {}, "linear": {}, "stiff": {"use": "linear", "ridge": 3}}
    settings = {"splitter": splitter, "repeats": 2, "baseline": "linear", "metrics": ["rmse", "r2"]}
    experiment = run_one(write_table(tmp_path, "z", table), models, **settings)
    scores = {label: model["test"]["rmse"]["folds"] for label, model in experiment["models"].items()}
    tests = [corrected_t_test(scores[label], scores["linear"], ratio) for label in ("mean", "stiff")]
    found = experiment["comparisons"]
    assert [(c["metric"], c["model"], c["against"]) for c in found] == [
        (metric, label, "linear") for metric in ("rmse", "r2") for label in ("mean", "stiff")
    ]
    assert [c["p"] for c in found[:2]] == pytest.approx([2 * tests[0].p, tests[1].p])
    assert (found[0]["difference"], *found[0]["interval"]) == pytest.approx((tests[0].mean, *tests[0].interval))
    assert [c["outcome"] for c in found] == ["worse", "undecided"] * 2


def test_repeating_the_same_fold_adds_no_evidence(tmp_path):
    data = write_table(tmp_path, "amount")
    experiment = run_one(data, {"mean": {}, "linear": {}}, splitter={"use": "time_series", "k": 1}, repeats=8)
    assert {(c["folds"], c["p"], c["outcome"]) for c in experiment["comparisons"]} == {(1, None, "undecided")}
