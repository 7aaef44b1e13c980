"""The teacher: a large, accurate model that labels many made-up rows for small networks to learn from."""

import time
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import cast

import numpy as np

from evoframe.api import Context, Model, RowFacts, Rows, Split
from evoframe.api.component import settings_of
from evoframe.digests import digest
from evoframe.search.teacher import custom, gaussian_process, kernel_ridge, perceptrons
from evoframe.search.teacher.made_up_rows import made_up_inputs
from evoframe.search.teacher.mixture import Fitted, Member, mixed
from evoframe.training.context import ModelContext

_FOLDS = 5
_ONE_GROUP = "A search had no group to hold out, so its expected error holds only for new rows of the same group."
# The cheap and robust come first, since a deadline drops the rest.
_BUILT_IN: list[Member] = [
    perceptrons.Perceptron((), "tanh", False, 0.01, 0.1, 0.0),
    perceptrons.Perceptron((64, 32), "relu", True, 0.01, 0.03, 0.05),
    kernel_ridge.KernelRidge(),
    perceptrons.Perceptron((16, 16), "tanh", True, 0.02, 0.01, 1.5, steps=1500),
    gaussian_process.GaussianProcess(),
    perceptrons.Perceptron((32, 16), "relu", False, 0.02, 0.01, 0.4, steps=2000),
    perceptrons.Perceptron((16,), "tanh", False, 0.02, 0.01, 4.0, steps=600),
]


@dataclass(frozen=True, eq=False)
class Lesson:
    real: Rows
    real_outputs: np.ndarray  # the teacher's
    made_up: np.ndarray  # [row, input]
    made_up_outputs: np.ndarray
    error: float  # the teacher's squared error on real rows that it was not fitted on


def teach(teacher: bool | Model, rows: Rows, count: int, seconds: float | None, context: Context) -> Lesson | None:
    """Fit the teacher on `rows`, and label `count` made-up ones. None if there is no teacher, or no row to test it."""
    if teacher is False or len(rows) < 2:
        return None
    if not (splits := [split for split in context.splits(rows, _FOLDS) if len(split[1])]):
        context.notify(_ONE_GROUP)
        splits = _shuffled_splits(rows, context)
    made_up = made_up_inputs(rows, count, context.rng("made-up rows"))
    members: list[Member] = _BUILT_IN if teacher is True else [custom.CustomMember(teacher)]
    parts = (rows.inputs, rows.targets, rows.weights, made_up, *(part for split in splits for part in split))
    seconds = seconds if len(members) > 1 else None  # The first member is fitted however late it is.
    about = rows.classes, rows.names, rows.columns, rows.refines, [scale.model_dump() for scale in rows._scales]
    key = digest(settings_of(teacher), seconds, *about, *parts)
    labels = cast(ModelContext, context).shared(key, partial(_label, members, rows, splits, made_up, seconds))
    outputs = np.frombuffer(labels, np.float32, offset=8).reshape(-1, rows.targets.shape[1])
    return Lesson(rows, outputs[: len(rows)], made_up, outputs[len(rows) :], float(np.frombuffer(labels, float, 1)[0]))


def _shuffled_splits(rows: Rows, context: Context) -> list[Split]:
    facts = rows._facts if rows._facts.pieces > 1 else RowFacts(len(rows))
    return [(facts.others(part), part) for part in facts.cut([1] * min(_FOLDS, facts.pieces), context.rng("all"))]


def _fitted(
    members: list[Member], rows: Rows, splits: list[Split], seconds: float | None, context: ModelContext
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


def _label(
    members: list[Member],
    rows: Rows,
    splits: list[Split],
    made_up: np.ndarray,
    seconds: float | None,
    context: ModelContext,
) -> bytes:
    """The teacher's error, and then its outputs for the real and the made-up rows."""
    fitted = _fitted(members, rows, splits, seconds, context)
    shares, error = mixed([result.held for result in fitted.values()], rows, splits)
    # Splits in time never train on the latest rows, which matter most. With the shares settled, any splits will do.
    has_unseen_rows = len(np.unique(np.concatenate([training for training, _ in splits]))) < len(rows)
    outputs = np.zeros((len(rows) + len(made_up), rows.targets.shape[1]), np.float32)
    chosen = [
        (has_unseen_rows and member.fit(rows, _shuffled_splits(rows, context), context)) or result
        for member, result in compress(fitted.items(), shares)
    ]
    inputs = np.concatenate([rows.inputs, made_up])
    for share, labels in zip(shares[shares > 0], context.map(lambda own: own.predict(inputs), chosen), strict=False):
        outputs += share * labels
    if not fitted:  # Every member diverged.
        outputs += np.average(rows.targets, axis=0, weights=rows.weights)
    return np.float64(error).tobytes() + np.nan_to_num(outputs).clip(-1e6, 1e6).tobytes()
