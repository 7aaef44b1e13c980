"""The option that gives some classes more weight in training."""

from typing import Literal

from pydantic import NonNegativeFloat

from evoframe.api import Model, Problem


class Weighted(Model):
    class_weight: Literal["balanced"] | dict[str, NonNegativeFloat] | None = None
    """With "balanced" every class weighs the same in training; or give weights, as in { sick = 5 }."""

    def check(self, problem: Problem) -> None:
        problem.check_class_weight(self.class_weight)
