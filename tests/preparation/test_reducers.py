import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

from tests.samples import run_one, write_table


def noise(rows=200, columns=6):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(rows, columns)).round(4)).add_prefix("x")


def test_pca_agrees_with_scikit_learn_fitted_without_the_test_rows(prepared):
    table = noise() * [5, 3, 1, 1, 1, 1]
    inputs = prepared(table, 'normalizer = "none"\nreducer = { use = "pca", components = 2 }', tested=50)
    assert list(inputs) == ["component 1", "component 2"]
    assert pd.DataFrame(inputs).to_numpy() == pytest.approx(PCA(2).fit(table[:150]).transform(table), abs=1e-4)


def test_pca_keeps_a_share_of_the_variance(prepared):
    table = noise() * [10, 10, 10, 1, 1, 1]
    assert len(prepared(table, 'normalizer = "none"\nreducer = "pca"')) == 3
    assert len(prepared(table, 'normalizer = "none"\nreducer = { use = "pca", variance = 1 }')) == 6


@pytest.mark.parametrize("target", [lambda t: t.x1**2 + t.x4, lambda t: t.x1**2 + t.x4 > 1], ids=["number", "class"])
def test_select_keeps_the_informative_inputs_also_if_they_are_not_linear(prepared, target):
    table = noise(600).assign(y=target)
    inputs = prepared(table, 'normalizer = "none"\nreducer = { use = "select", inputs = 2 }')
    assert inputs == {"x1": pytest.approx(table.x1.tolist()), "x4": pytest.approx(table.x4.tolist())}


@pytest.mark.parametrize("reducer", ['{ use = "pca", components = 50 }', '"pca"', '{ use = "select", inputs = 50 }'])
@pytest.mark.parametrize("values", [[1.5, 2.5, 0.5, 7], [1.5, 1.5, 1.5, 7]])
def test_a_reducer_takes_fewer_inputs_than_it_is_to_keep(prepared, reducer, values):
    (kept,) = prepared({"x": values}, f"reducer = {reducer}").values()
    assert np.isfinite(kept).all()


def test_a_reducer_is_suggested_at_100_inputs(tmp_path):
    def suggested(columns, **settings):
        data = write_table(tmp_path, "y", noise(30, columns).assign(y=["a", "b"] * 15))
        notices = run_one(data, {"majority": {}}, splitter="holdout", **settings)["data"]["notices"]
        return any("A reducer may help" in notice for notice in notices)

    assert (suggested(99), suggested(100), suggested(100, reducer="pca")) == (False, True, False)


def test_dropped_columns_are_not_inputs(prepared):
    assert list(prepared(noise(10, 3), data=', drop = ["x1"]')) == ["x0", "x2"]
