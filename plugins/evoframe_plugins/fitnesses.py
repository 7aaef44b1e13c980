"""Fitnesses give a genome's error from its trainings."""

from collections.abc import Sequence
from math import isnan
from statistics import fmean

from pydantic import Field

from evoframe.api import Fitness, Training, hookimpl


class ValidationError(Fitness):
    """The squared error, or that by the `loss`, on the validation rows, averaged over the trainings."""

    name = "validation_error"

    def error(self, trainings: Sequence[Training]) -> float:
        # A single row or group leaves nothing to validate on.
        return fmean(t.training_error if isnan(t.validation_error) else t.validation_error for t in trainings)


class ExpectedError(ValidationError):
    """The teacher's error plus the distance from the teacher; with no teacher, `validation_error`."""

    name = "expected_error"
    trusts_teacher = True
    penalty: float = Field(0.03, ge=0, le=10)
    floor: float = Field(0.005, ge=0)
    """Added to the error in the cost, so that connections are not spent on gains too small to see."""

    def cost(self, error: float, connections: int) -> float:
        return super().cost(error + self.floor, connections)


class TrainingError(Fitness):
    """The squared error, or that by the `loss`, averaged over the training rows and the trainings."""

    name = "training_error"
    validates = False

    def error(self, trainings: Sequence[Training]) -> float:
        return fmean(training.training_error for training in trainings)


@hookimpl
def evoframe_fitnesses() -> list[type[Fitness]]:
    return [ExpectedError, ValidationError, TrainingError]
