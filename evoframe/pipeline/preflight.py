"""Check an experiment's metrics, models and preparation against its table, before any training."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from evoframe import limits
from evoframe.api import Loss, Metric, Model, Problem
from evoframe.api.faults import call
from evoframe.config.grid import Variant
from evoframe.config.mistakes import Mistakes
from evoframe.config.model_plan import ModelPlan
from evoframe.config.plan import ExperimentPlan, Plan
from evoframe.config.schema import DEFAULT_METRICS, DEFAULT_MODELS, ColumnOptions
from evoframe.errors import UsageError
from evoframe.evaluation.leaks import refuse_restatements
from evoframe.evaluation.scores import checked_costs
from evoframe.pipeline.column_inputs import FittedColumn, Made, fit_column
from evoframe.pipeline.constraints import can_keep, check_positive, input_named, with_constraints
from evoframe.pipeline.experiment import Experiment
from evoframe.pipeline.folds import Splitting
from evoframe.pipeline.learnt_inputs import learns
from evoframe.pipeline.prepared_rows import Prepared, TaskData
from evoframe.preparation.inputs import Preparation
from evoframe.preparation.logs.dataset import LogDataset
from evoframe.preparation.steps import Lookup
from evoframe.preparation.target import Target
from evoframe.tables.dataset import Dataset
from evoframe.tables.layout.column_names import find_column
from evoframe.tables.messages import quoted
from evoframe.tables.table import Column

_MANY_INPUTS = 100
_SAMPLE = 20_000


def checked_experiment(
    plan: Plan, planned: ExperimentPlan, dataset: Dataset, splitting: Splitting | None
) -> Experiment | None:
    """Mistakes go to the plan. They are sought even if the rows could not be split."""
    name, options, path = planned.name, planned.options, ("experiments", planned.name)
    sizes = [len(rows) for _, fold in splitting.folds for rows in (fold.search, fold.train)] if splitting else []
    problem = problem_of(dataset, min(sizes, default=len(dataset)))
    metrics = _metrics(plan, planned, problem)
    models = [model.for_table(dataset) for model in _models(plan, planned, problem)]
    for place in dict.fromkeys(path if m.threshold is options.threshold else m.path for m in models if m.threshold):
        with plan.mistakes.at(*place, "threshold"):
            check_threshold(problem, metrics)
    with plan.mistakes.at(*path, "data"):
        limits.OUTPUT_CELLS.check(len(dataset) * problem.outputs)
        Target.fit(dataset, np.arange(len(dataset)), None)
        refuse_restatements(dataset, options.data)
    columns = _column_options(plan.mistakes, planned, dataset)
    models, left_out = _constrained(plan.mistakes, planned, dataset, models, columns)
    inputs, own_notices = _try_preparations(plan.mistakes, name, dataset, models, columns)
    segments: tuple[Column, ...] = ()
    with plan.mistakes.at(*path, "segments"):
        segments = tuple(_segment(dataset, written) for written in options.segments)
    if splitting is None:
        return None
    data, notices = TaskData(dataset, splitting.facts), (*dataset.notices, *splitting.notices, *left_out, *own_notices)
    for model in models if dataset.task == "regression" else ():
        with plan.mistakes.at(*model.path, "loss"):
            _try_loss(getattr(model.model, "loss", None), data)
    folds, originals = splitting.folds, splitting.originals
    return Experiment(
        name, plan.seed, options, data, folds, originals, metrics, models, columns, inputs, notices, segments
    )


def _segment(dataset: Dataset, written: str | int) -> Column:
    if dataset.task == "clustering":
        raise UsageError("a clustering predicts nothing that could be set against actual values.")
    columns = dataset.table.columns
    column = columns[find_column(written, [column.name for column in columns], dataset.table.source)]
    if any(target.name == column.name for target in dataset.targets):
        raise UsageError(f"{quoted(column.name)} is the target. Name columns that are known beforehand.")
    return next((own for own in dataset.inputs if own.name == column.name), column)


def problem_of(dataset: Dataset, rows: int) -> Problem:
    classes = dataset.classes if dataset.task == "classification" else ()
    return Problem(dataset.task, classes, len(classes) or len(dataset.targets), rows, len(dataset))


def check_threshold(problem: Problem, metrics: Sequence[Metric] = ()) -> None:
    if len(problem.classes) != 2:
        found = f"there are {len(problem.classes):,}" if problem.classes else f"the task is {problem.task}"
        raise UsageError(f"`threshold` needs two classes, but {found}.")
    if checked_costs(metrics, problem.classes) is not None:
        raise UsageError("a metric's costs already decide the class. Remove `threshold`, or `decide = true`.")


def _try_loss(loss: object, data: TaskData) -> None:
    """It may not be defined for some of the targets."""
    if isinstance(loss, Loss):
        everything = np.arange(len(data.dataset))
        target = Target.fit(data.dataset, everything, None, loss.link)
        loss._on(Prepared(data, Preparation(columns={}, inputs=()), target, (), everything).rows(everything))


def _check_suits(component: Model | Metric, problem: Problem, others: dict[str, Any]) -> None:
    if problem.task not in component.tasks:
        choices = ", ".join(sorted(name for name, other in others.items() if problem.task in other.tasks))
        tasks = " and ".join(component.tasks)
        task = problem.task if problem.outputs else f"{problem.task}, as `data` has no `target`"
        raise UsageError(f'"{component.name}" is for {tasks}, but the task is {task}. Choices: {choices}.')
    call(component.check, problem)


def _metrics(plan: Plan, experiment: ExperimentPlan, problem: Problem) -> list[Metric]:
    metrics = experiment.options.metrics or [plan.component(Metric, name) for name in DEFAULT_METRICS[problem.task]]
    for place, metric in enumerate(metrics):
        with plan.mistakes.at("experiments", experiment.name, "metrics"):
            if metric.name in (earlier.name for earlier in metrics[:place]):
                raise UsageError(f'"{metric.name}" is listed twice. An experiment can use each metric only once.')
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


def _column_options(mistakes: Mistakes, experiment: ExperimentPlan, dataset: Dataset) -> dict[str, ColumnOptions]:
    """The experiment's `columns`, under the names that the table gives them."""
    inputs, found = {column.name: column for column in dataset.inputs}, {}
    for written, options in experiment.options.columns.items():
        with mistakes.at("experiments", experiment.name, "columns", written):
            if (name := input_named(written, dataset)) in found:
                raise UsageError(f"the column {quoted(name)} is listed twice.")
            if options.encoder and not inputs[name].has_levels:
                raise UsageError(f"{quoted(name)} is {inputs[name].kind}. To encode it, list it in `data.nominal`.")
            found[name] = options
    return found


