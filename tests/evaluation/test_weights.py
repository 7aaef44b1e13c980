from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import evoframe
from evoframe import EvolvedClassifier, EvolvedRegressor, UsageError
from evoframe.api import Outcome
from evoframe.evaluation.scores import score
from evoframe.evaluation.thresholds import ThresholdGoal, choose_threshold
from evoframe.networks import Codebook, Lattice
from evoframe.registry import Registry
from tests.samples import QUICK, run_one, write_table

METRICS = Registry().components("metric")
TAUGHT = {"population": 3, "generations": 1, "hidden": 4}


def two_sources(rows=300):
    """A third of the rows follow x and count for much. The others say the opposite, and count for little."""
    x, is_heavy = np.random.default_rng(0).normal(size=rows).round(3), np.arange(rows) % 3 == 0
    return pd.DataFrame({"x": x, "w": np.where(is_heavy, 50, 0.5), "y": np.where(is_heavy, x, -x)})


def as_classes(table):
    return table.assign(y=np.where(table.y > 0, "yes", "no"))


def outcome_of(task, rows):
    rng = np.random.default_rng(0)
    if task == "regression":
        return Outcome(*rng.lognormal(size=(2, 40, 2))[:, rows])  # Deviances need positive numbers.
    actual, given = rng.integers(3, size=40)[rows], rng.dirichlet(np.ones(3), 40)[rows]
    if task == "classification":
        return Outcome(actual, given.argmax(1), given, tuple("abc"))
    codebook = Codebook(np.eye(3, dtype=np.float32), np.arange(3), Lattice((1, 3), "rectangular"))
    return Outcome(actual, codebook.predict(given), inputs=given, predictor=codebook)


@pytest.mark.parametrize("name", sorted(METRICS.keys() - {"silhouette"}))
def test_a_whole_weight_scores_as_so_many_copies(name):
    metric, weights, rows = METRICS[name](), np.arange(40) + 1, np.arange(40)
    plain, copied = (outcome_of(metric.tasks[0], chosen) for chosen in (rows, rows.repeat(weights)))
    found, expected = score([metric], replace(plain, weights=weights * 1.0)), score([metric], copied)
    assert found.numbers == pytest.approx(expected.numbers)
    assert found.numbers or found.details == expected.details
    assert found != score([metric], plain)


@pytest.mark.parametrize("classify", [True, False])
def test_models_scores_and_verdicts_follow_the_weights(classify, tmp_path):
    table = as_classes(two_sources()) if classify else two_sources()
    models = {"evolved": TAUGHT, "untaught": {"use": "evolved", "teacher": False, **QUICK}, "linear": {}, "mlp": {}}
    models |= {"rbf": {"centres": 4}, "boosted_trees": {"trees": 30}}
    metric, splitter = "accuracy" if classify else "r2", {"use": "holdout", "test": 0.4}
    record = run_one(write_table(tmp_path, "y", table) | {"weight": "w"}, models, metrics=metric, splitter=splitter)
    for model in record["models"].values():
        assert model["test"][metric]["mean"] > 0.7
        assert model["verdict"]["beats_majority" if classify else "beats_mean"]
    linear = record["models"]["linear"]
    assert not classify or f"Accuracy {linear['test'][metric]['mean']:.1%}" in linear["verdict"]["text"]
    assert [column["role"] for column in record["data"]["columns"]] == ["input", "weight", "target"]


@pytest.mark.parametrize("model", [{"use": "kmeans", "clusters": 1}, {"use": "kohonen", "shape": [1, 1]}])
def test_a_centre_moves_to_the_heavy_rows(model, tmp_path):
    table = pd.DataFrame({"x": [0.5, 1.5] * 50, "w": [1, 99] * 50})
    data = write_table(tmp_path, None, table) | {"weight": "w"}
    record = run_one(data, {"m": model}, normalizer="none", metrics="quantization_error")
    assert record["models"]["m"]["test"]["quantization_error"]["mean"] < 0.1


def test_a_goal_counts_by_weight():
    given = np.arange(1, 101) / 101
    plain = Outcome(np.ones(100, int), np.ones(100, int), np.column_stack([1 - given, given]), positive=1)
    heavy_top = replace(plain, weights=np.where(given > 0.5, 100.0, 1))
    assert (
        choose_threshold(ThresholdGoal(recall=0.9), [plain]).threshold
        < 0.1
        < 0.5
        < choose_threshold(ThresholdGoal(recall=0.9), [heavy_top]).threshold
    )


