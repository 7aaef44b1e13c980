"""The contracts of what comes before a model: features, encoders, normalizers, reducers and splitters."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import get_args

import numpy as np

from evoframe.api import Channel, Column, Encoder, Feature, Normalizer, Reducer, RowFacts, Splitter, Targets
from evoframe.contracts.cases import ROWS, TASKS, Case, made_up_dataset, plain_plan, prepared_for, require
from evoframe.pipeline.column_inputs import fit_column
from evoframe.pipeline.folds import split
from evoframe.pipeline.learnt_inputs import add_learnt
from evoframe.pipeline.log_loader import offered
from evoframe.tables.dataset import Task
from evoframe.tables.messages import counted
from evoframe.training.context import checked_inner_splits


def _fit_column(
    column: Column, kind: str, component: Encoder | Normalizer, rng: np.random.Generator
) -> Iterator[object]:
    plan = replace(plain_plan(), **{kind: component})  # type: ignore[arg-type]
    rows = np.arange(len(column.values))
    odd, weights = np.float32(rows % 2).reshape(-1, 1), np.ones(len(rows), np.float32)
    for are_classes in (False, True):
        fitted = fit_column(column.take(rows), plan, {})
        add_learnt([fitted], Targets(odd, weights, ("odd",), are_classes), RowFacts(len(rows)), rng)
        for item in (made.item for made in fitted.inputs):
            with np.errstate(all="ignore"):
                require(np.isfinite(item.apply(column)).all(), f'the steps of "{item.name}" give NaN or infinity.')
            yield item.model_dump_json()


def feature_cases(_: Feature) -> Iterator[Case]:
    def attempt(count: int, length: int, feature: Feature, _: object) -> Iterator[object]:
        found = offered([feature], [Channel(column=f"channel {number}") for number in range(count)], length)
        yield from (f"{name}: {statistic.model_dump_json()}" for name, statistic in found.items())

    for count, length in (3, 128), (1, 2), (12, 4096):
        yield Case(f"{counted(count, 'channel')} in windows of {length} samples", partial(attempt, count, length))


def encoder_cases(_: Encoder) -> Iterator[Case]:
    def case(about: str, codes: list[int], declared: bool = False) -> Case:
        column = Column("colour", "nominal", np.array(codes, np.int32), ("blue", "green", "red"), declared)
        return Case(about, partial(_fit_column, column, "encoder"))

    yield case("a column of three levels", [0, 1, 2, 2, 1, 2])
    yield case("a column with gaps, whose value is -1", [0, -1, 2, 1, -1, 2])
    yield case("a column of one level", [1, 1, 1])
    yield case("a declared level that no row has", [0, 2, 2], declared=True)
    yield case("a column of gaps only, which has no level", [-1, -1])


def normalizer_cases(_: Normalizer) -> Iterator[Case]:
    columns = {
        "ordinary values": np.random.default_rng(0).normal(50, 10, 40),
        "negative values and zero": [-3, -1, 0, 2],
        "a constant column": [7] * 5,
        "a column in which most values are equal": [0] * 30 + [1],
        "a single value": [1],
        "huge values": [1e15, 2e15, -4e18],
        "tiny values": [1e-15, 2e-15, 4e-15],
    }
    for about, values in columns.items():
        yield Case(about, partial(_fit_column, Column("x", "numeric", np.array(values, float)), "normalizer"))


def reducer_cases(_: Reducer) -> Iterator[Case]:
    def attempt(task: Task, rows: int, reducer: Reducer, rng: np.random.Generator) -> Iterator[object]:
        prepared = prepared_for(task, replace(plain_plan(), reducer=reducer), np.arange(rows), rng)
        yield prepared.inputs(np.arange(ROWS))

    for task in TASKS:
        yield Case(f"a table for {task}", partial(attempt, task, ROWS))
    yield Case("fewer rows than inputs", partial(attempt, "classification", 3))


def splitter_cases(splitter: Splitter) -> Iterator[Case]:
    for task in TASKS:
        yield Case(f"a table for {task}", partial(_split, task, False))
    if "together" in get_args(type(splitter).model_fields["duplicates"].annotation):
        yield Case('`duplicates = "together"`', partial(_split, "classification", True))


def _split(task: Task, twins: bool, splitter: Splitter, rng: np.random.Generator) -> Iterator[object]:
    dataset = made_up_dataset(task)
    if getattr(splitter, "column", None) is None:
        dataset = replace(dataset, key=None)
    if twins:
        dataset = replace(dataset, inputs=tuple(column.take(np.arange(ROWS) // 3) for column in dataset.inputs))
        splitter = splitter.model_copy(update={"duplicates": "together"})
    splitting = split(dataset, splitter, 1, seed=0)
    for _, fold in splitting.folds:
        if (groups := splitting.facts.groups) is not None:
            require(
                not np.isin(groups[fold.test], groups[np.union1d(fold.search, fold.train)]).any(),
                "it parts rows that `facts.groups` joins. Cut with `facts.cut`, or declare "
                '`duplicates: Literal["apart"] = "apart"`.',
            )
        yield from (fold.search, fold.train, fold.test)
        for training, validation in checked_inner_splits(splitter, splitting.facts.take(fold.search), 4, rng):
            yield from (training, validation)
