"""New rows are read by what the training rows decided, whichever rows stand beside them."""

import datetime

import numpy as np
import pandas as pd
import pytest

import evoframe
from evoframe.api.trained_model import read_new_rows

TOKYO = datetime.timezone(datetime.timedelta(hours=9))
MINUTE = 1 / 1440
KILOGRAMS, RACE = ["50 kg", "80 kg", "62 kg"], ["45:10", "1:02:30", "39:00"]
LOCAL, NAIVE = ([f"2024-03-0{day} 09:00{zone}" for day in (1, 2, 3)] for zone in ("+09:00", ""))


@pytest.fixture
def model_of(tmp_path):
    def model_of(cells):
        estimator = evoframe.EvolvedRegressor(options={"use": "linear"})
        estimator.fit(pd.DataFrame({"x": cells}), np.arange(len(cells))).save(tmp_path / "model.json")
        return evoframe.load(tmp_path / "model.json")

    return model_of


@pytest.mark.parametrize(
    ("training", "new", "meant"),
    [
        (RACE, "45:30", 45.5 * MINUTE),
        (RACE, "0:45:30", 45.5 * MINUTE),
        (RACE, "50 min", 50 * MINUTE),
        (["08:00:30", "17:30:10", "12:00:00"], "18:00", 0.75),
        (["08:00", "17:30", "12:00"], "18:00:00", 0.75),
        (["30 min", "45 min", "90 min"], "1h 15m", 75),
        (["30 min", "45 min", "90 min"], pd.Timedelta(hours=1), 60),
        (["2 years", "3 years", "7 years"], "1 year", 1),
        (KILOGRAMS, 70, 70),
        (["$5", "$12", "$7"], 20, 20),
        (["1,234.5", "980", "2,000"], "1,500", 1500),
        (["1.234,5", "980", "2.000"], "1.500", 1500),
        (["1,5", "2,25", "3"], "1,250", 1.25),
        (["01/13/1970", "02/20/1970", "03/01/1970"], "02/01/1970", 31),
        (["1940-01-01", "1999-01-01", "1960-01-01"], "31-Dec-68", -366),
        (["2040-01-01", "2070-01-01", "2060-01-01"], "31-Dec-68", 36159),
        (LOCAL, "2024-03-01 00:00Z", 19783),
        (LOCAL, datetime.datetime(2024, 3, 1, 9, tzinfo=TOKYO), 19783),
        (["yes", "no", "no"], "YES", "yes"),
    ],
)
def test_a_lone_row_means_what_it_meant_in_training(model_of, training, new, meant):
    model = model_of(training)
    (column,) = read_new_rows(pd.DataFrame({"x": [new]}), model.preparation, model.reading, 1).columns
    assert column.cells()[0] == pytest.approx(meant)


@pytest.mark.parametrize(
    ("training", "new", "cause"),
    [
        (KILOGRAMS, "70 lb", 'is in "lb", but the training rows were in "kg"'),
        (KILOGRAMS, 154, "has no unit"),
        (["10%", "0.2%", "70%"], 0.5, "has no unit"),
        ([f"{count}.5K" for count in range(1, 900, 50)], "409", "has no unit"),
        (["$5", "$12", "$7"], "€7", 'is in "€"'),
        ([50, 80, 62], "70 lb", "were without one"),
        ([50, 80, 62], pd.Timedelta(hours=1), "were without one"),
        (["1 m", "2 m", "4 m"], "3 s", 'is in "s"'),
        (RACE, 45, "has no unit"),
        (["0:45:10", "1:02:30", "0:39:00"], "45:10", "minutes and seconds"),
        (["45:10", "52:30", "39:00"], "1:02:30", "hours or minutes"),
        (["15:10", "22:30", "19:00"], "0:18:30", "hours or minutes"),
        (["1.5", "2.25", "3"], "1,250", "decimals or thousands"),
        (["1,5", "2,25", "3"], "1.250", "decimals or thousands"),
        (NAIVE, 19783, "days since 1970"),
        (NAIVE, 2024, "days since 1970"),
        (["1890-01-01", "2020-01-01", "1960-01-01"], "31-Dec-10", "1910 or in 2010"),
        (LOCAL, NAIVE[0], "no time zone"),
        (pd.to_datetime(LOCAL), pd.Timestamp(NAIVE[0]), "no time zone"),
        (NAIVE, LOCAL[0], "have a time zone"),
        (pd.Categorical(["ab", "AB", "ab"]), "Ab", 'could be "AB" or "ab"'),
        (pd.Categorical(["05", "5", "5"]), 5, 'could be "05" or "5"'),
        ([12.5, 30, 21], -9999, "-9999 lies far"),
    ],
)
def test_a_row_that_could_mean_something_else_is_refused(model_of, training, new, cause):
    with pytest.raises(evoframe.UsageError, match=cause):
        model_of(training).predict(pd.DataFrame({"x": [new]}))


def test_times_with_and_without_a_zone_are_refused_in_one_column(model_of):
    with pytest.raises(evoframe.UsageError, match=r"row 3.* has no time zone"):
        model_of([*LOCAL[:2], NAIVE[2]])


def test_a_model_takes_what_its_estimator_took(model_of, tmp_path):
    rows = np.array([[1.0], [4.0], [2.0]])
    estimator = evoframe.EvolvedRegressor(options={"use": "linear"}).fit(rows, [1, 2, 3])
    estimator.save(tmp_path / "model.json")
    predicted = evoframe.load(tmp_path / "model.json").predict(np.ma.masked_equal(rows, 4))["prediction"]
    assert predicted.tolist() == pytest.approx(estimator.predict([[1], [np.nan], [2]]))