@pytest.mark.usefixtures("no_report")
def test_the_journal_tells_weights_apart(tmp_path):
    def run(table, out):
        experiment = {"data": write_table(tmp_path, "y", table) | {"weight": "w"}, "splitter": "holdout"}
        experiment |= {"models": {"evolved": {"teacher": False, **QUICK}}, "final": False}
        return evoframe.run({"experiments": {"one": experiment}}, out=tmp_path / out)

    table, reversed_ = two_sources(), two_sources().assign(w=lambda table: 1 / table.w)
    first, second, fresh = run(table, "a").summary, run(reversed_, "a"), run(reversed_, "b")
    assert second.summary.equals(fresh.summary)
    assert not second.summary.equals(first)
    predictions = fresh.predictions("one")
    assert predictions.weight.tolist() == reversed_.w[predictions.row - 1].tolist()


def test_arff_weights_are_those_of_a_column(tmp_path):
    table, models = two_sources(30).assign(w=np.arange(30) % 3), {"linear": {}}
    rows = [
        f"{{0 {x}, 1 {y}}}, {{{w}}}" if place % 2 else f"{x},{y}" + f",{{{w}}}" * (w != 1)
        for place, x, w, y in table.itertuples()
    ]
    (path := tmp_path / "t.arff").write_text("@attribute x real\n@attribute y real\n@data\n1\n" + "\n".join(rows))
    from_arff = run_one({"path": str(path), "target": "y", "bad_rows": "skip", "keep": "x"}, models)
    from_csv = run_one(write_table(tmp_path, "y", table) | {"weight": "w", "keep": "x"}, models)
    assert from_arff["models"] == from_csv["models"]
    assert from_arff["rows"] == 20
    assert any("Left out 10 rows of weight 0" in notice for notice in from_arff["data"]["notices"])


@pytest.mark.parametrize(
    ("cells", "weight", "message"),
    [
        ([1, -2, 1], "w", 'the weight "w" is negative in line 3'),
        ([1, 1, None], "w", 'the weight "w" is missing in line 4'),
        ([1e300, 1, 1], "w", "too large in line 2"),
        ([0, 0, 0], "w", "zero in every row"),
        ([0, 0, 1], "w", "too few to learn from"),
        (["low", "high", "low"], "w", 'holds labels such as "high"'),
        ([1, 1, 1], "y", "is also the `weight`"),
        ([1, 1, 1], "v", "weight: no column is named"),
    ],
)
def test_wrong_weights_are_named(cells, weight, message, command, tmp_path):
    write_table(tmp_path, "y", two_sources(3).assign(w=cells))
    done = command("inspect", "table.csv", "--target", "y", "--weight", weight)
    assert done.status == 2
    assert message in done.err


def test_only_the_weights_proportions_count_and_zero_leaves_a_row_out():
    def predicted(table, weights):
        estimator = EvolvedRegressor(teacher=False, options=QUICK, random_state=0)
        return estimator.fit(table[["x"]], table.y, sample_weight=weights).predict(table[["x"]][:5])

    table = two_sources(60)
    assert np.array_equal(predicted(table, None), predicted(table, 7))
    assert np.array_equal(predicted(table, table.w), predicted(table, table.w * 2.0**-200))
    assert np.array_equal(predicted(table[:40], None), predicted(table, table.index < 40))
    with pytest.raises(UsageError, match="`sample_weight` is negative in row 1"):
        predicted(table, table.index - 1)


@pytest.mark.filterwarnings("ignore:`class_weight` bends")
@pytest.mark.parametrize(("class_weight", "share"), [(None, 3 / 4), ({1: 2}, 6 / 7), ("balanced", 1 / 2)])
def test_they_multiply_with_class_weights(class_weight, share):
    X, y = np.zeros((40, 1)), np.arange(40) % 2
    estimator = EvolvedClassifier(class_weight=class_weight, options={"use": "linear"}).fit(X, y, 1 + 2 * y)
    assert estimator.predict_proba(X)[0, 1] == pytest.approx(share, abs=1e-3)


def test_a_clusters_label_is_the_heaviest_and_not_the_commonest(tmp_path):
    table = two_sources(60).assign(y=lambda rows: np.where(rows.w > 1, "heavy", "common"))
    data = write_table(tmp_path, "y", table) | {"weight": "w", "task": "clustering"}
    experiment = {"data": data, "splitter": "holdout", "models": {"kmeans": {}}}
    model = evoframe.run({"experiments": {"one": experiment}}, workers=1).model("one", "kmeans")
    assert set(model.target.unit_labels) == {"heavy"}
