"""The generations: ask a strategy for genomes, train them, and tell it how they fared."""

from collections.abc import Sequence
from dataclasses import replace

from evoframe.api import Candidate, Context, Genome, Space, Strategy
from evoframe.api.faults import bad_result, call
from evoframe.search import breeding
from evoframe.search.cuts import cut
from evoframe.search.evaluator import Evaluator
from evoframe.search.ladder import Ladder, rungs
from evoframe.search.options import SearchOptions


class Search:
    """Implements `api.SearchState`."""

    def __init__(self, options: SearchOptions, space: Space, evaluator: Evaluator, context: Context) -> None:
        self._options, self._evaluator, self._context = options, evaluator, context
        self._operators = breeding.Operators(options.selection, options.crossover, options.mutation, options.survival)
        self.space, self.population, self.max_connections = space, options.population, evaluator.budget.connections
        self.on_ladder = options.strategy.follows_ladder and bool(options.inherit or options.teacher)
        self._largest_drawn = 0
        self._begin_generation(self._any_size if self.on_ladder else self.max_connections or self._any_size)

    @property
    def best(self) -> Candidate | None:
        return next(iter(self._evaluator.candidates), None)

    def draw(self, count: int) -> list[Genome]:
        genomes = breeding.first_generation(self._options.initializer, self.space, count, self._rngs["draw"])
        self._largest_drawn = max([self._largest_drawn, *(genome.topology.connections for genome in genomes)])
        return genomes

    def breed(self, parents: Sequence[Candidate], count: int) -> list[Genome]:
        return breeding.breed(self._operators, parents, count, [self._rngs[step] for step in breeding.STEPS])

    def survive(self, parents: Sequence[Candidate], children: Sequence[Candidate]) -> list[Candidate]:
        return breeding.survive(self._options.survival, parents, children, self.population)

    def cut(self, genome: Genome, size: int) -> Genome:
        return cut(genome, size, self._rngs["cut"])

    def run(self, top: int) -> None:
        """Until the budget ends. `top` is the most connections that the ladder starts from."""
        strategy, evaluator = self._options.strategy, self._evaluator
        genomes = self._ask(strategy)
        ladder = self._ladder(genomes, top) if self.on_ladder else None
        if self._options.generations is None and (self._options.inherit or self._options.teacher):
            # A strategy that keeps off the ladder gets as many generations, so that strategies can be compared.
            usual = ladder or Ladder(min(top, self._any_size), self.space.outputs, self.max_connections)
            evaluator.budget = replace(evaluator.budget, generations=1 + usual.generations)
        candidates: list[Candidate] = []
        while genomes:
            candidates = self._score(genomes, candidates)
            call(strategy.tell, self, candidates)
            evaluator.close_generation(candidates)
            if self._options.inherit:
                evaluator.forget_all_but(max(self._options.finalists, self._options.ensemble))
            if evaluator.stopped_by:
                break
            best = evaluator.candidates[0].connections
            self._begin_generation(ladder.size(self.generation - 1, best) if ladder else self.size)
            genomes = self._ask(strategy)
        evaluator.stopped_by = evaluator.stopped_by or "strategy"
        ended_high = ladder is not None and self.generation <= len(ladder.descent)
        if ended_high and candidates and evaluator.stopped_by not in ("max_trainings", "max_seconds"):
            self._descend(min(candidates, key=lambda candidate: candidate.error))

    @property
    def _any_size(self) -> int:
        return int(self.space.allowed.sum()) + len(self.space.allowed)

    def _begin_generation(self, size: int) -> None:
        self.generation, self.size = self._evaluator.generation, size
        self._rngs = {step: self._context.rng(step, self.generation) for step in ("draw", "cut", *breeding.STEPS)}

    def _ladder(self, genomes: list[Genome], top: int) -> Ladder:
        """It starts from the first genomes as they were drawn, so cutting them costs a strategy no generation."""
        largest, cap = max(self._largest_drawn, *(g.topology.connections for g in genomes)), self.max_connections
        return Ladder(min(largest, max(top, cap or 0)), self.space.outputs, cap)

    def _ask(self, strategy: Strategy) -> list[Genome]:
        genomes = call(strategy.ask, self, self._context.rng("ask", self.generation))
        are_ours = isinstance(genomes, list | tuple) and all(getattr(g, "space", None) == self.space for g in genomes)
        if not are_ours or not (genomes or self.generation > 1):
            raise bad_result(strategy.ask, genomes, "a list of Genomes of this search, with at least one at first")
        return [self.cut(genome, self.size) for genome in genomes]

    def _score(self, genomes: list[Genome], last: Sequence[Candidate]) -> list[Candidate]:
        """If all are over the cap, one is also tried at the cap, so that there is a winner whenever the search ends."""
        cap = self.max_connections
        if cap is None or genomes[0].topology.connections <= cap:
            return self._evaluator.score(genomes)
        scout = self.cut(min(last, key=lambda candidate: candidate.error).genome if last else genomes[0], cap)
        return [candidate for candidate in self._evaluator.evaluate([scout, *genomes])[1:] if candidate is not None]

    def _descend(self, candidate: Candidate) -> None:
        """A search that ends high on the ladder gets the rest of its front by plain pruning."""
        for size in rungs(candidate.connections, self.space.outputs, self.max_connections):
            if size < candidate.connections:
                candidate = next(iter(self._evaluator.score([self.cut(candidate.genome, size)])), candidate)
