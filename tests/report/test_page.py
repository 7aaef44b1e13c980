import html
import json
import re
from base64 import b64decode
from urllib.parse import unquote

import pytest

import evoframe
from evoframe.records import ResultsRecord
from evoframe.report import page as building
from evoframe.report.experiment_view import ExperimentView
from evoframe.report.formatting import standing
from evoframe.report.gallery import Gallery
from tests.report.reading import Page, figures_of
from tests.samples import mixed_table, write_table


def test_the_page_needs_no_other_file_and_holds_every_figure(finished):
    page, files = Page(finished.folder), list(finished.folder.glob("figures/*/*.svg"))
    assert not {"script", "link", "iframe", "object"} & {tag for tag, _ in page.elements}
    embedded = [b64decode(source.removeprefix("data:image/svg+xml;base64,")) for source in page.values("src")]
    assert sorted(embedded) == sorted(file.read_bytes() for file in files)
    assert all(file.with_suffix(".csv").is_file() for file in files)


def test_every_link_leads_somewhere(finished):
    page = Page(finished.folder)
    for link in page.values("href"):
        assert link[1:] in page.values("id") if link[0] == "#" else (finished.folder / unquote(link)).is_file()


def test_it_opens_with_the_verdict_and_ends_with_the_versions(finished):
    text, results = Page(finished.folder).text, finished.to_dict()
    evolved = results["experiments"]["ring"]["models"]["evolved"]
    accuracy = evolved["test"]["accuracy"]
    parts = [
        "Verdict",
        evolved["verdict"]["text"],
        "Comparison",
        f"{accuracy['mean']:.3f} ± {accuracy['sd']:.3f}",
        'separator ","',
        "A: B>C",
        'survival = { use = "',
        f"numba {results['run']['versions']['numba']}",
    ]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)


def test_each_kind_of_model_gets_its_figures(finished):
    by_luck = {"interaction-evolved", "effects-rbf", "interaction-rbf"}  # of the search, and of which model wins
    assert figures_of(finished.folder, "ring") - by_luck == {
        *("scores", "differences", "ranks", "folds", "generations", "work", "sizes"),
        *("precision_recall", "roc", "calibration", "lift", "importance-evolved", "importance-rbf", "effects-evolved"),
        *("diversity", "course-evolved", "fronts-evolved", "lineage-evolved", "operators-evolved"),
        *("network-evolved", "curve-evolved", "front-evolved", "confusion-evolved", "network-rbf", "confusion-rbf"),
    }
    assert figures_of(finished.folder, "amounts") == {
        *("scores", "folds", "network-mlp", "curve-mlp", "predicted-mlp", "importance-mlp"),
        *("effects-mlp", "interaction-mlp"),
    }
    assert figures_of(finished.folder, "map") == {
        *("scores", "sizes", "umatrix-kohonen", "hits-kohonen", "planes-kohonen", "curve-kohonen", "centres-kmeans")
    }


def test_the_verdict_reads_a_comparison_from_either_side(finished):
    results = finished.to_dict()
    test = {"metric": "accuracy", "folds": 6, "difference": 0.1, "interval": None, "p": 0.01}
    results["experiments"]["ring"]["comparisons"] = [
        test | {"model": "evolved", "against": "rbf", "outcome": "undecided"},
        test | {"model": "majority", "against": "rbf", "outcome": "worse"},
        test | {"model": "evolved", "against": "rbf", "outcome": "better", "metric": "f1"},
    ]
    record = ResultsRecord(**results).experiments["ring"]
    assert standing(ExperimentView("ring", record, finished.folder).standings("accuracy"), "rbf") == (
        "It is significantly better than majority. There is too little evidence to tell it from evolved."
    )


@pytest.mark.parametrize(("higher", "ranked"), [(True, ["majority", "rbf"]), (False, ["rbf", "majority"])])
def test_the_best_follows_the_metric_and_a_null_score_comes_last(finished, higher, ranked):
    results = finished.to_dict()
    ring = results["experiments"]["ring"]
    ring["higher_is_better"]["accuracy"] = higher
    for label, mean in {"evolved": None, "rbf": -2, "majority": 0}.items():
        ring["models"][label]["test"]["accuracy"]["mean"] = mean
    experiment = ExperimentView("ring", ResultsRecord(**results).experiments["ring"], finished.folder)
    assert (experiment.ranked, experiment.best("accuracy")) == ([*ranked, "evolved"], ranked[:1])


