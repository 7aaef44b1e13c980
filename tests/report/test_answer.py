import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import evoframe
from evoframe.records import ResultsRecord
from evoframe.report.answer_sentences import Answer
from evoframe.report.experiment_view import ExperimentView
from evoframe.report.figures import prediction_plots, probability_curves
from tests.report.reading import Page, figures_of, numbers_of
from tests.samples import write_table

FILE = """
title = "Who is <sick> & why?"
[experiments.clinic]
data = { path = "table.csv", target = "state" }
splitter = { use = "kfold", k = 3 }
metrics = ["f1", "accuracy"]
threshold = 0.2
models = { majority = {}, linear = {} }
"""


def patients(rows=600):
    level, age, noise = np.random.default_rng(0).normal(size=(3, rows)).round(3)
    return pd.DataFrame({"age": age, "level": level, "state": np.where(2 * level + noise > 2.5, "ill", "well")})


def experiment_on(tmp_path, table, data=(), **settings):
    given = {"data": write_table(tmp_path, "state", table) | dict(data), "models": {"linear": {}}, **settings}
    results = evoframe.run({"experiments": {"one": {"splitter": {"use": "kfold", "k": 3}} | given}}, workers=1)
    return ExperimentView("one", ResultsRecord(**results.to_dict()).experiments["one"], results.folder), results


def said(experiment):
    return {topic: " ".join(sentences) for topic, sentences in Answer(experiment).points}


@pytest.mark.usefixtures("blank_figures")
def test_the_page_and_the_terminal_answer_before_any_figure(command, tmp_path):
    write_table(tmp_path, table=patients())
    (tmp_path / "clinic.toml").write_text(FILE)
    out, folder = command("run", "clinic.toml", "--workers", 1).out, tmp_path / "runs/clinic"
    rows = pd.read_csv(folder / "predictions/clinic.csv").query("model == 'linear'")
    is_ill, alarm = rows.actual == "ill", rows.prediction == "ill"
    opening = Page(folder).text.partition("Confusion matrix")[0]
    for words in (
        "linear has the best f1 (higher is better) of 2 models",
        "It is significantly better than majority.",
        f'It misses {sum(is_ill & ~alarm)} of the {sum(is_ill)} "ill" rows',
        f'It raises {sum(alarm & ~is_ill)} false alarms among the {sum(~is_ill)} "well" rows',
        'It predicts "ill" from a probability of 0.2 up.',
        "4 connections and no hidden unit. With its preparation, it needs 10 fitted numbers.",
        "It is saved as models/clinic/linear.json.",
        'It reads every input column. "level" matters most',
    ):
        assert words in opening
    title, headline, *lines = out.strip().partition("\n\n")[0].splitlines()
    assert (title, headline in opening) == ("clinic: classification, 600 rows, kfold with 3 folds", True)
    assert [line.partition(":")[0].strip() for line in lines] == ["How sure", "Others", "Errors", "Decision", "Model"]
    assert re.fullmatch(r"  Others: majority [\d.]+ \(worse\)\.", lines[1])
    assert lines[-1].startswith(
        "  Model: 4 connections (10 fitted numbers in all), saved as models/clinic/linear.json."
    )
    assert '"level" matters most' in lines[-1]
    assert opening.startswith("Who is <sick> & why?: evoframe report")
    assert numbers_of(folder, "clinic/importance-linear")["column"].tolist() == ["level", "age"]
    assert len(Page(folder).values("open")) == 1  # the experiment, and nothing that is for specialists


@pytest.mark.parametrize("weighted", [False, True])
def test_the_curves_are_scikit_learns(tmp_path, weighted):
    table = patients().assign(w=lambda rows: 1 + 9 * weighted * (rows.age > 0))
    experiment, results = experiment_on(tmp_path, table, {"weight" if weighted else "drop": "w"}, threshold=0.2)
    rows = results.predictions("one")
    is_ill, given, weights = rows.actual == "ill", rows.probability_ill, rows.get("weight", np.ones(len(rows)))
    curve = probability_curves.precision_recall(experiment).numbers
    for _, point in curve.iloc[[1, 20, 60, -1]].iterrows():
        alarm = rows.prediction == "ill" if point.decides else given >= point.threshold
        assert point.recall == pytest.approx(metrics.recall_score(is_ill, alarm, sample_weight=weights))
        assert point.precision == pytest.approx(metrics.precision_score(is_ill, alarm, sample_weight=weights))
    roc = probability_curves.roc(experiment).numbers.query("not decides")
    area = metrics.roc_auc_score(is_ill, given, sample_weight=weights)
    assert metrics.auc(roc.false_alarm_rate, roc.recall) == pytest.approx(area, abs=0.005)
    lowest, low = probability_curves.calibration(experiment).numbers.iloc[0], given <= given.quantile(0.1)
    assert (lowest.rows, lowest.observed) == (sum(low), pytest.approx(np.average(is_ill[low], weights=weights[low])))
    assert prediction_plots.confusion(experiment, "linear").numbers.share[0] == pytest.approx(curve.recall.iloc[-1])
    assert (f"weights, it finds {curve.recall.iloc[-1]:.1%}" in said(experiment)["Errors"]) == weighted


