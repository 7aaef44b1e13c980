"""Turn genomes into candidates by training them, within a budget and never twice."""

import dataclasses
import time
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np

from evoframe.api import Backprop, Candidate, Context, Fitness, Generation, Genome, Job, Trainer, Training
from evoframe.api.faults import call, nonsense
from evoframe.evolution.capping import capped, loosely_capped, with_surcharge


@dataclass(frozen=True, kw_only=True)
class Budget:
    generations: int
    stall: int | None = None  # generations without a lower cost
    trainings: int | None = None
    seconds: float | None = None
    work: float | None = None  # connections times epochs, summed over the trainings; a generation is never cut
    connections: int | None = None  # of one network


class Judge:
    def __init__(
        self, context: Context, trainer: Trainer, fitness: Fitness, backprop: Backprop, trainings: int, budget: Budget
    ) -> None:
        self._context, self._trainer, self._fitness, self._backprop = context, trainer, fitness, backprop
        self._trainings, self._budget = trainings, budget
        self._deadline = None if budget.seconds is None else time.monotonic() + budget.seconds
        self._work = 0
        self._known: dict[object, Candidate] = {}
        self._best: list[Candidate] = []  # after each generation
        self.stopped_by: str | None = None  # what ended the search

    @property
    def candidates(self) -> list[Candidate]:
        """All that were trained and are within the cap on connections, best first."""
        return sorted(self._within_cap())

    @property
    def generation(self) -> int:
        """The number of the one under way."""
        return len(self._best) + 1

    def score(self, genomes: Sequence[Genome], *, lenient: bool = False) -> list[Candidate]:
        """Those that the budget no longer covers are left out. `lenient` lets some exceed the cap, but never win."""
        if (most := self._budget.connections) is not None:
            genomes = loosely_capped(genomes, most, self.generation) if lenient else [capped(g, most) for g in genomes]
        new = list({genome.key: genome for genome in genomes if genome.key not in self._known}.values())
        if self._budget.trainings is not None:
            room = self._budget.trainings // self._trainings - len(self._known)
            if room <= len(new):
                new, self.stopped_by = new[:room], "max_trainings"
        jobs = [self._job(genome, range(self._trainings)) for genome in new]
        for genome, trainings in zip(new, self._trainer.train(jobs, self._deadline), strict=True):
            if trainings:
                self._work += genome.topology.connections * sum(len(training.curve) for training in trainings)
                self._known[genome.key] = self._candidate(
                    _with_strengths(genome, trainings[0]), trainings, len(self._known)
                )
        if self._deadline is not None and time.monotonic() >= self._deadline:
            self.stopped_by = "max_seconds"
        known = [(genome, self._known[genome.key]) for genome in genomes if genome.key in self._known]
        # A twin keeps its own dead units, which its children may wake.
        return [
            twin
            if np.array_equal(genome.connections, twin.genome.connections)
            else dataclasses.replace(twin, genome=genome)
            for genome, twin in known
        ]

    def rescore(self, finalists: Sequence[Candidate]) -> list[Candidate]:
        """Score them again from fresh weights: the lowest of many noisy costs is partly luck."""
        fresh = range(self._trainings, 2 * self._trainings)
        results = self._trainer.train([self._job(finalist.genome, fresh) for finalist in finalists])
        return [self._candidate(f.genome, trained, f.birth) for f, trained in zip(finalists, results, strict=True)]

    def close_generation(self, population: Sequence[Candidate]) -> None:
        best = min(self._within_cap())
        costs = [candidate.cost for candidate in population if candidate.cost < np.inf]
        generation = Generation(
            number=self.generation,
            of=self._budget.generations,
            best_cost=best.cost if best.cost < np.inf else None,
            mean_cost=sum(cost / len(costs) for cost in costs) if costs else None,
            connections=best.connections,
            trainings=len(self._known) * self._trainings,
        )
        self._best.append(best)
        self._context.record_generation(generation)
        if len(self._best) >= self._budget.generations:
            self.stopped_by = self.stopped_by or "generations"
        elif self._budget.work is not None and self._work >= self._budget.work:
            self.stopped_by = self.stopped_by or "effort"
        elif self._budget.stall is not None and self._best.count(best) > self._budget.stall:
            self.stopped_by = self.stopped_by or "stall"

    def _within_cap(self) -> list[Candidate]:
        most = self._budget.connections or np.inf
        return [candidate for candidate in self._known.values() if candidate.connections <= most]

    def _job(self, genome: Genome, replicates: range) -> Job:
        _, learning_rate, weight_decay = genome.key
        backprop = dataclasses.replace(self._backprop, learning_rate=learning_rate, weight_decay=weight_decay)
        return Job(genome.topology, backprop, replicates)

    def _candidate(self, genome: Genome, trainings: Sequence[Training], birth: int) -> Candidate:
        error = np.inf if any(t.diverged for t in trainings) else call(self._fitness.error, trainings)
        if not isinstance(error, Real):
            raise nonsense(self._fitness.error, error, "a number")
        error = float(error) if np.isfinite(error) else np.inf
        cost = call(self._fitness.cost, error, genome.topology.connections)
        if not isinstance(cost, Real):
            raise nonsense(self._fitness.cost, cost, "a number")
        if self._budget.connections is not None:
            cost = with_surcharge(float(cost), genome.topology.connections, self._budget.connections)
        return Candidate(genome, error, float(cost) if np.isfinite(cost) else np.inf, birth)


def _with_strengths(genome: Genome, training: Training) -> Genome:
    """From one training: units swap roles between trainings, so a mean would make all weights look alike."""
    if training.diverged:
        return genome
    is_weight = genome.topology.with_biases().nonzero()[1] > 0
    strengths = np.zeros(genome.connections.shape, np.float16)
    strengths[genome.expressed()] = np.abs(training.weights[is_weight]).clip(1e-4, 1e4)
    strengths.flags.writeable = False
    return genome.replace(strengths=strengths)
