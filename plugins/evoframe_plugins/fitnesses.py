"""Fitnesses give a genome's error from its trainings."""

from collections.abc import Sequence
from math import isnan
from statistics import fmean
from typing import Self

from pydantic import Field

from evoframe.api import Fitness, Training, hookimpl

_AT_STAKE = 0.15  # the most that the cost's error can be, as a share of what the teacher gains over a constant
_LEAST_LEARNABLE = 0.01  # of a constant's error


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
    floor: float = Field(0.005, ge=0)
    """This share of a constant's error is added to the error in the cost, since smaller gains cannot be seen."""
    _offset: float | None = None

    def suited(self, constant_error: float, teacher_error: float | None) -> Self:
        """Where the error is mostly noise, a share of it could be all the signal. So the noise is left out."""

        suited, offset = self.model_copy(), self.floor * constant_error
        if teacher_error is not None:
            learnable = max(constant_error - teacher_error, _LEAST_LEARNABLE * constant_error)
            offset = min(offset, _AT_STAKE * learnable - teacher_error)
        suited._offset = offset
        return suited

    def cost(self, error: float, connections: int) -> float:
        return super().cost(error + (self.floor if self._offset is None else self._offset), connections)


class TrainingError(Fitness):
    """The squared error, or that by the `loss`, averaged over the training rows and the trainings."""

    name = "training_error"
    validates = False

    def error(self, trainings: Sequence[Training]) -> float:
        return fmean(training.training_error for training in trainings)


@hookimpl
def evoframe_fitnesses() -> list[type[Fitness]]:
    return [ExpectedError, ValidationError, TrainingError]
