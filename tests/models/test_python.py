"""`evoframe.run`, its views, and the models that a real run saves."""

import gc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evoframe
from evoframe import UsageError
from tests.exporters.runtimes import assert_same, through_c, through_onnx
from tests.samples import QUICK, mixed_table, write_table

TABLE = mixed_table().assign(day=pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(150) % 37, unit="D"))
SAVED = {
    "ring": {
        "evolved": {**QUICK, "survival": "nsga2"},
        "ensemble": {**QUICK, "use": "evolved", "ensemble": 2, "encoder": "binary"},
        "mlp": {"epochs": 20, "normalizer": "quantile", "reducer": {"use": "select", "inputs": 4}},
        "majority": {},
    },
    "amount": {"rbf": {"centres": 5, "reducer": "pca", "encoder": "frequency"}, "linear": {"encoder": "ordinal"}},
    "groups": {"kohonen": {"shape": [3, 2], "clusters": 2, "epochs": 3}},
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    path = write_table(tmp_path_factory.mktemp("table"), table=TABLE)["path"]
    cost = {"use": "cost", "matrix": {"yes": {"no": 4}}, "decide": True}
    experiments = {
        "ring": {"data": {"path": path, "target": "ring"}, "metrics": ["accuracy", cost]},
        "amount": {"data": {"path": path, "target": "amount"}},
        "groups": {"data": {"path": path, "target": "ring", "task": "clustering"}},
    }
    experiments = {name: {**experiment, "models": SAVED[name]} for name, experiment in experiments.items()}
    return evoframe.run({"defaults": {"splitter": {"use": "kfold", "k": 2}}, "experiments": experiments}, workers=1)


def test_the_views_agree(results):
    test = results.scores.query("rows == 'test'").groupby(["experiment", "model", "metric"])["value"].mean()
    summary = results.summary.set_index(["experiment", "model", "metric"])["test"]
    assert summary.to_dict() == pytest.approx(test.to_dict())
    hits = results.predictions("ring").query("model == 'mlp'").eval("prediction == actual")
    assert hits.mean() == pytest.approx(summary["ring", "mlp", "accuracy"])
    assert set(results.history["model"]) == {"evolved", "ensemble"}
    assert {"mlp", "kohonen"} <= set(results.curves["model"])
    assert set(results.comparisons.query("experiment == 'amount'")[["model", "against"]].iloc[0]) == {"rbf", "linear"}


@pytest.mark.parametrize(("name", "label"), [("ring", label) for label in SAVED["ring"]])
def test_the_saved_model_is_the_scored_one(name, label, results):
    final = results.to_dict()["experiments"][name]["models"][label]["final"]
    hits = results.model(name, label).predict(TABLE)["prediction"] == TABLE["ring"]
    assert hits.mean() == pytest.approx(final["train"]["accuracy"], abs=1e-12)


@pytest.mark.parametrize(("name", "label"), [(name, label) for name in SAVED for label in SAVED[name]])
def test_a_runs_models_export(name, label, results, tmp_path):
    model, rows = results.model(name, label), TABLE.copy()
    rows.loc[:9, ["x", "colour", "day"]] = [np.nan, "violet", pd.NaT]
    rows.loc[10:12, "y"] = 500
    for runtime in (through_onnx, through_c):
        assert_same(runtime(model, rows, tmp_path), model.predict(rows))


def test_each_point_of_a_front_is_a_model(results):
    files = list(results.folder.glob("models/ring/evolved.front/*.json"))
    assert files
    assert [evoframe.load(file).network.connections for file in files] == [int(file.stem) for file in files]


def test_predictions_keep_the_frames_index(results):
    rows = TABLE.iloc[[7, 3], ::-1]
    assert results.model("amount", "linear").predict(rows).index.tolist() == [7, 3]


def test_wrong_calls_say_what_is_right(results):
    with pytest.raises(UsageError, match='Did you mean "mlp"'):
        results.model("ring", "mpl")
    with pytest.raises(UsageError, match="Choices: amount, groups, ring"):
        results.predictions("other")
    with pytest.raises(UsageError, match=r'lacks 6 columns: "x", .* It has "x0", "x1"'):
        results.model("ring", "majority").predict(TABLE.to_numpy())
    with pytest.raises(UsageError, match='lacks 1 column: "colour"'):
        results.model("ring", "majority").predict(TABLE.drop(columns="colour"))


def test_a_file_and_a_dict_give_the_same(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.toml").write_text('[experiments.iris]\ndata.builtin = "iris"\nsplitter = "holdout"\nmodels.linear = {}')
    experiment = {"data": {"builtin": "iris"}, "splitter": "holdout", "models": {"linear": {}}}
    from_dict = evoframe.run({"experiments": {"iris": experiment}}, workers=1)
    assert [path.name for path in Path().iterdir()] == ["a.toml"]
    assert evoframe.run("a.toml", workers=1).to_dict()["experiments"] == from_dict.to_dict()["experiments"]
    assert Path("runs/a/report.html").exists()


def test_a_temporary_folder_goes_quietly_with_its_results(recwarn):
    experiment = {"data": {"builtin": "iris"}, "splitter": "holdout", "models": {"majority": {}}}
    results = evoframe.run({"experiments": {"iris": experiment}}, workers=1)
    gc.collect()
    assert (folder := results.folder).is_dir()
    del results
    gc.collect()
    assert not folder.exists()
    assert not [warning for warning in recwarn if folder.name in str(warning.message)]
