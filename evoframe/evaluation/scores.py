"""Call the metrics, and sum their answers up over folds."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from math import isfinite
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from evoframe.api import Metric, Outcome
from evoframe.api.faults import bad_result, call
from evoframe.api.metric import Details
from evoframe.records import Summary, plain


class Scores(NamedTuple):
    numbers: dict[str, float | None]
    details: dict[str, Details]


def _plain_details(method: object, details: object) -> Details:
    try:
        if isinstance(details, dict):
            return plain(details)
    except (TypeError, ValueError):
        pass
    raise bad_result(method, details, "a number, None or a dict of plain data")


def _finite(value: float) -> float | None:
    return value if isfinite(value) else None


def score(metrics: Sequence[Metric], outcome: Outcome) -> Scores:
    scores = Scores({}, {})
    for metric in metrics:
        value = call(metric.score, outcome)
        if not (value is None or isinstance(value, Real)):
            details = scores.details[metric.name] = _plain_details(metric.score, value)
            if "overall" not in details:
                continue
            if not isinstance(value := details["overall"], Real | None):
                raise bad_result(metric.score, details, 'a number as "overall"')
        scores.numbers[metric.name] = None if value is None else _finite(float(value))
    return scores


def gain(metric: Metric, outcome: Outcome) -> float | None:
    """Its number, signed so that higher is better."""
    value = score([metric], outcome).numbers.get(metric.name)
    return value if value is None or metric.higher_is_better else -value


def of_rows(outcome: Outcome, rows: np.ndarray) -> Outcome:
    arrays: dict[str, Any] = {name: part[rows] for name, part in vars(outcome).items() if isinstance(part, np.ndarray)}
    return replace(outcome, **arrays)


def combined_details(metrics: Sequence[Metric], folds: Sequence[Scores]) -> dict[str, Details]:
    return {
        metric.name: _plain_details(metric.combine, call(metric.combine, details))
        for metric in metrics
        if (details := [fold.details[metric.name] for fold in folds if metric.name in fold.details])
    }


def checked_costs(metrics: Sequence[Metric], classes: Sequence[str]) -> np.ndarray | None:
    """The costs that steer the decision: those of the first metric that has any."""
    for metric in metrics:
        if (given := call(metric.decision_costs, classes)) is not None:
            with suppress(TypeError, ValueError):
                if (costs := np.array(given, float)).shape == (len(classes),) * 2 and np.isfinite(costs).all():
                    return costs
            raise bad_result(metric.decision_costs, given, "None, or a finite cost for each pair of classes")
    return None


def joined_weights(outcomes: Sequence[Outcome]) -> np.ndarray:
    """[row] for one outcome after another, with 1 where there are none."""
    return np.concatenate([np.ones(len(part.actual)) if part.weights is None else part.weights for part in outcomes])


def summarise(values: Iterable[float | None]) -> Summary:
    folds = list(values)
    known = [value for value in folds if value is not None]
    with np.errstate(over="ignore", invalid="ignore"):
        mean, sd = plain([np.mean(known) if known else None, np.std(known, ddof=1) if len(known) > 1 else None])
    if mean and sd and sd < 1e-12 * abs(mean):  # Equal scores leave such a trace of rounding.
        sd = 0.0
    return Summary(mean=mean, sd=sd, folds=folds)
