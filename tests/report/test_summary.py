import pandas as pd
import pytest

from evoframe.records import ResultsRecord
from evoframe.report import summary_table
from evoframe.report.experiment_view import ExperimentView
from evoframe.report.formatting import number, shortened_apart
from evoframe.report.summary_latex import summary_latex


def experiment(finished, name, **scores):
    ring = finished.to_dict()["experiments"]["ring"]
    rbf = ring["models"]["rbf"]
    ring["models"] = {
        label: rbf | {"test": {"accuracy": {"mean": mean, "sd": sd, "folds": [mean] * 6}}}
        for label, (mean, sd) in scores.items()
    }
    ring["comparisons"] = []
    results = ResultsRecord(format=1, experiments={name: ring}, run={"seconds": 0})
    return ExperimentView(name, results.experiments[name], finished.folder)


def test_the_csv_file_has_a_column_for_each_model(finished):
    table = pd.read_csv(finished.folder / "summary.csv", index_col=[0, 1, 2])
    assert list(table.columns) == ["evolved", "rbf", "majority", "mlp", "kohonen", "kmeans"]
    for row in finished.summary.itertuples():
        found = [table.loc[(row.experiment, name, "mean"), row.model] for name in (row.metric, "connections")]
        assert found == pytest.approx([row.test, row.connections], rel=1e-14)  # pandas 2 reads the last digit loosely
    assert table.xs("ring")["mlp"].isna().all()


def test_latex_writes_large_numbers_and_leaves_gaps_for_absent_models(finished):
    experiments = [
        experiment(finished, "one", a=(0.91234, 0.0123), b=(1.0, 0.0)),
        experiment(finished, "two", b=(12345.6, None), c=(-3.21e12, None)),
    ]
    lines = summary_latex(experiments, []).splitlines()
    assert r"one & $0.912\,{\scriptstyle\pm 0.012}$ & $\mathbf{1.000}\,{\scriptstyle\pm 0.000}$ &  \\" in lines
    assert r"two &  & $\mathbf{12{,}346}$ & $-3.21\cdot 10^{12}$ \\" in lines


def test_experiments_share_a_table_if_models_link_them(finished):
    labels = {"one": "a", "apart": "z", "two": "b", "link": "ab"}
    experiments = [experiment(finished, name, **dict.fromkeys(models, (1, 0))) for name, models in labels.items()]
    found = [([e.name for e in block.experiments], block.labels) for block in summary_table.blocks(experiments)]
    assert found == [(["one", "two", "link"], ["a", "b"]), (["apart"], ["z"])]


@pytest.mark.parametrize(
    ("value", "like", "text"),
    [
        (0.97216, None, "0.972"),
        (1, None, "1.000"),
        (0, None, "0.000"),
        (55.71, None, "55.7"),
        (-0.0001, 0.9, "0.000"),
        (2.71, -55.7, "2.7"),
        (1234.5678, 0.0001, "1,234.57"),
        (3e-9, None, "3.00e-09"),
    ],
)
def test_numbers(value, like, text):
    assert number(value, like) == text


def test_names_that_differ_in_the_middle_stay_apart():
    names = [f"evolved-crossover={name},selection=tournament,population=24" for name in ("unit", "none")]
    assert len(set(shortened_apart(names))) == 2
    assert shortened_apart(["a" * 99 + "z"], 9) == ["aaa…aaaaz"]
