"""New rows that differ from the training rows get the right answer, a warning or a refusal, by every way in."""

import io
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import evoframe

RNG = np.random.default_rng(0)
# For each column: its cells, and what each adds to the target. The first is the usual one, and adds nothing.
EFFECTS = {
    "code": {"A01": 0, "007": 10, "012": 20, "5": 30, "05": 40},
    "member": {"False": 0, "True": 10},
    "version": {"3.9": 0, "3.1": 10, "3.10": 20, "3.20": 30},
    "weight": {"50 kg": 0, "60 kg": 10, "80 kg": 30},
    "share": {"50%": 0, "10%": -40, "70%": 20},
    "day": {"2021-02-04": 0, "2021-02-14": 10, "2021-01-05": -30},
    "took": {f"{hours}:00:00": hours - 1 for hours in range(1, 13)},
    "flag": {"0": 0, "1": 10},
}
X = pd.DataFrame({name: RNG.choice(list(cells), 200) for name, cells in EFFECTS.items()})
X = X.astype({"version": "category"})
Y = sum(X[name].map(cells).astype(float) for name, cells in EFFECTS.items())
USUAL = {name: next(iter(cells)) for name, cells in EFFECTS.items()}


def heard(predict, rows):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        predictions = predict(rows)
    assert all(warning.filename == __file__ for warning in caught)
    return np.ravel(predictions)[0], [str(warning.message) for warning in caught]


@pytest.fixture(scope="module")
def estimator():
    with pytest.warns(UserWarning, match="In column"):
        return evoframe.EvolvedRegressor(options={"use": "linear", "ridge": 1e-6, "normalizer": "z_score"}).fit(X, Y)


@pytest.fixture(scope="module")
def path(estimator, tmp_path_factory):
    estimator.save(path := tmp_path_factory.mktemp("model") / "model.json")
    return path


@pytest.mark.parametrize(
    ("change", "expected", "warning"),
    [
        ({}, 0, None),
        ({"code": "B02"}, None, 'does not know "B02" (1 row)'),
        ({"code": "7"}, 10, '"7" is read as "007"'),
        ({"code": "a01"}, 0, None),
        ({"weight": "70"}, 20, 'taken to be in "kg"'),
        ({"day": "2121-02-04"}, None, "far outside the training range, 2021-01-05 to 2021-02-14"),
        ({"code": "05"}, 40, None),
        ({"code": "5"}, 30, None),
        ({"code": ""}, None, "had no gaps"),
        ({"member": "1"}, 10, None),
        ({"member": "TRUE"}, 10, None),
        ({"flag": "True"}, 10, None),
        ({"version": "3.1"}, 10, None),
        ({"version": "3.10"}, 20, None),
        ({"version": "3.20"}, 30, None),
        ({"version": "3.2"}, 30, '"3.2" is read as "3.20"'),
        ({"weight": "70kg"}, 20, None),
        ({"weight": "50000 kg"}, None, "far outside the training range, 50 to 80"),
        ({"weight": "0.06 kg"}, None, "far outside the training range"),
        ({"day": "44241"}, 10, "spreadsheet serials"),
        ({"took": "2h 30m"}, 1.5, None),
        ({"took": "90 min"}, 0.5, None),
    ],
)
def test_the_command_the_model_and_the_estimator_agree(change, expected, warning, estimator, path, command):
    rows = pd.DataFrame([USUAL | change])
    rows.to_csv("new.csv", index=False)
    done = command("predict", str(path), "new.csv")
    answer, notices = pd.read_csv(io.StringIO(done.out))["prediction"][0], done.err.splitlines()
    assert (
        heard(estimator.predict, rows) == heard(evoframe.load(path).predict, rows) == (pytest.approx(answer), notices)
    )
    assert warning in done.err if warning else not notices
    assert expected is None or answer == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("change", "expected", "warning"),
    [
        ({"code": 7}, 10, None),
        ({"code": 12.0}, 20, None),
        ({"member": 1}, 10, None),
        ({"member": True}, 10, None),
        ({"version": 3.2}, 30, None),
        ({"took": pd.Timedelta(hours=3)}, 2, None),
        ({"day": 44241}, 10, "spreadsheet serials"),
    ],
)
def test_cells_that_pandas_has_typed(change, expected, warning, estimator):
    answer, notices = heard(estimator.predict, pd.DataFrame([USUAL | change]))
    assert answer == pytest.approx(expected, abs=0.01)
    assert warning in notices[0] if warning else not notices


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        ({"code": 7}, 'does not know "7" (1 row). It knows "007"'),
        ({"member": 1}, 'It knows "true"'),
        ({"weight": "110 lb"}, 'in "lb". Check that the training rows had this unit'),
        ({"weight": 50_000}, "far from a usual training value"),
        ({"day": 44241}, "spreadsheet serials"),
    ],
)
def test_a_model_without_profiles_still_warns(change, warning, path):
    model = evoframe.load(path)
    older = replace(model, preparation=model.preparation.model_copy(update={"profiles": {}}))
    assert any(warning in notice for notice in heard(older.predict, pd.DataFrame([USUAL | change]))[1])


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        (["50 kg", "110 lb"], 'line 3, column "weight": "110 lb" is in "lb"'),
        (["50 kg", "60 kg", "70"], '"70", are taken to'),
    ],
)
def test_units_that_differ_within_the_new_rows(weights, message, path, command):
    pd.DataFrame([USUAL | {"weight": weight} for weight in weights]).to_csv("new.csv", index=False)
    assert message in command("predict", str(path), "new.csv").err


def test_a_level_that_the_encoder_lumped_is_neither_unknown_nor_taken_for_another():
    rows = pd.DataFrame({"code": pd.Categorical(["007"] * 6 + ["7"] * 2)})
    options = {"use": "linear", "ridge": 1e-6, "encoder": {"use": "one_hot", "max_levels": 1}}
    fitted = evoframe.EvolvedRegressor(options=options).fit(rows, [1] * 6 + [5] * 2)
    assert heard(fitted.predict, rows.tail(1)) == (pytest.approx(5, abs=0.01), [])


def test_zero_is_no_sign_of_a_smaller_unit():
    fitted = evoframe.EvolvedRegressor(options={"use": "linear"}).fit(pd.DataFrame({"x": [10, 20, 40]}), [1, 2, 4])
    assert [len(heard(fitted.predict, pd.DataFrame({"x": [x]}))[1]) for x in (0, 0.02)] == [0, 1]
