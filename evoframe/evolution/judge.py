"""An evaluator on a model's own trainer. Parents may exceed the cap for a while: training shows what to cut."""

from collections.abc import Sequence

from evoframe.api import Backprop, Candidate, Context, Fitness, Genome, Trainer
from evoframe.digests import generator
from evoframe.search.budget import Budget
from evoframe.search.candidate_training import Examples
from evoframe.search.cuts import cut
from evoframe.search.evaluator import Evaluator

_FIRST_SLACK = 8  # times the cap
_SLACK_GENERATIONS = 10  # not a share of `generations`, so that a longer search begins like a shorter one
_STRICT_EVERY = 4  # and the first, so that there is a winner whenever the search ends
_OVERSIZE_PENALTY = 0.3


class Judge(Evaluator):
    def __init__(
        self, context: Context, trainer: Trainer, fitness: Fitness, backprop: Backprop, trainings: int, budget: Budget
    ) -> None:
        super().__init__(context, Examples(trainer, backprop), fitness, budget, trainings)

    def score(self, genomes: Sequence[Genome], *, lenient: bool = False) -> list[Candidate]:
        """Those that the budget no longer covers are left out. `lenient` lets some exceed the cap, but never win."""
        if (most := self.budget.connections) is not None:
            loose = int(most * _FIRST_SLACK ** max(0, 1 - (self.generation - 1) / _SLACK_GENERATIONS))
            genomes = [
                cut(genome, loose if lenient and place % _STRICT_EVERY else most, generator(genome.topology.digest))
                for place, genome in enumerate(genomes)
            ]
        return super().score(genomes)

    def rescore(self, finalists: Sequence[Candidate]) -> list[Candidate]:
        """Score them again from fresh weights."""
        return self.retrain(finalists, None)

    def cost(self, error: float, connections: int) -> float:
        cost, excess = super().cost(error, connections), max(1, connections / (self.budget.connections or connections))
        # Dividing a negative cost makes it worse too.
        return cost * excess ** (_OVERSIZE_PENALTY if cost >= 0 else -_OVERSIZE_PENALTY)
