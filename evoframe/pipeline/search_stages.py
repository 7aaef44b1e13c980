"""The stages of one search: prepare, design, and for each of its folds fit and score."""

import copy
import dataclasses
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from evoframe.api import Design, Generation, GenerationEvent, Outcome, Predictor, Rows
from evoframe.api.component import settings_of
from evoframe.api.faults import bad_result, call
from evoframe.digests import digest, generator
from evoframe.evaluation.scores import checked_costs
from evoframe.evaluation.thresholds import ThresholdGoal, choose_threshold
from evoframe.executors import Emit
from evoframe.pipeline.prepared_rows import Prepared, TaskData, prepare
from evoframe.pipeline.scorer import Scorer
from evoframe.pipeline.tasks import Fit, FitResult, SearchTask
from evoframe.records import CandidateRecord, SearchRecord, plain
from evoframe.training.context import ModelContext, checked_inner_splits
from evoframe.training.resources import Resources, core_digest


class SearchStages:
    def __init__(self, task: SearchTask, data: TaskData, resources: Resources, emit: Emit) -> None:
        # Components may keep state, so each search has its own.
        fresh = {name: copy.deepcopy(getattr(task, name)) for name in ("plan", "columns", "splitter", "metrics")}
        self._task, self._resources, self._emit = dataclasses.replace(task, **fresh), resources, emit
        self._data, self._model = data, self._task.plan.model
        self._spent = Counter[str]()  # the trainings of `build`, also in cross-validation
        self.notices: list[str] = []
        self.candidates: list[CandidateRecord] = []  # of the last design

    @contextmanager
    def _stage(self, name: Any) -> Iterator[None]:
        self._resources.check_stop()
        stage = dataclasses.replace(self._task.stage, name=name)
        self._emit("evoframe_stage_started", stage)
        yield
        self._emit("evoframe_stage_finished", stage)

    def _tell(self, generation: Generation) -> None:
        self._emit("evoframe_generation_finished", GenerationEvent(self._task.stage, generation))

    def _context(self, purpose: str, *positions: np.ndarray) -> ModelContext:
        task = self._task
        return ModelContext(
            digest(task.seed, purpose, *positions), task.splitter, self._resources, self._tell, task.code
        )

    def prepare(self) -> Prepared:
        task = self._task
        costs = checked_costs(task.metrics, self._data.dataset.classes)
        with self._stage("prepare"):
            rng = generator(task.seed, "prepare", task.search)
            return prepare(self._data, task.search, task.plan, task.columns, rng, costs)

    def design(self, rows: Rows) -> tuple[Design, SearchRecord]:
        task, facts, journal = self._task, rows._facts, self._resources.journal
        key = digest(
            *(core_digest(), task.code, task.seed, settings_of([self._model, task.splitter]), task.search),
            *(
                rows.inputs,
                rows.targets,
                rows.weights,
                rows.classes,
                rows.names,
                rows.columns,
                rows.refines,
                rows._has_costs,
                rows._positive,
            ),
            *(facts.groups, facts.key and facts.key.values, rows._raw and rows._raw.digest),
            [scale.model_dump() for scale in rows._scales],
        )
        with self._stage("design"):
            if (found := journal.get(key)) is None:
                journal.put(key, made := json.dumps(self._new_design(rows)).encode())
            design, record, notices, candidates = json.loads(found or made)
        if found:
            self._resources.count("reused", record["trainings"] + record["teacher_trainings"])
        self.notices += notices
        self.candidates = [CandidateRecord(*fields) for fields in candidates]
        return design, SearchRecord(folds=[fit.fold for fit in task.fits if fit.fold], **record)

    def design_context(self) -> ModelContext:
        return self._context("design", self._task.search)

    def _new_design(self, rows: Rows) -> list[Any]:
        context = self.design_context()
        # A copy, so that `fit` finds the model the same whether the design was made or replayed.
        method = copy.deepcopy(self._model).design
        design = call(method, rows, context)
        try:
            design = plain(design)
        except (TypeError, ValueError):
            raise bad_result(method, design, "plain data that JSON can hold") from None
        history = [generation.model_dump() for generation in context.history]
        counts = {"trainings": context.trainings, "teacher_trainings": context.teacher_trainings}
        record = {**counts, "candidates": len(context.candidates), "history": history, "facts": context.facts}
        return [design, record, context.notices, plain(context.candidates)]

    def fit(self, design: Design, rows: Rows, positions: np.ndarray) -> tuple[Predictor, ModelContext]:
        context = self._context("fit", self._task.search, positions)
        with self._stage("fit"):
            predictor = call(self._model.fit, copy.deepcopy(design), rows, context)
        if not callable(getattr(predictor, "predict", None)):
            raise bad_result(self._model.fit, predictor, "an object with a method predict(inputs)")
        self.notices += context.notices
        return predictor, context

    def score(
        self, prepared: Prepared, predictor: Predictor, context: ModelContext, fold: Fit, train: Rows
    ) -> FitResult:
        spent = self._spent.copy()
        prepared, threshold = self.with_threshold(prepared, fold.train)
        with self._stage("score"):
            result = Scorer(prepared, self._task.metrics, self._model).result(predictor, context, fold, train.inputs)
        counts = {name: getattr(result.record, name) + count for name, count in (self._spent - spent).items()}
        return result.model_copy(update={"record": result.record.model_copy(update={"threshold": threshold, **counts})})

    def build(self) -> tuple[Prepared, Predictor, ModelContext]:
        """Design and fit on the search rows. The context is that of the fit."""
        prepared = self.prepare()
        design, record = self.design(rows := prepared.rows(self._task.search))
        predictor, context = self.fit(design, rows, self._task.search)
        for work in (record, context):
            self._spent.update(trainings=work.trainings, teacher_trainings=work.teacher_trainings)
        return prepared, predictor, context

    def cross_validate(self, positions: np.ndarray, folds: int) -> list[Outcome]:
        """Predict each of these rows by a model that is prepared, designed and fitted on others of them."""
        task, facts, outcomes = self._task, self._data.facts.take(positions), []
        rng = generator(task.seed, "cross-validation", positions)
        for training, held in checked_inner_splits(task.splitter, facts, folds, rng):
            if len(held):
                inner = dataclasses.replace(task, search=np.sort(positions[training]), fits=[])
                search = SearchStages(inner, self._data, self._resources, lambda hook, event: None)
                prepared, predictor, _ = search.build()
                outcomes.append(Scorer(prepared, (), search._model).outcome(predictor, positions[held]))
                self._spent += search._spent
        return outcomes

    def with_threshold(self, prepared: Prepared, positions: np.ndarray) -> tuple[Prepared, float | None]:
        """With the threshold in its target, if there is one. A goal is met on these rows alone."""
        threshold, positive = self._task.plan.threshold, self._data.dataset.positive
        if threshold is None or positive is None:
            return prepared, None
        if isinstance(threshold, ThresholdGoal):
            threshold, notice = choose_threshold(threshold, self.cross_validate(positions, threshold.folds))
            self.notices += filter(None, [notice])
        return dataclasses.replace(prepared, target=prepared.target.with_threshold(threshold, positive)), threshold
