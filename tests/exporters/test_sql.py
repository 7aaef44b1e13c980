"""On SQLite and DuckDB, the query gives what `predict` gives."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from evoframe import Affine, Impute, UsageError
from evoframe.networks import Network, Topology
from evoframe.preparation.inputs import Input, Preparation
from evoframe.store.models import model_bytes
from evoframe_plugins.exporters import Sql
from tests.exporters.runtimes import EXPOSED, LINKED, assert_same, raw_columns, through_c, through_onnx
from tests.exporters.test_exports import AWKWARD
from tests.exporters.test_formulas import worked_out
from tests.models.made_up import INPUTS, MODELS, new_rows, reading_only, with_texts

ALL = MODELS | LINKED


def on_sqlite(query, rows):
    with closing(sqlite3.connect(":memory:")) as database:
        rows.to_sql("input", database, index=False)
        return pd.read_sql(query, database)


def on_duckdb(query, rows):
    with pytest.importorskip("duckdb").connect(config={"threads": 1}) as database:
        return database.register("input", rows).sql(query).df()


DATABASES = pytest.mark.parametrize("database", [on_sqlite, on_duckdb])


def query_of(model, **options):
    return Sql(**options).export(model, "m.sql").files["m.sql"].decode()


def assert_predicts(database, model, rows, given=None):
    found, expected = database(query_of(model), rows if given is None else given), model.predict(rows)
    assert list(found) == list(expected)
    assert_same([found[name].to_numpy() for name in found], expected)


@DATABASES
@pytest.mark.parametrize("name", ALL)
def test_matches_predict(database, name):
    assert_predicts(database, ALL[name], new_rows())


@DATABASES
@pytest.mark.parametrize("form", ["days", "text"])
def test_numbers_and_dates_may_be_stored_as_text_or_as_days(database, form):
    model, rows = MODELS["regression"], new_rows()
    if form == "days":
        given = rows.assign(when=raw_columns(model, rows)["when"])
    else:
        given = rows.astype(object).map(str).where(rows.notna(), "").replace({"mass": {"": "NA"}})
        given["region"] = " " + given.region
    assert_predicts(database, model, rows, given)


@DATABASES
def test_dates_are_exact_to_the_second(database):
    days = ["1900-02-28", "1900-03-01", "1969-12-31 23:59:59", "2000-02-29", "2024-01-01T06:07:08", "2100-03-01"]
    rows, moments = pd.DataFrame({"day": days}), pd.to_datetime(days, format="ISO8601")
    preparation = Preparation(columns={"day": "date"}, inputs=[Input(name="day", column="day", source=Impute(value=0))])
    target = ALL["regression"].target.model_copy(update={"names": ("s",), "scales": (Affine(scale=1 / 86400),)})
    model = replace(ALL["graph"], preparation=preparation, network=Network.linear([[1]], [0], "linear"), target=target)
    expected = (moments - pd.Timestamp(0)).total_seconds()
    np.testing.assert_allclose(database(query_of(model), rows).prediction, expected, rtol=0, atol=1e-3)


@DATABASES
def test_users_text_stays_text(database):
    assert_predicts(database, *with_texts((*AWKWARD, "'; DROP TABLE input; --", '" FROM input; --', "c0", "step_0")))


@DATABASES
def test_a_deep_network_does_not_swamp_the_planner(database):
    topology = Topology(np.tri(32, INPUTS + 30, INPUTS - 1, dtype=bool), ("tanh",) * 30, "linear")
    network = Network(topology, np.random.default_rng(0).normal(0, 0.2, topology.connections))
    assert_predicts(database, replace(MODELS["regression"], network=network), new_rows(20))


def test_every_export_multiplies_by_the_exposure_and_makes_up_none(tmp_path):
    rows = new_rows(20).replace(1e300, 1e30).assign(years=np.linspace(0.1, 3, 20))
    expected = EXPOSED.predict(rows).iloc[:, 0].mask(rows.index == 3)
    rows.loc[3, "years"] = np.nan
    found = [runtime(EXPOSED, rows, tmp_path)[0] for runtime in (through_c, through_onnx)]
    found += [database(query_of(EXPOSED), rows).iloc[:, 0] for database in (on_sqlite, on_duckdb)]
    found.append(worked_out(EXPOSED.formula(), raw_columns(EXPOSED, rows))["a"])
    np.testing.assert_allclose(np.array(found, float), [expected] * 5, rtol=1e-4)


def test_predict_asks_only_for_the_columns_that_the_model_reads(command):
    model, rows = replace(MODELS["graph"], network=reading_only(4)), new_rows()
    Path("m.json").write_bytes(model_bytes(model))
    rows[["mass"]].assign(when="no date").to_csv("rows.csv", index=False)
    assert command("predict", "m.json", "rows.csv", "--out=p.csv").status == 0
    for found in (pd.read_csv("p.csv", dtype={"prediction": str}), model.predict(rows[["mass"]])):
        assert_same([found[name].to_numpy() for name in found], on_sqlite(query_of(model), rows[["mass"]]))
    with pytest.raises(UsageError, match='"mass"'):
        model.predict(rows.drop(columns="mass"))


def test_a_missing_column_is_an_error():
    with pytest.raises(pd.errors.DatabaseError, match=r"no such column: input\.region"):
        on_sqlite(query_of(MODELS["graph"]), new_rows().drop(columns="region"))


def test_the_command_keeps_a_key(command):
    Path("m.json").write_bytes(model_bytes(MODELS["logistic"]))
    assert command("export", "m.json", "--out=m.sql", "--keep=row id").status == 0
    rows = new_rows().drop(columns="mass").assign(**{"row id": np.arange(120) * 7})  # It does not read the mass.
    found = on_sqlite(Path("m.sql").read_text("utf-8"), rows)
    assert (list(found)[:2], found["row id"].tolist()) == (["row id", "prediction"], rows["row id"].tolist())
    with pytest.raises(UsageError, match='its own column "prediction"'):
        query_of(MODELS["logistic"], keep=["prediction"])


def test_a_model_too_wide_for_sql_is_refused():
    topology = Topology.layered([INPUTS, 1601, 2], "relu", "linear")
    with pytest.raises(UsageError, match="SQL allows 1,600 columns"):
        query_of(replace(MODELS["regression"], network=Network(topology, np.ones(topology.connections))))
