"""The search itself, one generation at a time: ask, cut, train, judge, tell, record."""

from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np

from evoframe.api import Candidate, Context, Design, Generation, Genome, Rows
from evoframe.api.faults import bad_result, call
from evoframe.records import CandidateRecord
from evoframe.search import final_fit, finalists
from evoframe.search.blueprint import Blueprint
from evoframe.search.budget import Budget, Spent
from evoframe.search.evaluator import Evaluator, finite
from evoframe.search.front import front_of
from evoframe.search.pace import Pace, Point
from evoframe.search.recipe import Recipe
from evoframe.search.schedules import Ladder
from evoframe.search.state import State

_NO_COST = 'The fitness "{}" gave NaN or infinity for a whole generation, so it could not steer the search.'
_CUT_SHORT = "`max_seconds` cut a search short, so another machine may give another result."


class Engine:
    def __init__(self, rows: Rows, recipe: Recipe, context: Context, start: Sequence[Genome] = ()) -> None:
        """Fits the teacher. The genomes of `start` take the place of the first generation."""
        self._all_rows, self._recipe, self._context, self._start = rows, recipe, context, start
        self._spent, self._schedule = Spent(), recipe.schedule
        for notice in recipe.notices:
            context.notify(notice)
        with self._spent.clocked():
            self._rows = recipe.sample(rows, context)
            self._judge = recipe.judge.of(self._rows, recipe.schooling, context)
        self._evaluator = Evaluator(recipe, self._judge, self._spent, context)
        self._state = State(recipe, self._evaluator, context)
        self._asked: list[Genome] | None = None  # kept until they are trained, in case a step is interrupted
        self._winners: list[int] = []
        self._leaders: list[Point] = []  # [generation] its most accurate candidate
        self.population: list[Candidate] = []  # the last generation
        self.stopped_by: str | None = None

    def step(self) -> bool:
        """Run a generation, unless the search has ended."""
        if self.stopped_by:
            return False
        with self._spent.clocked():
            if genomes := self._ask():
                self.population = self._train(genomes)
                call(self._recipe.strategy.tell, self._state, self.population)
                self._close_generation()
            self._asked, budget = None, self._evaluator.budget
            self.stopped_by = budget.reason_to_stop(self._spent, self._schedule.generations) if genomes else "strategy"
            if self.stopped_by:
                self._end()
        return bool(genomes)

    def allow(self, generations: int) -> None:
        """So many more from now, whatever the budget was."""
        self._evaluator.budget, self.stopped_by = Budget(generations=self._spent.generations + generations), None

    @property
    def front(self) -> list[Candidate]:
        return front_of(self._evaluator.ranked)

    @property
    def kept(self) -> list[Candidate]:
        return list(self._state.kept)

    @property
    def records(self) -> list[CandidateRecord]:
        kept = {candidate.id for candidate in self.kept}
        return [r._replace(winner=r.id in self._winners, kept=r.id in kept) for r in self._evaluator.records]

    def has_bred(self, candidate: Candidate) -> bool:
        return candidate.genome.space is self._recipe.space

    def design(self, point: Candidate | None = None) -> Design:
        """Choose the winners among the candidates so far, or make this one the winner. The search can still go on."""
        recipe, judge, evaluator = self._recipe, self._judge, self._evaluator
        chosen = finalists.choose(evaluator.ranked if point is None else [point], recipe, judge, evaluator)
        blueprints, facts = list[Blueprint](), chosen.facts
        if facts:
            blueprints, changed = recipe.measure.finished(
                chosen.winners, chosen.front, self._rows, judge, self._context
            )
            facts |= changed
        if point is None:
            self._winners = [winner.id for winner in chosen.winners]
        self._context.record_candidates(self.records)
        self._context.record(
            stopped_by=self.stopped_by,
            effort=recipe.effort._asdict() | {"generations": self._generations},
            held_out=judge.held_out,
            teacher_error=judge.examples.teacher_error,
            winner=facts,
        )
        return final_fit.design_of(blueprints, len(chosen.winners), self.kept, self._all_rows)

    @property
    def _generations(self) -> int:
        return self._evaluator.budget.generations or self._schedule.generations

    @property
    def _genomes_wanted(self) -> int:
        recipe = self._recipe
        if not (recipe.hurries and isinstance(self._schedule, Ladder)):
            return recipe.population
        return Pace(self._schedule, recipe.population, recipe.fitness.penalty).genomes(self._leaders, self._state.best)

    def _ask(self) -> list[Genome]:
        """The strategy's genomes, cut to this generation's size."""
        if self._asked is not None:
            return self._asked
        state, strategy, generation = self._state, self._recipe.strategy, self._spent.generations + 1
        size = self._schedule.size(generation, state.best.size) if state.best else self._schedule.first
        state.begin(generation, size, self._genomes_wanted)
        genomes = call(strategy.ask, state, self._context.rng("ask", generation))
        are_ours = isinstance(genomes, list | tuple) and all(getattr(g, "space", None) == state.space for g in genomes)
        if not are_ours or not (genomes or generation > 1):
            raise bad_result(strategy.ask, genomes, "a list of Genomes of this search, with at least one at first")
        if generation == 1:
            genomes = self._first(genomes)
        self._asked = [state.cut(genome, state.size) for genome in genomes]
        return self._asked

    def _first(self, genomes: list[Genome]) -> list[Genome]:
        """The schedule starts from the genomes as they were drawn, so cutting them costs a strategy no generation."""
        drawn = 0 if self._start else self._state.largest_drawn
        genomes = list(islice(cycle(self._start), max(len(genomes), len(self._start)))) or genomes
        self._schedule = self._schedule.below(max(drawn, *(genome.size for genome in genomes)))
        return genomes

    def _train(self, genomes: list[Genome]) -> list[Candidate]:
        """Above the cap, a scout is also tried at the cap, so that there is a winner whenever the search ends."""
        scouts = []
        if (cap := self._recipe.measure.cap) and genomes[0].size > cap:
            scouts.append(self._state.cut(self._most_accurate.genome if self.population else genomes[0], cap))
        candidates = self._evaluator.evaluate([*scouts, *genomes], self._state.generation)
        return [candidate for candidate in candidates[len(scouts) :] if candidate]

    @property
    def _most_accurate(self) -> Candidate:
        return min(self.population, key=lambda candidate: candidate.error)

    def _close_generation(self) -> None:
        best, spent = self._evaluator.ranked[0], self._spent
        spent.generations += 1
        spent.stalled = spent.generations - best.generation
        if best.cost == np.inf and not any(training.diverged for training in best.trainings):
            self._context.notify(_NO_COST.format(self._recipe.fitness.name))
        self._evaluator.forget_the_beaten()
        leader = self._most_accurate if self.population else best
        self._leaders.append(Point(leader.size, leader.cost))
        costs = [candidate.cost for candidate in self.population if candidate.cost < np.inf]
        generation = Generation(
            number=spent.generations,
            of=self._generations,
            best_cost=finite(best.cost),
            min_cost=min(costs, default=None),
            mean_cost=sum(cost / len(costs) for cost in costs) if costs else None,
            connections=best.connections,
            trainings=spent.candidates * self._recipe.trainings,
            diversity=_diversity([candidate.genome for candidate in self.population]),
            figures=self._state.figures,
        )
        self._context.record_generation(generation)

    def _end(self) -> None:
        state, recipe = self._state, self._recipe
        if self.stopped_by == "max_seconds":
            self._context.notify(_CUT_SHORT)
        elif self.population:
            self._descend(self._most_accurate)
        if self._spent.generations >= self._schedule.generations:  # A shorter search may not have come to them.
            for notice in recipe.without_effect(sorted(state.unused), f'under the strategy "{recipe.strategy.name}"'):
                self._context.notify(notice)

    def _descend(self, candidate: Candidate) -> None:
        """A search that ends high on the ladder gets the rest of its front by plain pruning."""
        for size in self._schedule.untried(self._state.generation, candidate.size):
            if size < candidate.size:
                smaller = self._state.cut(candidate.genome, size)
                candidate = self._evaluator.evaluate([smaller], self._spent.generations + 1)[0] or candidate


def _diversity(genomes: Sequence[Genome]) -> float | None:
    """Over all pairs: the connections that only one of the two has, as a share of those that either has."""
    having = np.bincount(np.concatenate([np.empty(0, int), *(np.flatnonzero(g.expressed()) for g in genomes)]))
    one, both = (having * (len(genomes) - having)).sum(), (having * (having - 1)).sum() / 2
    return round(float(one / (one + both)), 4) if one + both else None
