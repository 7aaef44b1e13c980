"""Whether a table is a record of time, in which a row's neighbours give its target away."""

import re
from collections.abc import Callable

import numpy as np

from evoframe.evaluation.likeness import group_means, words_of
from evoframe.tables.dataset import Dataset
from evoframe.tables.roles.identifiers import are_calendar_numbers
from evoframe.tables.table import Column

_TIME_NAME = re.compile(r"(^|_)(date|datetime|time|timestamp|ts|dt|at|epoch|unix|year|month|week|day|period)(_|$)")
_COUNT_NAME = re.compile(r"(date|timestamp|year|quarter|month|week|day|period)(_(no|num|number|index|id))?")
_FEWEST_MOMENTS = 3
_STEPS_IN_ORDER = 0.8  # A table of one shop after another goes back in time at each new shop.
_LEAST_CORRELATION = 0.1


def time_column(dataset: Dataset, signals: Callable[[], list[np.ndarray]]) -> Column | None:
    """The finest date that the rows follow, forwards or backwards, if neighbours in it have like targets."""
    targets = {target.name for target in dataset.targets}
    dates = [column for column in dataset.table.columns if column.name not in targets and _orders_rows(column)]
    dates.sort(key=lambda column: (column.missing.any(), -len(np.unique(column.values))))
    return next((date for date in dates if any(_are_alike(date, signal) for signal in signals())), None)


def _orders_rows(column: Column) -> bool:
    if not (column.kind == "date" or _are_dates_as_numbers(column)) or column.missing.mean() > 0.1:
        return False
    steps = np.diff(column.values[~column.missing])
    fewer, more = sorted([(steps > 0).sum(), (steps < 0).sum()])
    if fewer and (column.kind != "date" or more < 20):  # So few steps may lean one way by luck.
        return False
    return bool(more >= max(_FEWEST_MOMENTS - 1, _STEPS_IN_ORDER * (fewer + more)))


def _are_dates_as_numbers(column: Column) -> bool:
    """Such as 2024, 20240131, Unix time, or a count of days. A mere `time` may be the x of a curve."""
    if column.kind != "numeric":
        return False
    if (values := column.values[:200]).min() < 1800:
        return bool(_COUNT_NAME.fullmatch(words_of(column)))
    return bool(are_calendar_numbers(values) or _TIME_NAME.search(words_of(column)))


def _are_alike(date: Column, signals: np.ndarray) -> bool:
    """From row to row, or from moment to moment, as when each day has a row for every shop."""
    moments = np.unique(date.values[~date.missing], return_inverse=True)[1]
    signals = signals[~date.missing]
    return _drifts(signals[moments.argsort(kind="stable")]) or _drifts(group_means(signals, moments))


def _drifts(series: np.ndarray) -> bool:
    series = series - series.mean(0)
    least = max(_LEAST_CORRELATION, 3 / np.sqrt(len(series)))
    return bool((series[1:] * series[:-1]).sum() > least * (series**2).sum() + 1e-12)
