"""What candidates train on, and for how long: real rows, or a teacher's lesson."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from evoframe.api import Backprop, Context, Genome, Job, Loss, Model, Rows, Split, Trainer
from evoframe.api.row_loss import RowLoss
from evoframe.networks.sensitivity import Sample
from evoframe.search.teacher import Lesson, teach

LAST_TRAINING = 10  # times a child's steps
_SAMPLES = 8
_REAL_SHARE = 0.15  # of the rows that a candidate trains on, at least
_TRUTH = 0.5  # the true target's share in a real row's; the rest is the teacher's
_MOST_JUDGES = 2048  # real rows, and as many made-up ones
_FRESH = 5  # times a child's steps, for a network that starts from nothing
_LASSO = 0.01  # for each row, times the option and the teacher's root error: noise calls for sparser weights
_MOST_WORK = 6e9  # connections times rows visited in one training, for every 600 steps of a child
_POINTS_OF_A_CURVE = 20
_SMALL, _SLOWER = 100, 0.35  # Above so many connections, the learning rate falls with this power of their number.


@dataclass(frozen=True)
class Schooling:
    """The part of a recipe that says how candidates learn."""

    backprop: Backprop
    teacher: bool | Model
    made_up: int  # rows
    steps: int  # of a child that learns from a teacher
    seconds: float | None  # for the teacher
    sample: int  # the rows on which harms and gains are measured

    @property
    def loss(self) -> Loss | None:
        """If it is a plugin's."""
        return self.backprop.loss if isinstance(self.backprop.loss, Loss) else None

    def loss_on(self, rows: Rows) -> RowLoss | None:
        return self.loss._on(rows) if self.loss else None

    def lesson(self, rows: Rows, context: Context) -> Lesson | None:
        return teach(self.teacher, rows, self.made_up, self.seconds, context, self.loss)


@dataclass(frozen=True)
class Examples:
    """Real rows. Training may stop early on the validation rows."""

    trainer: Trainer
    backprop: Backprop
    samples: Sequence[Sample]  # of the training rows, to measure sensitivities on
    rows: int  # in an epoch
    validation: Rows
    teacher_error: float | None = None

    def job_for(self, genome: Genome, replicates: range, weights: np.ndarray | None) -> Job:
        backprop = replace(self.backprop, learning_rate=genome.learning_rate, weight_decay=genome.weight_decay)
        return Job(genome.topology, backprop, replicates, weights)

    def timed(self, job: Job, *, first: bool = False, length: int = 1) -> Job:
        """Settle how long it trains. `first` is for the first generation, and `length` for a last, longer training."""
        return job


@dataclass(frozen=True, kw_only=True)
class TaughtExamples(Examples):
    """There are too many rows to overfit, so a training is a fixed number of steps with a falling learning rate."""

    steps: int
    teacher_error: float
    curvature: float = 1.0  # the error that a unit of squared distance from the teacher adds

    def timed(self, job: Job, *, first: bool = False, length: int = 1) -> Job:
        given, batches, is_fresh = job.backprop, ceil(self.rows / job.backprop.batch_size), job.weights is None
        steps = self.steps * (_FRESH if is_fresh else length)
        affordable = _MOST_WORK * self.steps / 600 / (job.topology.connections * given.batch_size)
        steps = ceil(min(steps, given.epochs * batches, affordable))
        epochs = min(steps, _POINTS_OF_A_CURVE) if length > 1 else 1
        lasso = (
            given.lasso * _LASSO * (max(0, self.teacher_error) / self.curvature) ** 0.5 * self.rows
            if first and is_fresh
            else 0.0
        )
        plan = replace(given, steps=steps // epochs, epochs=epochs, patience=0, annealing=True, lasso=lasso)
        rate = given.learning_rate * min(1, _SMALL / job.topology.connections) ** _SLOWER
        return replace(job, backprop=replace(plan, learning_rate=rate))


def real_examples(rows: Rows, split: Split, schooling: Schooling, context: Context) -> Examples:
    training, held = split
    samples = _samples(rows, training, schooling.sample, context, schooling.loss_on(rows))
    return Examples(context.trainer(rows, [split]), schooling.backprop, samples, len(training), rows.take(held))


def taught_examples(lesson: Lesson, validation: Rows | None, schooling: Schooling, context: Context) -> TaughtExamples:
    """Without `validation` rows, it validates on the teacher's answers: for real rows, and for unseen made-up ones."""
    real, held = lesson.real, min(_MOST_JUDGES, len(lesson.made_up) // 4)
    if lesson.curvatures is None:
        wanted, steep = _TRUTH * real.targets + (1 - _TRUTH) * lesson.real_outputs, np.ones(len(lesson.made_up))
        own = real.weights
    else:  # A true target is no estimate of a quantile, and may have no logarithm.
        wanted, steep = lesson.real_outputs, lesson.curvatures[len(real) :]
        own = real.weights * lesson.curvatures[: len(real)]
    made_up = lesson.made_up[held:], lesson.made_up_outputs[held:], steep[held:]
    parts = [(real.inputs, wanted, own), made_up]
    if validation is None:
        some = slice(None, None, ceil(len(real) / _MOST_JUDGES))
        parts.append((real.inputs[some], lesson.real_outputs[some], own[some] / real.weights[some].sum()))
        parts.append((lesson.made_up[:held], lesson.made_up_outputs[:held], steep[:held] / held))
    else:
        parts.append((validation.inputs, validation.targets, validation.weights))
    inputs, targets, weights = (np.concatenate(arrays, dtype=np.float32) for arrays in zip(*parts, strict=True))
    rows, end = (
        real.replace(inputs=inputs, targets=targets, weights=weights, exposures=None),
        len(real) + len(made_up[0]),
    )
    copies = max(1, round(len(made_up[0]) / len(real) * _REAL_SHARE / (1 - _REAL_SHARE)))
    training = np.concatenate([np.arange(len(real)).repeat(copies), np.arange(len(real), end)])
    return TaughtExamples(
        context.trainer(rows, [(training, np.arange(end, len(rows)))]),
        replace(schooling.backprop, loss=None) if schooling.loss else schooling.backprop,
        _samples(rows, training, schooling.sample, context),
        len(training),
        rows.replace(inputs=inputs[end:].copy(), targets=targets[end:].copy(), weights=weights[end:].copy()),
        steps=schooling.steps,
        teacher_error=lesson.error,
        curvature=1.0 if lesson.curvatures is None else float(weights[end:].sum() / 2),
    )


def _samples(
    rows: Rows, training: np.ndarray, size: int, context: Context, loss: RowLoss | None = None
) -> list[Sample]:
    """Several, so that a search cannot grow to fit the noise of one."""
    rng = context.rng("samples")
    chosen = rng.permutation(training)[: _SAMPLES * size]
    parts = np.array_split(chosen, ceil(len(chosen) / size))
    return [
        Sample.of(rows.inputs[part], rows.targets[part], rows.weights[part], rng, loss and loss.on(rows.take(part)))
        for part in parts
    ]
