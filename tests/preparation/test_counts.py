"""Rows that are summed up, with counts as weights, train as the single rows would."""

import numpy as np
import pandas as pd
import pytest

from evoframe import EvolvedClassifier, EvolvedRegressor
from tests.samples import run_one

RATES = {("no", "f"): 0.05, ("no", "m"): 0.2, ("yes", "f"): 0.7, ("yes", "m"): 0.95}
CELLS = pd.DataFrame(list(RATES), columns=["smoker", "sex"])
TABLE = CELLS.loc[CELLS.index.repeat(2)].reset_index(drop=True)
ILL, SHARES = np.tile([0, 1], 4), np.ravel([(1 - rate, rate) for rate in RATES.values()])
LINEAR = {"use": "linear"}
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize(("options", "patients"), [({}, 200), (LINEAR, 200), (LINEAR, 2e8)])
def test_the_probabilities_are_the_rates(options, patients):
    model = EvolvedClassifier(options=options, random_state=0, n_jobs=1)
    model.fit(TABLE, ILL, sample_weight=(SHARES * patients).round())
    assert model.predict_proba(CELLS)[:, 1] == pytest.approx(list(RATES.values()), abs=0.04)


def test_counts_give_the_model_of_the_single_rows():
    counts = (SHARES * 20).round().astype(int)
    summed = EvolvedClassifier(options=LINEAR).fit(TABLE, ILL, sample_weight=counts)
    single = EvolvedClassifier(options=LINEAR).fit(TABLE.loc[TABLE.index.repeat(counts)], ILL.repeat(counts))
    assert summed.predict_proba(CELLS) == pytest.approx(single.predict_proba(CELLS), abs=1e-5)


def test_outcomes_that_no_row_has_may_be_left_out():
    doses = np.array([[0.0], [1], [1], [2]])
    model = EvolvedClassifier(options=LINEAR | {"ridge": 0.01}).fit(
        doses, [0, 0, 1, 1], sample_weight=[100, 70, 30, 80]
    )
    assert model.predict_proba([[0.0], [1], [2]])[:, 1] == pytest.approx([0, 0.3, 1], abs=0.05)


def test_means_with_counts_are_not_shrunk():
    model = EvolvedRegressor(options=LINEAR).fit(CELLS, [1.0, 2.0, 5.0, 6.0], sample_weight=[90, 200, 150, 300])
    assert model.predict(CELLS) == pytest.approx([1, 2, 5, 6], abs=0.03)


def towns(count):
    rates = np.random.default_rng(0).uniform(0.1, 0.9, count).round(2)
    table = pd.DataFrame({"town": np.repeat([f"t{n}" for n in range(count)], 2), "ill": np.tile([0, 1], count)})
    return table.assign(people=(100 * np.column_stack([1 - rates, rates])).round().ravel()), rates


def test_a_levels_number_is_learnt_from_counts():
    table, rates = towns(40)
    model = EvolvedClassifier(options=LINEAR | {"encoder": "target"}).fit(table[["town"]], table.ill, table.people)
    assert model.predict_proba(table[["town"]][::2])[:, 1] == pytest.approx(rates, abs=0.05)


def test_a_surveys_weights_are_no_counts():
    rng = np.random.default_rng(0)
    x, weights = rng.normal(size=(60, 8)), rng.integers(100, 900, 60)
    y = x[:, 0] > 0
    x[:2], y[:2] = x[2:4], ~y[2:4]  # A few equal inputs with other classes do not make a summed-up table.
    first, second = (EvolvedClassifier(options=LINEAR).fit(x, y, own) for own in (weights, weights / 7))
    assert first.predict_proba(x) == pytest.approx(second.predict_proba(x), abs=1e-4)


def test_the_classes_of_one_combination_are_tested_together():
    table, _ = towns(40)
    data = {"frame": table, "target": "ill", "weight": "people", "nominal": ["town"]}
    record = run_one(data, {"linear": {"encoder": "one_hot"}}, workers=1)["models"]["linear"]
    assert record["test"]["log_loss"]["mean"] < 0.75
