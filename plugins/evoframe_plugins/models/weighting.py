"""The option that gives some classes more weight in training."""

from typing import Literal

import numpy as np
from pydantic import PositiveFloat

from evoframe.api import Model, Problem, Rows, UsageError
from evoframe_plugins.classes import check_classes


class Weighted(Model):
    class_weight: Literal["balanced"] | dict[str, PositiveFloat] | None = None
    """With "balanced" every class weighs the same in training; or give weights, as in { sick = 5 }."""

    def check(self, problem: Problem) -> None:
        if self.class_weight is not None and not problem.classes:
            raise UsageError(f"`class_weight` is for classification, but the task is {problem.task}.")
        if isinstance(self.class_weight, dict):
            check_classes("class_weight", self.class_weight, problem)

    def weighted(self, rows: Rows) -> Rows:
        if self.class_weight is None:
            return rows
        if self.class_weight == "balanced":
            weights = 1 / np.bincount(rows.labels)[rows.labels]
        else:
            weights = np.array([self.class_weight.get(name, 1.0) for name in rows.classes])[rows.labels]
        return rows.replace(weights=(weights / weights.mean()).astype(np.float32))
