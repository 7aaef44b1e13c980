"""The teacher: a large, accurate model that labels many made-up rows for small networks to learn from."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from evoframe.api import Context, Loss, Model, Rows
from evoframe.api.component import settings_of
from evoframe.digests import digest
from evoframe.search.teacher.columns import WithEffects, coded
from evoframe.search.teacher.custom import CustomMember
from evoframe.search.teacher.ensemble import FOLDS, fit_ensemble, shuffled_splits
from evoframe.search.teacher.gaussian_process import GaussianProcess
from evoframe.search.teacher.kernel_ridge import KernelRidge
from evoframe.search.teacher.losses import follow
from evoframe.search.teacher.made_up_rows import make_up
from evoframe.search.teacher.mixture import Member
from evoframe.search.teacher.perceptrons import Embedding, Perceptron
from evoframe.search.teacher.trees import BoostedTrees
from evoframe.search.teacher.trials import OnTrial
from evoframe.training.context import ModelContext

_ONE_GROUP = "A search had no group to hold out, so its expected error holds only for new rows of the same group."
# The most useful come first, since a deadline drops the rest.
_BUILT_IN: list[Member] = [
    WithEffects(BoostedTrees(31, 0.07)),
    WithEffects(Embedding((64, 32), "relu", True, 0.01, 0.03, 0.05)),
    OnTrial(WithEffects(Perceptron((16, 16), "tanh", True, 0.02, 0.01, 1.5, steps=1500))),
    OnTrial(GaussianProcess()),
    OnTrial(KernelRidge()),
    OnTrial(WithEffects(BoostedTrees(6, 0.1))),
    OnTrial(WithEffects(Perceptron((32, 16), "relu", False, 0.02, 0.01, 0.4, steps=2000))),
    OnTrial(WithEffects(Perceptron((16,), "tanh", False, 0.02, 0.01, 4.0, steps=600))),
    OnTrial(WithEffects(Perceptron((), "tanh", False, 0.01, 0.1, 0.0))),
]


@dataclass(frozen=True, eq=False)
class Lesson:
    """Whatever the loss, it is learnt by least squares: near the teacher's answers, any loss rises like a square."""

    real: Rows
    real_outputs: np.ndarray  # the teacher's
    made_up: np.ndarray  # [row, input]
    made_up_outputs: np.ndarray
    error: float  # the teacher's, on real rows that it was not fitted on
    curvatures: np.ndarray | None = None  # [real + made-up row] how steeply a plugin's loss rises there


def teach(
    teacher: bool | Model, rows: Rows, count: int, seconds: float | None, context: Context, loss: Loss | None = None
) -> Lesson | None:
    """Fit the teacher on `rows`, and label `count` made-up ones. None if there is no teacher, or no row to test it."""
    if teacher is False or len(rows) < 2:
        return None
    if not (splits := [split for split in context.splits(rows, FOLDS) if len(split[1])]):
        context.notify(_ONE_GROUP)
        splits = shuffled_splits(rows, context)
    made_up, columns = make_up(rows, count, context.rng("made-up rows"))
    for real in rows._raw.columns() if rows._raw else ():
        columns[real.name] = replace(real, values=np.concatenate([real.values, columns[real.name].values]))
    own, inputs = coded(rows, np.concatenate([rows.inputs, made_up]), columns)
    members: list[Member] = _BUILT_IN if teacher is True else [WithEffects(CustomMember(teacher))]
    parts = (inputs, rows.targets, rows.weights, rows.exposures, *(p for split in splits for p in split))
    seconds = seconds if len(members) > 1 else None  # The first member is fitted however late it is.
    about = rows.classes, own.names, own.columns, own.refines, [scale.model_dump() for scale in rows._scales]
    key = digest(settings_of([teacher, loss]), seconds, *about, *parts)

    def label(context: ModelContext) -> bytes:
        """The teacher's error, and then its answers for the real and the made-up rows."""
        if loss:
            answers, error = follow(loss, members, teacher is True, own, splits, inputs, seconds, context)
        else:
            _, predict, error = fit_ensemble(members, own, splits, seconds, context)
            answers = predict(inputs)
        return np.float64(error).tobytes() + answers.astype(np.float32).tobytes()

    labels = cast(ModelContext, context).shared(key, label)
    answers = np.frombuffer(labels, np.float32, offset=8).reshape(len(rows) + len(made_up), -1)
    outputs, error = answers[:, : rows.targets.shape[1]], float(np.frombuffer(labels, float, 1)[0])
    return Lesson(rows, outputs[: len(rows)], made_up, outputs[len(rows) :], error, answers[:, -1] if loss else None)
