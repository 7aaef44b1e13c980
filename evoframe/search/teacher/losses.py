"""The teacher under a plugin's loss.

Its usual members know only the squared error, by which they learn the most from few rows. So they find the targets'
centre first. Perceptrons that train by the loss then correct that centre, or take its place.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from evoframe.api import Loss, Rows, Split
from evoframe.api.row_loss import FARTHEST, RowLoss
from evoframe.search.teacher.columns import CodedRows, WithEffects
from evoframe.search.teacher.ensemble import fit_ensemble, held_rows
from evoframe.search.teacher.mixture import Fitted, Member, mixed
from evoframe.search.teacher.perceptrons import Correction, Perceptron
from evoframe.training.context import ModelContext

_CORRECTIONS = [
    Correction((), "tanh", False, 0.01, 0.0, 0.5, steps=600),
    Correction((16,), "tanh", True, 0.01, 0.0, 1.5, steps=1000),
]
_RIVALS = [
    Perceptron((), "tanh", True, 0.01, 0.1, 0.5, steps=1000),
    Perceptron((64, 32), "relu", True, 0.01, 0.03, 0.05),
    Perceptron((16, 16), "tanh", True, 0.02, 0.01, 1.5, steps=1500),
]
_LEAST_SHARE_OF_THE_MEAN = 0.02  # that a centre may have before its logarithm is taken


def follow(
    loss: Loss,
    usual: Sequence[Member],
    has_rivals: bool,
    rows: CodedRows,
    splits: list[Split],
    inputs: np.ndarray,
    seconds: float | None,
    context: ModelContext,
) -> tuple[np.ndarray, float]:
    """[row of `inputs`, outputs + the loss's curvature], and the error. `inputs` begin with those of `rows`."""
    held, seconds = held_rows(splits), seconds and seconds / 2
    on_held = loss._on(rows).on(rows.take(held))
    centres, held_centres = _centres(usual, has_rivals, on_held, rows, splits, inputs, seconds, context)
    unseen = centres[: len(rows)].copy()  # A correction must meet the centre's errors, and not its memory.
    unseen[held] = held_centres
    added = tuple(f"centre {number}" for number in range(centres.shape[1]))
    wider = rows.replace(
        inputs=np.hstack([rows.inputs, unseen]),
        names=rows.names + added,
        columns=rows.columns + (-1,) * len(added),
        refines=rows.refines + (False,) * len(added),
    )
    trained = [replace(member, loss=loss) for member in (*_CORRECTIONS, *(_RIVALS if has_rivals else ()))]
    members = [_Shifted(_Centre(), loss), *(_Shifted(WithEffects(member), loss) for member in trained)]
    ensemble = fit_ensemble(members, wider, splits, seconds, context, partial(_mixed, on_held))
    shift = on_held.calibration(ensemble.held)
    outputs = ensemble.predict(np.hstack([inputs, centres])) + shift
    curvatures = on_held.curvatures(ensemble.held + shift, outputs).mean(1)
    return np.column_stack([outputs, curvatures]), on_held.error(ensemble.held + shift)


def _centres(
    members: Sequence[Member],
    are_built_in: bool,
    loss: RowLoss,
    rows: CodedRows,
    splits: list[Split],
    inputs: np.ndarray,
    seconds: float | None,
    context: ModelContext,
) -> tuple[np.ndarray, np.ndarray]:
    """On the link's scale: for the inputs, and for the validation rows. A user's teacher sees the true targets."""
    has_log_link = rows._link == "log"
    takes_logs = has_log_link and are_built_in and bool(rows.targets.min() > 0)
    targets = np.log(rows.targets) if takes_logs else rows.targets
    if are_built_in and not loss.is_for_the_mean:
        targets = targets.clip(-FARTHEST, FARTHEST)
    # Under the log link the targets have any spread, but the perceptrons' penalties suit a spread of 1.
    spread = np.where(np.ptp(targets, axis=0), targets.std(0), 1) if has_log_link and are_built_in else np.float32(1)
    ensemble = fit_ensemble(members, rows.replace(targets=targets / spread), splits, seconds, context)
    found = [(outputs * spread).astype(np.float32) for outputs in (ensemble.predict(inputs), ensemble.held)]
    if has_log_link and not takes_logs:
        found = [np.log(outputs.clip(_LEAST_SHARE_OF_THE_MEAN)) for outputs in found]
    return found[0], found[1]


class _Centre:
    """The member that corrects nothing."""

    def fit(self, rows: CodedRows, splits: Sequence[Split], context: ModelContext) -> Fitted:
        return Fitted.averaging([lambda inputs: inputs[:, -rows.targets.shape[1] :]] * len(splits), rows, splits)


@dataclass(frozen=True, eq=False)
class _Shifted:
    """A member, with the constant that gives it the least loss on its validation rows."""

    member: Member
    loss: Loss

    def fit(self, rows: CodedRows, splits: Sequence[Split], context: ModelContext) -> Fitted | None:
        if (fitted := self.member.fit(rows, splits, context)) is None:
            return None
        shift = self.loss._on(rows.take(held_rows(splits))).best_shift(np.concatenate(fitted.held))
        return Fitted([outputs + shift for outputs in fitted.held], [lambda inputs: fitted.predict(inputs) + shift])


def _mixed(
    loss: RowLoss, held: Sequence[list[np.ndarray]], rows: Rows, splits: Sequence[Split]
) -> tuple[np.ndarray, float]:
    """Two of Newton's steps from the best member. Each is a mixture by least squares."""
    members = np.array([np.concatenate(outputs) for outputs in held])
    best, places = int(np.argmin([loss.error(outputs) for outputs in members])), held_rows(splits)
    tried = [np.eye(len(members))[best]]
    targets, weights = np.zeros(rows.targets.shape), np.zeros(len(rows))
    for _ in range(2):
        outputs = np.tensordot(tried[-1], members, 1)
        curvatures = loss.curvatures(outputs)
        targets[places] = outputs - loss.slopes(outputs) / curvatures
        weights[places] = loss.rows.weights * curvatures.mean(1)
        tried.append(mixed(held, rows.replace(targets=targets, weights=weights), splits)[0])
    errors = [loss.error(np.tensordot(shares, members, 1)) for shares in tried]
    return tried[int(np.argmin(errors))], min(errors)
