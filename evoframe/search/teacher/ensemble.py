"""Fit the teacher's members, and join those that earn a share."""

import time
from collections.abc import Callable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from evoframe.api import Context, RowFacts, Rows, Split
from evoframe.search.teacher.columns import CodedRows
from evoframe.search.teacher.mixture import Fitted, Member, Predict, mixed
from evoframe.training.context import ModelContext

FOLDS = 5
Mix = Callable[[Sequence[list[np.ndarray]], Rows, Sequence[Split]], tuple[np.ndarray, float]]


class Ensemble(NamedTuple):
    held: np.ndarray  # its outputs for the validation rows of all splits, in their order
    predict: Predict
    error: float


def fit_ensemble(
    members: Sequence[Member],
    rows: CodedRows,
    splits: list[Split],
    seconds: float | None,
    context: ModelContext,
    mix: Mix = mixed,
) -> Ensemble:
    fitted = _fitted(members, rows, splits, seconds, context)
    shares, error = mix([result.held for result in fitted.values()], rows, splits)
    # Splits in time never train on the latest rows, which matter most. With the shares settled, any splits will do.
    has_unseen_rows = len(np.unique(np.concatenate([training for training, _ in splits]))) < len(rows)
    chosen = [
        (has_unseen_rows and member.fit(rows, shuffled_splits(rows, context), context)) or result
        for member, result in compress(fitted.items(), shares)
    ]

    def joined(labels: Sequence[np.ndarray], count: int) -> np.ndarray:
        outputs = np.zeros((count, rows.targets.shape[1]), np.float32)
        for share, own in zip(shares[shares > 0], labels, strict=False):
            outputs += share * own
        if not fitted:  # Every member diverged.
            outputs += np.average(rows.targets, axis=0, weights=rows.weights)
        return np.nan_to_num(outputs).clip(-1e6, 1e6)

    return Ensemble(
        joined([np.concatenate(own.held) for own in compress(fitted.values(), shares)], len(held_rows(splits))),
        lambda inputs: joined(context.map(lambda own: own.predict(inputs), chosen), len(inputs)),
        error,
    )


def held_rows(splits: Sequence[Split]) -> np.ndarray:
    return np.concatenate([held for _, held in splits])


def shuffled_splits(rows: Rows, context: Context) -> list[Split]:
    facts = rows._facts if rows._facts.pieces > 1 else RowFacts(len(rows))
    return [(facts.others(part), part) for part in facts.cut([1] * min(FOLDS, facts.pieces), context.rng("all"))]


def _fitted(
    members: Sequence[Member], rows: CodedRows, splits: list[Split], seconds: float | None, context: ModelContext
) -> dict[Member, Fitted]:
    """Those that do not fail. Under a deadline they go one by one, so that only one can overrun it."""

    def fit(member: Member) -> Fitted | None:
        context.check_stop()
        return member.fit(rows, splits, context)

    if seconds is None:
        results = context.overlapped(fit, members)
        return {member: result for member, result in zip(members, results, strict=True) if result}
    deadline, fitted = time.monotonic() + seconds, dict[Member, Fitted]()
    for member in members:
        if (not fitted or time.monotonic() < deadline) and (result := fit(member)):
            fitted[member] = result
    return fitted
