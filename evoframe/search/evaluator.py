"""Turn genomes into candidates by training them, within a budget."""

import dataclasses
import time
from collections.abc import Sequence
from numbers import Real
from typing import cast

import numpy as np

from evoframe.api import Candidate, Context, Fitness, Generation, Genome, Job, Rows, Training
from evoframe.api.faults import bad_result, call
from evoframe.search.budget import Budget
from evoframe.search.candidate_training import Examples, squared_error
from evoframe.search.cuts import cut
from evoframe.search.front import front_of
from evoframe.search.inheritance import first_weights, trained
from evoframe.training.context import ModelContext

_NO_COST = 'The fitness "{}" gave NaN or infinity for a whole generation, so it could not steer the search.'


class Evaluator:
    def __init__(
        self,
        context: Context,
        examples: Examples,
        fitness: Fitness,
        budget: Budget,
        trainings: int = 1,
        inherit: bool = False,
    ) -> None:
        self._context, self._examples, self._fitness = cast(ModelContext, context), examples, fitness
        self._trainings, self._inherit, self.budget = trainings, inherit, budget
        self._deadline = None if budget.seconds is None else time.monotonic() + budget.seconds
        self._births, self._work = 0, 0.0
        self._known: dict[object, Candidate] = {}
        self._best: list[int] = []  # its birth, after each generation
        self.trainings: dict[int, Sequence[Training]] = {}  # by birth
        self.stopped_by: str | None = None  # what ended the search

    @property
    def candidates(self) -> list[Candidate]:
        """Those within the cap on connections, best first."""
        most = self.budget.connections or np.inf
        return sorted(candidate for candidate in self._known.values() if candidate.connections <= most)

    @property
    def generation(self) -> int:
        """The number of the one under way."""
        return len(self._best) + 1

    @property
    def spent(self) -> int:
        return self._births * self._trainings

    def score(self, genomes: Sequence[Genome]) -> list[Candidate]:
        cap, is_measured = self.budget.connections, any(genome.space._measure for genome in genomes)
        if cap and is_measured and not self.candidates and genomes[0]._size > cap:  # There must be a winner.
            self.evaluate([cut(genomes[0], cap, self._context.rng("scout"))])
        return [candidate for candidate in self.evaluate(genomes) if candidate is not None]

    def evaluate(self, genomes: Sequence[Genome]) -> list[Candidate | None]:
        """None for those that the budget no longer covers."""
        starts = self._context.map(first_weights, genomes) if self._inherit else [None] * len(genomes)
        # Heirs never count as equal, and get their own random numbers: a strategy that repeats one gets all its work.
        keys = [genome.key if start is None else object() for genome, start in zip(genomes, starts, strict=True)]
        new = list({key: place for place, key in enumerate(keys) if key not in self._known}.values())
        if self.budget.trainings is not None and (
            room := self.budget.trainings // self._trainings - self._births
        ) <= len(new):
            new, self.stopped_by = new[:room], "max_trainings"
        rounds = [0 if starts[place] is None else 2 + self._births + place for place in new]
        jobs = [self._job(genomes[place], round_, starts[place]) for place, round_ in zip(new, rounds, strict=True)]
        jobs = [self._examples.job(job, first=self.generation == 1) for job in jobs]
        for place, job, trainings in zip(new, jobs, self._examples.trainer.train(jobs, self._deadline), strict=True):
            if trainings:
                self._count_work(job, trainings)
                self._known[keys[place]] = self._candidate(genomes[place], trainings, self._births)
                self._births += 1
        if self._deadline is not None and time.monotonic() >= self._deadline:
            self.stopped_by = "max_seconds"
        return [
            self._with_own_dead_units(genome, self._known.get(key)) for genome, key in zip(genomes, keys, strict=True)
        ]

    def retrain(self, finalists: Sequence[Candidate], length: int | None) -> list[Candidate]:
        """With other random numbers: for `length` times a child's steps, or if that is None, from fresh weights."""
        jobs = [self._job(f.genome, 1, self.trainings[f.birth][0].weights if length else None) for f in finalists]
        results = self._examples.trainer.train([self._examples.job(job, length=length or 1) for job in jobs])
        return [self._candidate(f.genome, done, f.birth) for f, done in zip(finalists, results, strict=True)]

    def rescore_on(self, rows: Rows, finalists: Sequence[Candidate]) -> list[Candidate]:
        """With these rows in place of the validation rows."""

        def audited(training: Training) -> Training:
            return dataclasses.replace(training, validation_error=squared_error(training.network, rows))

        return [self._candidate(f.genome, list(map(audited, self.trainings[f.birth])), f.birth) for f in finalists]

    def close_generation(self, population: Sequence[Candidate]) -> None:
        best, budget = self.candidates[0], self.budget
        costs = [candidate.cost for candidate in population if candidate.cost < np.inf]
        generation = Generation(
            number=self.generation,
            of=budget.generations,
            best_cost=best.cost if best.cost < np.inf else None,
            mean_cost=sum(cost / len(costs) for cost in costs) if costs else None,
            connections=best.genome.topology.connections,
            trainings=self.spent,
        )
        if best.cost == np.inf and not any(training.diverged for training in self.trainings[best.birth]):
            self._context.notify(_NO_COST.format(self._fitness.name))
        self._best.append(best.birth)
        self._context.record_generation(generation)
        stalled = self._best.count(best.birth) - 1
        self.stopped_by = self.stopped_by or budget._reason_to_stop(len(self._best), self._work, stalled)

    def forget_all_but(self, best: int) -> None:
        """And but the front. Genomes that inherit never come again, and their weights would fill the memory."""
        kept = {candidate.birth for candidate in (*self.candidates[:best], *front_of(self.candidates))}
        self._known = {key: candidate for key, candidate in self._known.items() if candidate.birth in kept}
        self.trainings = {birth: self.trainings[birth] for birth in kept}

    def _with_own_dead_units(self, genome: Genome, known: Candidate | None) -> Candidate | None:
        """A genome that equals a known one but for its dead units keeps them, since its children may wake them."""
        if known is None or self._inherit or np.array_equal(genome.connections, known.genome.connections):
            return known
        return dataclasses.replace(known, genome=genome)

    def _job(self, genome: Genome, round_: int, weights: np.ndarray | None) -> Job:
        """Each round has other random numbers."""
        _, learning_rate, weight_decay = genome.key
        backprop = dataclasses.replace(self._examples.backprop, learning_rate=learning_rate, weight_decay=weight_decay)
        return Job(genome.topology, backprop, range(round_ * self._trainings, (round_ + 1) * self._trainings), weights)

    def _count_work(self, job: Job, trainings: Sequence[Training]) -> None:
        passes = job.backprop.steps * job.backprop.batch_size / self._examples.rows or 1
        self._work += job.topology.connections * passes * sum(len(training.curve) for training in trainings)

    def _candidate(self, genome: Genome, trainings: Sequence[Training], birth: int) -> Candidate:
        self.trainings[birth] = trainings = [self._examples.judged(training) for training in trainings]
        error = np.inf if any(t.diverged for t in trainings) else call(self._fitness.error, trainings)
        if not isinstance(error, Real):
            raise bad_result(self._fitness.error, error, "a number")
        error = float(error) if np.isfinite(error) else np.inf
        samples = self._examples.samples
        learnt = trained(genome, trainings[0], samples[birth % len(samples)] if samples else None, self._inherit)
        return Candidate(learnt, error, self.cost(error, genome._size), birth)

    def cost(self, error: float, connections: int) -> float:
        cost = call(self._fitness.cost, error, connections)
        if not isinstance(cost, Real):
            raise bad_result(self._fitness.cost, cost, "a number")
        return float(cost) if np.isfinite(cost) else np.inf
