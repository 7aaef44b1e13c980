"""The unit of work, one search with the folds that it serves, and its result. Both can cross a network."""

import base64
import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple

import numpy as np
import pandas as pd
from pydantic import PlainSerializer, PlainValidator

from evoframe.api import Details, Metric, Splitter, Stage
from evoframe.api.component import settings_of
from evoframe.config.model_plan import ModelPlan
from evoframe.config.schema import ColumnOptions
from evoframe.digests import digest
from evoframe.pipeline.experiment import Experiment
from evoframe.pipeline.prepared_rows import TaskData
from evoframe.preparation.logs.dataset import LogDataset
from evoframe.records import CandidateRecord, FitRecord, Record, SearchRecord
from evoframe.tables.table import Table
from evoframe.training.resources import core_digest


class Fit(NamedTuple):
    fold: int  # from 1; 0 for the final model, which has no test rows
    train: np.ndarray
    test: np.ndarray
    is_saved: bool = False  # though it is a fold's


@dataclass(frozen=True, eq=False)
class SearchTask:
    stage: Stage
    seed: str
    code: str  # a digest of the user's code and the libraries' versions
    plan: ModelPlan
    columns: dict[str, ColumnOptions]
    splitter: Splitter
    metrics: list[Metric]
    search: np.ndarray
    fits: list[Fit]

    def key(self, data: str) -> str:
        """Changes with anything that could change the result, and not with the labels."""
        components = components_of(self.plan, self.columns, self.splitter, self.metrics)
        fits = (part for fit in self.fits for part in fit)
        return digest(core_digest(), self.code, data, self.seed, settings_of(components), self.search, *fits)


def components_of(
    plan: ModelPlan, columns: dict[str, ColumnOptions], splitter: Splitter, metrics: list[Metric]
) -> list[object]:
    preparation = plan.encoder, plan.normalizer, plan.target_normalizer, plan.reducer
    return [plan.model, *preparation, plan.threshold, plan.floor, columns, splitter, metrics]


def data_digest(data: TaskData) -> str:
    dataset, groups = data.dataset, data.facts.groups
    columns = [*dataset.inputs, *dataset.targets, *filter(None, [dataset.key, dataset.exposure])]
    facts = (
        (c.name, c.kind, c.levels, c.declared, c.unit, repr(c.notation), sorted(c.spellings.items())) for c in columns
    )
    parts = [*facts, *(column.values for column in columns)]
    roles = dataset.task, len(dataset.inputs), len(dataset.targets), dataset.positive, dataset.exposure is None
    parts.append(sorted(dataset.scalings.items()))
    if isinstance(dataset, LogDataset):
        parts += [dataset.windows.model_dump_json(), dataset.starts]
    return digest(*roles, settings_of(dataset.reading), groups, dataset.weights, *parts)


def without_unused_columns(data: TaskData) -> TaskData:
    """Without the columns that no search reads, so that those that were dropped never leave the machine."""
    table = Table(data.dataset.table.source, (), np.arange(0))
    return replace(data, dataset=replace(data.dataset, table=table, left_out={}, notices=()))


def search_seed(seed: int, repeat: int) -> str:
    return digest(seed, repeat)


def searches_of(experiment: Experiment) -> list[tuple[int, np.ndarray, list[Fit]]]:
    """What each model does: the repeat, the search rows, and the fits that share their design."""
    searches: dict[object, tuple[int, np.ndarray, list[Fit]]] = {}
    for number, (repeat, fold) in enumerate(experiment.folds, 1):
        _, _, fits = searches.setdefault((repeat, digest(fold.search)), (repeat, fold.search, []))
        is_saved = experiment.options.final == "tested" and number == len(experiment.folds)
        fits.append(Fit(number, fold.train, fold.test, is_saved))
    if experiment.options.final is True:
        everything = np.arange(len(experiment.data.dataset))
        searches["final"] = 1, everything, [Fit(0, everything, everything[:0])]
    return list(searches.values())


def tasks_of(experiment: Experiment, codes: Mapping[str, str]) -> Iterator[SearchTask]:
    """`codes` has a digest for each model's label."""
    searches = searches_of(experiment)
    for plan in experiment.models:
        code = codes[plan.label]
        for number, (repeat, search, fits) in enumerate(searches, 1):
            stage = Stage("search", experiment.name, plan.label, number, len(searches))
            seed, splitter = search_seed(experiment.seed, repeat), experiment.options.splitter
            yield SearchTask(stage, seed, code, plan, experiment.columns, splitter, experiment.metrics, search, fits)


def _packed(array: np.ndarray) -> str | dict[str, Any]:
    """Labels are stored once, with a number for each row: NumPy would pad every row to the longest label."""
    if array.dtype == object:
        numbers, labels = pd.factorize(array)
        return {"labels": list(map(str, labels)), "numbers": _packed(numbers.astype(np.int32))}
    np.save(buffer := io.BytesIO(), array, allow_pickle=False)
    return base64.b64encode(buffer.getvalue()).decode()


def _unpacked(given: Any) -> np.ndarray:
    if isinstance(given, dict):
        return np.array(given["labels"], object)[_unpacked(given["numbers"])]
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
    kept_models: dict[int, str] = {}  # by candidate


class SearchResult(Record):
    search: SearchRecord
    fits: list[FitResult]
    notices: list[str]
    candidates: list[CandidateRecord] = []
    cpu_seconds: float = 0
