"""A figure's numbers are checked against the run's own records, or against a slow and obvious calculation."""

import numpy as np
import pandas as pd
import pytest

from evoframe.records import ResultsRecord
from evoframe.report.experiment_view import ExperimentView
from evoframe.report.figures import canvas, learning_curves, prediction_plots, score_plots
from tests.report.reading import numbers_of, words_in


def model_of(finished, experiment, label):
    return finished.to_dict()["experiments"][experiment]["models"][label]


def test_scores_by_fold_and_by_rotation_are_those_of_the_run(finished):
    evolved = model_of(finished, "ring", "evolved")
    drawn = numbers_of(finished.folder, "ring/scores").query("model == 'evolved'")
    assert list(drawn["test"]) == evolved["test"]["accuracy"]["folds"]
    assert list(drawn["train"]) == evolved["train"]["accuracy"]["folds"]
    folds = numbers_of(finished.folder, "ring/folds").query("model == 'rbf'")
    assert list(folds["orientation"][:2]) == ["B>C", "C>B"]
    for name, rotation in model_of(finished, "ring", "rbf")["rotations"].items():
        for part in ("train", "test"):
            assert folds[folds["rotation"] == name][part].mean() == pytest.approx(rotation[part]["accuracy"])


def test_a_search_that_ends_early_keeps_its_last_cost(finished):
    results = finished.to_dict()
    generation = {"number": 1, "of": 3, "mean_cost": None, "connections": 9, "trainings": 1}
    results["experiments"]["ring"]["models"]["evolved"]["searches"] = [
        {"history": [generation | {"best_cost": cost} for cost in costs]} for costs in ([4, 2, 1], [None, 6])
    ]
    with canvas.styled():
        drawing = learning_curves.generations(
            ExperimentView("ring", ResultsRecord(**results).experiments["ring"], finished.folder)
        )
    assert drawing.numbers[["generation", "best_cost", "lowest", "highest"]].values.tolist() == [
        [1, 4, 4, 4],
        [2, 4, 2, 6],
        [3, 3.5, 1, 6],
    ]


def test_the_curve_marks_the_epoch_that_was_kept(finished):
    curve = model_of(finished, "amounts", "mlp")["final"]["fit"]["curve"]
    numbers = numbers_of(finished.folder, "amounts/curve-mlp")
    assert (list(numbers["training"]), list(numbers["validation"])) == (curve["training"], curve["validation"])
    assert list(numbers["epoch"][numbers["kept"]]) == [curve["kept"]]
    assert f"kept: epoch {curve['kept']}" in words_in(finished.folder / "figures/amounts/curve-mlp.svg")


def test_the_front_names_the_saved_networks(finished):
    front = numbers_of(finished.folder, "ring/front-evolved")
    assert all((finished.folder / file).is_file() for file in front["file"])
    drawn = numbers_of(finished.folder, "ring/sizes").dropna(subset="front_of_fold")
    fits = model_of(finished, "ring", "evolved")["fits"]
    assert list(drawn["test"]) == [point["test"]["accuracy"] for fit in fits for point in fit["front"]]


@pytest.mark.parametrize(("size", "chosen", "mark"), [(40, [40], "The ring"), (1200, [], "The dotted line")])
def test_the_front_marks_the_final_model(finished, size, chosen, mark):
    results = finished.to_dict()
    front = [{"connections": connections, "error": 1 / connections} for connections in (5, 40, 300)]
    results["experiments"]["ring"]["models"]["evolved"]["final"]["fit"] |= {"connections": size, "front": front}
    with canvas.styled():
        drawing = learning_curves.front(
            ExperimentView("ring", ResultsRecord(**results).experiments["ring"], finished.folder), "evolved"
        )
    assert list(drawing.numbers.query("chosen")["connections"]) == chosen
    assert mark in drawing.caption
    assert drawing.figure.axes[0].get_xscale() == "log"


def test_fronts_are_averaged_over_the_networks_within_each_size():
    points = [(1, 4, 0.5), (1, 100, 0.9), (1, 200, None), (2, 10, 0.6), (2, 1000, 0.8)]
    points = pd.DataFrame(points, columns=["front_of_fold", "connections", "test"])
    line = score_plots.mean_front(points)
    assert (line.index[0], line.index[-1]) == (10, 1000)
    assert list(line) == pytest.approx([0.55 if size < 100 else 0.75 if size < 1000 else 0.85 for size in line.index])
    assert score_plots.mean_front(points.assign(test=np.nan)).empty


