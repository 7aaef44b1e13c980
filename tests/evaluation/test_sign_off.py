"""A test from a date on, saving the tested model, a single fold's interval, segments and lift."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

import evoframe
from evoframe import Column, Outcome, UsageError
from evoframe.evaluation.jackknife import jackknife, reach
from evoframe.evaluation.segments import cut
from evoframe_plugins.metrics.regression import Mae
from tests.report.conftest import blank_figures as blank_figures
from tests.report.reading import Page, numbers_of
from tests.samples import QUICK

_RNG = np.random.default_rng(0)
ROWS = pd.DataFrame(
    {
        "day": pd.date_range("2023-01-01", periods=400).strftime("%d.%m.%Y"),
        "year": np.repeat([2020, 2021, 2022, 2023], 100),
        "x": _RNG.normal(size=400).round(3),
        "shop": _RNG.choice(["north", "=south", "west", "east"], 400),
        "time": _RNG.uniform(0.5, 2, 400).round(2),
    }
).sample(frac=1, random_state=0, ignore_index=True)
ROWS["y"] = (20 + ROWS["x"] + 6 * (ROWS["shop"] == "west") + _RNG.normal(size=400)).round(3)
IN_2024 = {"use": "time_series", "column": "day", "test_from": date(2024, 1, 1)}
IS_NEW = ROWS["day"].str.endswith("2024")


def run(rows=ROWS, out=None, data=(), **options):
    data = {"frame": rows, "target": "y", "nominal": ["shop"], **dict(data)}
    experiment = {"data": data, "splitter": IN_2024, "models": {"linear": {}}, **options}
    results = evoframe.run({"experiments": {"e": experiment}}, out=out, workers=1)
    return results, results.to_dict()["experiments"]["e"]


@pytest.mark.parametrize("label", ["linear", "evolved"])
def test_the_model_that_was_tested_from_a_date_on_is_saved(tmp_path, blank_figures, label):
    results, _ = run(out=tmp_path, final="tested", models={label: QUICK if label == "evolved" else {}})
    tested = results.predictions("e")
    assert list(tested["row"] - 1) == list(ROWS.index[IS_NEW])
    assert np.allclose(results.model("e", label).predict(ROWS[IS_NEW])["prediction"], tested["prediction"], rtol=1e-6)
    text = Page(tmp_path).text
    assert "It learnt from 2023-01-01 to 2023-12-31 (365 rows), and was tested on 2024-01-01 to 2024-02-04 (35" in text
    assert "The saved model is the very one that was tested" in text
    assert "(95% interval from the test rows)" in text
    assert "figures are missing" not in text


def test_the_last_of_several_periods_gives_the_saved_model(tmp_path, blank_figures):
    splitter = {"use": "time_series", "column": "year", "test_from": 2022, "k": 2}
    results, record = run(out=tmp_path, splitter=splitter, final="tested")
    periods = [[["2020", "2021"], ["2022", "2022"]], [["2020", "2022"], ["2023", "2023"]]]
    assert [fold["periods"] for fold in record["folds"]] == periods
    last = results.predictions("e").query("fold == 2")
    assert np.allclose(
        results.model("e", "linear").predict(ROWS.iloc[last["row"] - 1])["prediction"], last["prediction"]
    )
    assert "2020 to 2022 2023 100" in Page(tmp_path).text


def test_a_tested_map_labels_its_units_by_the_rows_that_it_has_learnt():
    data = {"task": "clustering", "target": "shop", "drop": ["day"]}
    _, record = run(data=data, splitter="holdout", final="tested", models={"kmeans": {}})
    assert sum(record["models"]["kmeans"]["final"]["hits"]) == 300


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"splitter": IN_2024 | {"test_from": "01/02/2024"}}, "needs a date with the year first, such as 2024-02-04"),
        ({"splitter": IN_2024 | {"test_from": 2024}}, "needs a date with the year first"),
        ({"splitter": IN_2024 | {"test_from": "2025-01-01"}}, 'no rows to test: "day" runs from 2023-01-01 to 2024'),
        ({"splitter": IN_2024 | {"test_from": "2023-01-01"}}, "no rows to learn from"),
        ({"splitter": IN_2024 | {"column": "year"}}, '"year" needs a number'),
        ({"splitter": IN_2024 | {"column": None}}, "needs the `column` that holds the dates"),
        ({"splitter": IN_2024 | {"k": 36}}, "36 folds need 36 moments from `test_from` on, but there are 35"),
        ({"rows": ROWS.assign(day=ROWS["day"] + " 10:00+02:00")}, "has a time zone. Give `test_from` one"),
        ({"final": "testet"}, 'give true, false, or "tested"'),
        ({"segments": ["shap"]}, 'Did you mean "shop"'),
        ({"segments": "y"}, '"y" is the target'),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(UsageError, match=message):
        run(**options)


def test_the_interval_of_a_single_fold_holds_the_true_score():
    rng, held = np.random.default_rng(0), 0
    for _ in range(200):
        outcome, metric = Outcome(rng.normal(size=(200, 1)), np.zeros((200, 1))), Mae()
        changes = jackknife([metric], outcome, rng.integers(0, 2**40, 200, np.uint64))["mae"]
        held += abs(metric.score(outcome) - np.sqrt(2 / np.pi)) <= reach(changes)
    assert 182 <= held <= 197


def test_segments_show_what_a_dropped_column_hides(tmp_path, blank_figures):
    options = {"splitter": {"use": "kfold", "k": 2}, "repeats": 2, "segments": ["shop", "time"]}
    results, _ = run(out=tmp_path, data={"drop": ["shop", "day", "time"], "nominal": []}, **options)
    found = numbers_of(tmp_path, "e/segments-linear").set_index("segment").rename({"'=south": "=south"})
    tested = results.predictions("e").assign(shop=lambda rows: ROWS["shop"][rows["row"] - 1].to_numpy())
    means = tested.groupby("shop")[["actual", "prediction"]].mean()
    assert np.allclose(found.loc[means.index, ["actual", "expected"]], means)
    assert found.groupby("column")["rows"].agg(["size", "sum"]).to_numpy().tolist() == [[4, 400], [5, 400]]
    assert Page(tmp_path).values("class").count("n worse") == 4


def test_each_group_has_its_score_and_its_rate():
    results, record = run(
        data={"exposure": "time", "drop": ["day"]}, splitter={"use": "grouped", "column": "shop", "k": 2}
    )
    tested = results.predictions("e").join(ROWS.set_axis(ROWS.index + 1), "row")
    groups = record["models"]["linear"]["segments"]["shop"]
    assert len(groups) == 4
    for group in groups:
        own = tested[tested["shop"] == group["name"]]
        assert group["score"] == pytest.approx(np.sqrt(((own["y"] - own["prediction"]) ** 2).mean()))
        assert group["expected"] == pytest.approx([own["prediction"].sum() / own["time"].sum()])


@pytest.mark.parametrize(
    ("kind", "values", "names", "counts"),
    [
        ("numeric", [*range(100), np.nan], ["under 20", "20 to under 40", "from 80", "(gap)"], [20] * 5 + [1]),
        ("numeric", [0] * 90 + [*range(5, 20)], ["under 5", "from 5"], [90, 15]),
        ("numeric", [3, 1, 3], ["1", "3"], [1, 2]),
        ("date", range(100), ["before 1970-01-21", "from 1970-03-22"], [20] * 5),
    ],
)
def test_ranges_hold_about_equally_many_rows(kind, values, names, counts):
    parts = cut(Column("c", kind, np.array(values, float)))
    assert {*names} <= {parts.names[place] for place in parts.places}
    assert np.unique(parts.places, return_counts=True)[1].tolist() == counts


def test_lift_is_the_rate_among_the_likeliest_rows_over_that_among_all(tmp_path, blank_figures):
    rows = ROWS.assign(y=np.where(ROWS["y"] > 25, "yes", "no"))
    options = {"splitter": {"use": "kfold", "k": 2}, "segments": "shop"}
    results, record = run(rows, tmp_path, {"drop": ["day"]}, **options)
    is_hit = results.predictions("e").sort_values("probability_yes", ascending=False)["actual"] == "yes"
    lift = numbers_of(tmp_path, "e/lift").set_index("share_of_rows")["lift"]
    assert [lift[0.25], lift[1]] == pytest.approx([is_hit[:100].mean() / is_hit.mean(), 1])
    west = next(own for own in record["models"]["linear"]["segments"]["shop"] if own["name"] == "west")
    assert west["actual"] == pytest.approx([(rows.query("shop == 'west'")["y"] == "yes").mean()])


def test_rare_events_are_judged_by_their_totals(tmp_path, blank_figures):
    run(
        ROWS.assign(y=(ROWS["y"] - 24).clip(0).round()),
        tmp_path,
        {"task": "regression"},
        splitter={"use": "kfold", "k": 2},
    )
    total, tenths = (ROWS["y"] - 24).clip(0).round().sum(), numbers_of(tmp_path, "e/predicted-linear")
    assert f"the actual total is {total:.0f}" in Page(tmp_path).text
    assert tenths["actual"] @ tenths["rows"] == pytest.approx(total)


def test_the_report_names_the_guarantees(tmp_path, blank_figures):
    run(
        out=tmp_path,
        final=False,
        models={"evolved": QUICK | {"additive": True}},
        columns={"x": {"monotone": "increasing"}},
    )
    assert 'A higher "x" never lowers the prediction. It is a sum of one curve' in Page(tmp_path).text


def test_rows_that_differ_in_their_exposure_are_no_copies():
    rows = pd.concat([ROWS, ROWS.assign(time=ROWS["time"] + 2)], ignore_index=True)
    _, record = run(rows, data={"exposure": "time"}, splitter="holdout")
    assert not any("copy" in notice for notice in record["data"]["notices"])


def test_a_few_copies_do_not_chain_the_groups_into_one():
    rows = pd.concat([ROWS, *(ROWS.query("shop == 'north'")[:1].assign(shop=shop) for shop in ("west", "east"))])
    _, record = run(rows, splitter={"use": "grouped", "column": "shop", "k": 2})
    assert min(fold["test_rows"] for fold in record["folds"]) > 150
    assert any("test rows are copies of training rows" in notice for notice in record["data"]["notices"])
