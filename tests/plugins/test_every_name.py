"""The bundled names are a promise: each exists, and runs from an experiment file."""

import json
from pathlib import Path

import pytest

import evoframe
from evoframe.registry import KINDS, Registry
from tests.logs.made_up_logs import motor_log
from tests.plugins.choices import OPTIONS, experiment_with, write_sample
from tests.samples import mixed_table

PROMISED = {
    "reader": "csv arff excel parquet",
    "feature": "sums extremes changes crossings parts agreement bands",
    "encoder": "one_hot ordinal binary frequency mapping",
    "normalizer": "min_max z_score robust quantile bins none",
    "reducer": "pca select",
    "splitter": "holdout kfold three_partition grouped time_series predefined",
    "model": "evolved random_search mlp rbf kohonen majority mean linear boosted_trees random_forest kmeans",
    "activation": "tanh sigmoid relu identity sine gaussian square abs",
    "loss": "cross_entropy squared_error absolute_error huber quantile poisson gamma tweedie",
    "optimizer": "adam sgd rprop none",
    "strategy": "genetic speciation random pruning",
    "initializer": "dense layered random minimal",
    "selection": "tournament roulette rank",
    "crossover": "uniform one_point two_point unit none",
    "mutation": "flip grow add_unit remove_unit drop_input prune activation settings",
    "survival": "generational plus nsga2",
    "fitness": "expected_error validation_error training_error",
    "metric": "accuracy balanced_accuracy class_accuracy confusion cost f1 log_loss roc_auc mse rmse mae r2 "
    "pinball poisson_deviance gamma_deviance tweedie_deviance gini "
    "cohesion separation silhouette quantization_error topographic_error",
}


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {as_toml(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(as_toml, value))}]" if isinstance(value, list) else json.dumps(value)


def experiment_for(kind, name, folder):
    if kind == "reader":
        return experiment_with(kind, name, write_sample(folder, name).name)
    if kind == "feature":
        motor_log().to_csv(folder / "log.csv", index=False)
        return experiment_with(kind, name, "log.csv", "state", windows={"length": 32})
    task = getattr(Registry().components(kind)[name], "tasks", ["classification"])[0]
    task = "regression" if kind == "loss" and name != "cross_entropy" else task
    target, other = ("amount", "ring") if task == "regression" else ("ring", "amount")
    table = mixed_table(60).assign(batch=[1, 2, 3] * 20, amount=lambda table: table.amount.abs() + 1)
    table.drop(columns=other).to_csv(folder / "table.csv", index=False)
    experiment = experiment_with(kind, {"use": name, **OPTIONS.get((kind, name), {})}, "table.csv", target, task=task)
    return experiment | ({"models": {"tried": "kohonen"}} if name == "topographic_error" else {})


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in PROMISED for name in PROMISED[kind].split()])
def test_name_runs_from_an_experiment_file(kind, name, tmp_path):
    (file := tmp_path / "one.toml").write_text(f"experiments.one = {as_toml(experiment_for(kind, name, tmp_path))}")
    results = evoframe.run(file, out=tmp_path / "run", workers=1)
    assert not results.failures
    experiment = results.to_dict()["experiments"]["one"]
    assert f'"{name}"' in json.dumps(experiment["settings"])
    model = experiment["models"]["tried"]
    if kind == "metric":
        assert model["details"].get(name) or model["test"][name]["mean"] is not None
    else:
        assert any(summary["mean"] is not None for summary in model["test"].values())


@pytest.mark.parametrize("name", ["onnx", "c", "c_int", "arduino", "formula", "dot"])
def test_exporter_runs_from_the_command_line(name, command):
    model = Path(__file__).parents[1] / "models/format_1/graph.json"
    assert command("export", model, "--format", name, "--out", f"model.{name}").status == 0
    assert Path(f"model.{name}").stat().st_size


def test_the_kinds_and_their_hooks():
    hooks = {kind: f"evoframe_{kind}s" for kind in [*PROMISED, "exporter"]}
    hooks |= {"fitness": "evoframe_fitnesses", "loss": "evoframe_losses", "strategy": "evoframe_strategies"}
    assert {kind: row.hook for kind, row in KINDS.items()} == hooks