def test_repeats_do_not_multiply_the_patients(tmp_path):
    experiment, _ = experiment_on(tmp_path, table := patients(), repeats=3, final=False)
    assert f'of the {sum(table.state == "ill")} "ill" rows' in said(experiment)["Errors"]
    assert said(experiment)["Size"].endswith("It is not saved, as `final` is false.")


def test_many_classes_name_the_commonest_mistake(tmp_path):
    table = patients().assign(state=lambda rows: np.where(rows.age > 0.5, "old", rows.state))
    experiment, results = experiment_on(tmp_path, table)
    wrong = results.predictions("one").query("actual != prediction").value_counts(["actual", "prediction"])
    assert f"It gets {wrong.sum()} of the 600 rows wrong" in said(experiment)["Errors"]
    assert 'takes "{}" for "{}": {} times'.format(*wrong.idxmax(), wrong.max()) in said(experiment)["Errors"]
    assert probability_curves.roc(experiment) is None
    assert probability_curves.calibration(experiment).numbers.probability.min() >= 1 / 3


def test_a_regression_counts_its_large_errors(tmp_path):
    experiment, results = experiment_on(tmp_path, patients().assign(state=lambda rows: rows.level**3 + 3 * rows.age))
    misses = results.predictions("one").eval("abs(actual - prediction)").sort_values().to_numpy()
    assert f"For half of the 600 rows, it is off by at most {misses[299]:.3g}," in said(experiment)["Errors"]
    assert f"at worst by {misses[-1]:.3g}." in said(experiment)["Errors"]


def test_weighted_errors_are_given_by_weight_first(tmp_path):
    table = patients().assign(w=lambda rows: 1 + 99 * (rows.index % 5 == 0))
    table["state"] = table.level + np.where(table.w > 1, 20 * (-1) ** table.index.to_numpy(), 0)
    experiment, _results = experiment_on(tmp_path, table, {"weight": "w"})
    words = said(experiment)["Errors"]
    assert float(re.match(r"For half of the 600 rows, by their weights, it is off by at most ([\d.]+),", words)[1]) > 15
    table["state"] = pd.cut(table.level + table.age / 3, 3, labels=["low", "middle", "high"])
    experiment, _results = experiment_on(tmp_path, table, {"weight": "w"})
    words = said(experiment)["Errors"]
    assert re.match(r"By the rows' weights, it gets \S+ wrong. Without the weights, it gets", words)


def test_a_rare_class_gets_its_auc_a_way_to_find_more_and_ten_bins(tmp_path):
    table = patients(1000).assign(
        state=lambda rows: np.where(rows.state.eq("ill") & (rows.index % 4 == 0), "ill", "well")
    )
    experiment, results = experiment_on(tmp_path, table)
    rows, auc = results.predictions("one"), experiment.record.models["linear"].test["roc_auc"].mean
    held = (rows.nlargest(101, "probability_ill").actual == "ill").sum() / (rows.actual == "ill").sum()
    assert f"with AUC {auc:.3f} and accuracy" in Answer(experiment).headline
    assert f'likeliest 10% of the rows hold {held:.0%} of the "ill" rows' in said(experiment)["Decision"]
    assert probability_curves.calibration(experiment).numbers.rows.tolist() == [100] * 10


def test_the_best_of_useless_models_is_not_praised(tmp_path):
    experiment, _ = experiment_on(tmp_path, patients().drop(columns="level"), splitter="holdout")
    assert said(experiment)["How sure"].startswith("There is no evidence that it is better than guessing. On other")


@pytest.mark.parametrize(("data", "place"), [({}, 0), ({"positive": "ILL"}, 0), ({"positive": "well"}, 1)])
def test_the_positive_class_of_an_earlier_run_is_found(tmp_path, data, place):
    experiment, results = experiment_on(tmp_path, patients(), data)
    earlier = ExperimentView("one", experiment.record.model_copy(update={"positive": None}), results.folder)
    assert earlier.positive == experiment.positive == place


@pytest.mark.usefixtures("blank_figures")
def test_a_folder_of_the_first_release_gets_an_answer_without_importance(command, tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "runs/format_1", tmp_path / "old")
    assert command("report", folder).status == 0
    assert "on rows that it had not seen" in Page(folder).text
    assert not [name for path in folder.glob("figures/*") for name in figures_of(folder, path.name) if "import" in name]
