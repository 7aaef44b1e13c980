"""The contracts of models, strategies, activations and metrics."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from evoframe.api import ActivationFunction, Component, Metric, Model, Normalizer, Outcome, Stage, Strategy
from evoframe.api.faults import call
from evoframe.contracts.cases import ROWS, Case, made_up_dataset, plain_plan, require
from evoframe.evaluation.scores import checked_costs, combined_details, score
from evoframe.networks import Codebook
from evoframe.networks.activations import COMPILED
from evoframe.networks.topology import frozen
from evoframe.pipeline.folds import row_facts
from evoframe.pipeline.preflight import problem_of
from evoframe.pipeline.prepared_rows import TaskData
from evoframe.pipeline.run import run_search
from evoframe.pipeline.tasks import Fit, SearchResult, SearchTask
from evoframe.preparation.target import actual_values
from evoframe.registry import Registry
from evoframe.tables.dataset import Task
from evoframe.training.resources import NoJournal, Resources

_MOST_STRAYING = 0.01  # of an activation's range


def model_cases(model: Model) -> Iterator[Case]:
    search, train, test = np.array_split(np.arange(ROWS), 3)
    for task in model.tasks:
        yield Case(f"a table for {task}", partial(_search, task, search, train, test))
        yield Case(f"a table of 6 rows for {task}", partial(_search, task, search[:6], train[:6], test[:1]))
    if "classification" in model.tasks:
        lacking = train[train % 3 != 1]
        yield Case("training rows that lack a class", partial(_search, "classification", search, lacking, test))


def strategy_cases(_: Strategy) -> Iterator[Case]:
    searches: dict[str, dict[str, Any]] = {
        "a short search": {},
        "a search under a cap": {"max_connections": 8},
        "a population of one": {"population": 1},
        "a budget that ends within a generation": {"max_trainings": 6},
        "a search with no hidden unit": {"hidden": 0},
        "a search without inheritance": {"inherit": False},
        "a search in which every training diverges": {"optimizer": "sgd", "learning_rate": 1e30},
    }
    for about, options in searches.items():
        yield Case(about, partial(search_with, options, "strategy"))
    # Only there are the candidates that it keeps saved.
    yield Case("a search on all rows", partial(search_with, {}, "strategy", seen=ROWS))


def activation_cases(activation: ActivationFunction) -> Iterator[Case]:
    yield Case(f"sums from {-activation.reach} to {activation.reach}", _follow)
    if activation.name not in COMPILED:
        yield Case("a short search", partial(search_with, {}, "activations"))


def _follow(activation: ActivationFunction, rng: np.random.Generator) -> Iterator[object]:
    trained = COMPILED.get(activation.name) or activation.curve()
    sums = rng.uniform(-1, 1, 200) * activation.reach
    wanted, found = np.array([call(activation.apply, x) for x in sums.tolist()], float), trained.apply(sums)
    require(np.ptp(found) > 0, "it is constant, so a unit can learn nothing.")
    require(
        np.quantile(np.abs(found - wanted), 0.9) <= _MOST_STRAYING * np.ptp(found),
        "what would be trained strays from it. A curve follows a quick function better with a smaller `reach`."
        if activation.name not in COMPILED
        else "a compiled activation has that name, and would run in its place. Rename it.",
    )
    yield found


def search_with(
    options: dict[str, Any], option: str, component: Component, rng: object, seen: int = 60
) -> Iterator[object]:
    small = {"use": "evolved", "teacher": False, "population": 4, "generations": 4, "hidden": 4, "epochs": 5}
    model, rows = Registry().build(Model, {**small, option: component, **options}), np.arange(ROWS)
    return _search("regression", rows[:seen], rows[:seen], rows[60:], model, rng)


def _search(
    task: Task, search: np.ndarray, train: np.ndarray, test: np.ndarray, model: Model, _: object
) -> Iterator[object]:
    """Design, fit and score as a run does, and build the final model's file."""
    dataset, registry = made_up_dataset(task), Registry()
    call(model.check, problem_of(dataset, len(train)))
    plan = replace(plain_plan(), model=model, normalizer=registry.build(Normalizer, model.default_normalizer))
    fits = [Fit(1, train, test), Fit(0, np.arange(ROWS), test[:0])]
    job = SearchTask(
        Stage("search"), "seed", "", plan, {}, registry.components("splitter")["kfold"](), [], search, fits
    )
    with Resources(1, NoJournal()) as resources:
        content = run_search(job, TaskData(dataset, row_facts(dataset)), resources, lambda hook, event: None)
    yield SearchResult.model_validate_json(content).model_dump_json(exclude={"cpu_seconds"})


def _outcome(task: Task, rows: np.ndarray, shift: int) -> Outcome:
    """Each row gets the answer that is right for the row `shift` places on."""
    dataset = made_up_dataset(task)
    actual, predicted = (frozen(actual_values(dataset, (rows + by) % ROWS)) for by in (0, shift))
    inputs = frozen(np.column_stack([dataset.inputs[0].values, np.arange(ROWS) % 3])[rows].astype(np.float32))
    if task == "regression":
        return Outcome(actual, predicted, inputs=inputs)
    if task == "clustering":
        codebook = Codebook(np.array([[0, 0], [4, 1], [8, 2]]), np.arange(3))
        return Outcome(actual, predicted, classes=dataset.classes, inputs=inputs, predictor=codebook)
    return Outcome(actual, predicted, frozen(np.eye(3)[predicted]), dataset.classes, inputs=inputs)


def metric_cases(metric: Metric) -> Iterator[Case]:
    for task in metric.tasks:
        yield Case(f"right and wrong predictions in {task}", partial(_score, task, np.arange(ROWS), True))
        yield Case(f"a single row in {task}", partial(_score, task, np.arange(1), False))
        if task != "regression":
            yield Case(f"rows of one class in {task}", partial(_score, task, np.arange(0, ROWS, 3), False))


def _score(task: Task, rows: np.ndarray, check_order: bool, metric: Metric, _: object) -> Iterator[object]:
    problem = problem_of(made_up_dataset(task), len(rows))
    call(metric.check, problem)
    folds = [score([metric], _outcome(task, rows, shift)) for shift in (0, 1)]
    right, wrong = (fold.numbers.get(metric.name) for fold in folds)
    # A clustering has no right answer.
    if check_order and task != "clustering" and right is not None and wrong is not None:
        require(
            right == wrong or (right > wrong) == metric.higher_is_better,
            f"right predictions score {right:.4g} and wrong ones {wrong:.4g}, "
            f"but `higher_is_better` is {metric.higher_is_better}.",
        )
    yield from (folds, combined_details([metric], folds), checked_costs([metric], problem.classes))
