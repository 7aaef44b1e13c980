"""The journal answers what it knows, and nothing else."""

import os
import subprocess
import sys

import pytest

from evoframe.registry import Registry
from evoframe.training import resources
from tests.samples import QUICK, run_one, write_table
from tests.study import computed, edit, outputs, results


def test_a_rerun_trains_nothing(rerun, unbroken):
    assert rerun().status == 0
    assert outputs("out") == outputs(unbroken)
    assert computed("out") == 0
    assert results("out")["run"]["trainings_reused"] >= computed(unbroken) > 0


def test_three_generations_then_six_in_a_new_process_equal_six_at_once(run, monkeypatch):
    assert run().status == 0
    edit("study.toml", "generations = 3", "generations = 6")
    monkeypatch.setenv("PYTHONHASHSEED", "1")
    script = "from tests.processes import run; run('study.toml', '--workers', 2, '--out', 'out')"
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    subprocess.run([sys.executable, "-c", script], check=True)
    assert run(out="at_once").status == 0
    assert outputs("out") == outputs("at_once")
    searches = searches_of("out")
    assert [len(search["history"]) for search in searches] == [6, 6, 6]
    assert computed("out") <= computed("at_once") - sum(search["history"][2]["trainings"] for search in searches)


def searches_of(folder):
    model = results(folder)["experiments"]["second"]["models"]["evolved"]
    return [*model["searches"], model["final"]["search"]]


def test_one_more_model_costs_only_its_own_trainings(rerun):
    edit(
        "study.toml",
        "[experiments.first",
        "[experiments.second.models.mlp]\nepochs = 5\nrestarts = 1\n[experiments.first",
    )
    assert rerun().status == 0
    assert computed("out") == 3  # two folds, and the final model


@pytest.mark.parametrize(
    ("old", "new"),
    [("second.models.evolved]", 'renamed.models.too]\nuse = "evolved"'), ('"log_loss"]', '"f1"]')],
    ids=["labels", "metrics"],
)
def test_what_does_not_affect_training_costs_none(rerun, old, new):
    edit("study.toml", old, new)
    assert rerun().status == 0
    assert computed("out") == 0
    assert outputs("out") != outputs("out/previous")


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("table.csv", "\n0.126,", "\n2.126,"),
        ("table.csv", ",no", ",nay"),
        ("table.csv", "x,y,", "u,v,"),
        ("study.toml", "seed = 0", "seed = 1"),
        ("study.toml", "epochs = 10", "epochs = 11"),
        ("study.toml", "z_score", "min_max"),
        ("study.toml", '"add_unit"]', '{ use = "add_unit", rate = 1.0 }]'),
        ("study.toml", '"log_loss"]', '"f1"]'),
        ("study.toml", "normalizer =", "threshold = 0.2\nnormalizer ="),
        ("operators.py", "% 5 :: 5", "% 2 :: 2"),
    ],
)
def test_a_change_is_never_answered_from_stale_entries(rerun, unbroken, file, old, new):
    edit(file, old, new)
    assert rerun().status == rerun(out="fresh").status == 0
    assert outputs("out") == outputs("fresh") != outputs(unbroken)


def test_another_version_computes_everything_again(rerun, unbroken, monkeypatch):
    monkeypatch.setattr(resources, "source_digest", lambda path: "another version")
    resources.core_digest.cache_clear()
    try:
        assert rerun().status == 0
    finally:
        resources.core_digest.cache_clear()
    assert computed("out") == computed(unbroken)


SMALL = {
    "evolved": QUICK,
    "random_search": QUICK | {"teacher": False},
    "mlp": {"epochs": 10, "restarts": 3},
    "kohonen": {"epochs": 3},
}


@pytest.mark.parametrize("name", sorted(Registry().components("model")))
def test_one_worker_equals_four(tmp_path, name):
    task = Registry().components("model")[name].tasks[0]
    data = write_table(tmp_path, "amount" if task == "regression" else "ring") | {"task": task}
    models, splitter = {name: SMALL.get(name, {})}, {"use": "kfold", "k": 2}
    assert run_one(data, models, workers=1, splitter=splitter) == run_one(data, models, workers=4, splitter=splitter)
