"""The unit of work, one search with the folds that it serves, and its result. Both can cross a network."""

import base64
import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from evoframe.api import Details, Metric, Splitter, Stage
from evoframe.api.component import settings_of
from evoframe.config.plan import ModelPlan
from evoframe.config.schema import ColumnOptions
from evoframe.digests import digest
from evoframe.pipeline.experiment import Experiment
from evoframe.pipeline.prepared_rows import TaskData
from evoframe.records import FitRecord, Record, SearchRecord
from evoframe.tables.table import Table
from evoframe.training.resources import core_digest


class Fit(NamedTuple):
    fold: int  # from 1; 0 for the final model, which has no test rows
    train: np.ndarray
    test: np.ndarray


@dataclass(frozen=True, eq=False)
class SearchTask:
    stage: Stage
    seed: str
    code: str  # a digest of the plugins' source and the libraries' versions
    plan: ModelPlan
    columns: dict[str, ColumnOptions]
    splitter: Splitter
    metrics: list[Metric]
    search: np.ndarray
    fits: list[Fit]

    def key(self, data: str) -> str:
        """Changes with anything that could change the result, and not with the labels."""
        plan = self.plan
        components = [
            plan.model,
            plan.encoder,
            plan.normalizer,
            plan.reducer,
            plan.threshold,
            self.columns,
            self.splitter,
            self.metrics,
        ]
        fits = (part for fit in self.fits for part in fit)
        return digest(core_digest(), self.code, data, self.seed, settings_of(components), self.search, *fits)


def data_digest(data: TaskData) -> str:
    dataset, groups = data.dataset, data.facts.groups
    columns = [*dataset.inputs, *dataset.targets, *filter(None, [dataset.key])]
    facts = ((c.name, c.kind, c.levels, c.declared, c.unit, sorted(c.spellings.items())) for c in columns)
    parts = [*facts, *(column.values for column in columns)]
    roles = dataset.task, len(dataset.inputs), len(dataset.targets), dataset.positive
    return digest(*roles, settings_of(dataset.reading), groups, dataset.weights, *parts)


def without_unused_columns(data: TaskData) -> TaskData:
    """Without the columns that no search reads, so that those that were dropped never leave the machine."""
    table = Table(data.dataset.table.source, (), np.arange(0))
    return replace(data, dataset=replace(data.dataset, table=table, left_out={}, notices=()))


def search_seed(seed: int, repeat: int) -> str:
    return digest(seed, repeat)


def tasks_of(experiment: Experiment, code: str) -> Iterator[SearchTask]:
    searches: dict[object, tuple[int, np.ndarray, list[Fit]]] = {}
    for number, (repeat, fold) in enumerate(experiment.folds, 1):
        _, _, fits = searches.setdefault((repeat, digest(fold.search)), (repeat, fold.search, []))
        fits.append(Fit(number, fold.train, fold.test))
    if experiment.options.final:
        everything = np.arange(len(experiment.data.dataset))
        searches["final"] = 1, everything, [Fit(0, everything, everything[:0])]
    for plan in experiment.models:
        for number, (repeat, search, fits) in enumerate(searches.values(), 1):
            stage = Stage("search", experiment.name, plan.label, number, len(searches))
            seed, splitter = search_seed(experiment.seed, repeat), experiment.options.splitter
            yield SearchTask(stage, seed, code, plan, experiment.columns, splitter, experiment.metrics, search, fits)


def _packed(array: np.ndarray) -> str:
    np.save(buffer := io.BytesIO(), array.astype(str) if array.dtype == object else array, allow_pickle=False)
    return base64.b64encode(buffer.getvalue()).decode()


def _unpacked(given: Any) -> np.ndarray:
    return np.load(io.BytesIO(base64.b64decode(given)), allow_pickle=False) if isinstance(given, str) else given


Array = Annotated[np.ndarray, PlainValidator(_unpacked), PlainSerializer(_packed)]


class FitResult(Record):
    fold: int
    record: FitRecord
    train: dict[str, float | None]
    test: dict[str, float | None] = {}
    details: dict[str, Details] = {}
    predicted: Array | None = None  # for the test rows, as in `Outcome`
    columns: dict[str, Array] = {}  # the same as users get them
    losses: dict[str, float | None] = {}  # by column that the model reads: what shuffling it costs the first metric
    hits: list[int] | None = None
    model: str | None = None  # the final model's file
    front_models: list[str | None] = []


class SearchResult(Record):
    search: SearchRecord
    fits: list[FitResult]
    notices: list[str]