def _constrained(
    mistakes: Mistakes,
    experiment: ExperimentPlan,
    dataset: Dataset,
    models: Sequence[ModelPlan],
    columns: Mapping[str, ColumnOptions],
) -> tuple[list[ModelPlan], list[str]]:
    """And a notice for each default model that is left out, since it would break the constraints."""
    options, kept, notices = experiment.options, [], []
    for model in models:
        is_optional = not options.models and model.label != options.baseline and dataset.task != "clustering"
        if is_optional and not can_keep(model, columns):
            notices.append(f'The model "{model.label}" is left out, as it cannot guarantee the constraints.')
            continue
        with mistakes.at(*model.path):
            kept.append(with_constraints(model, dataset, columns))
            check_positive(kept[-1], dataset, options.data)
    return kept, notices


def _try_preparations(
    mistakes: Mistakes,
    experiment: str,
    dataset: Dataset,
    models: Sequence[ModelPlan],
    columns: Mapping[str, ColumnOptions],
) -> tuple[int, list[str]]:
    """The most inputs that a model has before its reducer, and the notices. Nothing else is kept."""
    most, notices, path = 0, list[str](), ("experiments", experiment)
    unreduced = list[int]()
    for model in {repr((model.encoder, model.normalizer, model.reducer)): model for model in models}.values():
        inputs: list[Made] = []
        for column in dataset.inputs:
            with mistakes.at(*path, *(("columns", column.name) if column.name in columns else ())):
                inputs += (fitted := fit_column(_sampled(column), model, columns)).inputs
                notices += _lumped_levels(fitted, dataset)
            if len(inputs) > limits.INPUTS.most:
                break
        with mistakes.at(*path):
            limits.INPUTS.check(len(inputs))
            limits.CELLS.check(len(dataset) * len(inputs))
        most = max(most, len(inputs))
        unreduced += [] if model.reducer else [sum(not made.refines for made in inputs)]
    # One model's many indicators are no reason to reduce another's few inputs.
    if (plain := min(unreduced, default=0)) >= _MANY_INPUTS and not isinstance(dataset, LogDataset):
        notices.append(f'There are {plain:,} inputs. A reducer may help: try `reducer = "select"` or "pca".')
    return most, list(dict.fromkeys(notices))


def _sampled(column: Column) -> Column:
    """Every level must be tried, but some of the numbers show what a normalizer makes of them all."""
    return (
        column
        if column.has_levels
        else column.take(np.arange(0, len(column.values), 1 + len(column.values) // _SAMPLE))
    )


def _lumped_levels(fitted: FittedColumn, dataset: Dataset) -> Iterator[str]:
    column, sources = fitted.column, (made.item.source for made in fitted.inputs)
    if not column.has_levels or (learns(fitted.encoder) and dataset.task != "clustering"):
        return
    known = {level for source in sources if isinstance(source, Lookup) for level in source.values}
    rows = {level: count for level, count in zip(column.levels, column.counts().tolist(), strict=True) if count}
    if len(lumped := [level for level in rows if level not in known]) > 1:
        share = sum(rows[level] for level in lumped) / len(column.values)
        yield (
            f"The encoder does not tell {len(lumped):,} of the {len(rows):,} levels of {quoted(column.name)} apart "
            f"({share:.1%} of the rows), such as {quoted(lumped[0])}. To keep them, raise `max_levels`, "
            'list them in a mapping, or choose "binary".'
        )
