"""Build one model on all rows, as a run builds its final one, with no folds and no run folder."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from evoframe.api import Outcome, Predictor, Splitter, Stage
from evoframe.api.faults import call
from evoframe.config.grid import Variant
from evoframe.config.mistakes import Mistakes
from evoframe.config.model_plan import ModelPlan, Planner
from evoframe.config.schema import InheritedOptions
from evoframe.errors import UsageError
from evoframe.evaluation.scores import joined_weights
from evoframe.pipeline.constraints import with_constraints
from evoframe.pipeline.folds import row_facts
from evoframe.pipeline.preflight import check_threshold, problem_of
from evoframe.pipeline.prepared_rows import TaskData
from evoframe.pipeline.search_stages import SearchStages
from evoframe.pipeline.tasks import SearchTask, search_seed
from evoframe.preparation.inputs import Preparation
from evoframe.preparation.intervals import Intervals, fit_intervals
from evoframe.preparation.target import Target
from evoframe.registry import Registry
from evoframe.tables.dataset import Dataset
from evoframe.training.libraries import restrain_libraries
from evoframe.training.resources import NoJournal, Resources


class Fitted(NamedTuple):
    preparation: Preparation
    predictor: Predictor
    target: Target
    notices: list[str]
    threshold: float | None = None
    front: Sequence[tuple[Predictor, float]] = ()  # each with its error


class SingleFit:
    def __init__(
        self,
        dataset: Dataset,
        groups: np.ndarray | None,
        options: Mapping[str, Any],
        source: str,
        seed: int,
        workers: int,
    ) -> None:
        """`options` is a model's table. Its mistakes are reported under the name `source`."""
        planner = Planner(Registry(), Mistakes(source, options))
        plan = _checked_plan(planner, Variant(source, dict(options), {}), dataset)
        self.positions = np.arange(len(dataset))
        splitter = planner.component(Splitter, "kfold")  # for the inner splits
        task = SearchTask(Stage("search"), search_seed(seed, 1), "", plan, {}, splitter, [], self.positions, [])
        self.model, self._resources = plan.model, Resources(workers, NoJournal())
        data = TaskData(dataset, row_facts(dataset, groups))
        self.stages = SearchStages(task, data, self._resources, lambda hook, event: None)

    @contextmanager
    def working(self) -> Iterator[None]:
        """The stages may be used within this. Leaving it, as by Ctrl-C, stops their trainings."""
        with restrain_libraries(), self._resources:
            yield

    def fitted(self, interval_folds: int | None = None) -> Fitted:
        with self.working():
            prepared, predictor, context = self.stages.build()
            prepared, threshold = self.stages.with_threshold(prepared, self.positions)
            target = prepared.target
            if interval_folds and (held_out := self.stages.cross_validate(self.positions, interval_folds)):
                target = target.model_copy(update=_intervals(held_out)._asdict())
        return Fitted(prepared.preparation, predictor, target, self.stages.notices, threshold, context.front)


def _intervals(held_out: Sequence[Outcome]) -> Intervals:
    actual, predicted = np.concatenate([(part.actual, part.predicted) for part in held_out], axis=1)
    return fit_intervals(actual, predicted, np.arange(len(actual)), joined_weights(held_out))


def _checked_plan(planner: Planner, variant: Variant, dataset: Dataset) -> ModelPlan:
    if plan := planner.model(variant, InheritedOptions(), ()):
        with planner.mistakes.at():
            if dataset.task not in plan.model.tasks:
                raise UsageError(f'"{plan.model.name}" is not for {dataset.task}.')
            call(plan.model.check, problem := problem_of(dataset, len(dataset)))
            if plan.threshold:
                check_threshold(problem)
            plan = with_constraints(plan.for_table(dataset), dataset, {})
    planner.mistakes.raise_any()
    assert plan
    return plan
