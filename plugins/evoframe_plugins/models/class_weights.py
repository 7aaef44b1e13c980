"""Rows and classes that count for more in training."""

from typing import Literal

import numpy as np
from pydantic import NonNegativeFloat

from evoframe.api import Model, Problem, Rows


class Weighted(Model):
    class_weight: Literal["balanced"] | dict[str, NonNegativeFloat] | None = None
    """With "balanced" every class weighs the same in training; or give weights, as in { sick = 5 }."""

    def check(self, problem: Problem) -> None:
        problem.check_class_weight(self.class_weight)


def sample_weight(rows: Rows) -> np.ndarray | None:
    """None if all rows count alike, which scikit-learn handles faster."""
    return rows.weights if np.ptp(rows.weights) else None
