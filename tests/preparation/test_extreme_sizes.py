"""Numbers near the ends of what a float can hold."""

import numpy as np
import pandas as pd
import pytest

from evoframe import EvolvedRegressor, UsageError
from evoframe.tables.builder import table_from_frame
from evoframe.tables.options import DataOptions
from evoframe.tables.roles.assignment import assign_roles

X = np.linspace(-1, 1.5, 40)


def fitted(x, y, normalizer="z_score"):
    options = {"use": "linear", "ridge": 1e-6, "normalizer": normalizer}
    return EvolvedRegressor(options=options).fit(x[:, None], y).predict(x[:, None])


@pytest.mark.parametrize("normalizer", ["robust", "bins", "clipped_bins", "min_max", "z_score", "quantile"])
@pytest.mark.parametrize("size", [1e-310, 1e-200, 1e200, 1e308])
def test_an_inputs_size_does_not_change_what_is_learnt(size, normalizer):
    with pytest.warns(UserWarning, match='In column "x0", numbers (reach|are below)'):
        assert fitted(X * size, X, normalizer) == pytest.approx(fitted(X, X, normalizer), abs=1e-3)


def test_one_huge_value_is_announced_and_does_not_flatten_the_others():
    with pytest.warns(UserWarning, match=r"reach 1e\+300.*clipped"):
        predicted = fitted(np.append(X, 1e300), np.append(X, 4), "robust")
    assert np.corrcoef(predicted[:-1], X)[0, 1] > 0.99


@pytest.mark.parametrize("size", [1e-310, 1e-200, 1e300])
def test_an_estimator_learns_a_target_of_any_size(size):
    assert fitted(X, X * size) / size == pytest.approx(X, abs=1e-3)


@pytest.mark.parametrize(("size", "message"), [(1e-200, "too little to score"), (1e200, "too large to score")])
def test_a_run_refuses_a_target_whose_errors_cannot_be_squared(size, message):
    options = DataOptions(path="", target="y")
    with pytest.raises(UsageError, match=message):
        assign_roles(table_from_frame(pd.DataFrame({"x": X, "y": X * size}), options), options)
