"""What is too large is refused before its memory is taken."""

import json
import os
import re
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import evoframe
from evoframe import UsageError, limits
from evoframe_plugins.models.clusterings import Kohonen
from evoframe_plugins.reducers import Pca
from tests.exporters.test_integers import usual_rows
from tests.logs.made_up_logs import motor_log, windows_in
from tests.models.made_up import MODELS

# One process tries every file, with 1 GB of address space beyond what the libraries take.
UNDER_A_CAP = """
import json, resource, sys, tomllib
from pathlib import Path

import sklearn.linear_model

import evoframe
import evoframe.pipeline.run
from evoframe.errors import UsageError

cap = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + 2**30
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
answers = {}
for file in sorted(Path().glob("*.toml")):
    try:
        source = file if file.stem == "EXPERIMENT_FILE_BYTES" else tomllib.loads(file.read_text())  # so no report
        results = evoframe.run(source, workers=1).to_dict()
        answers[file.stem] = results["failures"].get("a") or results["experiments"]["a"]
    except UsageError as error:
        answers[file.stem] = str(error)
json.dump(answers, sys.stdout)
"""
SMALL = 'data = { path = "small.csv", target = "y" }\nsplitter = "holdout"\n'
CITIES = 'data = { path = "cities.csv", target = "y", nominal = ["city"] }\nmodels.majority = {}\nfinal = false\n'
MAP = 'data = { path = "small.csv" }\nmodels.kohonen.shape = [100000, 100000]'
TOO_LARGE = {
    "FILE_BYTES": 'data = { path = "huge.csv" }',
    "EXPERIMENT_FILE_BYTES": "#" * 2**22,
    "CELLS": 'data = { path = "classes.csv", nominal = ["y"] }\nencoder = { use = "one_hot", max_levels = 1000 }',
    "INPUTS": CITIES + 'encoder = { use = "one_hot", max_levels = 100000 }',
    "REDUCER_WEIGHTS": CITIES.replace("cities", "towns")
    + 'splitter = "holdout"\nencoder = { use = "one_hot", max_levels = 4000 }\n'
    + 'reducer = { use = "select", inputs = 4000 }',
    "OUTPUT_CELLS": 'data = { path = "classes.csv", target = "y", task = "classification" }\nmodels.majority = {}',
    "CLASSES": 'data = { path = "small.csv", target = "x", task = "classification" }',
    "TARGETS": f'data = {{ path = "small.csv", target = {[f"y{n}" for n in range(10_001)]} }}\nsplitter = "holdout"',
    "RBF_CELLS": 'data = { path = "classes.csv", target = "x", task = "regression" }\nmodels.rbf.centres = 1001',
    "SEARCHES": SMALL + f"repeats = 1000\nmodels.linear.grid.ridge = {list(range(1, 300))}",
    "PREDICTIONS": 'data = { path = "cities.csv", target = "y", nominal = ["city"] }\n'
    + f"repeats = 5\nmodels.linear.grid.ridge = {list(range(1, 500))}",
    "HIDDEN_UNITS": SMALL + "models.mlp.hidden = [100000, 100000]",
    "MAP_UNITS": MAP,
    "POPULATION": SMALL + "models.evolved.population = 1_000_000_000",
    "GENES": SMALL + "models.evolved = { population = 10000, hidden = 4000 }",
    "MODELS": SMALL + "".join(f"models.mlp.grid.{key} = {list(range(1, 100))}\n" for key in "abcdefg"),
    "FOLDS": SMALL + "repeats = 1_000_000_000_000",
    "FOLD_ROWS": 'data = { path = "classes.csv" }\nsplitter = { use = "kfold", k = 10000 }',
}
BOUNDED = {"EPOCHS": SMALL + "models.mlp.epochs = 1e12", "REPLICATES": SMALL + "models.mlp.restarts = 1e12"}
# These are tried under a lower limit, since passing the real one takes a large table.
LOWERED = {
    "WINDOW": [lambda: windows_in(motor_log(3))],
    "FEATURE_CELLS": [lambda: windows_in(motor_log(3))],
    "CONTRIBUTIONS": [
        lambda: MODELS["regression"].explain(usual_rows()),
        lambda: MODELS["regression"].predict(usual_rows(), reasons=1),
    ],
}
ENCODERS = ["one_hot", "binary"]


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("only Linux enforces the cap")
    folder, rng = tmp_path_factory.mktemp("limits"), np.random.default_rng(0)
    tables = {
        "small": {"x": rng.normal(size=1200), "y": rng.integers(2, size=1200)},
        "cities": {"city": [f"c{row % 100_000}" for row in range(110_000)], "y": rng.integers(2, size=110_000)},
        "towns": {"city": [f"t{row}" for row in range(4400)], "y": rng.integers(2, size=4400)},
        "classes": {"x": rng.integers(9, size=500_001), "y": np.arange(500_001) % 1000},
    }
    for name, columns in tables.items():
        pd.DataFrame(columns).to_csv(folder / f"{name}.csv", index=False)
    with (folder / "huge.csv").open("wb") as sparse:
        sparse.truncate(limits.FILE_BYTES.most + 1)
    fitting = {name: f'{CITIES}splitter = "holdout"\nencoder = "{name}"' for name in ENCODERS}
    for name, text in (TOO_LARGE | BOUNDED | fitting).items():
        (folder / f"{name}.toml").write_text(f"[experiments.a]\n{text}")
    # Threads and Arrow's own allocator reserve address space that they never use, and the cap would count it.
    frugal = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MALLOC_ARENA_MAX"], "1")
    environment = os.environ | frugal | {"ARROW_DEFAULT_MEMORY_POOL": "system"}
    child = subprocess.run([sys.executable, "-c", UNDER_A_CAP], cwd=folder, env=environment, capture_output=True)
    assert child.returncode == 0, child.stderr.decode()
    return json.loads(child.stdout)


