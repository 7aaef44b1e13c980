"""What candidates train on and are judged by: real rows, or a teacher's lesson."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from evoframe.api import Backprop, Context, Job, Rows, Split, Trainer, Training
from evoframe.networks import Network
from evoframe.networks.sensitivity import Sample
from evoframe.search.teacher import Lesson

LAST_TRAINING = 10  # times a child's steps
_SAMPLES, _ROWS_IN_A_SAMPLE = 8, 512
_REAL_SHARE = 0.25  # of the rows that a candidate trains on, at least
_TRUTH = 0.5  # the true target's share in a real row's; the rest is the teacher's
_MOST_JUDGES = 2048  # real rows, and as many made-up ones
_FRESH = 5  # times a child's steps, for a network that starts from nothing
_LASSO = 0.01  # for each row, times the option and the teacher's root error: noise calls for sparser weights
_MOST_WORK = 6e9  # connections times rows visited in one training, for every 600 steps of a child
_POINTS_OF_A_CURVE = 20
_SMALL, _SLOWER = 100, 0.35  # Above so many connections, the learning rate falls with this power of their number.


@dataclass(frozen=True)
class Examples:
    """Training stops early on the validation rows, which also judge it."""

    trainer: Trainer
    backprop: Backprop
    samples: Sequence[Sample] = ()  # of the training rows, to measure sensitivities on
    rows: int = 1  # in an epoch
    audit: Rows | None = None  # which only the finalists meet, since the lowest of many errors is partly luck
    teacher_error: float | None = None

    @property
    def is_judged_by_teacher(self) -> bool:
        return False

    def job(self, job: Job, *, first: bool = False, length: int = 1) -> Job:
        """Settle how long it trains. `first` is for the first generation, and `length` for a last, longer training."""
        return job

    def judged(self, training: Training) -> Training:
        """With the errors that a fitness should see."""
        return training


@dataclass(frozen=True, kw_only=True)
class TaughtExamples(Examples):
    """There are too many rows to overfit, so a training is a fixed number of steps with a falling learning rate."""

    steps: int
    teacher_error: float
    real: Rows | None  # if real rows judge: those that were trained on

    @property
    def is_judged_by_teacher(self) -> bool:
        return self.real is None

    def job(self, job: Job, *, first: bool = False, length: int = 1) -> Job:
        given, batches = job.backprop, ceil(self.rows / job.backprop.batch_size)
        steps = self.steps * (length if job.weights is not None else _FRESH)
        affordable = _MOST_WORK * self.steps / 600 / (job.topology.connections * given.batch_size)
        steps = ceil(min(steps, given.epochs * batches, affordable))
        epochs = min(steps, _POINTS_OF_A_CURVE) if length > 1 else 1
        lasso = given.lasso * _LASSO * self.teacher_error**0.5 * self.rows if first else 0.0
        plan = replace(given, steps=steps // epochs, epochs=epochs, patience=0, annealing=True, lasso=lasso)
        rate = given.learning_rate * min(1, _SMALL / job.topology.connections) ** _SLOWER
        return replace(job, backprop=replace(plan, learning_rate=rate))

    def judged(self, training: Training) -> Training:
        if training.diverged:
            return training
        if self.real is not None:
            return replace(training, training_error=squared_error(training.network, self.real))
        curve = training.curve + np.array([0, self.teacher_error], np.float32)
        return replace(training, validation_error=training.validation_error + self.teacher_error, curve=curve)


def real_examples(rows: Rows, split: Split, backprop: Backprop, context: Context) -> Examples:
    return Examples(context.trainer(rows, [split]), backprop, _samples(rows, split[0], context), len(split[0]))


def taught_examples(
    lesson: Lesson, validation: Rows | None, backprop: Backprop, steps: int, context: Context
) -> TaughtExamples:
    """Without `validation` rows, a candidate's error is the teacher's plus its squared distance from the teacher."""
    real, held = lesson.real, min(_MOST_JUDGES, len(lesson.made_up) // 4)
    made_up = lesson.made_up[held:], lesson.made_up_outputs[held:], np.ones(len(lesson.made_up) - held)
    parts = [(real.inputs, _TRUTH * real.targets + (1 - _TRUTH) * lesson.real_outputs, real.weights), made_up]
    if validation is None:
        some = slice(None, None, ceil(len(real) / _MOST_JUDGES))
        parts.append((real.inputs[some], lesson.real_outputs[some], real.weights[some] / real.weights[some].sum()))
        parts.append((lesson.made_up[:held], lesson.made_up_outputs[:held], np.full(held, 1 / held)))
    else:
        parts.append((validation.inputs, validation.targets, validation.weights))
    inputs, targets, weights = (np.concatenate(arrays, dtype=np.float32) for arrays in zip(*parts, strict=True))
    rows, end = real.replace(inputs=inputs, targets=targets, weights=weights), len(real) + len(made_up[0])
    copies = max(1, round(len(made_up[0]) / len(real) * _REAL_SHARE / (1 - _REAL_SHARE)))
    training = np.concatenate([np.arange(len(real)).repeat(copies), np.arange(len(real), end)])
    return TaughtExamples(
        context.trainer(rows, [(training, np.arange(end, len(rows)))]),
        backprop,
        _samples(rows, training, context),
        len(training),
        steps=steps,
        teacher_error=lesson.error,
        real=None if validation is None else real,
    )


def squared_error(network: Network, rows: Rows) -> float:
    with np.errstate(all="ignore"):
        misses = np.square(network.predict(rows.inputs) - rows.targets, dtype=float).sum(1)
        return float(np.nan_to_num(np.average(misses, weights=rows.weights), nan=np.inf, posinf=np.inf))


def _samples(rows: Rows, training: np.ndarray, context: Context) -> list[Sample]:
    """Several, so that a search cannot grow to fit the noise of one."""
    rng = context.rng("samples")
    chosen = rng.permutation(training)[: _SAMPLES * _ROWS_IN_A_SAMPLE]
    parts = np.array_split(chosen, ceil(len(chosen) / _ROWS_IN_A_SAMPLE))
    return [Sample.of(rows.inputs[part], rows.targets[part], rows.weights[part], rng) for part in parts]
