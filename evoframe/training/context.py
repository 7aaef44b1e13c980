"""The context of one call of a model's `design` or `fit`."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np

from evoframe.api import Predictor, RowFacts, Rows, Splitter
from evoframe.api.faults import bad_result, call
from evoframe.digests import digest, generator
from evoframe.networks import Network
from evoframe.networks.backprop import Split
from evoframe.networks.matrices import checked_rows
from evoframe.records import CandidateRecord, Generation, plain
from evoframe.training.cpu_time import MeteredPool
from evoframe.training.resources import Resources, core_digest
from evoframe.training.trainer import PoolTrainer

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def checked_inner_splits(splitter: Splitter, facts: RowFacts, count: int, rng: np.random.Generator) -> list[Split]:
    given = call(splitter.inner, facts, count, rng)
    with suppress(TypeError, ValueError):
        splits = [(checked_rows(training, facts.size), checked_rows(held, facts.size)) for training, held in given]
        if all(len(training) and not np.isin(held, training, kind="table").any() for training, held in splits):
            splits = [(facts.clear_of(held, training), held) for training, held in splits]
            return [split for split in splits if len(split[0])]
    raise bad_result(splitter.inner, given, "a list of pairs: the indices of some training rows, and of other rows")


class ModelContext:
    """Implements `api.Context`, and keeps what the model records."""

    def __init__(
        self,
        seed: str,
        splitter: Splitter,
        resources: Resources,
        on_generation: Callable[[Generation], None],
        code: str = "",  # a digest of the plugins' source
    ) -> None:
        self._seed, self._splitter, self._resources, self._on_generation = seed, splitter, resources, on_generation
        self._code = code
        self._counts: list[list[int]] = []  # and not the trainers, each of which holds copies of the rows
        self.teacher_trainings = 0
        self.history: list[Generation] = []
        self.candidates: list[CandidateRecord] = []
        self.curve: tuple[np.ndarray, np.ndarray | None, int] | None = None
        self.facts: dict[str, Any] = {}
        self.front: list[tuple[Predictor, float]] = []
        self.kept: dict[int, Network] = {}
        self.notices: list[str] = []

    @property
    def trainings(self) -> int:
        return sum(map(sum, self._counts))

    def rng(self, *purpose: str | int) -> np.random.Generator:
        return generator(self._seed, *map(str, purpose))

    def splits(self, rows: Rows, count: int) -> list[Split]:
        return checked_inner_splits(self._splitter, rows._facts, count, self.rng("splits"))

    def trainer(self, rows: Rows, splits: Sequence[Split] = ()) -> PoolTrainer:
        trainer = PoolTrainer(rows, splits, self._seed, self._resources, self._code)
        self._counts.append(trainer.requested)
        return trainer

    def map(self, function: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
        def unless_stopped(item: _Item) -> _Result:
            self.check_stop()
            return function(item)

        if len(items) == 1:  # It may be a user's slow model, which Ctrl-C must not wait for.
            return [unless_stopped(items[0])]
        return list(self._resources.pool.map(unless_stopped, items))

    def overlapped(self, function: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
        """For a function that trains or maps. Two calls run at once, so that one fills the other's idle cores."""
        if len(items) == 1 or self._resources.workers == 1:
            return list(map(function, items))
        callers = MeteredPool(2, "evoframe-caller")
        try:
            return list(callers.map(function, items))
        finally:
            callers.shutdown(wait=False)  # After Ctrl-C, the calls end only when the resources are stopped.

    def aside(self, *purpose: str | int) -> "ModelContext":
        """For another model that this one fits. It has its own randomness, and what it records stays with it."""
        return ModelContext(digest(self._seed, *purpose), self._splitter, self._resources, lambda _: None, self._code)

    def absorb(self, aside: "ModelContext") -> None:
        """Take over the count of its trainings, and its notices."""
        self.teacher_trainings += aside.trainings + aside.teacher_trainings
        self.notices += aside.notices

    def shared(self, key: str, compute: Callable[["ModelContext"], bytes]) -> bytes:
        """A teacher's work, which is done once for all models that ask with the same key and rows."""
        key, journal = digest(core_digest(), self._code, self._seed, key), self._resources.journal
        with self._resources.lock(key):
            if (found := journal.get(key)) is None:
                result = compute(aside := self.aside("teacher"))
                head = [aside.trainings + aside.teacher_trainings, list(dict.fromkeys(aside.notices))]
                journal.put(key, made := b"%b\n%b" % (json.dumps(head).encode(), result))
        line, _, result = (found or made).partition(b"\n")
        trainings, notices = json.loads(line)
        if found:
            self._resources.count("reused", trainings)
        self.teacher_trainings += trainings
        self.notices += [f"The teacher: {notice}" for notice in notices]
        return result

    def record_generation(self, generation: Generation) -> None:
        self.check_stop()
        self.history.append(generation := Generation.model_validate(generation))
        self._on_generation(generation)

    def record_candidates(self, candidates: Sequence[CandidateRecord]) -> None:
        self.candidates = list(candidates)

    def record_curve(self, training: np.ndarray, validation: np.ndarray | None, kept: int) -> None:
        training, validation = np.array(training, float), None if validation is None else np.array(validation, float)
        if training.ndim != 1 or (validation is not None and validation.shape != training.shape):
            raise ValueError("a curve has one error for each epoch")
        self.curve = training, validation, int(kept)

    def record(self, **facts: Any) -> None:
        self.facts |= plain(facts)

    def offer(self, predictor: Predictor, error: float) -> None:
        if not callable(getattr(predictor, "predict", None)):
            raise TypeError("only an object with a method predict(inputs) can be offered")
        self.front.append((predictor, float(error)))

    def keep(self, candidate: int, network: Network) -> None:
        self.kept[int(candidate)] = network

    def notify(self, message: str) -> None:
        self.notices.append(str(message))

    def check_stop(self) -> None:
        self._resources.check_stop()
