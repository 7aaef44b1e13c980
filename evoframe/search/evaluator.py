"""Turn genomes into candidates by training and judging them, within the budget."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from numbers import Real

import numpy as np

from evoframe.api import Candidate, Context, Genome, Job, Training
from evoframe.api.faults import bad_result, call
from evoframe.api.genome import Origin
from evoframe.networks import Network
from evoframe.networks.topology import frozen
from evoframe.records import CandidateRecord
from evoframe.search.budget import Spent
from evoframe.search.front import front_of
from evoframe.search.inheritance import first_weights, trained
from evoframe.search.judges import Judge
from evoframe.search.recipe import Recipe


class Evaluator:
    def __init__(self, recipe: Recipe, judge: Judge, spent: Spent, context: Context) -> None:
        self._recipe, self._judge, self._context = recipe, judge, context
        self._fitness = call(recipe.fitness.suited, recipe.constant_error, judge.teacher_error)
        self._known: dict[object, Candidate] = {}
        self.budget, self.spent = recipe.budget, spent
        self.records: list[CandidateRecord] = []  # [id]

    @property
    def ranked(self) -> list[Candidate]:
        """Those within the cap, best first."""
        return sorted(candidate for candidate in self._known.values() if self.is_within_cap(candidate.genome))

    def is_within_cap(self, genome: Genome) -> bool:
        return genome.size <= (self._recipe.measure.cap or np.inf)

    def evaluate(self, genomes: Sequence[Genome], generation: int) -> list[Candidate | None]:
        """None for those that the budget no longer covers."""
        examples, each = self._judge.examples, self._recipe.trainings
        starts = self._context.map(first_weights, genomes)
        # Heirs never count as equal, and get their own random numbers: a strategy that repeats one gets all its work.
        keys = [genome.key if start is None else object() for genome, start in zip(genomes, starts, strict=True)]
        new = list({key: place for place, key in enumerate(keys) if key not in self._known}.values())
        new, jobs = new[: self.budget.room(self.spent, len(new))], []
        for place in new:
            first = 0 if starts[place] is None else each * (2 + self.spent.candidates + place)
            job = examples.job_for(genomes[place], range(first, first + each), starts[place])
            jobs.append(examples.timed(job, first=generation == 1))
        done = examples.trainer.train(jobs, self.budget.deadline(self.spent))
        for place, job, trainings in zip(new, jobs, done, strict=True):
            if trainings:
                self._known[keys[place]] = self._born(genomes[place], generation, job, trainings)
        return [_with_dead_units_of(genome, self._known.get(key)) for genome, key in zip(genomes, keys, strict=True)]

    def scored(self, candidate: Candidate, trainings: Sequence[Training]) -> Candidate:
        """With these judged trainings in place of its own, and the error and the cost that follow from them."""
        fitness, genome, samples = self._fitness, candidate.genome, self._judge.examples.samples
        error = np.inf if any(t.diverged for t in trainings) else _number(fitness.error, trainings)
        learnt = trained(genome, trainings[0], samples[candidate.id % len(samples)], self._recipe.inherits)
        network = None if trainings[0].diverged else trainings[0].network
        return replace(
            candidate,
            genome=learnt.descending_from(Origin((candidate.id,))),
            error=error,
            cost=_number(fitness.cost, error, genome.size),
            trainings=trainings,
            _row_errors=cache(partial(_row_errors, network, self._judge)),
        )

    def forget_the_beaten(self) -> None:
        """A genome with weights never comes again, so only possible finalists need keep theirs."""
        ranked = self.ranked
        kept = {candidate.id for candidate in (*ranked[: self._recipe.finalists], *front_of(ranked))}
        self._known = {key: c for key, c in self._known.items() if c.id in kept or not self._recipe.inherits}

    def _born(self, genome: Genome, generation: int, job: Job, trainings: Sequence[Training]) -> Candidate:
        parents, operators, _ = genome.origin
        unscored = Candidate(genome, np.inf, np.inf, self.spent.candidates, generation, parents, operators)
        candidate = self.scored(unscored, [self._judge.judged(training) for training in trainings])
        rows = job.backprop.steps * job.backprop.batch_size or self._judge.examples.rows  # in an epoch
        self.spent.work += candidate.connections * rows * sum(len(training.curve) for training in trainings)
        self.spent.candidates += 1
        error, cost = finite(candidate.error), finite(candidate.cost)
        shape = candidate.connections, genome.topology.depth, not self.is_within_cap(genome)
        self.records.append(CandidateRecord(candidate.id, parents, operators, generation, error, cost, *shape))
        return candidate


def finite(number: float) -> float | None:
    """As a record holds it."""
    return number if np.isfinite(number) else None


def _number(method: Callable[..., object], *arguments: object) -> float:
    if not isinstance(number := call(method, *arguments), Real):
        raise bad_result(method, number, "a number")
    return float(number) if np.isfinite(float(number)) else np.inf


def _row_errors(network: Network | None, judge: Judge) -> np.ndarray:
    return frozen(judge.row_errors(network))


def _with_dead_units_of(genome: Genome, known: Candidate | None) -> Candidate | None:
    """A genome that equals a known one but for its dead units keeps them, since its children may wake them."""
    if (
        known is None
        or known.genome.weights is not None
        or np.array_equal(genome.connections, known.genome.connections)
    ):
        return known
    return replace(known, genome=genome.descending_from(known.genome.origin))