@pytest.mark.parametrize(
    ("means", "contenders"),
    [((0.9, 0.8, 0.5), ["evolved", "rbf"]), ((0.4, 0.8, 0.5), ["rbf", "majority", "evolved"])],
)
def test_a_guessing_baseline_is_left_out_only_if_it_trails(finished, means, contenders):
    results = finished.to_dict()
    for model, mean in zip(results["experiments"]["ring"]["models"].values(), means, strict=True):
        model["test"]["accuracy"]["mean"], model["verdict"]["beats_majority"] = mean, mean > 0.5
    assert (
        ExperimentView("ring", ResultsRecord(**results).experiments["ring"], finished.folder).contenders == contenders
    )


@pytest.mark.usefixtures("blank_figures")
def test_a_leak_is_named_beside_the_verdict(tmp_path):
    table = mixed_table().assign(radius=lambda rows: rows.x**2 + rows.y**2)
    experiment = {"data": write_table(tmp_path, table=table), "splitter": "holdout", "models": {"linear": {}}}
    evoframe.run({"experiments": {"one": experiment | {"final": False}}}, out=tmp_path / "run", workers=1)
    assert '"radius"' in Page(tmp_path / "run").text.partition("Comparison")[0]


def undefine(record, labels):
    for label in labels:
        model = record["models"][label]
        for summary in (*model["test"].values(), *model["train"].values()):
            summary.update(mean=None, sd=None, folds=[None] * len(summary["folds"]))
        for search in model["searches"]:
            for generation in search["history"]:
                generation.update(best_cost=None, mean_cost=None)
        if curve := model["final"]["fit"]["curve"]:
            curve.update(training=[None], validation=[None])
    for comparison in record["comparisons"]:
        comparison.update(difference=None, interval=None, p=None, outcome="undecided")


@pytest.mark.parametrize(
    ("labels", "verdict"),
    [
        (["evolved", "majority"], "rbf has the best"),
        (["evolved", "rbf", "majority"], "No model has a defined accuracy"),
    ],
)
def test_null_scores_are_dashes(copied, command, labels, verdict):
    folder = copied("ring", lambda record: undefine(record, labels))
    assert command("report", folder, "--model", "evolved").status == 0
    words = Page(folder).text
    assert verdict in words
    assert "evolved \N{EN DASH} \N{EN DASH}" in words
    assert not {"nan", "None"} & set(words.split())
    assert "evolved & -- &" in (folder / "summary.tex").read_text()


@pytest.mark.usefixtures("blank_figures")
def test_an_experiment_without_a_number_for_a_metric_is_reported(copied, command):
    def drop_scores(record):
        record["higher_is_better"] = {}
        record["models"]["mlp"].update(test={}, train={})

    folder = copied("amounts", drop_scores)
    assert command("report", folder).status == 0
    assert figures_of(folder, "amounts") == {
        f"{kind}-mlp" for kind in ("network", "curve", "predicted", "effects", "interaction")
    }


@pytest.mark.parametrize("others", [[], ["amounts"]])
@pytest.mark.usefixtures("blank_figures")
def test_a_failed_experiment_is_named_first(copied, command, others):
    file = copied("amounts") / "results.json"
    results = json.loads(file.read_text())
    kept = {name: results["experiments"][name] for name in others}
    file.write_text(json.dumps(results | {"experiments": kept, "failures": {"bad": "<b>it</b> broke"}}))
    assert command("report", file).status == 0
    before, verdict, _ = Page(file.parent).text.partition("Verdict")
    assert "The experiment bad failed.<b>it</b> broke" in before
    assert bool(verdict) == bool(others)


def test_a_study_starts_folded_and_shows_one_model_of_each_experiment(finished, tmp_path, monkeypatch):
    featured = []
    monkeypatch.setattr(Gallery, "draw", lambda gallery, labels, **_: featured.append(labels))
    results = finished.to_dict()
    results["experiments"] = {f"table {number}": results["experiments"]["ring"] for number in range(30)}
    files = building.build_report(ResultsRecord(**results), tmp_path).files
    (tmp_path / "report.html").write_bytes(files["report.html"])
    assert featured == [["evolved"]] * 30
    assert not Page(tmp_path).values("open")
    assert files["summary.tex"].count(b"\\toprule") == 1


def test_a_short_formula_is_shown(finished):
    page, small = (finished.folder / "report.html").read_text("utf-8"), finished.folder / "models/amounts/mlp.json"
    shown = [html.unescape(text) for text in re.findall(r'<pre class="formula">(.*?)</pre>', page, re.DOTALL)]
    assert evoframe.load(small).formula(digits=4) in shown