def test_every_limit_has_a_case():
    assert {name for name, limit in vars(limits).items() if isinstance(limit, limits.Limit)} == {
        *TOO_LARGE,
        *BOUNDED,
        *LOWERED,
        "MAP_WEIGHTS",
    }


@pytest.mark.parametrize("name", TOO_LARGE)
def test_a_refusal_names_the_limit_and_the_remedy(answers, name):
    limit = getattr(limits, name)
    assert f"{limit.what} are over the limit of {limit.most:,}. {limit.remedy}" in answers[name]


@pytest.mark.parametrize("name", LOWERED)
def test_a_lowered_limit_refuses(name, monkeypatch):
    monkeypatch.setattr(limits, name, limit := getattr(limits, name)._replace(most=31))
    for attempt in LOWERED[name]:
        with pytest.raises(UsageError, match=re.escape(f"{limit.what} are over the limit of 31. {limit.remedy}")):
            attempt()


def test_a_map_that_is_too_wide_names_its_shape():
    with pytest.raises(UsageError, match="smaller `shape`"):
        Kohonen(shape=(200, 200)).fit(None, SimpleNamespace(names=range(12_501)), None)


@pytest.mark.parametrize("options", [{"components": 30}, {"variance": 0.99}])
def test_pca_is_refused_before_the_decomposition(options, monkeypatch):
    monkeypatch.setattr(limits, "REDUCER_WEIGHTS", limits.REDUCER_WEIGHTS._replace(most=40 * 25))
    rng = np.random.default_rng(0)
    rows = SimpleNamespace(names=range(40), inputs=rng.normal(size=(400, 40)).astype(np.float32))
    with monkeypatch.context() as patch:
        patch.setattr("sklearn.decomposition.PCA", None)
        with pytest.raises(UsageError, match="weights in a reducer"):
            Pca(**options).reduce(rows, rng)
    assert len(Pca(variance=0.6).reduce(rows, rng).names) <= 25


def test_more_targets_than_a_model_may_have_classes_are_saved(tmp_path):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(8, 1)), rng.normal(size=(8, limits.CLASSES.most + 1))
    evoframe.EvolvedRegressor(options={"use": "mean"}).fit(X, y).save(tmp_path / "m.json")
    assert evoframe.load(tmp_path / "m.json").target.outputs == y.shape[1]


@pytest.mark.parametrize("name", BOUNDED)
def test_an_option_names_its_bound(answers, name):
    assert f"less than or equal to {getattr(limits, name).most}" in answers[name]


@pytest.mark.parametrize("encoder", ENCODERS)
def test_a_nominal_column_with_100_000_values_runs(answers, encoder):
    assert isinstance(answers[encoder], dict), answers[encoder]
    assert answers[encoder]["rows"] == 110_000
    notices = " ".join(answers[encoder]["data"]["notices"])
    assert ('99,900 of the 100,000 levels of "city"' in notices) == (encoder == "one_hot")
