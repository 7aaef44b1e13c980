import numpy as np
import pytest

from evoframe.api import Outcome
from evoframe.evaluation.dependence import Evidence
from evoframe.evaluation.jackknife import jackknife, row_keys, standard_error
from evoframe_plugins.metrics.regression import Mae


def changes(errors, rows, clusters=None):
    evidence = Evidence(np.ones(len(rows), bool), [rows if clusters is None else clusters])
    outcome = Outcome(errors[rows, None], np.zeros((len(rows), 1)))
    return jackknife([Mae()], outcome, row_keys(rows, evidence))["mae"]


@pytest.mark.parametrize(("count", "times"), [(200, 1), (200, 5), (3000, 1)])
def test_it_is_the_standard_error_of_a_mean_however_often_a_row_is_tested_or_few_are_sampled(count, times, monkeypatch):
    monkeypatch.setattr("evoframe.evaluation.jackknife._MOST_CELLS", 1000)
    tables, rows = np.random.default_rng(0).exponential(size=(30, count)), np.tile(np.arange(count), times)
    assert np.mean([standard_error(changes(errors, rows)) for errors in tables]) == pytest.approx(count**-0.5, rel=0.1)


def test_rows_pair_whatever_their_order_and_their_groups_numbers():
    errors, rows = np.random.default_rng(0).exponential(size=200), np.arange(200)
    first, second = changes(errors, rows, rows // 4), changes(errors + 1, rows[::-1], rows // 4)
    assert standard_error(first, second) < 1e-3 * standard_error(first)


def test_stored_results_keep_their_batches():
    rows = np.arange(5)
    assert (row_keys(rows, Evidence(rows >= 0, [rows])) % np.uint64(20)).tolist() == [9, 10, 16, 12, 12]
