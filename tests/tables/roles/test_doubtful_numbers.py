"""Numbers that may not be what they seem stop a run, and the message's settings let it go on."""

import numpy as np
import pandas as pd
import pytest

from evoframe import EvolvedRegressor, UsageError
from tests.tables.test_advice import settings_in

RNG = np.random.default_rng(0)
WARMTH, NOISE = RNG.uniform(5, 35, 60).round(1), RNG.normal(size=60).round(2)


def csv(x, name="x"):
    return pd.DataFrame({name: x, "other": NOISE, "y": np.arange(60) + NOISE}).to_csv(index=False)


def settings_that_settle(load, content, cause):
    with pytest.raises(UsageError, match=cause) as caught:
        load(content, target="y")
    return settings_in(str(caught.value))


@pytest.mark.parametrize(
    ("values", "code", "rows"),
    [(WARMTH, code, 1) for code in (-9999, -99, 999, -999.25, -32768, 1e20, 9.96921e36)]
    + [(WARMTH * 200, -999, 1), (WARMTH, -200, 2), (NOISE > 0, 99, 5)],
)
def test_a_code_for_a_gap(load, values, code, rows):
    content = csv([code] * rows + [*values[rows:].astype(float)])
    as_gap, as_value = settings_that_settle(load, content, "lies far from the other values")
    assert load(content, target="y", **as_gap).inputs[0].missing.sum() == rows
    assert load(content, target="y", **as_value).inputs[0].values[0] == pytest.approx(code)


@pytest.mark.parametrize(
    "values", [[99, *WARMTH[1:] * 2], [0, 0, *WARMTH[2:] + 2000], [5000, *WARMTH[1:]], [0, 999] * 30]
)
def test_values_that_are_only_large_or_zero_are_no_codes(load, values):
    assert load(csv(values), target="y").inputs[0].values.tolist() == pytest.approx(values)


def test_an_estimator_warns_of_a_code():
    with pytest.warns(UserWarning, match='"y0", -9999 .* replace it with NaN'):
        EvolvedRegressor(options={"use": "linear"}).fit(NOISE[:, None], [-9999, *WARMTH[1:]])


@pytest.mark.parametrize(
    ("name", "values"), [("Reynolds number", RNG.choice(90_000, 60, replace=False)), ("temperature", range(20, 80))]
)
def test_a_measurement_is_not_dropped_as_an_identifier(load, name, values):
    dropped, kept = settings_that_settle(load, content := csv(values, name), "identifiers or measurements")
    assert load(content, target="y", **dropped).left_out == {name: "dropped"}
    assert load(content, target="y", **kept).inputs[0].name == name


def test_numbers_that_count_the_rows_in_any_order_are_an_identifier(load):
    assert load(csv(RNG.permutation(60), "Order no"), target="y").left_out == {"Order no": "identifier"}


@pytest.mark.parametrize("dressed", ["<{}", "≥ {}", "{} p", "{}*", "{}[1]", "{} ± 0.3", "{}K", "USD {}", "{} m2"])
@pytest.mark.parametrize("rows", [10, 45])
def test_numbers_that_are_partly_dressed_up_are_neither_labels_nor_taken_bare(load, dressed, rows):
    with pytest.raises(UsageError, match='column "x"'):
        load(csv([*map(dressed.format, WARMTH[:rows]), *WARMTH[rows:]]), target="y")


def test_measurements_with_many_words_for_no_result_are_no_labels(load):
    with pytest.raises(UsageError, match='"ND" is not a number'):
        load(csv([*["ND", "trace", "BDL", "n.d.", "<LOD"] * 7, *WARMTH[35:]]), target="y")
