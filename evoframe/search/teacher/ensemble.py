"""Fit the teacher's members, and join those that earn a share."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from evoframe.api import Context, RowFacts, Rows, Split
from evoframe.search.teacher.columns import CodedRows
from evoframe.search.teacher.mixture import Member, Predict, mixed
from evoframe.search.teacher.trials import fit_members
from evoframe.training.context import ModelContext

FOLDS = 5
_LEAST_PROBABILITY = 1e-5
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
    fitted = fit_members(members, rows, splits, seconds, context)
    shares, error = mix([result.held for result in fitted.values()], rows, splits)
    # Splits in time never train on the latest rows, which matter most. With the shares settled, any splits will do.
    has_unseen_rows = len(np.unique(np.concatenate([training for training, _ in splits]))) < len(rows)
    chosen = [
        (has_unseen_rows and member.fit(rows, shuffled_splits(rows, context), context)) or result
        for member, result in compress(fitted.items(), shares)
    ]

    def joined(labels: Sequence[np.ndarray], count: int) -> np.ndarray:
        """Probabilities are joined as log odds, which is how a network adds up evidence."""
        outputs = np.zeros((count, rows.targets.shape[1]), np.float32)
        in_logs = bool(rows.classes) and len(labels) > 1
        for share, own in zip(shares[shares > 0], labels, strict=False):
            outputs += share * (np.log(own.clip(_LEAST_PROBABILITY)) if in_logs else own)
        if in_logs:
            outputs = softmax(outputs, axis=1)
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
