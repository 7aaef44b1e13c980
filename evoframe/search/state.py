"""What a strategy sees of a search, and the operators that it may call."""

from collections.abc import Iterable, Sequence
from numbers import Real

from evoframe.api import Candidate, Context, Genome
from evoframe.search import breeding
from evoframe.search.constraints import constrained
from evoframe.search.cuts import cut
from evoframe.search.evaluator import Evaluator, finite
from evoframe.search.recipe import Recipe


class State:
    """Implements `api.SearchState`."""

    def __init__(self, recipe: Recipe, evaluator: Evaluator, context: Context) -> None:
        self._recipe, self._operators, self._evaluator, self._context = recipe, recipe.operators, evaluator, context
        self.space, self.max_connections, self.on_ladder = recipe.space, recipe.measure.cap, recipe.schedule.changes
        self.largest_drawn, self._least = 0, recipe.space.empty().replace(connections=recipe.space.required).size
        self.kept: list[Candidate] = []
        self.unused = {"initializer", "selection", "crossover", "mutation", "survival"}
        self.begin(1, recipe.schedule.first, recipe.population)

    def begin(self, generation: int, size: int, population: int) -> None:
        self.population = population
        self.generation, self.size, self.figures = generation, max(size, self._least), dict[str, float | None]()
        self._rngs = {step: self._context.rng(step, generation) for step in ("draw", "cut", *breeding.STEPS)}

    @property
    def best(self) -> Candidate | None:
        return next(iter(self._evaluator.ranked), None)

    def draw(self, count: int) -> list[Genome]:
        self.unused.discard("initializer")
        genomes = breeding.first_generation(self._operators.initializer, self.space, count, self._rngs["draw"])
        genomes = [constrained(genome, self._rngs["draw"]) for genome in genomes]
        self.largest_drawn = max([self.largest_drawn, *(genome.size for genome in genomes)])
        return genomes

    def breed(self, parents: Sequence[Candidate], count: int) -> list[Genome]:
        self.unused -= {"selection", "crossover", "mutation"}
        return breeding.breed(self._operators, parents, count, [self._rngs[step] for step in breeding.STEPS])

    def survive(self, parents: Sequence[Candidate], children: Sequence[Candidate]) -> list[Candidate]:
        self.unused.discard("survival")
        return breeding.survive(self._operators.survival, parents, children, self.population)

    def cut(self, genome: Genome, size: int) -> Genome:
        """Every genome passes here before it is trained. A change that no operator has made is the strategy's own."""
        genome = genome.made_by(self._recipe.strategy.name) if genome.origin.is_edited else genome
        return cut(constrained(genome, self._rngs["cut"]), size, self._rngs["cut"])

    def record(self, **figures: float) -> None:
        for name, figure in figures.items():
            if not isinstance(figure, Real):
                raise TypeError(f"`record` takes numbers, but {name} is {figure!r}")
            self.figures[name] = finite(float(figure))

    def keep(self, candidates: Iterable[Candidate]) -> None:
        candidates = list(candidates)
        if not all(isinstance(candidate, Candidate) and candidate.trainings for candidate in candidates):
            raise TypeError("`keep` takes the candidates that `tell` was given")
        self.kept = [candidate for candidate in {c.id: c for c in candidates}.values() if candidate.network]