def test_the_confusion_matrix_is_the_metrics(finished):
    expected = model_of(finished, "ring", "rbf")["details"]["confusion"]
    counts = numbers_of(finished.folder, "ring/confusion-rbf").set_index(["actual", "predicted"])["rows"]
    classes = expected["classes"]
    assert [[counts.get((actual, said), 0) for said in classes] for actual in classes] == expected["matrix"]


@pytest.mark.parametrize(("count", "named"), [(26, True), (200, False)])
def test_many_classes_are_named_while_they_fit(finished, tmp_path, count, named):
    results, classes = finished.to_dict(), [f"{number:03}" for number in range(count)]
    results["experiments"]["ring"]["classes"] = classes
    rows = pd.DataFrame({"model": "rbf", "row": range(300), "actual": np.resize(classes, 300), "prediction": "001"})
    (tmp_path / "predictions").mkdir()
    rows.to_csv(tmp_path / "predictions/ring.csv", index=False)
    with canvas.styled():
        drawing = prediction_plots.confusion(
            ExperimentView("ring", ResultsRecord(**results).experiments["ring"], tmp_path), "rbf"
        )
        svg, width, _ = canvas.to_svg(drawing.figure)
    assert list(drawing.numbers["actual"]) == classes
    assert (b">025<" in svg) == named
    assert width < 8


def test_each_target_has_its_panel_in_its_own_units(finished):
    numbers, rows = numbers_of(finished.folder, "amounts/predicted-mlp"), finished.predictions("amounts")
    for target in ("amount", "x"):
        drawn = numbers[numbers["target"] == target]
        assert list(drawn["actual"]) == list(rows[f"actual_{target}"])
        assert list(drawn["predicted"]) == list(rows[f"prediction_{target}"])


def test_the_u_matrix_averages_over_the_six_neighbours(finished):
    vectors = finished.model("map", "kohonen").network.vectors
    distances = numbers_of(finished.folder, "map/umatrix-kohonen")["distance"]
    for unit, neighbours in {0: [1, 4], 5: [1, 2, 4, 6, 9, 10], 7: [3, 6, 11]}.items():
        assert distances[unit] == pytest.approx(np.linalg.norm(vectors[neighbours] - vectors[unit], axis=1).mean())


def test_hits_count_every_row(finished):
    hits = numbers_of(finished.folder, "map/hits-kohonen")
    assert hits["hits"].sum() == 150
    assert tuple(hits["label"]) == finished.model("map", "kohonen").target.unit_labels


def test_a_plane_is_in_its_columns_units(finished):
    plane = numbers_of(finished.folder, "map/planes-kohonen").query("input == 'amount'")
    (amount,) = (item for item in finished.model("map", "kohonen").preparation.inputs if item.name == "amount")
    values = plane["value"].to_numpy()
    assert 500 < values.min() < values.max() < 1500
    for transform in amount.transforms:
        values = transform.apply(values)
    assert values == pytest.approx(plane["prepared"].to_numpy(), abs=1e-6)


@pytest.mark.parametrize(
    "span", [(0, 4e6), (-3e9, 3e9), (0.001, 0.00104), (1.7e9, 1.7e9 + 40), (-0.0004, 0.0016), (0, 1)], ids=str
)
def test_numbers_along_an_axis_never_collide(span):
    with canvas.styled():
        (axes := canvas.panel(canvas.new_figure(), 2.1)).set_xlim(span)
        canvas.to_svg(axes.figure)
        shown = [label for label in axes.get_xticklabels() if span[0] <= label.get_position()[0] <= span[1]]
        sides = np.ravel([label.get_window_extent().intervalx for label in shown])
    assert len(shown) >= 2
    assert (np.diff(sides) > 0).all()
    values = [float(label.get_text().replace(",", "").replace("\N{MINUS SIGN}", "-")) for label in shown]
    assert values == pytest.approx([label.get_position()[0] for label in shown], rel=1e-12)


def test_names_that_would_collide_are_slanted():
    with canvas.styled():
        (axes := canvas.panel(canvas.new_figure(), 1.5)).set_xticks(range(3), ["setosa", "versicolor", "virginica"])
        axes.set_xlim(-0.5, 2.5)
        canvas.to_svg(axes.figure)
    assert [label.get_rotation() for label in axes.get_xticklabels()] == [45] * 3
