"""Read each experiment's table, settle what depends on it, and find the mistakes that only it can show."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from evoframe import limits
from evoframe.api import Fold, Metric, Model, Problem, Stage
from evoframe.api.component import settings_of
from evoframe.api.faults import call
from evoframe.config.grid import Variant
from evoframe.config.plan import ExperimentPlan, ModelPlan, Plan
from evoframe.config.schema import DEFAULT_METRICS, DEFAULT_MODELS, ColumnOptions, ExperimentOptions, InheritedOptions
from evoframe.errors import UsageError
from evoframe.evaluation.scores import checked_costs
from evoframe.pipeline.folds import split
from evoframe.pipeline.preflight import column_options, rehearse
from evoframe.pipeline.prepared_rows import TaskData
from evoframe.pipeline.table_loader import load_dataset
from evoframe.preparation.target import Target
from evoframe.registry import Registry
from evoframe.tables.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Setup:
    """An experiment that is ready to run."""

    name: str
    seed: int
    options: ExperimentOptions
    data: TaskData
    folds: list[tuple[int, Fold]]  # each with its repeat
    originals: np.ndarray  # [row] the first row of which it is a copy, or itself
    metrics: list[Metric]
    models: list[ModelPlan]
    columns: dict[str, ColumnOptions]
    inputs: int  # the most that any model has before its reducer
    notices: tuple[str, ...]

    def settings(self) -> dict[str, Any]:
        """Everything that the file said or left to a default."""
        inherited = InheritedOptions.model_fields
        models = {
            plan.label: settings_of(plan.model) | {key: settings_of(getattr(plan, key)) for key in inherited}
            for plan in self.models
        }
        written = {key: value for key, value in settings_of(self.options).items() if key not in inherited}
        return {"seed": self.seed, **written, "metrics": settings_of(self.metrics), "models": models}


@contextmanager
def announced(registry: Registry, stage: Stage) -> Iterator[None]:
    registry.announce("evoframe_stage_started", stage)
    yield
    registry.announce("evoframe_stage_finished", stage)


def arrange(plan: Plan, only: list[str]) -> list[Setup]:
    """Raises every mistake in the file at once."""
    setups = [_arrange(plan, experiment) for experiment in plan.chosen(only)]
    plan.mistakes.raise_any()
    return list(filter(None, setups))


def _arrange(plan: Plan, experiment: ExperimentPlan) -> Setup | None:
    name, options, registry = experiment.name, experiment.options, plan.registry
    path, dataset, splitting = ("experiments", name), None, None
    with plan.mistakes.at(*path, "data"), announced(registry, Stage("read", name)):
        key = getattr(options.splitter, "column", None)
        dataset = load_dataset(options.data, registry.components("reader"), plan.folder, key)
    if dataset is None:
        return None
    registry.announce("evoframe_stage_started", Stage("split", name))
    with plan.mistakes.at(*path, "splitter"):
        splitting = split(dataset, options.splitter, options.repeats, plan.seed)

    sizes = [len(rows) for _, fold in splitting.folds for rows in (fold.search, fold.train)] if splitting else []
    problem = problem_of(dataset, min(sizes, default=len(dataset)))
    metrics, models = _metrics(plan, experiment, problem), _models(plan, experiment, problem)
    for place in dict.fromkeys(path if m.threshold is options.threshold else m.path for m in models if m.threshold):
        with plan.mistakes.at(*place, "threshold"):
            check_threshold(problem, metrics)
    with plan.mistakes.at(*path, "data"):
        limits.OUTPUT_CELLS.check(len(dataset) * problem.outputs)
        Target.fit(dataset, np.arange(len(dataset)), None)
    columns = column_options(plan.mistakes, experiment, dataset)
    inputs, notices = rehearse(plan.mistakes, name, dataset, models, columns)
    if splitting is None:
        return None
    notices = [*dataset.notices, *splitting.notices, *notices]
    registry.announce("evoframe_stage_finished", Stage("split", name, notices=tuple(notices)))
    data, folds, originals = TaskData(dataset, splitting.facts), splitting.folds, splitting.originals
    return Setup(name, plan.seed, options, data, folds, originals, metrics, models, columns, inputs, tuple(notices))


def problem_of(dataset: Dataset, rows: int) -> Problem:
    classes = dataset.classes if dataset.task == "classification" else ()
    return Problem(dataset.task, classes, len(classes) or len(dataset.targets), rows)


def check_threshold(problem: Problem, metrics: Sequence[Metric] = ()) -> None:
    if len(problem.classes) != 2:
        found = f"there are {len(problem.classes):,}" if problem.classes else f"the task is {problem.task}"
        raise UsageError(f"`threshold` needs two classes, but {found}.")
    if checked_costs(metrics, problem.classes) is not None:
        raise UsageError("a metric's costs already decide the class. Remove `threshold`, or `decide = true`.")


def _check_suits(component: Model | Metric, problem: Problem, others: dict[str, Any]) -> None:
    if problem.task not in component.tasks:
        choices = ", ".join(sorted(name for name, other in others.items() if problem.task in other.tasks))
        tasks = " and ".join(component.tasks)
        raise UsageError(f'"{component.name}" is for {tasks}, but the task is {problem.task}. Choices: {choices}.')
    call(component.check, problem)


def _metrics(plan: Plan, experiment: ExperimentPlan, problem: Problem) -> list[Metric]:
    metrics = experiment.options.metrics or [plan.component(Metric, name) for name in DEFAULT_METRICS[problem.task]]
    for place, metric in enumerate(metrics):
        with plan.mistakes.at("experiments", experiment.name, "metrics"):
            if metric.name in (earlier.name for earlier in metrics[:place]):
                raise UsageError(f'"{metric.name}" stands twice.')
            _check_suits(metric, problem, plan.registry.components("metric"))
    return metrics


def _models(plan: Plan, experiment: ExperimentPlan, problem: Problem) -> list[ModelPlan]:
    path, options = ("experiments", experiment.name), experiment.options
    models = list(experiment.models)
    if not options.models:
        labels = DEFAULT_MODELS[problem.task]
        plan.check_baseline(experiment.name, options.baseline, labels)
        defaults = (plan.model(Variant(name, {"use": name}, {}), options, (*path, "models", name)) for name in labels)
        models = list(filter(None, defaults))
    for model in models:
        with plan.mistakes.at(*model.path):
            _check_suits(model.model, problem, plan.registry.components("model"))
    return models
