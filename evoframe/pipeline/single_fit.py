"""Build one model on all rows, as a run builds its final one, with no folds and no run folder."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from evoframe.api import Outcome, Predictor, Stage
from evoframe.api.faults import call
from evoframe.config.grid import Variant
from evoframe.config.mistakes import Mistakes
from evoframe.config.plan import Plan
from evoframe.errors import UsageError
from evoframe.evaluation.scores import joined_weights
from evoframe.pipeline.folds import row_facts
from evoframe.pipeline.preflight import check_threshold, problem_of
from evoframe.pipeline.prepared_rows import TaskData
from evoframe.pipeline.search_stages import SearchStages
from evoframe.pipeline.tasks import SearchTask, search_seed
from evoframe.preparation.inputs import Preparation
from evoframe.preparation.intervals import Residuals, ranked_residuals
from evoframe.preparation.target import Target
from evoframe.tables.dataset import Dataset
from evoframe.training.libraries import restrain_libraries
from evoframe.training.resources import NoJournal, Resources


class Fitted(NamedTuple):
    preparation: Preparation
    predictor: Predictor
    target: Target
    notices: list[str]
    threshold: float | None = None


def fit_on_all_rows(
    dataset: Dataset,
    options: Mapping[str, Any],
    source: str,
    seed: int,
    workers: int,
    interval_folds: int | None = None,
    groups: np.ndarray | None = None,
) -> Fitted:
    """`options` is a model's table. Its mistakes are reported under the name `source`."""
    task = _search_task(dataset, options, source, seed)
    with restrain_libraries(), Resources(workers, NoJournal()) as resources:
        search = SearchStages(task, TaskData(dataset, row_facts(dataset, groups)), resources, lambda hook, event: None)
        prepared, predictor = search.build()
        prepared, threshold = search.with_threshold(prepared, task.search)
        target = prepared.target
        if interval_folds and (held_out := search.cross_validate(task.search, interval_folds)):
            target = target.model_copy(update={"residuals": _residuals(held_out)})
    return Fitted(prepared.preparation, predictor, target, search.notices, threshold)


def _residuals(held_out: Sequence[Outcome]) -> Residuals:
    errors = np.concatenate([part.actual - part.predicted for part in held_out])
    return ranked_residuals(errors, np.arange(len(errors)), joined_weights(held_out))


def _search_task(dataset: Dataset, options: Mapping[str, Any], source: str, seed: int) -> SearchTask:
    # An experiment that sets nothing supplies the default splitter, encoder and normalizer.
    plan = Plan({"experiments": {source: {"data": {"path": source}}}})
    defaults = plan.experiments[0].options
    plan.mistakes = Mistakes(source, options)
    chosen = plan.model(Variant(source, dict(options), {}), defaults, ())
    if chosen:
        with plan.mistakes.at():
            if dataset.task not in chosen.model.tasks:
                raise UsageError(f'"{chosen.model.name}" is not for {dataset.task}.')
            call(chosen.model.check, problem := problem_of(dataset, len(dataset)))
            if chosen.threshold:
                check_threshold(problem)
    plan.mistakes.raise_any()
    assert chosen
    chosen, everything = chosen.for_table(dataset), np.arange(len(dataset))
    return SearchTask(Stage("search"), search_seed(seed, 1), "", chosen, {}, defaults.splitter, [], everything, [])
