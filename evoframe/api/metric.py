"""Metrics, and what they score."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from evoframe.api.component import Component
from evoframe.api.model import Predictor, Problem
from evoframe.tables.dataset import Task

Details = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a model made of some rows."""

    actual: np.ndarray  # [row] indices into `classes`, or [row, target] in the targets' own units
    predicted: np.ndarray  # the same; in clustering [row] its cluster
    probabilities: np.ndarray | None = None  # [row, class]
    classes: tuple[str, ...] = ()
    positive: int | None = None  # index into `classes`
    inputs: np.ndarray | None = None  # [row, input], prepared
    predictor: Predictor | None = None
    weights: np.ndarray | None = None  # [row] above 0, if the table has any
    exposures: np.ndarray | None = None  # [row] if the table has any; `predicted` includes them


class Metric(Component):
    tasks: ClassVar[tuple[Task, ...]] = ("classification", "regression", "clustering")
    higher_is_better: ClassVar[bool] = True

    def check(self, problem: Problem) -> None:
        """Raise `UsageError` if the options do not suit the table."""

    @abstractmethod
    def score(self, outcome: Outcome) -> float | Details | None:
        """A number, None where it is undefined, or plain data for `details` whose "overall", if any, is the number."""

    def combine(self, details: Sequence[Details]) -> Details:
        """The details of all folds as one."""
        return {"folds": list(details)}

    def decision_costs(self, classes: Sequence[str]) -> np.ndarray | None:
        """[actual, predicted] costs, if models should predict the class of least expected cost."""
        return None
