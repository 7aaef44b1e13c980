"""Splitters cut the rows into folds."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from itertools import permutations
from typing import Any, Literal

import numpy as np
from pydantic import Field, model_validator

from evoframe.api import Column, Fold, RowFacts, Split, Splitter, UsageError, hookimpl, limits


def _testing(facts: RowFacts, test: np.ndarray) -> Fold:
    rest = facts.others(test)
    return Fold(rest, rest, test)


def _complete(key: Column | None) -> Column:
    assert key is not None
    if gaps := int(key.missing.sum()):
        raise UsageError(
            f'"{key.name}" decides where a row goes, but {gaps:,} rows have a gap in it. Fill or remove them.'
        )
    return key


def _largest(facts: RowFacts) -> int:
    """The rows in the largest group."""
    return 1 if facts.groups is None else int(np.bincount(facts.groups).max())


def _spelt(key: Column, value: Any) -> str:
    if key.kind == "date":
        return str(np.datetime_as_string(np.datetime64(round(value * 86_400), "s"), unit="auto"))
    return key.levels[value] if key.has_levels else f"{value:.15g}"


def _value_in(key: Column, start: Any) -> float:
    """`test_from` as one of the column's values."""
    if key.has_levels and (level := key.level_for(str(start))) in key.levels:
        return key.levels.index(level)
    try:
        if key.kind == "numeric":
            return float(start)
        moment = datetime.fromisoformat(start if key.kind == "date" and isinstance(start, str) else "")
    except ValueError:
        wanted = {"date": "a date with the year first", "numeric": "a number"}.get(key.kind, "one of its values")
        example = _spelt(key, key.values.max())
        raise UsageError(f'`test_from` is {start}, but "{key.name}" needs {wanted}, such as {example}.') from None
    if key.notation.zone == "offset" and not moment.tzinfo:
        raise UsageError(f'"{key.name}" has a time zone. Give `test_from` one, as in 2024-01-01T00:00:00+01:00.')
    if key.notation.zone == "none" and moment.tzinfo:
        raise UsageError(f'"{key.name}" has no time zone. Give `test_from` by the same clock, with no offset.')
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime(1970, 1, 1, tzinfo=UTC)) / timedelta(days=1)


class Holdout(Splitter):
    """One fold: a random share of the rows is tested."""

    name = "holdout"
    test: float = Field(0.25, gt=0, lt=1)
    """The share."""

    def split(self, facts: RowFacts, rng: np.random.Generator) -> list[Fold]:
        return [_testing(facts, facts.cut([self.test, 1 - self.test], rng)[0])]


class KFold(Splitter):
    """Cross-validation: each of k random parts is tested once."""

    name = "kfold"
    k: int = Field(10, ge=2)
    """The number of folds."""

    def split(self, facts: RowFacts, rng: np.random.Generator) -> list[Fold]:
        limits.check_folds(self.k, facts.size)
        return [_testing(facts, part) for part in facts.cut([1] * self.k, rng)]


class ThreePartition(Splitter):
    """Three equal parts. Design on one, train from fresh weights on another and test on the third, in all six ways."""

    name = "three_partition"

    def split(self, facts: RowFacts, rng: np.random.Generator) -> list[Fold]:
        parts = dict(zip("ABC", facts.cut([1, 1, 1], rng), strict=True))
        return [
            Fold(parts[search], parts[train], parts[test], rotation=search, orientation=f"{train}>{test}")
            for search, train, test in permutations(parts)
        ]


class Grouped(KFold):
    """Cross-validation in which the rows of a group, such as one patient, are never parted."""

    name = "grouped"
    k: int = Field(5, ge=2)
    column: str | int
    """The column that names each row's group."""

    def split(self, facts: RowFacts, rng: np.random.Generator) -> list[Fold]:
        return super().split(self._grouped(facts), rng)

    def inner(self, facts: RowFacts, count: int, rng: np.random.Generator) -> list[Split]:
        return super().inner(self._grouped(facts), count, rng)

    def _grouped(self, facts: RowFacts) -> RowFacts:
        key = _complete(facts.key).values
        joined, plain = facts.joining(key), replace(facts, groups=None).joining(key)
        # A few equal rows in different groups could chain most groups into one, and leave little to learn from.
        has_few_copies = self.duplicates == "copies" and facts.spans is None and facts.pieces > 0.98 * facts.size
        is_chained = _largest(joined) > 1.25 * max(_largest(plain), facts.size / self.k)
        return plain if has_few_copies and is_chained else joined


