"""Who judges the candidates: the teacher, held-out rows, or the training rows."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from evoframe.api import Candidate, Context, Rows, Split, Training
from evoframe.api.row_loss import RowLoss
from evoframe.networks import Network
from evoframe.search.candidate_training import (
    LAST_TRAINING,
    Examples,
    Schooling,
    TaughtExamples,
    real_examples,
    taught_examples,
)

AUDIT_PARTS, VALIDATION_PARTS = 6, 4  # One part of the rows audits, and one part of the rest validates.
_RIVAL, _LEAST_LAST_TRAINING = 1.5, 2  # Up to so many times the best's size, a last training has its full length.


@dataclass(frozen=True)
class Judge(ABC):
    examples: Examples
    rows: Rows  # those that judge
    loss: RowLoss | None = field(default=None, kw_only=True)  # a plugin's, where real rows judge

    @classmethod
    @abstractmethod
    def of(cls, rows: Rows, schooling: Schooling, context: Context) -> Self:
        """Share out the rows, and fit the teacher on those that it may see."""

    @abstractmethod
    def judged(self, training: Training) -> Training:
        """With the errors that a fitness should see."""

    def row_errors(self, network: Network | None) -> np.ndarray:
        """[judging row] Infinite where there is no finite prediction."""
        return np.full(len(self.rows), np.inf) if network is None else self._errors(network, self.rows)

    def _errors(self, network: Network, rows: Rows) -> np.ndarray:
        with np.errstate(all="ignore"):
            outputs = network.predict(rows.inputs)
            errors = self.loss.on(rows).errors(outputs) if self.loss else np.square(outputs - rows.targets, dtype=float)
        return np.nan_to_num(errors.sum(1), nan=np.inf, posinf=np.inf)

    def _mean_error(self, network: Network, rows: Rows) -> float:
        with np.errstate(all="ignore"):
            mean = np.average(self._errors(network, rows), weights=rows.weights)
        return np.inf if np.isnan(mean) else float(mean)

    def _with_real_training_error(self, training: Training, real: Rows | None) -> Training:
        """A lesson's training error is mostly that of made-up rows, which is not what a fitness asks for."""
        if real is None or training.diverged:
            return training
        return replace(training, training_error=self._mean_error(training.network, real))

    def second_look(self, finalists: Sequence[Candidate], room: int) -> list[Sequence[Training]]:
        """The trainings by which the winner is chosen. The budget has `room` to train so many finalists again."""
        return [finalist.trainings for finalist in finalists]

    @property
    def teacher_error(self) -> float | None:
        """If the candidates' errors are measured from it."""
        return None

    @property
    def held_out(self) -> int:
        """The real rows that no candidate trains on."""
        return 0

    @property
    def audits(self) -> bool:
        """Whether the second look is at rows that have chosen nothing."""
        return False


@dataclass(frozen=True)
class TeacherJudge(Judge):
    """A candidate's error is the teacher's plus its distance from the teacher. All real rows train."""

    examples: TaughtExamples

    @classmethod
    def of(cls, rows: Rows, schooling: Schooling, context: Context) -> Self:
        lesson = schooling.lesson(rows, context)
        assert lesson
        examples = taught_examples(lesson, None, schooling, context)
        return cls(examples, examples.validation)

    @property
    def teacher_error(self) -> float:
        return self.examples.teacher_error

    def judged(self, training: Training) -> Training:
        error, curvature = self.examples.teacher_error, self.examples.curvature
        curve = curvature * training.curve + np.array([0, error], np.float32)
        return replace(training, validation_error=curvature * training.validation_error + error, curve=curve)

    def second_look(self, finalists: Sequence[Candidate], room: int) -> list[Sequence[Training]]:
        """They train on, for much longer. One far larger than the best will hardly win, and gets less."""
        jobs = [
            self.examples.job_for(f.genome, range(len(f.trainings), 2 * len(f.trainings)), f.trainings[0].weights)
            for f in finalists[:room]
        ]
        lengths = [round(_RIVAL * LAST_TRAINING * finalists[0].size / finalist.size) for finalist in finalists[:room]]
        lengths = np.clip(lengths, _LEAST_LAST_TRAINING, LAST_TRAINING).tolist()
        done = self.examples.trainer.train(
            [self.examples.timed(j, length=n) for j, n in zip(jobs, lengths, strict=True)]
        )
        longer = [list(map(self.judged, trainings)) for trainings in done]
        return [*longer, *(finalist.trainings for finalist in finalists[room:])]


@dataclass(frozen=True)
class HeldOutJudge(Judge):
    """Real rows judge, and nothing trains on them. The lowest of many errors is partly luck, so others audit."""

    validation: Rows
    audit: Rows
    taught_on: Rows | None  # the real rows within a teacher's lesson

    @classmethod
    def of(cls, rows: Rows, schooling: Schooling, context: Context) -> Self:
        used, audit = _one_split(rows, AUDIT_PARTS, context)
        training, held = _one_split(seen := rows.take(used), VALIDATION_PARTS, context)
        validation, loss = seen.take(held), schooling.loss_on(seen)
        if len(held) and (lesson := schooling.lesson(seen.take(training), context)):
            taught = taught_examples(lesson, None if loss else validation, schooling, context)
            return cls(taught, validation, validation, rows.take(audit), lesson.real, loss=loss)
        if schooling.teacher:
            context.notify("A search could hold no rows out to judge by, so it went without its teacher.")
        examples = real_examples(seen, (training, held), schooling, context)
        return cls(examples, validation if len(held) else seen, validation, rows.take(audit), None, loss=loss)

    def judged(self, training: Training) -> Training:
        if self.loss and self.taught_on is not None and not training.diverged:  # A lesson is not measured by the loss.
            error = self._mean_error(training.network, self.validation)
            training = replace(training, validation_error=error, curve=training.curve * [1, np.nan])
        return self._with_real_training_error(training, self.taught_on)

    def second_look(self, finalists: Sequence[Candidate], room: int) -> list[Sequence[Training]]:
        if not self.audits:
            return super().second_look(finalists, room)
        return [
            [replace(t, validation_error=self._mean_error(t.network, self.audit)) for t in f.trainings]
            for f in finalists
        ]

    @property
    def held_out(self) -> int:
        return len(self.validation) + len(self.audit)

    @property
    def audits(self) -> bool:
        return len(self.audit) > 0


@dataclass(frozen=True)
class TrainingJudge(Judge):
    """All rows train, and the same rows judge."""

    taught_on: Rows | None

    @classmethod
    def of(cls, rows: Rows, schooling: Schooling, context: Context) -> Self:
        loss = schooling.loss_on(rows)
        if lesson := schooling.lesson(rows, context):
            return cls(taught_examples(lesson, None, schooling, context), rows, rows, loss=loss)
        return cls(real_examples(rows, (np.arange(len(rows)), np.arange(0)), schooling, context), rows, None, loss=loss)

    def judged(self, training: Training) -> Training:
        unvalidated = replace(training, validation_error=np.nan, curve=training.curve * [1, np.nan])
        return self._with_real_training_error(unvalidated, self.taught_on)


def _one_split(rows: Rows, parts: int, context: Context) -> Split:
    """One part is held out, unless the rows cannot be cut."""
    return next(iter(context.splits(rows, parts)), (np.arange(len(rows)), np.arange(0)))
