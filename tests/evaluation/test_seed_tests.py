import json

import numpy as np
import pytest
from scipy import stats

from evoframe.evaluation.seed_tests import effect_size, rank_test
from tests.report.reading import Page
from tests.samples import run_one, write_table

FILE = """
[experiments.one]
data = { path = "table.csv", target = "amount" }
splitter = { use = "time_series", k = 2 }
repeats = 6
final = false
metrics = ["rmse", "r2"]
models = { short = { use = "mlp", hidden = [6], epochs = 2 }, long = { use = "mlp", hidden = [6], epochs = 150 } }
"""


def test_a_worked_effect_size():
    assert effect_size(np.array([1, 3, 5]), np.array([2, 3])) == pytest.approx(3.5 / 6)


@pytest.mark.parametrize("spread", [1, 0.01, 0])
def test_equally_good_models_rarely_differ_even_if_no_seed_changes_one(spread):
    draws = np.random.default_rng(0).normal(size=(300, 2, 20))
    assert 0 < np.mean([rank_test(a, spread * b) < 0.05 for a, b in draws]) <= 0.07


def test_equal_scores_do_not_differ():
    assert rank_test(np.ones(9), np.ones(9)) == 1


def test_the_seeds_of_a_fixed_split_are_compared_in_the_results_the_terminal_and_the_page(
    command, tmp_path, monkeypatch
):
    monkeypatch.setattr("evoframe.report.gallery.Gallery.draw", lambda *_, **__: None)
    write_table(tmp_path, "amount")
    (tmp_path / "seeds.toml").write_text(FILE)
    out, folder = command("run", "seeds.toml", "--workers", 1).out, tmp_path / "runs/seeds"
    experiment = json.loads((folder / "results.json").read_text())["experiments"]["one"]
    short, long = (np.reshape(m["test"]["rmse"]["folds"], (6, 2)).mean(1) for m in experiment["models"].values())
    twin, (by_rmse, by_r2) = stats.mannwhitneyu(long, short), experiment["seed_comparisons"]
    assert (by_rmse["p"], by_rmse["a12"]) == pytest.approx((twin.pvalue, twin.statistic / 36))
    assert by_rmse["medians"] == pytest.approx([np.median(short), np.median(long)])
    assert (by_rmse["outcome"], by_r2["outcome"], by_rmse["holds_for"]) == ("worse", "worse", "this split only")
    for text in (out, Page(folder).text):
        assert "On this split only, over 6 seeds, it is better than short (A12 = 1.00, p = 0.002)." in text


def test_repeats_that_split_anew_are_no_seeds_of_one_split(tmp_path):
    assert not run_one(write_table(tmp_path, "amount"), {"mean": {}, "linear": {}}, repeats=3)["seed_comparisons"]
