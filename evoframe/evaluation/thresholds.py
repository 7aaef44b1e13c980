"""From a goal, such as a recall of 95%, to the probability from which the positive class is predicted."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from evoframe.api import Outcome
from evoframe.evaluation.scores import joined_weights
from evoframe.options import Options

_ROUNDING = 1e-9


class ThresholdGoal(Options):
    recall: float | None = Field(None, gt=0, le=1)
    """Find this share of the positive rows, with as few false alarms as that allows."""
    precision: float | None = Field(None, gt=0, le=1)
    """Be right in this share of the alarms, and find as many positive rows as that allows."""
    folds: int = Field(5, ge=2, le=100)
    """The model is built this many more times, to predict each training row without having seen it."""

    @model_validator(mode="after")
    def _check_that_there_is_one(self) -> Self:
        if (self.recall is None) == (self.precision is None):
            raise ValueError("give either `recall` or `precision`")
        return self


class ChosenThreshold(NamedTuple):
    threshold: float
    notice: str | None = None  # if the goal cannot be promised


def choose_threshold(goal: ThresholdGoal, held_out: Sequence[Outcome]) -> ChosenThreshold:
    """The counts get one more row that goes wrong, so that the goal holds for new rows and not just for these."""
    if not any((part.actual == part.positive).any() for part in held_out):
        return ChosenThreshold(0.5, "No positive row could be held out to settle `threshold` on, so 0.5 stands in.")
    is_positive = np.concatenate([part.actual == part.positive for part in held_out])
    given = np.concatenate([np.asarray(part.probabilities)[:, part.positive] for part in held_out])
    weights = joined_weights(held_out)
    scores, places = np.unique(given, return_inverse=True)
    # [score] the weight of the rows from that score up
    found, alarms = (np.bincount(places, share)[::-1].cumsum()[::-1] for share in (weights * is_positive, weights))
    wanted = goal.recall or goal.precision or 0
    if goal.recall:
        rates = found / (found[0] + _usual(weights[is_positive]))
        best = np.flatnonzero(rates >= min(wanted, rates.max()) - _ROUNDING)[-1]
        doubt = f"There are too few positive rows to promise a recall of {wanted:g}. The threshold finds them all."
    else:
        rates = found / (alarms + _usual(weights))
        best = np.flatnonzero(rates >= min(wanted, rates.max()) - _ROUNDING)[0]
        doubt = f"No threshold promises a precision of {wanted:g}. The one that comes nearest is taken."
    # Halfway to the next score, so that rounding cannot drop the rows that have this very one.
    threshold = float(scores[best] + (scores[best - 1] if best else 0)) / 2
    return ChosenThreshold(threshold, doubt if rates[best] < wanted - _ROUNDING else None)


def _usual(weights: np.ndarray) -> float:
    """The weight to expect of a row that is drawn by weight."""
    return float(np.average(weights, weights=weights / weights.max()))
