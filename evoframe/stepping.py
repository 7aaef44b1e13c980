"""A search that you step from Python. It is the engine of the model `evolved`, on all the rows that you give it."""

import copy
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd

from evoframe.api import Candidate, TrainedModel
from evoframe.errors import UsageError, unknown
from evoframe.evaluation.leaks import leak_warnings
from evoframe.executors.compilers import compiling_ahead
from evoframe.frames import as_frame, class_target, dataset_of, group_numbers, quantity_targets, with_names
from evoframe.networks import Ensemble, Network
from evoframe.pipeline.constraints import with_monotonic_cst
from evoframe.pipeline.single_fit import SingleFit
from evoframe.records import plain
from evoframe.search import SearchModel
from evoframe.search.engine import Engine
from evoframe.search.recipe import Recipe
from evoframe.search.start import genomes_of
from evoframe.store.candidate_files import candidates_of
from evoframe.store.result_csvs import history_of
from evoframe.tables.columns.categories import numbers_are_classes
from evoframe.tables.dataset import Dataset
from evoframe.training.resources import available_cores


class Search:
    """Evolve a network for the rows `X` and the target `y`, a generation at a time.

    `options` are those of the model `evolved`, with `encoder`, `normalizer`, `target_normalizer`, `reducer` and
    the estimators' `monotonic_cst`. A component may be a name, a dict with `use`, or an object of your own class.
    `start` lists models to begin from.
    Without `task`, the target decides between "classification" and "regression" as it does in a run. Creating a search
    fits its teacher.
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        *,
        task: str | None = None,
        sample_weight: Any = None,
        groups: Any = None,
        start: TrainedModel | Sequence[TrainedModel] = (),
        seed: int = 0,
        workers: int | None = None,
        **options: Any,
    ) -> None:
        models: list[Any] = list(start) if isinstance(start, list | tuple) else [start]
        if not all(isinstance(model, TrainedModel) for model in models):
            raise UsageError(
                "`start` takes models, such as `search.model()`, `evoframe.load` and `estimator.model_` give."
            )
        frame = with_names(given := as_frame(X))
        self._cores = cores = available_cores() if workers is None else _count("workers", workers, 1)
        self._dataset = dataset = _dataset(frame, y, task, sample_weight)
        groups = group_numbers(groups, len(frame), dataset)
        options = with_monotonic_cst({"use": "evolved", **options}, given.columns, dataset)
        self._single = single = SingleFit(dataset, groups, options, "Search", _count("seed", seed, 0), cores)
        if not isinstance(single.model, SearchModel):
            raise UsageError(f'a Search needs a model that searches, which "{single.model.name}" is not.')
        self._context, self._said = single.stages.design_context(), set[str]()
        self._context.notices += [*dataset.notices, *leak_warnings(dataset)]
        with self._working():
            self._prepared = single.stages.prepare()
            self._rows = self._prepared.rows(single.positions)
            recipe = Recipe.settle(copy.deepcopy(single.model), self._rows)
            genomes = [genome for model in models for genome in genomes_of(model, self._rows, recipe.space)]
            self._engine, self._cap = Engine(self._rows, recipe, self._context, genomes), recipe.measure.cap
        self.strategy = recipe.strategy  # this search's own copy, with its state

    def __repr__(self) -> str:
        ended = f", stopped by {self.stopped_by}" if self.stopped_by else ""
        return f"<Search for {self._dataset.task}: {self.generation} generations{ended}>"

    def step(self) -> bool:
        """Run one generation. False if the search has ended, so that `while search.step():` runs all of it."""
        with self._working():
            return self._engine.step()

    def run(self, generations: int | None = None) -> Self:
        """Run to the end. Or run so many more generations, whether or not the search has ended."""
        if generations is not None:
            self._engine.allow(_count("generations", generations, 1))
        with self._working():
            while self._engine.step():
                pass
        return self

    @property
    def generation(self) -> int:
        """How many have run."""
        return len(self._context.history)

    @property
    def stopped_by(self) -> str | None:
        """What has ended the search, if it has ended."""
        return self._engine.stopped_by

    @property
    def population(self) -> list[Candidate]:
        """The last generation, best first."""
        return sorted(self._engine.population)

    @property
    def front(self) -> list[Candidate]:
        """The candidates that no other beats in both error and size, smallest first."""
        return self._engine.front

    @property
    def kept(self) -> list[Candidate]:
        """Those that the strategy keeps."""
        return self._engine.kept

    @property
    def candidates(self) -> pd.DataFrame:
        """A row for each candidate so far."""
        return candidates_of(self._engine.records)

    @property
    def history(self) -> pd.DataFrame:
        """A row for each generation."""
        return history_of(self._context.history)

    def model(self, candidate: Candidate | None = None) -> TrainedModel:
        """The winner so far, or this candidate, after its last training. The search can still go on."""
        if not self.generation:
            raise UsageError("the search has no candidate yet. Call `step` or `run` first.")
        if candidate is not None:
            self._check(candidate)
        stages, positions = self._single.stages, self._single.positions
        with self._working():
            network, _ = stages.fit(plain(self._engine.design(candidate)), self._rows, positions)
            prepared, _ = stages.with_threshold(self._prepared, positions)
        assert isinstance(network, Network | Ensemble)
        return TrainedModel(prepared.preparation, network, prepared.target, self._dataset.reading)

    def _check(self, candidate: object) -> None:
        if not (isinstance(candidate, Candidate) and self._engine.has_bred(candidate)):
            raise UsageError("`model` takes a candidate of this search, such as `search.front[0]`.")
        if candidate.cost == np.inf:
            raise UsageError(f"candidate {candidate.id} has no finite cost, so it makes no model.")
        if self._cap and candidate.size > self._cap:
            raise UsageError(f"candidate {candidate.id} is over the cap. Take one of `search.front`.")

    @contextmanager
    def _working(self) -> Iterator[None]:
        """Afterwards, each new notice is a warning."""
        with compiling_ahead(self._cores), self._single.working():
            yield
        for notice in (*self._context.notices, *self._single.stages.notices):
            if notice not in self._said:
                self._said.add(notice)
                warnings.warn(notice, stacklevel=4)


def _count(name: str, given: object, least: int) -> int:
    if not isinstance(given, Integral) or isinstance(given, bool) or int(given) < least:
        raise UsageError(f"`{name}` must be a whole number from {least}, not {given!r}.")
    return int(given)


def _dataset(frame: pd.DataFrame, y: Any, task: str | None, sample_weight: Any) -> Dataset:
    if task not in (None, "classification", "regression"):
        raise UsageError(unknown("task", task, ["classification", "regression"]))
    names = [y.name] if hasattr(y, "name") else list(getattr(y, "columns", []))
    if task == "classification" or (task is None and _holds_classes(y)):
        target, classes = class_target(y)
        positive = target.levels[1] if len(classes) == 2 else None
        dataset = replace(dataset_of(frame, "classification", [target], sample_weight), positive=positive)
    else:
        dataset = dataset_of(frame, "regression", quantity_targets(y)[0], sample_weight)
    if not (names and all(name and isinstance(name, str) for name in names)):
        return dataset
    return replace(dataset, targets=tuple(replace(t, name=n) for t, n in zip(dataset.targets, names, strict=True)))


def _holds_classes(y: Any) -> bool:
    values = np.asarray(y)
    if values.ndim > 1 and values.shape[1] > 1:
        return False
    is_labelled = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
    try:
        return is_labelled or values.dtype.kind in "US" or numbers_are_classes(values.ravel().astype(float))
    except (TypeError, ValueError):
        return True
