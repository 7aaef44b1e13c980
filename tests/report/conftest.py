import json
import shutil

import pytest

import evoframe
from tests.samples import QUICK, mixed_table, write_table


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A run with a classifier, a regression on two targets and a map. Tests only read it."""
    folder = tmp_path_factory.mktemp("report")
    table = write_table(folder, None, mixed_table())
    experiments = {
        "ring": {
            "data": {**table, "target": "ring", "drop": ["amount"]},
            "splitter": "three_partition",
            "metrics": ["accuracy", "confusion"],
            "models": {"evolved": QUICK, "rbf": {}, "majority": {}},
        },
        "amounts": {
            "data": {**table, "target": ["amount", "x"]},
            "splitter": {"use": "kfold", "k": 2},
            "models": {"mlp": {"hidden": [3], "epochs": 30, "patience": 3}},
        },
        "map": {
            "data": {**table, "target": "ring", "task": "clustering"},
            "splitter": "holdout",
            "models": {"kohonen": {"shape": [3, 4], "lattice": "hexagonal", "clusters": 2}, "kmeans": {}},
        },
    }
    return evoframe.run({"experiments": experiments}, out=folder / "run", workers=1)


@pytest.fixture
def copied(finished, tmp_path):
    """Copy one experiment's part of the run, without report or journal, to `run`; `change` edits its record."""

    def copy(name, change=lambda record: None):
        ignored = shutil.ignore_patterns("figures", "report.html", "summary.*", "journal.*")
        folder, results = shutil.copytree(finished.folder, tmp_path / "run", ignore=ignored), finished.to_dict()
        results["experiments"] = {name: results["experiments"][name]}
        change(results["experiments"][name])
        (folder / "results.json").write_text(json.dumps(results))
        return folder

    return copy


@pytest.fixture
def blank_figures(monkeypatch):
    """Figures are built but not rendered, which is most of their time."""
    monkeypatch.setattr("evoframe.report.figures.canvas.to_svg", lambda figure: (b"<svg/>", 1.0, 1.0))