class TimeSeries(Splitter):
    """Each fold learns from the past and is tested on the period that follows. Rows of one moment stay together."""

    name = "time_series"
    column_is_input = True
    duplicates: Literal["apart"] = "apart"
    """Time alone decides where a row goes."""
    k: int = Field(5, ge=1)
    """The number of folds; time is cut into k + 1 periods. With `test_from`, the default is 1."""
    column: str | int | None = None
    """A date or number that orders the rows, and is an input unless dropped. By default, the file's order."""
    test_from: str | int | float | None = None
    """A date such as 2024-01-01, or a value of `column`. The rows from it on are tested, in k periods."""

    @model_validator(mode="before")
    @classmethod
    def _take_test_from(cls, given: Any) -> Any:
        if not isinstance(given, dict) or (start := given.get("test_from")) is None:
            return given
        if given.get("column") is None:
            raise ValueError("`test_from` needs the `column` that holds the dates")
        return {"k": 1, **given, "test_from": start.isoformat() if isinstance(start, date) else start}

    def split(self, facts: RowFacts, rng: np.random.Generator) -> list[Fold]:
        limits.check_folds(self.k, facts.size)
        if self.test_from is not None:
            return [Fold(past, past, test) for past, test in self._from_the_start(facts)]
        if (moment := self._moments(facts)).max() < self.k:
            raise UsageError(f"{self.k} folds need {self.k + 1} moments in time, but there are {moment.max() + 1}.")
        return [Fold(past, past, test) for past, test in self._forward(moment, self.k, self.k + 1)]

    def inner(self, facts: RowFacts, count: int, rng: np.random.Generator) -> list[Split]:
        moment = self._moments(facts)
        # Validating only on the later half leaves every split at least half the rows to learn from.
        periods = min(2 * count, moment.max() + 1)
        return self._forward(moment, min(count, periods - 1), periods)[::-1]

    def _from_the_start(self, facts: RowFacts) -> list[Split]:
        moment, key = self._moments(facts), _complete(facts.key)
        is_tested = key.values >= _value_in(key, self.test_from)
        if is_tested.all() or not is_tested.any():
            lacking = "learn from" if is_tested.any() else "test"
            raise UsageError(
                f"`test_from` is {self.test_from}, which leaves no rows to {lacking}: "
                f'"{key.name}" runs from {_spelt(key, key.values.min())} to {_spelt(key, key.values.max())}.'
            )
        moment = moment - moment[is_tested].min()
        if (count := moment.max() + 1) < self.k:
            raise UsageError(f"{self.k} folds need {self.k} moments from `test_from` on, but there are {count}.")
        period = moment * self.k // count
        return [(np.flatnonzero(period < now), np.flatnonzero(period == now)) for now in range(self.k)]

    def _moments(self, facts: RowFacts) -> np.ndarray:
        if facts.key is None:
            return np.arange(facts.size)
        if facts.key.has_levels and not facts.key.declared:
            raise UsageError(f'"{facts.key.name}" is {facts.key.kind}, so it gives no order. Name a date or a number.')
        return np.unique(_complete(facts.key).values, return_inverse=True)[1]

    @staticmethod
    def _forward(moment: np.ndarray, folds: int, periods: int) -> list[Split]:
        period = moment * periods // (moment.max() + 1)
        return [
            (np.flatnonzero(period < now), np.flatnonzero(period == now)) for now in range(periods - folds, periods)
        ]


class Predefined(Splitter):
    """A column gives the folds: each of its values is the test set once."""

    name = "predefined"
    duplicates: Literal["apart"] = "apart"
    """The column alone decides where a row goes."""
    column: str | int
    """Its name, or its number from 1. It is never an input."""
    test: str | int | float | bool | None = None
    """Only this value is the test set."""

    def split(self, facts: RowFacts, rng: np.random.Generator) -> list[Fold]:
        key = _complete(facts.key)
        values = np.unique(key.values)
        if len(values) < 2:
            raise UsageError(f'"{key.name}" has one value, so no rows are left to learn from.')
        if self.test is not None:
            values = values[[self._place_of_test(key, values)]]
        limits.check_folds(len(values), facts.size)
        return [_testing(facts, np.flatnonzero(key.values == value)) for value in values]

    def _place_of_test(self, key: Column, values: np.ndarray) -> int:
        names = [_spelt(key, value) for value in values]
        wanted = f"{self.test:.15g}" if isinstance(self.test, float) else str(self.test)
        found = [name for name in names if name == wanted] or [name for name in names if name.lower() == wanted.lower()]
        if len(found) != 1:
            raise UsageError(f'`test` is "{wanted}", but the values of "{key.name}" are {", ".join(names[:30])}.')
        return names.index(found[0])


@hookimpl
def evoframe_splitters() -> list[type[Splitter]]:
    return [Holdout, KFold, ThreePartition, Grouped, TimeSeries, Predefined]
