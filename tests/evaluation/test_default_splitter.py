import re
import tomllib

import numpy as np
import pandas as pd
import pytest

from evoframe.api import UsageError
from evoframe.cli.init_command import init
from evoframe.config.plan import Plan
from evoframe.pipeline.run import read_and_split
from tests.samples import write_table

DAYS = pd.date_range("2022-01-01", periods=200)


@pytest.fixture
def set_up(tmp_path):
    def arranged(table, splitter=None, **data):
        experiment = {"data": write_table(tmp_path, "y", table) | data, "models": {"linear": {}}}
        return read_and_split(Plan({"experiments": {"a": experiment | ({"splitter": splitter} if splitter else {})}}))[
            0
        ]

    return arranged


def visits(name, spell, sizes, slope=1, spread=10):
    rng = np.random.default_rng(0)
    who = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    dose = rng.normal(size=len(who)).round(3)
    y = rng.normal(0, spread, len(sizes))[who] + slope * dose + rng.normal(0, 2, len(who))
    return pd.DataFrame({name: [spell(number) for number in who], "dose": dose, "y": y.round(2)})


UNEVEN = np.random.default_rng(0).geometric(0.2, 60)
ENTITIES = {
    "text": visits("patient_id", "P{:04}".format, [6] * 60),
    "two rows each": visits("CustomerID", int, [2] * 100),
    "four subjects": visits("subject", int, [100] * 4),
    "any name": visits("plot", lambda n: n + 1, [40] * 12),
    "long numbers": visits("ref", lambda n: n * 7919 % 90_000 + 10_000, UNEVEN),
    "short numbers": visits("ref", lambda n: n * 37 % 900, UNEVEN),
    "words": visits("who", lambda n: "abcdefgh"[n // 8] + "aeiouyrl"[n % 8], UNEVEN),
    "behind a strong input": visits("farm", "F{}".format, [6] * 60, slope=100),
    "classes": visits("mouse", int, [5] * 50).assign(y=lambda rows: rows.y > 0),
}


@pytest.mark.parametrize("table", ENTITIES.values(), ids=ENTITIES)
def test_a_code_that_may_be_an_entity_stops_the_run_with_two_lines_that_work(set_up, table):
    with pytest.raises(UsageError, match=f'"{table.columns[0]}" has') as stop:
        set_up(table)
    lines = tomllib.loads("\n".join(re.findall(r"(?m)^ +(\w+ = .*)$", str(stop.value))))
    codes = table.iloc[:, 0]
    assert not any(set(codes[f.train]) & set(codes[f.test]) for _, f in set_up(table, lines["splitter"]).folds)
    assert set_up(table, nominal=lines["nominal"]).options.splitter.name == "kfold"


def test_a_code_that_is_no_input_matters_only_if_the_inputs_recognise_it(set_up):
    table = ENTITIES["text"]
    assert set_up(table, drop="patient_id").options.splitter.name == "kfold"
    with pytest.raises(UsageError, match="patient_id"):
        set_up(table.assign(height=table.groupby("patient_id").dose.transform("first")), drop="patient_id")


def test_a_patients_own_numbers_are_not_asked_about(set_up):
    table = ENTITIES["text"].assign(grams=lambda rows: rows.patient_id.str[1:].astype(int) * 7919 % 40_000 + 50_000)
    with pytest.raises(UsageError, match=r'nominal = \["patient_id"\]'):
        set_up(table)
    assert set_up(table, nominal="patient_id").options.splitter.name == "kfold"


def walk(dates, shops=1):
    rng = np.random.default_rng(0)
    y = (
        rng.normal(size=len(dates)).cumsum()[:, None]
        + 30 * (np.arange(shops) % 2)
        + rng.normal(size=(len(dates), shops))
    )
    return pd.DataFrame({"date": np.repeat(dates, shops), "x": rng.normal(size=y.size), "y": y.ravel()})


IN_TIME = {
    "ISO": walk(DAYS),
    "day first": walk(DAYS.strftime("%d/%m/%Y")),
    "named months": walk(DAYS.strftime("%b %d, %Y")),
    "months": walk(pd.date_range("2000", periods=200, freq="MS").strftime("%Y-%m")),
    "digits": walk(DAYS.strftime("%Y%m%d")),
    "months in digits": walk(pd.date_range("2000", periods=200, freq="MS").strftime("%Y%m")),
    "Unix time": walk(1_700_000_000 + 3600 * np.arange(200)),
    "years": walk(np.arange(1900, 2020)),
    "backwards": walk(DAYS)[::-1],
    "several rows a day": walk(DAYS, 4),
    "one shop after another": walk(DAYS, 4).iloc[np.arange(800).reshape(-1, 4).T.ravel()],
    "classes": walk(DAYS).assign(y=lambda rows: rows.y > rows.y.median()),
    "behind a strong input": walk(DAYS).assign(y=lambda rows: rows.y + 100 * rows.x),
}


@pytest.mark.parametrize("table", IN_TIME.values(), ids=IN_TIME)
def test_a_record_of_time_is_tested_on_its_future(set_up, table):
    setup, age = set_up(table), table.index.to_numpy()
    assert all(age[fold.train].max() < age[fold.test].min() for _, fold in setup.folds)
    assert any('the rows follow "date"' in notice for notice in setup.notices)


def test_the_date_is_an_input_unless_dropped(set_up):
    for splitter in (None, {"use": "time_series", "column": "date"}):
        for drop, inputs in (([], ["date", "x"]), (["date"], ["x"])):
            setup = set_up(walk(DAYS), splitter, drop=drop)
            assert setup.options.splitter.name == "time_series"
            assert [column.name for column in setup.data.dataset.inputs] == inputs


def test_a_record_of_time_with_undated_rows_stops_the_run(set_up):
    with pytest.raises(UsageError, match="gap in 2 rows"):
        set_up(walk(DAYS.where(np.arange(200) % 100 != 7)))


def shuffled_tables():
    rng = np.random.default_rng(0)
    noise, count = rng.normal(size=200).round(3), rng.integers(1, 30, 200)
    yield "independent days", walk(DAYS).assign(y=noise)
    yield "dates of birth", walk(DAYS).sample(frac=1, random_state=0)
    yield "a sorted quantity", pd.DataFrame({"years_of_work": np.sort(count), "y": np.sort(count) + noise})
    yield "a curve in whole numbers", pd.DataFrame({"n": count, "y": 9 * np.sin(count / 4) + noise})
    rating = rng.binomial(6, 0.5, 200)
    yield "a rating", pd.DataFrame({"stars": rating, "y": 2 * (rating > 3) + rating % 2 + noise})
    yield "a code that says nothing", visits("patient_id", "P{}".format, [6] * 60, spread=0)
    yield "a few categories", visits("device", ["phone", "tablet", "desktop"].__getitem__, [60] * 3)
    yield "copies", pd.concat([pd.DataFrame({"n": rng.permutation(200), "x": noise[::-1], "y": noise})] * 3)


@pytest.mark.parametrize("table", [pytest.param(table, id=name) for name, table in shuffled_tables()])
def test_other_tables_are_shuffled(set_up, table):
    assert set_up(table).settings()["splitter"] == {"use": "kfold", "k": 10, "duplicates": "copies"}


@pytest.mark.parametrize("table", [ENTITIES["text"], walk(DAYS)])
def test_a_named_splitter_is_obeyed(set_up, table):
    assert set_up(table, "kfold").options.splitter.name == "kfold"


def test_init_writes_the_choice_or_the_question(tmp_path):
    init(write_table(tmp_path, "y", walk(DAYS))["path"], file := tmp_path / "days.toml", target=["y"])
    assert 'splitter = { use = "time_series", column = "date", k = 5 }  # the rows follow "date"' in file.read_text()
    init(write_table(tmp_path, "y", ENTITIES["text"])["path"], file := tmp_path / "visits.toml", target=["y"])
    with pytest.raises(UsageError, match="patient_id"):
        read_and_split(Plan(file))
    file.write_text(file.read_text().replace("#   splitter", "splitter"))
    assert read_and_split(Plan(file))[0].options.splitter.name == "grouped"
