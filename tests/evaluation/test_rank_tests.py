import numpy as np
import pytest

import evoframe
from evoframe.evaluation.rank_tests import ranking
from tests.samples import mixed_table, write_table


def ranked(gains, baseline=None):
    gains = np.array(gains, float)
    return ranking([f"table {row}" for row in range(len(gains))], list("abc"[: gains.shape[1]]), gains, baseline)


def test_two_models_get_wilcoxons_test_alone():
    # One loss, the smallest of 8 differences: 2 of the 256 patterns of signs are as extreme, on each side.
    result = ranked([[1, 1 - lead] for lead in (-0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.08)])
    (test,) = result.tests
    assert (result.friedman_p, result.mean_ranks) == (None, {"a": 9 / 8, "b": 15 / 8})
    assert (test.wins, test.losses, test.p, test.outcome) == (7, 1, pytest.approx(4 / 256), "better")
    assert result.text == "Over 8 experiments, a is better than b."


def test_three_models_get_friedmans_test_then_holms_correction():
    gains = [[1, 0.9 - row / 100, 0.5 - row / 100] for row in range(8)]
    result = ranked(gains)
    assert result.mean_ranks == {"a": 1, "b": 2, "c": 3}
    assert result.friedman_p == pytest.approx(np.exp(-16 / 2))  # chi-square is 16, with 2 degrees of freedom
    assert [test.p for test in result.tests] == pytest.approx([3 * 2 / 256] * 3)
    against = ranked(gains, baseline="b").tests
    assert [(test.model, test.p, test.outcome) for test in against] == [
        ("a", 4 / 256, "better"),
        ("c", 4 / 256, "worse"),
    ]


def test_no_pair_is_decided_unless_friedman_finds_a_difference():
    # a always beats b by a hair, but c is as often first as last.
    result = ranked([[0.5, 0.49 - row / 1000, row % 2] for row in range(8)])
    assert result.tests[0].p < 0.05 < result.friedman_p
    assert {test.outcome for test in result.tests} == {"undecided"}


def test_a_tables_units_do_not_count():
    gains = -np.random.default_rng(0).random((9, 3))
    assert ranked(gains * 2.0 ** np.arange(0, 90, 10)[:, None]) == ranked(gains)


def test_few_tables_or_only_ties_are_too_little_evidence():
    assert "need 6 experiments to show a difference, and have 5" in ranked([[1, 0]] * 5).text
    ties = ranked(np.zeros((8, 3)))
    assert (ties.friedman_p, ties.text) == (1, "Too little evidence of a difference over 8 experiments.")


def test_a_run_ranks_shared_labels_by_each_experiments_first_metric(tmp_path):
    data = write_table(tmp_path, "z", mixed_table()[["x", "y"]].assign(z=lambda rows: rows.x + rows.y))
    document = {
        "defaults": {"data": data, "splitter": "holdout", "final": False, "models": {"mean": {}, "linear": {}}},
        "experiments": {"low": {"metrics": "rmse"}, "high": {"metrics": "r2", "models": {"own": "linear"}}},
    }
    (result,) = evoframe.run(document, workers=1).to_dict()["rankings"]
    assert (result["experiments"], result["mean_ranks"]) == (["low", "high"], {"mean": 2, "linear": 1})
